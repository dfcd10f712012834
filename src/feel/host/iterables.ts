// The items of a caller's iterable. An iterator gives them only once, but a record or a later pass reads them again.
import { exceeded, meter } from "../limits.ts";

/** What each iterator gave, or what ended its reading early. */
const drained = new WeakMap<object, unknown[] | { error: unknown }>();

export function itemsOf(iterable: Iterable<unknown>): readonly unknown[] {
  const known = drained.get(iterable);
  if (Array.isArray(known)) return known;
  if (known) throw known.error;
  const items: unknown[] = [];
  const iterator = iterable[Symbol.iterator]();
  const isIterator = (iterator as object) === iterable;
  try {
    for (let step = iterator.next(); !step.done; step = iterator.next())
      if (items.push(step.value) > meter.limits.listLength) throw exceeded("listLength");
  } catch (error) {
    if (isIterator) drained.set(iterable, { error });
    throw error;
  }
  if (isIterator) drained.set(iterable, items);
  return items;
}

/** Before Node 22, the `constructor` of an iterator such as `map.values()` is `Object` too. */
export const isPlainObject = (raw: object): boolean =>
  raw.constructor === Object && (raw as Partial<Iterable<unknown>>)[Symbol.iterator] === undefined;
