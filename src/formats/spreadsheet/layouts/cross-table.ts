// Cross tables: one input runs down the side and another along the top, and each cell between them is a rule.
import { type Diagnostic, diagnostic } from "../../../diagnostics/index.ts";
import { type Cell, cellName, cellText, isBlank, type Row } from "../../../rows/cell.ts";
import {
  type Draft,
  isName,
  type Placed,
  type SheetColumn,
  type SheetRows,
  type SheetTable,
  unclear,
} from "../parts.ts";
import { readMarks } from "../roles.ts";
import { cellAt, filledCells, isComment, type Preamble, readPreamble, titleOf } from "../settings.ts";
import { readHitPolicy, readRole, typeNamed } from "../vocabulary.ts";

/** Rows are positions among the sheet's rows. The results lie under the last of `top`, and right of the last of `side`. */
interface Axes {
  side: { name: Placed; column: number }[];
  top: { name: Placed; row: number }[];
  output?: Placed;
  /** What stands before each value along the top, as in `Zone = EU`. */
  prefix?: RegExp;
  /** Whether the heading could also be the name of a group of outputs. */
  isGuess?: boolean;
}

const MAX_RULES = 1_000_000;
const PREFIX = /^([^=:<>!]+?)\s*[=:]\s*(?=\S)/;
const isHeading = (text: string) => isName(text) && !readRole(text) && !text.endsWith(":");
const isAmount = (text: string) => /^[^\p{L}<>≤≥]*$/u.test(text) && !/\d\s*[-–]\s*\d|\.\./.test(text);

export const isCrossTable = (sheet: SheetRows): boolean => findAxes(sheet, readPreamble(sheet)) !== undefined;

export function crossTable(sheet: SheetRows, diagnostics: Diagnostic[]): SheetTable | undefined {
  const preamble = readPreamble(sheet);
  const axes = findAxes(sheet, preamble);
  if (!axes) return undefined;
  const { side, top, prefix = /^/ } = axes;
  const [firstRow, firstColumn] = [top.at(-1)!.row + 1, side.at(-1)!.column + 1];
  const width = sheet.rows
    .slice(firstRow - 1)
    .reduce((most, row) => Math.max(most, (filledCells(row).at(-1)?.index ?? 0) + 1), 0);
  if (width * sheet.rows.length > MAX_RULES)
    throw unclear("the cross table has more than a million cells", sheet.location);
  const sourceOf = mergedSources(sheet, width);
  const valueAt = ([row, column]: Position) => sheet.rows[row][column];
  /** An outer heading reaches until the next, as it does when its cells are merged. */
  const reaching = (from: Position, [down, right]: Position, isOuter: boolean): Position => {
    let at = sourceOf(from);
    while (isOuter && isBlank(valueAt(at)) && (down ? at[0] > firstRow : at[1] > firstColumn))
      at = sourceOf([at[0] - down, at[1] - right]);
    return at;
  };

  const rules: Position[][] = [];
  const hasOwnHeading =
    side[0].column > 0 && side[0].name.location.cell !== cellName(side[0].column, sheet.lines[firstRow - 1]);
  for (let row = firstRow; row < sheet.rows.length; row++) {
    if (isComment(sheet.rows[row])) continue;
    const left = side.map(({ column }, at) => reaching([row, column], [1, 0], hasOwnHeading && at < side.length - 1));
    for (let column = firstColumn; column < width; column++) {
      const result = sourceOf([row, column]);
      if (isBlank(valueAt(result))) continue;
      const above = top.map((each, at) => reaching([each.row, column], [0, 1], at < top.length - 1));
      if (isBlank(valueAt(above.at(-1)!))) {
        const { location } = cellAt(sheet, row, column);
        throw unclear("the cell stands in a column with no heading", location, 'write "-" above it to match anything');
      }
      rules.push([...left, ...above, result]);
    }
  }

  const { settings } = preamble;
  const title = titleOf(
    sheet,
    preamble.titles.filter(
      (row) => row < top[0].row - (axes.top[0].name.location.cell?.endsWith(`${sheet.lines[row]}`) ? Infinity : 0),
    ),
  );
  const output = axes.output ?? settings.Decision ?? title ?? { text: "Result", location: sheet.location };
  const names = [...side, ...top].map(({ name }) => name);
  const columns = [...names, output].map((name, index): SheetColumn => {
    const draft: Draft = { index, header: { ...name }, traits: {} };
    readMarks(draft, false);
    return { ...draft, role: index < names.length ? "input" : "output" };
  });
  const rows = rules.map(
    (cells): Row =>
      cells.map((at, index): Cell | undefined => {
        const cell = valueAt(at);
        return typeof cell === "string" && index >= side.length && index < names.length
          ? cell.trim().replace(prefix, "")
          : cell;
      }),
  );
  // A last row or column that catches all has a meaning only where the first rule that matches is taken.
  const catchesAll = rows.some((row) =>
    row.slice(0, -1).some((cell) => /^(?:[-–*]?|any|otherwise|else|all others?)$/i.test(cellText(cell))),
  );
  if (
    catchesAll &&
    rows
      .at(-1)!
      .slice(0, -1)
      .some((cell) => /^(?:[-–*]?|any|otherwise|else|all others?)$/i.test(cellText(cell)))
  )
    settings["Hit policy"] ??= { text: "First", location: sheet.location };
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
  return {
    location: sheet.location,
    addressOf,
    settings,
    columns,
    rows,
    lines: rows.map((_, at) => at + 1),
    full: false,
    title,
  };
}

