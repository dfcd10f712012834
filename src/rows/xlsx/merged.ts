// Merged ranges. Only the first cell of one holds its value: read as empty, the others would match anything, or be null.
import type { Cell, Row } from "../cell.ts";

/** Columns count from 0 and rows from 1. */
export interface Merge {
  first: { column: number; row: number };
  last: { column: number; row: number };
}

/** For rows of data, given in order: copies the value of each range down its first column. */
export function downFiller(merged: Merge[]): (row: Row, line: number) => void {
  const coming = merged.filter(({ first, last }) => last.row > first.row).sort((a, b) => b.first.row - a.first.row);
  const open = new Map<number, { value: Cell | undefined; until: number }>();
  return (row, line) => {
    while (coming.length > 0 && coming.at(-1)!.first.row <= line) {
      const { first, last } = coming.pop()!;
      if (first.row === line) open.set(first.column, { value: row[first.column], until: last.row });
    }
    for (const [column, { value, until }] of open) {
      if (line > until) open.delete(column);
      else if (value !== undefined) row[column] ??= value;
    }
  };
}
