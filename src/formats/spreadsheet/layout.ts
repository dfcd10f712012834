// Finds a decision table's parts in the rows of a sheet: its settings, its header, its columns and its rules.
import type { Diagnostic } from "../../diagnostics/index.ts";
import { cellText, foldName, type Grid, isBlank, type Row } from "../../rows/cell.ts";
import { findHeader } from "../../rows/header.ts";
import type { Merge } from "../../rows/xlsx/merged.ts";
import {
  type Draft,
  type Placed,
  placeOf,
  type SheetColumn,
  type SheetRows,
  type SheetTable,
  TRAITS,
  type Trait,
  unclear,
} from "./parts.ts";
import { assignRoles } from "./roles.ts";
import { readHitPolicy, readRole, SETTINGS, type Setting, typeNamed } from "./vocabulary.ts";

const HEAD_ROWS = 50;
const RULE_NUMBERS = /^(?:#|no\.?|nr\.?|rule(?:#|no\.?|nr\.?|number)?)?$/;
const NOTES = /^(?:notes?|comments?|remarks?|annotations?|description|rule(?:name|id))$/;
const MARKED = /^(?:(\p{L}+)\s*:|(if|when|then)\s|(=>|->|→|⇒))\s*(\S.*)$|^(.*\S)\s*\((in|input|out|output)\)$/isu;
const TYPED = /^(.*\S)\s*(?::\s*([\p{L} ]+)|\(([\p{L} ]+)\))$/su;

const filledCells = (row: Row) =>
  row.flatMap((cell, index) => (isBlank(cell) ? [] : [{ index, text: cellText(cell).trim() }]));

/** A row such as `Hit policy | First`, or one cell with `Hit policy: First`. */
function readSetting(row: Row): { setting: Setting; text: string; index: number } | undefined {
  const cells = filledCells(row);
  if (cells.length === 0 || cells.length > 2) return undefined;
  const [, label, rest] = /^([^:]*):?(.*)$/s.exec(cells[0].text)!;
  const setting = SETTINGS.find((each) => foldName(each) === foldName(label));
  const value = cells[1] ?? { text: rest.trim(), index: cells[0].index };
  return setting && value.text && !(rest && cells[1]) ? { setting, ...value } : undefined;
}

/** Several tables may stand under one another, each opening with its Decision and Hit policy rows. */
export function splitTables(sheet: SheetRows): SheetRows[] {
  const opens = (index: number, setting: Setting) =>
    sheet.rows[index]?.some((cell) => typeof cell === "string" && /^\s*(?:decision|hit)/i.test(cell)) &&
    readSetting(sheet.rows[index])?.setting === setting;
  const starts = sheet.rows.flatMap((_, index) =>
    opens(index, "Decision") && opens(index + 1, "Hit policy") ? [index] : [],
  );
  starts[0] = 0;
  return starts.map((start, at) => {
    const [rows, lines] = [sheet.rows.slice(start, starts[at + 1]), sheet.lines.slice(start, starts[at + 1])];
    return { ...sheet, rows, lines };
  });
}

/** `undefined` where the rows are no table: they have fewer than two columns, or nothing under the header. */
export function findTable(sheet: SheetRows, diagnostics: Diagnostic[]): SheetTable | undefined {
  const head = readHead(sheet);
  if (head.header === undefined) return undefined;
  const { settings, traitRows, roleRow, full } = head;
  const headerRow = sheet.rows[head.header];
  const below = sheet.rows.flatMap((row, index) => {
    const isComment = /^(?:# |\/\/)/.test(cellText(row.find((cell) => !isBlank(cell))));
    return index > head.header! && !head.taken.has(index) && !isComment ? [index] : [];
  });
  const rows = below.map((index) => sheet.rows[index]);
  const lines = below.map((index) => sheet.lines[index]);
  const stated = full || Object.keys(settings).length > 0;
  if (!stated && (rows.length === 0 || filledCells(headerRow).length < 2)) return undefined;

  const placed = (row: number, column: number): Placed => ({
    text: cellText(sheet.rows[row][column]).trim(),
    location: placeOf(sheet, column, sheet.lines[row]),
  });
  const used = new Set<number>();
  for (const row of [headerRow, ...(full ? [sheet.rows[roleRow!]] : []), ...rows])
    for (let index = 0; index < row.length; index++) if (!used.has(index) && !isBlank(row[index])) used.add(index);
  const drafts: Draft[] = [];
  const marks = roleRow === undefined ? [] : filledCells(sheet.rows[roleRow]);
  for (const [position, index] of [...used].sort((a, b) => a - b).entries()) {
    const draft: Draft = { index, header: placed(head.header, index), traits: {} };
    for (const [trait, row] of traitRows) {
      const cell = placed(row, index);
      if (cell.text) draft.traits[trait] = cell;
    }
    // A role reaches to the right until the next one, as it does when its cells are merged.
    const mark = marks.findLast((each) => each.index <= index);
    draft.role = readRole(mark?.text ?? "");
    if (!full) readMarks(draft, mark?.index !== index);
    if (position === 0 && !draft.role && (full || isRuleNumbers(draft, rows, settings))) continue;
    if (!draft.header.text && !(full && mark?.index === index)) {
      const hint = `name the column, say "Notes"${sheet.ragged ? ", or put quotes around a cell that holds the separator" : ""}`;
      const line = lines[rows.findIndex((row) => !isBlank(row[index]))];
      throw unclear("the cell stands in a column with no name", placeOf(sheet, index, line), hint);
    }
    drafts.push(draft);
  }

  const columns = assignRoles(drafts, rows, sheet, diagnostics);
  const last = columns.findLast(({ role }) => role === "output")?.index ?? 0;
  const short = sheet.ragged ? rows.findIndex(({ length }) => length <= last) : -1;
  if (short !== -1) {
    const hint = 'give every rule a cell in each column; to make the row a comment, start it with "# "';
    throw unclear("the row has fewer cells than the header", placeOf(sheet, rows[short].length, lines[short]), hint);
  }
  fillMerged({ rows, lines }, columns, sheet.merged);
  const kept = rows.flatMap((row, index) => (columns.some((each) => !isBlank(row[each.index])) ? [index] : []));
  const ruleRows = { rows: kept.map((index) => rows[index]), lines: kept.map((index) => lines[index]) };
  return { location: sheet.location, settings, columns, full, ...ruleRows };
}

function readHead(sheet: SheetRows) {
  const settings: SheetTable["settings"] = {};
  const traitRows = new Map<Trait, number>();
  const taken = new Set<number>();
  const top = sheet.rows.slice(0, HEAD_ROWS);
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
    } else if (roleRow === undefined && roles.slice(1).every(Boolean) && roles.includes("output")) {
      // "Role | Result" and "Input | Output" may also be the header of a table of two columns.
      full =
        label === "role" && top.slice(index + 1, index + 6).some((each) => cellText(each[cells[0].index]) === "Rule");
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
  const others = top.flatMap((_, index) => (taken.has(index) ? [] : [index]));
  const header: number | undefined = others[findHeader(others.map((index) => top[index]))];
  // Further down, a row such as "Decision | approve" is a rule.
  const firstRule = others.find((index) => index > header) ?? HEAD_ROWS;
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

/** A header may carry its own role and type: `out: Price`, `Weight: number`. */
function readMarks(draft: Draft, mayBeNote: boolean): void {
  const { header } = draft;
  const marked = MARKED.exec(header.text);
  const role = marked && (marked[3] ? "output" : readRole(marked[1] ?? marked[2] ?? marked[6]));
  // In "Result: number", the first word is the name.
  if (role && !typeNamed(marked[4] ?? "")) [draft.role, header.text] = [role, marked[4] ?? marked[5]];
  else if (mayBeNote && NOTES.test(foldName(header.text))) draft.role = "note";
  const typed = TYPED.exec(header.text);
  const type = typed && typeNamed(typed[2] ?? typed[3]);
  if (type) [header.text, draft.traits.Type] = [typed[1], { text: type, location: header.location }];
}

/** A first column of rule numbers may have the hit policy's letter for a name, as DMN draws it. */
function isRuleNumbers({ header, index }: Draft, rows: Row[], settings: SheetTable["settings"]): boolean {
  const counts = rows.every((row, at) => cellText(row[index]).trim() === String(at + 1));
  if (header.text === "") return rows.every((row) => /^\s*\d*\s*$/.test(cellText(row[index])));
  if (RULE_NUMBERS.test(foldName(header.text))) return true;
  if (!counts || /^(?:a|priority)$/i.test(header.text) || !readHitPolicy(header.text)) return false;
  settings["Hit policy"] ??= header;
  return true;
}

/** In a table's rules, a range also counts for the columns to its right that have the same role. */
function fillMerged({ rows, lines }: Grid, columns: SheetColumn[], merged: Merge[]): void {
  const positions = new Map(lines.map((line, index) => [line, index]));
  for (const { first, last } of merged) {
    const top = positions.get(first.row);
    const role = columns.find(({ index }) => index === first.column)?.role;
    if (top === undefined) continue;
    const covered = columns.filter(
      (each) => each.role === role && each.index >= first.column && each.index <= last.column,
    );
    for (let at = top; lines[at] <= last.row; at++) {
      for (const { index } of covered) rows[at][index] = rows[top][first.column];
    }
  }
}
