// Finds the keys in the caller's data that the parser must be told of.
import { isPlainName } from "../syntax/words.ts";

/** Names are read from the first values found, breadth first: a long list repeats the keys of its first items. */
const VISITED_VALUES = 2000;
const SAMPLED_ITEMS = 50;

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
