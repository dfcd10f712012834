// A selection of a model's decisions, with the code that reads each.
import { interned } from "../feel/host/keys.ts";
import { Context } from "../feel/values/context.ts";
import { type GraphNode, type ResolvedModel, type Selected, spellingsOf } from "../resolve/index.ts";
import type { Code } from "./expressions/run.ts";
import { type CodeGenerator, HotPath, type Target } from "./hot.ts";
import type { Plan } from "./plan.ts";

export interface Request extends Selected {
  readonly outputs: readonly { name: string; node: GraphNode; read: Code }[];
  readonly hot: HotPath;
}

/** Undefined for a service that is given decisions, or whose outputs are checked together. */
function targetOf(model: ResolvedModel, { outputs, service }: Selected): Target | undefined {
  const isWhole = service && outputs.length <= 1;
  if (service && (service.errors.length > 0 || service.parameters.some(({ kind }) => kind === "decision")))
    return undefined;
  if (!isWhole && service?.logic?.kind === "typed") return undefined;
  return {
    outputs: outputs.map(({ name, node }) => ({
      name,
      value: isWhole ? service.logic! : { kind: "node", node, location: node.location },
    })),
    dialect: model.root.dialect,
    nodes: model.nodes,
    spellingsOf: (input) => spellingsOf(model, input),
  };
}

export function requestOf(plan: Plan, selected: Selected, generator?: CodeGenerator): Request {
  const { outputs, service } = selected;
  const readerOf = (node: GraphNode, index: number): Code =>
    service ? serviceOutput(plan, service, index) : plan.reader(node);
  return {
    service,
    hot: new HotPath(generator, () => targetOf(plan.model, selected)),
    outputs: outputs.map(({ name, node }, index) => ({ name: interned(name), node, read: readerOf(node, index) })),
  };
}

/** The caller's own run serves the service, once the decisions that it is given stand in their slots. */
function serviceOutput(plan: Plan, service: GraphNode, index: number): Code {
  const { parameters, outputs, errors, logic } = service;
  const given = parameters.flatMap((node) =>
    node.kind === "decision" ? { slot: node.slot, read: plan.fromCaller(node) } : [],
  );
  const result = plan.resultOf(service);
  // Each output stands alone, unless they are checked against the service's type together.
  const isWhole = outputs.length <= 1 || errors.length > 0;
  const read: Code = isWhole
    ? result
    : logic?.kind !== "typed"
      ? plan.reader(outputs[index])
      : (run) => {
          const whole = result(run);
          return whole instanceof Context ? whole.values[index] : null;
        };
  return (run) => {
    for (const { slot, read: fromCaller } of given) {
      const value = run.guarded(slot, fromCaller);
      if (run.failure === undefined) run.globals[slot] = value;
      run.failure = undefined;
    }
    return read(run);
  };
}
