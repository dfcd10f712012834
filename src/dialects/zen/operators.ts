// Zen's operators, where they differ from FEEL's, and the steps that its loops and graphs are made of.

import { checkDepth, spend, spendOnList, spendOnString } from "../../feel/limits.ts";
import * as arithmetic from "../../feel/values/arithmetic.ts";
import { compare, inRange } from "../../feel/values/compare.ts";
import { Context } from "../../feel/values/context.ts";
import { Fault, invalid } from "../../feel/values/fault.ts";
import * as numbers from "../../feel/values/number.ts";
import { toLiteral } from "../../feel/values/print.ts";
import { Range } from "../../feel/values/range.ts";
import { FeelDateTime } from "../../feel/values/temporal.ts";
import { isList, kindBit, type List, type Value } from "../../feel/values/value.ts";
import { remainder } from "../standard-functions.ts";
import { atMillis, dateText, millisOfDate } from "./dates.ts";
import { mergeField, mergeOutput, withPath } from "./merge.ts";
import {
  ABSENT,
  ANY,
  ARRAY,
  BOOL,
  DATE,
  EMPTY_OBJECT,
  FAILED,
  INTERVAL,
  MARKER,
  NULL,
  NUMBER,
  OBJECT,
  partial,
  SCALAR,
  STRING,
  total,
  typeName,
  type ZenFunction,
} from "./values.ts";

type FeelNumber = numbers.FeelNumber;

/** NaN unless both are numbers, or both dates. */
export function orderOf(a: Value, b: Value): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return kindBit(a) & (NUMBER | DATE) ? compare(a, b) : Number.NaN;
}

/** No array or object equals anything, not even itself. */
export const isSame = (a: Value, b: Value): boolean =>
  (typeof a !== "object" && typeof b !== "object") || a === null || b === null ? a === b : orderOf(a, b) === 0;

export function includes(list: List, value: Value): boolean {
  spend(list.length);
  for (let index = 0; index < list.length; index++) if (isSame(list[index], value)) return true;
  return false;
}

function isIn(value: Value, holder: List | Context | Range): boolean | undefined {
  if (isList(holder)) return includes(holder, value);
  if (holder instanceof Context) return typeof value === "string" ? holder.get(value) !== undefined : undefined;
  return kindBit(value) === kindBit(holder.start!) ? inRange(value, holder) === true : undefined;
}

function member(holder: Value, key: Value): Value | undefined {
  if (holder instanceof Context) return (typeof key === "string" ? holder.get(key) : null) ?? null;
  if ((!isList(holder) && typeof holder !== "string") || !numbers.isNumber(key)) return null;
  if (numbers.compareNumbers(key, 0) < 0) return undefined;
  return (isList(holder) ? holder[numbers.truncate(key)] : slice(holder, key, key)) ?? null;
}

/** Both ends are included. Zen counts the bytes of a string in UTF-8, and fails on a cut within a character. */
function slice(whole: string | List, from: FeelNumber, to?: FeelNumber): Value | undefined {
  const items = typeof whole === "string" ? new TextEncoder().encode(whole) : whole;
  const [first, last] = [numbers.truncate(from), to === undefined ? items.length - 1 : numbers.truncate(to)];
  spend(4 * items.length);
  if (first < 0 || last < 0 || last >= items.length || first > last + 1) return undefined;
  if (!(items instanceof Uint8Array)) return items.slice(first, last + 1);
  const isWithinCharacter = (at: number): boolean => items[at] >> 6 === 0b10;
  if (isWithinCharacter(first) || isWithinCharacter(last + 1)) return undefined;
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(items.subarray(first, last + 1));
}

/** Zen takes a fractional power of a negative number as the negative of that of its size. */
function power(base: FeelNumber, exponent: FeelNumber): Value | Fault {
  if (base === 0) return exponent === 0 ? 1 : 0;
  if (numbers.isInteger(exponent) || numbers.compareNumbers(base, 0) > 0) return numbers.power(base, exponent);
  const size = numbers.power(numbers.negate(base), exponent);
  return size instanceof Fault ? size : numbers.negate(size);
}

