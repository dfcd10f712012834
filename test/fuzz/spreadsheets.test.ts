// Tables as people type them, whole and damaged: each is refused with a code, or answers alike in every format.
import { expect } from "vitest";
import { readModel, writeDmn, writeMarkdown } from "../../src/formats/index.ts";
import { readSpreadsheet, writeSpreadsheet } from "../../src/formats/spreadsheet/index.ts";
import { workbook } from "../rows/sheets.ts";
import { csv } from "../spreadsheets/support.ts";
import { assertReadable, below, damaged, fuzz, pick, some, unlessRefused } from "./fuzz.ts";
import { answersOf, randomTable } from "./tables.ts";

async function read(file: string | Uint8Array, source: string) {
  const diagnostics = [];
  const definitions = await unlessRefused(() => readSpreadsheet(file, { diagnostics, cells: [] }), source);
  assertReadable(diagnostics, source);
  return definitions;
}

async function check(file: string | Uint8Array, source: string, format: "csv" | "xlsx" = "csv") {
  const definitions = await read(file, source);
  const answers = definitions && answersOf(definitions, source);
  if (!answers) return;
  const exported = await unlessRefused(() => writeSpreadsheet(definitions, { format }), source);
  if (exported) expect(answersOf(await readSpreadsheet(exported), source), format).toEqual(answers);
  for (const write of [writeDmn, writeMarkdown]) {
    const written = await unlessRefused(() => write(definitions), source);
    if (written) expect(answersOf(readModel(written), source), write.name).toEqual(answers);
  }
}

function plainRows(): string[][] {
  const { settings, rows } = randomTable();
  return [...settings.map((setting) => setting.split(": ")), ...rows];
}

const HEADS =
  `Role,Input,Output ¦ When,,Then ¦ Type,number,text ¦ Allowed,,"a, b" ¦ Rule,1,2 ¦ U,Age,Fee ¦ F,1,2 ¦ Title ¦ ,
  Decision,Fee ¦ Hit policy,P ¦ Other inputs,a: text ¦ Part of,x ¦ Ruling format,1 ¦ Price,,Zone ¦ ,,EU,US ¦ ,in: Zone
  Age,Zone = EU,Zone = US ¦ Total,5 ¦ # note ¦ Conditions ¦ Input,Output ¦ number,text ¦ Variable,Business Concept,Attribute`
    .split(/ ¦ |\n\s*/)
    .map((row) => row.split(/,(?! )/));

/** Rows and columns are added, dropped and turned, which leads into every layout. */
function rearranged(rows: string[][]): string[][] {
  return pick([
    () => rows.toSpliced(below(rows.length + 1), below(2), pick(HEADS)),
    () => [pick(HEADS), ...rows],
    () => rows.map((row, at) => [at === 0 ? pick(["U", "C+", "#", ""]) : `${at}`, ...row]),
    () => rows.map((row) => ["", ...row]),
    () => rows.map((row) => row.map((cell) => (below(6) === 0 ? "" : cell))),
    () => (pick(rows) ?? []).map((_, column) => rows.map((row) => row[column] ?? "")),
    () => [...rows, [], ...plainRows()],
  ])();
}

const oddRows = () => some(4, () => 0).reduce(rearranged, plainRows());

fuzz(
  "cells in CSV",
  300,
  () => csv(plainRows()).toWellFormed(),
  (text) => check(text, text),
);

fuzz(
  "layouts in CSV",
  500,
  () => pick([String, String, damaged])(csv(oddRows())).toWellFormed(),
  (text) => check(text, text),
);

fuzz(
  "workbooks",
  30,
  () => {
    const corner = () => `${pick([..."ABCD"])}${1 + below(5)}`;
    const sheet = () => ({
      rows: pick([plainRows, oddRows])().map((row) => row.map((cell) => (/^[\d.]+$/.test(cell) ? +cell || 0 : cell))),
      merged: some(1, () => `${corner()}:${corner()}`),
      hiddenRows: below(10) === 0 ? [below(5)] : [],
    });
    return JSON.stringify({ Fees: sheet(), ...(below(4) === 0 && { [pick(["Age", "Decision", "Notes"])]: sheet() }) });
  },
  async (json) => check(await workbook(JSON.parse(json)), json, "xlsx"),
);
