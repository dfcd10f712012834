// One set of inputs that a model answers in earnest, for a first call and as the ground of generated tests.

import type { CompiledModel } from "../engine/index.ts";
import type { HostValue } from "../feel/host/write.ts";
import type { Selection } from "../resolve/index.ts";
import { inputsOf } from "../resolve/index.ts";
import { budgeted, unmetered, withShare } from "./budget.ts";
import { Assignment, usualFor } from "./search/assignment.ts";
import { Region } from "./search/region.ts";
import { solve } from "./search/solve.ts";
import { NOT_NULL } from "./sets/value-set.ts";
import { type Condition, coneOf, type Term, variablesIn } from "./terms/term.ts";
import type { Terms } from "./terms/terms.ts";
import { translate } from "./terms/translation.ts";

const STEPS = 60_000_000;
const MAX_TABLES = 20;
const TRIED_RULES = 3;

/**
 * Values on which the terms are not null, and as many tables as possible decide by a rule of their own. The rules with
 * the most conditions are tried first: the exceptions and the refusals have few.
 */
export function typicalValues(
  terms: Terms,
  outputs: readonly Term[],
  isSound: (values: Assignment) => boolean,
): Assignment {
  let best = new Assignment(terms, (variable) => usualFor(variable, terms.possible(variable)));
  let kept: Condition[] = [];
  const ask = (more: readonly Condition[]): boolean => {
    const accept = (values: Assignment) => (isSound(values) ? values : undefined);
    const found = withShare(0.2, () => solve(new Region(terms, new Set()), [...kept, ...more], { accept }));
    if (typeof found === "object") [best, kept] = [found, [...kept, ...more]];
    return typeof found === "object";
  };
  budgeted({ budget: STEPS }, () => {
    ask(outputs.map((term) => [term, NOT_NULL]));
    const lookups = unmetered(() => [...coneOf(outputs)].filter((term) => term.kind === "lookup"));
    for (const lookup of lookups.slice(0, MAX_TABLES)) {
      const { table } = lookup;
      const tested = table.order.map(
        (rule) => table.grid.dimensions.filter(({ cells, all }) => cells[rule] !== all).length,
      );
      const places = [...tested.keys()].sort((a, b) => tested[b] - tested[a] || b - a).slice(0, TRIED_RULES);
      places.some((place) => {
        const rule = table.order[place];
        const own = table.picksOne ? [[lookup, terms.possible(lookup.resultOf([rule])).and(NOT_NULL)] as const] : [];
        return withShare(0.5, () => ask([...table.conditionsOf(table.grid.boxOf(rule)), ...own]));
      });
    }
  });
  return best;
}

export function exampleFor(model: CompiledModel, selection: Selection): Record<string, HostValue> {
  const translation = translate(model);
  const { terms } = translation;
  const request = model.program.request(selection);
  const outputs = request.outputs.map(({ node }) => translation.termOf(node));
  const read = variablesIn([
    ...outputs,
    ...inputsOf(request).map((node) =>
      node.isDeclared ? translation.termOf(node) : translation.undeclared(node, true),
    ),
  ]);
  const inputsFor = (values: Assignment): Record<string, HostValue> => unmetered(() => values.example(read).inputs);
  const isSound = (values: Assignment): boolean =>
    model
      .evaluate(inputsFor(values), selection)
      .diagnostics.every(({ code }) => code === "agent-needed" || code === "ambiguous-dialect");
  return inputsFor(typicalValues(terms, outputs, isSound));
}
