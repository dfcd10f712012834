// The keys of the caller's objects.
import { isPlainName } from "../syntax/words.ts";

/** Names are read from the first values found, breadth first: a long list repeats the keys of its first items. */
const VISITED_VALUES = 2000;
const SAMPLED_ITEMS = 50;

/** The keys that the parser must be told of. */
export function unusualKeys(inputs: object): Set<string> {
  const keys = new Set<string>();
  const queue: object[] = [inputs];
  const visit = (value: unknown): void => {
    if (typeof value === "object" && value !== null && queue.length < VISITED_VALUES) queue.push(value);
  };
  for (const holder of queue) {
    if (Array.isArray(holder)) holder.slice(0, SAMPLED_ITEMS).forEach(visit);
    else if (!ArrayBuffer.isView(holder)) {
      for (const key in holder) {
        if (!isPlainName(key)) keys.add(key);
        visit((holder as Record<string, unknown>)[key]);
      }
    }
  }
  return keys;
}

/** The same text as V8 keeps it for property names, which it compares and looks up without reading the characters. */
export function interned(name: string): string {
  return Object.keys({ [name]: 0 })[0];
}