/** A loop over an interval counts through its whole numbers. */
function itemsOf(value: List | Range): List | undefined {
  if (isList(value)) return value;
  if (!numbers.isNumber(value.start) || !numbers.isNumber(value.end)) return undefined;
  const first = numbers.truncate(value.start) + Number(!value.startIncluded);
  const length = Math.max(0, numbers.truncate(value.end) + Number(value.endIncluded) - first);
  spendOnList(length);
  return Array.from({ length }, (_, index) => first + index);
}

/** Zen stops at the first item that settles the loop, so an error after it does not count. */
function firstOf(results: List, wanted: boolean, found: boolean): boolean | Fault {
  for (let index = 0; index < results.length; index++)
    if (results[index] !== !wanted) return results[index] === wanted ? found : NO_CONDITION;
  return !found;
}

const NO_CONDITION = new Fault("type-mismatch", "the condition is neither true nor false for one of the items");

function countTrue(results: List): number | Fault {
  let count = 0;
  for (const result of results) {
    if (typeof result !== "boolean") return NO_CONDITION;
    if (result) count++;
  }
  return count;
}

function join(parts: readonly string[]): string {
  let text = "";
  for (const part of parts) text += part;
  spendOnString(text.length);
  return text;
}

/** Of two entries with one key, Zen keeps the first. */
function objectOf(parts: List): Value {
  const entries = new Map<string, Value>();
  for (let index = 0; index < parts.length; index += 2)
    if (!entries.has(`${parts[index]}`)) entries.set(`${parts[index]}`, parts[index + 1]);
  return Context.from(entries);
}

/** In a result, dates and intervals are text. */
function asJson(value: Value, depth = 0): Value {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof FeelDateTime) return dateText(value);
  if (value instanceof Range) return toLiteral(value);
  const items = value instanceof Context ? value.values : value;
  if (!isList(items)) return value;
  checkDepth(depth);
  spend(4 * items.length);
  const converted = items.map((item) => asJson(item, depth + 1));
  return value instanceof Context ? new Context(value.shape, converted) : converted;
}

const interval = (startIncluded: boolean, endIncluded: boolean): ZenFunction =>
  partial([NUMBER | DATE, NUMBER | DATE], INTERVAL, (from: Value, to: Value) =>
    kindBit(from) === kindBit(to) ? new Range(from, to, startIncluded, endIncluded) : undefined,
  );

const ordering = (holds: (order: number) => boolean): ZenFunction =>
  partial([NUMBER | DATE, NUMBER | DATE], BOOL, (a: Value, b: Value) => {
    const order = orderOf(a, b);
    return Number.isNaN(order) ? undefined : holds(order);
  });

