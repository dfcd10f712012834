// Reads the sheets of an .xlsx workbook a few rows at a time, within limits on how far it may inflate.
import { type FileEntry, Uint8ArrayReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { RulingError } from "../../diagnostics/index.ts";
import type { Grid } from "../cell.ts";
import { type CellMarks, cornerOf } from "./marks.ts";
import type { Merge } from "./merged.ts";
import {
  type Book,
  isOn,
  type Percentages,
  sheetVisitor,
  stringsVisitor,
  stylesVisitor,
  unescapeText,
  type Visitor,
  xmlParser,
} from "./parts.ts";

export interface Sheet {
  name: string;
  hidden: boolean;
  /** `progress` is the share of the sheet that has been read. What it shows beside its values is added to `marks`. */
  read(marks?: CellMarks): AsyncGenerator<Grid & { progress: number }>;
  merged(): Promise<Merge[]>;
  /** Grows as the sheet is read. */
  percentages: Percentages;
}

const MB = 2 ** 20;
/** Real workbooks inflate ten to forty times. */
const MAX_RATIO = 200;
const ALWAYS_ALLOWED = 16 * MB;
const MAX_SHEET_SIZE = 4096 * MB;
/** Shared strings and styles are held in memory. */
const MAX_PART_SIZE = 256 * MB;
const OTHER_ARCHIVES = [
  ["content.xml", "an OpenDocument file, such as .ods"],
  ["xl/workbook.bin", "a binary .xlsb workbook"],
  ["index/document.iwa", "a Numbers document"],
  ["word/document.xml", "a Word document"],
];
const MERGED = /<(?:[\w.-]+:)?mergeCell\s[^<>]*?ref\s*=\s*["']([a-z]{1,3}\d+):([a-z]{1,3}\d+)/gi;

export async function openWorkbook(bytes: Uint8Array, file?: string): Promise<Sheet[]> {
  const damaged = (cause: unknown) => {
    if (cause instanceof RulingError) return cause;
    const message = `the file is not a readable .xlsx workbook: ${cause instanceof Error ? cause.message : cause}`;
    return new RulingError("unreadable-data", message, { file }, "open it in a spreadsheet program, and save it again");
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

  if (bytes[0] === 0xd0)
    throw otherFormat(
      isEncrypted(bytes) ? "a workbook with a password" : "an .xls workbook, of Excel 2003 or earlier",
      file,
    );
  const entries = await new ZipReader(new Uint8ArrayReader(bytes)).getEntries().catch((error) => {
    throw damaged(error);
  });
  for (const entry of entries) if (!entry.directory) parts.set(entry.filename.toLowerCase(), entry);
  const [, other] = OTHER_ARCHIVES.find(([part]) => parts.has(part)) ?? [];
  if (other) throw otherFormat(other, file);
  const allowed = Math.max(ALWAYS_ALLOWED, bytes.length * MAX_RATIO);
  if (entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > allowed) {
    throw tooLarge(`the workbook inflates to more than ${MAX_RATIO} times its size`, file);
  }

  const main = (await relationships("")).find(({ type }) => type === "officeDocument")?.path ?? "xl/workbook.xml";
  const related = await relationships(main);
  const pathOf = (wanted: string) => related.find(({ type }) => type === wanted)?.path;
  const book: Book = { strings: [], struckStrings: new Set(), styles: [], epoch: 1900, needsCalculation: false };
  const sheets: Sheet[] = [];
  const paths = new Map(related.filter(({ type }) => type === "worksheet").map(({ id, path }) => [id, path]));
  const unread = new Set(paths.values());
  await visit(pathOf("sharedStrings"), stringsVisitor(book));
  await visit(pathOf("styles"), stylesVisitor(book));
  await visit(main, {
    open(element, attributes) {
      if (element === "workbookPr" && isOn(attributes.date1904)) book.epoch = 1904;
      if (element === "calcPr") book.needsCalculation = isOn(attributes.fullCalcOnLoad);
      if (element !== "sheet") return;
      const id = Object.entries(attributes).find(([name]) => name.endsWith(":id"))?.[1];
      const path = paths.get(id);
      if (path === undefined || !unread.delete(path)) return;
      const percentages: Percentages = new Map();
      sheets.push({
        percentages,
        name: unescapeText(attributes.name ?? ""),
        hidden: (attributes.state ?? "visible") !== "visible",
        merged: () => mergedIn(path),
        async *read(marks) {
          const found: Grid = { rows: [], lines: [] };
          for await (const progress of scan(path, sheetVisitor(book, found, percentages, marks), MAX_SHEET_SIZE))
            yield { rows: found.rows.splice(0), lines: found.lines.splice(0), progress };
        },
      });
    },
  });
  if (sheets.length === 0) throw damaged("it has no sheet");
  return sheets;
}

/** A password wraps the archive in the old format's container, in a stream of this name (MS-OFFCRYPTO 2.3.4.4). */
const isEncrypted = (bytes: Uint8Array) => new TextDecoder("utf-16le").decode(bytes).includes("EncryptedPackage");

function otherFormat(name: string, file: string | undefined): RulingError {
  return new RulingError(
    "unreadable-data",
    `the file is ${name}`,
    { file },
    "save its tables as a plain .xlsx, or as CSV",
  );
}

function tooLarge(message: string, file: string | undefined): RulingError {
  return new RulingError("limit-exceeded", message, { file }, "save the rows as CSV, which has no such limit");
}
