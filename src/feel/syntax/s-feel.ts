// S-FEEL, the subset of FEEL in DMN's conformance level 2: literals, names, arithmetic, comparisons and ranges.
import { findNode, type Node, type UnaryTestsNode } from "./tree.ts";

const temporalConstructors: ReadonlySet<string> = new Set(["date", "time", "date and time", "duration"]);

/** A call such as `date("2026-01-31")`, which the grammar counts as a literal. */
export function isTemporalLiteral(node: Node): boolean {
  if (node.kind !== "call" || node.names || node.args.length !== 1) return false;
  const { callee, args } = node;
  return callee.kind === "name" && temporalConstructors.has(callee.name) && args[0].kind === "literal";
}

function isSimpleValue(node: Node): boolean {
  if (node.kind === "path") return node.base.kind === "name" || (node.base.kind === "path" && isSimpleValue(node.base));
  return (
    node.kind === "literal" ||
    node.kind === "invalid" ||
    (node.kind === "name" && node.name !== "?") ||
    isTemporalLiteral(node)
  );
}

/** The first part of an expression that S-FEEL lacks. */
export function beyondSimpleExpression(root: Node): Node | undefined {
  return findNode(
    root,
    (node) => !isSimpleValue(node) && !["arithmetic", "negation", "comparison"].includes(node.kind),
  );
}

export function beyondSimpleTests({ tests }: UnaryTestsNode): Node | undefined {
  return tests
    .flatMap((test) => (test.kind === "range" ? [test.from, test.to] : test.kind === "bound" ? [test.operand] : [test]))
    .find((endpoint) => !isSimpleValue(endpoint));
}
