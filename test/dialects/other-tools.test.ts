// Flowable and Signavio.
import { describe, expect, test } from "vitest";
import { answer, answerOf, decision, literal, load, table } from "./models.ts";

describe("Flowable", () => {
  test.each([
    ['== "LOW"', "x:string", "LOW", true],
    ["'LOW'", "x:string", "LOW", true],
    ['!= "LOW"', "x:string", "LOW", false],
    [".contains('OW')", "x:string", "LOW", true],
    ["< 10", "x:number", "9", true],
    ["> 1 && x < 5", "x:number", 5, false],
    [".5", "x:number", 0.5, true],
    ["== false", "x:boolean", undefined, true],
    ["#{x.size() == 1}", "x:collection", ["a"], true],
    ["-", "x:date", "2026-01-05", true],
  ])("the cell %s in %s on %j", (cell, column, x, matches) => {
    expect(answerOf("flowable", table([column], ["out:string"], [[cell, "1"]]), { x })[0]).toBe(matches ? "1" : null);
  });

  test("hands outputs on by their names", () => {
    const required = decision("r", table(["x:number"], ["risk:string"], [["> 1", "'HIGH'"]]));
    const model = load(
      "flowable",
      required,
      decision("d", table(["risk:string"], ["ok:boolean"], [['== "HIGH"', "false"]]), { requires: ["r"] }),
    );
    expect(answer(model, { x: 2 })).toEqual([false]);
  });

  const sum = table([], ["out:number"], [["1"], ["1"]], "COLLECT+SUM");
  test.each([
    [decision("d", table(["x"], ["out"], [["#{collection:allOf(x, 1)}", "1"]])), /collection:allOf/],
    [decision("d", table(["x"], ["out"], [["> date:now()", "1"]])), /date:now/],
    [decision("d", table(["x"], ["out"], [["> fn_now()", "1"]])), /fn_now/],
    [decision("d", table(["x"], ["out"], [["[1..5]", "1"]])), /JUEL/],
    [decision("d", table([], ["a:number", "b:number"], [["1", "a + 1"]])), /reads an output of its own table/],
    [decision("d", sum).replace("<decision ", '<decision flowable:forceDMN11="true" '), /forceDMN11/],
    [
      decision("r", table([], ["a"], [["1"]], "RULE ORDER")) +
        decision("d", table([], ["b"], [["a"]]), { requires: ["r"] }),
      /several rows/,
    ],
  ])("refuses what is not translated, %#", (elements, message) => {
    expect(load("flowable", elements).evaluate({ x: 1 })).toMatchObject({
      outputs: { D: null },
      diagnostics: [{ severity: "error", message: expect.stringMatching(message) }],
    });
  });
});

describe("Signavio", () => {
  test.each([
    ['[startsWith("abc", "ab"), len("abc")]', [[true, 3]]],
    ['time("12:00:00+0100") = time("11:00:00Z")', [true]],
    ["remove([3, 1], 1)", [null, "unsupported-logic"]],
    ['zip(["a"], [[1]])', [null, "unknown-function"]],
  ])("%s", (text, expected) => {
    expect(answerOf("signavio", literal(text))).toEqual(expected);
  });

  test("a multi-instance decision is refused by name", () => {
    const model = load(
      "signavio",
      decision("d", "<extensionElements><sigExt:MultiInstanceDecisionLogic/></extensionElements>"),
    );
    expect(model.evaluate().diagnostics).toMatchObject([
      { severity: "error", message: expect.stringMatching(/multi-instance/) },
    ]);
  });
});
