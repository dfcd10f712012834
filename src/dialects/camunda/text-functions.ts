// Camunda's built-in functions that make and read text.

import { RulingError } from "../../diagnostics/index.ts";
import { type Builtin, builtin } from "../../feel/builtins/builtin.ts";
import { withPattern } from "../../feel/builtins/patterns.ts";
import { joinStrings } from "../../feel/builtins/strings.ts";
import { parseJson } from "../../feel/host/json.ts";
import { fromHost } from "../../feel/host/read.ts";
import { spend, spendOnList, spendOnString } from "../../feel/limits.ts";
import type { Program } from "../../feel/regex/program.ts";
import { Search } from "../../feel/regex/search.ts";
import { type Fault, invalid } from "../../feel/values/fault.ts";
import { isNumber } from "../../feel/values/number.ts";
import { toLiteral, toText } from "../../feel/values/print.ts";
import { DayTimeDuration, FeelDateTime, YearMonthDuration } from "../../feel/values/temporal.ts";
import { formatZone } from "../../feel/values/temporal-text.ts";
import { scanned } from "../../feel/values/text.ts";
import type { Value } from "../../feel/values/value.ts";
import { trimmed } from "../juel/methods.ts";
import { type Notation, print } from "../notation.ts";
import { kept } from "../standard-functions.ts";

function scalarText(value: Value): string {
  if (value instanceof YearMonthDuration && value.months === 0) return "P0Y";
  return value instanceof DayTimeDuration && value.seconds === 0 && value.nanos === 0 ? "P0D" : toText(value);
}

const feel: Notation = {
  separator: ", ",
  key: (key) => `${key}:`,
  scalar: (value) => (typeof value === "string" ? `"${value}"` : scalarText(value)),
};

const json: Notation = {
  separator: ",",
  key: (key) => `${JSON.stringify(key)}:`,
  scalar(value) {
    if (value === null || typeof value === "boolean" || isNumber(value)) return toText(value);
    const offset = value instanceof FeelDateTime ? formatZone(value.offset) : undefined;
    return JSON.stringify(offset ? toText(value).replace(/@(.*)/, `${offset}[$1]`) : scalarText(value));
  },
};

function fromJson(text: string): Value | Fault {
  spend(20 * text.length);
  try {
    return fromHost(parseJson(text), "the JSON");
  } catch (error) {
    if (error instanceof RulingError && error.code === "invalid-json") return invalid(error.message);
    throw error;
  }
}

function toBase64(text: string): string {
  const bytes = new TextEncoder().encode(scanned(text));
  spendOnString(Math.ceil((bytes.length * 4) / 3));
  spend(30 * bytes.length);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

function fromBase64(text: string): string | Fault {
  spend(30 * text.length);
  try {
    return new TextDecoder().decode(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)));
  } catch {
    return invalid(`${toLiteral(text, 60)} is not Base64`);
  }
}

function extract(text: string, program: Program): string[] {
  const found: string[] = [];
  for (const search = new Search(program, text); search.find(); spend(32)) found.push(search.group(0));
  spendOnList(found.length);
  return found;
}

export function textFunctions(): Builtin[] {
  const optional = "string | null";
  return [
    builtin({
      name: "string",
      parameters: { from: "Any" },
      returns: "string",
      run: (from: Value) => (from === null || typeof from === "string" ? from : print(from, feel)),
    }),
    ...kept("string join"),
    builtin({
      name: "string join",
      parameters: { list: "list<string>", delimiter: optional, prefix: optional, suffix: optional },
      returns: "string",
      run: joinStrings,
    }),
    builtin({
      name: "extract",
      parameters: { string: "string", pattern: "string" },
      returns: "list<string>",
      ...withPattern("java", extract),
    }),
    builtin({ name: "trim", parameters: { string: "string" }, returns: "string", run: trimmed }),
    builtin({
      name: "is blank",
      parameters: { string: "string" },
      returns: "boolean",
      run: (text: string) => scanned(text).trim() === "",
    }),
    builtin({ name: "to base64", parameters: { value: "string" }, returns: "string", run: toBase64 }),
    builtin({ name: "from base64", parameters: { value: "string" }, returns: "string", run: fromBase64 }),
    builtin({
      name: "to json",
      parameters: { value: "Any" },
      returns: "string",
      run: (value: Value) => print(value, json),
    }),
    builtin({ name: "from json", parameters: { value: "string" }, returns: "Any", run: fromJson }),
    builtin({ name: "uuid", parameters: {}, returns: "string", effect: "impure", run: () => crypto.randomUUID() }),
  ];
}
