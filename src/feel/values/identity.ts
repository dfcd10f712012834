// Tells equal values in constant time, for `distinct values` and its kin.
import { checkDepth, spend } from "../limits.ts";
import { floorModulo, SECONDS_A_DAY } from "./calendar.ts";
import { equal, millisOf } from "./compare.ts";
import { Context } from "./context.ts";
import { Decimal } from "./number.ts";
import { Range } from "./range.ts";
import { DayTimeDuration, FeelDate, FeelDateTime, FeelTime, YearMonthDuration } from "./temporal.ts";
import { isList, type List, type Value } from "./value.ts";

/** V8 hashes a longer string by its length alone. */
const MAX_KEY = 16_000;
const DIGITS_OF_A_DOUBLE = 17;

/** A Decimal that a double spells, as that double. */
function simplest(value: Value): Value {
  if (!(value instanceof Decimal) || value.sd() > DIGITS_OF_A_DOUBLE) return value;
  spend(400);
  const near = value.toNumber();
  return value.equals(near) ? near : value;
}

/** Numbers the distinct values from 0, in order of first appearance. */
export class Identities {
  readonly values: Value[] = [];
  private readonly plain = new Map<Value, number>();
  private readonly hashed = new Map<Value, number>();

  add(value: Value): number {
    return this.find(value, true);
  }

  /** The value's number, or -1 where it is new. */
  find(item: Value, adding = false): number {
    spend(typeof item === "string" ? 30 + (item.length >> 4) : 30);
    const value = simplest(item);
    const isPlain = typeof value === "string" ? value.length <= MAX_KEY : typeof value !== "object";
    const seen = isPlain ? this.plain : this.hashed;
    const key = isPlain ? value : this.placeOf(value);
    const known = seen.get(key);
    if (known !== undefined || !adding) return known ?? -1;
    spend(60);
    seen.set(key, this.values.length);
    return this.values.push(value) - 1;
  }

  /** From the value's hash on, the first key that is free or holds an equal value. */
  private placeOf(value: Value): number {
    for (let key = hashOf(value, 0) >> 2; ; key++) {
      const identity = this.hashed.get(key);
      if (identity === undefined || equal(this.values[identity], value)) return key;
      spend(20);
    }
  }
}

export function distinct(list: List): List {
  const identities = new Identities();
  for (const item of list) identities.add(item);
  return identities.values;
}

/** Each distinct value with the number of items equal to it, in order of first appearance. */
export function groupEqual(list: List): { value: Value; count: number }[] {
  const identities = new Identities();
  const counts: number[] = [];
  for (const item of list) {
    const identity = identities.add(item);
    counts[identity] = (counts[identity] ?? 0) + 1;
  }
  spend(60 * counts.length);
  return identities.values.map((value, identity) => ({ value, count: counts[identity] }));
}

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

function mix(hash: number, next: number): number {
  const product = Math.imul(hash ^ next, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function hashNumber(number: number): number {
  double[0] = number + 0;
  return mix(mix(1, halves[1]), halves[0]);
}

function hashText(text: string): number {
  spend(text.length);
  let hash = 2;
  for (let index = 0; index < text.length; index++) hash = mix(hash, text.charCodeAt(index));
  return hash;
}

const hashTime = (time: FeelTime, seconds: number): number => mix(hashNumber(seconds), millisOf(time));

/** Equal values have equal hashes. */
function hashOf(item: Value, depth: number): number {
  spend(8);
  const value = simplest(item);
  if (typeof value === "string") return hashText(value);
  if (typeof value === "number") return hashNumber(value);
  if (value instanceof Decimal) return value.d.reduce(mix, value.s * value.e);
  checkDepth(depth);
  if (isList(value)) return value.reduce<number>((hash, item) => mix(hash, hashOf(item, depth + 1)), 3);
  if (value instanceof Context) {
    // A sum, because the order of the entries does not count.
    const entry = (key: string, index: number): number => mix(hashText(key), hashOf(value.values[index], depth + 1));
    return value.shape.keys.reduce((hash, key, index) => (hash + entry(key, index)) | 0, 4);
  }
  if (value instanceof Range) return hashOf([value.start ?? null, value.end ?? null], depth);
  if (value instanceof FeelDate) return hashNumber(value.epochDay);
  if (value instanceof FeelTime) return hashTime(value, value.seconds - (value.offset ?? 0));
  if (value instanceof FeelDateTime) {
    const seconds = value.time.seconds - (value.offset ?? 0);
    const day = value.date.epochDay + Math.floor(seconds / SECONDS_A_DAY);
    return mix(hashNumber(day), hashTime(value.time, floorModulo(seconds, SECONDS_A_DAY)));
  }
  if (value instanceof DayTimeDuration) return mix(hashNumber(value.seconds), value.nanos);
  if (value instanceof YearMonthDuration) return hashNumber(value.months);
  return value === true ? 5 : value === false ? 6 : 7;
}
