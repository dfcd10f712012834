// Remembers what was computed for a word. Requests seldom repeat, but most of their words do.
import QuickLRU from "quick-lru";

/** V8 stores a longer substring as a view, which would keep the whole request in memory for as long as it is cached. */
const MAX_COPIED_LENGTH = 12;
const MAX_CACHED_LENGTH = 64;

/** Wraps `compute`, and keeps its values for at most `size` words. `onEviction` is given each value that it drops. */
export function wordCache<Value>(
  size: number,
  compute: (word: string) => Value,
  onEviction?: (word: string, value: Value) => void,
): (word: string) => Value {
  // The engine already loads this library, so it adds nothing to the start. It keeps two generations of `maxSize` entries.
  const cache = new QuickLRU<string, Value>({ maxSize: Math.ceil(size / 2), onEviction });
  return (given) => {
    if (given.length > MAX_CACHED_LENGTH) return compute(given);
    // A hit in the older generation stores the key again, so even a look-up needs the copy.
    const word = given.length > MAX_COPIED_LENGTH ? given.split("").join("") : given;
    let value = cache.get(word);
    if (value === undefined) {
      value = compute(word);
      cache.set(word, value);
    }
    return value;
  };
}