type Position = [row: number, column: number];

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

function findAxes(sheet: SheetRows, { end, titles }: Preamble): Axes | undefined {
  if (end + 1 >= sheet.rows.length) return undefined;
  const headingRows = titles.at(-1) === end - 1 ? [end - 1, end] : [end];
  const fromHeading = headingRows.map((row) => boxed(sheet, row) ?? underHeading(sheet, row));
  return splitCorner(sheet, end) ?? prefixed(sheet, end) ?? fromHeading.find(Boolean);
}

const renamed = (cell: Placed, text: string): Placed => ({ ...cell, text: text.trim() });

/** Whether the cells from this column on are all numbers, as the results of one table mostly are. */
function holdsAmounts({ rows }: SheetRows, firstRow: number, firstColumn: number): boolean {
  return rows
    .slice(firstRow)
    .every((row) => isComment(row) || row.slice(firstColumn).every((cell) => isAmount(cellText(cell))));
}

/** `Weight \ Zone` in the corner. */
function splitCorner(sheet: SheetRows, row: number): Axes | undefined {
  const cells = filledCells(sheet.rows[row]);
  const at = cells.findIndex(({ text }) => /\\|↓/.test(text));
  const { index, text } = cells[Math.max(0, at)];
  const [, down, across] = /^([^\\/↓]+)(?:↓\s*[\\/]?|[\\/])([^\\/→]+)→?$/.exec(text) ?? [];
  if (!down || !isName(down.trim()) || !isName(across.trim()) || index === cells.at(-1)!.index) return undefined;
  // A slash is also part of names, such as "Price / kg" and "Country/Region".
  const values = cells.slice(1).map((cell) => cell.text);
  if (
    at === -1 &&
    (values.length < 2 ||
      values.some((value) => /:|→/.test(value)) ||
      !(
        values.some((value) => !isName(value)) ||
        (/^\s*\p{Lu}/u.test(across) && holdsAmounts(sheet, row + 1, index + 1))
      ))
  )
    return undefined;
  const corner = cellAt(sheet, row, index);
  const outer = cells
    .slice(0, Math.max(0, at))
    .map((cell) => ({ name: cellAt(sheet, row, cell.index), column: cell.index }));
  return {
    side: [...outer, { name: renamed(corner, down), column: index }],
    top: [{ name: renamed(corner, across), row }],
  };
}

