// Reads the XML parts of a workbook: its shared strings, its styles and its sheets.
import { SaxesParser } from "saxes";
import { type Cell, cellName, type Grid, isBlank, type Row, UNCALCULATED } from "../cell.ts";
import { type CellMarks, columnOf } from "./marks.ts";
import { MAX_COLUMNS, type NumberFormat, numberFormat, readStoredNumber } from "./number-formats.ts";

type Attributes = Record<string, string | undefined>;
export interface Visitor {
  open?(name: string, attributes: Attributes): void;
  close?(name: string, text: string): void;
}

/** Names reach the visitor without their prefixes, which differ from one program to the next. */
export function xmlParser({ open, close }: Visitor): SaxesParser {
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

interface Style {
  format: NumberFormat;
  isStruck: boolean;
  /** The sides that have a double line. */
  doubled: string[];
}

export interface Book {
  strings: string[];
  /** The positions of the strings that are struck through, in whole or in part. */
  struckStrings: Set<number>;
  styles: Style[];
  epoch: 1900 | 1904;
  /** Whether the program that wrote it left its formulas to the next one that opens it. */
  needsCalculation: boolean;
}

/** For each column with numbers that are shown as percentages, the last row that has a number which is not. */
export type Percentages = Map<number, number>;

export const isOn = (flag = ""): boolean => flag === "1" || flag === "true";
const strikes = (name: string, { val = "1" }: Attributes) => name === "strike" && isOn(val);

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

export function unescapeText(text: string): string {
  if (!text.includes("_x")) return text;
  return text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

export function stringsVisitor({ strings, struckStrings }: Book): Visitor {
  const rich = richText();
  return {
    open: (name, attributes) => strikes(name, attributes) && struckStrings.add(strings.length),
    close: (name, text) => (name === "si" ? strings.push(rich.take()) : rich.close(name, text)),
  };
}

export function stylesVisitor({ styles }: Book): Visitor {
  const codes = new Map<string | undefined, string | undefined>();
  const struckFonts: boolean[] = [];
  const borders: string[][] = [];
  let section = "";
  return {
    open(name, attributes) {
      const { numFmtId, formatCode, fontId, borderId, style } = attributes;
      if (["numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "dxfs"].includes(name)) section = name;
      if (section === "numFmts" && name === "numFmt") codes.set(numFmtId, formatCode);
      if (section === "fonts" && name === "font") struckFonts.push(false);
      if (section === "fonts" && strikes(name, attributes)) struckFonts[struckFonts.length - 1] = true;
      if (section === "borders" && name === "border") borders.push([]);
      if (section === "borders" && style === "double") borders.at(-1)?.push(name);
      if (section !== "cellXfs" || name !== "xf") return;
      const format = numberFormat(Number(numFmtId), codes.get(numFmtId));
      styles.push({ format, isStruck: struckFonts[Number(fontId)] ?? false, doubled: borders[Number(borderId)] ?? [] });
    },
  };
}

export function sheetVisitor(book: Book, found: Grid, percentages: Percentages, marks?: CellMarks): Visitor {
  const rich = richText();
  let row: Row = [];
  let line = 0;
  let column = -1;
  let cell: Attributes = {};
  let stored: string | undefined;
  let calculated = false;
  const lastPlain: number[] = [];

  function value(): Cell {
    if (cell.t === "inlineStr") return rich.take();
    // Programs that write formulas and cannot calculate them store 0 or nothing in their place.
    if (calculated && book.needsCalculation && (stored === "0" || !stored)) return UNCALCULATED;
    if (cell.t === "str" && stored !== undefined) return unescapeText(stored);
    if (!stored) return calculated ? UNCALCULATED : "";
    if (cell.t === "s") return book.strings[Number(stored)] ?? "#REF!";
    if (cell.t === "b") return stored === "1" || stored === "true";
    if (cell.t === "e") return stored;
    const format = book.styles[Number(cell.s ?? 0)]?.format ?? "number";
    if (format !== "percent") lastPlain[column] = line;
    if (format === "percent" || percentages.has(column)) percentages.set(column, lastPlain[column] ?? 0);
    if (cell.t === "d") return stored.replace(format === "date" ? /(?:T00:00:00(?:\.0+)?)?Z?$/ : /Z$/, "");
    return readStoredNumber(stored, format, book.epoch, calculated);
  }

  function noteMarks(name: string, attributes: Attributes, marks: CellMarks): void {
    const { hidden, ht, min, max } = attributes;
    if (name === "row" && (isOn(hidden) || ht === "0")) marks.hiddenRows.add(line);
    if (name === "col" && isOn(hidden)) marks.hiddenColumns.push([Number(min) - 1, Number(max) - 1]);
    if (name === "filterColumn") marks.isFiltered = true;
    if (strikes(name, attributes)) marks.struck.add(cellName(column, line));
    const style = name === "c" ? book.styles[Number(cell.s ?? 0)] : undefined;
    for (const side of style?.doubled ?? []) {
      const lines = marks.doubleLines[side === "top" || side === "bottom" ? "below" : "right"];
      lines.add(cellName(column - Number(side === "left"), line - Number(side === "top")));
    }
  }
  const isStruck = () =>
    book.styles[Number(cell.s ?? 0)]?.isStruck || (cell.t === "s" && book.struckStrings.has(Number(stored)));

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
      if (marks) noteMarks(name, attributes, marks);
    },
    close(name, text) {
      if (name === "v") stored = text;
      else if (name === "c") {
        const read = value();
        if (read !== "") row[column] = read;
        if (marks && read !== "" && isStruck()) marks.struck.add(cellName(column, line));
      } else if (name === "f") calculated = true;
      else if (name !== "row") rich.close(name, text);
      else if (!row.every(isBlank)) {
        found.rows.push(row);
        found.lines.push(line);
      }
    },
  };
}
