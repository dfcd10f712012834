// Reads boxed expressions from VDJ. One that is malformed becomes unknown logic, and harms nothing around it.
import { isRecord } from "../../feel/host/json.ts";
import type {
  AgentDecision,
  Boxed,
  Expression,
  InformationItem,
  LiteralExpression,
  Rule,
  TypeSpec,
} from "../../model/index.ts";
import { readCarried } from "../dmn/read-expression.ts";
import { checkedTable, checkRows, defined, failureModes, Malformed, oneOf, unknownLogic } from "../shape.ts";
import { type Fields, unlessEmpty, wrongType } from "./fields.ts";

const readers = {
  literalExpression(at, boxed) {
    const text = at.string("text");
    if (text === undefined) at.spell("text", false);
    const expressionLanguage = at.string("expression_language");
    return at.finish({ kind: "literalExpression", ...boxed, text: text ?? "", expressionLanguage }, "text");
  },
  decisionTable: readTable,
  context: (at, boxed) =>
    at.finish(
      {
        kind: "context",
        ...boxed,
        entries: at.objects("entries", (entry) =>
          entry.finish(
            { variable: entry.object("variable", readItem), value: entry.object("value", readExpression) },
            "value",
          ),
        ),
      },
      "entries",
    ),
  invocation: (at, boxed) =>
    at.finish({
      kind: "invocation",
      ...boxed,
      callee: literal(at.required("called")),
      bindings: at.objects("bindings", (binding) => {
        const parameter = binding.object("parameter", readItem) ?? { name: "" };
        return binding.finish({ parameter, value: binding.object("value", readExpression) }, "value");
      }),
    }),
  functionDefinition: (at, boxed) =>
    at.finish(
      {
        kind: "functionDefinition",
        ...boxed,
        functionKind: at.string("function_kind") || undefined,
        parameters: at.objects("parameters", readItem),
        body: at.object("body", readExpression),
      },
      "body",
    ),
  list: (at, boxed) =>
    at.finish({ kind: "list", ...boxed, elements: at.objects("elements", readExpression) }, "elements"),
  relation(at, boxed) {
    const columns = at.objects("columns", readItem);
    const rows = Array.from(at.array("rows"), (row, index) => {
      const path = `${at.pathTo("rows")}[${index}]`;
      if (row !== null && !Array.isArray(row)) throw wrongType(path, "an array", row);
      const elements = Array.from(row ?? [], (cell, column) => readExpression(at.inner(cell, `${path}[${column}]`)));
      return { kind: "list" as const, elements };
    });
    checkRows(columns, rows);
    return at.finish({ kind: "relation", ...boxed, columns, rows }, "rows");
  },
  agentDecision(at, boxed) {
    const agent = at.object("agent", readAgent);
    if (!agent) throw wrongType(at.pathTo("agent"), "an object", undefined);
    return at.finish({ ...boxed, ...agent });
  },
  unknown(at, boxed) {
    const detail = at.string("detail");
    if (detail === undefined) at.spell("detail", false);
    const logic = at.finish({ kind: "unknown", ...boxed, detail: detail ?? "" });
    const carried = readCarried(logic.detail, { ...at.state, depth: 0 });
    return carried && carried.kind !== "unknown" ? { ...boxed, ...carried } : (carried ?? logic);
  },
} satisfies Record<string, (at: Fields, boxed: Boxed) => Expression>;

const kinds = Object.keys(readers) as (keyof typeof readers)[];

export function readExpression(at: Fields): Expression {
  try {
    const kind = oneOf(kinds, at.required("kind"), at.pathTo("kind"));
    if (!kind) throw wrongType(at.pathTo("kind"), "a string", undefined);
    return readers[kind](at, defined({ id: at.string("id"), typeRef: at.type("type_ref") }));
  } catch (error) {
    if (error instanceof Malformed) return unknownLogic(error.message, asJson(at.json));
    throw error;
  }
}

/** An object that the caller built may be circular, or hold what JSON cannot. */
function asJson(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}

export function readItem(at: Fields): InformationItem {
  return at.finish({
    id: at.string("id"),
    name: at.required("name"),
    typeRef: at.type("type_ref"),
    optional: at.boolean("optional"),
  });
}

