// Work on strings, paid for in steps.
import { checkStringLength, spend } from "../limits.ts";

/** V8 searches in linear time for a string up to about this length. */
const LONGEST_SOUGHT = 200;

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

/** As `indexOf`, for a text that is paid for. A long string that nearly matches everywhere pays for each try. */
export function positionIn(text: string, sought: string, from = 0): number {
  if (sought.length <= LONGEST_SOUGHT) return text.indexOf(sought, from);
  const head = sought.slice(0, LONGEST_SOUGHT);
  for (let at = text.indexOf(head, from); at >= 0; at = text.indexOf(head, at + 1)) {
    spend(2 * LONGEST_SOUGHT + sought.length);
    if (text.startsWith(sought, at)) return at;
  }
  return -1;
}
