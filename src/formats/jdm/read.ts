// Reads a GoRules JDM file. Its expressions stay in Zen's language, and the Zen dialect gives the graph its meaning.

import { RulingError } from "../../diagnostics/index.ts";
import { isRecord } from "../../feel/host/json.ts";
import { quote } from "../../feel/values/print.ts";
import { namespaceOfFile } from "../../model/imports.ts";
import type { Decision, Definitions, Expression, InputData, LiteralExpression, Rule } from "../../model/index.ts";
import { jdmAttributes, RESULT, ZEN } from "../../model/jdm.ts";
import { noRequirements } from "../shape.ts";
import { placeIn } from "../source.ts";

type Json = Record<string, unknown>;

/** A policy has blocks where a graph has nodes. */
export const isJdm = (json: unknown): json is Json =>
  isRecord(json) && !("decisions" in json) && ("nodes" in json || "blocks" in json);

/** An object of the file, and the way to it. */
class Part {
  readonly json: Json;
  private readonly path: string;
  private readonly file: string | undefined;

  constructor(json: unknown, path: string, file: string | undefined) {
    this.path = path;
    this.file = file;
    if (!isRecord(json)) throw this.malformed("", "must be an object");
    this.json = json;
  }

  malformed(key: string, problem: string): RulingError {
    const message = `the JDM file's ${(this.path + key).replace(/\.$/, "")} ${problem}`;
    return new RulingError("malformed-model", message, placeIn(this.file));
  }

  text(key: string): string {
    const value = (Object.hasOwn(this.json, key) ? this.json[key] : undefined) ?? "";
    if (typeof value !== "string") throw this.malformed(key, "must be a string");
    return value;
  }

  /** The first choice is the default. */
  choice(key: string, ...choices: (string | boolean)[]): string | boolean {
    const value = (this.json[key] ?? choices[0]) as string;
    if (!choices.includes(value)) throw this.malformed(key, `must be ${choices.join(" or ")}`);
    return value;
  }

  part(key: string): Part {
    return new Part(this.json[key] ?? {}, `${this.path}${key}.`, this.file);
  }

  list(key: string): Part[] {
    const items = this.json[key];
    if (!Array.isArray(items)) throw this.malformed(key, "must be a list");
    return items.map((item, index) => new Part(item, `${this.path}${key}[${index}].`, this.file));
  }
}

const literal = (text: string): LiteralExpression => ({ kind: "literalExpression", text });

/** A lone dash matches anything in DMN, and nothing in Zen, which cannot parse it. */
const cell = (text: string): string => (text.trim() === "-" ? "(-)" : text);

function table(content: Part, inputs: Part[], outputs: Part[], rules: Rule[]): Expression {
  return {
    kind: "decisionTable",
    hitPolicy: content.choice("hitPolicy", "first", "collect") === "first" ? "FIRST" : "COLLECT",
    inputs: inputs.map((input) => ({ label: input.text("name"), expression: literal(input.text("field").trim()) })),
    outputs: outputs.map((output) => ({ label: output.text("name"), name: output.text("field").trim() })),
    annotations: [],
    rules,
  };
}

function logicOf(node: Part): Expression {
  const type = node.text("type");
  const name = quote(node.text("name"));
  if (type === "functionNode")
    return { kind: "unknown", detail: `the node ${name} is JavaScript, which Ruling does not run` };
  const content = node.part("content");
  switch (type) {
    case "decisionTableNode": {
      const [inputs, outputs] = [content.list("inputs"), content.list("outputs")];
      const [when, then] = [inputs, outputs].map((columns) => columns.map((column) => column.text("id")));
      const rules = content.list("rules").map((rule) => ({
        ...(rule.text("_description") && { description: rule.text("_description") }),
        when: when.map((id) => cell(rule.text(id))),
        then: then.map((id) => cell(rule.text(id))),
      }));
      return table(content, inputs, outputs, rules);
    }
    case "switchNode": {
      // Unlike a table's cell, a condition of only spaces is never true.
      const rules = content.list("statements").map((statement, index) => ({
        when: [cell(statement.text("condition").replace(/^\s+$/, "false"))],
        then: [`${index + 1}`],
      }));
      const column = (json: Json): Part[] => [new Part(json, "", undefined)];
      return table(content, column({ name: "condition" }), column({ field: "statement" }), rules);
    }
    case "expressionNode": {
      const used = content.list("expressions").filter((each) => each.text("key") && each.text("value"));
      const entries = used.map((each) => ({
        variable: { name: each.text("key") },
        value: literal(each.text("value")),
      }));
      return { kind: "context", entries };
    }
    case "outputNode":
    case "decisionNode":
      return literal("$root");
    default:
      return { kind: "unknown", detail: `the node ${name} has the type ${quote(type)}, which Ruling does not run` };
  }
}

