// Values as plain JSON that reads back the same. What JSON lacks becomes an object with one key that starts with `$`.
import { itemsOf } from "../feel/host/iterables.ts";
import { isBoxed } from "../feel/host/read.ts";
import { setEntry } from "../feel/host/write.ts";
import { checkDepth, spend } from "../feel/limits.ts";
import { Context } from "../feel/values/context.ts";
import { Decimal, Decimal128 } from "../feel/values/number.ts";
import { isTemporal } from "../feel/values/temporal.ts";
import { formatTemporal, parseTemporal } from "../feel/values/temporal-text.ts";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

const readers = new Map<string, (content: Json) => unknown>([
  ["$number", (digits) => (/^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/.test(`${digits}`) ? new Decimal128(`${digits}`) : NaN)],
  ["$date", (text) => new Date(`${text}`)],
  ["$temporal", (text) => parseTemporal(`${text}`) ?? NaN],
  // Like the value that it stands for, NaN is one that FEEL refuses.
  ["$invalid", () => NaN],
  ["$object", (entries) => mapEntries(Object(entries), unpack)],
]);

export function mapEntries<From, To>(
  object: Readonly<Record<string, From>>,
  map: (entry: From, key: string) => To,
): Record<string, To> {
  const mapped: Record<string, To> = {};
  for (const key in object) if (object[key] !== undefined) setEntry(mapped, key, map(object[key], key));
  return mapped;
}

/** The key of an object that stands for another value. */
export function tagOf(object: object): string | undefined {
  let tag: string | undefined;
  for (const key in object) {
    if (tag !== undefined || !readers.has(key)) return undefined;
    tag = key;
  }
  return tag;
}

/** A copy of a JavaScript or FEEL value. */
export function pack(raw: unknown, depth = 0): Json {
  if (typeof raw === "string" || typeof raw === "boolean") return raw;
  if (typeof raw === "number") return Number.isFinite(raw) ? raw : { $invalid: String(raw) };
  if (raw === null || raw === undefined) return null;
  if (typeof raw === "bigint") return pack(new Decimal128(String(raw)));
  if (typeof raw !== "object") return { $invalid: typeof raw };
  checkDepth(depth);
  spend(Array.isArray(raw) ? 40 + 8 * raw.length : 40);
  if (Array.isArray(raw)) return Array.from(raw, (item) => pack(item, depth + 1));
  if (Object.getPrototypeOf(raw) !== Object.prototype || Symbol.iterator in raw) {
    if (Decimal.isDecimal(raw)) return raw.equals(raw.toNumber()) ? pack(raw.toNumber()) : { $number: raw.toString() };
    if (isBoxed(raw)) return pack(raw.valueOf());
    if (raw instanceof Date) return { $date: raw.toJSON() };
    if (isTemporal(raw)) return { $temporal: formatTemporal(raw) };
    if (raw instanceof Context) return pack(Object.fromEntries(raw.entries()), depth);
    if (raw instanceof Map) return pack(Object.fromEntries(raw), depth);
    if (Symbol.iterator in raw) return pack(itemsOf(raw as Iterable<unknown>), depth);
    if (raw instanceof Promise) return { $invalid: "promise" };
  }
  const entries = mapEntries(raw as Record<string, unknown>, (entry) => pack(entry, depth + 1));
  return tagOf(entries) ? { $object: entries } : entries;
}

export function unpack(json: Json): unknown {
  if (typeof json !== "object" || json === null || Decimal.isDecimal(json)) return json;
  if (Array.isArray(json)) return json.map(unpack);
  const tag = tagOf(json);
  return tag ? readers.get(tag)!(json[tag]) : mapEntries(json, unpack);
}
