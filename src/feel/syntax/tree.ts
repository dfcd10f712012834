// The syntax tree of FEEL. Every node knows the offsets of its text.
import type { DiagnosticCode } from "../../diagnostics/index.ts";
import type { Comparison } from "../values/range.ts";
import type { Value } from "../values/value.ts";

export interface Span {
  start: number;
  end: number;
}

export type Arithmetic = "+" | "-" | "*" | "/" | "**";

export type Node = Span &
  (
    | { kind: "literal"; value: Value }
    /** `isInput` is set by a dialect: the name means the caller's input, whatever else has it, or null where none is given. */
    | { kind: "name"; name: string; isInput?: boolean }
    | { kind: "list"; items: Node[] }
    | { kind: "context"; entries: Entry[] }
    | { kind: "range"; from: Node; to: Node; fromIncluded: boolean; toIncluded: boolean }
    /** A comparison with its left side left out, such as `< 10`. */
    | { kind: "bound"; operator: Comparison; operand: Node }
    | { kind: "negation"; operand: Node }
    | { kind: "arithmetic"; operator: Arithmetic; left: Node; right: Node }
    | { kind: "comparison"; operator: Comparison; left: Node; right: Node }
    | { kind: "and" | "or"; operands: Node[] }
    | { kind: "between"; value: Node; low: Node; high: Node }
    | { kind: "in"; value: Node; tests: Node[] }
    | { kind: "instance of"; value: Node; type: TypeNode }
    /** An `if` with its `else if`s. */
    | { kind: "if"; cases: { condition: Node; then: Node }[]; else: Node }
    | { kind: "for" | "some" | "every"; iterators: Iterator[]; body: Node }
    | { kind: "path"; base: Node; name: string }
    | { kind: "filter"; base: Node; condition: Node }
    | { kind: "call"; callee: Node; args: Node[]; names?: string[] }
    | { kind: "function"; parameters: { name: string; type?: TypeNode }[]; body: Node; external: boolean }
    /** Text that has no value. It evaluates to null, with this error. */
    | { kind: "invalid"; code: DiagnosticCode; message: string; hint?: string }
  );

export type NodeOf<Kind extends Node["kind"]> = Node & { kind: Kind };

export interface Entry extends Span {
  key: string;
  value: Node;
}

/** `name in domain`, or `name in domain..to`. */
export interface Iterator {
  name: string;
  domain: Node;
  to?: Node;
}

export type TypeNode = Span &
  (
    | { kind: "named"; name: string }
    | { kind: "list" | "range"; item: TypeNode }
    | { kind: "context"; fields: { name: string; type: TypeNode }[] }
    | { kind: "function"; parameters: TypeNode[]; result: TypeNode }
  );

/** A table cell or a list of allowed values. With no tests, as for `-`, anything passes. */
export interface UnaryTestsNode {
  negated: boolean;
  tests: Node[];
}

export function childrenOf(node: Node): Node[] {
  switch (node.kind) {
    case "literal":
    case "name":
    case "invalid":
      return [];
    case "list":
      return node.items;
    case "context":
      return node.entries.map(({ value }) => value);
    case "range":
      return [node.from, node.to];
    case "bound":
    case "negation":
      return [node.operand];
    case "arithmetic":
    case "comparison":
      return [node.left, node.right];
    case "and":
    case "or":
      return node.operands;
    case "between":
      return [node.value, node.low, node.high];
    case "in":
      return [node.value, ...node.tests];
    case "instance of":
      return [node.value];
    case "if":
      return [...node.cases.flatMap(({ condition, then }) => [condition, then]), node.else];
    case "for":
    case "some":
    case "every":
      return [...node.iterators.flatMap(({ domain, to }) => (to ? [domain, to] : [domain])), node.body];
    case "path":
      return [node.base];
    case "filter":
      return [node.base, node.condition];
    case "call":
      return [node.callee, ...node.args];
    case "function":
      return [node.body];
  }
}

/** The first node, from the root down, that passes the test. */
export function findNode(node: Node, test: (node: Node) => boolean): Node | undefined {
  if (test(node)) return node;
  for (const child of childrenOf(node)) {
    const found = findNode(child, test);
    if (found) return found;
  }
  return undefined;
}
