// The values that a template works on, and how they print.
import { stringifyJson } from "../../feel/host/json.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { formatNumber, isNumber } from "../../feel/values/number.ts";

/** Undefined stands for an entry that a context lacks. */
export type Datum = HostValue | undefined;

export function isContext(value: Datum): value is Record<string, HostValue> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isNumber(value);
}

export function entryOf(context: Record<string, HostValue>, key: string): Datum {
  return Object.hasOwn(context, key) ? context[key] : undefined;
}

export function kindOf(value: Datum): string {
  if (value === null || value === undefined) return "null";
  return isNumber(value)
    ? "a number"
    : Array.isArray(value)
      ? "a list"
      : isContext(value)
        ? "a context"
        : `a ${typeof value}`;
}

export function isTrue(value: Datum): boolean {
  return Array.isArray(value) ? value.length > 0 : isContext(value) ? Object.keys(value).length > 0 : Boolean(value);
}

/** Scalars print in FEEL's lexical form, strings bare, lists and contexts as indented JSON. */
export function show(value: Datum): string {
  if (typeof value === "string") return value;
  return isNumber(value) ? formatNumber(value) : stringifyJson(value ?? null, 2);
}

/** Go measures, cuts and orders text by the bytes of its UTF-8. */
export const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(text);

export function compareTexts(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
