// Resolves an agent decision: its bindings, template, types and policy.
import { checkTemplate } from "../dialects/go-template/check.ts";
import { parseTemplate, type Template } from "../dialects/go-template/parse.ts";
import { TemplateError } from "../dialects/go-template/tokens.ts";
import { readTemporal } from "../feel/host/read.ts";
import { equal } from "../feel/values/compare.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import { DayTimeDuration } from "../feel/values/temporal.ts";
import { parseDuration } from "../feel/values/temporal-text.ts";
import { anyType, builtinTypes, constrained, defineType, type FeelType, listType } from "../feel/values/type.ts";
import { ANY_KIND, kindBit, kindBits, type Value } from "../feel/values/value.ts";
import type { AgentDecision, TypeSpec } from "../model/index.ts";
import { literalValue } from "./constants.ts";
import { resolveText } from "./expressions.ts";
import { firstRepeated, resolveFunction } from "./forms.ts";
import type { ItemTypes } from "./item-types.ts";
import { parseExpressionIn } from "./parse.ts";
import type { Scope } from "./scope.ts";
import type { Expr, GraphNode } from "./tree.ts";

const DEFAULT_LATENCY = 30_000;

/** `held` is the type of the decision or entry whose value the box is. */
export function resolveAgent(
  source: AgentDecision,
  scope: Scope,
  types: ItemTypes,
  held: FeelType,
  find: (idOrName: string) => GraphNode | undefined,
): Expr {
  const repeated = firstRepeated(source.bindings);
  if (repeated) scope.error(new Fault("duplicate-name", `the binding ${quote(repeated.name)} is given twice`));
  const own = typeOfSpec(source.outputType ?? {}, scope, types);
  const boxType = types.resolve(scope.environment.unit, source.typeRef, {}, []);
  const check = source.validator?.trim();
  const answer = [{ name: "value", type: anyType, optional: false }];
  return {
    kind: "agent",
    source,
    types: [...new Set([own, boxType, held])].filter((type) => type !== anyType),
    template: templateOf(source, scope),
    maxLatency: latencyOf(source, scope),
    fallback: fallbackOf(source, scope, find),
    bindings: source.bindings.map(({ name, feel }) => ({ name, value: resolveText(feel, undefined, scope) })),
    validator: check
      ? resolveFunction(answer, (inner) => resolveText(check, undefined, inner), scope, scope.origin())
      : undefined,
    ...scope.origin(),
  };
}

function typeOfSpec(spec: TypeSpec, scope: Scope, types: ItemTypes): FeelType {
  const named = types.named(spec.typeRef, scope);
  const isList = named.kinds === kindBits.list;
  const { enumeration = [], components = {} } = spec;
  let one = isList ? (named.item ?? anyType) : named;
  const own = Object.entries(components).map(([name, part]) => ({ name, type: typeOfSpec(part, scope, types) }));
  if (own.length > 0) {
    const inherited = one.fields?.filter(({ name }) => !Object.hasOwn(components, name)) ?? [];
    one = defineType("context", kindBits.context, { fields: [...own, ...inherited], constraints: one.constraints });
  }
  if (enumeration.length > 0)
    one = enumerated(one.kinds === ANY_KIND ? builtinTypes.get("string")! : one, enumeration, scope);
  if (isList)
    return defineType(named.name, kindBits.list, { item: listType(one).item, constraints: named.constraints });
  return spec.collection ? listType(one) : one;
}

/** An enumeration is written as bare texts, whatever its type. */
function enumerated(type: FeelType, texts: readonly string[], { environment, known }: Scope): FeelType {
  const read = (text: string): Value | undefined =>
    type.kinds & kindBits.string
      ? text
      : (readTemporal(text.trim(), type.kinds) ??
        literalValue(parseExpressionIn(environment.unit, text.toLowerCase(), "feel", known)));
  const values = texts
    .map(read)
    .filter((value): value is Value => value !== undefined && (kindBit(value) & type.kinds) !== 0);
  const allows = (value: Value): boolean => values.some((each) => equal(each, value));
  return constrained(type, { text: texts.map(quote).join(", "), values, negated: false, allows });
}

function templateOf({ promptTemplate, bindings }: AgentDecision, outer: Scope): Template {
  const scope = outer.inner({ text: promptTemplate });
  const report = ({ message, span, hint }: TemplateError): unknown =>
    scope.error(new Fault("invalid-template", `in the prompt, ${message}`, hint), scope.origin(span));
  try {
    const template = parseTemplate(promptTemplate);
    const names = bindings.map(({ name }) => name);
    for (const error of checkTemplate(template, names)) report(error);
    return template;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    report(error);
    return parseTemplate("");
  }
}

function latencyOf({ policy }: AgentDecision, scope: Scope): number {
  const text = policy?.maxLatency?.trim();
  if (!text) return DEFAULT_LATENCY;
  const duration = parseDuration(text);
  const milliseconds = duration instanceof DayTimeDuration ? duration.seconds * 1000 + duration.nanos / 1e6 : 0;
  if (milliseconds <= 0) {
    const hint = 'write ten seconds as "PT10S", and half a second as "PT0.5S"';
    scope.error(new Fault("invalid-policy", `the deadline ${quote(text)} is no duration above zero`, hint));
  }
  return milliseconds;
}

function fallbackOf(
  { policy = {} }: AgentDecision,
  scope: Scope,
  find: (idOrName: string) => GraphNode | undefined,
): Expr | undefined {
  const { onFailure = "error", fallbackDecision: name } = policy;
  if (onFailure === "fallback") {
    const node = name ? find(name) : undefined;
    if (node?.kind === "decision") return { kind: "node", node, ...scope.origin() };
    const message = name ? `the fallback ${quote(name)} is no decision` : "the policy names no fallback decision";
    scope.error(new Fault("invalid-policy", message));
  } else if (name) {
    const message = `the fallback ${quote(name)} is never used, because the way to fail is ${quote(onFailure)}`;
    scope.warn(new Fault("invalid-policy", message, 'set the way to fail to "fallback"'));
  }
  return undefined;
}
