// What stands above a table's header: its title, and settings such as the hit policy.
import { cellText, foldName, isBlank, type Row } from "../../rows/cell.ts";
import { type Placed, placeOf, type SheetRows, type SheetTable } from "./parts.ts";
import { SETTINGS, type Setting } from "./vocabulary.ts";

export const MAX_HEAD_ROWS = 50;

export const filledCells = (row: Row = []): { index: number; text: string }[] =>
  row.flatMap((cell, index) => (isBlank(cell) ? [] : [{ index, text: cellText(cell).trim() }]));

export const isComment = (row: Row): boolean => /^(?:# |\/\/)/.test(cellText(row.find((cell) => !isBlank(cell))));

/** The cell in a column of the row that has this position among the sheet's rows. */
export function cellAt(sheet: SheetRows, row: number, column: number): Placed {
  return { text: cellText(sheet.rows[row][column]).trim(), location: placeOf(sheet, column, sheet.lines[row]) };
}

/** A row such as `Hit policy | First`, or one cell with `Hit policy: First`. */
export function readSetting(row: Row): { setting: Setting; text: string; index: number } | undefined {
  const cells = filledCells(row);
  if (cells.length === 0 || cells.length > 2) return undefined;
  const [, label, rest] = /^([^:]*):?(.*)$/s.exec(cells[0].text)!;
  const setting = SETTINGS.find((each) => foldName(each) === foldName(label));
  const value = cells[1] ?? { text: rest.trim(), index: cells[0].index };
  return setting && value.text && !(rest && cells[1]) ? { setting, ...value } : undefined;
}

export interface Preamble {
  settings: SheetTable["settings"];
  /** The position of the first row that is neither a setting nor a single cell. */
  end: number;
  /** The positions of the rows of a single cell. The last is nearest to the table. */
  titles: number[];
}

export function readPreamble(sheet: SheetRows): Preamble {
  const preamble: Preamble = { settings: {}, end: 0, titles: [] };
  for (const [index, row] of sheet.rows.slice(0, MAX_HEAD_ROWS).entries()) {
    const found = readSetting(row);
    if (found) preamble.settings[found.setting] ??= { ...cellAt(sheet, index, found.index), text: found.text };
    else if (filledCells(row).length > 1 && !isComment(row)) break;
    else if (!isComment(row)) preamble.titles.push(index);
    preamble.end++;
  }
  return preamble;
}

export function titleOf(sheet: SheetRows, titles: number[]): Placed | undefined {
  const row = titles.at(-1);
  return row === undefined ? undefined : cellAt(sheet, row, filledCells(sheet.rows[row])[0].index);
}