const literal = (text: string): LiteralExpression => ({ kind: "literalExpression", text });
export const tests = (text: string | undefined) => (text === undefined ? undefined : { text });

function readTable(at: Fields, boxed: Boxed): Expression {
  const [hitPolicy, aggregation] = [at.string("hit_policy"), at.string("aggregation")];
  if (hitPolicy && hitPolicy.length <= 2) {
    at.spell("hit_policy", hitPolicy);
    if (aggregation === undefined && hitPolicy.length === 2) at.spell("aggregation", false);
  }
  const table = at.finish(
    {
      kind: "decisionTable",
      ...boxed,
      orientation: at.string("orientation"),
      inputs: at.objects("inputs", (input) =>
        input.finish({
          id: input.string("id"),
          label: input.string("label"),
          expression: defined({ ...literal(input.required("expression")), typeRef: input.type("type_ref") }),
          values: tests(input.string("values")),
        }),
      ),
      outputs: at.objects("outputs", (output) => {
        const defaultValue = output.string("default_value");
        return output.finish({
          id: output.string("id"),
          label: output.string("label"),
          name: output.string("name"),
          typeRef: output.type("type_ref"),
          values: tests(output.string("values")),
          defaultValue: defaultValue === undefined ? undefined : literal(defaultValue),
        });
      }),
      annotations: at.strings("annotations"),
      rules: Array.from(
        at.array("rules"),
        (rule, index) => plainRule(rule) ?? readRule(at.inner(rule, `${at.pathTo("rules")}[${index}]`)),
      ),
    },
    "rules",
  );
  return checkedTable(table, hitPolicy, aggregation);
}

/** A rule with nothing to report or record has the model's own shape, and only needs copying. */
function plainRule(json: unknown): Rule | undefined {
  if (!isRecord(json) || !isCells(json.when) || !isCells(json.then)) return undefined;
  const rule: Rule = { when: json.when.slice(), then: json.then.slice() };
  for (const key in json) {
    if (key === "when" || key === "then") continue;
    const value = json[key];
    if ((key === "id" || key === "description") && typeof value === "string") rule[key] = value;
    else if (key === "annotations" && isCells(value)) rule.annotations = value.slice();
    else return undefined;
  }
  return rule;
}

function isCells(value: unknown): value is string[] {
  if (!Array.isArray(value)) return false;
  for (let index = 0; index < value.length; index++) if (typeof value[index] !== "string") return false;
  return value.length > 0;
}

function readRule(at: Fields): Rule {
  return at.finish({
    id: at.string("id"),
    description: at.string("description"),
    when: at.strings("when"),
    then: at.strings("then"),
    annotations: unlessEmpty(at.strings("annotations")),
  });
}

function readAgent(at: Fields): AgentDecision {
  return at.finish({
    kind: "agentDecision",
    promptTemplate: at.required("prompt_template"),
    bindings: at.objects("input_bindings", (each) =>
      each.finish({ name: each.required("name"), feel: each.required("feel") }),
    ),
    outputType: at.object("output_type", readTypeSpec),
    validator: at.string("validator"),
    policy: at.object("policy", (policy) =>
      policy.finish({
        maxLatency: policy.string("max_latency"),
        maxRetries: policy.integer("max_retries"),
        onFailure: oneOf(failureModes, policy.string("on_failure"), policy.pathTo("on_failure")),
        fallbackDecision: policy.string("fallback_decision"),
        sessionHint: policy.string("session_hint"),
      }),
    ),
  });
}

function readTypeSpec(at: Fields): TypeSpec {
  const components = at.object("components", (all) =>
    Object.entries(all.json).map(([name, json]) => [name, readTypeSpec(all.inner(json, all.pathTo(name)))] as const),
  );
  if (components?.length === 0) at.spell("components", {});
  return at.finish({
    typeRef: at.type("type_ref"),
    collection: at.boolean("collection"),
    enumeration: unlessEmpty(at.strings("enumeration")),
    components: components?.length ? Object.fromEntries(components) : undefined,
  });
}
