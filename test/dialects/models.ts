// Builds small models as other tools write them.
import { loadModel } from "../../src/index.ts";

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** A text may open with its language, as in `[juel] a == b`. */
function text(tag: string, written: string, attributes = "") {
  const [, language, body] = /^(?:\[([a-z]{4,})\] )?(.*)$/s.exec(written);
  return `<${tag} ${language ? `expressionLanguage="${language}"` : ""} ${attributes}><text>${escaped(body)}</text></${tag}>`;
}

export const literal = (written: string) => text("literalExpression", written);

/** An input is `expression:type:inputVariable`, and an output `name:type:default`. */
export function table(inputs: string[], outputs: string[], rules: string[][], policy = "UNIQUE") {
  const [hitPolicy, aggregation] = policy.split("+");
  const attribute = (name: string, value?: string) => (value ? `${name}="${value}"` : "");
  const input = ([expression, type, variable]: string[]) =>
    `<input ${attribute("camunda:inputVariable", variable)}>${text("inputExpression", expression, attribute("typeRef", type))}</input>`;
  const output = ([name, type, fallback]: string[]) =>
    `<output ${attribute("name", name)} ${attribute("typeRef", type)}>${fallback ? text("defaultOutputEntry", fallback) : ""}</output>`;
  const rule = (cells: string[]) =>
    `<rule>${cells.map((cell, column) => text(column < inputs.length ? "inputEntry" : "outputEntry", cell)).join("")}</rule>`;
  const parts = [
    ...inputs.map((each) => input(each.split(":"))),
    ...outputs.map((each) => output(each.split(":"))),
    ...rules.map(rule),
  ];
  return `<decisionTable hitPolicy="${hitPolicy}" ${attribute("aggregation", aggregation)}>${parts.join("")}</decisionTable>`;
}

/** The decision's name is its id in capitals. `variable` is `name:type`. */
export function decision(id: string, logic: string, { requires = [], variable = "" } = {}) {
  const [name, type] = variable.split(":");
  const requirements = requires.map(
    (each) => `<informationRequirement><requiredDecision href="#${each}"/></informationRequirement>`,
  );
  const declared = name ? `<variable name="${name}" ${type ? `typeRef="${type}"` : ""}/>` : "";
  return `<decision id="${id}" name="${id.toUpperCase()}">${declared}${requirements.join("")}${logic}</decision>`;
}

const CAMUNDA = 'namespace="http://camunda.org/schema/1.0/dmn"';
const platform = (name: string) =>
  `${CAMUNDA} xmlns:modeler="http://camunda.org/schema/modeler/1.0" modeler:executionPlatform="${name}"`;

const markers = {
  7: platform("Camunda Platform"),
  8: platform("Camunda Cloud"),
  unmarked: CAMUNDA,
  flowable: 'namespace="http://www.flowable.org/dmn" xmlns:flowable="http://flowable.org/dmn"',
  signavio: 'namespace="urn:m" xmlns:sigExt="http://www.signavio.com/schema/dmn/1.1/"',
  kie: 'namespace="https://kiegroup.org/dmn/_1"',
  standard: 'namespace="urn:m"',
};

export type Tool = keyof typeof markers;

export function xml(tool: Tool, ...elements: string[]) {
  const body = elements.join("");
  const prefix = body.includes("camunda:") ? 'xmlns:camunda="http://camunda.org/schema/1.0/dmn"' : "";
  return `<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" id="m" name="M" ${markers[tool]} ${prefix}>${body}</definitions>`;
}

export const load = (tool: Tool, ...elements: string[]) => loadModel(xml(tool, ...elements));

/** The value of the decision `d` and the codes of its diagnostics. A traced evaluation must give the same. */
export function answer(model, inputs = {}) {
  const [plain, traced] = [false, true].map((trace) => {
    const { outputs, diagnostics } = model.evaluate(inputs, { decision: "d", trace });
    return [outputs.D, ...diagnostics.map(({ code }) => code)];
  });
  if (JSON.stringify(plain) !== JSON.stringify(traced)) throw new Error(JSON.stringify({ plain, traced }));
  return plain;
}

export const answerOf = (tool: Tool, logic: string, inputs = {}) => answer(load(tool, decision("d", logic)), inputs);