/** `Weight | Zone = EU | Zone = US`. */
function prefixed(sheet: SheetRows, row: number): Axes | undefined {
  const cells = filledCells(sheet.rows[row]);
  const nameIn = (text: string) => (typeNamed(text.replace(PREFIX, "")) ? undefined : PREFIX.exec(text)?.[1]);
  const name = nameIn(cells.at(-1)!.text);
  const first = cells.findIndex(({ text }) => nameIn(text) === name);
  if (!name || !isHeading(name) || name === "feel" || first < 1 || cells.length - first < 2) return undefined;
  if (!cells.slice(first).every(({ text }) => nameIn(text) === name)) return undefined;
  const side = cells.slice(0, first).map(({ index }) => ({ name: cellAt(sheet, row, index), column: index }));
  return { side, top: [{ name: renamed(cellAt(sheet, row, cells[first].index), name), row }], prefix: PREFIX };
}

/** The heading of the top, perhaps with the output's name in the corner to its left. */
function headingIn(
  sheet: SheetRows,
  row: number,
): { heading: Placed; column: number; output?: Placed; left: number } | undefined {
  const cells = filledCells(sheet.rows[row]);
  const left = Math.min(...sheet.rows.slice(row, row + 10).map((each) => filledCells(each)[0].index));
  const { index } = cells.at(-1)!;
  if (cells.length > 2 || index === left || (cells.length === 2 && cells[0].index !== left)) return undefined;
  if (!cells.every(({ text }) => isHeading(text)) || readHitPolicy(cells[0].text)) return undefined;
  return { heading: cellAt(sheet, row, index), column: index, output: cells[1] && cellAt(sheet, row, left), left };
}

/** As DMN draws it: the output in the corner, and a heading of its own for the top and for the side. */
function boxed(sheet: SheetRows, row: number): Axes | undefined {
  const found = headingIn(sheet, row);
  if (!found) return undefined;
  const { heading, column, output, left } = found;
  const across = heading.text.split(",");
  const firstRow = row + 1 + across.length;
  const isClear = sheet.rows.slice(row + 1, firstRow).every((each) => filledCells(each)[0].index === column);
  if (!isClear || firstRow >= sheet.rows.length || !sheet.rows.slice(firstRow + 1).every((each) => isBlank(each[left])))
    return undefined;
  const sideHeading = cellAt(sheet, firstRow, left);
  const down = sideHeading.text.split(",");
  if (!isName(sideHeading.text) || down.length !== column - left - 1) return undefined;
  return {
    side: down.map((name, at) => ({ name: renamed(sideHeading, name), column: left + 1 + at })),
    top: across.map((name, at) => ({ name: renamed(heading, name), row: row + 1 + at })),
    output,
  };
}

/** A heading over the values along the top, which share their row with the names of the other inputs. */
function underHeading(sheet: SheetRows, row: number): Axes | undefined {
  const found = headingIn(sheet, row);
  if (!found || row + 2 >= sheet.rows.length) return undefined;
  const { heading, column, output } = found;
  const cells = filledCells(sheet.rows[row + 1]);
  const [names, values] = [cells.filter(({ index }) => index < column), cells.filter(({ index }) => index >= column)];
  if (names.length === 0 || values.length < 2 || !names.every(({ text }) => isName(text) && !readHitPolicy(text)))
    return undefined;
  const isStated = /^(?:in|input)\s*:/i.test(heading.text);
  const isGuess = !isStated && values.every(({ text }) => isName(text) && !/^(?:yes|no|true|false)$/i.test(text));
  if (isGuess) {
    // These words could also be the header of an ordinary table, with a title or the name of a group above it.
    const body = sheet.rows.slice(row + 2);
    const wordsIn = (at: number) =>
      new Set(body.map((each) => cellText(each[at])).filter((text) => /\p{L}/u.test(text) && text !== "any"));
    const [first, last] = [wordsIn(column), wordsIn(values.at(-1)!.index)];
    const isOneKind = holdsAmounts(sheet, row + 2, column) || [...first].some((word) => last.has(word));
    const sides = new Set(body.map((each) => JSON.stringify(each.slice(0, column))));
    const isMarked = values.some(({ text }) => /:|→|\(out/.test(text));
    if (!isOneKind || isMarked || sides.size < body.length || (output && names.length > 1)) return undefined;
  }
  const side = names.map(({ index }) => ({ name: cellAt(sheet, row + 1, index), column: index }));
  return { side, top: [{ name: heading, row: row + 1 }], output, isGuess };
}
