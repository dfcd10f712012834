// Reads the decision tables of a workbook or a CSV file as a model.
import { diagnostic, RulingError } from "../../diagnostics/index.ts";
import type { Definitions } from "../../model/index.ts";
import { cellName } from "../../rows/cell.ts";
import { findCsvLayout, parseCsv } from "../../rows/csv/read.ts";
import { isWorkbook } from "../../rows/file-types.ts";
import { type DecimalMark, presumedDecimal } from "../../rows/values/format.ts";
import type { ReadOptions } from "../read.ts";
import { type Source, sourceText } from "../source.ts";
import { assemble } from "./assemble.ts";
import { isCarriedRow, readCarried } from "./carried.ts";
import { findTable, splitTables } from "./layout.ts";
import { type SheetRows, type SheetTable, unclear } from "./parts.ts";
import { SHEET_OF_NOTES } from "./vocabulary.ts";

const MAX_CELLS = 10_000_000;

export interface SpreadsheetOptions extends ReadOptions {
  /** The name of a table that would otherwise be named after its file, so that a renamed file keeps its decision. */
  tableName?: string;
}

/** Throws a `RulingError`, with the sheet and the cell, at the first thing that it cannot be sure of. */
export async function readSpreadsheet(source: Source, options: SpreadsheetOptions = {}): Promise<Definitions> {
  const { file } = options;
  const bytes = typeof source === "string" || ArrayBuffer.isView(source) ? source : new Uint8Array(source);
  if (typeof bytes !== "string" && isWorkbook(bytes))
    return readSheets(await workbookSheets(bytes, file), ".", options);
  const text = sourceText(bytes, options, "--model-encoding");
  const layout = findCsvLayout(text);
  const grid = parseCsv(text, layout);
  for (const [index, fault] of grid.faults ?? []) {
    throw new RulingError(
      "invalid-row",
      fault,
      { file, line: grid.lines[index] },
      'in CSV, "a","b" is written """a"",""b"""',
    );
  }
  const sheet = { ...grid, location: { file }, merged: [], ragged: true };
  return readSheets([sheet], presumedDecimal(layout.separator), options);
}

type Sheet = SheetRows & { hidden?: boolean };

export function readSheets(sheets: Sheet[], decimal: DecimalMark, options: SpreadsheetOptions): Definitions {
  const { file, diagnostics = [] } = options;
  const carried = readCarried(sheets);
  const tables: SheetTable[] = [];
  for (const sheet of sheets) {
    const kept = sheet.rows.flatMap((row, index) => (isCarriedRow(row) ? [] : [index]));
    if (kept.length === 0 || (sheets.length > 1 && SHEET_OF_NOTES.test(sheet.location.sheet!))) continue;
    const own = {
      ...sheet,
      rows: kept.map((index) => sheet.rows[index]),
      lines: kept.map((index) => sheet.lines[index]),
    };
    const isSkipped = sheet.hidden && !own.rows.some((row) => row[0] === "Decision");
    const found = isSkipped ? [] : splitTables(own).flatMap((part) => findTable(part, diagnostics) ?? []);
    tables.push(...found);
    if (found.length > 0) continue;
    const message = `the sheet is ${isSkipped ? "hidden" : "no table"}, and was not read`;
    diagnostics.push(
      diagnostic("warning", "sheet-skipped", message, sheet.location, 'start its name with "#" to say so'),
    );
  }
  if (tables.length === 0) {
    const hint = "a table has a header row that names its inputs and then its output, and a row for each rule";
    throw unclear("the file holds no decision table", { file }, hint);
  }
  const name = file?.replace(/^.*[\\/]|\.\w+$/g, "") || "Table";
  return assemble(tables, carried, { name, tableName: options.tableName, presumedDecimal: decimal });
}

async function workbookSheets(bytes: Uint8Array, file: string | undefined): Promise<Sheet[]> {
  const { openWorkbook } = await import("../../rows/xlsx/read.ts");
  const sheets: Sheet[] = [];
  let cells = 0;
  for (const { name, hidden, read, merged } of await openWorkbook(bytes, file)) {
    const sheet: Sheet = { location: { file, sheet: name }, hidden, rows: [], lines: [], merged: await merged() };
    for await (const { rows, lines } of read()) {
      for (const row of rows) cells += row.length;
      if (cells > MAX_CELLS) {
        const place = { ...sheet.location, cell: cellName(0, lines[0]) };
        throw new RulingError("limit-exceeded", "the tables have more than ten million cells", place);
      }
      sheet.rows.push(...rows);
      sheet.lines.push(...lines);
    }
    sheets.push(sheet);
  }
  return sheets;
}
