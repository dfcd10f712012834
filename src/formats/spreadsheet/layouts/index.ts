// Finds the tables of a sheet, each in whichever layout it has.
import type { Diagnostic } from "../../../diagnostics/index.ts";
import { cellText, isBlank, type Row } from "../../../rows/cell.ts";
import { endsWithTotals } from "../../../rows/totals.ts";
import { findTable } from "../layout.ts";
import { isName, placeOf, type SheetRows, type SheetTable, unclear } from "../parts.ts";
import { filledCells, isComment, readPreamble, readSetting, titleOf } from "../settings.ts";
import { readHitPolicy, type Setting } from "../vocabulary.ts";
import { findAxes } from "./axes.ts";
import { camundaTable } from "./camunda.ts";
import { crossTable } from "./cross-table.ts";
import { RULE_LABEL } from "./dmn.ts";
import { turned } from "./rules-as-columns.ts";

const MAX_CUTS = 4;

export function findTables(sheet: SheetRows, diagnostics: Diagnostic[]): SheetTable[] {
  const opened = splitAtSettings(sheet);
  const parts = opened.length > 1 ? opened : splitAtGaps(sheet);
  return parts.flatMap((part) => {
    const special = camundaTable(part) ?? crossTable(part, diagnostics);
    if (special) return special;
    const table = findTable(joinOutputNames(turned(part) ?? part), diagnostics);
    if (!table) return [];
    if (!table.full && endsWithTotals(table.rows)) {
      const hint = 'delete it or start it with "# "; if it is a rule, put its text in quotes';
      throw unclear("the last row holds totals", placeOf(table, table.columns[0].index, table.lines.at(-1)!), hint);
    }
    const title = titleOf(part, readPreamble(part).titles);
    return { ...table, title, isDrawn: table.isDrawn || parts.length > opened.length };
  });
}

const slice = (sheet: SheetRows, start: number, end?: number): SheetRows => ({
  ...sheet,
  rows: sheet.rows.slice(start, end),
  lines: sheet.lines.slice(start, end),
});

/** Tables may stand under one another, each opening with its Decision and Hit policy rows. */
function splitAtSettings(sheet: SheetRows): SheetRows[] {
  const opens = (index: number, setting: Setting) =>
    sheet.rows[index]?.some((cell) => typeof cell === "string" && /^\s*(?:decision|hit)/i.test(cell)) &&
    readSetting(sheet.rows[index])?.setting === setting;
  const starts = sheet.rows.flatMap((_, index) =>
    opens(index, "Decision") && opens(index + 1, "Hit policy") ? [index] : [],
  );
  starts[0] = 0;
  return starts.map((start, at) => slice(sheet, start, starts[at + 1]));
}

/** Tables that are drawn as DMN draws them need only an empty row or column between them. */
function splitAtGaps(sheet: SheetRows): SheetRows[] {
  const blocks = blocksOf(sheet, MAX_CUTS).filter((block) => readPreamble(block).end < block.rows.length);
  const drawn = new Set(blocks.length > 1 ? blocks.filter(isDrawn) : []);
  if (drawn.size < 2) return [sheet];
  const tables: SheetRows[] = [];
  const leftOf = ({ rows }: SheetRows) => filledCells(rows.at(-1))[0].index;
  for (const block of blocks) {
    const [label] = filledCells(block.rows[0]);
    const above = tables.findLast((table) => leftOf(table) === label.index);
    if (drawn.has(block)) tables.push(block);
    else if (above && RULE_LABEL.test(label.text)) {
      above.rows = [...above.rows, ...block.rows];
      above.lines = [...above.lines, ...block.lines];
    } else if (!block.rows.every(isComment)) {
      const hint =
        'if they are a table, put its hit policy in its corner, above rule numbers; if not, start each row with "# "';
      throw unclear(
        "these cells belong to none of the sheet's tables",
        placeOf(sheet, label.index, block.lines[0]),
        hint,
      );
    }
  }
  return tables;
}

/** Cuts at empty rows, and then at empty columns. */
function blocksOf(sheet: SheetRows, cuts: number): SheetRows[] {
  const starts = sheet.lines.flatMap((line, at) => (line === sheet.lines[at - 1] + 1 ? [] : [at]));
  return starts.flatMap((start, at) => {
    const band = slice(sheet, start, starts[at + 1]);
    const used: boolean[] = [];
    for (const row of band.rows)
      for (let column = 0; column < row.length; column++) used[column] ||= !isBlank(row[column]);
    const lefts = used.flatMap((isUsed, column) => (isUsed && !used[column - 1] ? [column] : []));
    if (lefts.length < 2 || cuts === 0) return [band];
    return lefts.flatMap((left, position) => {
      const all = band.rows.map((row) => new Array<Row[number]>(left).concat(row.slice(left, lefts[position + 1])));
      const kept = all.flatMap((row, index) => (row.every(isBlank) ? [] : [index]));
      return blocksOf(
        { ...band, rows: kept.map((index) => all[index]), lines: kept.map((index) => band.lines[index]) },
        cuts - 1,
      );
    });
  });
}

function isDrawn(block: SheetRows): boolean {
  const preamble = readPreamble(block);
  const { end } = preamble;
  const [corner, ...names] = filledCells(block.rows[end]);
  const [label] = filledCells(block.rows.at(-1));
  const hasCorner = label.index < corner.index || (corner.text.length <= 2 && readHitPolicy(corner.text) !== undefined);
  const hasLines = [corner, ...names].some(({ index }) => block.hasDoubleLine?.(index, block.lines[end], "right"));
  const isByRows = hasCorner && end < block.rows.length - 1 && (hasLines || RULE_LABEL.test(label.text));
  return isByRows || findAxes(block, preamble) !== undefined || turned(block) !== undefined;
}

/** DMN puts one label over several outputs, and their names in a second row of the header. */
function joinOutputNames(sheet: SheetRows): SheetRows {
  const { end } = readPreamble(sheet);
  const [header, names] = [filledCells(sheet.rows[end]), filledCells(sheet.rows[end + 1])];
  const first = names[0]?.index;
  const isUnderLabel = names.every(
    ({ index, text }, at) => index === first + at && isName(text) && isBlank(sheet.rows[end][index]) === at > 0,
  );
  if (names.length < 2 || !isUnderLabel || first === header[0].index || end + 2 >= sheet.rows.length) return sheet;
  const joined = [...sheet.rows[end]];
  for (const { index } of names) joined[index] = `out: ${cellText(sheet.rows[end + 1][index])}`;
  return { ...sheet, rows: sheet.rows.toSpliced(end, 2, joined), lines: sheet.lines.toSpliced(end + 1, 1) };
}
