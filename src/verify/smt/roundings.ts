// What the solver is told about rounding. Each statement here is true of FEEL's numbers, so none can cause a false proof.
import type { Rounding } from "../../feel/values/number.ts";
import { Rational } from "./rational.ts";
import * as t from "./terms.ts";
import type { Term } from "./terms.ts";

/** Above this many roundings of one mode, the solver is not told for each pair that rounding keeps their order. */
const MAX_ORDERED = 24;

export const isRounding = ({ op }: Term): boolean => op === "round" || op === "decimal128";

/** How a rounded term lies to its argument. For a whole number this settles it; 34 digits are only bounded. */
function definitionOf(result: Term): Term {
  const [exact] = result.args;
  const bySign = (positive: Term, negative: Term): Term => t.ite(t.atMost(t.numeral(0), exact), positive, negative);
  if (result.op === "decimal128") {
    const error = t.times(t.numeral(Rational.powerOfTen(-33)), exact);
    const [inner, outer] = [t.minus(exact, error), t.plus(exact, error)];
    const lies = (low: Term, high: Term): Term => t.and(t.atMost(low, result), t.atMost(result, high));
    return bySign(lies(inner, outer), lies(outer, inner));
  }
  const at = (offset: number): Term => t.plus(result, t.numeral(offset));
  const from = (low: number): Term => t.and(t.atMost(at(low), exact), t.below(exact, at(low + 1)));
  const upTo = (high: number): Term => t.and(t.below(at(high - 1), exact), t.atMost(exact, at(high)));
  switch (result.name as Rounding) {
    case "floor":
      return from(0);
    case "ceiling":
      return upTo(0);
    case "down":
      return bySign(from(0), upTo(0));
    case "up":
      return bySign(upTo(0), from(0));
    case "half up":
      return bySign(from(-0.5), upTo(0.5));
    case "half down":
      return bySign(upTo(0.5), from(-0.5));
    case "half even": {
      const isEven = t.equals(result, t.times(t.numeral(2), t.variable("int")));
      return t.or(t.and(from(-0.5), upTo(0.5)), t.and(t.or(from(-0.5), upTo(0.5)), isEven));
    }
  }
}

export function factsOfRoundings(roundings: readonly Term[]): Term[] {
  const facts = roundings.map(definitionOf);
  for (const mode of new Set(roundings.map(({ name }) => name))) {
    const alike = roundings.filter(({ name }) => name === mode);
    if (alike.length > MAX_ORDERED) continue;
    for (const a of alike)
      for (const b of alike) facts.push(t.implies(t.atMost(a.args[0], b.args[0]), t.atMost(a, b)));
  }
  return facts;
}

/** What rounding to 34 digits does at and near a value that the solver chose for the term's argument. */
export function factsAt(result: Term, value: Rational): Term[] {
  const [exact] = result.args;
  return [value, Rational.of(value.toFeel(20))].flatMap((point) => {
    const [before, after] = [t.numeral(point), t.numeral(point.toFeel())];
    return [
      t.implies(t.atMost(exact, before), t.atMost(result, after)),
      t.implies(t.atMost(before, exact), t.atMost(after, result)),
    ];
  });
}
