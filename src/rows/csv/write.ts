// Writes rows as CSV text in which no cell is a formula.
import { type Cell, cellText, type Row } from "../cell.ts";
import { FORMULA, SEPARATORS } from "./read.ts";

export interface CsvStyle {
  separator: string;
  decimalComma?: boolean;
}

/** Gives the function that writes one cell. */
export function csvCellWriter({ separator, decimalComma }: CsvStyle): (cell: Cell | undefined) => string {
  const mark = inPattern(separator);
  const special = new RegExp(`^[-+=@'\\t ]|["\\r\\n${mark}]`);
  const numbersArePlain = !decimalComma && SEPARATORS.includes(separator);
  const quotable = new RegExp(`["\\r\\n${mark}]`);
  return (cell) => {
    if (cell === undefined || cell === null) return "";
    if (typeof cell === "number" && numbersArePlain) return numberText(cell);
    let text = cellText(cell);
    if (decimalComma && typeof cell !== "string" && /^-?\d/.test(text)) text = text.replace(".", ",");
    if (!special.test(text)) return text;
    if (FORMULA.test(text)) text = `'${text}`;
    return quotable.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
}

const RECENT = 4096;
const recentNumbers = new Float64Array(RECENT).fill(Number.NaN);
const recentTexts = new Array<string>(RECENT).fill("");

/** Answers repeat, and finding a fraction's shortest digits takes as long as parsing half a row. */
function numberText(value: number): string {
  const slot = (value * 101) & (RECENT - 1);
  if (recentNumbers[slot] !== value) [recentNumbers[slot], recentTexts[slot]] = [value, `${value}`];
  return recentTexts[slot];
}

/** Gives, from an offset of CSV text, the next place that `csvCellWriter` might write otherwise than it stands. */
export function needsRewriting(text: string, separator: string): (from: number) => number {
  const mark = inPattern(separator);
  const pattern = new RegExp(
    `"|\\r(?!\\n)|[-+=@\\t](?<=(?:^|[\\r\\n${mark}])[-+=@\\t])(?<![-+](?=[\\d.]+[\\r\\n${mark}]))`,
    "g",
  );
  return (from) => {
    pattern.lastIndex = from;
    return pattern.test(text) ? pattern.lastIndex - 1 : text.length;
  };
}

function inPattern(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function formatCsv(rows: Row[], style: CsvStyle, lineEnd = "\n"): string {
  const write = csvCellWriter(style);
  let text = "";
  for (const row of rows) {
    let line = write(row[0]);
    for (let index = 1; index < row.length; index++) line += style.separator + write(row[index]);
    text += line + lineEnd;
  }
  return text;
}
