// Reads the decision tables of a workbook or a CSV file as a model.
import { diagnostic, RulingError } from "../../diagnostics/index.ts";
import type { DecisionTable, Definitions } from "../../model/index.ts";
import { cellName } from "../../rows/cell.ts";
import { findCsvLayout, parseCsv } from "../../rows/csv/read.ts";
import { isWorkbook, refuseOtherFormats } from "../../rows/file-types.ts";
import { type DecimalMark, presumedDecimal } from "../../rows/values/format.ts";
import { type CellMarks, emptyMarks } from "../../rows/xlsx/marks.ts";
import type { ReadOptions } from "../read.ts";
import { type Source, sourceText, withinStack } from "../source.ts";
import { assemble } from "./assemble.ts";
import { isCarriedRow, readCarriedModel } from "./carried.ts";
import { type CellReading, cellReadings } from "./cell-readings.ts";
import { findTables } from "./layouts/index.ts";
import { refuseOtherTools } from "./layouts/other-tools.ts";
import { type Project, projectTables, readProjectSheet } from "./layouts/pydmnrules.ts";
import { checkRulesAreLive } from "./live-rules.ts";
import { type SheetRows, type SheetTable, unclear } from "./parts.ts";
import { SHEET_OF_NOTES } from "./vocabulary.ts";

const MAX_CELLS = 10_000_000;

export interface SpreadsheetOptions extends ReadOptions {
  /** The name of a table that would otherwise be named after its file, so that a renamed file keeps its decision. */
  tableName?: string;
  /** Receives each cell of each rule, with the FEEL that it was read as. */
  cells?: CellReading[];
}

/** Throws a `RulingError`, with the sheet and the cell, at the first thing that it cannot be sure of. */
export async function readSpreadsheet(source: Source, options: SpreadsheetOptions = {}): Promise<Definitions> {
  const { file } = options;
  const bytes = typeof source === "string" || ArrayBuffer.isView(source) ? source : new Uint8Array(source);
  if (typeof bytes !== "string" && isWorkbook(bytes))
    return readSheets(await workbookSheets(bytes, file), ".", options);
  refuseOtherFormats(typeof bytes === "string" ? new TextEncoder().encode(bytes.slice(0, 200)) : bytes, file);
  const text = sourceText(bytes, options, "--model-encoding");
  if (/^\s*(?:<\?xml|<definitions|\{\s*")/.test(text)) {
    throw unclear(
      "the file holds XML or JSON, and no table",
      { file },
      "if it is a model, end its name with .dmn or .vdj",
    );
  }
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

type Sheet = SheetRows & { hidden?: boolean; marks?: CellMarks };

export function readSheets(sheets: Sheet[], decimal: DecimalMark, options: SpreadsheetOptions): Definitions {
  const { file, diagnostics = [] } = options;
  const carried = readCarriedModel(sheets);
  const all: SheetTable[] = [];
  const project: Project = { glossary: new Map() };
  for (const sheet of sheets)
    if (!sheet.hidden && !SHEET_OF_NOTES.test(sheet.location.sheet ?? "")) refuseOtherTools(sheet);
  for (const sheet of sheets) {
    const kept = sheet.rows.flatMap((row, index) => (isCarriedRow(row) ? [] : [index]));
    if (kept.length === 0 || (sheets.length > 1 && SHEET_OF_NOTES.test(sheet.location.sheet!))) continue;
    const own = {
      ...sheet,
      rows: kept.map((index) => sheet.rows[index]),
      lines: kept.map((index) => sheet.lines[index]),
    };
    if (sheets.length > 1 && readProjectSheet(own, project)) continue;
    const isSkipped = sheet.hidden && !own.rows.some((row) => row[0] === "Decision");
    const found = isSkipped ? [] : findTables(own, diagnostics);
    for (const table of found) if (sheet.marks) checkRulesAreLive(table, sheet.marks, diagnostics);
    all.push(...found);
    if (found.length > 0) continue;
    const message = `the sheet is ${isSkipped ? "hidden" : "no table"}, and was not read`;
    diagnostics.push(
      diagnostic("warning", "sheet-skipped", message, sheet.location, 'start its name with "#" to say so'),
    );
  }
  const tables = projectTables(all, project, diagnostics);
  if (tables.length === 0) {
    const hint = "a table has a header row that names its inputs and then its output, and a row for each rule";
    throw unclear("the file holds no decision table", { file }, hint);
  }
  const name = file?.replace(/^.*[\\/]|\.\w+$/g, "") || "Table";
  const { tableName, cells } = options;
  const onTable =
    cells &&
    ((sheet: SheetTable, table: DecisionTable, decision: string) => {
      for (const reading of cellReadings(sheet, table, decision)) cells.push(reading);
    });
  return withinStack(file, () =>
    assemble(tables, carried, { name, tableName, presumedDecimal: decimal, diagnostics, onTable }),
  );
}

async function workbookSheets(bytes: Uint8Array, file: string | undefined): Promise<Sheet[]> {
  const { openWorkbook } = await import("../../rows/xlsx/read.ts");
  const sheets: Sheet[] = [];
  let cells = 0;
  for (const { name, hidden, read, merged } of await openWorkbook(bytes, file)) {
    const marks = emptyMarks();
    const sheet: Sheet = {
      location: { file, sheet: name },
      hidden,
      rows: [],
      lines: [],
      merged: await merged(),
      marks,
    };
    sheet.hasDoubleLine = (column, line, side) => marks.doubleLines[side].has(cellName(column, line));
    for await (const { rows, lines } of read(marks)) {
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
