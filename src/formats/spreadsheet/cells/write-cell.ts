// Writes FEEL as a person would type it into a cell.
import type { CellDetails } from "../../../model/index.ts";
import { type Cell, cellText } from "../../../rows/cell.ts";
import type { CellColumn } from "./column.ts";
import { Neighbours } from "./neighbours.ts";
import { sameFeel, tryCell } from "./read-cell.ts";

/** A cell must read the same beside any other, so the writer supposes that every word is a value of the column. */
class AnyNeighbours extends Neighbours {
  override isValue = (): boolean => true;
  override some = (): boolean => true;
}

/** Writes the friendliest notation of a cell that reads back as the same FEEL, from a workbook and from CSV. */
export function cellWriter(column: CellColumn): (feel: string, details?: CellDetails) => Cell {
  const known = new Map<string, Cell>();
  const crowded = { ...column, neighbours: new AnyNeighbours(() => []) };
  const readsBack = (cell: Cell, feel: string) => {
    const read = tryCell(cellText(cell), crowded);
    if (!("as" in read) || read.language || read.warning) return false;
    // A sheet has one decimal mark, and a cell that only a decimal comma explains would change it for all.
    return sameFeel(read.feel, feel) && !/\d,\d/.test(read.as === "value" ? cellText(cell) : "");
  };
  return (source, details) => {
    const feel = source.trim();
    const language = details?.expressionLanguage;
    if (feel === "" || (feel === "-" && column.isInput && !language)) return column.isInput ? "-" : "";
    if (language)
      return `${/^(?:juel|javascript|groovy)$/.test(language) ? language : `language(${language})`}: ${feel}`;
    if (!known.has(feel)) known.set(feel, notations(feel).find((cell) => readsBack(cell, feel)) ?? `feel: ${feel}`);
    return known.get(feel)!;
  };
}

function notations(feel: string): Cell[] {
  if (feel === "true" || feel === "false") return [feel === "true"];
  if (/^-?\d{1,9}(?:\.\d{1,6})?$/.test(feel)) return [Number(feel), feel];
  const date = /^date\("([\d-]+)"\)$/.exec(feel)?.[1];
  if (date) return [date, feel];
  const bare = feel.replace(/"([^"\\]*)"\s*/g, "$1").replace(/,\s*/g, ", ");
  // A spreadsheet that opens CSV would turn 007 or 1-2 into a number or a date.
  const startsWithLetters = /^"\p{L}/u.test(feel) && !/,\s*"\P{L}/u.test(feel);
  // Beside a bare percentage, a plain number would seem to lack its sign.
  return [...(startsWithLetters && !feel.includes("%") ? [bare] : []), feel, feel.replace(/,(?=\d)/g, ", ")];
}
