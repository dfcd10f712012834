// Runs a model on an example, which is how every claim of the analysis is confirmed. It never calls an agent.

import type { Diagnostic } from "../diagnostics/index.ts";
import { type CompiledModel, runTrial, type TableRun } from "../engine/index.ts";
import type { Inputs } from "../feel/host/inputs.ts";
import { spend } from "../feel/limits.ts";
import { Context } from "../feel/values/context.ts";
import type { Value } from "../feel/values/value.ts";
import type { GraphNode } from "../resolve/index.ts";
import type { Moment } from "./terms/term.ts";

export interface Given {
  inputs: Inputs;
  /** By the name of each agent decision. One with no answer, or null, fails by its policy. */
  answers?: Inputs;
}

export interface Probed {
  value: Value;
  /** The outputs that are null because they failed. */
  failed: string[];
  tables: TableRun[];
  diagnostics: Diagnostic[];
}

const RUN_STEPS = 3000;
const DECISION_STEPS = 500;

/** What a caller would ask for to get a decision. An id serves where two decisions share a name. */
export function selectorOf({ resolved }: CompiledModel, node: GraphNode): string {
  const isShared = resolved.named.get(node.name)!.some((other) => other !== node && other.kind === node.kind);
  return isShared && node.unit === resolved.root ? node.element.id : node.name;
}

export function probe(
  model: CompiledModel,
  node: GraphNode,
  { inputs, answers = {} }: Given,
  { now, timeZone }: Moment,
): Probed {
  spend(RUN_STEPS + 4 * model.resolved.nodes.length);
  const { outputs, failed, decisions, diagnostics, steps } = runTrial(
    model.program,
    { [node.kind]: selectorOf(model, node) },
    inputs,
    answers,
    { clock: () => now, timeZone },
  );
  spend(DECISION_STEPS * decisions.length + steps);
  const entries = Object.entries(outputs);
  const tables = decisions.flatMap((decision) => decision.tables);
  return { value: entries.length === 1 ? entries[0][1] : Context.from(entries), failed, tables, diagnostics };
}
