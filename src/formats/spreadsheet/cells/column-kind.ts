// Finds the type of a column that states none, from the cells that are read when any type is allowed.
import { type Cell, cellText } from "../../../rows/cell.ts";
import type { ScalarKind } from "../../../rows/values/cell-reader.ts";
import { Ambiguity } from "../../../rows/values/format.ts";
import { isCode } from "../../../rows/values/numbers.ts";
import { calendarTest } from "./calendar-names.ts";
import type { CellColumn, ReadCell } from "./column.ts";
import { emptinessTest, members, negated, YES_AND_NO } from "./conditions.ts";
import { isBand } from "./near-conditions.ts";
import { CATCH_ALL, tryCell } from "./read-cell.ts";
import { TwoReadings } from "./values.ts";

const YES_OR_NO = /^(?:yes|no|y|n)(?:(?:, ?| or )(?:yes|no|y|n))?$/i;

/** The sheet's decimal mark and date order may change how these are read. */
export const DEPENDS_ON_FORMAT = /\d[.,/]\d|\d-\d+-\d/;

/** `readings` receives the cells that will be read in the same way if the column turns out to have their type. */
export function inferKind(
  cells: (Cell | undefined)[],
  column: CellColumn,
  readings: Map<Cell | undefined, ReadCell>,
): ScalarKind {
  const { isInput } = column;
  const counts = new Map<ScalarKind, number>();
  let words: string[] = [];
  const anyKind: CellColumn = { ...column, kind: "any" };
  const used = new Set<string>();
  let ordered = false;
  for (const cell of cells) {
    const text = cellText(cell).trim();
    const read = tryCell(cell, anyKind);
    let kind: ScalarKind = "any";
    if (read instanceof Ambiguity) kind = read.setting === "decimal" ? "number" : "date";
    else if (read instanceof TwoReadings) {
      if (read.kind) kind = read.kind;
      else if (/\p{L}|\*/u.test(text) && !column.names.has(text.split(/[-/]/)[0])) words.push(text);
    } else if ("as" in read) {
      if (read.as === "words" && (!column.names.has(text) || YES_OR_NO.test(text))) words.push(text);
      if (read.as === "value") kind = read.kind;
      for (const name of read.uses ?? []) used.add(name);
      if (read.as === "words" || !DEPENDS_ON_FORMAT.test(text)) readings.set(cell, read);
      ordered ||= read.ordered === true;
    }
    if (kind !== "any") counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  if (counts.has("date and time")) counts.delete("date");
  const [commonest, count] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? ["any" as const, 0];
  // These words have a meaning in a column of any type, and so say nothing of it.
  const isNeutral = (word: string) =>
    CATCH_ALL.test(word) ||
    emptinessTest(word, false) ||
    (commonest.startsWith("date") && word.split(/, ?/).every(calendarTest));
  const telling = isInput ? words.filter((word) => !isNeutral(word)) : words;
  const single = telling.filter((word) => !YES_AND_NO.test(word));
  const isYesOrNo = single.length > 0 && single.every((word) => YES_OR_NO.test(word));
  if (isInput && isYesOrNo && (count === 0 || commonest === "boolean")) return "boolean";
  if (count > 0) words = telling;
  // Beside "Price * 0.9" and no text, "Price" is that input and no word.
  if (!isInput && count + words.length === 0 && cells.some((cell) => used.has(cellText(cell).trim()))) return "number";
  if (words.length === 0) return counts.size > 1 && (!isInput || counts.has("string")) ? "any" : commonest;
  if (isInput && words.filter(isBand).length > words.length / 2) return count > 0 ? commonest : "number";
  // Beside a date or a time, "March 2026" and "24:00" are attempts at one, and would never match as text.
  if (isInput && /date|time/.test(commonest) && words.every((word) => /\d/.test(word))) return commonest;
  const hasCodes = words.some((word) =>
    members(negated(word) ?? word)
      .split(/,\s+|[;|\n]| or /)
      .some((item) => isCode(item) || /^\d+\*/.test(item)),
  );
  // A few words among numbers are more likely slips than text, and are reported as such.
  if (ordered || (count > words.length && !hasCodes)) return counts.has("string") ? "any" : commonest;
  return isInput || count === 0 || hasCodes ? "string" : "any";
}
