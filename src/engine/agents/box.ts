// An agent decision as it stands in a model: its template, type and policy, checked at load.
import { coerceAnswer } from "../../agents/answer.ts";
import type { Attempt } from "../../agents/ask.ts";
import { specOfType, typeOfSpec } from "../../agents/output-type.ts";
import { unpack } from "../../agents/pack.ts";
import { checkTemplate } from "../../agents/template/check.ts";
import { parseTemplate, type Template } from "../../agents/template/parse.ts";
import { TemplateError } from "../../agents/template/tokens.ts";
import type { Location } from "../../diagnostics/index.ts";
import type { Scope } from "../../feel/compile/scope.ts";
import { Fault } from "../../feel/values/fault.ts";
import { quote } from "../../feel/values/print.ts";
import { DayTimeDuration } from "../../feel/values/temporal.ts";
import { parseDuration } from "../../feel/values/temporal-text.ts";
import { anyType, convert, type FeelType } from "../../feel/values/type.ts";
import type { Value } from "../../feel/values/value.ts";
import type { AgentDecision, Expression, TypeSpec } from "../../model/index.ts";
import { allBoxes } from "../../model/walk.ts";
import type { GraphNode } from "../graph.ts";
import type { Logic } from "../logic.ts";

export interface AgentBox {
  definition: AgentDecision;
  /** The decision or knowledge model that holds it. */
  node: GraphNode;
  location: Location;
  template: Template;
  /** The output type, then those of the variables that will hold the answer. It must fit them all. */
  types: FeelType[];
  outputType: TypeSpec;
  maxRetries: number;
  /** Milliseconds. */
  maxLatency: number;
  fallback: GraphNode | undefined;
}

const DEFAULT_LATENCY = 30_000;

function templateOf({ promptTemplate, bindings }: AgentDecision, outer: Scope): Template {
  const scope = outer.inner({ text: promptTemplate });
  const report = ({ message, span, hint }: TemplateError): unknown =>
    scope.broken(new Fault("invalid-template", `in the prompt, ${message}`, hint), scope.site(span));
  try {
    const template = parseTemplate(promptTemplate);
    for (const error of checkTemplate(
      template,
      bindings.map(({ name }) => name),
    ))
      report(error);
    return template;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    report(error);
    return parseTemplate("");
  }
}

const holders = new WeakMap<GraphNode, Map<Expression | undefined, string | undefined>>();

/** The type of the decision or context entry whose value the box is. */
function holderTypeRef(definition: AgentDecision, node: GraphNode): string | undefined {
  if (node.kind !== "decision" && node.kind !== "knowledgeModel") return undefined;
  if (node.element.logic === definition) return node.element.variable?.typeRef;
  if (!holders.has(node)) {
    const entries = allBoxes(node.element.logic).flatMap((box) => (box.kind === "context" ? box.entries : []));
    holders.set(node, new Map(entries.map(({ value, variable }) => [value, variable?.typeRef])));
  }
  return holders.get(node)!.get(definition);
}

function typesOf(definition: AgentDecision, logic: Logic, scope: Scope): FeelType[] {
  const { outputType = {}, typeRef } = definition;
  const around = [typeRef, holderTypeRef(definition, logic.node)].map((name) =>
    logic.plan.linked.types.resolve(logic.node.unit, name, {}, []),
  );
  const own = typeOfSpec(outputType, (name) => logic.type(name, scope));
  return [...new Set([own, ...around])].filter((type) => type !== anyType);
}

function latencyOf({ policy }: AgentDecision, scope: Scope): number {
  const text = policy?.maxLatency?.trim();
  if (!text) return DEFAULT_LATENCY;
  const duration = parseDuration(text);
  const milliseconds = duration instanceof DayTimeDuration ? duration.seconds * 1000 + duration.nanos / 1e6 : 0;
  if (milliseconds <= 0) {
    const hint = 'write ten seconds as "PT10S", and half a second as "PT0.5S"';
    scope.broken(new Fault("invalid-policy", `the deadline ${quote(text)} is no duration above zero`, hint));
  }
  return milliseconds;
}

function fallbackOf({ policy = {} }: AgentDecision, { node, plan }: Logic, scope: Scope): GraphNode | undefined {
  const { onFailure = "error", fallbackDecision: name } = policy;
  const fallback = name ? plan.linked.graph.find(node.unit, name) : undefined;
  if (onFailure === "fallback") {
    if (fallback?.kind === "decision") return fallback;
    const message = name ? `the fallback ${quote(name)} is no decision` : "the policy names no fallback decision";
    scope.broken(new Fault("invalid-policy", message));
  } else if (name) {
    const message = `the fallback ${quote(name)} is never used, because the way to fail is ${quote(onFailure)}`;
    const fault = new Fault("invalid-policy", message, 'set the way to fail to "fallback"');
    scope.environment.diagnostics.push(scope.site().describe(fault, "warning"));
  }
  return undefined;
}

/** Problems go to the scope, where an error makes the whole decision null. */
export function loadBox(definition: AgentDecision, logic: Logic, scope: Scope): AgentBox {
  const names = new Set<string>();
  for (const { name } of definition.bindings) {
    if (names.size === names.add(name).size)
      scope.broken(new Fault("duplicate-name", `the binding ${quote(name)} is given twice`));
  }
  const types = typesOf(definition, logic, scope);
  return {
    definition,
    node: logic.node,
    location: scope.location,
    template: templateOf(definition, scope),
    types,
    outputType: specOfType(types[0] ?? anyType),
    maxRetries: Math.max(0, definition.policy?.maxRetries ?? 0),
    maxLatency: latencyOf(definition, scope),
    fallback: fallbackOf(definition, logic, scope),
  };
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
