// Refuses rules that a workbook hides or strikes through, since people do both to switch a rule off.
import { type Diagnostic, diagnostic } from "../../diagnostics/index.ts";
import { type CellMarks, cornerOf } from "../../rows/xlsx/marks.ts";
import { placeOf, type SheetTable, unclear } from "./parts.ts";

export function checkRulesAreLive(table: SheetTable, marks: CellMarks, diagnostics: Diagnostic[]): void {
  const { struck, hiddenRows, hiddenColumns, isFiltered } = marks;
  if (struck.size + hiddenRows.size + hiddenColumns.length === 0) return;
  const columns = table.columns.filter(({ role }) => role === "input" || role === "output");
  const remove = table.addressOf ? "delete it" : 'delete it, or start its row with "# "';
  let isTold = false;
  for (const line of table.lines) {
    const places = columns.map(({ index }) => placeOf(table, index, line));
    const crossed = places.find(({ cell }) => struck.has(cell!));
    if (crossed)
      throw unclear(
        "the rule is struck through",
        crossed,
        `to switch it off, ${remove}; to keep it, clear the strike-through`,
      );
    const result = places.at(-1)!;
    const { row, column } = cornerOf(result.cell!);
    const isInHiddenColumn =
      table.addressOf && hiddenColumns.some(([first, last]) => column >= first && column <= last);
    if (!hiddenRows.has(row) && !isInHiddenColumn) continue;
    // A filter only changes what is seen while the sheet is being read.
    if (!isFiltered) throw unclear("the rule is hidden", result, `to switch it off, ${remove}; to keep it, unhide it`);
    const message = "the sheet's filter hides rules, and they count as the others do";
    if (!isTold) diagnostics.push(diagnostic("warning", "unclear-table", message, result, "clear the filter"));
    isTold = true;
  }
}
