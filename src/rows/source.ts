// Opens a file of rows, or a stream of them, and finds its format, separator and header from its first rows.
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { didYouMean, type Location, RulingError } from "../diagnostics/index.ts";
import { type Chunk, parseChunk, type RowBlock, type RowLayout } from "./blocks.ts";
import { cellText, foldName, type Grid, isBlank } from "./cell.ts";
import { arrayChunks, lineChunks } from "./chunks.ts";
import { findCsvLayout, parseCsv } from "./csv/read.ts";
import { formatOfPath, isWorkbook, refuseOtherFormats } from "./file-types.ts";
import { findHeader } from "./header.ts";
import { textDecoder } from "./text.ts";
import { withoutTotals } from "./totals.ts";
import { presumedDecimal, type ValueFormat } from "./values/format.ts";
import { downFiller } from "./xlsx/merged.ts";
import type { Percentages } from "./xlsx/parts.ts";

/** A path, "-" for standard input, or a stream of bytes. */
export type RowInput = string | AsyncIterable<Uint8Array>;

export interface ReadOptions extends Omit<ValueFormat, "presumedDecimal"> {
  /** The name or number of a workbook's sheet. */
  sheet?: string;
  separator?: string;
  encoding?: string;
  /** The line or row that holds the column names, from 1. */
  headerRow?: number;
  /** Tells the column names that the caller looks for, which helps to find the header and the sheet. */
  isExpected?: (name: string) => boolean;
  /** Where it is given, rows of totals are left out, and it is told the line of each. */
  onTotals?: (line: number) => void;
}

export interface RowSource {
  /** The place to name in a diagnostic. */
  location: { file?: string; sheet?: string };
  layout: RowLayout;
  /** The header; for JSON, the keys of the first records. */
  columns: string[];
  /** What the options say of numbers and dates, with what the separator suggests. */
  valueFormat: ValueFormat;
  /** Whether the file has a byte-order mark and Windows line ends, so that an output can do as it does. */
  textStyle: { bom: boolean; crlf: boolean };
  /** The other sheets that have rows, where none was asked for. */
  otherSheets: string[];
  /** Whether a workbook shows as percentages all the numbers that have been read in a column. */
  showsPercentages(column: number): boolean;
  /** The first rows. */
  sample: RowBlock[];
  /** Every row, once. Use either this or `blocks`. */
  chunks(): AsyncGenerator<Chunk>;
  blocks(): AsyncGenerator<RowBlock>;
  /** A separate pass over a file's rows. A stream can be read only once, so there it gives the sample. */
  lookAhead(): AsyncGenerator<RowBlock>;
  /** The share of a file that has been read. */
  progress(): number | undefined;
  close(): Promise<void>;
}

const PIECE_SIZE = 1 << 16;
const SAMPLE_CHUNKS = 2;

/** The place of a row: its line in a text file, or its row in a sheet. */
export function placeOfRow({ location }: Pick<RowSource, "location">, line: number): Location {
  return location.sheet === undefined ? { ...location, line } : { ...location, row: line };
}

/** What differs between text and workbooks. */
interface Opened extends Pick<RowSource, "layout" | "textStyle" | "progress"> {
  sheet?: string;
  otherSheets?: string[];
  percentages?: Percentages;
  chunks: Peeked<Chunk>;
}

