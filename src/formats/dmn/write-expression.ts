// Writes boxed expressions as DMN XML. One that the version has no place for travels behind a stand-in.
import type {
  AgentDecision,
  Boxed,
  CellDetails,
  ChildExpression,
  DecisionTable,
  Expression,
  FunctionDefinition,
  InformationItem,
  ListExpression,
  Rule,
  TypeSpec,
  UnaryTests,
  UnknownLogic,
  XmlElement,
} from "../../model/index.ts";
import { VERDICT, XML } from "../namespaces.ts";
import { STAND_IN } from "../shape.ts";
import { attributesOf, type Content, element, type LongElement, type Values, xmlText } from "../xml-writer.ts";
import { Builder, ruling } from "./builder.ts";

export const verdict = { namespace: VERDICT, prefix: "verdict" };

export function writeExpression(logic: Expression | undefined, to: Builder): XmlElement | undefined {
  if (!logic) return undefined;
  const box = (values: Values, ...content: Content[]) =>
    to.leaf(logic.kind, logic, { typeRef: logic.typeRef, ...values }, content);
  const child = (name: string, part: ChildExpression) =>
    to.leaf(name, part, { typeRef: part.typeRef }, [required(part.value, to)]);
  if (/^(conditional|filter|for|some|every)$/.test(logic.kind) && !to.has("1.4")) {
    return standIn(logic, `a boxed "${logic.kind}"`, to);
  }
  switch (logic.kind) {
    case "literalExpression":
      return writeText(logic.kind, logic, to);
    case "decisionTable":
      return writeTable(logic, to);
    case "functionDefinition":
      return writeFunction(logic.kind, logic, to);
    case "list":
      return writeList(logic.kind, logic, to);
    case "context": {
      const entries = logic.entries.map((entry) =>
        to.leaf("contextEntry", entry, {}, [writeItem("variable", entry.variable, to), required(entry.value, to)]),
      );
      return box({}, entries);
    }
    case "invocation": {
      const bindings = logic.bindings.map((binding) =>
        to.leaf("binding", binding as Boxed, {}, [
          writeItem("parameter", binding.parameter, to),
          writeExpression(binding.value, to),
        ]),
      );
      return box({}, writeExpression(logic.callee, to), bindings);
    }
    case "relation": {
      const columns = logic.columns.map((column) => writeItem("column", column, to));
      const rows = logic.rows.map((row) => writeList("row", row, to));
      return box({}, columns, rows);
    }
    case "conditional":
      return box({}, child("if", logic.if), child("then", logic.then), child("else", logic.else));
    case "filter":
      return box({}, child("in", logic.in), child("match", logic.match));
    case "for":
    case "some":
    case "every": {
      const body = logic.kind === "for" ? "return" : "satisfies";
      return box({ iteratorVariable: logic.variable }, child("in", logic.in), child(body, logic.body));
    }
    case "agentDecision":
      return to.isPrivate ? writeAgent(logic, to) : standIn(logic, "an agent decision inside other logic", to);
    case "unknown":
      return writeUnknown(logic, to);
  }
}

/** The XML of an expression on its own, to travel as text. */
export function carriedText(logic: Expression): string {
  const to = new Builder("1.5");
  to.isPrivate = true;
  return xmlText(writeExpression(logic, to)!);
}

/** What VDJ's `detail` holds for logic that has no XML. */
export function detailOf({ detail, original }: UnknownLogic): string {
  return typeof original === "string" ? `${detail}: ${original}` : detail;
}

function standIn(logic: Expression, what: string, to: Builder): XmlElement {
  to.carried(what);
  return behindStandIn({}, carriedText(logic), to);
}

function behindStandIn(box: Boxed, text: string, to: Builder): XmlElement {
  const extensions = [element(ruling, "logic", {}, text)];
  return to.leaf("literalExpression", box, { typeRef: box.typeRef }, [to.text("text", STAND_IN)], { extensions });
}

function writeUnknown(logic: UnknownLogic, to: Builder): XmlElement {
  const { original } = logic;
  if (typeof original !== "object") return behindStandIn(logic, detailOf(logic), to);
  if (!("kind" in original)) return to.kept([original])[0];
  const isValidDmn =
    original.outputs.length > 0 &&
    original.rules.every(({ then }) => then.length > 0) &&
    !original.attributes?.some(({ namespace }) => !namespace);
  return isValidDmn || to.isPrivate ? writeTable(original, to) : standIn(logic, "this malformed table", to);
}

/** DMN requires an expression in places where a model may have none. */
function required(logic: Expression | undefined, to: Builder): XmlElement {
  return writeExpression(logic, to) ?? to.part("literalExpression", {}, {}, [], { ruling: { absent: true } });
}

