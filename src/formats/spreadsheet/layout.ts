// Finds a decision table's parts in the rows of a sheet: its settings, its header, its columns and its rules.
import type { Diagnostic } from "../../diagnostics/index.ts";
import { cellText, foldName, isBlank } from "../../rows/cell.ts";
import { findHeader } from "../../rows/header.ts";
import { isAllowedValuesRow, markByDoubleLines, takeRuleLabels } from "./layouts/dmn.ts";
import {
  type Draft,
  isName,
  placeOf,
  type SheetColumn,
  type SheetRows,
  type SheetTable,
  TRAITS,
  type Trait,
  unclear,
} from "./parts.ts";
import { assignRoles, readMarks } from "./roles.ts";
import { cellAt, filledCells, isComment, MAX_HEAD_ROWS, readSetting } from "./settings.ts";
import { readRole, typeNamed } from "./vocabulary.ts";

/** `undefined` where the rows are no table: they have fewer than two columns, or nothing under the header. */
export function findTable(sheet: SheetRows, diagnostics: Diagnostic[]): SheetTable | undefined {
  const head = readHead(sheet);
  const { settings, traitRows, roleRow, full, header } = head;
  if (header === undefined) return undefined;
  const headerRow = sheet.rows[header];
  const below = rowsBelow(withMergedComments(sheet, header), header).filter((index) => !head.taken.has(index));
  const rows = below.map((index) => sheet.rows[index]);
  const lines = below.map((index) => sheet.lines[index]);
  const stated = full || Object.keys(settings).length > 0;
  if (!stated && (rows.length === 0 || filledCells(headerRow).length < 2)) return undefined;

  const used = new Set<number>();
  for (const row of [headerRow, ...(full ? [sheet.rows[roleRow!]] : []), ...rows])
    for (let index = 0; index < row.length; index++) if (!used.has(index) && !isBlank(row[index])) used.add(index);
  const marks = roleRow === undefined ? [] : filledCells(sheet.rows[roleRow]);
  const drafts = [...used]
    .sort((a, b) => a - b)
    .map((index) => {
      const draft: Draft = { index, header: cellAt(sheet, header, index), traits: {} };
      for (const [trait, row] of traitRows) {
        const cell = cellAt(sheet, row, index);
        if (cell.text) draft.traits[trait] = cell;
      }
      // A role reaches to the right until the next one, as it does when its cells are merged.
      const mark = marks.findLast((each) => each.index <= index);
      draft.role = readRole(mark?.text ?? "");
      if (!full) readMarks(draft, mark?.index !== index);
      return draft;
    });
  const labels = full ? drafts.shift() : takeRuleLabels(drafts, rows, settings);
  for (const { header, index } of drafts) {
    if (header.text || (full && marks.some((mark) => mark.index === index))) continue;
    const line = lines[rows.findIndex((row) => !isBlank(row[index]))];
    const hint =
      index === drafts[0].index
        ? 'name the column; for a cross table, write both inputs in the corner, as in "Weight \\ Zone"'
        : `name the column, say "Notes"${sheet.ragged ? ", or put quotes around a cell that holds the separator" : ""}`;
    throw unclear("the cell stands in a column with no name", placeOf(sheet, index, line), hint);
  }
  const isDrawn = !full && labels !== undefined && markByDoubleLines(drafts, sheet, sheet.lines[header]);

  if (!full && isAllowedValuesRow(drafts, rows, labels, settings)) {
    for (const draft of drafts) {
      const cell = cellAt(sheet, below[0], draft.index);
      if (!/^[-–]?$/.test(cell.text)) draft.traits.Allowed = cell;
    }
    rows.shift();
    lines.shift();
  }
  const columns = assignRoles(drafts, { ...sheet, rows, lines, settings }, diagnostics);
  const last = columns.findLast(({ role }) => role !== "note" && role !== "id" && role !== "description")?.index ?? 0;
  const short = sheet.ragged ? rows.findIndex(({ length }) => length <= last) : -1;
  if (short !== -1) {
    const hint = 'give every rule a cell in each column; to make the row a comment, start it with "# "';
    throw unclear("the row has fewer cells than the header", placeOf(sheet, rows[short].length, lines[short]), hint);
  }
  fillMerged(sheet, header, columns);
  const kept = rows.flatMap((row, index) => (columns.some((each) => !isBlank(row[each.index])) ? [index] : []));
  const ruleRows = { rows: kept.map((index) => rows[index]), lines: kept.map((index) => lines[index]) };
  return { location: sheet.location, addressOf: sheet.addressOf, settings, columns, full, isDrawn, ...ruleRows };
}

/** A merged cell that starts a comment makes a comment of each row that it covers. */
function withMergedComments(sheet: SheetRows, header: number): SheetRows {
  const { lines, merged } = sheet;
  if (merged.length === 0) return sheet;
  const rows = [...sheet.rows];
  const comments = new Map(lines.flatMap((line, at) => (at > header && isComment(rows[at]) ? [[line, at]] : [])));
  for (const { first, last } of merged) {
    const top = comments.get(first.row);
    if (top === undefined || filledCells(rows[top])[0].index !== first.column) continue;
    for (let at = top; lines[at] <= last.row; at++) rows[at] = rows[top];
  }
  return { ...sheet, rows };
}

