// An agent decision as the engine runs it.
import { coerceAnswer } from "../../agents/answer.ts";
import type { Attempt } from "../../agents/ask.ts";
import { unpack } from "../../agents/pack.ts";
import { Fault } from "../../feel/values/fault.ts";
import { anyType, convert } from "../../feel/values/type.ts";
import type { Value } from "../../feel/values/value.ts";
import type { TypeSpec } from "../../model/index.ts";
import type { AgentExpr, GraphNode } from "../../resolve/index.ts";

export interface AgentBox
  extends Pick<AgentExpr, "source" | "location" | "bindings" | "template" | "types" | "maxLatency"> {
  /** The decision or knowledge model that holds it. */
  node: GraphNode;
  outputType: TypeSpec;
  maxRetries: number;
  /** The name of the decision that stands in. */
  fallback: string | undefined;
}

/** The answer as a value of the box's types. */
export function typedAnswer(
  { types: [own = anyType, ...around] }: AgentBox,
  { answer = null }: Attempt,
): Value | Fault {
  let value = coerceAnswer(unpack(answer), own);
  for (const type of around) {
    if (!(value instanceof Fault) && convert(value, type).mismatch) value = coerceAnswer(value, type);
  }
  return value;
}
