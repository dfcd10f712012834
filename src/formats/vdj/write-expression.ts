// Writes boxed expressions as VDJ. One that VDJ has no place for becomes `unknown`, with its XML in `detail`.
import type {
  AgentDecision,
  CellDetails,
  DecisionTable,
  Element,
  Expression,
  InformationItem,
  Rule,
  TypeSpec,
  UnaryTests,
  UnknownLogic,
} from "../../model/index.ts";
import { carriedText, detailOf } from "../dmn/write-expression.ts";
import { isFeel } from "../namespaces.ts";
import { parseHitPolicy } from "../shape.ts";
import { type Builder, type Json, spellingOf } from "./builder.ts";

export function writeExpression(logic: Expression | undefined, to: Builder): Json | undefined {
  if (!logic) return undefined;
  const obstacle = obstacleIn(logic, to);
  if (obstacle) {
    to.carried(obstacle, 'it is written as XML in "unknown" logic, which only Ruling reads');
    return { kind: "unknown", detail: carriedText(logic) };
  }
  const box = (fields: Json) => to.part(logic, { kind: logic.kind, id: logic.id, type_ref: logic.typeRef, ...fields });
  const all = (elements: Expression[]) => elements.map((each) => writeExpression(each, to));
  switch (logic.kind) {
    case "literalExpression":
      return box({ text: unlessAbsent(logic, "text", logic.text), expression_language: logic.expressionLanguage });
    case "decisionTable":
      return box(tableFields(logic, to));
    case "context":
      return box({
        entries: logic.entries.map((entry) =>
          to.part(entry, { variable: writeItem(entry.variable, to), value: writeExpression(entry.value, to) }),
        ),
      });
    case "invocation":
      return box({
        called: textOf(logic.callee as UnaryTests, to),
        bindings: logic.bindings.map((each) =>
          to.part(each as Element, {
            parameter: writeItem(each.parameter, to),
            value: writeExpression(each.value, to),
          }),
        ),
      });
    case "functionDefinition":
      return box({
        function_kind: logic.functionKind,
        parameters: logic.parameters.map((parameter) => writeItem(parameter, to)),
        body: writeExpression(logic.body, to),
      });
    case "list":
      return box({ elements: all(logic.elements) });
    case "relation":
      for (const row of logic.rows) to.dropped.addExtras(row);
      return box({
        columns: logic.columns.map((column) => writeItem(column, to)),
        rows: logic.rows.map((row) => all(row.elements)),
      });
    case "agentDecision":
      return writeAgent(logic, to);
    default: {
      const { original } = logic as UnknownLogic;
      if (typeof original === "object") return writeExpression(original as DecisionTable, to);
      return box({ detail: unlessAbsent(logic, "detail", detailOf(logic as UnknownLogic)) });
    }
  }
}

/** What an expression itself holds that bears on its answer and that VDJ cannot say. */
function obstacleIn(logic: Expression, to: Builder): string | undefined {
  switch (logic.kind) {
    case "conditional":
    case "filter":
    case "for":
    case "some":
    case "every":
      return `a boxed "${logic.kind}"`;
    case "invocation":
      if (logic.callee?.kind !== "literalExpression") return "an invocation of anything but a name";
      return logic.callee.typeRef ? "the type of an invoked function" : languageIn([logic.callee], to);
    case "functionDefinition":
      return ["FEEL", "Java", "PMML"].includes(logic.functionKind ?? "FEEL") ? undefined : "this kind of function";
    case "decisionTable":
      return obstacleInTable(logic, to);
    case "unknown": {
      const { original } = logic;
      if (typeof original !== "object") return undefined;
      const fits = "kind" in original && !obstacleInTable(original, to) && !original.attributes?.some(isRefusedValue);
      return fits ? undefined : "logic that Ruling cannot read";
    }
    default:
      return undefined;
  }
}

const isRefusedValue = ({ namespace }: { namespace: string }) => namespace === "";

function obstacleInTable({ inputs, outputs, rules }: DecisionTable, to: Builder): string | undefined {
  const isVariable = ({ name, value }: { name: string; value: string }) => name === "inputVariable" && value !== "";
  if (inputs.some(({ attributes }) => attributes?.some(isVariable))) return "a table's input variable";
  if (outputs.some(({ typeRef, defaultValue }) => (defaultValue?.typeRef || typeRef) !== typeRef))
    return "the type of a default output";
  return languageIn(
    [
      ...inputs.flatMap(({ expression, values }) => [expression, values]),
      ...outputs.flatMap(({ values, defaultValue }) => [values, defaultValue]),
      ...rules.flatMap(({ whenDetails = [], thenDetails = [] }) => [...whenDetails, ...thenDetails]),
    ],
    to,
  );
}

