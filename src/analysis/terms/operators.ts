// Operators: the engine's own compiled code, run on given values, and what is known of their results without running it.
import type { Diagnostic } from "../../diagnostics/index.ts";
import type { Operation } from "../../engine/index.ts";
import { Effects, evaluating } from "../../feel/effects.ts";
import { asLimitError, meter, spend } from "../../feel/limits.ts";
import type { Arithmetic } from "../../feel/syntax/tree.ts";
import { compare, relate } from "../../feel/values/compare.ts";
import { Context, Shape } from "../../feel/values/context.ts";
import { add, type FeelNumber, isNumber, multiply, subtract } from "../../feel/values/number.ts";
import { Range } from "../../feel/values/range.ts";
import { ANY_KIND, kindBits, type Value } from "../../feel/values/value.ts";
import { EVERYTHING, NULL, orNull, ValueSet } from "../sets/value-set.ts";
import type { Operator, Term } from "./term.ts";
import { spellingOf } from "./terms.ts";

const STEPS_A_CALL = 2_000_000;

export const BOOLEANS = orNull(kindBits.boolean);
const NUMBERS = orNull(kindBits.number);
const COUNTS = ValueSet.ofInterval("number", { from: { value: 0, after: false } }).or(NULL);

/** Runs an operation under a budget of its own, and charges what it took to the proof. */
export function applying(
  operation: (...args: Parameters<Operation>) => Value | undefined,
  now: Date,
): Operator["apply"] {
  return (args, faults) => {
    const diagnostics: Diagnostic[] = [];
    let used = 0;
    try {
      return evaluating({ ...meter.limits, steps: STEPS_A_CALL }, new Effects({ clock: () => now }), () => {
        try {
          return operation(args, diagnostics);
        } finally {
          used = STEPS_A_CALL - Math.max(0, meter.steps);
        }
      });
    } catch (error) {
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

const orderBy = (key: string, order: typeof compare): Operator => ({
  key,
  pure: true,
  isOrder: true,
  apply: ([a, b]) => (Number.isNaN(order(a, b)) ? null : Math.sign(order(a, b)) + 0),
  range: () => ValueSet.of([-1, 0, 1, null]),
});

/** Comparisons of the same two values share this term, so that `< limit` and `>= limit` are known to complete each other. */
export const ordering = orderBy("order", compare);
/** The same for the operators, which unlike unary tests compare a local time with one in a zone. */
export const relating = orderBy("relation", relate);

export const differing: Operator = {
  key: "differ",
  pure: true,
  apply: ([a, b]) => spellingOf(a) !== spellingOf(b),
  range: () => ValueSet.ofKinds(kindBits.boolean),
  onEqual: false,
};

type Traits = Pick<Operator, "range" | "whole">;

const onNumbers = { "+": add, "-": subtract, "*": multiply };

/** Each of these operators takes its least and greatest values at the ends of its arguments, also after rounding. */
function extentOf(operator: Arithmetic, args: readonly ValueSet[]): ValueSet {
  if (args.some((set) => !set.hasAnyOf("number"))) return NULL;
  const [left, right] = args.map((set) => {
    const { start, cuts } = set.line("number");
    return start || cuts.length === 0 || cuts.length % 2 === 1
      ? undefined
      : ([cuts[0].value, cuts.at(-1)!.value] as FeelNumber[]);
  });
  if (!left || !right || operator === "/" || operator === "**") return NUMBERS;
  const corners = left.flatMap((a) => right.map((b) => onNumbers[operator](a, b)));
  if (!corners.every(isNumber)) return NUMBERS;
  corners.sort(compare);
  return between(corners[0], corners[3]);
}

export function arithmeticTraits(operator: Arithmetic): Traits {
  const results = orNull((kindBits.list - 1) & ~kindBits.boolean);
  return {
    range: (args) => (args.every((set) => set.isWithin(NUMBERS)) ? extentOf(operator, args) : results),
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

const between = (low: FeelNumber, high: FeelNumber): ValueSet =>
  ValueSet.ofInterval("number", { from: { value: low, after: false }, to: { value: high, after: true } }).or(NULL);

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