export async function openRows(input: RowInput, options: ReadOptions = {}): Promise<RowSource> {
  const file = typeof input === "string" && input !== "-" ? input : undefined;
  const missing = ({ code, message }: NodeJS.ErrnoException) => {
    throw new RulingError("file-error", code === "ENOENT" ? "there is no such file" : message, { file });
  };
  const status = file === undefined ? undefined : await stat(file).catch(missing);
  if (status?.isDirectory()) throw new RulingError("file-error", `${file} is a folder, not a file of rows`);
  const size = status?.isFile() ? status.size : undefined;
  const stream = file ? createReadStream(file, { highWaterMark: PIECE_SIZE }) : input === "-" ? process.stdin : input;
  const bytes = await peek(stream as AsyncIterable<Uint8Array>, (head) => Buffer.concat(head).length >= PIECE_SIZE);
  try {
    const opened = isWorkbook(Buffer.concat(bytes.head))
      ? await openSheet(bytes, options, file)
      : await openText(bytes, options, file, size);
    const { layout, chunks } = opened;
    const sample = chunks.head.map((chunk) => parseChunk(chunk, layout));
    const { decimal, dateOrder, yearsFrom, onTotals } = options;
    async function* lookAhead() {
      if (size === undefined || chunks.ended) return yield* sample;
      const again = await openRows(input, { ...options, onTotals: undefined });
      try {
        yield* again.blocks();
      } finally {
        await again.close();
      }
    }
    const dataChunks = () => (onTotals ? withoutTotals(chunks.all(), layout, lookAhead, onTotals) : chunks.all());
    return {
      location: opened.sheet === undefined ? { file } : { file, sheet: opened.sheet },
      layout,
      columns: layout.header.length > 0 ? layout.header : [...new Set(sample.flatMap(({ columns }) => columns))],
      valueFormat: { decimal, dateOrder, yearsFrom, presumedDecimal: presumedDecimal(layout.csv?.separator) },
      textStyle: opened.textStyle,
      sample,
      progress: opened.progress,
      otherSheets: opened.otherSheets ?? [],
      showsPercentages: (column) => (opened.percentages?.get(column) ?? Infinity) <= layout.headerLine,
      chunks: dataChunks,
      async *blocks() {
        for await (const chunk of dataChunks()) yield parseChunk(chunk, layout);
      },
      lookAhead,
      async close() {
        await chunks.close();
        await bytes.close();
      },
    };
  } catch (error) {
    await bytes.close();
    throw error;
  }
}

