// An agent decision as a term: a variable for its answer, which is null where the agent fails.
import type { Location } from "../../diagnostics/index.ts";
import { anyType } from "../../feel/values/type.ts";
import type { AgentDecision } from "../../model/index.ts";
import type { AgentExpr, GraphNode } from "../../resolve/index.ts";
import { NULL } from "../sets/value-set.ts";
import { asCondition } from "./conditions.ts";
import { termOfExpr } from "./expressions.ts";
import { addFields } from "./inputs.ts";
import type { Scope } from "./scope.ts";
import { signatureOf } from "./signatures.ts";
import type { Term, Variable } from "./term.ts";

export interface AgentUse {
  node: GraphNode;
  agent: AgentDecision;
  location: Location;
  /** Null where it fails. */
  answer: Variable;
}

/** An agent may answer anything of its type. The same question in two models is taken to get the same answer. */
export function termOfAgent(expr: AgentExpr, scope: Scope): Term {
  const { terms, translation, node } = scope;
  const {
    source,
    location,
    bindings,
    validator,
    fallback,
    types: [type = anyType],
  } = expr;
  const bound = bindings.map(({ value }) => termOfExpr(value, scope));
  const asked = bindings.map(({ name }, at) => [name, bound[at].id]);
  const validityOf = (value: Term): Term =>
    validator?.kind === "function"
      ? termOfExpr(validator.body, scope.declare(validator.parameters[0], value))
      : terms.constant(true);
  const question = JSON.stringify([
    node.name,
    location.entry,
    source.promptTemplate,
    asked,
    source.outputType,
    signatureOf(type),
    terms.comparing && validityOf(terms.variable("parameter", "value", anyType)).id,
  ]);
  const answer = translation.variable("answer", expr, node.name, type, question);
  addFields(translation, answer, type);
  if (!scope.isCall) translation.agents.push({ node, agent: source, location, answer });
  if (fallback) answer.label = `the agent's answer for ${node.name}`;
  const onFailure = source.policy?.onFailure === "null" ? terms.null : scope.fault("agent-failed");
  const failed = fallback ? termOfExpr(fallback, scope) : onFailure;
  // An answer that the validator rejects ends as a failure, for which the null answer already stands.
  const [subject, valid] = asCondition(validityOf(answer));
  if (subject === answer) answer.possible = terms.possible(answer).and(valid.or(NULL));
  return terms.strict(
    bound,
    failed === terms.null ? answer : terms.choice(answer, [{ set: NULL, term: failed }], answer),
  );
}
