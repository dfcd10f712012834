// Joins each row of a chunk to its answers, in the format of the output.
import { Fault } from "../feel/values/fault.ts";
import type { Chunk, RowBlock, RowLayout } from "../rows/blocks.ts";
import { cellText, type Row } from "../rows/cell.ts";
import { csvCellWriter, needsRewriting } from "../rows/csv/write.ts";
import { type Encoded, encodeRows, type RowStyle, recordWriter, toBytes } from "../rows/sink.ts";
import type { CellReader } from "../rows/values/cell-reader.ts";
import type { BoundRows } from "./bind.ts";

interface Parts {
  chunk: Chunk;
  block: RowBlock;
  /** The file's columns that the output repeats, and all of the output's columns. */
  copied: string[];
  columns: string[];
  bound: BoundRows;
  job: { layout: RowLayout; style: RowStyle };
}

export interface Assembler {
  /** Rows come in order. `added` is not kept. */
  add(index: number, added: Row): void;
  encoded(): Encoded;
}

export function assembler(parts: Parts): Assembler {
  const { chunk, block, copied, columns, bound, job } = parts;
  const copy = copier(block, copied, bound, job);
  const { csv } = job.layout;
  if ("text" in chunk && job.style.format === "csv" && csv && csv.separator === job.style.separator) {
    return lineCopier(chunk, parts, copy);
  }
  if (block.texts && job.style.format.startsWith("json") && copied.every((name, at) => name === columns[at])) {
    return recordCopier(block.texts, parts);
  }
  const rows: Row[] = [];
  return {
    add(index, added) {
      const row = copy(block.rows[index]);
      for (const cell of added) row.push(cell);
      rows.push(row);
    },
    encoded: () => encodeRows(rows, columns, job.style),
  };
}

/** From CSV to CSV, most lines can be copied as they stand, which is much faster than writing them cell by cell. */
function lineCopier(
  { text, line: firstLine }: { text: string; line: number },
  parts: Parts,
  copy: (row: Row) => Row,
): Assembler {
  const { rows, lines } = parts.block;
  const { separator, newline } = parts.job.layout.csv!;
  const { decimalComma, crlf } = parts.job.style;
  const write = csvCellWriter({ separator, decimalComma });
  const nextToRewrite = needsRewriting(text, separator);
  const lineEnd = crlf ? "\r\n" : "\n";
  let [output, line, start, rewrite] = ["", firstLine, 0, -1];
  return {
    add(index, added) {
      for (; line < lines[index]; line++) start = text.indexOf(newline, start) + 1;
      let end = text.indexOf(newline, start);
      if (end === -1) end = text.length;
      if (rewrite < start) rewrite = nextToRewrite(start);
      let joined: string;
      if (rewrite >= end && rows[index].length === parts.copied.length) {
        joined = text.slice(start, text.charCodeAt(end - 1) === 13 ? end - 1 : end);
      } else joined = Array.from(copy(rows[index]), write).join(separator);
      // Short strings are joined by copying, and long ones by a node that must be flattened later.
      let tail = "";
      for (let at = 0; at < added.length; at++) tail += separator + write(added[at]);
      output += joined;
      output += tail + lineEnd;
      start = end + 1;
      line++;
    },
    encoded: () => toBytes(output),
  };
}

/** From JSON to JSON, a record keeps its own text: the order of its keys, and the digits of its numbers. */
function recordCopier(texts: string[], { block, copied, columns, job }: Parts): Assembler {
  const write = recordWriter(columns.slice(copied.length), job.style.format);
  let output = "";
  return {
    add(index, added) {
      const fields = block.faults?.has(index) ? "" : texts[index].trim().slice(1, -1).trim();
      output += write(
        added,
        fields.includes("\n") || fields.includes("\r") ? fields.replace(/[\r\n]\s*/g, "") : fields,
      );
    },
    encoded: () => toBytes(output),
  };
}

/** Gives the start of an output row. Where CSV's text goes to a format with types, numbers and dates become such. */
function copier(
  { columns, rows }: RowBlock,
  copied: string[],
  { readers }: BoundRows,
  { layout, style }: Parts["job"],
) {
  if (layout.format === "csv" && style.format !== "csv") {
    // Of the columns that the model does not read, only plain numbers change, and only for a sheet, which can add them up.
    const plain = style.decimalComma
      ? /^(?:-?(?:0|[1-9]\d{0,13}))?$/
      : /^(?:-?(?:0|[1-9]\d{0,8})(?:\.\d{1,6})?|[1-9]\d{0,13})?$/;
    const converters = copied.map((_, at): CellReader | undefined => {
      const isNumbers = !readers[at] && style.format === "xlsx" && rows.every((row) => plain.test(cellText(row[at])));
      return isNumbers ? (cell) => (cell ? Number(cell) : null) : readers[at];
    });
    return (row: Row): Row =>
      converters.map((convert, at) => {
        const cell = row[at] ?? null;
        const value = convert ? convert(cell) : cell;
        return value instanceof Fault ? cell : value;
      });
  }
  if (layout.header.length > 0 || copied === columns) {
    return (row: Row): Row => {
      if (row.length !== copied.length) row.length = copied.length;
      return row;
    };
  }
  const places = new Map(columns.map((name, at) => [name, at]));
  const positions = copied.map((name) => places.get(name) ?? columns.length);
  return (row: Row): Row => positions.map((at) => row[at]);
}
