// Properties that one run of the engine shows to be false, where the encoding could easily miss that run.
import { describe, expect, test } from "vitest";
import { checkModel, diffModels } from "../../src/analysis/index.ts";
import { hasErrors, loadModel } from "../../src/index.ts";
import { completeCheck, completeDiff, NO_FAILURE, verifyModel } from "../../src/verify/index.ts";
import { modelOf, table } from "./support.ts";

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
])("a field that only %s reads is not taken to be absent in %s", async (logic, property) => {
  const model = modelOf(["A | Any"], { D: logic });
  expect(model.evaluate({ A: { vip: true } }).outputs.D).toBe(50);
  expect((await verdictOf(model, property)).holds).not.toBe(true);
});

test.each([
  [["A.x | number", "B.x | number"], "A.x = B.x and A != B", { A: { x: 1, y: 2 }, B: { x: 1 } }],
  [["A | Any", "B | Any"], "A.x > 0 and B.y > 0 and A = B", { A: { x: 1, y: 2 }, B: { x: 1, y: 2 } }],
])("with %j, fields that the model does not name may make %s true", async (inputs, logic, example) => {
  const model = modelOf(inputs, { D: logic });
  expect(model.evaluate(example).outputs.D).toBe(true);
  expect((await verdictOf(model, "not(D)")).holds).not.toBe(true);
});

test("under KIE, a sum that is no number makes the whole result null", async () => {
  const source = tableOn("number", undefined, "C+", ["= 4.37"]);
  Object.assign(source.decisions[0].logic, {
    outputs: [{ name: "a" }, { name: "b" }],
    rules: [
      { when: ["> 4.37"], then: ["1", "1"] },
      { when: ["< 4.38"], then: ["1", "if x * 2 = 8.75 then true else 1"] },
    ],
  });
  const model = loadModel(source, { dialect: "kie" });
  expect(model.evaluate({ x: 4.375 }).outputs.D).toBe(null);
  expect(await verdictOf(model, "D != null")).toMatchObject({ holds: false, example: { x: 4.375 } });
});

test("equal cells that call a host's function may differ from rule to rule", async () => {
  const source = tableOn("number", undefined, "C#", ["? < draw(1)", "? < draw(1)"]);
  let calls = 0;
  const model = loadModel(source, { functions: { draw: (_) => (calls++ % 2) * 9 } });
  expect(model.evaluate({ x: 4.375 }).outputs.D).toBe(1);
  const property = { property: "x * 2 != 8.75 or D != 1", assume: "D >= 0" };
  expect((await verdictOf(model, property)).holds).not.toBe(true);
});

test("one overlap that the solver finds does not settle the other rules of its table", async () => {
  const rules = table("UNIQUE", "S | out: D", "<= 777 | 1", "[777..5000) | 2", "[5000..9001] | 3", ">= 9001 | 4");
  const model = modelOf(["x | integer | [0..100000]"], { S: "modulo(x * 7919, 100003)", D: rules });
  const { findings, proved } = await completeCheck(model, checkModel(model, { kinds: ["overlap"] }));
  expect(findings.map(({ kind }) => kind)).toEqual(["overlap"]);
  expect(proved).toBe(false);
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

// With a number or a local time in its place these fail on every input, which must not pass for a proof.
describe.each([
  ["times with an offset", ["t | date and time"], 't - @"2031-03-17T00:00:00Z"'],
  ["dates with no type", ["t | Any", "u | Any"], "t - u"],
])("a model that is meant for %s", (_, inputs, span) => {
  test("is not called equivalent to one with another limit", async () => {
    const [old, next] = ["P300DT1S", "P300DT2S"].map((limit) =>
      modelOf(inputs, { D: `(${span}) * 7 = @"${limit}" * 7` }),
    );
    expect((await completeDiff(old, next, diffModels(old, next), { timeout: 2 })).equivalent).not.toBe(true);
  });

  test("is not called checked, and its rules are not called useless", async () => {
    const rules = table("FIRST", "Span | out: D", '< @"P2100DT7S" | 1', '> @"P2100DT7S" | 2');
    const model = modelOf(inputs, { Span: `(${span}) * 7`, D: rules });
    const { findings, proved } = await completeCheck(model, checkModel(model), { timeout: 2 });
    expect(proved).toBe(false);
    expect(findings.map(({ kind }) => kind)).not.toContain("unreachable");
  });
});

describe("a proof that counts on short numbers needs an input that is short", () => {
  test.each([
    ["x | number", "x > 1e40", "x + 1 > x"],
    ["x | number", "x < -1e40", "x + 1 > x"],
    ["x | integer", "x > 1e40", "x + 1 > x"],
    ["x | number", "x > 0 and x < 1e-40", "x + 1 > 1"],
    ["x | number | (0..1e-40)", "true", "x + 1 != 1"],
    ["x | number | >= 1e13", "true", "x + 1 > x"],
  ])("%s, assuming %s, does not prove %s", async (input, assume, property) => {
    expect((await verdictOf(modelOf([input], { D: "x" }), { property, assume })).holds).not.toBe(true);
  });

  test("nor does it bound an extreme", async () => {
    const model = modelOf(["x | number"], { D: "x + 1 - x" });
    const { extremes } = await verifyModel(model, [], { lowest: "D", assume: "x > 1e40", timeout: 5 });
    expect(extremes).not.toMatchObject([{ value: 1, proved: true }]);
  });

  test.each([
    ["x | number", "id > 1e40"],
    ["x | number", "x > 1e9 and x < 1000000000.00001"],
    ["x | number | [1e13..1e14]", "true"],
  ])("%s, assuming %s, leaves such an input", async (input, assume) => {
    const model = modelOf([input, "id | number"], { D: "x" });
    expect((await verdictOf(model, { property: "x + 1 > x", assume })).holds).toBe(true);
  });
});
