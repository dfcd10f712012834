// Where a model's parts stand in its DMN XML.
import type { XmlElement } from "../../model/index.ts";
import type { Position, SourcePart } from "../../model/positions.ts";
import { attributeOf, childElements, parseXml, textOf } from "../xml.ts";

const kinds = new Map<string, SourcePart["kind"]>([
  ["decision", "decision"],
  ["businessKnowledgeModel", "knowledgeModel"],
  ["decisionService", "service"],
  ["inputData", "input"],
  ["itemDefinition", "itemDefinition"],
  ["import", "import"],
]);

const BOX =
  /^(?:literalExpression|decisionTable|context|invocation|functionDefinition|encapsulatedLogic|list|relation|conditional|filter|for|some|every)$/;

export function xmlPositions(text: string, positionAt: (offset: number) => Position) {
  const contentStarts = new Map<XmlElement, number>();
  const root = parseXml(text, {
    limits: { fileSize: Infinity },
    onOpen: (xml, offset) => contentStarts.set(xml, offset),
  });
  const tagAt = (xml: XmlElement) => positionAt(text.lastIndexOf("<", contentStarts.get(xml)! - 1));
  const nameOf = (xml: XmlElement | undefined) => xml && (attributeOf(xml, "name") ?? attributeOf(xml, "id"));
  const boxesIn = (xml: XmlElement) => childElements(xml).filter(({ name }) => BOX.test(name));

  /** At the start of the element's <text>, where it has one. Entities and CDATA shift what follows them. */
  function literal(xml: XmlElement): SourcePart {
    const [holder] = childElements(xml, "text");
    if (!holder) return tagAt(xml);
    const [value, content] = [textOf(holder), contentStarts.get(holder)!];
    const start = text.startsWith("<![CDATA[", content) ? content + "<![CDATA[".length : content;
    const isVerbatim = text
      .slice(start, start + 2 * value.length)
      .replace(/\r\n?/g, "\n")
      .startsWith(value);
    return { ...positionAt(start), ...(isVerbatim && { text: { ...positionAt(start), value } }) };
  }

  const cells = (row: XmlElement[]) => row.map(literal).flatMap(({ line, character }) => [line, character]);
  const entry = (name: string | undefined, holder: XmlElement, box = boxesIn(holder)[0]): SourcePart => ({
    ...(box ? boxPart(box) : tagAt(holder)),
    kind: "entry",
    name,
  });

  function boxPart(xml: XmlElement): SourcePart {
    const named = (name: string) => childElements(xml, name);
    const column = (name: string | undefined, part: SourcePart): SourcePart => ({ ...part, kind: "column", name });
    const holding = (parts: SourcePart[], rows?: number[][]) => ({ ...tagAt(xml), parts, rows });
    switch (xml.name) {
      case "literalExpression":
        return literal(xml);
      case "decisionTable": {
        const inputs = named("input").map((input) => {
          const [expression = input] = childElements(input, "inputExpression");
          return column(attributeOf(input, "label")?.trim() || textOf(expression).trim(), literal(expression));
        });
        const outputs = named("output").map((each) =>
          column(attributeOf(each, "name") || attributeOf(each, "label"), tagAt(each)),
        );
        const rows = named("rule").map((rule) =>
          cells([...childElements(rule, "inputEntry"), ...childElements(rule, "outputEntry")]),
        );
        return holding([...inputs, ...outputs], rows);
      }
      case "relation":
        return holding(
          named("column").map((each) => column(nameOf(each), tagAt(each))),
          named("row").map((row) => cells(boxesIn(row))),
        );
      case "context":
        return holding(named("contextEntry").map((each) => entry(nameOf(childElements(each, "variable")[0]), each)));
      case "invocation":
        return holding(named("binding").map((each) => entry(nameOf(childElements(each, "parameter")[0]), each)));
      case "list":
        return holding(boxesIn(xml).map((each, at) => entry(`item ${at + 1}`, xml, each)));
      case "functionDefinition":
      case "encapsulatedLogic":
        return holding([entry(undefined, xml)]);
      default:
        return holding(childElements(xml).map((each) => entry(each.name, each)));
    }
  }

  function elementPart(xml: XmlElement, kind: SourcePart["kind"]): SourcePart {
    const [box] = boxesIn(xml);
    const components = childElements(xml, "itemComponent").map((each) => elementPart(each, "entry"));
    return { parts: components, ...(box && boxPart(box)), ...tagAt(xml), kind, name: nameOf(xml) };
  }

  const parts = childElements(root).flatMap((xml) =>
    kinds.has(xml.name) ? elementPart(xml, kinds.get(xml.name)) : [],
  );
  return {
    root: { ...tagAt(root), parts },
    entryAt(wanted: string): Position | undefined {
      const found = [...contentStarts.keys()].find((xml) =>
        [nameOf(xml), `${xml.name} "${nameOf(xml)}"`].includes(wanted),
      );
      return found && tagAt(found);
    },
  };
}
