// JavaScript values to FEEL values, converted and checked against a type in one pass.
import { misspellingOf } from "../../diagnostics/index.ts";
import { currentEffects } from "../effects.ts";
import { checkDepth, checkStringLength, spend, spendOnList } from "../limits.ts";
import { Context, Shape } from "../values/context.ts";
import { Fault } from "../values/fault.ts";
import { FeelFunction } from "../values/function.ts";
import { Decimal, parseNumber } from "../values/number.ts";
import { Range } from "../values/range.ts";
import {
  DayTimeDuration,
  FeelDate,
  FeelDateTime,
  FeelTime,
  fromJsDate,
  YearMonthDuration,
} from "../values/temporal.ts";
import { parseDate, parseDateTime, parseDuration, parseTime } from "../values/temporal-text.ts";
import { anyType, convert, explain, type FeelType, failedConstraint, type Mismatch } from "../values/type.ts";
import { kindBit, kindBits, type Value } from "../values/value.ts";
import { isPlainObject, itemsOf } from "./iterables.ts";

const feelClasses = [
  Context,
  FeelDate,
  FeelTime,
  FeelDateTime,
  DayTimeDuration,
  YearMonthDuration,
  Range,
  FeelFunction,
];

/** Thrown inside a reader where the value fails its type, or is nothing that FEEL has. */
export class Unreadable {
  readonly cause: Mismatch | string;
  /** The way from the whole value to the part at fault. */
  path = "";

  constructor(cause: Mismatch | string) {
    this.cause = cause;
  }
}

/** How objects with one sequence of keys become contexts. */
interface Layout {
  keys: readonly string[];
  readers: readonly Reader[];
  shape: Shape;
}

const KEPT_LAYOUTS = 8;

/** Reads the values of one place, such as an input or one of its fields, and remembers the objects that came before. */
export class Reader {
  declare private readonly type: FeelType;
  declare private items: Reader | undefined;
  declare private readonly layouts: Layout[];
  /** The kinds that pass with no conversion and no further check. */
  declare private readonly plain: number;

  constructor(type: FeelType) {
    this.type = type;
    this.items = undefined;
    this.layouts = [];
    this.plain = type.constraints.length === 0 ? type.kinds : 0;
  }

  read(raw: unknown, depth: number): Value {
    if (typeof raw === "number") {
      if (this.plain & kindBits.number && raw - raw === 0) return raw === 0 ? 0 : raw;
    } else if (typeof raw === "string") {
      if (this.plain & kindBits.string) return raw;
    } else if (typeof raw === "boolean" && this.plain & kindBits.boolean) return raw;
    return this.readAndCheck(raw, depth);
  }

  private readAndCheck(raw: unknown, depth: number): Value {
    if (raw === null || raw === undefined) return null;
    const { type } = this;
    if (typeof raw !== "object") {
      const value = this.readScalar(raw);
      return kindBit(value) & type.kinds && !failedConstraint(value, type) ? value : this.checked(value);
    }
    if (Array.isArray(raw)) return this.checked(this.readList(raw, depth), kindBits.list);
    if (!isPlainObject(raw)) return this.checked(this.readInstance(raw, depth));
    return this.checked(this.readContext(raw, depth), kindBits.context);
  }

  /** `kind` is that of a list or context whose parts were checked as they were read. */
  private checked(value: Value, kind = 0): Value {
    if (kind & this.plain) return value;
    const converted = convert(value, this.type);
    if (converted.mismatch) throw new Unreadable(converted.mismatch);
    return converted.value;
  }

  private readScalar(raw: unknown): Value {
    if (typeof raw === "string") {
      checkStringLength(raw.length);
      const { kinds } = this.type.kinds === kindBits.list && this.type.item ? this.type.item : this.type;
      return kinds & kindBits.string ? raw : (readTemporal(raw, kinds) ?? raw);
    }
    if (typeof raw === "boolean") return raw;
    if (typeof raw === "number" && Number.isFinite(raw)) return raw + 0;
    if (typeof raw === "bigint") return readDigits(String(raw));
    throw new Unreadable(typeof raw === "number" ? String(raw) : `a ${typeof raw}`);
  }

