// Writes blocks of rows as CSV, XLSX, JSON Lines or a JSON array, to a file or a stream.
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { cellJson, type Row } from "./cell.ts";
import { type CsvStyle, formatCsv } from "./csv/write.ts";
import { formatOfPath, type RowFormat } from "./file-types.ts";
import { replaceFile } from "./replace-file.ts";

/** A path, or a stream, which is left open. */
export type RowOutput = string | Writable;

export interface RowStyle extends Partial<CsvStyle> {
  format: RowFormat;
  bom?: boolean;
  crlf?: boolean;
}

/** Rows made ready for their file: bytes, or for a workbook the rows themselves. */
export type Encoded = Uint8Array | Row[];

/** Text that is joined piece by piece is a tree of its pieces, which costs the garbage collector while it waits. */
export const toBytes = (text: string): Uint8Array => Buffer.from(text);

export function encodeRows(rows: Row[], columns: string[], style: RowStyle): Encoded {
  const { format, separator = ",", decimalComma, crlf } = style;
  if (format === "xlsx") return rows;
  if (format === "csv") return toBytes(formatCsv(rows, { separator, decimalComma }, crlf ? "\r\n" : "\n"));
  const write = recordWriter(columns, format);
  let text = "";
  for (const row of rows) text += write(row);
  return toBytes(text);
}

/** Gives the function that writes one record of JSON. `fields` is the text of those that come before the row's. */
export function recordWriter(columns: string[], format: RowFormat): (row: Row, fields?: string) => string {
  const keys = columns.map((name) => `${JSON.stringify(name)}:`);
  return (row, fields = "") => {
    for (let index = 0; index < keys.length; index++) {
      const cell = row[index];
      if (cell !== undefined) fields += (fields && ",") + keys[index] + cellJson(cell);
    }
    return format === "json" ? `,\n{${fields}}` : `{${fields}}\n`;
  };
}

/** Writes blocks of rows. A path's extension chooses the format, and an existing file is replaced only when all is written. */
export async function writeRows(
  output: RowOutput,
  columns: string[],
  blocks: Iterable<Row[]> | AsyncIterable<Row[]>,
  options: Partial<RowStyle> = {},
): Promise<void> {
  const path = typeof output === "string" ? output : "";
  const style = {
    separator: /\.tsv$/i.test(path) ? "\t" : ",",
    ...options,
    format: options.format ?? formatOfPath(path) ?? "csv",
  };
  async function* encoded() {
    for await (const rows of blocks) yield encodeRows(rows, columns, style);
  }
  await writeEncoded(output, columns, encoded(), style);
}

export async function writeEncoded(
  output: RowOutput,
  columns: string[],
  blocks: Iterable<Encoded> | AsyncIterable<Encoded>,
  style: RowStyle,
): Promise<void> {
  const pieces: AsyncIterable<string | Uint8Array> =
    style.format === "xlsx"
      ? workbookPieces(columns, blocks as AsyncIterable<Row[]>)
      : textPieces(columns, blocks as AsyncIterable<Uint8Array>, style);
  await (typeof output === "string" ? replaceFile(output, pieces) : pipeline(pieces, output, { end: false }));
}

async function* textPieces(columns: string[], blocks: AsyncIterable<Uint8Array>, style: RowStyle) {
  if (style.format === "csv" && style.bom) yield "\ufeff";
  if (style.format === "csv") yield encodeRows([columns], columns, style) as Uint8Array;
  if (style.format !== "json") return yield* blocks;
  yield "[";
  let started = false;
  for await (const bytes of blocks) {
    // Each record comes after a comma, which the first must lose.
    yield started ? bytes : bytes.subarray(1);
    started ||= bytes.length > 0;
  }
  yield "\n]\n";
}

async function* workbookPieces(columns: string[], blocks: AsyncIterable<Row[]>): AsyncGenerator<Uint8Array> {
  const { writeWorkbook } = await import("./xlsx/write.ts");
  async function* rows() {
    yield [columns];
    yield* blocks;
  }
  const sheet = {
    name: "Rows",
    frozenRows: 1,
    columns: columns.map((name) => ({ width: Math.min(40, Math.max(12, name.length + 3)) })),
    headStyles: [columns.map(() => "label" as const)],
    rows: rows(),
  };
  let fail: (error: unknown) => void = () => {};
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
    start(controller) {
      fail = (error) => controller.error(error);
    },
  });
  writeWorkbook([sheet], writable).catch(fail);
  yield* readable as unknown as AsyncIterable<Uint8Array>;
}
