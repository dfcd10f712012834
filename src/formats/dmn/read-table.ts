// Reads a decision table from DMN XML. Rules are read as the parser meets them, so that no tree of them is built.
import { didYouMean, nearestName } from "../../diagnostics/index.ts";
import type { CellDetails, Expression, LiteralExpression, Rule, UnaryTests, XmlElement } from "../../model/index.ts";
import { checkedTable, Malformed } from "../shape.ts";
import { isElement, textOf } from "../xml.ts";
import { Cursor, type DmnReadState } from "./cursor.ts";

const earlyRules = new WeakMap<XmlElement, { rules: Rule[]; stopped: boolean }>();

/** The parser's `consume` for the tables of decisions and knowledge models. Others may have to be kept as XML. */
export function ruleConsumer(state: DmnReadState) {
  return (element: XmlElement, ancestors: readonly XmlElement[]): boolean => {
    if (element.name !== "rule" || ancestors.length < 3 || ancestors.length > 4) return false;
    const [root, node, table] = [ancestors[0], ancestors[1], ancestors[ancestors.length - 1]];
    if (table.name !== "decisionTable" || element.namespace !== root.namespace) return false;
    if (ancestors.length === 3 ? node.name !== "decision" : ancestors[2].name !== "encapsulatedLogic") return false;
    const early = earlyRules.get(table) ?? { rules: [], stopped: false };
    earlyRules.set(table, early);
    try {
      if (!early.stopped) early.rules.push(readRule(new Cursor(element, state)));
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      early.stopped = true;
    }
    return !early.stopped;
  };
}

/** Passed over, a misspelling of one of these would change the answer. */
const policyAttributes = ["hitPolicy", "aggregation"];

export function readTable(at: Cursor): Expression {
  const [hitPolicy, aggregation] = [at.attribute("hitPolicy"), at.attribute("aggregation")];
  const misspelt = at.xml.attributes.find(({ name, namespace }) => !namespace && nearestName(name, policyAttributes));
  if (misspelt)
    throw new Malformed(
      `<decisionTable> has no attribute "${misspelt.name}"; ${didYouMean(misspelt.name, policyAttributes)}`,
    );
  const table = at.finish({
    kind: "decisionTable",
    typeRef: at.attribute("typeRef"),
    orientation: at.attribute("preferredOrientation"),
    outputLabel: at.attribute("outputLabel"),
    inputs: at.each("input", (input) =>
      input.finish({
        expression: input.required("inputExpression", readLiteral),
        values: input.one("inputValues", readTests),
      }),
    ),
    outputs: at.each("output", (output) =>
      output.finish({
        name: output.attribute("name"),
        typeRef: output.attribute("typeRef"),
        values: output.one("outputValues", readTests),
        defaultValue: output.one("defaultOutputEntry", readLiteral),
      }),
    ),
    annotations: at.each("annotation", (annotation) => annotation.attribute("name") ?? ""),
    rules: (earlyRules.get(at.xml)?.rules ?? []).concat(at.each("rule", readRule)),
  });
  return checkedTable(table, hitPolicy, aggregation);
}

function readRule(at: Cursor): Rule {
  const whenDetails: CellDetails[] = [];
  const thenDetails: CellDetails[] = [];
  const when = at.named("inputEntry").map((cell) => readCell(cell, whenDetails, at.state));
  const then = at.named("outputEntry").map((cell) => readCell(cell, thenDetails, at.state));
  const annotations = at.each("annotationEntry", readText);
  return at.finish({
    when,
    then,
    annotations: annotations.length > 0 ? annotations : undefined,
    whenDetails: whenDetails.some(hasProperties) ? whenDetails.slice() : undefined,
    thenDetails: thenDetails.some(hasProperties) ? thenDetails.slice() : undefined,
  });
}

function hasProperties(value: object): boolean {
  for (const _ in value) return true;
  return false;
}

function readCell(cell: XmlElement, details: CellDetails[], state: DmnReadState): string {
  let text = plainText(cell);
  if (text === undefined) {
    const at = new Cursor(cell, state);
    text = readText(at);
    details.push(
      at.finish({ typeRef: at.attribute("typeRef"), expressionLanguage: at.attribute("expressionLanguage") }),
    );
  } else details.push(cell.attributes.length > 0 ? { id: cell.attributes[0].value } : {});
  const known = state.texts.get(text);
  if (known === undefined) state.texts.set(text, text);
  return known ?? text;
}

/** The text of a cell that holds nothing else but perhaps an id, as nearly all do. */
function plainText({ attributes, children, comments, namespace }: XmlElement): string | undefined {
  const only = children[0];
  const hasOnlyId =
    attributes.length === 0 || (attributes.length === 1 && attributes[0].name === "id" && !attributes[0].namespace);
  if (!hasOnlyId || comments || children.length !== 1 || !isElement(only)) return undefined;
  return only.name === "text" && only.namespace === namespace && !only.comments ? textOf(only) : undefined;
}

function readText(at: Cursor): string {
  // Read as empty, a cell that lacks its <text> would match anything.
  if (at.xml.children.some((child) => !isElement(child) && child.trim() !== "")) {
    throw new Malformed(`the text of <${at.xml.name}> must stand in a <text> element`);
  }
  return at.text("text") ?? "";
}

export function readTests(at: Cursor): UnaryTests {
  return at.finish({
    text: readText(at),
    typeRef: at.attribute("typeRef"),
    expressionLanguage: at.attribute("expressionLanguage"),
  });
}

export function readLiteral(at: Cursor): LiteralExpression {
  if (at.take(({ name }) => name === "importedValues").length > 0) {
    throw new Malformed("<importedValues> names an outside document, and nothing named in a model is fetched");
  }
  return Object.assign(readTests(at), { kind: "literalExpression" as const });
}
