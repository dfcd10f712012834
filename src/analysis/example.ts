// One set of inputs that a model answers in earnest, for a first call.
import type { CompiledModel } from "../engine/model.ts";
import type { Selection } from "../engine/request.ts";
import type { HostValue } from "../feel/host/write.ts";
import { budgeted, unmetered, withShare } from "./budget.ts";
import { Assignment, usualFor } from "./search/assignment.ts";
import { Region } from "./search/region.ts";
import { solve } from "./search/solve.ts";
import { NOT_NULL } from "./sets/value-set.ts";
import type { Condition } from "./terms/term.ts";
import { Terms } from "./terms/terms.ts";
import { Translation } from "./terms/translation.ts";

const STEPS = 50_000_000;

export function exampleFor(model: CompiledModel, selection: Selection): Record<string, HostValue> {
  const terms = new Terms();
  const translation = new Translation(model, terms).assume();
  const request = model.request(selection);
  const outputs = request.outputs.map(({ node }) => translation.termOf(node));
  const read = [
    ...outputs,
    ...request
      .inputs()
      .map((node) => (node.undeclared ? translation.undeclared(node.name, true) : translation.termOf(node))),
  ];
  const accept = (assignment: Assignment) => {
    const { inputs } = assignment.example(read);
    return model.evaluate(inputs, selection).diagnostics.every(({ code }) => code === "agent-needed")
      ? { inputs }
      : undefined;
  };
  const answered = outputs.map((term): Condition => [term, NOT_NULL]);
  const firing = translation.tables.flatMap(({ table, owner, guards }): Condition[] => {
    const isPlain =
      table.subjects.every(({ term }) => term.kind === "variable") && guards.length <= table.subjects.length;
    return !owner && isPlain && table.order.length > 0
      ? table.conditionsOf(table.grid.boxOf(0)).filter(([, set]) => set.meets(NOT_NULL))
      : [];
  });
  const found = budgeted({ budget: STEPS }, () => {
    for (const conditions of [[...firing, ...answered], answered]) {
      const solution = withShare(0.5, () => solve(new Region(terms, new Set()), conditions, { accept }));
      if (typeof solution === "object") return solution;
    }
    return undefined;
  });
  const usual = new Assignment(terms, (variable) => usualFor(variable, terms.possible(variable)));
  return (found ?? unmetered(() => usual.example(read))).inputs;
}
