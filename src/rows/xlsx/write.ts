// Writes an .xlsx workbook as its rows arrive. Text is stored as text, so no cell can become a formula.
import { TextReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { RulingError } from "../../diagnostics/index.ts";
import { escapeMarkup } from "../../diagnostics/markup.ts";
import { type Cell, cellName, cellText, columnLetters, isDecimal, type Row } from "../cell.ts";
import { MAX_COLUMNS, storedDate } from "./number-formats.ts";

/** Fill colour, bold and number format. 49 is "text", which keeps what is typed from turning into a date. */
const STYLES = {
  plain: [undefined, false, 0],
  text: [undefined, false, 49],
  left: [undefined, false, 0],
  date: [undefined, false, 164],
  dateTime: [undefined, false, 165],
  label: ["F2F2F2", true, 49],
  setting: ["F2F2F2", false, 49],
  input: ["DDEBF7", true, 49],
  output: ["E2EFDA", true, 49],
} as const;
export type Style = keyof typeof STYLES;
const styleIndex = Object.fromEntries(Object.keys(STYLES).map((name, index) => [name, index]));

export interface SheetContent {
  name: string;
  hidden?: boolean;
  frozenRows: number;
  columns: { width: number; style?: Style }[];
  /** Styles of the first rows' cells. */
  headStyles: Style[][];
  rows: Iterable<Row[]> | AsyncIterable<Row[]>;
}

const MAX_ROWS = 1_048_576;
const MAX_CELL_LENGTH = 32_767;
const PROLOG = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;

export async function writeWorkbook(sheets: SheetContent[], output: WritableStream<Uint8Array>): Promise<void> {
  // With a fixed date, the same rows give the same bytes.
  const options = { lastModDate: new Date(2000, 0, 1), extendedTimestamp: false, zip64: false, useWebWorkers: false };
  const zip = new ZipWriter(output, options);
  const names = sheetNames(sheets);
  const paths = sheets.map((_, index) => `worksheets/sheet${index + 1}.xml`);
  const override = (path: string, type: string) =>
    `<Override PartName="/xl/${path}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
  const listed = sheets.map(({ hidden }, index) => {
    const state = hidden ? ' state="hidden"' : "";
    return `<sheet name="${escapeMarkup(encodeText(names[index]))}" sheetId="${index + 1}"${state} r:id="rId${index + 1}"/>`;
  });
  const parts = {
    "[Content_Types].xml": [
      `<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
      '<Default Extension="xml" ContentType="application/xml"/>',
      override("workbook.xml", "sheet.main"),
      override("styles.xml", "styles"),
      ...paths.map((path) => override(path, "worksheet")),
      "</Types>",
    ].join(""),
    "_rels/.rels": relationships([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATIONSHIPS}"><bookViews><workbookView/></bookViews><sheets>${listed.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships([
      ...paths.map((path) => ["worksheet", path]),
      ["styles", "styles.xml"],
    ]),
    "xl/styles.xml": stylesXml(),
  };
  for (const [path, xml] of Object.entries(parts)) await zip.add(path, new TextReader(PROLOG + xml));
  for (const [index, sheet] of sheets.entries()) {
    const pieces = sheetXml(sheet);
    const encoder = new TextEncoder();
    const stream = new ReadableStream<Uint8Array>({
      async pull(controller) {
        const { done, value } = await pieces.next();
        if (done) controller.close();
        else controller.enqueue(encoder.encode(value));
      },
    });
    await zip.add(`xl/${paths[index]}`, stream);
  }
  await zip.close();
}