  private readInstance(raw: object, depth: number): Value {
    if (raw instanceof Date) {
      if (Number.isNaN(raw.getTime())) throw new Unreadable("an invalid Date");
      const moment = fromJsDate(raw, currentEffects().zone);
      if (this.type.kinds === kindBits.time) return new FeelTime(moment.time.seconds, moment.time.nanos, moment.offset);
      // `new Date(2027, 2, 1)` in Berlin is still February in UTC, so only the start of a day stands for that day.
      const startsDay =
        fromJsDate(new Date(raw.getTime() - 1), moment.time.zone).date.epochDay !== moment.date.epochDay;
      return this.type.kinds === kindBits.date && startsDay ? moment.date : moment;
    }
    // decimal.js knows its copies by a property, which plain data may have too.
    if (Decimal.isDecimal(raw) && typeof raw.toExponential === "function") return readDigits(raw.toExponential());
    if (feelClasses.some((feelClass) => raw instanceof feelClass)) return raw as Value;
    if (isBoxed(raw)) return this.read(raw.valueOf(), depth);
    if (raw instanceof Map) return this.readContext(Object.fromEntries(raw), depth);
    if (Symbol.iterator in raw) return this.readList(itemsOf(raw as Iterable<unknown>), depth);
    if (raw instanceof Promise) throw new Unreadable("a promise");
    return this.readContext(raw, depth);
  }

  private readList(raw: readonly unknown[], depth: number): Value {
    checkDepth(depth);
    spendOnList(raw.length);
    this.items ??= new Reader(this.type.kinds & kindBits.list ? (this.type.item ?? anyType) : this.type);
    const { items } = this;
    const list = new Array<Value>(raw.length);
    let index = 0;
    try {
      for (; index < raw.length; index++) list[index] = items.read(raw[index], depth + 1);
    } catch (error) {
      if (error instanceof Unreadable) error.path = `[${index + 1}]${error.path}`;
      throw error;
    }
    return list;
  }

  private readContext(raw: object, depth: number): Value {
    checkDepth(depth);
    const { type, layouts } = this;
    if (type.kinds === kindBits.list && type.item) return this.readList([raw], depth);
    const known = layouts.length > 0 ? readEntries(raw, layouts[0], depth) : undefined;
    return known ?? readEntries(raw, this.layoutFor(raw), depth)!;
  }

  private layoutFor(raw: object): Layout {
    const keys: string[] = [];
    for (const key in raw) if ((raw as Record<string, unknown>)[key] !== undefined) keys.push(key);
    const same = (other: Layout): boolean =>
      other.keys.length === keys.length && other.keys.every((key, at) => key === keys[at]);
    const { layouts } = this;
    let at = layouts.findIndex(same);
    const layout = at < 0 ? newLayout(keys, this.type) : layouts[at];
    for (at = at < 0 ? Math.min(layouts.length, KEPT_LAYOUTS - 1) : at; at > 0; at--) layouts[at] = layouts[at - 1];
    layouts[0] = layout;
    return layout;
  }
}

export const isBoxed = (raw: object): boolean =>
  raw instanceof String || raw instanceof Number || raw instanceof Boolean;

function newLayout(keys: string[], { fields = [] }: FeelType): Layout {
  spend(100 + 20 * keys.length);
  const declared = new Map(fields.map(({ name, type }) => [name, type]));
  const readers = keys.map((key) => new Reader(declared.get(key) ?? anyType));
  const undeclared = keys.filter((key) => !declared.delete(key));
  // An optional field that is absent counts as given, and null, unless it seems to be misspelt.
  const optional = fields.filter(
    ({ name, optional }) => optional && declared.has(name) && misspellingOf(name, undeclared) === undefined,
  );
  const given = [...keys, ...optional.map(({ name }) => name).filter((name) => declared.delete(name))];
  return { keys, readers, shape: new Shape([...given, ...declared.keys()], given.length, undeclared, true) };
}

