// Finds which parts of a model have several readers, and which have none but the caller.
import type { Expr, GraphNode } from "../resolve/index.ts";

/** One reference to each decision that is read in several places, the lowest in the graph first. */
export function sharedDecisions(parts: readonly Expr[]): Expr[] {
  const [seen, shared] = [new Set<GraphNode>(), new Map<GraphNode, Expr>()];
  for (const part of parts) {
    if (part.kind !== "node" || part.node.kind !== "decision") continue;
    if (seen.has(part.node)) shared.set(part.node, part);
    seen.add(part.node);
  }
  return [...shared].sort(([a], [b]) => a.height - b.height).map(([, reference]) => reference);
}

/** The decisions and locals that a part of the model may read, apart from the one that holds or names them. */
export function readElsewhere(parts: readonly Expr[]): Set<unknown> {
  const read = new Set<unknown>(sharedDecisions(parts).map((part) => part.kind === "node" && part.node));
  for (const part of parts) {
    if (part.kind === "local") read.add(part.local);
    if (part.kind === "binding") for (const { node } of part.bound) read.add(node);
  }
  return read;
}

/** For a reference to a decision that has no other reader: that decision's logic. */
const unsharedLogic = (expr: Expr, read: ReadonlySet<unknown>): Expr | undefined =>
  expr.kind === "node" && expr.node.kind === "decision" && !read.has(expr.node) ? expr.node.logic : undefined;

/** The loops whose lists go into the outputs, and which no other part of the model can read. */
export function outgoingLoops(roots: readonly Expr[], read: ReadonlySet<unknown>): Set<Expr> {
  const outgoing = new Set(roots);
  for (const expr of outgoing) {
    const logic = unsharedLogic(expr, read);
    if (logic) outgoing.add(logic);
    if (expr.kind === "typed") outgoing.add(expr.value);
    if (expr.kind === "for") outgoing.add(expr.body);
    if (expr.kind === "record") for (const item of expr.items) outgoing.add(item);
    if (expr.kind === "context" && !expr.result)
      for (const entry of expr.entries) if (!read.has(entry)) outgoing.add(entry.value);
  }
  return new Set([...outgoing].filter(({ kind }) => kind === "for"));
}

/** The lists whose numbers reach the caller with nothing computed from them, as a GoRules node's fields do. */
export function carriedLists(roots: readonly Expr[], read: ReadonlySet<unknown>): Set<Expr> {
  const carried = new Set(roots);
  for (const expr of carried) {
    const logic = unsharedLogic(expr, read);
    if (logic) carried.add(logic);
    if (expr.kind === "context" && expr.result) carried.add(expr.result);
    if (expr.kind === "if")
      for (const each of [...expr.cases.map(({ then }) => then), expr.otherwise]) carried.add(each);
    if (expr.kind === "builtin call" && expr.signatures[0].carries !== undefined)
      carried.add(expr.args[expr.signatures[0].carries]);
  }
  return new Set([...carried].filter(({ kind }) => kind === "list"));
}
