// Writes that a term lies in a set, in the model's own words.
import { testsFor } from "./sets/tests.ts";
import type { ValueSet } from "./sets/value-set.ts";
import { ordering } from "./terms/operators.ts";
import type { Term } from "./terms/term.ts";
import type { Where } from "./words.ts";

/** By whether less, equal and greater are among the outcomes. */
const comparisons = [undefined, "<", "=", "<=", ">", "!=", ">="];

/** Undefined where the set holds all of `domain`. */
export function whereFor(
  term: Term,
  set: ValueSet,
  domain: ValueSet,
  name = term.label ?? "a value",
  whole = term.whole,
): Where | undefined {
  const test = testsFor(set, domain, whole);
  if (test === "-") return undefined;
  if (term.kind === "operation" && term.operator === ordering) {
    const operator = comparisons[+set.has(-1) + 2 * +set.has(0) + 4 * +set.has(1)];
    const [left, right] = term.args.map(({ label }) => label ?? "a value");
    if (operator) return { name: left, test: `${operator} ${right}` };
  }
  return { name, test };
}
