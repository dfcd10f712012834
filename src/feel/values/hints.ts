// The way out of the usual mistakes with values.
import { Fault } from "./fault.ts";
import { describe } from "./print.ts";
import { parseTemporal } from "./temporal-text.ts";
import { isList, kindBit, kindBits, kindOf, TEMPORAL_KINDS, type Value } from "./value.ts";

const { number, string, date, time, list } = kindBits;
const moment = kindBits["date and time"];
const [days, months] = [kindBits["days and time duration"], kindBits["years and months duration"]];

const COUNT_MONTHS = "months differ in length; years and months duration(from, to) counts them between two dates";

const pairs: [number, number, string][] = [
  [string, number, "convert with string() or number()"],
  [date, moment, "take the day with date()"],
  [number, date | time | moment | days | months, 'write a length of time as @"P1D" or @"P1M"'],
  [days, months, COUNT_MONTHS],
];

/** For text where a date, a time or a duration is wanted, as when an input has no type. */
export function textHint(value: Value): string | undefined {
  if (typeof value !== "string") return undefined;
  const temporal = value.length < 100 ? parseTemporal(value) : undefined;
  if (!temporal) return 'write it in ISO 8601, such as "2026-03-31" or "P2D", and declare its type';
  const kind = kindOf(temporal);
  const reader = kind.endsWith("duration") ? "duration" : kind;
  return `text stays text unless its type is declared: give it the type "${kind}", or read it with ${reader}()`;
}

/** For two operands that do not go together. */
export function operandHint(a: Value, b: Value): string | undefined {
  const [left, right] = [kindBit(a), kindBit(b)];
  if (left === right || a === null || b === null) return undefined;
  if ((left | right) & list && [a, b].some((each) => isList(each) && each.length === 1))
    return "a filter gives a list even where one item passes; take that item with [1]";
  if ((left | right) & string && (left | right) & TEMPORAL_KINDS) return textHint(a) ?? textHint(b);
  return pairs.find(([one, other]) => (left & one && right & other) || (left & other && right & one))?.[2];
}

/** For a path into a value that has no such property. */
export function propertyHint(holder: Value, name: string): string | undefined {
  if (/^(?:length|size|count)$/.test(name)) return "FEEL writes count(list) and string length(string)";
  const kind = kindBit(holder);
  if (kind === string && /^(?:year|month|day|weekday|hour|minute)$/.test(name)) return textHint(holder);
  return kind === days && /^(?:years|months)$/.test(name) ? COUNT_MONTHS : undefined;
}

export function notBoolean(subject: string, value: Value, hint?: string): Fault {
  return new Fault("type-mismatch", `${subject} must be true or false, but is ${describe(value)}`, hint);
}
