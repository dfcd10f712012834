// A diagnostic's line and column in each text format.
import { expect, test } from "vitest";
import { locate, readModel, writeDmn, writeMarkdown, writeVdj } from "../../src/formats/index.ts";
import { loadModel } from "../../src/index.ts";
import { decision, dmn, thrown, vdj } from "./models.ts";

const literal = (text: string) => ({ kind: "literalExpression", text });
const table = (cell: string, result: string) => ({
  kind: "decisionTable",
  inputs: [{ expression: "1" }, { expression: "X" }],
  outputs: [{ name: "Y" }],
  rules: [
    { when: ["1", "1"], then: ["1"] },
    { when: ["2", cell], then: [result] },
  ],
});
const inContext = (value: object) => ({
  kind: "context",
  entries: [
    { variable: { name: "a" }, value: literal("1") },
    { variable: { name: "a.b" }, value },
  ],
});

/** The rest of the line on which the first diagnostic stands. */
function textAt(text: string, diagnostics): string {
  const [{ location }] = locate(diagnostics, text);
  return text.split(/\r?\n/)[location.line - 1].slice(location.character - 1);
}

const logics = [
  ["an expression", literal("1 + oops")],
  ["an input cell", table("oops", "2")],
  ["an output cell", table("2", "oops")],
  ["a context's entry", inContext(literal("2 * oops"))],
  ["a table in a context", inContext(table("oops", "2"))],
  ["a function's body", inContext({ kind: "functionDefinition", parameters: [], body: literal("[oops]") })],
  [
    "a relation",
    { kind: "relation", columns: [{ name: "p" }, { name: "q" }], rows: [[literal("1"), literal("oops")]] },
  ],
];

test.each(logics)("an unknown name is found in %s", (_, logic) => {
  const model = readModel({
    vdj: "1.0",
    input_data: [{ name: "X" }],
    decisions: [{ name: "D", required_inputs: JSON.stringify(logic).includes('"X"') ? ["X"] : [], logic }],
  });
  for (const write of [writeDmn, writeVdj, writeMarkdown]) {
    for (const text of [write(model), write(model).replaceAll("\n", "\r\n")])
      expect(textAt(text, loadModel(text).diagnostics)).toMatch(/^(?:feel: )?oops/);
  }
});

test.each([
  [JSON.stringify(vdj({ ...literal("1"), colour: 1 }), null, 2), '"colour"'],
  [`\n ${dmn(`\n${decision("", "A")}\n <inputData name="I" colour="1"/>`)}`, "<inputData"],
])("a reader's own diagnostic is found (%#)", (text, start) => {
  expect(textAt(text, loadModel(text).diagnostics).startsWith(start)).toBe(true);
});

test("a syntax error is found", () => {
  const text = '{\n  "vdj": "1.0",\n  oops\n}';
  expect(textAt(text, [thrown(() => loadModel(text))])).toBe("oops");
});

test("a diagnostic of another file stays as it is", () => {
  const found = [{ message: "", location: { file: "other.dmn", decision: "D" } }];
  expect(locate(found, dmn(decision("")), { file: "m.dmn" })).toEqual(found);
});
