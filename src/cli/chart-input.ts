// Reads the files of `ruling chart`: a request or plain rows, and a brand.
import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { ReadOptions } from "../batch/rows.ts";
import { type ChartRequest, isRecord, type Row } from "../charts/request.ts";
import { type Brand, registerBrand } from "../charts/style/brands.ts";
import { RulingError } from "../diagnostics/index.ts";

type ChartInput = ({ request: ChartRequest; rows?: undefined } | { rows: Row[] }) & {
  /** The column that a flag means, whatever its letter case. */
  fieldFor(name: string): string;
};

/** A file that holds one JSON object is a request. Anything else is rows. */
export async function readChartInput(path: string, options: ReadOptions, named: string[]): Promise<ChartInput> {
  const isRows = /\.(csv|tsv|xlsx|jsonl|ndjson)$/i.test(path);
  const bytes = isRows ? undefined : path === "-" ? await buffer(process.stdin) : await readFile(path);
  const text = bytes && new TextDecoder(options.encoding).decode(bytes);
  const isJsonLines = text && /^\s*\{.*\}[ \t\r]*\n\s*\{/.test(text);
  if (text && /^\s*\{/.test(text) && !isJsonLines) {
    return { request: parseJson(text, path) as ChartRequest, fieldFor: (name) => name };
  }
  const { cellText, foldName, readRecords } = await import("../batch/rows.ts");
  const isExpected =
    named.length > 0 ? (name: string) => named.some((each) => foldName(each) === foldName(name)) : undefined;
  const { columns, records } = await readRecords(path === "-" ? Readable.from([bytes]) : path, {
    ...options,
    isExpected,
    infer: true,
  });
  if (records.length === 0) {
    throw new RulingError("usage", "there are no rows to draw", { file: path }, "give a header and at least one row");
  }
  // A number with more digits than a double, and nested JSON, go on as text.
  for (const record of records) {
    for (const column of columns)
      if (typeof record[column] === "object" && record[column] !== null) record[column] = cellText(record[column]);
  }
  if (isTotal(records, columns)) {
    records.pop();
    console.error("note: the last row holds totals, and is not drawn");
  }
  for (const column of columns.filter((name) => holdsDayNumbers(records, name))) {
    for (const record of records)
      record[column] &&= new Date(Math.round(((record[column] as number) - 25_569) * 86_400) * 1000).toISOString();
    console.error(`note: the numbers in "${column}" are read as a spreadsheet's dates`);
  }
  const fieldFor = (name: string) =>
    columns.includes(name) ? name : (columns.find((column) => foldName(column) === foldName(name)) ?? name);
  return { rows: records, fieldFor };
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

/** Registers the brand in a file, whose font paths are relative to it, and gives its name. */
export async function readBrandFile(path: string, wanted: string | undefined): Promise<string> {
  const brand = parseJson(new TextDecoder().decode(await readFile(path)), path);
  const font = (isRecord(brand) && isRecord(brand.font) ? brand.font : {}) as Record<string, unknown>;
  for (const weight of ["regular", "bold"])
    if (typeof font[weight] === "string") font[weight] = resolve(dirname(path), font[weight]);
  const name = wanted && wanted !== "A" ? wanted : "custom";
  registerBrand(name, brand as Brand);
  return name;
}

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = /at position (\d+)/.exec(message)?.[1];
    const line = position === undefined ? undefined : text.slice(0, Number(position)).split("\n").length;
    throw new RulingError("file-error", `the file is not valid JSON: ${message}`, { file, line });
  }
}
