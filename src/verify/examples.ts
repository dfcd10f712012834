// Changes the numbers and dates of an example, to make it round and plausible or to try its neighbours.
import { epochDayOf, SECONDS_A_DAY } from "../feel/values/calendar.ts";
import { equal } from "../feel/values/compare.ts";
import { Context } from "../feel/values/context.ts";
import { Decimal, Decimal128, isInteger, isNumber, toDecimal } from "../feel/values/number.ts";
import { FeelDate, FeelDateTime } from "../feel/values/temporal.ts";
import { findMismatch } from "../feel/values/type.ts";
import { isList, kindBit, kindBits, type Value } from "../feel/values/value.ts";
import { ASSUMED_DIGITS } from "./encode/encoding.ts";
import type { Leaf, Path } from "./encode/inputs.ts";
import { opened, valueAt } from "./encode/symbolic.ts";
import type { Problem } from "./problem.ts";
import { Rational } from "./smt/rational.ts";
import type { Term } from "./smt/terms.ts";
import * as t from "./smt/terms.ts";
import type { Example } from "./trial.ts";

/** One example for each run of a problem. */
export type Examples = readonly Example[];

export function valueOn(example: Example, [name, ...steps]: Path): Value | undefined {
  return steps.reduce<Value | undefined>(
    (holder, step) =>
      holder instanceof Context ? holder.get(step as string) : isList(holder) ? holder[step as number] : undefined,
    example.inputs[name] as Value | undefined,
  );
}

function replaced(holder: Value, [step, ...rest]: Path, value: Value): Value {
  if (step === undefined) return value;
  if (isList(holder)) return holder.map((item, at) => (at === step ? replaced(item, rest, value) : item));
  const entries = (holder as Context).entries();
  return Context.from(entries.map(([key, entry]) => [key, key === step ? replaced(entry, rest, value) : entry]));
}

export function withValueAt(example: Example, [name, ...steps]: Path, value: Value): Example {
  return { ...example, inputs: { ...example.inputs, [name]: replaced(example.inputs[name], steps, value) } };
}

/** A number or date that the examples hold. Two runs share it, unless it is what they differ in. */
export interface Slot {
  readonly leaf: Leaf;
  readonly runs: readonly number[];
}

export function slotsOf({ runs }: Problem): Slot[] {
  const varied = runs[1]?.varied;
  return runs[0].leaves.flatMap((leaf) =>
    varied?.every((step, at) => leaf.path[at] === step)
      ? runs.map((_, run) => ({ leaf, runs: [run] }))
      : [{ leaf, runs: [...runs.keys()] }],
  );
}

export const valueOfSlot = (examples: Examples, { leaf, runs }: Slot): Value | undefined =>
  valueOn(examples[runs[0]], leaf.path);

export function isAllowed({ type, number }: Leaf, value: Value): boolean {
  return (
    value !== null && !findMismatch(value, type) && (number.term.sort !== "int" || !isNumber(value) || isInteger(value))
  );
}

/** Undefined where the slot holds nothing of its kind, or may not hold the value. */
export function withValue(examples: Examples, slot: Slot, value: Value): Examples | undefined {
  const { leaf, runs } = slot;
  if (kindBit(valueOfSlot(examples, slot) ?? null) !== kindBits[leaf.kind] || !isAllowed(leaf, value)) return undefined;
  return examples.map((example, run) => (runs.includes(run) ? withValueAt(example, leaf.path, value) : example));
}

const at = ({ kind }: Leaf, count: number | Decimal): Value => valueAt(kind, Rational.of(count));

/** What someone might well enter, knowing only the allowed values. */
function usualValues(leaf: Leaf, clock: Date): Value[] {
  const { kind, low, high } = leaf;
  const newYears = [0, 1, 10, 30, 60, -1].map((ago) => epochDayOf(clock.getUTCFullYear() - ago, 1, 1));
  const inside =
    low === undefined || high === undefined
      ? []
      : [1, 2].map((digits) => new Decimal128(low + (high - low) / 4).toSD(digits));
  const counts = {
    number: [...inside, 100, 10, 1000, 1, 10_000, 100_000],
    date: [...newYears, newYears[0] + 30, epochDayOf(2024, 2, 29)],
    time: [12 * 3600],
    "date and time": newYears.map((day) => day * SECONDS_A_DAY + 12 * 3600),
    "days and time duration": [1, 30].map((days) => days * SECONDS_A_DAY),
    "years and months duration": [12, 1],
  }[kind];
  return counts.map((count) => at(leaf, count));
}

/** Values near this one, the roundest first. */
export function rounderValues(leaf: Leaf, value: Value): Value[] {
  if (value instanceof FeelDate) return [new FeelDate(value.year, 1, 1), new FeelDate(value.year, value.month, 1)];
  if (value instanceof FeelDateTime) return [at(leaf, value.date.epochDay * SECONDS_A_DAY)];
  if (!isNumber(value)) return [];
  const decimal = toDecimal(value);
  const modes = [Decimal.ROUND_DOWN, Decimal.ROUND_UP];
  const places = Array.from({ length: Math.min(20, decimal.sd()) }, (_, digits) => digits + 1);
  const whole = decimal.e < 0 ? modes.map((mode) => decimal.toDP(0, mode)) : [];
  return [...whole, ...places.flatMap((digits) => modes.map((mode) => decimal.toSD(digits, mode)))].map((each) =>
    at(leaf, each),
  );
}

