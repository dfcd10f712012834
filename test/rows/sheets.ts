// Builds small workbooks as other programs write them, for the tests of reading.
import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";

const RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
/** A stored number's style is its format's place in this list, from 1. */
export const FORMATS = [
  ...["dd/mm/yyyy", "0%", "00000", "h:mm AM/PM", "yyyy-mm-dd hh:mm", "[h]:mm", '0.00 "days"', '0.0"%"', '00 "days"'],
  ...["00000\\-0000", "[&lt;=99999]00000;00000\\-0000", '"SKU-"0000', "0\\ 000"],
];
const LOOKS = ["struck", "double right", "double left", "double bottom"];

/** Text that is struck through, or has a double line on one side. */
export const drawn = (text: string, look: string) => ({
  xml: `s="${FORMATS.length + 1 + LOOKS.indexOf(look)}" t="inlineStr"><is><t>${text.replaceAll("<", "&lt;")}</t></is>`,
});

type Value = string | number | boolean | undefined | { xml: string };
export const formatted = (value: number, format: string) => ({
  xml: `s="${FORMATS.indexOf(format) + 1}"><v>${value}</v>`,
});

export interface TestSheet {
  rows: Value[][];
  merged?: string[];
  hidden?: boolean;
  hiddenRows?: number[];
  isFiltered?: boolean;
}

export async function workbook(sheets: Record<string, TestSheet>, { date1904 = false, fullCalcOnLoad = false } = {}) {
  const strings: string[] = [];
  const cell = (value: Value) => {
    if (typeof value === "object") return value.xml;
    if (typeof value === "boolean") return `t="b"><v>${Number(value)}</v>`;
    return typeof value === "number" ? `><v>${value}</v>` : `t="s"><v>${strings.push(value!) - 1}</v>`;
  };
  const parts: Record<string, string> = {};
  const entries = Object.entries(sheets);
  for (const [index, [, { rows, merged = [], hiddenRows = [], isFiltered }]] of entries.entries()) {
    const data = rows.map((row, line) => {
      const cells = row.map((value, at) =>
        value === undefined ? "" : `<c r="${String.fromCharCode(65 + at)}${line + 1}" ${cell(value)}</c>`,
      );
      return `<row r="${line + 1}" hidden="${hiddenRows.includes(line + 1)}">${cells.join("")}</row>`;
    });
    const merges = merged.map((range) => `<mergeCell ref="${range}"/>`).join("");
    parts[`xl/s${index}.xml`] =
      `<worksheet><sheetData>${data.join("")}</sheetData>${isFiltered ? "<autoFilter><filterColumn/></autoFilter>" : ""}<mergeCells>${merges}</mergeCells></worksheet>`;
  }
  const relations = (targets: string[][]) =>
    `<Relationships>${targets.map(([type, path], id) => `<Relationship Id="r${id}" Type="${RELATION}/${type}" Target="${path}"/>`).join("")}</Relationships>`;
  const listed = entries.map(
    ([name, { hidden }], id) => `<sheet name="${name}" r:id="r${id}" state="${hidden ? "hidden" : "visible"}"/>`,
  );
  const runs = strings.map(
    (text) => `<si><r><t>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</t></r><rPh><t>ヨミ</t></rPh></si>`,
  );
  const codes = FORMATS.map((code, id) => `<numFmt numFmtId="${164 + id}" formatCode='${code}'/>`);
  const borders = ["right", "left", "bottom"].map((side) => `<border><${side} style="double"/></border>`);
  Object.assign(parts, {
    "_rels/.rels": relations([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook xmlns:r="${RELATION}"><workbookPr date1904="${date1904}"/><sheets>${listed.join("")}</sheets><calcPr fullCalcOnLoad="${fullCalcOnLoad}"/></workbook>`,
    "xl/_rels/workbook.xml.rels": relations([
      ...entries.map((_, index) => ["worksheet", `/xl/s${index}.xml`]),
      ["sharedStrings", "strings.xml"],
      ["styles", "styles.xml"],
    ]),
    "xl/strings.xml": `<sst>${runs.join("")}</sst>`,
    "xl/styles.xml": `<styleSheet><numFmts>${codes.join("")}</numFmts><fonts><font><strike val="0"/></font><font><strike/></font></fonts><borders><border/>${borders.join("")}</borders><cellXfs><xf numFmtId="0"/>${FORMATS.map((_, id) => `<xf numFmtId="${164 + id}"/>`).join("")}<xf fontId="1"/><xf borderId="1"/><xf borderId="2"/><xf borderId="3"/></cellXfs></styleSheet>`,
  });
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  for (const [path, xml] of Object.entries(parts)) await zip.add(path, new TextReader(xml));
  return zip.close();
}
