// A selection of a model's decisions, with the code that reads each.
import { interned } from "../feel/host/keys.ts";
import { Context } from "../feel/values/context.ts";
import type { GraphNode, Selected } from "../resolve/index.ts";
import type { Code } from "./expressions/run.ts";
import type { Plan } from "./plan.ts";

export interface Request extends Selected {
  readonly outputs: readonly { name: string; node: GraphNode; read: Code }[];
}

export function requestOf(plan: Plan, { outputs, service }: Selected): Request {
  const readerOf = (node: GraphNode, index: number): Code =>
    service ? serviceOutput(plan, service, index) : plan.reader(node);
  return {
    service,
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
