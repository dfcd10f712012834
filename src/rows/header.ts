// Finds the row of column names under whatever stands above it: a title, export details, names of groups.
import { cellText, isBlank, type Row } from "./cell.ts";

const ROWS_SEARCHED = 50;

/** The index of the header among the first rows of a sheet. `isExpected` tells the names that the caller looks for. */
export function findHeader(rows: Row[], isExpected?: (name: string) => boolean): number {
  const top = rows.slice(0, ROWS_SEARCHED);
  if (isExpected) {
    const matches = top.map((row) => new Set(Array.from(row, cellText).filter(isExpected)).size);
    const most = Math.max(0, ...matches);
    if (most > 0) return matches.indexOf(most);
  }

  const filled = top.map((row) => row.flatMap((cell, column) => (isBlank(cell) ? [] : [column])));
  const widest = Math.max(0, ...filled.map(({ length }) => length));
  const full = filled.filter(({ length }) => length > widest / 2);
  const uses = new Map<number, number>();
  for (const column of full.flat()) uses.set(column, (uses.get(column) ?? 0) + 1);
  const used = [...uses].filter(([, times]) => times >= full.length / 2).map(([column]) => column);

  const header = top.findIndex((row, index) => {
    if (!full.includes(filled[index]) || cellText(row[filled[index][0]]).trim().endsWith(":")) return false;
    // A first column of row numbers often has no name.
    return used.every((column) => !isBlank(row[column]) || (column === Math.min(...used) && used.length > 2));
  });
  return Math.max(0, header === -1 ? filled.indexOf(full[0]) : header);
}