export function zenOperators(): Record<string, ZenFunction> {
  const two = [NUMBER, NUMBER];
  const anything = ANY | MARKER;
  const membership = [SCALAR | DATE, ARRAY | OBJECT | INTERVAL];
  return {
    "==": total([ANY, ANY], BOOL, isSame),
    "!=": total([ANY, ANY], BOOL, (a: Value, b: Value) => !isSame(a, b)),
    "<": ordering((order) => order < 0),
    "<=": ordering((order) => order <= 0),
    ">": ordering((order) => order > 0),
    ">=": ordering((order) => order >= 0),
    // Where only a true counts, as in a cell, an error is as good as false.
    "is ==": total([anything, anything], BOOL, isSame),
    "is <": total([anything, anything], BOOL, (a: Value, b: Value) => orderOf(a, b) < 0),
    "is <=": total([anything, anything], BOOL, (a: Value, b: Value) => orderOf(a, b) <= 0),
    "is >": total([anything, anything], BOOL, (a: Value, b: Value) => orderOf(a, b) > 0),
    "is >=": total([anything, anything], BOOL, (a: Value, b: Value) => orderOf(a, b) >= 0),
    "is in": total([anything, anything], BOOL, (a: Value, b: Value) => isList(b) && includes(b, a)),
    "is set": total([anything], BOOL, (value: Value) => value !== null),
    "has field": total(
      [anything, anything],
      BOOL,
      (holder: Value, name: string) => holder instanceof Context && holder.get(name) !== undefined,
    ),
    "has names": total([anything], BOOL, (input: Value) => input === null || input instanceof Context),
    "a name": total([ANY], NULL, (input: Value) =>
      invalid(`a name cannot be read, since the node's input has the type ${typeName(input)}`, "read it as $root"),
    ),
    "is computed": total([anything], BOOL, (value: Value) => value !== FAILED),
    in: partial(membership, BOOL, isIn),
    not: total([BOOL], BOOL, (value: boolean) => !value),
    "?": total([BOOL], BOOL, (value: boolean) => value),
    "?:": total([BOOL, anything, anything], ANY, (condition: boolean, a: Value, b: Value) => (condition ? a : b)),
    "+": partial([NUMBER | STRING, NUMBER | STRING], NUMBER | STRING, (a: Value, b: Value) =>
      kindBit(a) === kindBit(b) ? arithmetic.add(a, b) : undefined,
    ),
    "-": total(two, NUMBER, numbers.subtract),
    "*": total(two, NUMBER, numbers.multiply),
    "/": total(two, NUMBER | NULL, (a: FeelNumber, b: FeelNumber) => (b === 0 ? null : numbers.divide(a, b))),
    "%": total(two, NUMBER | NULL, (a: FeelNumber, b: FeelNumber) => (b === 0 ? null : remainder(a, b))),
    "^": partial(two, NUMBER, power),
    negate: total([NUMBER], NUMBER, numbers.negate),
    "[]": partial([ANY, ANY], ANY, member),
    "[:]": partial([STRING | ARRAY, NUMBER, NUMBER], STRING | ARRAY, slice, 1),
    "[..]": interval(true, true),
    "[..)": interval(true, false),
    "(..]": interval(false, true),
    "(..)": interval(false, false),
    "[,]": partial([ARRAY], ARRAY, (items: List) => (items.includes(FAILED) ? undefined : items)),
    "{}": total([ARRAY], OBJECT, objectOf),
    "``": total([ARRAY], STRING, join),
    "=": total([ANY, STRING, anything], ANY, (holder: Value, path: string, value: Value) =>
      value === ABSENT ? holder : withPath(holder, path.split("."), value),
    ),
    "#": partial([ARRAY | INTERVAL], ARRAY, itemsOf),
    "# or failed": total(
      [anything],
      ARRAY,
      (value: Value) => (isList(value) || value instanceof Range ? itemsOf(value) : undefined) ?? [FAILED],
    ),
    "executionMode: loop": total([ARRAY], ARRAY, (items: List) => items),
    "some #": partial([ARRAY], BOOL, (results: List) => firstOf(results, true, true)),
    "none #": partial([ARRAY], BOOL, (results: List) => firstOf(results, true, false)),
    "all #": partial([ARRAY], BOOL, (results: List) => firstOf(results, false, false)),
    "count #": partial([ARRAY], NUMBER, countTrue),
    "drop absent": total([ARRAY], ARRAY, (items: List) => items.filter((item) => item !== ABSENT)),
    "merge field": total([ANY, ANY], ANY, (old: Value, patch: Value) => mergeField(old, patch)),
    "merge output": total([ANY, ANY], ANY, mergeOutput),
    "without nulls": total([ANY], ANY, (output: Value) => mergeOutput(EMPTY_OBJECT, output)),
    "as JSON": total([ANY], ANY, (value: Value) => asJson(value)),
    "in UTC": total([DATE], DATE, (date: FeelDateTime) => atMillis(millisOfDate(date), 0)),
    // The second argument reads the clock, so that the first is never taken for a constant.
    "at run time": total([anything, DATE], ANY, (value: Value) => value),
  };
}
