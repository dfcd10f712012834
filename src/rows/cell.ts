// The values that cells and records hold, and the rows that readers of CSV and workbooks give.
import { Decimal } from "decimal.js";
import { Fault } from "../feel/values/fault.ts";

/** A number is a `Decimal` only where a double would lose digits. A date is ISO text. */
export type Cell = string | number | boolean | null | Decimal | Cell[] | CellRecord;
export type CellRecord = { [name: string]: Cell };

/** A hole or `undefined` is a cell that the row does not have. */
export type Row = (Cell | undefined)[];

/** Rows in order, without the empty ones. */
export interface Grid {
  rows: Row[];
  /** Each row's line in a text file, or its number in a sheet, from 1. */
  lines: number[];
  /** What is wrong with a row, by its index. */
  faults?: Map<number, string>;
}

export function isBlank(cell: Cell | undefined): boolean {
  return cell === undefined || cell === null || (typeof cell === "string" && cell.trim() === "");
}

export function isDecimal(cell: unknown): cell is Decimal {
  return cell instanceof Decimal;
}

export function isRecord(cell: unknown): cell is CellRecord {
  return typeof cell === "object" && cell !== null && !Array.isArray(cell) && !isDecimal(cell);
}

/** Lists and records are written as JSON. */
export function cellText(cell: Cell | undefined): string {
  if (typeof cell === "string") return cell;
  if (cell === undefined || cell === null) return "";
  return cellJson(cell);
}

/** JSON with every digit. */
export function cellJson(cell: Cell): string {
  if (typeof cell === "string") return JSON.stringify(cell);
  if (typeof cell !== "object" || cell === null || isDecimal(cell)) return String(cell);
  if (Array.isArray(cell)) return `[${cell.map(cellJson).join(",")}]`;
  const fields = Object.entries(cell).map(([name, value]) => `${JSON.stringify(name)}:${cellJson(value)}`);
  return `{${fields.join(",")}}`;
}

/** Stands for the value of a formula that was saved before it was calculated. */
export const UNCALCULATED = "#UNCALCULATED";

/** What a spreadsheet shows where a formula failed, or was saved before it was calculated. */
export function isErrorValue(text: string): boolean {
  return (
    text[0] === "#" && /^#(?:N\/A|NAME\?|UNCALCULATED|(?:DIV\/0|VALUE|REF|NUM|NULL|SPILL|CALC)!|#{3,})$/.test(text)
  );
}

/** Names that differ only in letter case, spacing, dashes and underscores fold to the same text. */
export function foldName(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]+/g, "");
}

/** Gives the one name among `names` that is wanted, or else that differs from it only in case and spacing. */
export function nameFinder(names: Iterable<string>): (wanted: string) => string | undefined {
  const exact = new Set(names);
  const alike = new Map<string, string | undefined>();
  for (const name of exact) alike.set(foldName(name), alike.has(foldName(name)) ? undefined : name);
  return (wanted) => (exact.has(wanted) ? wanted : alike.get(foldName(wanted)));
}

/** The name of a cell such as "B7", from a column counted from 0 and a row counted from 1. */
export function cellName(column: number, row: number): string {
  return columnLetters(column) + row;
}

export function columnLetters(column: number): string {
  return (column < 26 ? "" : columnLetters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));
}

/** Names that can be the keys of one record: "Column C" for a column with none, and "Total (2)" for a second Total. */
export function distinctNames(columns: readonly string[]): string[] {
  const taken = new Set<string>();
  const copies = new Map<string, number>();
  return columns.map((column, index) => {
    const base = column || `Column ${columnLetters(index)}`;
    let name = base;
    while (taken.has(name)) name = `${base} (${copies.set(base, (copies.get(base) ?? 1) + 1).get(base)})`;
    taken.add(name);
    return name;
  });
}

// A program may share `Decimal` with Ruling, and its `Decimal.set` must not change how a cell is read.
const DefaultDecimal = Decimal.clone({ defaults: true });

/** A double where it stands for the same number, else a `Decimal`. */
export function exactNumber(plain: string): number | Decimal {
  const double = Number(plain);
  if (String(double) === plain) return double;
  const decimal = new DefaultDecimal(plain);
  return decimal.eq(double) ? double : decimal;
}

export function spreadsheetError(text: string): Fault {
  if (text !== UNCALCULATED) return new Fault("invalid-cell", `the cell holds the spreadsheet error ${text}`);
  const hint = "open the workbook in a spreadsheet program and save it again";
  return new Fault("invalid-cell", "the cell holds a formula that was never calculated", hint);
}