/** The object as a context, or undefined where it has other keys than the layout. */
function readEntries(raw: object, { keys, readers, shape }: Layout, depth: number): Context | undefined {
  const size = shape.keys.length;
  spend(16 + 2 * size);
  const values = new Array<Value>(size);
  let index = 0;
  try {
    // V8 reads `raw[key]` within `for…in` straight from the object's own layout, with no look-up.
    for (const key in raw) {
      const entry = (raw as Record<string, unknown>)[key];
      if (entry === undefined) continue;
      if (key !== keys[index]) return undefined;
      values[index] = readers[index].read(entry, depth + 1);
      index++;
    }
  } catch (error) {
    if (error instanceof Unreadable) error.path = `.${keys[index]}${error.path}`;
    throw error;
  }
  if (index < keys.length) return undefined;
  while (index < size) values[index++] = null;
  return new Context(shape, values);
}

function readDigits(text: string): Value {
  if (!/\d/.test(text)) throw new Unreadable(text === "NaN" ? text : "a number of 1e6145 or more");
  const number = parseNumber(text);
  if (number instanceof Fault) throw new Unreadable(text.length > 40 ? "a number of more than 6,145 digits" : text);
  return number;
}

/** Text as the temporal that a type asks for. Inputs may use ISO 8601's shorter forms: no seconds, an offset with no colon. */
export function readTemporal(text: string, kinds: number): Value | undefined {
  if (kinds & kindBits.date) return parseDate(text);
  const parse = kinds & kindBits.time ? parseTime : kinds & kindBits["date and time"] ? parseDateTime : undefined;
  if (!parse) return parseDuration(text);
  return (
    parse(text) ??
    parse(
      text
        .replace(/^([\d-]+) (?=\d)/, "$1T")
        .replace(/^((?:[\d-]+T)?\d\d:\d\d)(?!:)/, "$1:00")
        .replace(/(:[\d.]+[+-]\d\d)(\d\d)?$/, (_, head, minutes = "00") => `${head}:${minutes}`),
    )
  );
}

/** A JavaScript value as a FEEL value of the type, or a fault that calls it `subject`. */
export function fromHost(raw: unknown, subject: string, reader = new Reader(anyType)): Value | Fault {
  try {
    return reader.read(raw, 0);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const { cause, path } = error;
    if (typeof cause === "string")
      return new Fault("input-type", `${subject}${path} is ${cause}, which FEEL has no value for`);
    const mismatch = { ...cause, path: path + cause.path };
    if (cause.constraint) return new Fault("input-not-allowed", explain(mismatch, subject));
    return new Fault("input-type", explain(mismatch, subject), spellingHint(cause));
  }
}

const spellings: Record<number, string> = {
  [kindBits.number]: "give a number with no quotes",
  [kindBits.boolean]: "give true or false with no quotes",
  [kindBits.date]: 'write a date as "2026-03-31"',
  [kindBits.time]: 'write a time as "14:30:00"',
  [kindBits["date and time"]]: 'write a date and time as "2026-03-31T14:30:00Z"',
  [kindBits["days and time duration"]]: 'write a duration as "P2DT12H"',
  [kindBits["years and months duration"]]: 'write a duration as "P1Y6M"',
};

function spellingHint({ value, type }: Mismatch): string | undefined {
  if (value instanceof FeelDateTime && type.kinds === kindBits.date)
    return 'a Date counts as a date only at midnight in the evaluation\'s time zone: set `timeZone`, or write the date as "2026-03-31"';
  return typeof value === "string" ? spellings[type.kinds] : undefined;
}
