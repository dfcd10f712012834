// Lays out Markdown's tables so that their pipes line up, in a new file or in one that a person wrote.
import stringWidth from "string-width";
import { RulingError } from "../../diagnostics/index.ts";
import { placeIn } from "../source.ts";
import { scanBlocks } from "./blocks.ts";

const widthOf = (text: string) => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text));

/** The lines of a table whose first row is its header. `marks` are the cells of its row of dashes, with their colons. */
export function alignedTable(rows: readonly (readonly string[])[], marks: readonly string[] = []): string[] {
  const widths = rows[0].map((_, at) => rows.reduce((widest, row) => Math.max(widest, widthOf(row[at] ?? "")), 3));
  const sides = widths.map((_, at) => ({ left: marks[at]?.startsWith(":"), right: marks[at]?.endsWith(":") }));
  const padded = (cell: string, at: number) => {
    const room = (widths[at] ?? 0) - widthOf(cell);
    if (room <= 0) return cell;
    const before = sides[at].right ? (sides[at].left ? Math.floor(room / 2) : room) : 0;
    return " ".repeat(before) + cell + " ".repeat(room - before);
  };
  const dashes = sides.map(
    ({ left, right }, at) => `${left ? ":" : "-"}${"-".repeat(widths[at] - 2)}${right ? ":" : "-"}`,
  );
  return [rows[0], dashes, ...rows.slice(1)].map((row) => `| ${row.map(padded).join(" | ")} |`);
}

/** Aligns each table of a Markdown model. Every other line, and each line's ending, stays as it is. */
export function formatMarkdown(text: string, { file }: { file?: string } = {}): string {
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  // The lines are at the even places, and their endings between them.
  const pieces = text.slice(mark.length).split(/(\r\n?|\n)/);
  try {
    for (const block of scanBlocks(text.slice(mark.length))) {
      if (block.kind !== "table") continue;
      const first = 2 * (block.line - 1);
      const indent = pieces[first].slice(0, block.character - 1);
      const rows = [block.header, ...block.rows].map(({ cells }) => cells);
      for (const [at, line] of alignedTable(rows, block.delimiter.cells).entries()) {
        // A line of prose that touches the table is a row to Markdown, and is better left for its author to move.
        if (pieces[first + 2 * at].includes("|")) pieces[first + 2 * at] = indent + line;
      }
    }
  } catch (error) {
    if (!(error instanceof RulingError)) throw error;
    throw new RulingError(error.code, error.message, { ...placeIn(file), ...error.location }, error.hint);
  }
  return mark + pieces.join("");
}