/** The ends of the allowed values, and the values just inside them. */
export function endValues(leaf: Leaf): Value[] {
  const { low, high, number } = leaf;
  const step = number.term.sort === "int" ? 1 : 0.01;
  const ends = [
    low,
    high,
    low === undefined ? low : toDecimal(low).plus(step),
    high === undefined ? high : toDecimal(high).minus(step),
  ];
  return ends.filter((end) => end !== undefined).map((end) => at(leaf, end));
}

/** That each of the numbers has at most so many decimal places. */
export function onGrid(leaves: readonly Leaf[], places: number): Term {
  const terms = new Set(leaves.map(({ number }) => number.term));
  const scale = t.numeral(Rational.powerOfTen(places));
  const reals = [...terms].filter(({ sort }) => sort === "real");
  return t.all(reals.map((term) => t.equals(t.times(scale, term), t.variable("int"))));
}

/** That the numbers have no more digits than a proof assumes, where their allowed values do not say. */
export function fewDigits(leaves: readonly Leaf[]): Term {
  const most = t.numeral(10 ** ASSUMED_DIGITS.before);
  const bounds = leaves.flatMap(({ number: { term }, low, high }) => [
    low === undefined ? t.below(t.negated(most), term) : t.TRUE,
    high === undefined ? t.below(term, most) : t.TRUE,
  ]);
  return t.and(t.all(bounds), onGrid(leaves, ASSUMED_DIGITS.after));
}

/** Where nothing else is said, numbers are not negative, and dates lie within a lifetime of today. */
function likelyRange({ kind, low, high }: Leaf, clock: Date): [number, number] | undefined {
  if (low !== undefined || high !== undefined) return undefined;
  const days = [-90, 10].map((years) => epochDayOf(clock.getUTCFullYear() + years, 1, 1)) as [number, number];
  if (kind === "date and time") return [days[0] * SECONDS_A_DAY, days[1] * SECONDS_A_DAY];
  return kind === "date" ? days : [0, 1e9];
}

export function plausibility({ runs, question, isToday }: Problem): Term {
  const ranges = runs.flatMap(({ leaves }) =>
    leaves.map((leaf) => {
      const [from, to] = likelyRange(leaf, question.clock)?.map(t.numeral) ?? [];
      return t.within(leaf.number.term, [{ from, to }]);
    }),
  );
  return t.and(isToday, ...ranges);
}

export function isPlausible(problem: Problem, examples: Examples, places: number): boolean {
  const { clock } = problem.question;
  return (
    examples[0].clock.getTime() === clock.getTime() &&
    slotsOf(problem).every((slot) => {
      const form = opened({ kind: "constant", value: valueOfSlot(examples, slot) ?? null });
      if (!("number" in form)) return true;
      const { low: count, places: own } = form.number;
      const [from, to] = likelyRange(slot.leaf, clock) ?? [count, count];
      return own <= places && count >= from && count <= to;
    })
  );
}

/** Makes each value as usual or as round as it can be while `keeps` holds. */
export function simplified(problem: Problem, found: Examples, keeps: (examples: Examples) => boolean): Examples {
  let examples = found;
  // Two runs whose questions became equal could no longer get different answers.
  if (found.length > 1 && Object.keys(found[0].answers).length > 0) return found;
  const slots = slotsOf(problem);
  for (const slot of [...slots, ...slots]) {
    const { leaf } = slot;
    const current = valueOfSlot(examples, slot) ?? null;
    for (const value of [...usualValues(leaf, examples[0].clock), ...rounderValues(leaf, current)]) {
      if (equal(value, current)) break;
      const changed = withValue(examples, slot, value);
      if (!changed || !keeps(changed)) continue;
      examples = changed;
      break;
    }
  }
  return examples;
}

/** Mixes of usual and extreme values, always the same ones. They may refute what the solver cannot reason about. */
export function* neighboursOf(problem: Problem, start: Examples, count: number): Generator<Examples> {
  const slots = slotsOf(problem).map((slot) => {
    const { leaf } = slot;
    const values = [...endValues(leaf), ...usualValues(leaf, start[0].clock), at(leaf, 0), at(leaf, -1)];
    return { slot, values: values.filter((value) => isAllowed(leaf, value)) };
  });
  let seed = 1;
  for (let turn = 0; turn < count && slots.length > 0; turn++) {
    let examples = start;
    for (const { slot, values } of slots) {
      seed = (seed * 48_271) % 2_147_483_647;
      examples = withValue(examples, slot, values[seed % (values.length + 1)] ?? null) ?? examples;
    }
    yield examples;
  }
}
