// A selection of a model's decisions, with the code that reads each.
import { interned } from "../feel/host/keys.ts";
import { Context } from "../feel/values/context.ts";
import { FeelFunction } from "../feel/values/function.ts";
import type { Value } from "../feel/values/value.ts";
import type { GraphNode, Selected } from "../resolve/index.ts";
import type { Code } from "./expressions/run.ts";
import { Site } from "./expressions/site.ts";
import type { Plan } from "./plan.ts";

export interface Request extends Selected {
  readonly outputs: readonly { name: string; node: GraphNode; read: Code }[];
}

export function requestOf(plan: Plan, { outputs, service }: Selected): Request {
  const call = service && callOf(plan, service);
  function readerOf(node: GraphNode, index: number): Code {
    if (!call) return plan.reader(node);
    if (outputs.length === 1) return call;
    return (run) => {
      const result = call(run);
      return result instanceof Context ? result.values[index] : null;
    };
  }
  return {
    service,
    outputs: outputs.map(({ name, node }, index) => ({ name: interned(name), node, read: readerOf(node, index) })),
  };
}

/** Calls the service as an expression would, with the caller's inputs as its arguments. */
function callOf(plan: Plan, service: GraphNode): Code {
  const args = service.parameters.map((node) => plan.fromCaller(node));
  const site = new Site(service);
  const read = plan.reader(service);
  // The result is kept for the other outputs, in a slot past those of the graph.
  const slot = plan.model.nodes.length;
  return (run) => {
    if (run.globals[slot] === undefined) {
      const callee = read(run);
      run.globals[slot] =
        callee instanceof FeelFunction ? site.check(run, callee.invoke(args.map((arg) => arg(run)))) : null;
    }
    return run.globals[slot] as Value;
  };
}