function settingsOf(node: Part): Decision["attributes"] {
  const type = node.text("type");
  if (type === "functionNode") return jdmAttributes({ type });
  const content = node.part("content");
  const { schema } = content.json;
  return jdmAttributes({
    type,
    passThrough: content.choice("passThrough", false, true) ? "true" : undefined,
    inputField: content.text("inputField").trim(),
    outputPath: content.text("outputPath").trim(),
    executionMode: content.choice("executionMode", "single", "loop") === "loop" ? "loop" : undefined,
    schema: isRecord(schema) ? JSON.stringify(schema) : content.text("schema"),
    key: type === "decisionNode" ? content.text("key") : undefined,
  });
}

const decision = (element: InputData, logic: Expression): Decision => ({
  ...element,
  logic,
  ...noRequirements(),
});

/** Throws a `RulingError` where Zen, too, would refuse the whole file. */
export function readJdm(json: Json, file: string | undefined): Definitions {
  if (!("nodes" in json)) {
    const message = "this is a GoRules policy, and Ruling reads only JDM's decision graphs";
    throw new RulingError("not-a-model", message, placeIn(file));
  }
  const graph = new Part(json, "", file);
  const names = new Set([RESULT]);
  const nodes = new Map<string, { node: Part; element: InputData | Decision }>();
  for (const node of graph.list("nodes")) {
    const id = node.text("id");
    if (nodes.has(id)) throw node.malformed("id", `is ${quote(id)}, as is that of an earlier node`);
    // Nodes may share a name, and decisions may not.
    const label = node.text("name");
    let name = label || node.text("type");
    if (names.has(name)) name = `${name} (node ${nodes.size + 1})`;
    while (names.has(name)) name += "'";
    names.add(name);
    const element = { id: name, name, ...(name !== label && { label }), attributes: settingsOf(node) };
    nodes.set(id, { node, element: node.text("type") === "inputNode" ? element : decision(element, logicOf(node)) });
  }
  const elements = [...nodes.values()].map(({ element }) => element);
  const inputData = elements.filter((element) => !("logic" in element));
  if (inputData.length !== 1) throw graph.malformed("nodes", `must hold one input node, not ${inputData.length}`);

  const ends = new Set(elements);
  for (const [index, edge] of graph.list("edges").entries()) {
    const [source, target] = ["sourceId", "targetId"].map((key) => {
      const found = nodes.get(edge.text(key));
      if (!found) throw edge.malformed(key, `is ${quote(edge.text(key))}, which is the id of no node`);
      return found;
    });
    if (!("requiredInputs" in target.element)) throw edge.malformed("targetId", "is that of the input node");
    const statements = source.node.text("type") === "switchNode" ? source.node.part("content").list("statements") : [];
    const statement = statements.findIndex((each) => each.text("id") === edge.text("sourceHandle")) + 1;
    const attributes = jdmAttributes({ edge: `${index + 1}`, statement: statement ? `${statement}` : undefined });
    const { requiredInputs, requiredDecisions } = target.element;
    ("logic" in source.element ? requiredDecisions : requiredInputs).push({ target: source.element.id, attributes });
    ends.delete(source.element);
  }

  const decisions = elements.filter((element) => "requiredInputs" in element);
  const result = decision({ id: RESULT, name: RESULT, attributes: jdmAttributes({ type: RESULT }) }, literal("$root"));
  for (const end of ends) ("logic" in end ? result.requiredDecisions : result.requiredInputs).push({ target: end.id });
  const calls = [...nodes.values()].filter(({ node }) => node.text("type") === "decisionNode");
  const keys = new Set(calls.map(({ node }) => node.part("content").text("key")));
  return {
    // The format has no place for a name.
    name: file?.replace(/^.*[\\/]|\.\w+$/g, "") || "JDM graph",
    expressionLanguage: ZEN,
    imports: [...keys].map((key) => ({ name: key, namespace: namespaceOfFile(key), locationUri: key })),
    itemDefinitions: [],
    inputData,
    decisions: [...decisions, result],
    knowledgeModels: [],
    decisionServices: [],
    knowledgeSources: [],
  };
}
