// Prints lists and contexts as another tool does.
import { checkDepth, spendOnString } from "../feel/limits.ts";
import { Context } from "../feel/values/context.ts";
import { isList, type Value } from "../feel/values/value.ts";

export interface Notation {
  separator: string;
  /** What stands before an entry's value. */
  key(key: string): string;
  scalar(value: Value): string;
  /** What stands inside each bracket. */
  padding?: string;
}

export function print(value: Value, notation: Notation, depth = 0): string {
  checkDepth(depth);
  const inner = (item: Value): string => print(item, notation, depth + 1);
  const { separator, padding = "" } = notation;
  const joined = (parts: string[]): string => (parts.length > 0 ? padding + parts.join(separator) + padding : padding);
  const text = isList(value)
    ? `[${joined(value.map(inner))}]`
    : value instanceof Context
      ? `{${joined(value.entries().map(([key, entry]) => `${notation.key(key)}${inner(entry)}`))}}`
      : notation.scalar(value);
  spendOnString(text.length);
  return text;
}