async function openText(
  bytes: Peeked<Uint8Array>,
  options: ReadOptions,
  file?: string,
  size?: number,
): Promise<Opened> {
  const first = Buffer.concat(bytes.head);
  refuseOtherFormats(first, file);
  const decoder = () => textDecoder({ encoding: options.encoding, file }, "--encoding");
  const start = decoder()(first, true);
  let read = 0;
  async function* texts() {
    const decode = decoder();
    for await (const piece of bytes.all()) {
      read += piece.length;
      yield decode(piece, true);
    }
    yield decode();
  }
  const named = formatOfPath(file ?? "");
  const isJson = named === "json" || named === "jsonl" || /^\s*(?:\{\s*["}]|\[\s*[{\]])/.test(start);
  if (start.trim() === "") throw new RulingError("unreadable-data", "the file is empty", { file });
  if (isJson && /^\s*\{\s*\n/.test(start)) {
    const hint = "give one object a line, or one array of objects";
    throw new RulingError("unreadable-data", "the file holds a JSON object over several lines", { file }, hint);
  }
  const format = isJson ? (/^\s*\[/.test(start) ? "json" : "jsonl") : "csv";
  const csv = isJson ? undefined : findCsvLayout(start, options.separator);
  const all = format === "json" ? arrayChunks(texts(), file) : lineChunks(texts(), file, csv);
  const chunks = await peek(all, (head) => head.length >= SAMPLE_CHUNKS);
  const top = csv && parseCsv(chunks.head.map((chunk) => ("text" in chunk ? chunk.text : "")).join(""), csv);
  return {
    layout: { format, csv, ...(top ? headerOf(top, options, { file }) : { header: [], headerLine: 0 }) },
    chunks,
    // The output is UTF-8, which the spreadsheet that saved another encoding knows only by a byte-order mark.
    textStyle: {
      bom: first.toString("hex", 0, 3) === "efbbbf" || !/^utf-?8$/i.test(options.encoding ?? "utf-8"),
      crlf: /^[^\n]*\r\n/.test(start),
    },
    progress: () => size && read / size,
  };
}

async function openSheet(bytes: Peeked<Uint8Array>, options: ReadOptions, file?: string): Promise<Opened> {
  const { openWorkbook } = await import("./xlsx/read.ts");
  const sheets = await openWorkbook(await buffer(bytes.all()), file);
  const { sheet: wanted, isExpected } = options;
  let candidates = sheets.filter(({ hidden }) => !hidden);
  if (wanted !== undefined) {
    const sheet = sheets.find(({ name }) => foldName(name) === foldName(wanted)) ?? sheets[Number(wanted) - 1];
    const names = sheets.map(({ name }) => name);
    const hint = didYouMean(wanted, names) ?? `its sheets are ${names.map((name) => `"${name}"`).join(", ")}`;
    if (!sheet) throw new RulingError("usage", `the workbook has no sheet "${wanted}"`, { file }, hint);
    candidates = [sheet];
  }

  const found: (Opened & { matches: number; hasData: boolean })[] = [];
  for (const sheet of candidates) {
    let progress = 0;
    async function* grids() {
      const fill = downFiller(await sheet.merged());
      for await (const { rows, lines, progress: share } of sheet.read()) {
        progress = share;
        for (const [index, row] of rows.entries()) fill(row, lines[index]);
        if (rows.length > 0) yield { rows, lines };
      }
    }
    const chunks = await peek<Grid>(grids(), (head) => head.reduce((sum, { rows }) => sum + rows.length, 0) >= 1000);
    if (chunks.head.length === 0) continue;
    const top = { rows: chunks.head.flatMap(({ rows }) => rows), lines: chunks.head.flatMap(({ lines }) => lines) };
    const layout = { format: "xlsx" as const, ...headerOf(top, options, { file, sheet: sheet.name }) };
    const matches = isExpected ? layout.header.filter(isExpected).length : 0;
    const hasData = layout.header.length > 0 && top.lines.at(-1)! > layout.headerLine;
    const { name, percentages } = sheet;
    const textStyle = { bom: false, crlf: false };
    found.push({ sheet: name, layout, chunks, textStyle, percentages, progress: () => progress, matches, hasData });
  }
  // Where nothing is looked for, a cover or a page of notes gives way to a table.
  const isTable = ({ hasData, layout }: (typeof found)[number]) =>
    Number(hasData) + Number(hasData && layout.header.length > 1);
  const [best, ...others] = found.sort((a, b) => b.matches - a.matches || isTable(b) - isTable(a));
  if (!best) throw new RulingError("unreadable-data", "the workbook has no rows", { file });
  for (const { chunks } of others) await chunks.close();
  const names = new Set(best.layout.header.filter(Boolean).map(foldName));
  const rival = others.find(({ matches, hasData, layout }) =>
    best.matches > 0
      ? matches === best.matches
      : hasData && layout.header.filter((name) => names.has(foldName(name))).length > names.size / 2,
  );
  if (!rival) return { ...best, otherSheets: others.flatMap(({ hasData, sheet }) => (hasData ? sheet! : [])) };
  await best.chunks.close();
  const alike = best.matches > 0 ? "both have the columns that are needed" : "have like columns";
  throw new RulingError(
    "usage",
    `the sheets "${best.sheet}" and "${rival.sheet}" ${alike}`,
    { file },
    "choose one with --sheet",
  );
}

function headerOf({ rows, lines }: Grid, { headerRow, isExpected }: ReadOptions, location: RowSource["location"]) {
  const index = headerRow === undefined ? findHeader(rows, isExpected) : lines.indexOf(headerRow);
  if (!rows[index]) {
    const message = headerRow === undefined ? "the file has no rows" : `row ${headerRow} holds no column names`;
    throw new RulingError("unreadable-data", message, location);
  }
  // A column with no name counts if the first rows have something in it. In CSV, a longer row is a bad one.
  const widths = rows.slice(index).map((row) => row.findLastIndex((cell) => !isBlank(cell)) + 1);
  const widest = widths.reduce((most, width) => Math.max(most, width));
  const length = location.sheet === undefined ? Math.min(widest, rows[index].length) : widest;
  return { header: Array.from({ length }, (_, at) => cellText(rows[index][at]).trim()), headerLine: lines[index] };
}

interface Peeked<Item> {
  head: Item[];
  /** Whether the head is all that there is. */
  ended: boolean;
  all(): AsyncGenerator<Item>;
  close(): Promise<void>;
}

/** Reads the first items of a stream, and can still give all of them. */
async function peek<Item>(items: AsyncIterable<Item>, enough: (head: Item[]) => boolean): Promise<Peeked<Item>> {
  const iterator = items[Symbol.asyncIterator]();
  const head: Item[] = [];
  let ended = false;
  while (!ended && !enough(head)) {
    const next = await iterator.next();
    if (next.done) ended = true;
    else head.push(next.value);
  }
  return {
    head,
    ended,
    async *all() {
      yield* head;
      if (!ended) yield* { [Symbol.asyncIterator]: () => iterator };
    },
    close: async () => void (await iterator.return?.()),
  };
}
