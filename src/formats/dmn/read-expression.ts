// Reads boxed expressions from DMN XML. One that is malformed becomes unknown logic, and harms nothing around it.
import { RulingError } from "../../diagnostics/index.ts";
import type {
  ChildExpression,
  Expression,
  FunctionDefinition,
  InformationItem,
  ListExpression,
  XmlElement,
} from "../../model/index.ts";
import { dmnVersionOf, RULING, VERDICT } from "../namespaces.ts";
import { checkRows, Malformed, STAND_IN, unknownLogic } from "../shape.ts";
import { placeIn } from "../source.ts";
import { parseXml, textOf } from "../xml.ts";
import { Cursor, type DmnReadState, startDmnRead } from "./cursor.ts";
import { readAgent } from "./read-agent.ts";
import { readLiteral, readTable } from "./read-table.ts";

const MAX_CARRIED_DEPTH = 2;

const readers = new Map<string, (at: Cursor) => Expression>(
  Object.entries({
    literalExpression: readLiteralOrStandIn,
    decisionTable: readTable,
    functionDefinition: readFunction,
    encapsulatedLogic: readFunction,
    list: readList,
    relation: readRelation,
    for: (at) => readIteration(at, "for", "return"),
    some: (at) => readIteration(at, "some", "satisfies"),
    every: (at) => readIteration(at, "every", "satisfies"),
    context: (at) =>
      at.finish({
        kind: "context",
        typeRef: at.attribute("typeRef"),
        entries: at.each("contextEntry", (entry) =>
          entry.finish({ variable: entry.one("variable", readItem), value: readOperand(entry) }),
        ),
      }),
    invocation: (at) =>
      at.finish({
        kind: "invocation",
        typeRef: at.attribute("typeRef"),
        callee: readOperand(at),
        bindings: at.each("binding", (binding) =>
          binding.finish({ parameter: binding.required("parameter", readItem), value: readOperand(binding) }),
        ),
      }),
    conditional: (at) =>
      at.finish({
        kind: "conditional",
        typeRef: at.attribute("typeRef"),
        if: at.required("if", readChild),
        then: at.required("then", readChild),
        else: at.required("else", readChild),
      }),
    filter: (at) =>
      at.finish({
        kind: "filter",
        typeRef: at.attribute("typeRef"),
        in: at.required("in", readChild),
        match: at.required("match", readChild),
      }),
  } satisfies Record<string, (at: Cursor) => Expression>),
);

const isAgent = ({ name, namespace }: XmlElement) => name === "agentDecision" && namespace === VERDICT;

export function readExpression(xml: XmlElement, state: DmnReadState): Expression {
  const read = isAgent(xml) ? readAgent : dmnVersionOf(xml.namespace) && readers.get(xml.name);
  if (!read) return unknownLogic(`<${xml.prefix && `${xml.prefix}:`}${xml.name}> is no boxed expression of DMN`, xml);
  try {
    return read(new Cursor(xml, state));
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    state.keepsXml = true;
    return unknownLogic(error.message, xml);
  }
}

function readOperands(at: Cursor): (Expression | undefined)[] {
  return at
    .take((child) => isAgent(child) || (child.namespace === at.xml.namespace && readers.has(child.name)))
    .map((child) => readExpression(child, at.state))
    .map((operand) => (operand === absent ? undefined : operand));
}

/** The one expression among an element's children. */
export function readOperand(at: Cursor): Expression | undefined {
  const operands = readOperands(at);
  if (operands.length > 1) throw new Malformed(`<${at.xml.name}> holds ${operands.length} expressions, and takes one`);
  return operands[0];
}

/** Stands where DMN requires an expression and the model has none. */
const absent: Expression = { kind: "literalExpression", text: "" };

function readLiteralOrStandIn(at: Cursor): Expression {
  const [carried] = at.extension("logic", RULING, (logic) => logic);
  const isAbsent = at.flag("absent", RULING);
  const literal = readLiteral(at);
  // Once someone has typed over a stand-in, their text is the logic.
  if (isAbsent && literal.text === "") return absent;
  if (!carried || literal.text.trim() !== STAND_IN) return literal;
  const { kind, text, ...rest } = literal;
  return readCarried(textOf(carried.xml), at.state) ?? { ...rest, kind: "unknown", detail: textOf(carried.xml) };
}

/** Reads the XML of a boxed expression that travels as text. Gives nothing where the text is something else. */
export function readCarried(text: string, outer: Pick<DmnReadState, "file" | "diagnostics" | "depth">) {
  if (!text.trimStart().startsWith("<")) return undefined;
  if (outer.depth >= MAX_CARRIED_DEPTH) {
    const message = `XML is carried inside XML deeper than the limit of ${MAX_CARRIED_DEPTH} levels`;
    throw new RulingError("limit-exceeded", message, placeIn(outer.file));
  }
  let xml: XmlElement;
  try {
    xml = parseXml(text);
  } catch (error) {
    if (error instanceof RulingError) return undefined;
    throw error;
  }
  if (!isAgent(xml) && !dmnVersionOf(xml.namespace)) return undefined;
  return readExpression(xml, startDmnRead(outer.file, outer.diagnostics, outer.depth + 1));
}

export function readItem(at: Cursor): InformationItem {
  return at.finish(
    {
      name: at.attribute("name") ?? "",
      typeRef: at.attribute("typeRef"),
      optional: at.flag("optional", RULING),
    },
    [],
  );
}

function readFunction(at: Cursor): FunctionDefinition {
  // DMN 1.1 has no `kind`; Drools writes its initial in an attribute of its own.
  const vendor = at.xml.attributes.find(({ name, namespace }) => name === "kind" && namespace.includes("drools"));
  return at.finish({
    kind: "functionDefinition",
    typeRef: at.attribute("typeRef"),
    functionKind: at.attribute("kind") ?? ["Java", "PMML"].find((kind) => kind[0] === vendor?.value[0]),
    parameters: at.each("formalParameter", readItem),
    body: readOperand(at),
  });
}

function readList(at: Cursor): ListExpression {
  const elements = readOperands(at).filter((element) => element !== undefined);
  return at.finish({ kind: "list", typeRef: at.attribute("typeRef"), elements });
}

function readRelation(at: Cursor): Expression {
  const [columns, rows] = [at.each("column", readItem), at.each("row", readList)];
  checkRows(columns, rows);
  return at.finish({ kind: "relation", typeRef: at.attribute("typeRef"), columns, rows });
}

function readChild(at: Cursor): ChildExpression {
  return at.finish({ typeRef: at.attribute("typeRef"), value: readOperand(at) });
}

function readIteration(at: Cursor, kind: "for" | "some" | "every", body: string): Expression {
  const variable = at.attribute("iteratorVariable");
  if (!variable) throw new Malformed(`<${kind}> has no iteratorVariable`);
  return at.finish({
    kind,
    typeRef: at.attribute("typeRef"),
    variable,
    in: at.required("in", readChild),
    body: at.required(body, readChild),
  });
}
