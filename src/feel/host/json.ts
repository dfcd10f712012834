// JSON that keeps every digit: a number that a double would change is read as a Decimal, and written back whole.
// Both ways go through the built-in JSON, for which `__proto__` and its like are ordinary keys.
import { type Location, RulingError } from "../../diagnostics/index.ts";
import { asLimitError } from "../limits.ts";
import { Decimal, Decimal128 } from "../values/number.ts";

/** A value that starts with sixteen digits or has a large exponent. A double keeps every other number. */
const LONG_NUMBER = /(?:^|[:,[\s])-?\d(?:[\d.]{15}|[\d.]{0,14}[eE][+-]?\d{3})/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g;

/** An object of names and values: no list, and no number. */
export function isRecord<Entry = unknown>(value: unknown): value is Record<string, Entry> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Decimal);
}

/** As `JSON.parse`, but a number that a double would change becomes a `Decimal`. */
export function parseJson(text: string, location: Location = {}): unknown {
  try {
    const value = JSON.parse(text);
    if (!LONG_NUMBER.test(text)) return value;
    const quoted = text.replace(STRING_OR_NUMBER, (token, digits) => (digits ? `"${digits}"` : token));
    return withDigits(value, JSON.parse(quoted));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw asLimitError(error);
    throw new RulingError("invalid-json", `this is not valid JSON: ${error.message}`, location);
  }
}

/** `spelt` is the same value, with each number as the text that spells it. */
function withDigits(value: unknown, spelt: unknown): unknown {
  if (typeof value === "number") {
    if (String(value) === spelt) return value;
    const exact = new Decimal128(spelt as string);
    return Number.isFinite(value) && exact.equals(value) ? value : exact;
  }
  if (typeof value !== "object" || value === null) return value;
  const [holder, texts] = [value, spelt] as Record<string | number, unknown>[];
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value))
    holder[key] = withDigits(holder[key], texts[key]);
  return value;
}

/** As `JSON.stringify`, but a `Decimal` is written as a number with every digit. */
export function stringifyJson(value: unknown, indent?: number): string {
  return joinJson(splitJson(value, indent));
}

/** JSON in which some values are written apart. In `text`, a string of the mark and an index stands for each of the `parts`. */
export interface SplitJson {
  text: string;
  mark: string;
  parts: string[];
}

/** Writes each Decimal apart, and each large value that stands in several places, as an input does in a trace, only once. */
export function splitJson(value: unknown, indent?: number): SplitJson {
  const survey: Survey = { hasDecimal: false, large: undefined, repeated: undefined };
  sizeOf(value, survey);
  // An indented value is written differently at each depth.
  const repeated = indent ? undefined : survey.repeated;
  const parts: string[] = [];
  if (!survey.hasDecimal && !repeated) return { text: JSON.stringify(value, null, indent), mark: "", parts };
  // No caller can foresee the mark, so no string of theirs is taken for one.
  const mark = Math.random().toString(36).slice(2) + Math.random().toString(36).slice(2);
  function marked(this: Record<string, unknown>, key: string, plain: unknown): unknown {
    if (typeof plain !== "object" && typeof plain !== "string") return plain;
    const own = this[key];
    if (own instanceof Decimal) return mark + (parts.push(`${own.isFinite() ? own : null}`) - 1);
    if (!repeated?.has(own)) return plain;
    if (repeated.get(own) === undefined) repeated.set(own, parts.push(stringifyJson(own)) - 1);
    return mark + repeated.get(own);
  }
  return { text: JSON.stringify(value, marked, indent), mark, parts };
}

const placesOf = (mark: string): RegExp => new RegExp(`"${mark}(\\d+)"`, "g");

export function joinJson({ text, mark, parts }: SplitJson): string {
  return parts.length === 0 ? text : text.replace(placesOf(mark), (_, index) => parts[index]);
}

/** The length of the joined text, which may be too long to make. */
export function joinedLength({ text, mark, parts }: SplitJson): number {
  let { length } = text;
  for (const [place, index] of parts.length === 0 ? [] : text.matchAll(placesOf(mark)))
    length += parts[Number(index)].length - place.length;
  return length;
}

/** Gives what parsing the joined text would, but parses each part once, and shares it among its places. */
export function parseSplitJson({ text, mark, parts }: SplitJson): unknown {
  const values = parts.map((part) => parseJson(part));
  function filled(value: unknown): unknown {
    if (typeof value === "string") return value.startsWith(mark) ? values[Number(value.slice(mark.length))] : value;
    if (typeof value !== "object" || value === null) return value;
    const holder = value as Record<string | number, unknown>;
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) holder[key] = filled(holder[key]);
    return value;
  }
  // Every number that is left in the text was a double, so the built-in parser loses no digit.
  return parts.length === 0 ? JSON.parse(text) : filled(JSON.parse(text));
}

/** A list or an object with this many values in it is worth writing only once. */
const LARGE = 32;

interface Survey {
  hasDecimal: boolean;
  large: Set<unknown> | undefined;
  /** The large values that were met again, each with the index of its part once it has one. */
  repeated: Map<unknown, number | undefined> | undefined;
}

/** Counts the values within a value. One that is noted as large counts as one. */
function sizeOf(value: unknown, survey: Survey): number {
  if (typeof value !== "object" || value === null) return 1;
  let size = 1;
  if (value instanceof Decimal) survey.hasDecimal = true;
  else if (survey.large?.has(value)) {
    survey.repeated ??= new Map();
    survey.repeated.set(value, undefined);
  } else if (Array.isArray(value)) for (const item of value) size += sizeOf(item, survey);
  else for (const key in value) size += sizeOf((value as Record<string, unknown>)[key], survey);
  if (size <= LARGE) return size;
  survey.large ??= new Set();
  survey.large.add(value);
  return 1;
}
