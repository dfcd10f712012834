// Properties that one run of the engine shows to be false, where the encoding could easily miss that run.
import { expect, test } from "vitest";
import "../../src/zen.ts";
import { hasErrors, loadModel } from "../../src/index.ts";
import { NO_FAILURE, verifyModel } from "../../src/verify/index.ts";
import { modelOf } from "./support.ts";

const verdictOf = async (model, property) => (await verifyModel(model, [property], { timeout: 5 })).properties[0];

const tableOn = (type, column, policy, cells) => ({
  vdj: "1.0",
  id: "table",
  input_data: [{ id: "x", name: "x", variable: { name: "x", type_ref: type } }],
  decisions: [
    {
      id: "D",
      name: "D",
      required_inputs: ["x"],
      logic: {
        kind: "decisionTable",
        hit_policy: policy,
        inputs: [{ expression: "x", type_ref: column }],
        outputs: [{ name: "D" }],
        rules: cells.map((cell) => ({ when: [cell], then: ["1"] })),
      },
    },
  ],
});

test.each([
  ['if get value(A, "vip") = true then 50 else 0', "D = 0"],
  ['if get value(A, "vip") = true then 50 else 0', "independent of(D, A)"],
  ["count(get entries(A)) * 50", "D = 0"],
  ['if context put(A, "b", 1).vip = true then 50 else 0', "D = 0"],
])("a field that only %s reads is not taken to be absent in %s", async (logic, property) => {
  const model = modelOf(["A | Any"], { D: logic });
  expect(model.evaluate({ A: { vip: true } }).outputs.D).toBe(50);
  expect((await verdictOf(model, property)).holds).not.toBe(true);
});

test("nor is one that a GoRules graph reads from an earlier node's result", async () => {
  const computing = (key, value) => ({
    type: "expressionNode",
    content: { passThrough: true, expressions: [{ id: key, key, value }] },
  });
  const nodes = [
    { type: "inputNode" },
    computing("isMember", "customer.member == true"),
    computing("copy", "customer"),
    computing("fee", "copy.vip == true ? 0 : 5"),
    { type: "outputNode" },
  ].map((node, at) => ({ id: `n${at}`, name: `n${at}`, ...node }));
  const edges = nodes.slice(1).map(({ id }, at) => ({ id: `e${at}`, sourceId: `n${at}`, targetId: id }));
  const model = loadModel({ nodes, edges });
  expect(model.evaluate({ customer: { member: true, vip: true } }).outputs.result.fee).toBe(0);
  expect((await verdictOf(model, "result.fee = 5")).holds).not.toBe(true);
});

test("KIE tolerates a mismatch in a table's sum, but not in its column", async () => {
  const model = loadModel(tableOn("string", undefined, "C+", ["> 1"]), { dialect: "kie" });
  expect((await verdictOf(model, NO_FAILURE)).holds).toBe(false);
});

test("a proof says where a column makes an input with no type whole", async () => {
  const model = loadModel(tableOn(undefined, "integer", "UNIQUE", ["<= 1", ">= 2"]));
  expect(await verdictOf(model, "D = 1")).toMatchObject({
    holds: true,
    assumptions: ["x has no type, and is taken to be a whole number."],
  });
});

test("an `or` does not cover an error in an imported Camunda model", async () => {
  const definitions = (name, marker, body) =>
    `<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="${name}" namespace="urn:${name}" ${marker}>${body}</definitions>`;
  const library = definitions(
    "library",
    'xmlns:modeler="http://camunda.org/schema/modeler/1.0" modeler:executionPlatform="Camunda Cloud"',
    `<decision id="A" name="A"><variable name="A"/>
      <literalExpression><text>assert(true, false)</text></literalExpression></decision>`,
  );
  const main = definitions(
    "main",
    "",
    `<import name="lib" namespace="urn:library" importType="https://www.omg.org/spec/DMN/20191111/MODEL/"/>
    <decision id="D" name="D"><variable name="D"/>
      <informationRequirement><requiredDecision href="urn:library#A"/></informationRequirement>
      <literalExpression><text>lib.A or true</text></literalExpression></decision>`,
  );
  const model = loadModel(main, { imports: [library] });
  expect([model.diagnostics, model.evaluate({}).diagnostics].map(hasErrors)).toEqual([false, true]);
  expect((await verdictOf(model, "D")).holds).toBe(false);
});
