// Work on strings, paid for in steps.
import { checkStringLength, spend } from "../limits.ts";

/** V8 searches in linear time for a string up to about this length. */
const MAX_SOUGHT = 200;

/** Pays for one pass over the text. */
export function scanned(text: string): string {
  spend(text.length);
  return text;
}

/** Pays for making a string, and for keeping it: beyond Latin-1, each character takes two bytes. */
export function made(text: string): string {
  checkStringLength(text.length);
  spend(16 + 3 * text.length);
  return text;
}

/** As `indexOf`. It pays for the way that it goes, and for each try of a long string that nearly matches everywhere. */
export function positionIn(text: string, sought: string, from = 0): number {
  const head = sought.length > MAX_SOUGHT ? sought.slice(0, MAX_SOUGHT) : sought;
  let at = text.indexOf(head, from);
  for (; head !== sought && at >= 0; at = text.indexOf(head, at + 1)) {
    spend(2 * MAX_SOUGHT + sought.length);
    if (text.startsWith(sought, at)) break;
  }
  spend((at < 0 ? text.length : at) - from + head.length);
  return at;
}

const SURROGATE = /[\ud800-\udfff]/;
const NO_PAIRS: readonly number[] = [];
const SHORT_TEXT = 256;

/** The last two long texts that were measured, since a loop over a text's characters asks again at each turn. */
let measured: { text: string; pairs: readonly number[] }[] = [];

/** The positions, in code points from 0, of the characters that take two code units. */
export function surrogatePairs(text: string): readonly number[] {
  if (text.length <= SHORT_TEXT) return findPairs(text);
  // Telling two texts of one length apart reads them, though far faster than anything else does.
  spend(text.length >> 7);
  const known = measured.find((each) => each.text === text);
  if (known) return known.pairs;
  measured = [{ text, pairs: findPairs(text) }, ...measured.slice(0, 1)];
  return measured[0].pairs;
}

function findPairs(text: string): readonly number[] {
  if (!SURROGATE.test(scanned(text))) return NO_PAIRS;
  spend(4 * text.length);
  const pairs: number[] = [];
  for (let at = 0; at < text.length; at++) if (text.codePointAt(at)! > 0xffff) pairs.push(at++ - pairs.length);
  return pairs;
}

/** Where the code point at a position starts, in code units. */
export function offsetOf(position: number, pairs: readonly number[]): number {
  let low = 0;
  for (let high = pairs.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (pairs[middle] < position) low = middle + 1;
    else high = middle;
  }
  return position + low;
}
