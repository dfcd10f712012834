// Tables whose rules run from left to right, which are read by turning them.
import { cellName, cellText, isBlank, type Row } from "../../../rows/cell.ts";
import { isName, type SheetRows } from "../parts.ts";
import { filledCells, isComment, readPreamble } from "../settings.ts";
import { readHitPolicy, readRole } from "../vocabulary.ts";
import { RULE_LABEL } from "./dmn.ts";

const SECTIONS: Record<string, string> = { input: "in: ", output: "out: ", note: "note: " };

/** The same table with a row for each rule, if its first or its last row holds the labels of its rules. */
export function turned(sheet: SheetRows): SheetRows | undefined {
  const { rows, lines } = sheet;
  const { end } = readPreamble(sheet);
  if (rows.length - end < 2 || rows.length - end > 1000) return undefined;
  const body = rows.flatMap((row, at) => (at >= end && !isComment(row) ? [at] : []));
  const left = Math.min(...body.map((at) => filledCells(rows[at])[0].index));
  const labelRow = [body[0], body.at(-1)!].find((at) => holdsLabels(sheet, at, left, at === body[0]));
  if (labelRow === undefined) return undefined;

  // A row that only says "Conditions" or "Actions" gives its role to the rows under it.
  const order = [labelRow];
  const names = [cellText(rows[labelRow][left]).trim()];
  if (!readHitPolicy(names[0])) names[0] = "Rule";
  let section = "";
  for (const at of body.filter((each) => each !== labelRow)) {
    const name = cellText(rows[at][left]).trim();
    const role = filledCells(rows[at]).length === 1 ? readRole(name) : undefined;
    if (role) section = SECTIONS[role] ?? "";
    else if (
      !isName(name.replace(/^(?:=>|->|→|⇒)\s*/, "")) ||
      (name.length < 2 && labelRow !== body[0] && !sheet.hasDoubleLine)
    )
      return undefined;
    else names[order.push(at) - 1] = section + name;
  }
  if (new Set(names).size < names.length) return undefined;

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

function holdsLabels(sheet: SheetRows, at: number, left: number, isFirst: boolean): boolean {
  const corner = cellText(sheet.rows[at][left]).trim();
  const labels = filledCells(sheet.rows[at]).filter(({ index }) => index > left);
  const counts = labels.every(
    ({ text }, position) => RULE_LABEL.test(text) && Number(/\d+/.exec(text)![0]) === position + 1,
  );
  const isPolicy = corner.length <= 2 && readHitPolicy(corner) !== undefined;
  const hasLines = sheet.lines.slice(0, -2).some((line) => sheet.hasDoubleLine?.(left, line, "below"));
  const [first] = filledCells(sheet.rows[readPreamble(sheet).end]);
  // A table with a row for each rule has only names in its first row.
  const opensWithValues = filledCells(sheet.rows[readPreamble(sheet).end])
    .slice(1)
    .some(({ text }, position, all) => !isName(text) || all.findIndex((each) => each.text === text) < position);
  if (labels.length < 2) return false;
  if (isFirst)
    return (
      counts && (isPolicy || /^(?:rules?|conditions?)$/i.test(corner) || (corner === "" && /^r/i.test(labels[0].text)))
    );
  if (first.index !== left || (first.text.length <= 2 && readHitPolicy(first.text))) return false;
  return (
    (isPolicy || (corner === "" && hasLines)) &&
    (counts ? opensWithValues || hasLines || labels.length > 2 : hasLines && opensWithValues)
  );
}
