// What is computed over a list whose items are each there under a condition, such as the results of a table that collects.
import { compare } from "../../feel/values/compare.ts";
import type { Aggregation } from "../../model/index.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import { arithmetic } from "./arithmetic.ts";
import { comparison } from "./comparisons.ts";
import type { Encoding } from "./encoding.ts";
import { constant, either, type Item, is, NULL, type Symbolic } from "./symbolic.ts";

export const hasItems = (items: readonly Item[]): Term => t.any(items.map(({ when }) => when));

function total(encoding: Encoding, items: readonly Item[]): Symbolic {
  return items.reduce(
    (sum, { when, value }) => arithmetic(encoding, "+", sum, either(when, value, constant(0))),
    constant(0),
  );
}

function extreme(encoding: Encoding, items: readonly Item[], operator: "<" | ">"): Symbolic {
  let best = NULL;
  let isStarted = t.FALSE;
  for (const { when, value } of items) {
    const rival = either(isStarted, best, value);
    const wins = comparison(encoding, operator, value, rival, compare);
    encoding.raise({ ofFeel: is(wins, null) }, when);
    best = either(t.and(when, t.or(t.not(isStarted), is(wins, true))), value, best);
    isStarted = t.or(isStarted, when);
  }
  return best;
}

/** Null for no items, except for the count. */
export function aggregate(encoding: Encoding, aggregation: Aggregation, items: readonly Item[]): Symbolic {
  if (aggregation === "COUNT")
    return total(
      encoding,
      items.map(({ when }) => ({ when, value: constant(1) })),
    );
  if (aggregation === "SUM") return either(hasItems(items), total(encoding, items), NULL);
  return extreme(encoding, items, aggregation === "MIN" ? "<" : ">");
}

/** The first item that is there, or null. */
export const firstOf = (items: readonly Item[]): Symbolic =>
  items.reduceRight((rest, { when, value }) => either(when, value, rest), NULL);