export function languageIn(cells: (CellDetails | undefined)[], to: Builder): string | undefined {
  const marked = cells.find(
    (cell) => cell?.expressionLanguage && !(to.isFeelDefault && isFeel(cell.expressionLanguage)),
  );
  return marked && `the language of a cell ("${marked.expressionLanguage}")`;
}

function unlessAbsent(part: Element, key: string, text: string): string | undefined {
  return text === "" && spellingOf(part)[key] === false ? undefined : text;
}

/** An expression or a test where VDJ takes bare text. */
export function textOf(part: UnaryTests | undefined, to: Builder): string | undefined {
  if (part) to.dropped.addDetails(part);
  return part?.text;
}

export function writeItem(item: InformationItem | undefined, to: Builder): Json | undefined {
  return item && to.part(item, { id: item.id, name: item.name, type_ref: item.typeRef, optional: item.optional });
}

function tableFields(table: DecisionTable, to: Builder): Json {
  const orientation = ["Rule-as-Row", "Rule-as-Column", "CrossTable"].find((each) => each === table.orientation);
  if (table.orientation && !orientation) to.dropped.add("orientation");
  if (table.outputLabel) to.dropped.add("output label");
  return {
    ...policyFields(table),
    orientation,
    inputs: table.inputs.map((input) => {
      const { typeRef, ...expression } = input.expression;
      const { id, label, values } = input;
      return to.part(input, {
        id,
        label,
        expression: textOf(expression, to),
        type_ref: typeRef,
        values: textOf(values, to),
      });
    }),
    outputs: table.outputs.map((output) =>
      to.part(output, {
        id: output.id,
        label: output.label,
        name: output.name,
        type_ref: output.typeRef,
        values: textOf(output.values, to),
        default_value: textOf(output.defaultValue, to),
      }),
    ),
    annotations: table.annotations,
    rules: table.rules.map((rule) => writeRule(rule, to)),
  };
}

/** The short spelling that the table came with, while it still says the same. */
function policyFields(table: DecisionTable): Json {
  const { hitPolicy, aggregation } = table;
  const spelling = spellingOf(table);
  const short = /^([UFPACRO]|C[+#<>])$/.exec(String(spelling.hit_policy))?.[0];
  const said = parseHitPolicy(short ?? "");
  if (!short || said.hitPolicy !== hitPolicy || (said.aggregation && !aggregation)) {
    return { hit_policy: hitPolicy, aggregation };
  }
  const isImplied = spelling.aggregation === false && said.aggregation === aggregation;
  return { hit_policy: short, aggregation: isImplied ? undefined : aggregation };
}

function writeRule(rule: Rule, to: Builder): Json {
  const { id, description, when, then, annotations = [], whenDetails = [], thenDetails = [] } = rule;
  for (const cell of [...whenDetails, ...thenDetails]) to.dropped.addDetails(cell);
  return to.part(rule, { id, description, when, then, annotations }, ["when", "then"]);
}

function writeAgent(logic: AgentDecision, to: Builder): Json {
  const { id, typeRef, policy, ...rest } = logic;
  const agent = to.part(rest, {
    prompt_template: logic.promptTemplate,
    input_bindings: logic.bindings.map(({ name, feel }) => ({ name, feel })),
    output_type: logic.outputType && writeTypeSpec(logic.outputType, to),
    validator: logic.validator,
    policy:
      policy &&
      to.part(policy as Element, {
        max_latency: policy.maxLatency,
        max_retries: policy.maxRetries,
        on_failure: policy.onFailure,
        fallback_decision: policy.fallbackDecision,
        session_hint: policy.sessionHint,
      }),
  });
  return to.part({}, { kind: logic.kind, id, type_ref: typeRef, agent });
}

function writeTypeSpec(spec: TypeSpec, to: Builder): Json {
  const part = spec as Element;
  const components = Object.entries(spec.components ?? {}).map(([name, each]) => [name, writeTypeSpec(each, to)]);
  return to.part(part, {
    type_ref: spec.typeRef,
    collection: spec.collection,
    enumeration: spec.enumeration ?? [],
    components: components.length > 0 || spellingOf(part).components ? Object.fromEntries(components) : undefined,
  });
}
