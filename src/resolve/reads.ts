// What an expression reads from outside its element: inputs, decisions, and the paths into them.
import { type Expr, type GraphNode, partsOf } from "./tree.ts";

/** A value that is used as a whole. `Customer.address.city` reads one path, and `f(Customer)` all of `Customer`. */
export interface Read {
  readonly node: GraphNode;
  readonly path: readonly string[];
  /** Whether it only goes into a question for an agent. */
  readonly isForAgent: boolean;
}

const known = new WeakMap<Expr, readonly Read[]>();

export function readsOf(root: Expr | undefined): readonly Read[] {
  if (!root) return [];
  if (known.has(root)) return known.get(root)!;
  const reads: Read[] = [];
  const open: [Expr, readonly string[], boolean][] = [[root, [], false]];
  for (const [expr, path, isForAgent] of open) {
    const nodes =
      expr.kind === "binding" ? [expr.input] : expr.kind === "node" || expr.kind === "given" ? [expr.node] : [];
    for (const node of nodes) reads.push({ node, path, isForAgent });
    for (const { node } of expr.kind === "binding" ? expr.bound : []) reads.push({ node, path: [], isForAgent });
    const inner = expr.kind === "path" ? [expr.name, ...path] : expr.kind === "item field" ? path : [];
    const asked = expr.kind === "agent" ? expr.bindings.map(({ value }) => value) : [];
    for (const part of partsOf(expr)) open.push([part, inner, isForAgent || asked.includes(part)]);
  }
  known.set(root, reads);
  return reads;
}

/** Whether one path leads into the other. A key may hold a dot, so they are compared as they are written. */
export function overlaps(a: readonly string[], b: readonly string[]): boolean {
  const [first, second] = [a, b].map((path) => path.map((key) => `${key}.`).join(""));
  return first.startsWith(second) || second.startsWith(first);
}
