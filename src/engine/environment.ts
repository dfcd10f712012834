// The names that one element's logic can see: what it requires and, where the model allows it, the caller's inputs.

import type { Diagnostic } from "../diagnostics/index.ts";
import type { Code } from "../feel/compile/run.ts";
import type { Environment } from "../feel/compile/scope.ts";
import { Site } from "../feel/compile/site.ts";
import { baseVocabulary } from "../feel/expression.ts";
import { Vocabulary } from "../feel/syntax/vocabulary.ts";
import { Context, Shape } from "../feel/values/context.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import type { Bound } from "./bindings.ts";
import { type GraphNode, namesOf } from "./graph.ts";
import type { Plan } from "./plan.ts";
import { tracerOf } from "./trace.ts";

/** What a node requires, by name: the elements of its own model, and those under the name of each import. */
export function requiredByName(node: GraphNode): {
  visible: Map<string, GraphNode>;
  imported: Map<string, Map<string, GraphNode>>;
  /** The names that two required inputs or decisions of the node's own model share. */
  ambiguous: Set<string>;
} {
  const { unit } = node;
  const visible = new Map<string, GraphNode>();
  const imported = new Map<string, Map<string, GraphNode>>();
  const ambiguous = new Set<string>();
  const isOwnValue = (each: GraphNode | undefined): boolean =>
    each?.unit === unit && (each.kind === "input" || each.kind === "decision");
  for (const required of node.kind === "knowledgeModel" ? [node, ...node.requires] : node.requires) {
    if (required.kind === "input" && required.undeclared) continue;
    if (required.kind === "decision" && required.unit === unit && unit.dialect.bindings) continue;
    const { name: own } = required.element;
    if (isOwnValue(required) && isOwnValue(visible.get(own)) && visible.get(own)!.element.name === own)
      ambiguous.add(own);
    const prefixes =
      required.unit === unit
        ? [""]
        : unit.imports.filter((each) => each.unit === required.unit).map(({ declared }) => declared.name);
    for (const prefix of prefixes) {
      if (prefix && !imported.has(prefix)) imported.set(prefix, new Map());
      for (const name of namesOf(required)) (imported.get(prefix) ?? visible).set(name, required);
    }
  }
  return { visible, imported, ambiguous };
}

export function environmentOf(node: GraphNode, plan: Plan, diagnostics: Diagnostic[]): Environment {
  const { graph, types, fields, bindings } = plan.linked;
  const { unit } = node;
  const { visible, imported, ambiguous } = requiredByName(node);

  function read(required: GraphNode, code = plan.reader(required)): Code {
    if (!plan.tracing || required.kind === "knowledgeModel" || required.kind === "service") return code;
    return (run) => tracerOf(run).read(required.name, code(run));
  }

  const boundCodes = new Map<string, Code | undefined>();
  function readBound(name: string): Code | undefined {
    if (!boundCodes.has(name)) {
      const bound = bindings.of(node, name);
      const given = bound.length > 0 ? plan.inputCode(graph.undeclaredInput(name), () => null) : undefined;
      boundCodes.set(name, given && chain(bound, bound.length - 1, given));
    }
    return boundCodes.get(name);
  }

  /** A binding over those before it. These are seldom read and may be thousands, so each is compiled when it is. */
  function chain(bound: readonly Bound[], last: number, given: Code): Code {
    if (last < 0) return given;
    const { node: required, binding } = bound[last];
    let earlier: Code | undefined;
    const hidden: Code = (run) => {
      earlier ??= chain(bound, last - 1, given);
      return earlier(run);
    };
    return binding.read?.(read(required), hidden, new Site(node.location)) ?? read(required);
  }

  function resolve(name: string, member?: string): Code | undefined {
    const bound = member === undefined && unit.dialect.bindings && readBound(name);
    if (bound) return bound;
    if (member === undefined && ambiguous.delete(name)) {
      const fault = new Fault("duplicate-name", `it requires two elements named ${quote(name)}`, "rename one of them");
      diagnostics.push(new Site(node.location).describe(fault));
    }
    const members = imported.get(name);
    const required = member === undefined ? visible.get(name) : members?.get(member);
    if (required) return read(required);
    if (!members || member !== undefined) return undefined;
    const shape = new Shape([...members.keys()]);
    const codes = [...members.values()].map((each) => read(each));
    return (run) =>
      new Context(
        shape,
        codes.map((code) => code(run)),
      );
  }

  const undeclaredNames = new Set<string>();
  function undeclared(name: string, _: unknown, otherwise?: Code): Code {
    const input = graph.undeclaredInput(name);
    // A name that may be a field or a built-in is no input that callers must be told of.
    if (!otherwise && !plan.tracing && undeclaredNames.size < undeclaredNames.add(name).size) node.requires.push(input);
    const code = plan.inputCode(input, otherwise);
    return otherwise ? code : read(input, code);
  }

  const names = [...visible.keys(), ...bindings.namesIn(node), ...imported.keys()];
  const isOpen = unit.dialect.readsUndeclared || unit.definitions.inputData.length === 0;
  const hintFor = (name: string): string | undefined =>
    graph.find(unit, name)?.element.name === name
      ? `${quote(name)} is in the model, but ${quote(node.name)} does not require it`
      : undefined;
  return {
    library: unit.library,
    known: { variables: new Vocabulary(baseVocabulary(unit.library), names), fields },
    types: types.visibleIn(unit),
    diagnostics,
    suspends: graph.hasAgents,
    toleratesBadCalls: unit.dialect.toleratesBadCalls,
    resolve,
    names: () => names,
    undeclared: isOpen ? undeclared : undefined,
    hintFor,
  };
}
