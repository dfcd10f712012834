// Groups equal values in linear time, for `distinct values` and its kin.
import { checkDepth, spend } from "../limits.ts";
import { floorModulo, SECONDS_A_DAY } from "./calendar.ts";
import { equal, millisOf } from "./compare.ts";
import { Context } from "./context.ts";
import { Decimal, isNumber, toDouble } from "./number.ts";
import { Range } from "./range.ts";
import { DayTimeDuration, FeelDate, FeelDateTime, FeelTime, YearMonthDuration } from "./temporal.ts";
import { isList, type List, type Value } from "./value.ts";

export interface Group {
  value: Value;
  count: number;
}

/** V8 hashes a longer string by its length alone. */
const LONGEST_KEY = 16_000;

/** Each distinct value with the number of items equal to it, in order of first appearance. */
export function groupEqual(list: List): Group[] {
  const plain = new Map<Value, Group>();
  const hashed = new Map<Value, Group>();
  const groups: Group[] = [];
  for (const item of list) {
    spend(typeof item === "string" ? 30 + (item.length >> 4) : 30);
    const value = item instanceof Decimal && item.equals(item.toNumber()) ? item.toNumber() : item;
    const isPlain = typeof value === "string" ? value.length <= LONGEST_KEY : typeof value !== "object";
    const seen = isPlain ? plain : hashed;
    const key = isPlain ? value : placeOf(value, hashed);
    const group = seen.get(key);
    if (group) group.count++;
    else seen.set(key, groups[groups.push({ value, count: 1 }) - 1]);
  }
  return groups;
}

/** From the value's hash on, the first key that is free or holds an equal value. */
function placeOf(value: Value, groups: ReadonlyMap<Value, Group>): number {
  for (let key = hashOf(value, 0) >> 2; ; key++) {
    const group = groups.get(key);
    if (!group || equal(group.value, value)) return key;
    spend(20);
  }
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
function hashOf(value: Value, depth: number): number {
  spend(value instanceof Decimal ? 200 : 8);
  if (typeof value === "string") return hashText(value);
  if (isNumber(value)) {
    // Long identifiers may differ only in digits that a double lacks.
    const near = toDouble(value);
    return value instanceof Decimal && !value.equals(near) ? hashText(String(value)) : hashNumber(near);
  }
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
