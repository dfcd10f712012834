// Cross tables: one input runs down the side and another along the top, and each cell between them is a rule.
import { type Diagnostic, diagnostic, RulingError } from "../../../diagnostics/index.ts";
import { cellName, cellText, isBlank, type Row } from "../../../rows/cell.ts";
import { ANYTHING } from "../cells/read-cell.ts";
import { type Draft, type SheetColumn, type SheetRows, type SheetTable, unclear } from "../parts.ts";
import { readMarks } from "../roles.ts";
import { cellAt, isComment, readPreamble, titleOf } from "../settings.ts";
import { type Axes, findAxes } from "./axes.ts";

type Position = [row: number, column: number];

/** Each cell becomes a rule, and four times as many no longer fit in a heap of 512 MB. */
const MAX_CELLS = 250_000;

export function crossTable(sheet: SheetRows, diagnostics: Diagnostic[]): SheetTable | undefined {
  const preamble = readPreamble(sheet);
  const axes = findAxes(sheet, preamble);
  if (!axes) return undefined;
  const { side, top, prefix } = axes;
  const { location } = sheet;
  const { settings } = preamble;
  const title = titleOf(
    sheet,
    preamble.titles.filter((row) => row < axes.start),
  );
  const inputs = [...side, ...top].map(({ name }) => name);
  const output = axes.output ?? settings.Decision ?? title ?? { text: "Result", location };
  const columns = [...inputs, output].map((name, index): SheetColumn => {
    const draft: Draft = { index, header: { ...name }, traits: {} };
    readMarks(draft, false);
    return { ...draft, role: index < inputs.length ? "input" : "output" };
  });

  const rules = rulesOf(sheet, axes);
  const rows = rules.map((cells): Row => cells.map(([row, column]) => sheet.rows[row][column]));
  if (prefix) for (const row of rows) row[side.length] = cellText(row[side.length]).trim().replace(prefix, "");
  // A last row or column that catches all has a meaning only where the first rule that matches is taken.
  const catchesAll = inputs.some((_, at) => rows.length > 0 && ANYTHING.test(cellText(rows.at(-1)![at]).trim()));
  if (catchesAll) settings["Hit policy"] ??= { text: "First", location };
  if (axes.isGuess) {
    const { text, location } = top[0].name;
    const hint = `write "in: ${text}" to say so, or "out:" before each name under it if they are outputs`;
    diagnostics.push(
      diagnostic("warning", "unclear-table", `"${text}" is read as the input of a cross table`, location, hint),
    );
  }
  const addressOf = (index: number, line: number) => {
    const [row, column] = rules[line - 1][index];
    return cellName(column, sheet.lines[row]);
  };
  return { location, addressOf, settings, columns, rows, lines: rows.map((_, at) => at + 1), full: false, title };
}

/** For each result that is not empty, where its values along the side and the top stand, and then the result itself. */
function rulesOf(sheet: SheetRows, { side, top, isBoxed = false }: Axes): Position[][] {
  const [firstRow, firstColumn] = [top.at(-1)!.row + 1, side.at(-1)!.column + 1];
  const width = sheet.rows.reduce((most, row) => Math.max(most, row.findLastIndex((cell) => !isBlank(cell)) + 1), 0);
  if (width * sheet.rows.length > MAX_CELLS) {
    throw new RulingError("limit-exceeded", "the cross table has more than 250,000 cells", sheet.location);
  }
  const sourceOf = mergedSources(sheet, width);
  const isEmpty = ([row, column]: Position) => isBlank(sheet.rows[row][column]);
  /** An outer value reaches until the next, as it does when its cells are merged. */
  const reaching = (own: Position, before: Position | undefined) => (isEmpty(own) && before ? before : own);

  const above: Position[][] = [];
  for (let column = firstColumn; column < width; column++) {
    above[column] = top.map(({ row }, at) =>
      reaching(sourceOf([row, column]), at < top.length - 1 ? above[column - 1]?.[at] : undefined),
    );
  }
  const rules: Position[][] = [];
  let left: Position[] = [];
  for (let row = firstRow; row < sheet.rows.length; row++) {
    if (isComment(sheet.rows[row])) continue;
    left = side.map(({ column }, at) =>
      reaching(sourceOf([row, column]), isBoxed && at < side.length - 1 ? left[at] : undefined),
    );
    for (let column = firstColumn; column < width; column++) {
      const result = sourceOf([row, column]);
      if (isEmpty(result)) continue;
      if (isEmpty(above[column].at(-1)!)) {
        const { location } = cellAt(sheet, row, column);
        throw unclear("the cell stands in a column with no heading", location, 'write "-" above it to match anything');
      }
      rules.push([...left, ...above[column], result]);
    }
  }
  return rules;
}

/** Gives, for a cell of a merged range, the one that holds its value. */
function mergedSources({ merged, lines }: SheetRows, width: number): (at: Position) => Position {
  const rowOf = new Map(lines.map((line, row) => [line, row]));
  const sources = new Map<number, Position>();
  for (const { first, last } of merged) {
    const top = rowOf.get(first.row);
    for (let row = top ?? lines.length; lines[row] <= last.row; row++) {
      for (let column = first.column; column <= last.column && column < width; column++)
        sources.set(row * width + column, [top!, first.column]);
    }
  }
  return (at) => sources.get(at[0] * width + at[1]) ?? at;
}
