// Tables whose rules run from left to right, which are read by turning them.
import { cellName, cellText, isBlank, type Row } from "../../../rows/cell.ts";
import { isName, type SheetRows } from "../parts.ts";
import { filledCells, isComment, readPreamble } from "../settings.ts";
import { readHitPolicy, readRole } from "../vocabulary.ts";
import { RULE_LABEL } from "./dmn.ts";

/** A longer sheet has a row for each rule. */
const MAX_CLAUSES = 1000;
const SECTIONS: Record<string, string> = { input: "in: ", output: "out: ", note: "note: " };

/** The same table with a row for each rule, if its first or its last row holds the labels of its rules. */
export function turned(sheet: SheetRows): SheetRows | undefined {
  const { rows, lines } = sheet;
  const { end } = readPreamble(sheet);
  if (rows.length - end < 2 || rows.length - end > MAX_CLAUSES) return undefined;
  const body = rows.flatMap((row, at) => (at >= end && !isComment(row) ? [at] : []));
  const left = Math.min(...body.map((at) => filledCells(rows[at])[0].index));
  const hasLabelsOnTop = opensWithLabels(rows[body[0]], left);
  if (!hasLabelsOnTop && !endsWithLabels(sheet, body, left)) return undefined;
  const labelRow = hasLabelsOnTop ? body[0] : body.at(-1)!;

  // A row that only says "Conditions" or "Actions" gives its role to the rows under it.
  const order = [labelRow];
  const names = [cellText(rows[labelRow][left]).trim()];
  if (!readHitPolicy(names[0])) names[0] = "Rule";
  let section = "";
  for (const at of body.filter((each) => each !== labelRow)) {
    const name = cellText(rows[at][left]).trim();
    const role = filledCells(rows[at]).length === 1 ? readRole(name) : undefined;
    if (role) section = SECTIONS[role] ?? "";
    else if (!isName(name.replace(/^(?:=>|->|→|⇒)\s*/, ""))) return undefined;
    else names[order.push(at) - 1] = section + name;
  }
  // Single letters down the first column are more likely grades than names.
  const areLetters = !hasLabelsOnTop && !sheet.hasDoubleLine && names.slice(2).every(({ length }) => length === 1);
  if (areLetters || new Set(names).size < names.length) return undefined;

  const width = Math.max(...order.map((at) => rows[at].length));
  const columns = Array.from({ length: width - left }, (_, at) => left + at).filter((column) =>
    order.some((at) => !isBlank(rows[at][column])),
  );
  const lineOf = (column: number) => end + 1 + columns.findLastIndex((each) => each <= column);
  const positionOf = (line: number) => order.findLastIndex((at, position) => position > 0 && lines[at] <= line);
  return {
    location: sheet.location,
    rows: [...rows.slice(0, end), names, ...columns.slice(1).map((column): Row => order.map((at) => rows[at][column]))],
    lines: Array.from({ length: end + columns.length }, (_, at) => at + 1),
    merged: sheet.merged
      .filter(({ first }) => first.column > left && lines[order[positionOf(first.row)]] === first.row)
      .map(({ first, last }) => ({
        first: { column: positionOf(first.row), row: lineOf(first.column) },
        last: { column: positionOf(last.row), row: lineOf(last.column) },
      })),
    addressOf: (column, line) =>
      line <= end
        ? cellName(column, lines[line - 1])
        : cellName(columns[line - end - 1], lines[order[column] ?? labelRow]),
    hasDoubleLine: (column) => column > 0 && sheet.hasDoubleLine?.(left, lines[order[column]], "below") === true,
  };
}

const isPolicyLetter = (text: string) => text.length <= 2 && readHitPolicy(text) !== undefined;

/** The cells of a row to the right of its corner, and whether they count the rules from 1. */
function labelsIn(row: Row, left: number) {
  const labels = filledCells(row).flatMap(({ index, text }) => (index > left ? text : []));
  const counts = labels.every((text, at) => RULE_LABEL.test(text) && Number(/\d+/.exec(text)![0]) === at + 1);
  return { corner: cellText(row[left]).trim(), labels, counts: counts && labels.length > 1 };
}

function opensWithLabels(row: Row, left: number): boolean {
  const { corner, labels, counts } = labelsIn(row, left);
  return (
    counts && (isPolicyLetter(corner) || /^(?:rules?|conditions?)$/i.test(corner) || (!corner && /^r/i.test(labels[0])))
  );
}

/** The last rule of an ordinary table may also be `F | 1 | 2`, so something else must show which way the rules run. */
function endsWithLabels(sheet: SheetRows, body: number[], left: number): boolean {
  const first = labelsIn(sheet.rows[body[0]], left);
  const { corner, labels, counts } = labelsIn(sheet.rows[body.at(-1)!], left);
  if (labels.length < 2 || !first.corner || isPolicyLetter(first.corner)) return false;
  const hasLines = body.slice(0, -2).some((at) => sheet.hasDoubleLine?.(left, sheet.lines[at], "below"));
  const isHeader = first.labels.every(isName) && new Set(first.labels).size === first.labels.length;
  if (!isPolicyLetter(corner) && !(corner === "" && hasLines)) return false;
  return counts ? !isHeader || hasLines || labels.length > 2 : !isHeader && hasLines;
}
