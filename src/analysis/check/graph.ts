// Checks the requirements graph: what nothing reads, and agent decisions whose failure nothing catches.

import { quote } from "../../feel/values/print.ts";
import { closureOf, type GraphNode } from "../../resolve/index.ts";
import { testedForNull } from "../search/solve.ts";
import { coneOf } from "../terms/term.ts";
import type { Translation } from "../terms/translation.ts";
import { type Finding, ownerOf } from "./findings.ts";

export function findUnused({ model, reads }: Translation): Finding[] {
  const { nodes, root } = model.resolved;
  // In Camunda's editors, input data and its arrows are only a drawing.
  const isDrawing = (node: GraphNode): boolean =>
    node.kind === "input" && (!node.isDeclared || node.unit.dialect.readsUndeclared);
  const uses = (node: GraphNode): Iterable<GraphNode> =>
    node.kind === "service" ? [] : (reads.get(node) ?? node.requires);
  const used = new Set(nodes.flatMap((node) => [...uses(node)]));
  const findings: Finding[] = [];
  for (const node of nodes) {
    if (node.unit !== root || isDrawing(node)) continue;
    const { name, location } = node;
    if (node.kind === "input" && !used.has(node)) {
      const message = `nothing reads the input ${quote(name)}`;
      findings.push({ kind: "unused-input", severity: "warning", message, location: { ...location }, rules: [] });
    }
    for (const other of node.unlisted) {
      const message = `${quote(name)} uses ${quote(other.name)}, but does not list it as required`;
      const hint = "Verdict allows this; other engines need the requirement";
      const place = { ...ownerOf(location), location: { ...location }, rules: [] };
      findings.push({ kind: "undeclared-requirement", severity: "note", message, ...place, hint });
    }
    for (const required of reads.has(node) ? node.requires : []) {
      if (reads.get(node)!.has(required) || isDrawing(required) || (required.kind === "input" && !used.has(required)))
        continue;
      // Verdict lets logic use what it requires through others, so a requirement may be the way to that.
      if (node.unlisted.length > 0 && node.unlisted.some((other) => closureOf([required]).has(other))) continue;
      // Camunda 7 shows a decision's outputs to all above it, so a requirement may be there to pass them on.
      if (node.unit.dialect.bindings && used.has(required) && nodes.some((other) => other.requires.includes(node)))
        continue;
      const message = `${quote(name)} requires ${quote(required.name)}, but never reads it`;
      findings.push({
        kind: "unused-requirement",
        severity: "warning",
        message,
        ...ownerOf(location),
        location: { ...location },
        rules: [],
      });
    }
  }
  return findings;
}

/** The agent decisions with no fallback. Where a failure gives a null that reaches a table, it is judged with that table's gaps. */
export function findUncaught(translation: Translation): Finding[] {
  const { agents, tables, reads } = translation;
  if (agents.length === 0) return [];
  const inTables = coneOf(tables.flatMap(({ table }) => table.subjects.map(({ term }) => term)));
  const tested = testedForNull(
    [...reads.keys()].map((node) => translation.termOf(node)),
    [],
  );
  return agents.flatMap(({ node, agent, location, answer }): Finding | [] => {
    const { onFailure = "error" } = agent.policy ?? {};
    const isLookedAt = [...coneOf([answer])].some((term) => inTables.has(term) || tested.has(term));
    if (onFailure === "fallback" || (onFailure === "null" && isLookedAt)) return [];
    const outcome =
      onFailure === "null" ? "its answer is null, and no rule handles that" : "so does each decision that reads it";
    return {
      kind: "unhandled-failure",
      // A caller is told of a failure by an error, unless the policy turns it into a quiet null.
      severity: onFailure === "null" ? "warning" : "note",
      message: `if the agent decision ${quote(node.name)} fails, ${outcome}`,
      ...ownerOf(location),
      location: { ...location },
      rules: [],
      hint: `name a fallback decision, or ${onFailure === "null" ? "" : "set on_failure to null and "}test its answer for null`,
    };
  });
}
