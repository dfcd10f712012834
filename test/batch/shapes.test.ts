import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { jsonSchemas } from "../../src/analysis/index.ts";
import { runBatch } from "../../src/batch/index.ts";
import { model } from "../agents/models.ts";

const folder = mkdtempSync(join(tmpdir(), "ruling-shapes-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function answers(loaded, csv) {
  const [rows, output] = ["rows.csv", "answers.jsonl"].map((name) => join(folder, name));
  writeFileSync(rows, csv);
  await runBatch(loaded, rows, output);
  return JSON.parse(readFileSync(output, "utf8")).R;
}

test("a field that only a comment or a string names needs no column", async () => {
  const loaded = model(
    { R: 'Applicant.Income /* Applicant.Debt */ + string length("Applicant.Age")' },
    { inputs: ["Applicant"] },
  );
  expect(await answers(loaded, "Applicant.Income\n100\n")).toBe(113);
});

test.each(["Applicant.Income", "Applicant. Income", "Applicant./* net */Income", "(Applicant).Income"])(
  "the absent column of %s is refused",
  async (path) => {
    const loaded = model({ R: `${path} + Applicant.Age` }, { inputs: ["Applicant"] });
    await expect(answers(loaded, "Applicant.Age\n30\n")).rejects.toThrow(/Applicant\.Income/);
  },
);

test.each([
  ['starts with(X, "0")', "01234", { type: "string" }],
  ['X >= date("2026-01-01")', "2026-03-04", { format: "date" }],
  ["X * 2 = 24", "012", { type: "number" }],
])("in %s, a batch reads X as the type that `types` gives it", async (feel, cell, schema) => {
  const loaded = model({ R: feel }, { inputs: ["X"] });
  expect(jsonSchemas(loaded).inputs.properties!.X).toMatchObject(schema);
  expect(await answers(loaded, `X\n${cell}\n`)).toBe(true);
});

test("a date that has no type is read as the file writes it, and is copied as text", async () => {
  const loaded = model({ R: 'Trip.day >= date("2026-03-01")' }, { inputs: ["Trip"] });
  expect(await answers(loaded, "Trip.day\n24.03.2026\n")).toBe(true);
  expect(readFileSync(join(folder, "answers.jsonl"), "utf8")).toContain('"2026-03-24"');
});
