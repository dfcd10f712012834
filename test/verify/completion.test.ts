import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkModel, diffModels } from "../../src/analysis/index.ts";
import { loadModelFile } from "../../src/node.ts";
import { completeCheck, completeDiff, nearestInputs } from "../../src/verify/index.ts";
import { root } from "../support.ts";
import { modelOf, table } from "./support.ts";

const options = { timeout: 40 };
const amounts = ["x | number | [0..1000]", "y | number | [0..1000]"];

describe("diff", () => {
  async function compared(before, after, inputs = amounts) {
    const models = [before, after].map((logic) => modelOf(inputs, { D: logic }));
    const plain = diffModels(...models);
    expect(plain.equivalent).toBe(null);
    return completeDiff(...models, plain, options);
  }

  test.each([
    ["x + y", "y + x"],
    ["x * 1.19", "x + x * 0.19"],
    ["max(x - y, 0)", "x - min(x, y)"],
  ])("%s is proved to equal %s", async (before, after) => {
    expect(await compared(before, after)).toMatchObject({ equivalent: true, changes: [], unproved: [] });
  });

  test("a difference at one point between the bounds is found", async () => {
    const result = await compared("x + y", "if 3 * x + 7 * y = 1234.5 and x - y = 11.5 then 0 else x + y");
    expect(result).toMatchObject({
      equivalent: false,
      changes: [{ example: { x: 131.5, y: 120 }, before: 251.5, after: 0 }],
    });
  });

  test.each([
    ["null", "if x > y then 1 else 2", "if x - y > 0 then 1 else 2", amounts],
    ["text", "x + y", "y + x", ["x |", "y |"]],
    ["an absent field", "c.a * 2", "c.a + c.a + (if c.b > c.b then 1 else 0)", ["c.a | number", "c.b | number"]],
  ])("what differs only for %s is not called equivalent", async (_, before, after, inputs) => {
    const models = [before, after].map((logic) => modelOf(inputs, { D: logic }));
    const open = {
      equivalent: null,
      changes: [],
      upstream: [],
      decisions: ["D"],
      unproved: [{ decision: "D", reason: "budget", message: "" }],
    };
    expect((await completeDiff(...models, open, options)).equivalent).toBe(false);
  });
});

describe("check", () => {
  async function checked(logic) {
    const model = modelOf(amounts, {
      Spread: "max(x, y) - min(x, y) - abs(x - y) + x - x",
      Sum: "3 * x + 7 * y",
      Gap: "x - y",
      D: logic,
    });
    const plain = checkModel(model);
    expect(plain.proved).toBe(false);
    return completeCheck(model, plain, options);
  }
  const about = (kind, { findings }) => findings.filter((finding) => finding.kind === kind);

  test("a gap that no input reaches is proved away", async () => {
    const result = await checked(table("unique", "Spread | out: D", "0 | 1"));
    expect([about("gap", result), result.unproved]).toEqual([[], []]);
  });

  test("an overlap at one point is found", async () => {
    const result = await checked(
      table("unique", "Sum | Gap | out: D", "1234.5 | - | 1", "- | 11.5 | 2", "!= 1234.5 | != 11.5 | 3"),
    );
    expect(about("overlap", result)).toMatchObject([{ rules: [1, 2], example: { x: 131.5, y: 120 } }]);
  });

  test("a rule that no input reaches is reported, and one that a single point needs is not", async () => {
    const result = await checked(
      table("first", "Spread | Sum | Gap | out: D", "> 0 | - | - | 1", "- | 1234.5 | 11.5 | 2", "- | - | - | 3"),
    );
    expect(about("unreachable", result)).toMatchObject([{ rules: [1] }]);
    expect(result.unproved).toEqual([]);
  });
});

describe("the nearest inputs", () => {
  const loan = async (more) => {
    const model = await loadModelFile(join(root, "examples/loan/loan.dmn"));
    const given = JSON.parse(readFileSync(join(root, "examples/loan/applicant.json"), "utf8"));
    const inputs = { ...given, Applicant: { ...given.Applicant, "monthly income": 2000 } };
    const { suggestion, alternatives = [] } = await nearestInputs(model, inputs, {
      decision: "Outcome",
      value: "approve",
      ...options,
      ...more,
    });
    return { model, ways: [suggestion, ...alternatives] };
  };

  test("there are three ways, and one step less would not do for any", async () => {
    const { model, ways } = await loan({ fixed: ["Applicant.born", "Loan.applied on", "Loan.months"] });
    expect(ways.map(({ changes }) => changes.map(({ input }) => input)).sort()).toEqual([
      ["Applicant.monthly debts"],
      ["Applicant.monthly income"],
      ["Loan.amount"],
    ]);
    for (const {
      inputs,
      changes: [{ input, from, to }],
    } of ways) {
      const [holder, field] = input.split(".");
      const nearer = { ...inputs, [holder]: { ...inputs[holder], [field]: to + Math.sign(from - to) } };
      const outcomes = [inputs, nearer].map((each) => model.evaluate(each, { decision: "Outcome" }).outputs.Outcome);
      expect(outcomes.map((outcome) => outcome === "approve")).toEqual([true, false]);
    }
  });

  test("a fixed input keeps all its fields, and an unknown one is refused", async () => {
    const { ways } = await loan({ fixed: ["Applicant", "Loan.months"] });
    expect(ways.flatMap(({ changes }) => changes).filter(({ input }) => !input.startsWith("Loan."))).toEqual([]);
    await expect(loan({ fixed: ["Applicant.bron"] })).rejects.toMatchObject({
      hint: expect.stringContaining("Applicant.born"),
    });
  });

  test("where no one change is enough, several are made", async () => {
    const model = modelOf(["x | integer | [0..10]", "y | integer | [0..10]"], { D: "x >= 4 and x + y >= 15" });
    const { suggestion } = await nearestInputs(model, { x: 1, y: 1 }, { value: true, ...options });
    expect(suggestion.inputs.x + suggestion.inputs.y).toBe(15);
  });
});
