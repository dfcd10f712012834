// Where a model's parts stand in its VDJ text.
import { findNodeAtLocation, type Node, type ParseError, parseTree } from "jsonc-parser";
import type { Position, SourcePart } from "../../model/positions.ts";
import { jdmPositions } from "../jdm/positions.ts";

const lists = [
  ["decisions", "decision"],
  ["business_knowledge_models", "knowledgeModel"],
  ["decision_services", "service"],
  ["input_data", "input"],
  ["item_definitions", "itemDefinition"],
] as const;

const child = (node: Node | undefined, ...path: (string | number)[]) => node && findNodeAtLocation(node, path);
const items = (node: Node | undefined, key: string) => child(node, key)?.children ?? [];
const textAt = (node: Node | undefined, ...path: string[]) => {
  const found = child(node, ...path);
  return found?.type === "string" ? (found.value as string) : undefined;
};

export function vdjPositions(text: string, positionAt: (offset: number) => Position) {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { disallowComments: true })!;
  if (errors.length > 0) return { root: positionAt(errors[0].offset) };
  if (child(root, "nodes") && !child(root, "decisions")) return jdmPositions(root, positionAt);

  /** A string is placed inside its quote. Escapes shift what follows them. */
  function literal(node: Node): SourcePart {
    if (node.type !== "string") return positionAt(node.offset);
    const at = positionAt(node.offset + 1);
    return text.startsWith(node.value, node.offset + 1) ? { ...at, text: { ...at, value: node.value } } : at;
  }

  const cells = (row: Node[]) =>
    row.map((cell) => literal(child(cell, "text") ?? cell)).flatMap(({ line, character }) => [line, character]);
  const column = (name: string | undefined, node: Node): SourcePart => ({ ...literal(node), kind: "column", name });
  const entry = (name: string | undefined, box: Node): SourcePart => ({ ...boxPart(box), kind: "entry", name });

  function boxPart(box: Node): SourcePart {
    const [own, body] = [child(box, "text"), child(box, "body")];
    if (own) return literal(own);
    const parts = [
      ...items(box, "inputs").map((each) =>
        column(textAt(each, "label")?.trim() || textAt(each, "expression")?.trim(), child(each, "expression") ?? each),
      ),
      ...[...items(box, "outputs"), ...items(box, "columns")].map((each) =>
        column(textAt(each, "name") ?? textAt(each, "label"), each),
      ),
      ...items(box, "entries").map((each) => entry(textAt(each, "variable", "name"), child(each, "value") ?? each)),
      ...items(box, "bindings").map((each) => entry(textAt(each, "parameter", "name"), child(each, "value") ?? each)),
      ...items(box, "elements").map((each, at) => entry(`item ${at + 1}`, each)),
      ...items(box, "components").map((each) => entry(textAt(each, "name"), each)),
      ...(body ? [entry(undefined, body)] : []),
    ];
    const rules = items(box, "rules").map((rule) => cells([...items(rule, "when"), ...items(rule, "then")]));
    return {
      ...positionAt(box.offset),
      parts,
      rows: [...rules, ...items(box, "rows").map((row) => cells(row.children ?? []))],
    };
  }

  const parts = lists.flatMap(([key, kind]) =>
    items(root, key).map((node): SourcePart => {
      const logic = child(node, "logic") ?? child(node, "encapsulated_logic") ?? node;
      return { ...boxPart(logic), ...positionAt(node.offset), kind, name: textAt(node, "name") };
    }),
  );
  return {
    root: { ...positionAt(root.offset), parts },
    /** The reader names a place by its path, as in `decisions[0].logic`. */
    entryAt(entry: string): Position | undefined {
      const path = Array.from(entry.matchAll(/\[(\d+)\]|[^.[]+/g), ([step, index]) => (index ? Number(index) : step));
      const node = path.length > 0 ? child(root, ...path) : undefined;
      return node && positionAt((node.parent?.type === "property" ? node.parent : node).offset);
    },
  };
}
