// What the generator knows of a value before the code runs. Each fact saves a check, so each must be certain.
import { spend } from "../feel/limits.ts";
import { Context } from "../feel/values/context.ts";
import { unitOf } from "../feel/values/number.ts";
import type { FeelType } from "../feel/values/type.ts";
import { ANY_KIND, isList, kindBit, kindBits, type Value } from "../feel/values/value.ts";

export interface Known {
  /** The kinds that it may have, null among them. */
  readonly kinds: number;
  /** Whether, if it is a number, it is no Decimal. */
  readonly isDouble: boolean;
  /** A power of ten that makes it whole, if it is a number. */
  readonly unit?: number;
  /** Whether, if it is a text, it is a short constant. */
  readonly isShort?: boolean;
  /** If it is a context: its keys, and what is known of each entry. */
  readonly record?: { keys: readonly string[]; entries: readonly Known[] };
  /** If it is a list: what is known of its items. */
  readonly item?: Known;
  /** Whether, if it is a list, this call made it, so that the caller may keep it. */
  readonly isFresh?: boolean;
  /** All the values that it can have, where they are few. */
  readonly values?: readonly Value[];
  /** A type that it has been checked against. */
  readonly type?: FeelType;
}

const MAX_VALUES = 50;
const MAX_SHORT_LENGTH = 200;
const MAX_DEPTH = 4;
/** Contexts that share their entries are far larger as trees, so each step through one is paid for. */
const FACT_STEPS = 200;

export const ANYTHING: Known = { kinds: ANY_KIND, isDouble: false };
export const NOTHING: Known = { kinds: 0, isDouble: true, values: [] };
export const BOOLEAN: Known = { kinds: kindBits.boolean, isDouble: true };
export const WHOLE: Known = { kinds: kindBits.number, isDouble: true, unit: 1 };
export const NULL: Known = { kinds: kindBits.null, isDouble: true, values: [null] };

/** Whether it is of these kinds, or null. */
export const isWithin = ({ kinds }: Known, wanted: number): boolean => (kinds & ~wanted & ~kindBits.null) === 0;

export const ofType = (type: FeelType): Known => ({
  kinds: type.kinds | kindBits.null,
  isDouble: !(type.kinds & kindBits.number),
});

export function ofValue(value: Value, depth = 0): Known {
  spend(FACT_STEPS);
  const known = {
    kinds: kindBit(value),
    isDouble: typeof value === "number" || kindBit(value) !== kindBits.number,
    values: [value],
  };
  if (typeof value === "number") return { ...known, unit: unitOf(value) || undefined };
  if (typeof value === "string") return { ...known, isShort: value.length <= MAX_SHORT_LENGTH };
  if (depth === MAX_DEPTH) return known;
  if (isList(value)) return { ...known, item: ofValues(value, depth + 1) };
  if (!(value instanceof Context) || value.shape.given < value.values.length) return known;
  return {
    ...known,
    record: { keys: value.shape.keys, entries: value.values.map((entry) => ofValue(entry, depth + 1)) },
  };
}

export const ofValues = (values: Iterable<Value>, depth = 0): Known =>
  [...new Set(values)].reduce<Known>((known, value) => either(known, ofValue(value, depth)), NOTHING);

/** What holds for a value that is one of the two. */
export function either(a: Known, b: Known): Known {
  /** A fact about one kind of value holds for a side that cannot be of that kind. */
  function joined<Fact>(
    kind: number,
    factOf: (known: Known) => Fact | undefined,
    join: (x: Fact, y: Fact) => Fact | undefined,
  ): Fact | undefined {
    const [x, y] = [factOf(a), factOf(b)];
    if (!(a.kinds & kind) || !(b.kinds & kind)) return a.kinds & kind ? x : y;
    return x === undefined || y === undefined ? undefined : join(x, y);
  }
  spend(FACT_STEPS);
  const values = a.values && b.values && [...a.values, ...b.values];
  return {
    kinds: a.kinds | b.kinds,
    isDouble: a.isDouble && b.isDouble,
    unit: joined(kindBits.number, ({ unit }) => unit, Math.max),
    isShort: joined(
      kindBits.string,
      ({ isShort }) => isShort,
      (x, y) => x && y,
    ),
    item: joined(kindBits.list, ({ item }) => item, either),
    isFresh: joined(
      kindBits.list,
      ({ isFresh }) => isFresh,
      (x, y) => x && y,
    ),
    record: joined(
      kindBits.context,
      ({ record }) => record,
      (x, y) =>
        x.keys.length === y.keys.length && x.keys.every((key, at) => key === y.keys[at])
          ? { keys: x.keys, entries: x.entries.map((entry, at) => either(entry, y.entries[at])) }
          : undefined,
    ),
    values: values && values.length <= MAX_VALUES ? values : undefined,
  };
}
