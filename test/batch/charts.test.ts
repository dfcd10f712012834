import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { outcomeChart, ruleChart } from "../../src/batch/charts.ts";
import { runBatch } from "../../src/batch/index.ts";
import { root, ruling, scratch } from "../support.ts";

async function charted(table: string, rows: string) {
  const folder = scratch({ "table.csv": table, "rows.csv": rows });
  const [model, input, output] = ["table.csv", "rows.csv", "out.csv"].map((name) => join(folder, name));
  const { counts, ...summary } = await runBatch(model, input, output, { counts: true });
  const [outcomes, rules] = [outcomeChart(summary, counts), ruleChart(counts)].map(({ rows }) =>
    rows.map(Object.values),
  );
  return { outcomes, rules, counts };
}

test("outcomes and rule hits are counted, with the rules that never matched", async () => {
  const { outcomes, rules } = await charted("Age,Band\n< 18,minor\n18-64,adult\n> 120,error", "Age\n5\n20\n30\n70\nx");
  expect(outcomes).toEqual([
    ["adult", 2],
    ["minor", 1],
    ["(no answer)", 1],
    ["(error)", 1],
  ]);
  expect(rules).toEqual([
    ["rule 1", 1],
    ["rule 2", 2],
    ["rule 3", 0],
    ["no rule", 1],
  ]);
});

test("many different numbers are counted exactly in bands, in little memory", async () => {
  const rows = Array.from({ length: 60_000 }, (_, index) => index - 10_000);
  const { outcomes, counts } = await charted("X,Y\n> -99999,X * 0.0001", `X\n${rows.join("\n")}`);
  expect(outcomes).toEqual(Array.from({ length: 12 }, (_, band) => [`${band / 2 - 1} to < ${band / 2 - 0.5}`, 5000]));
  expect(counts.outcomes.size).toBeLessThan(2001);
});

test("--chart writes both pictures", () => {
  const cwd = scratch();
  const files = ["shipping.csv", "orders.csv"].map((name) => join(root, "examples/shipping", name));
  expect(ruling(["batch", ...files, "--chart", "run.svg"], { cwd }).status).toBe(0);
  expect(readFileSync(join(cwd, "run.svg"), "utf8")).toContain("Rows by Shipping.Price");
  expect(readFileSync(join(cwd, "run-rules.svg"), "utf8")).toContain("rule 15");
});