export function writeItem(name: string, item: InformationItem | undefined, to: Builder): XmlElement | undefined {
  if (!item) return undefined;
  return to.leaf(name, item, { name: item.name, typeRef: item.typeRef }, [], { ruling: { optional: item.optional } });
}

export function writeText(name: string, part: UnaryTests | undefined, to: Builder): XmlElement | undefined {
  return part && writeCell(name, part.text, part, to);
}

function writeCell(name: string, text: string, details: CellDetails | undefined, to: Builder): XmlElement {
  if (!details) return to.plain(name, undefined, to.text("text", text));
  const values = { typeRef: details.typeRef, expressionLanguage: to.language(details.expressionLanguage) };
  return to.leaf(name, details, values, [to.text("text", text)]);
}

export function writeFunction(name: string, logic: FunctionDefinition, to: Builder): XmlElement {
  return to.leaf(name, logic, { typeRef: logic.typeRef, kind: logic.functionKind }, [
    logic.parameters.map((parameter) => writeItem("formalParameter", parameter, to)),
    writeExpression(logic.body, to),
  ]);
}

function writeList(name: string, list: ListExpression, to: Builder): XmlElement {
  return to.leaf(name, list, { typeRef: list.typeRef }, [list.elements.map((each) => writeExpression(each, to))]);
}

function writeTable(table: DecisionTable, to: Builder): LongElement {
  const { typeRef, hitPolicy, aggregation, orientation: preferredOrientation, outputLabel } = table;
  const xml = to.part("decisionTable", table, { typeRef, hitPolicy, aggregation, preferredOrientation, outputLabel }, [
    table.inputs.map((input) =>
      to.leaf("input", input, {}, [
        writeText("inputExpression", input.expression, to),
        writeText("inputValues", input.values, to),
      ]),
    ),
    table.outputs.map((output) =>
      to.leaf("output", output, { name: output.name, typeRef: output.typeRef }, [
        writeText("outputValues", output.values, to),
        writeText("defaultOutputEntry", output.defaultValue, to),
      ]),
    ),
    table.annotations.map((name) => to.plain("annotation", { name })),
  ]);
  function* rules() {
    for (const rule of table.rules) {
      const written = writeRule(rule, to);
      to.settleLate(written);
      yield written;
    }
  }
  return table.rules.length > 0 ? { ...xml, later: rules() } : xml;
}

function writeRule(rule: Rule, to: Builder): XmlElement {
  return to.leaf("rule", rule, {}, [
    rule.when.map((text, index) => writeCell("inputEntry", text, rule.whenDetails?.[index], to)),
    rule.then.map((text, index) => writeCell("outputEntry", text, rule.thenDetails?.[index], to)),
    rule.annotations?.map((text) => to.plain("annotationEntry", {}, to.text("text", text))),
  ]);
}

export function writeAgent(agent: AgentDecision, to: Builder): XmlElement {
  const { outputType, validator, policy } = agent;
  const content = [
    exactText("promptTemplate", agent.promptTemplate),
    agent.bindings.map(({ name, feel }) => element(verdict, "inputBinding", { name, feel })),
    outputType && writeTypeSpec("outputType", undefined, outputType, to),
    validator !== undefined && element(verdict, "validator", { feel: validator }),
    policy && to.leaf("policy", policy as Boxed, policyValues(policy), [], { home: verdict }),
  ];
  return to.leaf("agentDecision", agent, { typeRef: agent.typeRef }, content, { home: verdict });
}

function policyValues(policy: NonNullable<AgentDecision["policy"]>): Values {
  const { maxLatency, maxRetries, onFailure, fallbackDecision, sessionHint } = policy;
  return { maxLatency, maxRetries, onFailure, fallbackDecision, sessionHint };
}

function writeTypeSpec(tag: string, name: string | undefined, spec: TypeSpec, to: Builder): XmlElement {
  const values = spec.enumeration?.map((value) => exactText("value", value));
  const content = [
    values && element(verdict, "enumeration", {}, values),
    Object.entries(spec.components ?? {}).map(([key, component]) => writeTypeSpec("component", key, component, to)),
  ];
  return to.leaf(tag, spec as Boxed, { name, typeRef: spec.typeRef, isCollection: spec.collection }, content, {
    home: verdict,
  });
}

/** Readers trim the texts of an agent decision, unless they are told not to. */
function exactText(name: string, text: string): XmlElement {
  const xml = element(verdict, name, {}, text);
  if (text !== text.trim()) xml.attributes = attributesOf({ space: "preserve" }, { namespace: XML, prefix: "xml" });
  return xml;
}
