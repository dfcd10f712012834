// Rewrites the XML of DMN 1.0 as that of DMN 1.1, which the reader knows.
//
// DMN 1.0 capitalises its elements, points at types and parameters by id, and lists a table's cells under their
// columns, where the rules pick them by id.
import type { XmlElement } from "../../model/index.ts";
import { RULING } from "../namespaces.ts";
import { Malformed, STAND_IN } from "../shape.ts";
import { attributeOf, childElements, textOf } from "../xml.ts";
import { type Content, element, type Values } from "../xml-writer.ts";

/** Attributes that DMN 1.1 dropped, and that bear on no answer. */
const dropped = ["isComplete", "isConsistent", "preferedOrientation"];
const expressions = ["LiteralExpression", "DecisionTable", "Invocation"];
const BARE_WORDS = /^(?!(?:true|false|null)$)\p{L}[\p{L} ]*$/u;

const descendants = (xml: XmlElement): XmlElement[] => [xml, ...childElements(xml).flatMap(descendants)];
const textIn = (xml: XmlElement) => childElements(xml, "text").map(textOf).join("").trim();

export function upgradeDmn10(root: XmlElement): XmlElement {
  const all = descendants(root);
  const byId = new Map(all.map((xml) => [attributeOf(xml, "id"), xml]));
  const variables = all.filter(({ name }) => /^(?:Decision|InputData|InformationItem)$/.test(name));
  const variableNames = new Set(variables.map((xml) => attributeOf(xml, "name")));
  const make = (name: string, values?: Values, ...content: Content[]) => element(root, name, values, ...content);
  const nameOf = (xml: XmlElement) => attributeOf(xml, "name") ?? attributeOf(xml, "id");

  /** The name of the element that a child of `xml` points at. */
  function pointedAt(xml: XmlElement, child: string): string | undefined {
    const [pointer] = childElements(xml, child);
    const id = pointer && attributeOf(pointer, "href")?.replace(/^.*#/, "");
    return id && byId.has(id) ? nameOf(byId.get(id)!) : id;
  }

  /** The element under its later name, with `content` in place of the children that `replaced` names. */
  function renamed(xml: XmlElement, replaced: string[] = [], ...content: Content[]): XmlElement {
    const kept = childElements(xml).filter(({ name }) => !replaced.includes(name));
    const foreign = kept.filter(({ namespace }) => namespace !== root.namespace);
    const own = kept.filter(({ namespace }) => namespace === root.namespace).map((child) => upgrade(child, xml));
    const extensions = foreign.length > 0 && make("extensionElements", {}, foreign);
    const { children } = make("", {}, extensions, own, ...content);
    return { ...xml, name: xml.name[0].toLowerCase() + xml.name.slice(1), children };
  }

  const literal = (name: string, text: string, values?: Values) => make(name, values, make("text", {}, text));
  const item = (name: string, xml: XmlElement, type = "itemDefinition") =>
    make(name, { name: nameOf(xml), typeRef: pointedAt(xml, type) });

  function upgrade(xml: XmlElement, parent: XmlElement): XmlElement {
    if (expressions.includes(xml.name)) return expression(xml, parent);
    switch (xml.name) {
      case "Decision":
        return renamed(xml, ["outputDefinition"], item("variable", xml, "outputDefinition"));
      case "InputData":
        return renamed(xml, ["itemDefinition"], item("variable", xml));
      case "informationRequirement":
        return renamed(xml, ["InformationItem"]);
      case "itemComponent":
        return renamed(xml, ["itemDefinition"], make("typeRef", {}, pointedAt(xml, "itemDefinition")));
      case "ItemDefinition": {
        const type = childElements(xml, "typeDefinition").map(textOf)[0] ?? pointedAt(xml, "typeRef");
        const values = childElements(xml, "allowedValue").map(textIn);
        // A type can name no variable, so a bare word here can only be text.
        const tests = values.map((value) => (BARE_WORDS.test(value) ? JSON.stringify(value) : value)).join(", ");
        const content = [type && make("typeRef", {}, type), tests && literal("allowedValues", tests)];
        return renamed(xml, ["typeDefinition", "typeRef", "allowedValue"], ...content);
      }
      case "BusinessKnowledgeModel": {
        const parameters = childElements(xml, "InformationItem").map((each) => item("formalParameter", each));
        const body = childElements(xml).filter(({ name }) => expressions.includes(name));
        const upgraded = body.map((each) => expression(each, xml));
        return renamed(xml, ["InformationItem", ...expressions], make("encapsulatedLogic", {}, parameters, upgraded));
      }
      default:
        return /^[A-Z]/.test(xml.name) ? renamed(xml) : xml;
    }
  }

  function expression(xml: XmlElement, owner: XmlElement): XmlElement {
    try {
      const content = xml.name === "DecisionTable" ? table(xml) : xml.name === "Invocation" ? call(xml, owner) : [];
      const upgraded = renamed(xml, ["inputVariable", "itemDefinition", "clause", "rule", "binding"], content);
      const attributes = xml.attributes.filter(({ name }) => name !== "name" && !dropped.includes(name));
      return { ...upgraded, attributes };
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      const detail = element({ namespace: RULING, prefix: "ruling" }, "logic", {}, error.message);
      return make("literalExpression", {}, make("extensionElements", {}, detail), make("text", {}, STAND_IN));
    }
  }

  /** An invocation calls the one knowledge model that its owner requires. */
  function call(xml: XmlElement, owner: XmlElement): XmlElement[] {
    const callees = childElements(owner, "knowledgeRequirement").map((each) => pointedAt(each, "requiredKnowledge"));
    if (callees.length !== 1) throw new Malformed("a DMN 1.0 invocation needs exactly one required knowledge model");
    const bindings = childElements(xml, "binding").map((binding) =>
      renamed(binding, ["parameter"], make("parameter", { name: pointedAt(binding, "parameter") })),
    );
    return [literal("literalExpression", callees[0] ?? ""), ...bindings];
  }

  function cellText(entry: XmlElement): string {
    const text = textIn(entry);
    if (!BARE_WORDS.test(text) || variableNames.has(text)) return text;
    throw new Malformed(`the cell ${text} names no variable; if it is text, put it in quotes`);
  }

  function table(xml: XmlElement): XmlElement[] {
    const clauses = childElements(xml, "clause");
    const inputs = clauses.filter((clause) => childElements(clause).some(({ name }) => name.startsWith("input")));
    const outputs = clauses.filter((clause) => !inputs.includes(clause));
    const clauseOf = new Map(clauses.flatMap((clause) => childElements(clause).map((entry) => [entry, clause])));
    const isRanked = /^(?:PRIORITY|OUTPUT ORDER)$/.test(attributeOf(xml, "hitPolicy") ?? "");

    const inputColumns = inputs.map((clause) => {
      const [head = clause] = childElements(clause, "inputExpression");
      const text = textIn(head) || attributeOf(head, "name");
      if (!text) throw new Malformed("a column of the table does not say what it tests");
      const typeRef = pointedAt(head, "itemDefinition");
      return make("input", { label: attributeOf(clause, "name") }, literal("inputExpression", text, { typeRef }));
    });
    const outputColumns = outputs.map((clause) => {
      const ranking = isRanked && childElements(clause, "outputEntry").map(cellText).join(", ");
      const values = { name: attributeOf(clause, "name"), typeRef: pointedAt(clause, "outputDefinition") };
      return make("output", values, ranking && literal("outputValues", ranking));
    });
    const rules = childElements(xml, "rule").map((rule, index) => {
      const picked = childElements(rule).filter(({ name }) => name === "condition" || name === "conclusion");
      const cells = new Map<XmlElement, string>();
      for (const id of picked.flatMap((each) => textOf(each).match(/\S+/g) ?? [])) {
        const clause = clauseOf.get(byId.get(id)!);
        if (!clause) throw new Malformed(`rule ${index + 1} picks "${id}", which is no cell of the table`);
        if (cells.has(clause)) throw new Malformed(`rule ${index + 1} picks two cells of one column`);
        cells.set(clause, cellText(byId.get(id)!));
      }
      const when = inputs.map((clause) => literal("inputEntry", cells.get(clause) ?? "-"));
      const then = outputs.map((clause) => literal("outputEntry", cells.get(clause) ?? ""));
      return renamed(rule, ["condition", "conclusion"], when, then);
    });
    return [...inputColumns, ...outputColumns, ...rules];
  }

  return renamed(root);
}
