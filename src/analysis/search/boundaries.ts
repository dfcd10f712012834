// Inputs along the bounds that a model's rules draw, for where a proof gives out.
import type { Value } from "../../feel/values/value.ts";
import { valuesIn } from "../sets/classes.ts";
import { edgesOf } from "../sets/samples.ts";
import { coneOf, type Term, type Variable } from "../terms/term.ts";
import type { Terms } from "../terms/terms.ts";
import { Assignment, usualFor } from "./assignment.ts";
import { candidatesFor, scalarsIn } from "./repair.ts";

const MAX_HINTS = 60;

/** An endless, seeded series. Each starts from one rule of each table, so that rules with many cells are met too. */
export function* alongBoundaries(terms: Terms, roots: readonly Term[]): Generator<Assignment> {
  let state = 1;
  const below = (limit: number): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = <Item>(items: readonly Item[]): Item => items[below(items.length)];
  const cone = [...coneOf(roots)];
  const tables = cone.flatMap((term) => (term.kind === "lookup" && term.table.order.length > 0 ? term.table : []));
  const constants = cone.flatMap((term) => {
    if (term.kind === "choice")
      return term.arms.flatMap(({ set }) =>
        [...set.lines.values()].flatMap(({ cuts }) => cuts.map(({ value }) => value)),
      );
    if (term.kind === "lookup")
      return term.table.subjects.flatMap(({ classes }) =>
        classes.axes.flatMap(({ bounds }) => bounds.slice(0, MAX_HINTS)),
      );
    return term.kind === "constant" ? scalarsIn(term.value) : [];
  });
  const hints = [...new Set(constants)];
  const pools = new Map<Variable, Value[]>();
  const poolOf = (variable: Variable): Value[] => {
    if (!pools.has(variable)) {
      const some = hints.length > MAX_HINTS ? Array.from({ length: MAX_HINTS }, () => pick(hints)) : hints;
      const all = candidatesFor(variable, terms.possible(variable), some, usualFor(variable, terms.possible(variable)));
      pools.set(variable, all);
    }
    return pools.get(variable)!;
  };

  for (;;) {
    const assignment = new Assignment(terms, (variable) => {
      const pool = variable.fields.size > 0 ? [] : poolOf(variable);
      // The likelier values come first in a pool.
      return pool.length === 0
        ? usualFor(variable, terms.possible(variable))
        : pool[below(below(2) === 0 ? pool.length : below(pool.length) + 1)];
    });
    for (const table of below(4) === 0 ? [] : tables) {
      const rule = below(table.order.length);
      for (const { term, classes, cells } of table.subjects) {
        if (term.kind !== "variable" || term.fields.size > 0 || below(3 * table.subjects.length) === 0) continue;
        const inside = valuesIn(classes, cells[rule]);
        const edges = inside.rest
          ? []
          : edgesOf((below(8) === 0 ? inside.not() : inside).and(terms.possible(term)), term.whole);
        if (edges.length > 0) assignment.set(term, pick(edges));
      }
    }
    yield assignment;
  }
}
