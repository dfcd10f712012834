// Shapes that must be settled within a small budget, which counts steps and so does not depend on the machine.
import { expect, test } from "vitest";
import { claimsModel } from "../../bench/interfaces/claims.js";
import { checkModel, diffModels, typeScriptTypes, whyNot } from "../../src/analysis/index.ts";
import { loadModel } from "../../src/index.ts";
import { modelOf } from "./models.ts";

const times = <Item>(count: number, make: (at: number) => Item) => Array.from({ length: count }, (_, at) => make(at));

test("a chain of tables over the same inputs", { timeout: 60_000 }, () => {
  const budget = 2e8;
  expect(checkModel(claimsModel(12), { budget }).unproved).toEqual([]);
  const changed = diffModels(claimsModel(12), claimsModel(12, { edited: true }), { budget });
  expect(changed).toMatchObject({ equivalent: false, unproved: [] });
});

test("a long else-if on one value", () => {
  const chain = (odd: number) =>
    modelOf({ X: "number" }, [
      { name: "T", text: `${times(600, (at) => `if X < ${at} then ${at === 500 ? odd : at} else `).join("")}-1` },
    ]);
  expect(diffModels(chain(0), chain(1), { budget: 1e7 })).toMatchObject({
    changes: [{ where: [{ name: "X", test: "[499..500)" }], before: 0, after: 1 }],
    unproved: [],
  });
});

test("rules that keep apart, in another order and under another hit policy", () => {
  const rules = times(2000, (at) => [`[${at}..${at + 1})`, `${at}`]);
  const table = (policy: string, own: string[][]) =>
    modelOf({ X: "number" }, [{ name: "T", policy, columns: ["X"], rules: own }]);
  expect(diffModels(table("UNIQUE", rules), table("FIRST", rules.toReversed()), { budget: 2e6 }).equivalent).toBe(true);
});

test("a condition of thousands of parts", { timeout: 60_000 }, () => {
  const text = times(3000, (at) => `${at % 2 ? "X" : "Y"} > ${at}`).join(" and ");
  const source = modelOf({ X: "number", Y: "number" }, [{ name: "T", text }]);
  expect(whyNot(source, { X: 1, Y: 5000 }, { value: true, budget: 1e8 }).reached).toBeNull();
});

test("a table with more distinct conditions than a grid can hold is not proved", () => {
  const rules = times(3000, (at) => [`> Y + ${at}`, "1"]);
  const source = modelOf({ X: "number", Y: "number" }, [{ name: "T", policy: "FIRST", columns: ["X"], rules }]);
  expect(checkModel(source)).toMatchObject({ findings: [], unproved: [{ reason: "beyond-proof" }] });
});

test("types that share their parts", () => {
  const item_definitions = times(8, (level) => ({
    name: `level${level}`,
    components: times(20, (at) => ({ name: `part${at}`, type_ref: level === 0 ? "number" : `level${level - 1}` })),
  }));
  const source = modelOf({ X: "level7" }, [{ name: "T", text: "X.part1" }], { item_definitions });
  expect(typeScriptTypes(source).length).toBeLessThan(200_000);
  expect(diffModels(source, source).equivalent).toBe(true);
});

test.each([
  ["rising", (at) => `< ${at}`],
  ["falling", (at) => `>= ${-at}`],
])("under FIRST, each of 3,000 %s thresholds is shown to be needed within a small budget", (_, cellOf) => {
  const rules = [...Array.from({ length: 3000 }, (_, at) => [cellOf(at), `${at % 7}`]), ["-", "9"]];
  const model = modelOf({ X: "number" }, [{ name: "T", policy: "FIRST", columns: ["X"], rules }]);
  expect(checkModel(model, { budget: 5e7 })).toMatchObject({ findings: [], proved: true });
});

test("a chain of 2,000 decisions that each test the same input", () => {
  const links = Array.from({ length: 2000 }, (_, at) =>
    at === 0
      ? { name: "D0", text: "if X > 0 then 1 else 5" }
      : { name: `D${at}`, text: `if X > ${at} then D${at - 1} + 1 else D${at - 1}`, requires: ["X", `D${at - 1}`] },
  );
  expect(checkModel(modelOf({ X: "number" }, links))).toMatchObject({ findings: [], proved: true });
});

test("a diff of more decisions than its budget has room for is refused", { timeout: 60_000 }, () => {
  const decisions = times(10_001, (at) => ({ name: `D${at}`, logic: { kind: "literalExpression", text: "1" } }));
  const model = loadModel({ vdj: "1.0", id: "many", decisions });
  expect(() => diffModels(model, model)).toThrow("20,002 decisions to analyse, which is past the limit of 20,000");
  expect(diffModels(model, model, { budget: 1_000_100_000, decision: "D7" }).equivalent).toBe(true);
});
