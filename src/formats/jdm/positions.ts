// Where a graph's nodes and rules stand in its JDM text.
import { findNodeAtLocation, type Node } from "jsonc-parser";
import type { Position, SourcePart } from "../../model/positions.ts";

const child = (node: Node, ...path: string[]) => findNodeAtLocation(node, path);
const textAt = (node: Node, key: string): string => String(child(node, key)?.value ?? "");

export function jdmPositions(root: Node, positionAt: (offset: number) => Position): { root: SourcePart } {
  const inside = (node: Node) => positionAt(node.offset + (node.type === "string" ? 1 : 0));
  const parts = (child(root, "nodes")?.children ?? []).flatMap((node, index): SourcePart[] => {
    const list = (key: string) => child(node, "content", key)?.children ?? [];
    const columns = [...list("inputs"), ...list("outputs")];
    const cells = (row: Node, keys: string[]) =>
      keys.map((key) => inside(child(row, key) ?? row)).flatMap(({ line, character }) => [line, character]);
    const ids = columns.map((column) => textAt(column, "id"));
    const part: SourcePart = {
      ...positionAt(node.offset),
      kind: textAt(node, "type") === "inputNode" ? "input" : "decision",
      parts: [
        ...columns.map((each, at): SourcePart => {
          const name = (at < list("inputs").length && textAt(each, "name")) || textAt(each, "field");
          return { ...inside(each), kind: "column", name };
        }),
        ...list("expressions").map(
          (each): SourcePart => ({ ...inside(child(each, "value") ?? each), kind: "entry", name: textAt(each, "key") }),
        ),
      ],
      rows: [
        ...list("rules").map((rule) => cells(rule, ids)),
        ...list("statements").map((statement) => cells(statement, ["condition"])),
      ],
    };
    // The reader numbers a node whose name an earlier one has.
    const name = textAt(node, "name") || textAt(node, "type");
    return [name, `${name} (node ${index + 1})`].map((each) => ({ ...part, name: each }));
  });
  return { root: { ...positionAt(root.offset), parts } };
}
