// Built-in functions on strings. FEEL counts code points, so "🐎" has length 1 although JavaScript says 2.

import { spend, spendOnString } from "../limits.ts";
import { invalid } from "../values/fault.ts";
import { type FeelNumber, truncate } from "../values/number.ts";
import { made, positionIn, scanned } from "../values/text.ts";
import { builtin } from "./builtin.ts";

const SURROGATE = /[\ud800-\udfff]/;

/** How many code units lie in the first `count` code points from `start`, and how many code points those are. */
function walk(text: string, start: number, count: number): { end: number; walked: number } {
  let [end, walked] = [start, 0];
  for (; end < text.length && walked < count; walked++) end += text.codePointAt(end)! > 0xffff ? 2 : 1;
  return { end, walked };
}

function lengthOf(text: string): number {
  return SURROGATE.test(scanned(text)) ? walk(text, 0, text.length).walked : text.length;
}

type Optional = string | null | undefined;

/** Nulls are left out. Only Camunda's form has a prefix and a suffix. */
export function joinStrings(list: Optional[], delimiter?: Optional, prefix?: Optional, suffix?: Optional): string {
  const texts = list.filter((text) => typeof text === "string");
  const around = (prefix?.length ?? 0) + (suffix?.length ?? 0);
  spend(4 * list.length);
  spendOnString(texts.reduce((length, text) => length + text.length + (delimiter?.length ?? 0), around));
  return (prefix ?? "") + texts.join(delimiter ?? "") + (suffix ?? "");
}

export const stringFunctions = [
  builtin({
    name: "substring",
    parameters: { string: "string", "start position": "number", length: "number | null?" },
    returns: "string",
    example: 'substring("invoice", 3, 4)',
    run: (text: string, position: FeelNumber, length?: FeelNumber | null) => {
      const size = lengthOf(text);
      const from = truncate(position);
      const count = truncate(length ?? size);
      if (from === 0) return invalid("substring() counts positions from 1, so 0 is none");
      if (count < 0) return invalid("the length of a substring cannot be negative");
      const start = from > 0 ? from - 1 : Math.max(0, size + from);
      if (size === text.length) return text.slice(start, start + count);
      const { end: offset } = walk(text, 0, start);
      return text.slice(offset, walk(text, offset, count).end);
    },
  }),
  builtin({
    name: "string length",
    parameters: { string: "string" },
    returns: "number",
    example: 'string length("🐎 race")',
    run: lengthOf,
  }),
  builtin({
    name: "upper case",
    parameters: { string: "string" },
    returns: "string",
    example: 'upper case("de")',
    run: (text: string) => made(text.toUpperCase()),
  }),
  builtin({
    name: "lower case",
    parameters: { string: "string" },
    returns: "string",
    example: 'lower case("Gold")',
    run: (text: string) => made(text.toLowerCase()),
  }),
  builtin({
    name: "substring before",
    parameters: { string: "string", match: "string" },
    returns: "string",
    example: 'substring before("ada@example.com", "@")',
    run: (text: string, match: string) => text.slice(0, Math.max(0, positionIn(scanned(text), scanned(match)))),
  }),
  builtin({
    name: "substring after",
    parameters: { string: "string", match: "string" },
    returns: "string",
    example: 'substring after("ada@example.com", "@")',
    run: (text: string, match: string) => {
      const index = positionIn(scanned(text), scanned(match));
      return index < 0 ? "" : text.slice(index + match.length);
    },
  }),
  builtin({
    name: "contains",
    parameters: { string: "string", match: "string" },
    returns: "boolean",
    example: 'contains("express parcel", "press")',
    run: (text: string, match: string) => positionIn(scanned(text), scanned(match)) >= 0,
  }),
  builtin({
    name: "starts with",
    parameters: { string: "string", match: "string" },
    returns: "boolean",
    example: 'starts with("DE89 3704", "DE")',
    run: (text: string, match: string) => scanned(text).startsWith(scanned(match)),
  }),
  builtin({
    name: "ends with",
    parameters: { string: "string", match: "string" },
    returns: "boolean",
    example: 'ends with("report.pdf", ".pdf")',
    run: (text: string, match: string) => scanned(text).endsWith(scanned(match)),
  }),
  builtin({
    name: "string join",
    parameters: { list: "list<string>", delimiter: "string | null?" },
    returns: "string",
    example: 'string join(["a", null, "b"], ", ")',
    run: joinStrings,
  }),
];
