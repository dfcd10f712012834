// What Verdict accepts beyond DMN.
import { expect, test } from "vitest";
import { checkModel } from "../../src/analysis/index.ts";
import { writeDmn } from "../../src/formats/index.ts";
import { loadModel } from "../../src/index.ts";

const literal = (text: string) => ({ kind: "literalExpression", text });
const table = (hit_policy: string, output: object, ...rules: string[][]) => ({
  kind: "decisionTable",
  hit_policy,
  inputs: [{ expression: "net price" }],
  outputs: [output],
  rules: rules.map(([when, then]) => ({ when: [when], then: [then] })),
});

function load(logic: object, options = {}) {
  const required_inputs = ["in_1"];
  const vdj = {
    vdj: "1.0",
    input_data: [{ id: "in_1", name: "net price" }, { name: "other" }],
    business_knowledge_models: [
      {
        name: "Less",
        encapsulated_logic: {
          kind: "functionDefinition",
          parameters: [{ name: "a" }, { name: "b" }],
          body: literal("a - b"),
        },
      },
    ],
    decisions: [
      { name: "Band", required_inputs, logic: table("F", { name: "price band" }, ["-", '"low"']) },
      { name: "Tax", variable: { name: "vat" }, required_inputs, logic: literal("net price / 5") },
      { name: "Middle", required_decisions: ["Tax", "Band"], logic: literal("[vat, Band]") },
      { name: "D", required_decisions: ["Middle"], logic },
    ],
    decision_services: [{ name: "Both", output_decisions: ["Tax", "Band"], input_data: required_inputs }],
  };
  return loadModel(JSON.stringify(vdj), options);
}

const invocation = { kind: "invocation", called: "Less", bindings: [{ value: literal("5") }, { value: literal("3") }] };

test.each([
  ["an input that is read through a required decision", literal("net price + 1"), 11],
  ["a decision that is required through another", literal("vat"), 2],
  ["a table by its one output's name", literal("price band"), "low"],
  [
    "a service that is not required, with its outputs by their variables",
    literal("Both(5)"),
    { vat: 1, "price band": "low" },
  ],
  ["bindings by position", invocation, 2],
  ["RULE ORDER with no hit", table("R", {}, ["> 10", "1"]), []],
  ["OUTPUT ORDER with no hit", table("O", { values: "[2, 1]" }, ["> 10", "1"]), []],
  ["values as a list", table("O", { values: "[2, 1]" }, ["-", "1"], ["-", "2"]), [2, 1]],
])("%s, also as XML and with the input given by its id", (_, logic, expected) => {
  const model = load(logic);
  for (const each of [model, loadModel(writeDmn(model.definitions))])
    for (const inputs of [{ "net price": 10 }, { in_1: 10 }])
      expect(each.evaluate(inputs, { decision: "D" })).toEqual({ outputs: { D: expected }, diagnostics: [] });
});

test("what no requirement leads to stays unknown, and so does all of this in standard DMN", () => {
  expect(load(literal("other")).diagnostics).toMatchObject([{ code: "unknown-name" }]);
  expect(load(literal("vat"), { dialect: "standard" }).diagnostics).toMatchObject([{ code: "unknown-name" }]);
});

test("check notes a requirement that is used and not declared", () => {
  const { notes, findings } = checkModel(load(literal("net price")));
  expect(notes).toMatchObject([
    { kind: "undeclared-requirement", decision: "D", message: expect.stringMatching(/net price/) },
  ]);
  expect(findings.filter(({ decision }) => decision === "D")).toEqual([]);
});
