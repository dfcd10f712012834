// Zen's functions of numbers, strings, arrays and objects.
import { sum } from "../../feel/builtins/aggregates.ts";
import { checkDepth, spend, spendOnList } from "../../feel/limits.ts";
import { Search } from "../../feel/regex/search.ts";
import { Context } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import * as numbers from "../../feel/values/number.ts";
import { made, positionIn, scanned } from "../../feel/values/text.ts";
import { isList, kindBit, type List, type Value } from "../../feel/values/value.ts";
import { includes, orderOf } from "./operators.ts";
import { zenPattern } from "./patterns.ts";
import {
  ANY,
  ARRAY,
  BOOL,
  DATE,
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
type Outcome = Value | Fault | undefined;

/** Zen's numbers have at most this many decimal places. */
const MAX_PLACES = 28;

function numberOf(value: Value): FeelNumber | undefined {
  if (typeof value !== "string") return typeof value === "boolean" ? Number(value) : (value as FeelNumber);
  const text = scanned(value).trim();
  if (!/^[+-]?(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:e[+-]?\d+)?$/i.test(text)) return undefined;
  const number = numbers.parseNumber(text.replaceAll("_", ""));
  return number instanceof Fault ? undefined : number;
}

function textOf(value: Value): string {
  if (!numbers.isNumber(value)) return String(value);
  if (typeof value === "number") return numbers.formatNumber(value);
  const places = MAX_PLACES - Math.max(0, value.e + Number(value.abs().toExponential() >= "7.9228162514"));
  return numbers.formatNumber(value.toDecimalPlaces(Math.max(0, places)));
}

/** Zen counts the bytes of a string in UTF-8. */
function lengthOf(value: string | List): number {
  if (typeof value !== "string") return value.length;
  let bytes = scanned(value).length;
  for (let index = 0; index < value.length; index++) {
    const unit = value.charCodeAt(index);
    if (unit > 0x7f) bytes += unit < 0x800 || unit >> 11 === 0x1b ? 1 : 2;
  }
  return bytes;
}

const ofNumbers = (run: (items: readonly FeelNumber[]) => Outcome): ZenFunction =>
  partial([ARRAY], NUMBER, (items: List) => {
    spend(items.length);
    return items.every(numbers.isNumber) ? run(items as FeelNumber[]) : undefined;
  });

function mean(items: readonly FeelNumber[]): Outcome {
  const whole = items.length === 0 ? undefined : sum(items);
  return numbers.isNumber(whole) ? numbers.divide(whole, items.length) : whole;
}

function sorted(items: readonly FeelNumber[]): FeelNumber[] {
  spend(20 * items.length);
  return items.toSorted(numbers.compareNumbers);
}

/** Of several values that are equally common, the greatest. */
function mode(items: readonly FeelNumber[]): Outcome {
  let [best, longest, run]: [FeelNumber | undefined, number, number] = [undefined, 0, 0];
  for (const [index, item] of items.entries()) {
    run = index > 0 && numbers.compareNumbers(item, items[index - 1]) === 0 ? run + 1 : 1;
    if (run >= longest) [best, longest] = [item, run];
  }
  return best;
}

const extreme = (sign: number): ZenFunction =>
  partial([ARRAY], NUMBER | DATE, (items: List) => {
    spend(items.length);
    let best = items[0];
    for (let index = 0; index < items.length; index++) {
      const order = sign * orderOf(items[index], best);
      if (Number.isNaN(order)) return undefined;
      if (order > 0) best = items[index];
    }
    return best;
  });

const rounding = (way: numbers.Rounding): ZenFunction =>
  partial(
    [NUMBER, NUMBER],
    NUMBER,
    (value: FeelNumber, places: FeelNumber = 0) =>
      numbers.compareNumbers(places, 0) < 0
        ? undefined
        : numbers.round(value, Math.min(numbers.truncate(places), MAX_PLACES), way),
    1,
  );

const searching = (gives: number, run: (search: Search, groups: number) => Value): ZenFunction =>
  partial([STRING, STRING], gives, (text: string, pattern: string) => {
    const program = zenPattern(pattern);
    return program instanceof Fault ? program : run(new Search(program, text), program.groups);
  });

function extract(search: Search, groups: number): Value {
  const indexes = search.find() ? Array.from({ length: groups + 1 }, (_, index) => index) : [];
  return indexes.filter((index) => search.hasGroup(index)).map((index) => search.group(index));
}

function split(text: string, separator: string): List {
  const parts = separator ? scanned(text).split(separator) : ["", ...scanned(text), ""];
  spendOnList(parts.length);
  return parts;
}

/** One less the Damerau–Levenshtein distance, as a share of the longer text. */
function likeness(first: string, second: string): Value | Fault {
  const [a, b] = [[...first], [...second]];
  const longest = Math.max(a.length, b.length);
  spend(8 * (a.length + 1) * (b.length + 1));
  const rows = [Array.from({ length: b.length + 1 }, (_, column) => column)];
  const lastRowOf = new Map<string, number>();
  for (let row = 1; row <= a.length; row++) {
    const [above, costs] = [rows[row - 1], [row]];
    for (let column = 1, matched = 0; column <= b.length; column++) {
      const isSame = a[row - 1] === b[column - 1];
      const swap = lastRowOf.get(b[column - 1]);
      const swapped = swap && matched ? rows[swap - 1][matched - 1] + row - swap + column - matched - 1 : longest;
      costs.push(Math.min(above[column] + 1, costs[column - 1] + 1, above[column - 1] + Number(!isSame), swapped));
      if (isSame) matched = column;
    }
    rows.push(costs);
    lastRowOf.set(a[row - 1], row);
  }
  return longest === 0 ? 1 : numbers.divide(longest - rows[a.length][b.length], longest);
}

function fuzzyMatch(texts: string | List, sought: string): Outcome {
  if (typeof texts === "string") return likeness(texts, sought);
  return texts.every((text) => typeof text === "string")
    ? (texts.map((text) => likeness(text, sought)) as List)
    : undefined;
}

function flatten(items: List): List {
  let length = 0;
  for (const item of items) length += isList(item) ? item.length : 1;
  spendOnList(length);
  return ([] as Value[]).concat(...(items.length < 1000 ? items : [items.flat()]));
}

function mergeObjects(objects: readonly Context[], isDeep: boolean, depth = 0): Context {
  checkDepth(depth);
  const entries = new Map<string, Value>();
  for (const [key, value] of objects.flatMap((object) => object.entries())) {
    const old = isDeep ? entries.get(key) : undefined;
    if (old instanceof Context && value instanceof Context)
      entries.set(key, mergeObjects([old, value], true, depth + 1));
    else entries.set(key, isList(old) && isList(value) ? flatten([old, value]) : value);
  }
  return Context.from(entries);
}

const merging = (isDeep: boolean): ZenFunction =>
  partial([ARRAY], OBJECT | ARRAY, (all: List) => {
    const items = all.filter((item) => item !== null);
    if (items.every((item) => item instanceof Context)) return mergeObjects(items, isDeep);
    return !isDeep && items.every(isList) ? flatten(items) : undefined;
  });

/** Of strings, "true" and the empty one are true. */
const truthOf = (value: Value): boolean =>
  typeof value === "string"
    ? value === "" || value.trim() === "true"
    : value !== null && value !== false && value !== 0;

export function zenFunctions(): Record<string, ZenFunction> {
  const [one, two] = [[STRING], [STRING, STRING]];
  return {
    len: total([STRING | ARRAY], NUMBER, lengthOf),
    contains: partial([STRING | ARRAY, ANY], BOOL, (holder: string | List, part: Value) =>
      isList(holder) ? includes(holder, part) : typeof part === "string" ? positionIn(holder, part) >= 0 : undefined,
    ),
    upper: total(one, STRING, (text: string) => made(text.toUpperCase())),
    lower: total(one, STRING, (text: string) => made(text.toLowerCase())),
    trim: total(one, STRING, (text: string) => scanned(text).trim()),
    startsWith: total(two, BOOL, (text: string, start: string) => text.startsWith(scanned(start))),
    endsWith: total(two, BOOL, (text: string, end: string) => text.endsWith(scanned(end))),
    matches: searching(BOOL, (search) => search.find()),
    extract: searching(ARRAY, extract),
    fuzzyMatch: partial([STRING | ARRAY, STRING], NUMBER | ARRAY, fuzzyMatch),
    split: total(two, ARRAY, split),
    abs: total([NUMBER], NUMBER, (value: FeelNumber) => (typeof value === "number" ? Math.abs(value) : value.abs())),
    floor: total([NUMBER], NUMBER, (value: FeelNumber) => numbers.round(value, 0, "floor")),
    ceil: total([NUMBER], NUMBER, (value: FeelNumber) => numbers.round(value, 0, "ceiling")),
    round: rounding("half up"),
    trunc: rounding("down"),
    rand: partial([NUMBER], NUMBER, (most: FeelNumber) => {
      const count = Math.round(numbers.toDouble(most)) + 1;
      return count > 0 && Number.isFinite(count) ? Math.floor(Math.random() * count) : undefined;
    }),
    sum: ofNumbers((items) => (items.length === 0 ? 0 : sum(items))),
    avg: ofNumbers(mean),
    median: ofNumbers((items) => mean(sorted(items).slice((items.length - 1) >> 1, (items.length >> 1) + 1))),
    mode: ofNumbers((items) => mode(sorted(items))),
    min: extreme(-1),
    max: extreme(1),
    flatten: total([ARRAY], ARRAY, flatten),
    merge: merging(false),
    mergeDeep: merging(true),
    keys: total([OBJECT | ARRAY], ARRAY, (holder: Context | List) =>
      isList(holder) ? flatten([[...holder.keys()]]) : holder.shape.keys,
    ),
    values: total([OBJECT], ARRAY, ({ values }: Context) => values),
    string: total([SCALAR], STRING, textOf),
    number: partial([SCALAR & ~NULL], NUMBER, numberOf),
    bool: total([ANY], BOOL, truthOf),
    type: total([ANY], STRING, typeName),
    isNumeric: total(
      [ANY],
      BOOL,
      (value: Value) => (kindBit(value) & (NUMBER | STRING)) > 0 && numberOf(value) !== undefined,
    ),
  };
}
