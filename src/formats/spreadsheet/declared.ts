// Tells a spreadsheet of rules from one of data. Any rows can be read as a table, so the sheet must say that it is one.
import { cellText, type Row } from "../../rows/cell.ts";
import { findCsvLayout, parseCsv } from "../../rows/csv/read.ts";
import { filledCells, MAX_HEAD_ROWS, readSetting } from "./settings.ts";
import { readRole } from "./vocabulary.ts";

function declares(rows: Row[]): boolean {
  const top = rows.slice(0, MAX_HEAD_ROWS);
  const width = Math.max(0, ...top.map((row) => filledCells(row).length));
  return top.some((row) => {
    const cells = filledCells(row);
    const setting = readSetting(row)?.setting;
    // Two columns of data may start with one named Decision.
    if (setting) return setting !== "Decision" || width > 2;
    const roles = cells.map(({ text }) => readRole(text));
    if (roles.includes("input") && roles.includes("output") && roles.every(Boolean) && width > 2) return true;
    return row.some((cell) => /^\s*(?:out|output|then)\s*:/i.test(cellText(cell)));
  });
}

/** Takes the start of a CSV file as text, or a whole workbook. */
export async function declaresTable(source: string | Uint8Array, file: string): Promise<boolean> {
  if (typeof source === "string") return declares(parseCsv(source, findCsvLayout(source)).rows);
  const { openWorkbook } = await import("../../rows/xlsx/read.ts");
  for (const { read } of await openWorkbook(source, file)) {
    for await (const { rows } of read()) {
      if (declares(rows)) return true;
      break;
    }
  }
  return false;
}
