// Reads a file of rows for a chart, without what a spreadsheet adds that would be drawn as data.

import { RulingError } from "../diagnostics/index.ts";
import { cellText, foldName } from "../rows/cell.ts";
import { readRecords } from "../rows/records.ts";
import type { ReadOptions, RowInput } from "../rows/source.ts";
import { readStoredNumber } from "../rows/xlsx/number-formats.ts";
import { withoutNoise } from "./data/numbers.ts";
import { shortMonths, unpivoted } from "./data/periods.ts";
import { settleThousands } from "./data/thousands.ts";
import { defaultChartLimits } from "./limits.ts";
import type { Row } from "./request.ts";

export interface ChartRows {
  columns: string[];
  rows: Row[];
  /** What was left out or read in another way, in sentences. */
  notes: string[];
  /** The column that a name means, whatever its letter case. */
  fieldFor(name: string): string;
}

/** `named` are the columns that the user has asked for, which help to find the header. */
export async function readChartRows(
  input: RowInput,
  options: ReadOptions = {},
  named: string[] = [],
): Promise<ChartRows> {
  const isNamed = (column: string) => named.some((name) => foldName(name) === foldName(column));
  const isExpected = named.length > 0 ? isNamed : undefined;
  const totals: number[] = [];
  const notes: string[] = [];
  const { columns, records, percentages, sheets } = await readRecords(input, {
    ...options,
    isExpected,
    onTotals: (line) => totals.push(line),
    infer: true,
    settleDecimal: (numbers, format) => settleThousands(numbers, format, (note) => notes.push(note)),
    limits: defaultChartLimits,
  });
  if (records.length === 0) {
    const place = typeof input === "string" ? { file: input } : {};
    throw new RulingError("usage", "there are no rows to draw", place, "give a header and at least one row");
  }
  if (sheets.length > 1 && !isExpected) notes.push(`the sheet "${sheets[0]}" is drawn; choose another with --sheet`);
  if (totals.length > 0)
    notes.push(`totals are not drawn: ${totals.length > 1 ? `${totals.length} rows, from ` : ""}row ${totals[0]}`);
  // A number with more digits than a double, and nested JSON, go on as text.
  for (const record of records) {
    for (const column of columns)
      if (typeof record[column] === "object" && record[column] !== null) record[column] = cellText(record[column]);
  }
  for (const column of columns.filter((name) => holdsDayNumbers(records, name))) {
    for (const record of records) record[column] &&= readStoredNumber(String(record[column]), "date", 1900, false);
    notes.push(`the numbers in "${column}" are read as a spreadsheet's dates`);
  }
  // With their sign, a chart averages them. As bare fractions it would add them up.
  for (const column of percentages) {
    for (const record of records)
      if (typeof record[column] === "number")
        record[column] = `${withoutNoise(100 * record[column])}%`.replace(".", options.decimal ?? ".");
  }
  for (const column of columns.filter((name) => typeof records[0][name] === "string")) {
    const months = shortMonths(
      records.map((record) => record[column]),
      options.yearsFrom,
    );
    if (!months) continue;
    notes.push(`"${records[0][column]}" is read as the month ${months.get(records[0][column])}`);
    for (const record of records) record[column] = months.get(record[column]) ?? null;
  }
  const { note, ...table } = unpivoted(columns, records, isNamed, options.yearsFrom) ?? {
    columns,
    rows: records,
    note: undefined,
  };
  if (note) notes.push(note);
  const fieldFor = (name: string) =>
    table.columns.includes(name) ? name : (table.columns.find((column) => foldName(column) === foldName(name)) ?? name);
  return { ...table, notes, fieldFor };
}

/** A spreadsheet that exports dates without their format writes days since 1900; these span 1954 to 2119. */
function holdsDayNumbers(records: Row[], column: string): boolean {
  const isDayNumber = (cell: unknown) =>
    cell === null || (typeof cell === "number" && cell >= 20_000 && cell <= 80_000);
  return (
    /^(?:date|day|week|month|period|datum|tag|woche|monat)$|[\s_]date$/i.test(column) &&
    !/to.date$/i.test(column) &&
    records.some((record) => record[column] !== null) &&
    records.every((record) => isDayNumber(record[column]))
  );
}