/** Excel wants names of at most 31 characters, without some marks, that differ in more than letter case. */
function sheetNames(sheets: SheetContent[]): string[] {
  const taken = new Set(["history"]);
  return sheets.map((sheet) => {
    const base = sheet.name.replace(/[\\/?*[\]:'\p{Cc}]/gu, " ").trim() || "Sheet";
    for (let copy = 1; ; copy++) {
      const suffix = copy === 1 ? "" : ` ${copy}`;
      const name = base.slice(0, 31 - suffix.length).toWellFormed() + suffix;
      if (taken.has(name.toLowerCase())) continue;
      taken.add(name.toLowerCase());
      return name;
    }
  });
}

function relationships(targets: string[][]): string {
  const each = targets.map(
    ([type, target], index) =>
      `<Relationship Id="rId${index + 1}" Type="${RELATIONSHIPS}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join("")}</Relationships>`;
}

function stylesXml(): string {
  const list = (name: string, items: string[]) => `<${name} count="${items.length}">${items.join("")}</${name}>`;
  const font = '<sz val="11"/><name val="Calibri"/>';
  // Excel reserves the first two fills.
  const fills = ['<patternFill patternType="none"/>', '<patternFill patternType="gray125"/>'];
  const formats = Object.entries(STYLES).map(([name, [colour, bold, format]]) => {
    const solid = `<patternFill patternType="solid"><fgColor rgb="FF${colour}"/></patternFill>`;
    const fill = colour ? fills.push(solid) - 1 : 0;
    const applied = 'applyNumberFormat="1" applyFont="1" applyFill="1" applyAlignment="1"';
    const alignment = name === "plain" ? "" : '<alignment horizontal="left"/>';
    return `<xf numFmtId="${format}" fontId="${Number(bold)}" fillId="${fill}" borderId="0" xfId="0" ${applied}>${alignment}</xf>`;
  });
  return [
    `<styleSheet ${MAIN}>`,
    list("numFmts", [
      '<numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd"/>',
      '<numFmt numFmtId="165" formatCode="yyyy\\-mm\\-dd\\ hh:mm:ss"/>',
    ]),
    list("fonts", [`<font>${font}</font>`, `<font><b/>${font}</font>`]),
    list(
      "fills",
      fills.map((fill) => `<fill>${fill}</fill>`),
    ),
    list("borders", ["<border><left/><right/><top/><bottom/><diagonal/></border>"]),
    list("cellStyleXfs", ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
    list("cellXfs", formats),
    list("cellStyles", ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
    "</styleSheet>",
  ].join("");
}

async function* sheetXml({ name, frozenRows, columns, headStyles, rows }: SheetContent): AsyncGenerator<string> {
  if (columns.length > MAX_COLUMNS) throw beyondExcel("16,384 columns", name);
  const pane = `<pane ySplit="${frozenRows}" topLeftCell="A${frozenRows + 1}" activePane="bottomLeft" state="frozen"/>`;
  const widths = columns.map(
    ({ width, style = "plain" }, index) =>
      `<col min="${index + 1}" max="${index + 1}" width="${width}" style="${styleIndex[style]}" customWidth="1"/>`,
  );
  yield `${PROLOG}<worksheet ${MAIN}><sheetViews><sheetView workbookViewId="0">${pane}</sheetView></sheetViews>`;
  yield `<cols>${widths.join("")}</cols><sheetData>`;
  const letters: string[] = [];
  let line = 0;
  for await (const block of rows) {
    let xml = "";
    for (const row of block) {
      if (++line > MAX_ROWS) throw beyondExcel("1,048,576 rows", name);
      const styles = headStyles[line - 1];
      xml += `<row r="${line}">`;
      for (let column = 0; column < Math.max(row.length, styles?.length ?? 0); column++) {
        letters[column] ??= columnLetters(column);
        const content = cellXml(row[column], styles?.[column], columns[column]?.style);
        if (content === undefined) throw beyondExcel("32,767 characters in a cell", name, cellName(column, line));
        if (content) xml += `<c r="${letters[column]}${line}"${content}</c>`;
      }
      xml += "</row>";
    }
    if (xml) yield xml;
  }
  yield "</sheetData></worksheet>";
}

function beyondExcel(limit: string, sheet: string, cell?: string): RulingError {
  const message = `a sheet holds at most ${limit}`;
  return new RulingError("limit-exceeded", message, { sheet, cell }, "write to a .csv file, which has no such limit");
}

/** What follows a cell's name in its tag; `undefined` where the cell is too long. */
function cellXml(cell: Cell | undefined, head: Style | undefined, textStyle: Style = "plain"): string | undefined {
  // Among text, a number or a boolean lines up with it.
  const aligned = textStyle === "plain" ? "" : ` s="${styleIndex.left}"`;
  if (typeof cell === "boolean") return `${aligned} t="b"><v>${Number(cell)}</v>`;
  const text = typeof cell === "number" ? `${cell}` : cellText(cell);
  if (text === "") return head ? ` s="${styleIndex[head]}">` : "";
  if ((typeof cell === "number" || isDecimal(cell)) && fitsSheet(text)) return `${aligned}><v>${text}</v>`;
  const date = head || text[4] !== "-" ? undefined : storedDate(text);
  if (date !== undefined) return ` s="${styleIndex[text.length > 10 ? "dateTime" : "date"]}"><v>${date}</v>`;
  if (text.length > MAX_CELL_LENGTH) return undefined;
  const space = /^\s|\s$|\n/.test(text) ? ' xml:space="preserve"' : "";
  return ` s="${styleIndex[head ?? textStyle]}" t="inlineStr"><is><t${space}>${escapeMarkup(encodeText(text), "content")}</t></is>`;
}

/** A sheet holds doubles, and shows a whole number with zeros after its fifteenth digit. Any other is stored as text. */
function fitsSheet(digits: string): boolean {
  if (/^-?[\d.]{1,15}$/.test(digits)) return true;
  const number = Number(digits);
  return Number.isFinite(number) && `${Number.isInteger(number) ? Number(number.toPrecision(15)) : number}` === digits;
}

/** Characters that XML cannot hold are written as _xHHHH_, and so is the underscore of text that looks like that. */
function encodeText(text: string): string {
  return text.replace(
    /[^\P{Cc}\t\n]|[\p{Cs}\ufffe\uffff]|_(?=[xX][\da-fA-F]{4})/gu,
    (found) => `_x${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
  );
}
