// Finds the rows of totals that a spreadsheet adds to its data. Taken as data, they count everything twice.
import { type Chunk, parseChunk, type RowBlock, type RowLayout } from "./blocks.ts";
import { type Cell, cellText, isBlank, type Row } from "./cell.ts";
import { readNumber } from "./values/numbers.ts";

const WORDS = "(?:sub-? ?)?totals?|sum|(?:zwischen|gesamt)?summe|gesamt";
const LABEL = new RegExp(`^(?:\\S.{0,40} )?(?:${WORDS})(?: \\S.{0,40})?:?$`, "i");
/** Much quicker than parsing, so that text with no such cell costs next to nothing. */
const MENTION = new RegExp(`\\b(?:${WORDS})\\b`, "i");
const MARKS = [".", ","] as const;

/**
 * Marks the rows of totals in each chunk as ones to skip, and reports their lines. Such a row holds a label and numbers.
 * It leaves out a text that the row above it has, or it is the last and adds up a column. `allRows` reads the file again.
 */
export async function* withoutTotals(
  chunks: AsyncIterable<Chunk>,
  layout: RowLayout,
  allRows: () => AsyncIterable<RowBlock>,
  onTotals: (line: number) => void,
): AsyncGenerator<Chunk> {
  let held: { chunk: Chunk; block: RowBlock } | undefined;
  for await (const chunk of chunks) {
    const mayHold = !("text" in chunk) || MENTION.test(chunk.text) || held !== undefined;
    const block = mayHold ? parseChunk(chunk, layout) : undefined;
    if (held && block?.rows.length === 0) continue;
    if (held) yield held.chunk;
    held = undefined;
    const skip = block?.rows.flatMap((row, at) => (isLabelled(row) && leavesOutText(row, block.rows, at) ? [at] : []));
    for (const at of skip ?? []) onTotals(block!.lines[at]);
    const marked = skip?.length ? { ...chunk, skip } : chunk;
    const last = (block?.rows.length ?? 0) - 1;
    if (last >= 0 && isLabelled(block!.rows[last]) && !skip!.includes(last)) held = { chunk: marked, block: block! };
    else yield marked;
  }
  if (!held) return;
  const { chunk, block } = held;
  const last = block.rows.length - 1;
  if (!(await addsUp(block.columns, block.rows[last], allRows()))) return yield chunk;
  onTotals(block.lines[last]);
  yield { ...chunk, skip: [...(chunk.skip ?? []), last] };
}

function numberIn(cell: Cell | undefined, decimal: "." | ","): number {
  const digits = typeof cell === "string" ? readNumber(cell, { decimal }) : cell;
  return typeof digits === "string" || typeof digits === "number" ? Number(digits) : Number.NaN;
}

const isNumber = (cell: Cell | undefined) => MARKS.some((mark) => !Number.isNaN(numberIn(cell, mark)));

function isLabelled(row: Row): boolean {
  const label = row.find((cell) => !isBlank(cell));
  if (typeof label !== "string" || !MENTION.test(label) || !LABEL.test(label.trim())) return false;
  const others = row.filter((cell) => cell !== label && !isBlank(cell));
  return others.length > 0 && others.every(isNumber);
}

/** Only a bare label is enough for this: "Colgate Total" is a product that may lack a note. */
function leavesOutText(row: Row, rows: Row[], at: number): boolean {
  const label = cellText(row.find((cell) => !isBlank(cell))).trim();
  const above = rows.slice(Math.max(0, at - 20), at).filter((each) => !isLabelled(each));
  const group = label.replace(new RegExp(`\\b(?:grand |${WORDS})+\\b|\\bfor\\b|:`, "gi"), "").trim();
  if (above.length === 0 || (group && !above.at(-1)!.some((cell) => cellText(cell).trim() === group))) return false;
  return above[0].some(
    (_, column) => isBlank(row[column]) && above.every((each) => !isBlank(each[column]) && !isNumber(each[column])),
  );
}

async function addsUp(columns: string[], last: Row, blocks: AsyncIterable<RowBlock>): Promise<boolean> {
  const totals = MARKS.flatMap((mark) =>
    columns.map((name, at) => ({ name, mark, total: numberIn(last[at], mark), sum: 0 })),
  );
  let count = 0;
  for await (const block of blocks) {
    const rows = block.rows.filter((row) => !isLabelled(row));
    count += rows.length;
    for (const each of totals.filter(({ total }) => !Number.isNaN(total))) {
      const at = block.columns.indexOf(each.name);
      for (const row of rows) each.sum += numberIn(row[at], each.mark) || 0;
    }
  }
  return count > 1 && totals.some(({ total, sum }) => total !== 0 && Math.abs(sum - total) <= Math.abs(total) * 1e-3);
}
