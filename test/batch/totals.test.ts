// A row of totals is no row of a batch.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runBatch } from "../../src/batch/index.ts";
import { scratch } from "../support.ts";

const files = { "fees.csv": "Amount,Fee\n< 100,1\n-,2", "rows.csv": "Name,Amount\na,50\nb,70\nTotal,120\n" };

test("totals are left out, with a warning", async () => {
  const folder = scratch(files);
  const [model, rows, out] = ["fees.csv", "rows.csv", "out.csv"].map((name) => join(folder, name));
  expect(await runBatch(model, rows, out)).toMatchObject({
    rows: 2,
    diagnostics: [{ code: "totals-skipped", location: { line: 4 } }],
  });
  expect(readFileSync(out, "utf8")).toBe("Name,Amount,Fee,error\na,50,1,\nb,70,1,\n");
});

test("the output does not replace a file that has them", async () => {
  const folder = scratch(files);
  const rows = join(folder, "rows.csv");
  await expect(runBatch(join(folder, "fees.csv"), rows, rows)).rejects.toThrow("would replace the file of rows");
  expect(readFileSync(rows, "utf8")).toBe(files["rows.csv"]);
});
