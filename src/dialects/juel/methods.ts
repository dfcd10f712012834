// The methods of Java's strings, lists, maps and dates that JUEL cells call.
import { programOf } from "../../feel/builtins/patterns.ts";
import { spend, spendOnString } from "../../feel/limits.ts";
import { Search } from "../../feel/regex/search.ts";
import { compare, equal } from "../../feel/values/compare.ts";
import { Context } from "../../feel/values/context.ts";
import { FatalFault, Fault } from "../../feel/values/fault.ts";
import { truncate } from "../../feel/values/number.ts";
import { describe } from "../../feel/values/print.ts";
import { FeelDateTime } from "../../feel/values/temporal.ts";
import { positionIn, scanned } from "../../feel/values/text.ts";
import { isList, type List, type Value } from "../../feel/values/value.ts";
import { asNumber, asString } from "./coercion.ts";

/** By name and number of arguments. A method gives undefined where Java would throw. */
type Methods<Receiver, Argument> = Record<string, (self: Receiver, ...args: Argument[]) => Value | Fault | undefined>;

/** Java trims the control characters and the space, and no wider space. */
export function trimmed(text: string): string {
  let [start, end] = [0, scanned(text).length];
  while (start < end && text.charCodeAt(start) <= 32) start++;
  while (start < end && text.charCodeAt(end - 1) <= 32) end--;
  return text.slice(start, end);
}

function substring(text: string, from: string, to = String(text.length)): string | undefined {
  const [start, end] = [Math.trunc(Number(from)), Math.trunc(Number(to))];
  return start >= 0 && start <= end && end <= text.length ? text.slice(start, end) : undefined;
}

function indexIn(list: List, wanted: Value): number {
  spend(2 * list.length);
  return list.findIndex((item) => equal(item, wanted));
}

const ofStrings: Methods<string, string> = {
  "length/0": (text) => text.length,
  "isEmpty/0": (text) => text === "",
  "isBlank/0": (text) => text.trim() === "",
  "trim/0": trimmed,
  "toLowerCase/0": (text) => text.toLowerCase(),
  "toUpperCase/0": (text) => text.toUpperCase(),
  "contains/1": (text, part) => positionIn(text, part) >= 0,
  "startsWith/1": (text, part) => text.startsWith(part),
  "endsWith/1": (text, part) => text.endsWith(part),
  "indexOf/1": (text, part) => positionIn(text, part),
  "equalsIgnoreCase/1": (text, other) => text.toLowerCase() === other.toLowerCase(),
  "substring/1": substring,
  "substring/2": substring,
  "concat/1": (text, other) => {
    spendOnString(text.length + other.length);
    return text + other;
  },
  "replace/2": (text, old, replacement) => {
    spendOnString(text.length + (text.split(old).length + 1) * replacement.length);
    return text.replaceAll(old, () => replacement);
  },
  "matches/1": (text, pattern) => {
    const [, flags, body] = /^(\(\?[a-z]+\))?(.*)$/s.exec(pattern)!;
    const program = programOf(`${flags ?? ""}^(?:${body})$`, "", "java");
    if (program instanceof Fault) return new FatalFault(program.code, program.message);
    const search = new Search(program, text);
    return search.find() && search.start === 0 && search.end === text.length;
  },
};

const ofLists: Methods<List, Value> = {
  "size/0": (list) => list.length,
  "isEmpty/0": (list) => list.length === 0,
  "contains/1": (list, item) => indexIn(list, item) >= 0,
  "containsAll/1": (list, items) => (isList(items) ? items.every((item) => indexIn(list, item) >= 0) : undefined),
  "indexOf/1": indexIn,
  "get/1": (list, index) => {
    const position = asNumber(index);
    return position instanceof Fault ? position : list[truncate(position)];
  },
};

const ofMaps: Methods<Context, Value> = {
  "size/0": ({ values }) => values.length,
  "isEmpty/0": ({ values }) => values.length === 0,
  "containsKey/1": (map, key) => typeof key === "string" && map.get(key) !== undefined,
  "containsValue/1": ({ values }, value) => indexIn(values, value) >= 0,
  "get/1": (map, key) => (typeof key === "string" ? map.get(key) : null) ?? null,
};

const ofDates: Methods<FeelDateTime, Value> = {
  "before/1": (date, other) => (Number.isNaN(compare(date, other)) ? undefined : compare(date, other) < 0),
  "after/1": (date, other) => (Number.isNaN(compare(date, other)) ? undefined : compare(date, other) > 0),
};

const ofAll: Methods<Value, Value> = {
  "equals/1": (value, other) => equal(value, other) === true,
  "toString/0": asString,
};

export function hasMethod(name: string, count: number): boolean {
  return [ofStrings, ofLists, ofMaps, ofDates, ofAll].some((methods) => `${name}/${count}` in methods);
}

/** Whether only strings have the method. */
export function isStringMethod(name: string): boolean {
  const has = (methods: object): boolean => Object.keys(methods).some((key) => key.startsWith(`${name}/`));
  return has(ofStrings) && !has(ofLists) && !has(ofMaps);
}

function resultOf(self: Value, key: string, args: List): Value | Fault | undefined {
  if (key in ofAll) return ofAll[key](self, ...args);
  if (isList(self)) return ofLists[key]?.(self, ...args);
  if (self instanceof Context) return ofMaps[key]?.(self, ...args);
  if (self instanceof FeelDateTime) return ofDates[key]?.(self, ...args);
  if (typeof self !== "string") return undefined;
  const texts = args.map(asString);
  return texts.find((text) => text instanceof Fault) ?? ofStrings[key]?.(scanned(self), ...(texts as string[]));
}

/** A method of null gives null. */
export function callMethod(self: Value, name: string, args: List): Value | Fault {
  const result = self === null ? null : resultOf(self, `${name}/${args.length}`, args);
  if (result !== undefined) return result;
  const given = args.length > 0 ? ` with ${args.map(describe).join(" and ")}` : "";
  return new FatalFault("invalid-argument", `${name}() cannot be called on ${describe(self)}${given}`);
}