/** The positions of the rows under the header, without comments and without the header where a new page repeats it. */
function rowsBelow(sheet: SheetRows, header: number): number[] {
  const { rows, lines } = sheet;
  const names = filledCells(rows[header]);
  const below: number[] = [];
  for (let index = header + 1; index < rows.length; index++) {
    const repeats = ({ index: column, text }: (typeof names)[number]) => cellText(rows[index][column]).trim() === text;
    const isAfterGap = lines[index] > lines[index - 1] + 1;
    if (isComment(rows[index]) || (names.length > 1 && names.every(repeats))) continue;
    const isHeader = (name: string) => names.some(({ text }) => text === name);
    const cells = isAfterGap ? filledCells(rows[index]) : [];
    if (cells.length > 1 && isHeader(cells[0].text) && cells.every(({ text }) => /^\p{L}[\p{L} :]+$/u.test(text))) {
      const hint = 'open each table with a row "Decision" and a row "Hit policy", or give it a sheet of its own';
      throw unclear(
        "the row looks like the header of another table",
        placeOf(sheet, cells[0].index, lines[index]),
        hint,
      );
    }
    below.push(index);
  }
  return below;
}

function readHead(sheet: SheetRows) {
  const settings: SheetTable["settings"] = {};
  const traitRows = new Map<Trait, number>();
  const taken = new Set<number>();
  const top = sheet.rows.slice(0, MAX_HEAD_ROWS);
  let roleRow: number | undefined;
  let full = false;
  for (const [index, row] of top.entries()) {
    const cells = filledCells(row);
    const label = foldName(cells[0].text);
    const roles = cells.map(({ text }) => readRole(text));
    const trait = TRAITS.find((each) => foldName(each) === label);
    const setting = readSetting(row);
    if (setting && !full && !settings[setting.setting]) {
      settings[setting.setting] = { text: setting.text, location: placeOf(sheet, setting.index, sheet.lines[index]) };
    } else if (full) {
      if (!trait) return { settings, traitRows, taken, roleRow, full, header: index };
      traitRows.set(trait, index);
    } else if (roleRow === undefined && roles.includes("output")) {
      // "Role | Result" and "Input | Output" may also be the header of a table of two columns.
      full =
        label === "role" && top.slice(index + 1, index + 6).some((each) => cellText(each[cells[0].index]) === "Rule");
      const stranger = cells.find((_, at) => at > 0 && !roles[at]);
      if (stranger && full) {
        const place = placeOf(sheet, stranger.index, sheet.lines[index]);
        throw unclear(`"${stranger.text}" is not a role`, place, "write Input, Output or Note");
      }
      if (stranger) continue;
      const next = filledCells(top[index + 1] ?? []);
      const isName = ({ text }: { text: string }) => /^\p{L}/u.test(text);
      const mayBeHeader = next.length === 2 && label.length > 4 && filledCells(top[index + 2] ?? []).every(isName);
      const namesFollow = next.length >= cells.length && next.every(isName) && !mayBeHeader;
      const underHeader = index > 0 && !taken.has(index - 1) && filledCells(top[index - 1]).length >= cells.length;
      if (!full && !(roles[0] && cells.length > 1 && (namesFollow || underHeader))) continue;
      roleRow = index;
    } else if (cells.length > 1 && cells.every(({ text }) => typeNamed(text)) && !traitRows.has("Type")) {
      traitRows.set("Type", index);
    } else continue;
    taken.add(index);
  }
  const untaken = top.flatMap((_, index) => (taken.has(index) ? [] : [index]));
  // A comment may hold the separator, and a header may start as a comment does, as in "# of items".
  const firstPlain = untaken.find((index) => !isComment(top[index]));
  const hasPlainHeader = firstPlain !== undefined && filledCells(top[firstPlain]).every(({ text }) => isName(text));
  const others = hasPlainHeader ? untaken.filter((index) => index >= firstPlain) : untaken;
  const header: number | undefined = others[findHeader(others.map((index) => top[index]))];
  // Further down, a row such as "Decision | approve" is a rule.
  const firstRule = others.find((index) => index > header) ?? MAX_HEAD_ROWS;
  for (const index of taken) {
    if (index < firstRule) continue;
    const hint = "move it above the header or, if it is a rule, put its first cell in quotes";
    throw unclear(
      "a row of settings, roles or types stands among the rules",
      placeOf(sheet, 0, sheet.lines[index]),
      hint,
    );
  }
  return { settings, traitRows, taken, roleRow, full, header };
}

/** In a table's rules, a range also counts for the columns to its right that have the same role. */
function fillMerged({ rows, lines, merged }: SheetRows, header: number, columns: SheetColumn[]): void {
  // A range that starts in a rule which was made a comment still counts for the rules under that one.
  const positions = new Map(lines.map((line, index) => [line, index]));
  for (const { first, last } of merged) {
    const top = positions.get(first.row);
    const role = columns.find(({ index }) => index === first.column)?.role;
    if (top === undefined || top <= header) continue;
    const covered = columns.filter(
      (each) => each.role === role && each.index >= first.column && each.index <= last.column,
    );
    for (let at = top; lines[at] <= last.row; at++) {
      for (const { index } of covered) rows[at][index] = rows[top][first.column];
    }
  }
}
