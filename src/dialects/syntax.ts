// Builds and rewrites syntax trees.

import { type Builtin, builtin, type Declaration } from "../feel/builtins/builtin.ts";
import { findNode, type Node, type Span } from "../feel/syntax/tree.ts";
import type { Comparison } from "../feel/values/range.ts";
import type { Value } from "../feel/values/value.ts";

export const literal = (value: Value, { start, end }: Span): Node => ({ kind: "literal", value, start, end });

/** `?`, the value of a cell's column. */
export const subjectAt = ({ start, end }: Span): Node => ({ kind: "name", name: "?", start, end });
export const isSubject = (node: Node): boolean => node.kind === "name" && node.name === "?";

/** For each order, the one that holds for all other values. */
export const opposites: Readonly<Record<string, Comparison>> = { "<": ">=", "<=": ">", ">": "<=", ">=": "<" };

/** A built-in that only rewritten trees call. No FEEL name starts with `<`, so it hides none of the user's. */
export function operation(name: string, run: Declaration["run"], expects?: Declaration["expects"]): Builtin {
  const parameters = Object.fromEntries(
    Array.from({ length: run.length }, (_, index) => [`operand ${index + 1}`, "Any"]),
  );
  return builtin({ name: `<${name}>`, parameters, returns: "Any", expects, run });
}

export function applied(name: string, args: Node[], { start, end }: Span): Node {
  return { kind: "call", callee: { kind: "name", name: `<${name}>`, start, end }, args, start, end };
}

/** The operation that a node applies, if it is such a call. */
export function operationOf(node: Node): { name: string; args: Node[] } | undefined {
  if (node.kind !== "call" || node.callee.kind !== "name" || !node.callee.name.startsWith("<")) return undefined;
  return { name: node.callee.name.slice(1, -1), args: node.args };
}

/** Whether a cell's test is a condition that a dialect lets match by itself, and that has no use for its column's value. */
export function isOwnCondition(test: Node): boolean {
  const { name, args = [] } = operationOf(test) ?? {};
  return (name === "matches" || name === "holds") && !findNode(args[1], isSubject);
}

/** A copy of the node, with each child passed through `map`. */
export function mapChildren(node: Node, map: (child: Node) => Node): Node {
  switch (node.kind) {
    case "literal":
    case "name":
    case "invalid":
      return node;
    case "list":
      return { ...node, items: node.items.map(map) };
    case "context":
      return { ...node, entries: node.entries.map((entry) => ({ ...entry, value: map(entry.value) })) };
    case "range":
      return { ...node, from: map(node.from), to: map(node.to) };
    case "bound":
    case "negation":
      return { ...node, operand: map(node.operand) };
    case "arithmetic":
    case "comparison":
      return { ...node, left: map(node.left), right: map(node.right) };
    case "and":
    case "or":
      return { ...node, operands: node.operands.map(map) };
    case "between":
      return { ...node, value: map(node.value), low: map(node.low), high: map(node.high) };
    case "in":
      return { ...node, value: map(node.value), tests: node.tests.map(map) };
    case "instance of":
      return { ...node, value: map(node.value) };
    case "if": {
      const cases = node.cases.map(({ condition, then }) => ({ condition: map(condition), then: map(then) }));
      return { ...node, cases, else: map(node.else) };
    }
    case "for":
    case "some":
    case "every": {
      const iterators = node.iterators.map(({ name, domain, to }) => ({
        name,
        domain: map(domain),
        to: to && map(to),
      }));
      return { ...node, iterators, body: map(node.body) };
    }
    case "path":
      return { ...node, base: map(node.base) };
    case "filter":
      return { ...node, base: map(node.base), condition: map(node.condition) };
    case "call":
      return { ...node, callee: map(node.callee), args: node.args.map(map) };
    case "function":
      return { ...node, body: map(node.body) };
  }
}

/** The tree with `replacement` wherever it reads a name that it does not declare itself. */
export function substitute(node: Node, name: string, replacement: (at: Span) => Node): Node {
  if (node.kind === "name") return node.name === name ? replacement(node) : node;
  const inner = (child: Node): Node => substitute(child, name, replacement);
  if (node.kind === "context") {
    const declared = node.entries.findIndex(({ key }) => key === name);
    const isOuter = (index: number): boolean => declared < 0 || index <= declared;
    return {
      ...node,
      entries: node.entries.map((each, at) => (isOuter(at) ? { ...each, value: inner(each.value) } : each)),
    };
  }
  const declared = "iterators" in node ? node.iterators : node.kind === "function" ? node.parameters : [];
  const hidden = "body" in node && declared.some((each) => each.name === name) ? node.body : undefined;
  return mapChildren(node, (child) => (child === hidden ? child : inner(child)));
}
