// Reads a file of rows for a chart, without what a spreadsheet adds that would be drawn as data.

import { RulingError } from "../diagnostics/index.ts";
import { cellText, foldName } from "../rows/cell.ts";
import { readRecords } from "../rows/records.ts";
import type { ReadOptions, RowInput } from "../rows/source.ts";
import { withoutNoise } from "./data/numbers.ts";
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
  const { columns, records, percentages } = await readRecords(input, {
    ...options,
    isExpected,
    infer: true,
    limits: defaultChartLimits,
  });
  if (records.length === 0) {
    const place = typeof input === "string" ? { file: input } : {};
    throw new RulingError("usage", "there are no rows to draw", place, "give a header and at least one row");
  }
  const notes: string[] = [];
  // A number with more digits than a double, and nested JSON, go on as text.
  for (const record of records) {
    for (const column of columns)
      if (typeof record[column] === "object" && record[column] !== null) record[column] = cellText(record[column]);
  }
  if (isTotal(records, columns)) {
    records.pop();
    notes.push("the last row holds totals, and is not drawn");
  }
  for (const column of columns.filter((name) => holdsDayNumbers(records, name))) {
    for (const record of records)
      record[column] &&= new Date(Math.round(((record[column] as number) - 25_569) * 86_400) * 1000).toISOString();
    notes.push(`the numbers in "${column}" are read as a spreadsheet's dates`);
  }
  // With their sign, a chart averages them. As bare fractions it would add them up.
  for (const column of percentages) {
    for (const record of records)
      if (typeof record[column] === "number")
        record[column] = `${withoutNoise(100 * record[column])}%`.replace(".", options.decimal ?? ".");
  }
  const fieldFor = (name: string) =>
    columns.includes(name) ? name : (columns.find((column) => foldName(column) === foldName(name)) ?? name);
  return { columns, rows: records, notes, fieldFor };
}

/** Whether the last row is labelled as a total, and does add up a column. Drawn, it would count everything twice. */
function isTotal(records: Row[], columns: string[]): boolean {
  const last = records[records.length - 1];
  if (records.length < 3 || !columns.some((column) => /^((grand )?totals?|sum):?$/i.test(String(last[column]))))
    return false;
  return columns.some((column) => {
    const total = last[column];
    const sum = records.slice(0, -1).reduce((sofar, record) => sofar + (Number(record[column]) || 0), 0);
    return typeof total === "number" && Math.abs(sum - total) <= Math.abs(total) * 1e-3;
  });
}

/** A spreadsheet that exports dates without their format writes days since 1900; these span 1954 to 2119. */
function holdsDayNumbers(records: Row[], column: string): boolean {
  const isDayNumber = (cell: unknown) =>
    cell === null || (typeof cell === "number" && cell >= 20_000 && cell <= 80_000);
  return (
    /^date$|[\s_]date$/i.test(column) &&
    !/to.date$/i.test(column) &&
    records.every((record) => isDayNumber(record[column]))
  );
}
