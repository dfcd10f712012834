// Each cell of a table beside the FEEL that it was read as, for a person to check.
import type { DecisionTable } from "../../model/index.ts";
import { cellText } from "../../rows/cell.ts";
import { placeOf, type SheetTable } from "./parts.ts";

export interface CellReading {
  decision: string;
  sheet?: string;
  /** Such as "B7". */
  cell: string;
  column: string;
  /** What the cell holds. */
  text: string;
  feel: string;
}

/** In the order of the rules, without empty cells. A cell that several rules share comes once. */
export function cellReadings(sheet: SheetTable, { rules }: DecisionTable, decision: string): Iterable<CellReading> {
  const columns = ["input", "output"].flatMap((role) => sheet.columns.filter((column) => column.role === role));
  const readings = new Map<string, CellReading>();
  for (const [at, { when, then }] of rules.entries()) {
    for (const [position, feel] of [...when, ...then].entries()) {
      const { index, header } = columns[position];
      const text = cellText(sheet.rows[at][index]).trim();
      const { sheet: name, cell } = placeOf(sheet, index, sheet.lines[at]);
      if (text) readings.set(cell!, { decision, sheet: name, cell: cell!, column: header.text, text, feel });
    }
  }
  return readings.values();
}
