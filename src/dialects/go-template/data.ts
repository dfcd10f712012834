// The values that a template works on, and how they print.

import { stringifyJson } from "../../feel/host/json.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { spend, spendOnString } from "../../feel/limits.ts";
import { formatNumber, isNumber } from "../../feel/values/number.ts";
import { made } from "../../feel/values/text.ts";

const DISSECTING_STEPS = 100;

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

export function keysOf(context: Record<string, HostValue>): string[] {
  const keys = Object.keys(context);
  spend(40 * keys.length);
  return keys;
}

export function isTrue(value: Datum): boolean {
  return Array.isArray(value) ? value.length > 0 : isContext(value) ? keysOf(value).length > 0 : Boolean(value);
}

/** Scalars print in FEEL's lexical form, strings bare, lists and contexts as indented JSON. */
export function show(value: Datum): string {
  if (typeof value === "string") return value;
  return isNumber(value) ? formatNumber(value) : made(stringifyJson(value ?? null, 2));
}

/** Pays for the text before it is made. */
export function joined(pieces: readonly string[], separator = ""): string {
  spendOnString(pieces.reduce((length, piece) => length + piece.length, 0));
  return pieces.join(separator);
}

/** Pays for work that takes the text apart, character by character. */
export function dissected(text: string): string {
  spend(DISSECTING_STEPS * text.length);
  return text;
}

/** Go measures, cuts and orders text by the bytes of its UTF-8. */
export const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(text);
