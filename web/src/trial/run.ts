// One run of a model on the form's inputs.
import type { DecisionTrace, Diagnostic, Evaluation, Inputs, Model, Trace } from "ruling";
import type { CompiledModel } from "../../../src/engine/index.ts";

export interface Run extends Required<Pick<Evaluation, "outputs" | "diagnostics" | "trace">> {
  /** The decisions that the answer did not need. */
  rest: Trace;
  /** Some decision was stopped at a limit. */
  isCutShort: boolean;
}

const isLimit = ({ code }: Diagnostic) => code === "limit-exceeded";

/** By id. An imported decision may have the id of one of the model's own. */
export function ownTraces({ definitions }: Model, trace: Trace): Map<string, DecisionTrace> {
  const names = new Map(definitions.decisions.map(({ id, name }) => [id, name.trim()]));
  return new Map(trace.filter(({ id, decision }) => names.get(id) === decision.trim()).map((each) => [each.id, each]));
}

/** The ids of the decisions that can be asked for. A GoRules graph also lists its responses and its loose nodes. */
function runnable(model: Model): string[] {
  const { nodes, root } = (model as CompiledModel).resolved;
  const ids = new Set(nodes.flatMap((node) => (node.kind === "decision" && node.unit === root ? node.element.id : [])));
  return model.definitions.decisions.map(({ id }) => id).filter((id) => ids.has(id));
}

/** The engine computes only what the answer needs. The page shows every decision. */
export function runTrial(model: Model, inputs: Inputs, timeZone?: string, answered?: Evaluation): Run {
  const options = { trace: true, exact: true, timeZone } as const;
  const { outputs, diagnostics, trace = [] } = answered ?? model.evaluate(inputs, options);
  const known = ownTraces(model, trace);
  const decision = runnable(model).filter((id) => !known.has(id));
  const isCutShort = diagnostics.some(isLimit);
  const more = decision.length > 0 && !isCutShort ? model.evaluate(inputs, { ...options, decision }) : undefined;
  return {
    ...{ outputs, diagnostics, trace },
    rest: more?.trace.filter(({ id }) => !known.has(id)) ?? [],
    isCutShort: isCutShort || !!more?.diagnostics.some(isLimit),
  };
}
