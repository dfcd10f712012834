// What the solver is told about rounding and months. Each statement here is true in FEEL, so none can cause a false proof.
import type { Rounding } from "../../feel/values/number.ts";
import { Rational } from "./rational.ts";
import type { Term } from "./terms.ts";
import * as t from "./terms.ts";

/** Above this many roundings of one mode, the solver is not told for each pair that rounding keeps their order. */
const MAX_ORDERED = 24;

const isRounding = ({ op }: Term): boolean => op === "round" || op === "decimal128";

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

/** The solver could work out that rounding keeps order, and that months follow each other, but it takes far too long. */
export function factsAbout(cone: readonly Term[]): Term[] {
  const roundings = cone.filter(isRounding);
  const facts = roundings.map(definitionOf);
  const firstDays = cone.filter(({ op }) => op === "first day");
  for (const a of firstDays.length > MAX_ORDERED ? [] : firstDays) {
    for (const b of firstDays) {
      const [months, days] = [t.minus(b.args[0], a.args[0]), t.minus(b, a)];
      const [least, most] = [28, 31].map((length) => t.times(t.numeral(length), months));
      facts.push(t.implies(t.atMost(a.args[0], b.args[0]), t.and(t.atMost(least, days), t.atMost(days, most))));
    }
  }
  for (const mode of new Set(roundings.map(({ name }) => name))) {
    const alike = roundings.filter(({ name }) => name === mode);
    if (alike.length > MAX_ORDERED) continue;
    for (const a of alike) for (const b of alike) facts.push(t.implies(t.atMost(a.args[0], b.args[0]), t.atMost(a, b)));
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
