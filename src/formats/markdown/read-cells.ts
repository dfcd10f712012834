// Hands Markdown's tables to the spreadsheet reader, whose grammar they share, and gives its refusals their positions.
import { type Diagnostic, type Location, RulingError } from "../../diagnostics/index.ts";
import type { DecisionTable } from "../../model/index.ts";
import type { Position } from "../../model/positions.ts";
import type { ScalarKind } from "../../rows/values/cell-reader.ts";
import { columnOf } from "../../rows/xlsx/marks.ts";
import type { Names } from "../spreadsheet/names.ts";
import type { SheetColumn, SheetTable } from "../spreadsheet/parts.ts";
import { readTable, type TableContext } from "../spreadsheet/read-table.ts";
import { cellAt, type TableRow } from "./blocks.ts";
import { plainText, unpiped } from "./inline.ts";
import type { Setting } from "./sections.ts";

export const cellsOf = ({ cells }: TableRow): string[] => cells.map((cell) => plainText(unpiped(cell)));

/** A setting as the spreadsheet reader takes one. */
export const placed = ({ value, line, character }: Setting) => ({
  text: plainText(value),
  location: { line, character },
});

/** The spreadsheet reader names a cell as "B7", where 7 is the line. What is in no cell stands at the first one. */
export function positionOfCell(cell: string | undefined, byLine: ReadonlyMap<number, TableRow>): Position {
  const [, letters = "A", line] = /^([A-Z]+)(\d+)$/.exec(cell ?? "") ?? [];
  return cellAt(byLine.get(Number(line)) ?? byLine.values().next().value!, columnOf(letters));
}

/** Runs the spreadsheet reader on `rows`. */
export function withCellPositions<Result>(
  rows: readonly TableRow[],
  diagnostics: Diagnostic[],
  read: (warnings: Diagnostic[]) => Result,
): Result {
  let byLine: Map<number, TableRow> | undefined;
  const moved = ({ cell, ...location }: Location): Location => {
    byLine ??= new Map(rows.map((row) => [row.line, row]));
    return { ...positionOfCell(cell, byLine), ...location };
  };
  // The reader's hints speak of a sheet's rows.
  const reworded = (hint: string | undefined) =>
    hint
      ?.replace(
        /list it in a row "Other inputs" above the header|add a row "Other inputs" that lists [^;]*/,
        'declare it under "## Inputs"',
      )
      .replace(
        /a row above the header with "([^"]+)" and "(\w+)" or "(\w+)"/,
        'the line "$1: $2" or "$1: $3" above the table',
      );
  try {
    const warnings: Diagnostic[] = [];
    const result = read(warnings);
    for (const each of warnings)
      diagnostics.push({ ...each, location: moved(each.location), ...(each.hint && { hint: reworded(each.hint) }) });
    return result;
  } catch (error) {
    if (!(error instanceof RulingError)) throw error;
    throw new RulingError(
      error.code,
      error.message.replace("the name of a column or a table", "defined"),
      moved(error.location),
      reworded(error.hint),
    );
  }
}

/** What the reading of any cells needs. */
export interface CellScope {
  names: Names;
  diagnostics: Diagnostic[];
  /** `Decimal mark` and `Date order`. */
  formats: SheetTable["settings"];
}

/** A column that is no decision table's. Where its kind is unknown, its cells show it. */
export interface ValueColumn {
  index: number;
  name: string;
  kind: ScalarKind | undefined;
}

/** A table of one output, which is always filled, and the given columns. */
function readColumns(
  rows: TableRow[],
  columns: ValueColumn[],
  role: "input" | "output",
  scope: CellScope,
): DecisionTable {
  const width = rows[0].cells.length;
  const column = ({ index, name, kind }: ValueColumn, as = role): SheetColumn => ({
    index,
    role: as,
    header: { text: name, location: {} },
    traits: kind ? { Type: { text: kind, location: {} } } : {},
  });
  const sheet: SheetTable = {
    location: {},
    settings: { ...scope.formats, "Hit policy": { text: "collect", location: {} } },
    columns: [...columns.map((each) => column(each)), column({ index: width, name: "", kind: "any" }, "output")],
    rows: rows.map((row) => [...cellsOf(row), "null"]),
    lines: rows.map(({ line }) => line),
    full: false,
  };
  const context: TableContext = {
    name: "",
    names: scope.names,
    presumedDecimal: ".",
    kindOf: (type) => (type?.endsWith("duration") ? "duration" : ((type as ScalarKind | undefined) ?? "any")),
    expressionOf: ({ header }) => header.text,
  };
  return withCellPositions(rows, scope.diagnostics, () => readTable(sheet, context).table);
}

/** The FEEL of each row's cells, read as a table's outputs are. An empty cell gives "". */
export function readValues(rows: TableRow[], columns: ValueColumn[], scope: CellScope): string[][] {
  return rows.length === 0
    ? []
    : readColumns(rows, columns, "output", scope).rules.map(({ then }) => then.slice(0, -1));
}

/** Allowed values, read as a table's conditions are. */
export function readTests(
  cell: Position & { value: string },
  name: string,
  kind: ScalarKind | undefined,
  scope: CellScope,
) {
  const row = { line: cell.line, cells: [cell.value], starts: [cell.character] };
  const text = cell.value ? readColumns([row], [{ index: 0, name, kind }], "input", scope).rules[0].when[0] : "-";
  return text === "-" ? undefined : { text };
}
