// Writes that a term lies in a set, in the model's own words.

import type { Where } from "./phrases.ts";
import type { ValueSet } from "./sets/value-set.ts";
import { labelOf, type Term } from "./terms/term.ts";

/** By whether less, equal and greater are among the outcomes. */
const comparisons = [undefined, "<", "=", "<=", ">", "!=", ">="];

/** `test` is the set as unary tests. The order of two values reads better as a comparison, with `subject` first. */
export function whereFor(term: Term, set: ValueSet, test: string, name = labelOf(term), subject?: Term): Where {
  if (term.kind === "operation" && term.operator.isOrder) {
    const sign = term.args[1] === subject ? -1 : 1;
    const operator = comparisons[+set.has(-sign) + 2 * +set.has(0) + 4 * +set.has(sign)];
    const [left, right] = (sign < 0 ? term.args.toReversed() : term.args).map(labelOf);
    if (operator) return { name: left, test: `${operator} ${right}` };
  }
  return { name, test };
}
