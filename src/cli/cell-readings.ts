// Prints each cell of a spreadsheet beside the FEEL that it was read as.
import type { CellReading } from "../formats/spreadsheet/cell-readings.ts";

const MAX_PADDING = 40;

export function formatCellReadings(readings: CellReading[]): string {
  if (readings.length === 0) return "The model is no spreadsheet and no Markdown, so its cells are FEEL already.\n";
  const oneLine = (text: string) => text.replace(/(?<!\s)\s*\n\s*/g, " ↵ ");
  const rows = readings.map(({ cell, column, text }) => [cell, column, text].map(oneLine));
  const widths = [0, 1, 2].map((at) =>
    rows.reduce((most, row) => Math.min(MAX_PADDING, Math.max(most, row[at].length)), 0),
  );
  const lines = readings.map(({ decision, sheet, feel }, at) => {
    const heading =
      decision === readings[at - 1]?.decision ? "" : `${decision}${sheet ? `, on sheet "${sheet}"` : ""}\n`;
    const cells = rows[at].map((text, column) => text.padEnd(widths[column]));
    return `${heading}  ${cells.join("  ")}  →  ${oneLine(feel) || "null"}\n`;
  });
  return lines.join("");
}
