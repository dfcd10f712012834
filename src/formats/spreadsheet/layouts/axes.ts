// Finds the axes of a cross table, in each of the ways that people name them.
import { cellText, isBlank } from "../../../rows/cell.ts";
import { isName, type Placed, type SheetRows } from "../parts.ts";
import { cellAt, filledCells, isComment, type Preamble } from "../settings.ts";
import { readHitPolicy, readRole, typeNamed } from "../vocabulary.ts";

/** Rows are positions among the sheet's rows. The results lie under the last of `top`, and right of the last of `side`. */
export interface Axes {
  /** The row that names the input along the top. */
  start: number;
  side: { name: Placed; column: number }[];
  top: { name: Placed; row: number }[];
  output?: Placed;
  /** Whether the side has a heading of its own, so that an empty cell under an outer value continues it. */
  isBoxed?: boolean;
  /** What stands before each value along the top, as in `Zone = EU`. */
  prefix?: RegExp;
  /** Whether the heading could also be the name of a group of outputs. */
  isGuess?: boolean;
}

const PREFIX = /^([^=:<>!]*[^=:<>!\s])\s*[=:]\s*(?=\S)/;
/** The sign of a role or a type in a header. A time of day has a colon too. */
const MARK = /\D:|→|\(out/;
const isHeading = (text: string) => isName(text) && !readRole(text) && !text.endsWith(":");
const isAmount = (text: string) => /^[^\p{L}<>≤≥]*$/u.test(text) && !/\d\s*[-–]\s*\d|\.\./.test(text);

export function findAxes(sheet: SheetRows, { end, titles }: Preamble): Axes | undefined {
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
  if (at === -1 && !isSlashed(sheet, row, across)) return undefined;
  const corner = cellAt(sheet, row, index);
  const outer = cells
    .slice(0, Math.max(0, at))
    .map((cell) => ({ name: cellAt(sheet, row, cell.index), column: cell.index }));
  return {
    start: row,
    side: [...outer, { name: renamed(corner, down), column: index }],
    top: [{ name: renamed(corner, across), row }],
  };
}

/** A slash is also part of names, such as "Price / kg" and "Country/Region", so the rest must look like a cross table. */
function isSlashed(sheet: SheetRows, row: number, across: string): boolean {
  const [corner, ...values] = filledCells(sheet.rows[row]);
  if (values.length < 2 || values.some(({ text }) => MARK.test(text))) return false;
  if (values.some(({ text }) => !isName(text))) return true;
  return /^\s*\p{Lu}/u.test(across) && holdsAmounts(sheet, row + 1, corner.index + 1);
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
  return {
    start: row,
    side,
    top: [{ name: renamed(cellAt(sheet, row, cells[first].index), name), row }],
    prefix: PREFIX,
  };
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
    start: row,
    isBoxed: true,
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
  const isOrdinary = () => {
    // These words could also be the header of an ordinary table, with a title or the name of a group above it.
    const body = sheet.rows.slice(row + 2);
    const wordsIn = (at: number) =>
      new Set(body.map((each) => cellText(each[at])).filter((text) => /\p{L}/u.test(text) && text !== "any"));
    const [first, last] = [wordsIn(column), wordsIn(values.at(-1)!.index)];
    const isOneKind = holdsAmounts(sheet, row + 2, column) || [...first].some((word) => last.has(word));
    const sides = new Set(body.map((each) => JSON.stringify(each.slice(0, column))));
    const isMarked = values.some(({ text }) => MARK.test(text));
    return !isOneKind || isMarked || sides.size < body.length || (output !== undefined && names.length > 1);
  };
  if (isGuess && isOrdinary()) return undefined;
  const side = names.map(({ index }) => ({ name: cellAt(sheet, row + 1, index), column: index }));
  return { start: row, side, top: [{ name: heading, row: row + 1 }], output, isGuess };
}
