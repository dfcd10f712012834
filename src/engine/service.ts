// Decision services: a part of the graph as a function, with its own values for the inputs and decisions at its edge.
import { checkDepth, meter, spend } from "../feel/limits.ts";
import { FeelFunction } from "../feel/values/function.ts";
import { anyType } from "../feel/values/type.ts";
import type { Value } from "../feel/values/value.ts";
import type { GraphNode } from "../resolve/index.ts";
import { binder } from "./expressions/functions.ts";
import type { Code } from "./expressions/run.ts";
import { Site } from "./expressions/site.ts";

const MAX_SLOTS = 1024;

/** Gives the service as a function. `result` computes what it returns, in a graph of `slots` nodes. */
export function serviceOf(service: GraphNode, result: Code, slots: number): Code {
  const { name, parameters } = service;
  const signature = {
    parameters: parameters.map(({ element, type }) => ({
      name: element.name,
      type: service.unit.dialect.trustsArguments ? anyType : type,
      optional: element.variable?.optional ?? false,
    })),
  };
  const bind = binder(name, signature, new Site(service, service.unit.dialect));

  return (outer) =>
    new FeelFunction(name, [signature], (args, names) => {
      spend(100 + Math.min(slots, MAX_SLOTS));
      const bound: Value[] = [];
      const fault = bind(outer, bound, args, names);
      if (fault) return fault;
      // In a vast graph a service needs few of the slots, and gets them as it goes.
      const run = outer.inner(slots <= MAX_SLOTS ? slots : 0);
      for (const [index, { slot }] of parameters.entries()) run.globals[slot] = bound[index];
      try {
        checkDepth(++meter.depth);
        return run.aloud(result);
      } finally {
        meter.depth--;
      }
    });
}
