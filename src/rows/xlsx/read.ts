// Reads the sheets of an .xlsx workbook a few rows at a time, within limits on how far it may inflate.
import { type FileEntry, Uint8ArrayReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { SaxesParser } from "saxes";
import { RulingError } from "../../diagnostics/index.ts";
import { type Cell, type Grid, isBlank, type Row } from "../cell.ts";
import type { Merge } from "./merged.ts";
import { MAX_COLUMNS, type NumberFormat, numberFormat, readStoredNumber } from "./number-formats.ts";

export interface Sheet {
  name: string;
  hidden: boolean;
  /** `progress` is the share of the sheet that has been read. */
  read(): AsyncGenerator<Grid & { progress: number }>;
  merged(): Promise<Merge[]>;
}

const MB = 2 ** 20;
/** Real workbooks inflate ten to forty times. */
const MAX_RATIO = 200;
const ALWAYS_ALLOWED = 16 * MB;
const MAX_SHEET_SIZE = 4096 * MB;
/** Shared strings and styles are held in memory. */
const MAX_PART_SIZE = 256 * MB;
const MERGED = /<(?:[\w.-]+:)?mergeCell\s[^<>]*?ref\s*=\s*["']([a-z]{1,3}\d+):([a-z]{1,3}\d+)/gi;

type Attributes = Record<string, string | undefined>;
interface Visitor {
  open?(name: string, attributes: Attributes): void;
  close?(name: string, text: string): void;
}

export async function openWorkbook(bytes: Uint8Array, file?: string): Promise<Sheet[]> {
  const damaged = (cause: unknown) => {
    if (cause instanceof RulingError) return cause;
    const message = `the file is not a readable .xlsx workbook: ${cause instanceof Error ? cause.message : cause}`;
    const hint = "an .xls, .ods or password-protected workbook must first be saved as a plain .xlsx";
    return new RulingError("unreadable-data", message, { file }, hint);
  };
  const parts = new Map<string, FileEntry>();

  /** A part's text in pieces, each with the share that is done after it. */
  async function* inflate(path: string, largest: number): AsyncGenerator<[text: string, share: number]> {
    const entry = parts.get(path.toLowerCase());
    if (!entry) throw damaged(`it has no ${path}`);
    if (entry.uncompressedSize > largest) throw tooLarge(`${path} inflates to more than ${largest / MB} MB`, file);
    const decoder = new TextDecoder();
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    const reader = readable.getReader();
    // The archive's reader stops at the size that the entry declares.
    const inflated = entry.getData(writable, { checkSignature: true, useWebWorkers: false });
    const failed = inflated.then(() => new Promise<never>(() => {}));
    failed.catch(() => {});
    try {
      for (let size = 0; ; ) {
        const { value } = await (size === 0 ? Promise.race([reader.read(), failed]) : reader.read());
        if (!value) break;
        size += value.length;
        yield [decoder.decode(value, { stream: true }), size / entry.uncompressedSize];
      }
      await inflated;
    } catch (error) {
      throw damaged(error);
    } finally {
      reader.cancel().catch(() => {});
    }
  }
  async function* scan(path: string, visitor: Visitor, largest = MAX_PART_SIZE): AsyncGenerator<number> {
    const parser = xmlParser(visitor);
    try {
      for await (const [text, share] of inflate(path, largest)) {
        parser.write(text);
        yield share;
      }
      parser.close();
    } catch (error) {
      throw damaged(error);
    }
  }
  async function visit(path: string | undefined, visitor: Visitor): Promise<void> {
    if (path !== undefined) for await (const _ of scan(path, visitor));
  }
  /** They follow the rows that they cover, and a search for their tags is much faster than parsing the sheet twice. */
  async function mergedIn(path: string): Promise<Merge[]> {
    const merged: Merge[] = [];
    let rest = "";
    for await (const [piece] of inflate(path, MAX_SHEET_SIZE)) {
      const text = rest + piece;
      const whole = text.lastIndexOf(">") + 1;
      rest = text.slice(Math.max(whole, text.length - 1000));
      for (const [, from, to] of text.includes("mergeCell") ? text.slice(0, whole).matchAll(MERGED) : [])
        merged.push({ first: cornerOf(from), last: cornerOf(to) });
    }
    return merged;
  }
  async function relationships(source: string) {
    const found: { id?: string; type?: string; path: string }[] = [];
    await visit(source.replace(/[^/]*$/, "_rels/$&.rels"), {
      open(_, { Id, Type, Target, TargetMode }) {
        if (!Target || TargetMode === "External") return;
        const path = decodeURIComponent(new URL(Target, `file:///${source}`).pathname.slice(1));
        found.push({ id: Id, type: Type?.split("/").at(-1), path });
      },
    });
    return found;
  }

  const entries = await new ZipReader(new Uint8ArrayReader(bytes)).getEntries().catch((error) => {
    throw damaged(error);
  });
  for (const entry of entries) if (!entry.directory) parts.set(entry.filename.toLowerCase(), entry);
  const allowed = Math.max(ALWAYS_ALLOWED, bytes.length * MAX_RATIO);
  if (entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > allowed) {
    throw tooLarge(`the workbook inflates to more than ${MAX_RATIO} times its size`, file);
  }

  const main = (await relationships("")).find(({ type }) => type === "officeDocument")?.path ?? "xl/workbook.xml";
  const related = await relationships(main);
  const pathOf = (wanted: string) => related.find(({ type }) => type === wanted)?.path;
  const book: Book = { strings: [], formats: [], epoch: 1900 };
  const sheets: Sheet[] = [];
  const paths = new Map(related.filter(({ type }) => type === "worksheet").map(({ id, path }) => [id, path]));
  const unread = new Set(paths.values());
  await visit(pathOf("sharedStrings"), stringsVisitor(book.strings));
  await visit(pathOf("styles"), stylesVisitor(book.formats));
  await visit(main, {
    open(element, attributes) {
      if (element === "workbookPr" && /^(?:1|true)$/.test(attributes.date1904 ?? "")) book.epoch = 1904;
      if (element !== "sheet") return;
      const id = Object.entries(attributes).find(([name]) => name.endsWith(":id"))?.[1];
      const path = paths.get(id);
      if (path === undefined || !unread.delete(path)) return;
      sheets.push({
        name: unescapeText(attributes.name ?? ""),
        hidden: (attributes.state ?? "visible") !== "visible",
        merged: () => mergedIn(path),
        async *read() {
          const found: Grid = { rows: [], lines: [] };
          for await (const progress of scan(path, sheetVisitor(book, found), MAX_SHEET_SIZE))
            yield { rows: found.rows.splice(0), lines: found.lines.splice(0), progress };
        },
      });
    },
  });
  if (sheets.length === 0) throw damaged("it has no sheet");
  return sheets;
}

function tooLarge(message: string, file: string | undefined): RulingError {
  return new RulingError("limit-exceeded", message, { file }, "save the rows as CSV, which has no such limit");
}

/** Names reach the visitor without their prefixes, which differ from one program to the next. */
function xmlParser({ open, close }: Visitor): SaxesParser {
  const parser = new SaxesParser();
  const local = (name: string) => name.slice(name.indexOf(":") + 1);
  let text = "";
  const addText = (more: string) => {
    text += more;
  };
  parser.on("opentag", ({ name, attributes }) => {
    text = "";
    open?.(local(name), attributes as Attributes);
  });
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("closetag", ({ name }) => close?.(local(name), text));
  return parser;
}

interface Book {
  strings: string[];
  /** By the index of a cell's style. */
  formats: NumberFormat[];
  epoch: 1900 | 1904;
}

/** Joins the runs of a rich text, without the phonetic hints that Japanese text carries. */
function richText() {
  let text = "";
  let beforeRun = "";
  return {
    close(name: string, run: string) {
      if (name === "t") [beforeRun, text] = [text, text + run];
      else if (name === "rPh") text = beforeRun;
    },
    take() {
      const whole = unescapeText(text);
      text = "";
      return whole;
    },
  };
}

function unescapeText(text: string): string {
  if (!text.includes("_x")) return text;
  return text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

function stringsVisitor(strings: string[]): Visitor {
  const rich = richText();
  return { close: (name, text) => (name === "si" ? strings.push(rich.take()) : rich.close(name, text)) };
}

function stylesVisitor(formats: NumberFormat[]): Visitor {
  const codes = new Map<string | undefined, string | undefined>();
  let section = "";
  return {
    open(name, { numFmtId, formatCode }) {
      if (["numFmts", "cellStyleXfs", "cellXfs", "dxfs"].includes(name)) section = name;
      if (name === "numFmt" && section === "numFmts") codes.set(numFmtId, formatCode);
      if (name === "xf" && section === "cellXfs") formats.push(numberFormat(Number(numFmtId), codes.get(numFmtId)));
    },
  };
}

function sheetVisitor(book: Book, found: Grid): Visitor {
  const rich = richText();
  let row: Row = [];
  let line = 0;
  let column = -1;
  let cell: Attributes = {};
  let stored: string | undefined;
  let calculated = false;

  function value(): Cell {
    if (cell.t === "inlineStr") return rich.take();
    if (cell.t === "str" && stored !== undefined) return unescapeText(stored);
    if (!stored) return calculated ? "#UNCALCULATED" : "";
    if (cell.t === "s") return book.strings[Number(stored)] ?? "#REF!";
    if (cell.t === "b") return stored === "1" || stored === "true";
    if (cell.t === "e") return stored;
    const format = book.formats[Number(cell.s ?? 0)] ?? "number";
    if (cell.t === "d") return stored.replace(format === "date" ? /(?:T00:00:00(?:\.0+)?)?Z?$/ : /Z$/, "");
    return readStoredNumber(stored, format, book.epoch, calculated);
  }

  return {
    open(name, attributes) {
      if (name === "c") {
        column = attributes.r ? columnOf(attributes.r) : column + 1;
        if (column >= MAX_COLUMNS) throw new Error(`a sheet has more than ${MAX_COLUMNS} columns`);
        cell = attributes;
        stored = undefined;
        calculated = false;
      } else if (name === "row") {
        line = attributes.r ? Number(attributes.r) : line + 1;
        column = -1;
        row = [];
      }
    },
    close(name, text) {
      if (name === "v") stored = text;
      else if (name === "c") {
        const read = value();
        if (read !== "") row[column] = read;
      } else if (name === "f") calculated = true;
      else if (name !== "row") rich.close(name, text);
      else if (!row.every(isBlank)) {
        found.rows.push(row);
        found.lines.push(line);
      }
    },
  };
}

const cornerOf = (reference: string) => ({ column: columnOf(reference), row: Number(reference.replace(/\D/g, "")) });

function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + (reference.charCodeAt(at) & 31);
  return column - 1;
}
