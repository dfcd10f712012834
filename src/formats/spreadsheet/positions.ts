// Where a diagnostic stands in the text of a CSV file.
import { type Location, RulingError } from "../../diagnostics/index.ts";
import type { Position } from "../../model/positions.ts";
import { columnLetters } from "../../rows/cell.ts";
import { findCsvLayout, parseCsv } from "../../rows/csv/read.ts";
import { presumedDecimal } from "../../rows/values/format.ts";
import { tableOf, tableOwners } from "./carried.ts";
import { readSheets } from "./read.ts";

export function csvPositions(text: string, file: string | undefined, positionAt: (offset: number) => Position) {
  const layout = findCsvLayout(text);
  const { separator, newline } = layout;
  const starts = [0, ...Array.from(text.matchAll(new RegExp(newline, "g")), ({ index }) => index + 1)];
  const escaped = `\\u{${separator.codePointAt(0)!.toString(16)}}`;
  const field = new RegExp(`(?: *(?:"[^"]*")+)?[^${escaped}\\r\\n]*${escaped}`, "uy");

  /** A row's number is that of the line on which it starts. */
  function cellAt(cell: string): Position {
    const [, letters, row] = /^([A-Z]*)(\d*)/.exec(cell)!;
    let offset = starts[Number(row) - 1] ?? 0;
    for (let column = 0; letters && columnLetters(column) !== letters; column++) {
      field.lastIndex = offset;
      if (!field.test(text)) break;
      offset = field.lastIndex;
    }
    return positionAt(offset);
  }

  function readTables() {
    const grid = parseCsv(text, layout);
    try {
      const sheet = { ...grid, location: { file }, merged: [], ragged: true };
      return { lines: grid.lines, owners: tableOwners(readSheets([sheet], presumedDecimal(separator), { file })) };
    } catch (error) {
      if (!(error instanceof RulingError)) throw error;
      return { lines: grid.lines, owners: [] };
    }
  }
  let tables: ReturnType<typeof readTables> | undefined;

  /** A rule stands at its first cell, and a table at the row above its first rule. */
  function cellOf({ decision, knowledgeModel, rule }: Location): string {
    const name = knowledgeModel ?? decision;
    if (name === undefined) return "A1";
    tables ??= readTables();
    const { owners, lines } = tables;
    // In an imported model, a name starts with the names of the imports that lead there.
    const owner = owners.find((each) => each.name === name) ?? owners.find((each) => name.endsWith(`.${each.name}`));
    const origin = (owner ?? owners[0]) && tableOf(owner ?? owners[0])?.origin;
    if (!origin) return "A1";
    if (rule !== undefined) return origin.cells?.[rule - 1]?.[0] ?? origin.columns[0] + origin.rows[rule - 1];
    return `A${lines.findLast((line) => line < origin.rows[0]) ?? 1}`;
  }

  return (location: Location): Position =>
    cellAt(location.cell ?? (location.line ? `A${location.line}` : cellOf(location)));
}
