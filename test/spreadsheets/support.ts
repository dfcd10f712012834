// Reads small tables, for the tests of cells and layouts.
import { readSpreadsheet } from "../../src/formats/spreadsheet/index.ts";
import { loadModel } from "../../src/index.ts";
import { formatCsv } from "../../src/rows/csv/write.ts";

export const csv = (rows) => formatCsv(rows, { separator: "," });

export const rulesOf = ({ rules }) => rules.map(({ when, then }) => `${when.join(" | ")} => ${then.join(" | ")}`);

/** The FEEL of the cells in one column, beside an input named Limit. */
export async function feelOf(header, ...cells) {
  const isOutput = header.startsWith("out:");
  const rows = cells.map((cell, at) => (isOutput ? [at, cell] : [cell, at, 1]));
  const [{ logic }] = (
    await readSpreadsheet(csv([isOutput ? ["Limit", header] : [header, "Limit", "out: Y"], ...rows]))
  ).decisions;
  return logic.rules.map(({ when, then }) => (isOutput ? then : when)[0]);
}

/** The value of the model's one final decision. An error is thrown. */
export async function answer(source, inputs) {
  const { outputs, diagnostics } = loadModel(await readSpreadsheet(source)).evaluate(inputs);
  const error = diagnostics.find(({ severity }) => severity === "error");
  if (error || Object.keys(outputs).length !== 1) throw new Error(error?.message ?? JSON.stringify(outputs));
  return Object.values(outputs)[0];
}
