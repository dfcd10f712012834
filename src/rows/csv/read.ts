// Reads CSV text as rows: finds the separator, and keeps a broken row from spoiling others.
import Papa from "papaparse";
import { type Grid, isBlank } from "../cell.ts";

export interface CsvLayout {
  separator: string;
  /** What ends a line. With "\n", a carriage return may stand before it. */
  newline: "\n" | "\r";
}

/** In the order that breaks a tie: a comma is the likeliest to stand inside a cell. */
export const SEPARATORS = ["\t", ";", ",", "|"];
const SAMPLE_LENGTH = 32_768;
const SEPARATOR_LINE = /^"?sep=(.)"?(?=[\r\n])/i;
/** A quote that stays open for longer is taken as a slip. */
const MAX_QUOTED_LENGTH = 1 << 20;

/** Chooses the separator under which most rows have the same number of cells. */
export function findCsvLayout(text: string, separator = SEPARATOR_LINE.exec(text)?.[1]): CsvLayout {
  const sample = text.slice(0, SAMPLE_LENGTH);
  const newline = count(sample.replaceAll("\r\n", "\n"), "\r") > count(sample, "\n") ? "\r" : "\n";
  if (separator) return { separator, newline };
  let best = { separator: ",", score: 0 };
  for (const candidate of SEPARATORS.filter((each) => sample.includes(each))) {
    const { rows, faults } = parseCsv(sample, { separator: candidate, newline });
    const widths = new Map<number, number>();
    for (const { length } of rows) if (length > 1) widths.set(length, (widths.get(length) ?? 0) + 1);
    // The first row is most often the header, which the right separator splits.
    const score = Math.max(0, ...widths.values()) + (rows[0]?.length > 1 ? 0.5 : 0) - (faults?.size ?? 0) / 2;
    if (score > best.score) best = { separator: candidate, score };
  }
  return { separator: best.separator, newline };
}

/** The length of the start of `text` that holds only whole rows. */
export function wholeRowsLength(text: string, layout: CsvLayout): number {
  if (!text.includes('"')) return text.lastIndexOf(layout.newline) + 1;
  let whole = 0;
  for (const { end } of quotedRows(text, layout, false)) whole = end;
  return whole;
}

/** Parses whole rows, the first of which stands on `firstLine`. */
export function parseCsv(source: string, layout: CsvLayout, firstLine = 1): Grid {
  const { separator, newline } = layout;
  const text = firstLine === 1 ? source.replace(SEPARATOR_LINE, "") : source;
  // The "fast" mode splits strings, which is slower in V8 than the ordinary scan.
  const parser = new Papa.Parser({ delimiter: separator, newline, fastMode: false });
  const quoted = text.includes('"');
  const hasReturns = text.includes("\r");
  const guarded = text.includes("'");
  const grid: Grid = { rows: [], lines: [] };
  let line = firstLine;
  const add = (row: string[], fault?: string) => {
    const last = row.length - 1;
    if (hasReturns && row[last].endsWith("\r")) row[last] = row[last].slice(0, -1);
    const first = row[0].charCodeAt(0);
    if ((first > 32 && first < 127) || !row.every(isBlank)) {
      if (fault) grid.faults = (grid.faults ?? new Map()).set(grid.rows.length, fault);
      grid.rows.push(guarded ? row.map(unguard) : row);
      grid.lines.push(line);
    }
    line++;
    if (quoted) for (const cell of row) line += count(cell, newline);
  };

  const parsed: Papa.ParseResult<string[]> = parser.parse(text, 0, false);
  if (parsed.errors.length === 0 && !(quoted && text.includes(`${separator} "`))) {
    for (const row of parsed.data) add(row);
    return grid;
  }
  // The parser lets a broken quote swallow the rows after it, and takes a quote after a space as text.
  for (const { tidy, broken } of quotedRows(text, layout, true)) {
    const row = tidy();
    if (broken) add(row.split(separator), "a quoted cell is not closed, or text follows its closing quote");
    else add(row.includes('"') ? parser.parse(row, 0, false).data[0] : row.split(separator));
  }
  return grid;
}

/** Finds where each row ends. A quote counts only at the start of a cell, so `5" nail` is ordinary text. */
function* quotedRows(text: string, { separator, newline }: CsvLayout, final: boolean) {
  let quote = text.indexOf('"');
  for (let start = 0; start < text.length; ) {
    let end = text.indexOf(newline, start);
    let broken = false;
    const kept = [start];
    while (quote !== -1 && (quote < end || end === -1)) {
      let cell = quote;
      while (cell > start && text[cell - 1] === " ") cell--;
      let close = quote;
      if (!broken && (cell === start || text[cell - 1] === separator)) {
        do close = text.indexOf('"', close + (close === quote ? 1 : 2));
        while (close !== -1 && text[close + 1] === '"');
        let after = close + 1;
        while (text[after] === " " || (text[after] === "\r" && newline === "\n")) after++;
        const open = close === -1 || after === text.length;
        if (open && !final && text.length - quote < MAX_QUOTED_LENGTH) return;
        broken = close === -1 || !(open || text[after] === separator || text[after] === newline);
        if (broken) close = quote;
        else kept.push(cell, quote, close + 1, after);
        if (end !== -1 && end < close) end = text.indexOf(newline, close);
      }
      quote = text.indexOf('"', close + 1);
    }
    if (end === -1 && !final) return;
    kept.push(end === -1 ? text.length : end);
    start = kept.at(-1)! + 1;
    const tidy = () => kept.map((from, index) => (index % 2 ? "" : text.slice(from, kept[index + 1]))).join("");
    yield { end: start, broken, tidy };
  }
}

export function count(text: string, character: string): number {
  let found = 0;
  for (let at = text.indexOf(character); at !== -1; at = text.indexOf(character, at + 1)) found++;
  return found;
}

// A spreadsheet runs a cell that starts like a formula. An apostrophe before it keeps it text, and is dropped on reading.
export const FORMULA = /^'*(?:[=@\t\r]|[-+](?![\d.,\s\p{Sc}]*(?:e[-+]?\d+)?%?$))/iu;

function unguard(cell: string): string {
  return cell[0] === "'" && FORMULA.test(cell) ? cell.slice(1) : cell;
}
