// The manual's page on spreadsheets is the grammar: each of its examples is read here.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatDiagnostic } from "../../src/diagnostics/index.ts";
import { readSpreadsheet } from "../../src/formats/spreadsheet/index.ts";
import { loadModel } from "../../src/index.ts";
import { root } from "../support.ts";
import { answer, csv, feelOf } from "./support.ts";

const page = readFileSync(join(root, "docs/spreadsheets.md"), "utf8");
const spans = (cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, text]) => text);

/** The rows of the tables that have these headings, with the code spans of each cell. */
function rowsUnder(headings) {
  const tables = page.split("\n\n").filter((block) => block.startsWith(`| ${headings.join(" | ")} |`));
  if (tables.length === 0) throw new Error(`the page has no table of ${headings}`);
  return tables.flatMap((table) =>
    table
      .split("\n")
      .slice(2)
      .map((row) => row.split("|").slice(1, -1).map(spans)),
  );
}

test.each(
  rowsUnder(["under", "typed", "FEEL"]).flatMap(([[header], cells, [feel]]) =>
    cells.map((cell) => [header, cell, feel]),
  ),
)("under %s, %s is %s", async (header, cell, feel) => {
  expect(await feelOf(header, cell)).toEqual([feel]);
});

test.each(rowsUnder(["under", "typed", "because"]).flatMap(([[header], cells]) => cells.map((cell) => [header, cell])))(
  "under %s, %s is refused with its cell and a way out",
  async (header, cell) => {
    await expect(feelOf(header, cell)).rejects.toMatchObject({ location: { cell: "A2" }, hint: expect.any(String) });
  },
);

const values = {
  Weight: 6,
  Applicant: { Age: 6 },
  Length: 2,
  Width: 3,
  Items: [1, 2, 3, 4, 5, 6],
  Rush: true,
  Kg: 3,
  Debt: 12,
  Income: 2,
};

test.each(rowsUnder(["header", "means", "inputs"]).map(([[header], , inputs]) => [header, inputs]))(
  "the header %s reads %j",
  async (header, inputs) => {
    const text = csv([
      [header, "out: Y"],
      ["6", "six"],
      ["-", "other"],
    ]);
    expect(loadModel(await readSpreadsheet(text)).definitions.inputData.map(({ name }) => name)).toEqual(inputs);
    expect(await answer(text, Object.fromEntries(inputs.map((name) => [name, values[name]])))).toBe("six");
  },
);

test.each(
  [...page.matchAll(/^```csv\n(.*?)^```\n\n(?:```text\n(.*?)\n```)?/gms)].map(([, table, runs]) => [table, runs]),
)("table %# gives the answers that stand under it", async (table, runs) => {
  for (const [inputs, expected] of runs.split("\n").map((line) => line.split(" → ").map((json) => JSON.parse(json)))) {
    expect(await answer(table, inputs)).toEqual(expected);
  }
});

test("the error is shown as it is printed", async () => {
  const error = await readSpreadsheet("Tier,Fee\nnot gold,5", { file: "fees.csv" }).catch((thrown) => thrown);
  expect(page).toContain(formatDiagnostic(error.diagnostic));
});
