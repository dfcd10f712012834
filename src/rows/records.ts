// Reads a whole file of rows as records, with the types that their columns show.
import { type Location, RulingError } from "../diagnostics/index.ts";
import { Fault } from "../feel/values/fault.ts";
import {
  type Cell,
  type CellRecord,
  distinctNames,
  isBlank,
  type Row,
  spreadsheetError,
  UNCALCULATED,
} from "./cell.ts";
import { openRows, placeOfRow, type ReadOptions, type RowInput } from "./source.ts";
import { cellReader, type ScalarKind } from "./values/cell-reader.ts";
import { Evidence, type ValueFormat } from "./values/format.ts";
import { isCode, otherCurrencyAt } from "./values/numbers.ts";

export interface Records {
  columns: string[];
  records: CellRecord[];
  /** Each record's line in the file, or row in the sheet. */
  lines: number[];
  /** The columns whose numbers were typed with "%", or are shown with it in a workbook. */
  percentages: string[];
  /** In a workbook, the sheet that was read, and the others that have rows. */
  sheets: string[];
}

export interface RecordOptions extends ReadOptions {
  infer?: boolean;
  /** With `infer`, where no cell shows the decimal mark: the format to read these columns of numbers in. */
  settleDecimal?(columns: Row[], format: ValueFormat): ValueFormat;
  /** The read stops, with an error, as soon as the file has more rows or cells than this. */
  limits?: { rows: number; cells: number };
}

/** What people type where a column of numbers or dates has no value. */
const NO_VALUE = /^\s*(?:n\/?a|nan|null|none|[-–—]|#N\/A)\s*$/i;
const isValue = (cell: Cell | undefined) => !isBlank(cell) && !(typeof cell === "string" && NO_VALUE.test(cell));

/**
 * Reads a whole file into memory, and throws at the first row that is malformed. With `infer`, a column of text whose
 * cells are all numbers, booleans or dates becomes numbers, booleans or ISO dates, and an empty cell becomes null.
 */
export async function readRecords(input: RowInput, options: RecordOptions = {}): Promise<Records> {
  const source = await openRows(input, options);
  const cells = new Map<string, Row>();
  const lines: number[] = [];
  const place = (row: number, column?: string) => ({ ...placeOfRow(source, lines[row]), column });
  try {
    for await (const block of source.blocks()) {
      const first = lines.length;
      for (const line of block.lines) lines.push(line);
      for (const [index, fault] of block.faults ?? [])
        throw new RulingError("invalid-row", fault, place(first + index));
      for (const [position, name] of distinctNames(block.columns).entries()) {
        if (block.columns[position] === "" && block.rows.every((row) => isBlank(row[position]))) continue;
        const column = cells.get(name) ?? [];
        for (const [index, row] of block.rows.entries()) column[first + index] = row[position];
        const uncalculated = column.indexOf(UNCALCULATED, first);
        if (uncalculated !== -1) {
          const { code, message, hint } = spreadsheetError(UNCALCULATED);
          throw new RulingError(code, message, place(uncalculated, name), hint);
        }
        cells.set(name, column);
      }
      for (const [noun, number] of [
        ["rows", lines.length],
        ["cells", lines.length * cells.size],
      ] as const) {
        if (!options.limits || number <= options.limits[noun]) continue;
        const message = `the file has more than the limit of ${options.limits[noun].toLocaleString("en")} ${noun}`;
        throw new RulingError("limit-exceeded", message, source.location, "leave out rows or columns first");
      }
    }
  } finally {
    await source.close();
  }
  const isPercentage = (cell: Cell | undefined) => typeof cell === "string" && /\d\s*%\)?\s*$/.test(cell);
  const shown = new Set(distinctNames(source.columns).filter((_, at) => source.showsPercentages(at)));
  const percentages = [...cells].flatMap(([name, column]) =>
    shown.has(name) || (column.some(isPercentage) && column.every((cell) => isPercentage(cell) || !isValue(cell)))
      ? name
      : [],
  );
  // JSON says by its own quotes what is a number.
  if (options.infer)
    inferColumns(cells, source.valueFormat, source.layout.header.length > 0, place, options.settleDecimal);
  const named = [...cells];
  // A copy of one object has all its keys at once, `__proto__` among them.
  const blank: CellRecord = Object.fromEntries(named.map(([name]) => [name, null]));
  const records = lines.map((_, row) => {
    const record = { ...blank };
    for (const [name, column] of named) record[name] = column[row] ?? null;
    return record;
  });
  return {
    columns: [...cells.keys()],
    records,
    lines,
    percentages,
    sheets: [source.location.sheet ?? [], source.otherSheets].flat(),
  };
}

function inferColumns(
  cells: Map<string, Row>,
  given: ValueFormat,
  untyped: boolean,
  place: (row: number, column: string) => Location,
  settleDecimal: RecordOptions["settleDecimal"],
): void {
  const holds = (values: Row, kind: ScalarKind, evidence: Evidence) => {
    const read = cellReader(kind, given, evidence);
    return values.every((cell) => {
      if (kind === "boolean") return /^\s*(?:true|false)\s*$/i.test(String(cell));
      const value = kind === "number" && typeof cell === "string" && isCode(cell) ? undefined : read(cell);
      return value instanceof Fault ? value.code === "ambiguous-cell" : value !== undefined;
    });
  };
  const candidates: ScalarKind[] = untyped ? ["number", "boolean", "date", "date and time"] : [];
  const evidence = new Evidence();
  const kinds = [...cells.values()].map((column) => {
    const values = column.filter(isValue);
    const kind = values.length > 0 ? candidates.find((each) => holds(values, each, new Evidence())) : undefined;
    // As bare numbers, amounts in several currencies could no longer be told apart.
    if (kind === "number" && otherCurrencyAt(values.length, (at) => values[at]) >= 0) return undefined;
    if (kind) holds(values, kind, evidence);
    return kind;
  });
  let format = evidence.settle(given);
  if (settleDecimal && !format.decimal && evidence.decimals.size === 0)
    format = settleDecimal(
      [...cells.values()].filter((_, index) => kinds[index] === "number"),
      format,
    );
  for (const [index, [name, column]] of [...cells].entries()) {
    const read = kinds[index] && cellReader(kinds[index], format);
    for (const [row, cell] of column.entries()) {
      const text = typeof cell === "string" && untyped ? cell.trim() || null : cell;
      const value = read ? (isValue(cell) ? read(cell) : null) : text;
      if (value instanceof Fault) throw new RulingError(value.code, value.message, place(row, name), value.hint);
      column[row] = value;
    }
  }
}
