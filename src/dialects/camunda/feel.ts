// Rewrites FEEL where Camunda reads it in a way of its own.
import type { Builtin, Library } from "../../feel/builtins/builtin.ts";
import { findNode, type Node } from "../../feel/syntax/tree.ts";
import { incomparable, passes } from "../../feel/values/compare.ts";
import { Context } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import { describe } from "../../feel/values/print.ts";
import { kindBits, type Value } from "../../feel/values/value.ts";
import type { Dialect } from "../dialect.ts";
import { applied, isSubject, mapChildren, operation, subjectAt } from "../syntax.ts";

/** The key under which a context holds its entries from a repeated key on. */
const REST = "<rest>";

export function feelOperations(): Builtin[] {
  return [
    operation("matches", (input: Value, outcome: Value) => {
      const passed = outcome === true || passes(input, outcome);
      return passed ?? (outcome === false ? false : input === null ? null : incomparable(input, outcome));
    }),
    operation("merge", (context: Context) =>
      Context.from([...context.entries().slice(0, -1), ...(context.values.at(-1) as Context).entries()]),
    ),
  ];
}

/** A filter or a loop does not take a lone value for a list of one. */
export const operands: Dialect["operands"] = {
  list: {
    plain: kindBits.list | kindBits.range | kindBits.null,
    convert: (value, subject) => new Fault("type-mismatch", `${subject} must be a list, but is ${describe(value)}`),
  },
};

/** A context may repeat a key, and the last one wins. Nesting the rest keeps each entry's view of those before it. */
export function allowRepeatedKeys(node: Node): Node {
  if (node.kind !== "context") return mapChildren(node, allowRepeatedKeys);
  const firstAt = new Map(node.entries.map(({ key }, at) => [key, at] as const).reverse());
  const repeat = node.entries.findIndex(({ key }, at) => firstAt.get(key) !== at);
  if (repeat < 0) return mapChildren(node, allowRepeatedKeys);
  const rest = { ...node.entries[repeat], key: REST, value: { ...node, entries: node.entries.slice(repeat) } };
  const nested = mapChildren({ ...node, entries: [...node.entries.slice(0, repeat), rest] }, allowRepeatedKeys);
  return applied("merge", [nested], node);
}

const neverConditions: ReadonlySet<Node["kind"]> = new Set([
  "literal",
  "range",
  "bound",
  "list",
  "context",
  "negation",
  "arithmetic",
  "for",
  "invalid",
]);

function mayBeCondition(test: Node, library: Library): boolean {
  const signatures = test.kind === "call" && test.callee.kind === "name" && library.get(test.callee.name);
  return signatures
    ? signatures.some(({ returns }) => returns === "boolean" || returns === "Any")
    : !neverConditions.has(test.kind);
}

/** A test that does not use `?` also matches where it is true, whatever the column's value. */
export function matchingWhenTrue(test: Node, library: Library): Node {
  if (!mayBeCondition(test, library) || findNode(test, isSubject)) return test;
  return applied("matches", [subjectAt(test), test], test);
}
