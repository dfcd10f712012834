// Turns a chunk of a file into rows under named columns. It needs no file, so a worker thread can do it.
import { parseJson } from "../feel/host/json.ts";
import { type Cell, type CellRecord, type Grid, isBlank, isRecord, type Row } from "./cell.ts";
import { type CsvLayout, count, parseCsv } from "./csv/read.ts";
import type { RowFormat } from "./file-types.ts";

/** All that is needed to read any chunk of one file. */
export interface RowLayout {
  format: RowFormat;
  csv?: CsvLayout;
  /** The header's names, trimmed; "" for a column with none. JSON has no header. */
  header: string[];
  headerLine: number;
}

/** Whole lines of text, the items of a JSON array, or the rows of a sheet. */
export type Chunk = ({ text: string; line: number } | { items: string[]; lines: number[] } | Grid) & {
  /** The positions, among its rows, of those that are no data. */
  skip?: number[];
};

export interface RowBlock extends Grid {
  /** The header; for JSON, the keys of this block's records. */
  columns: string[];
  /** Each record of JSON as it was written. */
  texts?: string[];
}

const MAX_DEPTH = 100;
const MAX_KEYS = 16_384;

export function parseChunk(chunk: Chunk, layout: RowLayout): RowBlock {
  const block = parseAll(chunk, layout);
  if (!chunk.skip) return block;
  const skipped = new Set(chunk.skip);
  const kept = block.rows.flatMap((_, at) => (skipped.has(at) ? [] : [at]));
  const only = <Item>(items: Item[]) => kept.map((at) => items[at]);
  const faults = new Map(kept.flatMap((from, at) => (block.faults?.has(from) ? [[at, block.faults.get(from)!]] : [])));
  return {
    ...block,
    rows: only(block.rows),
    lines: only(block.lines),
    texts: block.texts && only(block.texts),
    faults,
  };
}

function parseAll(chunk: Chunk, layout: RowLayout): RowBlock {
  if ("items" in chunk) return parseRecords(chunk.items, chunk.lines);
  if ("rows" in chunk) return underHeader(chunk, layout);
  if (layout.csv) return underHeader(parseCsv(chunk.text, layout.csv, chunk.line), layout);
  const items = chunk.text.split("\n");
  return parseRecords(
    items,
    items.map((_, index) => chunk.line + index),
  );
}

/** A CSV row with a cell too many or too few may have every later cell in the wrong column. */
function underHeader(grid: Grid, { header, headerLine, csv }: RowLayout): RowBlock {
  const below = grid.lines.findIndex((line) => line > headerLine);
  const skipped = below === -1 ? grid.rows.length : below;
  const rows = grid.rows.slice(skipped);
  const faults = new Map<number, string>();
  for (const [index, fault] of grid.faults ?? []) if (index >= skipped) faults.set(index - skipped, fault);
  const named = header.findLastIndex((name) => name !== "") + 1;
  for (let index = 0; csv && index < rows.length; index++) {
    const { length } = rows[index];
    if (length === named || faults.has(index) || (length > named && rows[index].slice(header.length).every(isBlank))) {
      continue;
    }
    faults.set(index, `the row has ${length} cell${length === 1 ? "" : "s"}, and the header has ${named}`);
  }
  return { columns: header, rows, lines: grid.lines.slice(skipped), faults: faults.size > 0 ? faults : undefined };
}

function parseRecords(items: string[], lines: number[]): RowBlock {
  const positions = new Map<string, number>();
  const block: RowBlock = { columns: [], rows: [], lines: [], texts: [] };
  for (const [index, item] of items.entries()) {
    if (item.trim() === "") continue;
    const record = parseRecord(item);
    const row: Row = [];
    if (typeof record === "string") block.faults = (block.faults ?? new Map()).set(block.rows.length, record);
    else {
      for (const key in record) {
        if (!positions.has(key)) positions.set(key, block.columns.push(key) - 1);
        row[positions.get(key)!] = record[key];
      }
    }
    block.rows.push(row);
    block.lines.push(lines[index]);
    block.texts!.push(item);
  }
  return block;
}

/** The record, or what is wrong with it. */
function parseRecord(text: string): CellRecord | string {
  const parsed = parseCellJson(text);
  if ("fault" in parsed) return parsed.fault;
  if (!isRecord(parsed.value)) return `this is not a JSON object: ${excerpt(text)}`;
  const isWide = text.length > MAX_KEYS && Object.keys(parsed.value).length > MAX_KEYS;
  return isWide ? `the row has over ${MAX_KEYS} keys` : parsed.value;
}

export function parseCellJson(text: string): { value: Cell } | { fault: string } {
  try {
    const value = parseJson(text) as Cell;
    const isDeep = count(text, "{") + count(text, "[") > MAX_DEPTH && nestsDeeper(value, MAX_DEPTH);
    return isDeep ? { fault: `the JSON nests deeper than ${MAX_DEPTH} levels` } : { value };
  } catch (error) {
    return { fault: `${(error as Error).message.replace(/, .* is not valid JSON$/s, "")}: ${excerpt(text)}` };
  }
}

function excerpt(text: string): string {
  return text.length > 200 ? `${text.trim().slice(0, 200)}…` : text.trim();
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((each) => nestsDeeper(each, levels - 1));
}
