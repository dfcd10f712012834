// Walks boxed expressions.
import type { AgentDecision } from "./agent.ts";
import type { Expression } from "./expression.ts";

export function boxesIn(expression: Expression): (Expression | undefined)[] {
  switch (expression.kind) {
    case "context":
      return expression.entries.map(({ value }) => value);
    case "invocation":
      return [expression.callee, ...expression.bindings.map(({ value }) => value)];
    case "functionDefinition":
      return [expression.body];
    case "list":
      return expression.elements;
    case "relation":
      return expression.rows;
    case "conditional":
      return [expression.if.value, expression.then.value, expression.else.value];
    case "filter":
      return [expression.in.value, expression.match.value];
    case "for":
    case "some":
    case "every":
      return [expression.in.value, expression.body.value];
    default:
      return [];
  }
}

/** The expression and every box inside it, outer before inner. */
export function allBoxes(expression: Expression | undefined): Expression[] {
  const boxes = expression ? [expression] : [];
  for (const box of boxes) for (const inner of boxesIn(box)) if (inner) boxes.push(inner);
  return boxes;
}

export function agentDecisionsIn(expression: Expression | undefined): AgentDecision[] {
  return allBoxes(expression).filter((box) => box.kind === "agentDecision");
}
