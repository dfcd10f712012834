// What a sheet shows beside its values: lines, strike-through, and hidden rows and columns.

/** Cells are named as in "B7". */
export interface CellMarks {
  struck: Set<string>;
  /** The cells that have a double line to their right, and those that have one under them. */
  doubleLines: { right: Set<string>; below: Set<string> };
  hiddenRows: Set<number>;
  hiddenColumns: [first: number, last: number][];
  /** Whether a filter is on, which hides rows too. */
  isFiltered: boolean;
}

export function emptyMarks(): CellMarks {
  const doubleLines = { right: new Set<string>(), below: new Set<string>() };
  return { struck: new Set(), doubleLines, hiddenRows: new Set(), hiddenColumns: [], isFiltered: false };
}

/** The column, from 0, and the row, from 1, of a cell such as "B7". */
export function cornerOf(reference: string): { column: number; row: number } {
  return { column: columnOf(reference), row: Number(reference.replace(/\D/g, "")) };
}

export function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + (reference.charCodeAt(at) & 31);
  return column - 1;
}
