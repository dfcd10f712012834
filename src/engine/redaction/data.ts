// Finds and removes a path's values in plain data, whether that is packed or not.
import QuickLRU from "quick-lru";
import { mapEntries, tagOf } from "../../agents/pack.ts";
import { misspellingOf } from "../../diagnostics/index.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { Decimal } from "../../feel/values/number.ts";

export const REDACTED = "[redacted]";

/** Longer lists of keys come from data, and are seldom met twice. */
const MAX_REMEMBERED_KEYS = 100;

export function isStructure(value: unknown): value is Record<string, HostValue> {
  return typeof value === "object" && value !== null && !(value instanceof Decimal) && !tagOf(value);
}

/** A scalar as text. */
export const textOf = (value: unknown): string =>
  String(typeof value === "object" && value !== null && !(value instanceof Decimal) ? Object.values(value)[0] : value);

/** Gathers the scalars within a value, as text, and the keys that lead to them. */
export function collect(value: unknown, scalars: Set<string>, keys: Set<string>): void {
  if (Array.isArray(value)) for (const item of value) collect(item, scalars, keys);
  else if (isStructure(value)) {
    for (const key in value) {
      keys.add(key);
      collect(value[key], scalars, keys);
    }
  } else if (value !== null) scalars.add(textOf(value));
}

const isWithin = (path: string, name: string): boolean => path[name.length] === "." && path.startsWith(name);

/** What a path picks below `name`, such as "card" for "Order.card". It is empty for all of it, and undefined for none. */
export function restOf(path: string, name: string): string | undefined {
  if (path === name || isWithin(name, path)) return "";
  return isWithin(path, name) ? path.slice(name.length + 1) : undefined;
}

/** The value with one part replaced, or the value itself where it has none. The way goes through lists, as in FEEL. */
export function without<Data extends HostValue>(value: Data, path: string, removed?: unknown[]): Data | string {
  if (path === "") {
    if (value !== REDACTED) removed?.push(value);
    return REDACTED;
  }
  if (Array.isArray(value)) return value.map((item) => without(item, path, removed)) as Data;
  if (!isStructure(value) || !Object.keys(value).some((key) => restOf(path, key) !== undefined)) return value;
  return mapEntries(value, (entry, key) => {
    const rest = restOf(path, key);
    return rest === undefined ? entry : without(entry, rest, removed);
  }) as Data;
}

/** A service gives all its paths to each model, so most fit nothing, and meet the same keys in call after call. */
const misspellings = new QuickLRU<string, [string | undefined]>({ maxSize: 500 });
const MAX_REMEMBERED_LENGTH = 2000;

function misspeltKey(name: string, keys: readonly string[]): string | undefined {
  if (keys.length > MAX_REMEMBERED_KEYS) return misspellingOf(name, keys);
  const question = `${name}\0${keys.join("\0")}`;
  const answer = misspellings.get(question) ?? [misspellingOf(name, keys)];
  if (question.length <= MAX_REMEMBERED_LENGTH) misspellings.set(question, answer);
  return answer[0];
}

/** The path in each way that the values spell it. A slip or another letter case must not leave an input in the open. */
export function spellingsIn(values: readonly unknown[], path: string): string[] {
  const holders: Record<string, HostValue>[] = [];
  const open = [...values];
  for (const value of open) {
    if (Array.isArray(value)) for (const item of value) open.push(item);
    else if (isStructure(value)) holders.push(value);
  }
  const keys = holders.length === 1 ? Object.keys(holders[0]) : [...new Set(holders.flatMap(Object.keys))];
  // A caller may send a structure as JSON within a text.
  const isEncoded = (value: unknown, rest: string): boolean =>
    typeof value === "string" && value.toLowerCase().includes(rest.toLowerCase().split(".").at(-1)!);
  const below = (key: string, rest: string): string[] =>
    rest && !holders.some((holder) => isEncoded(holder[key], rest))
      ? spellingsIn(
          holders.map((holder) => holder[key]),
          rest,
        ).map((inner) => `${key}.${inner}`)
      : [key];

  const lower = path.toLowerCase();
  const alike = keys.filter((key) => restOf(lower, key.toLowerCase()) !== undefined);
  if (alike.length > 0) return alike.flatMap((key) => below(key, path.slice(key.length + 1)));
  const [first] = path.split(".", 1);
  const near = misspeltKey(first, keys);
  return near === undefined ? [] : below(near, path.slice(first.length + 1));
}
