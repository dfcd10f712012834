// Operators: the engine's own compiled code, run on given values, and what is known of their results without running it.
import type { Diagnostic } from "../../diagnostics/index.ts";
import { Effects, evaluating } from "../../feel/effects.ts";
import { asLimitError, Halt, meter, spend } from "../../feel/limits.ts";
import type { Arithmetic } from "../../feel/syntax/tree.ts";
import { compare, relate } from "../../feel/values/compare.ts";
import { Context, Shape } from "../../feel/values/context.ts";
import { add, type FeelNumber, isNumber, multiply, subtract } from "../../feel/values/number.ts";
import { Range } from "../../feel/values/range.ts";
import { ANY_KIND, kindBits, type Value } from "../../feel/values/value.ts";
import { EVERYTHING, FAILED, FALSE, NOT_NULL, NULL, orNull, TIME_KINDS, ValueSet } from "../sets/value-set.ts";
import type { Moment, Operator, Term } from "./term.ts";
import { canonicalText } from "./terms.ts";

const STEPS_PER_CALL = 2_000_000;

export const BOOLEANS = orNull(kindBits.boolean);
const NUMBERS = orNull(kindBits.number);
const COUNTS = ValueSet.ofInterval("number", { from: { value: 0, after: false } }).or(NULL);

/** Runs an operation under a budget of its own, and charges what it took to the proof. */
export function applying(
  operation: (args: readonly Value[], diagnostics: Diagnostic[]) => Value,
  { now, timeZone }: Moment,
): Operator["apply"] {
  return (args, faults) => {
    const diagnostics: Diagnostic[] = [];
    let used = 0;
    try {
      return evaluating({ ...meter.limits, steps: STEPS_PER_CALL }, new Effects({ clock: () => now, timeZone }), () => {
        try {
          return operation(args, diagnostics);
        } finally {
          used = STEPS_PER_CALL - Math.max(0, meter.steps);
        }
      });
    } catch (error) {
      if (error instanceof Halt) return FAILED;
      // An agent decision within the code throws its question.
      if (error instanceof Error) asLimitError(error);
      return undefined;
    } finally {
      faults?.push(...diagnostics.filter(({ severity }) => severity === "error"));
      spend(100 + used);
    }
  };
}

/** The term, or the entry of it, that a function gives back untouched. It is shown by passing markers through. */
export function partHandedOn(change: (value: Value) => Value | undefined, term: Term): Term | undefined {
  if (term.kind === "constant") return undefined;
  const marker = (): Value => Range.of("=", "marker");
  const keys = term.kind === "operation" ? term.operator.keys : undefined;
  const entries = keys?.map(marker) ?? [];
  const whole = keys ? new Context(new Shape(keys), entries) : marker();
  const result = change(whole);
  return result === whole ? term : term.kind === "operation" ? term.args[entries.indexOf(result as Value)] : undefined;
}

/** It gives null where an operand is null, and false for two values that have no order, which most tests refuse. */
const orderBy = (key: string, order: typeof compare): Operator => ({
  key,
  pure: true,
  isOrder: true,
  apply: ([a, b]) => (a === null || b === null ? null : Number.isNaN(order(a, b)) ? false : Math.sign(order(a, b)) + 0),
  isTotal: () => true,
  range: (args) => (areOfOneOrder(args) ? SIGNS : SIGNS.or(FALSE)),
});

const SIGNS = ValueSet.of([-1, 0, 1, null]);

function areOfOneOrder([a, b]: readonly ValueSet[]): boolean {
  const kinds = (a.kinds | b.kinds) & ~kindBits.null;
  return !(kinds & (kinds - 1)) && kinds < kindBits.list && !(kinds & (TIME_KINDS | kindBits.boolean));
}

/** Comparisons of the same two values share this term, so that `< limit` and `>= limit` are known to complete each other. */
export const ordering = orderBy("order", compare);
/** The same for the operators, which unlike unary tests compare a local time with one in a zone. */
export const relating = orderBy("relation", relate);

export const differing: Operator = {
  key: "differ",
  pure: true,
  isLazy: true,
  isTotal: () => true,
  apply: ([a, b]) => canonicalText(a) !== canonicalText(b),
  range: () => ValueSet.ofKinds(kindBits.boolean),
  onEqual: false,
};

type Traits = Pick<Operator, "range" | "whole" | "isTotal">;

const onNumbers = { "+": add, "-": subtract, "*": multiply };

/** Each of these operators takes its least and greatest values at the ends of its arguments, also after rounding. */
function extentOf(operator: Arithmetic, args: readonly ValueSet[]): ValueSet {
  if (args.some((set) => !set.hasAnyOf("number"))) return NULL;
  if (args.length < 2 || operator === "/" || operator === "**") return NUMBERS;
  const [[a, b], [c, d]] = args.map((set) => {
    const intervals = set.intervals("number");
    return [intervals[0].from?.value, intervals.at(-1)!.to?.value] as (FeelNumber | undefined)[];
  });
  const at = (left?: FeelNumber, right?: FeelNumber): FeelNumber | undefined => {
    const result = left === undefined || right === undefined ? undefined : onNumbers[operator](left, right);
    return isNumber(result) ? result : undefined;
  };
  if (operator === "+") return between(at(a, c), at(b, d));
  if (operator === "-") return between(at(a, d), at(b, c));
  if ([a, c].every((low) => low !== undefined && compare(low, 0) >= 0)) return between(at(a, c), at(b, d));
  const corners = [at(a, c), at(a, d), at(b, c), at(b, d)];
  if (!corners.every((corner) => corner !== undefined)) return NUMBERS;
  corners.sort(compare);
  return between(corners[0], corners[3]);
}

export function arithmeticTraits(operator: Arithmetic): Traits {
  const results = orNull((kindBits.list - 1) & ~kindBits.boolean);
  return {
    range: (args) => (args.every((set) => set.isWithin(NUMBERS)) ? extentOf(operator, args) : results),
    // Numbers may overflow, unless the result has two ends.
    isTotal: (args) =>
      args.every((set) => set.isWithin(NUMBERS.and(NOT_NULL))) &&
      extentOf(operator, args).line("number").cuts.length === 2,
    whole: operator === "/" || operator === "**" ? undefined : "closed",
  };
}

export const giving = (set: ValueSet): Traits => ({ range: () => set });

/** `kinds` are those that its signatures declare. */
export function builtinTraits(name: string, kinds: number, args: number): Traits {
  if (name === "count" || name === "string length") return { range: () => COUNTS, whole: "always" };
  const set = kinds === ANY_KIND ? EVERYTHING : orNull(kinds);
  return { range: () => set, whole: (name === "floor" || name === "ceiling") && args === 1 ? "always" : undefined };
}

const between = (low: FeelNumber | undefined, high: FeelNumber | undefined): ValueSet =>
  ValueSet.ofInterval("number", {
    from: low === undefined ? low : { value: low, after: false },
    to: high === undefined ? high : { value: high, after: true },
  }).or(NULL);

const wholeProperties = new Map([
  ["year", NUMBERS],
  ["month", between(1, 12)],
  ["day", between(1, 31)],
  ["weekday", between(1, 7)],
  ["hour", between(0, 23)],
  ["minute", between(0, 59)],
  ["years", NUMBERS],
  ["months", between(-11, 11)],
  ["days", NUMBERS],
  ["hours", between(-23, 23)],
  ["minutes", between(-59, 59)],
]);

/** Of a property of a date, a time or a duration. */
export function propertyTraits(name: string): Traits {
  const set = wholeProperties.get(name);
  return set ? { range: () => set, whole: "always" } : {};
}
