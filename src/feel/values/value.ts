// The values of FEEL, and how to tell their kinds apart.
import type { Context } from "./context.ts";
import type { FeelFunction } from "./function.ts";
import { Decimal, type FeelNumber } from "./number.ts";
import type { Range } from "./range.ts";
import type { Temporal } from "./temporal.ts";

export type List = readonly Value[];
export type Value = null | boolean | string | FeelNumber | Temporal | List | Context | Range | FeelFunction;

/** One bit a kind, so that a set of kinds is a mask. */
export const kindBits = {
  null: 1,
  boolean: 2,
  number: 4,
  string: 8,
  date: 16,
  time: 32,
  "date and time": 64,
  "days and time duration": 128,
  "years and months duration": 256,
  list: 512,
  context: 1024,
  range: 2048,
  function: 4096,
} as const;

export type Kind = keyof typeof kindBits;
export const ANY_KIND = 8191;
/** Dates, times and durations. */
export const TEMPORAL_KINDS = kindBits.list - kindBits.date;

const kinds = Object.keys(kindBits) as Kind[];

export const isList = Array.isArray as (value: unknown) => value is List;

export function kindBit(value: Value): number {
  if (typeof value === "string") return kindBits.string;
  if (typeof value === "number") return kindBits.number;
  if (typeof value === "boolean") return kindBits.boolean;
  if (value === null) return kindBits.null;
  if (isList(value)) return kindBits.list;
  return value instanceof Decimal ? kindBits.number : value.bit;
}

export function kindOf(value: Value): Kind {
  return kinds[31 - Math.clz32(kindBit(value))];
}
