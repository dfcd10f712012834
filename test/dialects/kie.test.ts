// KIE. Where a test says what Drools does, that was seen on a running Drools.
import { expect, test } from "vitest";
import { evaluateFeel, loadModel } from "../../src/index.ts";
import { answer, answerOf, decision, literal, load, type Tool, table, xml } from "./models.ts";

const FAILS = Symbol("fails");

function outcome(model, inputs) {
  const { outputs, diagnostics } = model.evaluate(inputs, { decision: "d" });
  return diagnostics.some(({ severity }) => severity === "error") ? FAILS : outputs.D;
}

const withValues = (logic: string, part: "input" | "output", values: string) =>
  logic.replace(`</${part}>`, `<${part}Values><text>${values}</text></${part}Values></${part}>`);

const grade =
  '<itemDefinition name="t"><typeRef>string</typeRef><allowedValues><text>"a","b"</text></allowedValues></itemDefinition>';

test.each([
  ['[n + 1, -n, "a" + n, c.b, n.b, c.a < "a"]', [null, null, null, null, null, null]],
  ["abs(n)", FAILS],
  ["n between 1 and 2", FAILS],
  ["1 in n", FAILS],
  ["max([])", FAILS],
  ["[sum([]), all(n), nn mode([])]", [null, null, null]],
  ["[n in (< 5), n in ([1..2], 7), n in [1..2]]", [false, false, null]],
  ["[n[1], n[item > 1], for i in n return i, union(n, [1])]", [null, [], [null], [null, 1]]],
  ["[some i in n satisfies i > 1, every i in [n] satisfies i]", [false, true]],
  ["[c][a = 1].a = 1", true],
  ['string([1, "a", c, []])', "[ 1, a, { a : 1 }, [ ] ]"],
])("%s is %s, as in Drools", (text, expected) => {
  expect(outcome(load("kie", decision("d", literal(text))), { n: null, c: { a: 1 } })).toEqual(expected);
});

test.each([
  ["not(< 5)", [true, false, true]],
  ["not([1..5))", [true, false, true]],
  ["not(< 2, 5)", [true, true, false]],
  ["not(> limit)", [true, true, false]],
  ["< 5", [false, true, false]],
  ["? > 4", [FAILS, false, true]],
])("the cell %s on null, 3 and 5", (cell, expected) => {
  const model = load(
    "kie",
    decision(
      "d",
      table(
        ["x"],
        ["out"],
        [
          [cell, "true"],
          ["-", "false"],
        ],
        "FIRST",
      ),
    ),
  );
  expect([null, 3, 5].map((x) => outcome(model, { x, limit: 4 }))).toEqual(expected);
});

test.each([
  ["input values", withValues(table(["x"], ["out"], [["-", "1"]]), "input", '"a","b"'), "", 1],
  ["the input's type", table(["x:t"], ["out"], [["-", "1"]]), "", 1],
  ["output values", withValues(table([], ["out:number"], [["x"]]), "output", '"a","b"'), "", "a"],
  ["the output's type", table([], ["out:t"], [["x"]]), "", "a"],
  ["the decision's type", table([], ["out"], [["x"]]), "D:t", "a"],
])("a table is held to %s, also for null", (_, logic, variable, expected) => {
  const model = load("kie", grade, decision("d", logic, { variable }));
  expect(["a", "z", null].map((x) => outcome(model, { x }))).toEqual([expected, FAILS, FAILS]);
});

test.each([
  ['"a"', "-", FAILS],
  ['"a", null', "-", 1],
  ['not("b")', "-", 1],
  ['"a"', "null", 1],
])("in standard DMN, null in a column of the values %s with the cell %s gives %s", (values, cell, expected) => {
  const logic = withValues(table(["x"], ["out"], [[cell, "1"]]), "input", values);
  expect(outcome(load("standard", decision("d", logic)), { x: null })).toEqual(expected);
});

test("default outputs apply only where every output has one", () => {
  const models = ["b", "b::2"].map((second) =>
    load("kie", decision("d", table(["x"], ["a::1", second], [["1", "0", "0"]]))),
  );
  expect(models.map((model) => outcome(model, { x: 2 }))).toEqual([null, { a: 1, b: 2 }]);
  expect(models[0].diagnostics).toMatchObject([{ code: "ignored-default" }]);
});

test("COUNT counts equal outputs once beside a default too", () => {
  const rules = [
    ["> 0", "1"],
    ["> 1", "1"],
  ];
  const model = load("kie", decision("d", table(["x"], ["out::7"], rules, "COLLECT+COUNT")));
  expect([0, 2].map((x) => outcome(model, { x }))).toEqual([7, 1]);
});

test("the dialect can be asked for by name", () => {
  const model = loadModel(xml("standard", decision("d", literal("nn sum([1, null])"))), { dialect: "kie" });
  expect(answer(model)).toEqual([1]);
  expect(evaluateFeel("nn count([null])", {}, { dialect: "kie" }).value).toBe(0);
});

test("KIE's aggregates pass over nulls", () => {
  const text =
    "[nn sum([1, null, 2]), nn count([null, 1]), nn all(true, null), nn max(1, null, 4), nn sum([null]), nn all(null)]";
  expect(answerOf("kie", literal(text))).toEqual([[3, 1, true, 4, 0, true]]);
  expect(answerOf("standard", literal("nn sum([1])"))).toEqual([null, "unknown-function"]);
});

test("KIE keeps a value of another type than is declared, with a warning", () => {
  const mistyped = decision("d", table(["x:string"], ["out:number"], [["> 1", "string(x)"]]), {
    variable: "D:boolean",
  });
  const { outputs, diagnostics } = load("kie", mistyped).evaluate({ x: 2 });
  expect(outputs).toEqual({ D: "2" });
  expect(diagnostics).toMatchObject(Array(3).fill({ code: "type-mismatch", severity: "warning" }));
  expect(answer(load("standard", mistyped), { x: 2 })).toEqual([null, "type-mismatch"]);
});

test("KIE keeps a computed value that its type does not allow", () => {
  const type =
    '<itemDefinition name="t"><typeRef>number</typeRef><allowedValues><text>1</text></allowedValues></itemDefinition>';
  const elements = [type, decision("d", literal("2"), { variable: "D:t" })];
  expect(answer(load("kie", ...elements))).toEqual([2, "not-allowed"]);
  expect(answer(load("standard", ...elements))).toEqual([null, "not-allowed"]);
});

test("KIE counts equal outputs once", () => {
  const rules = [
    ["> 0", "1"],
    ["> 1", "outputs"],
    ["> 2", "2"],
  ];
  const counts = (tool: Tool) =>
    [0, 3].map((x) => answerOf(tool, table(["x"], [":number"], rules, "COLLECT+COUNT"), { x, outputs: 1 }));
  expect([counts("kie"), counts("standard")]).toEqual([
    [[0], [2]],
    [[0], [3]],
  ]);
});
