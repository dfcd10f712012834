// Cuts Markdown into the blocks that a model is made of, as GitHub Flavored Markdown does, and keeps their positions.
//
// Markdown libraries give no position for a cell, or take far longer over a large table than reading its rules does.
import { RulingError } from "../../diagnostics/index.ts";
import type { Position } from "../../model/positions.ts";

export interface TableRow {
  line: number;
  /** As they are written, less the spaces around them. */
  cells: string[];
  /** The character at which each cell's text starts. */
  starts: number[];
}

export type Heading = Position & { kind: "heading"; level: number; text: string };
/** Its position is that of its fence. */
export type CodeBlock = Position & { kind: "code"; language: string; text: string; source: string };
export type Table = Position & { kind: "table"; header: TableRow; delimiter: TableRow; rows: TableRow[] };
/** One line of anything else. */
export type ProseLine = Position & { kind: "prose"; text: string };
export type Block = Heading | CodeBlock | Table | ProseLine;

const HEADING = /^( {0,3}(#{1,6})(?:[ \t]+|$))(.*)$/;
const FENCE = /^(\s*)(`{3,}(?=[^`]*$)|~{3,})\s*([^\s]*)/;
const ENDS_TABLE = /^\s*$|^ {0,3}(?:#{1,6}(?:\s|$)|```|~~~|<!--|<\/?[a-z][^|]*$|>[^|]*$)/i;

export function malformed(message: string, { line, character }: Position, hint?: string): RulingError {
  return new RulingError("malformed-model", message, { line, character }, hint);
}

export const cellAt = ({ line, starts }: TableRow, index: number): Position => ({
  line,
  character: starts[index] ?? starts.at(-1),
});

/** Comments and front matter are left out. */
export function scanBlocks(source: string): Block[] {
  const lines = source.split(/\r\n?|\n/);
  const blocks: Block[] = [];
  const frontMatter =
    lines[0].trim() === "---" ? lines.findIndex((line, index) => index > 0 && line.trim() === "---") : -1;
  for (let index = frontMatter + 1; index < lines.length; index++) {
    const text = lines[index];
    const at = { line: index + 1, character: Math.max(1, text.search(/\S/) + 1) };
    const closing = (isEnd: (line: string) => boolean, what: string): number => {
      for (let end = index + 1; end < lines.length; end++) if (isEnd(lines[end])) return end;
      throw malformed(`the ${what} is never closed`, at);
    };
    const [heading, fence, previous] = [HEADING.exec(text), FENCE.exec(text), blocks.at(-1)];
    if (fence) {
      const end = closing((line) => line.trim().startsWith(fence[2]) && /^(?:`+|~+)$/.test(line.trim()), "code block");
      const [content, whole] = [lines.slice(index + 1, end), lines.slice(index, end + 1)].map((each) =>
        each.join("\n"),
      );
      blocks.push({ kind: "code", ...at, language: fence[3].toLowerCase(), text: content, source: whole });
      index = end;
    } else if (heading) {
      const name = withoutComments(heading[3]).replace(/(?:^|[ \t])#+$/, "");
      blocks.push({
        kind: "heading",
        ...at,
        character: heading[1].length + 1,
        level: heading[2].length,
        text: name.trim(),
      });
    } else if (text.includes("|") && isDelimiter(lines[index + 1] ?? "")) {
      const [header, delimiter] = [splitRow(text, index + 1), splitRow(lines[index + 1], index + 2)];
      if (header.cells.length !== delimiter.cells.length) {
        const message = `the header has ${header.cells.length} cells, and the row of dashes has ${delimiter.cells.length}`;
        throw malformed(message, cellAt(delimiter, 0));
      }
      const rows: TableRow[] = [];
      for (index += 2; index < lines.length && !ENDS_TABLE.test(lines[index]); index++)
        rows.push(splitRow(lines[index], index + 1));
      blocks.push({ kind: "table", ...at, header, delimiter, rows });
      index--;
    } else if (/^ {0,3}(?:=+|-+)\s*$/.test(text) && previous?.kind === "prose" && /^[^\s>*+|-]/.test(previous.text)) {
      blocks[blocks.length - 1] = { ...previous, kind: "heading", level: text.includes("=") ? 1 : 2 };
    } else {
      const rest = withoutComments(text);
      const opening = rest.replace(/`[^`]*`/g, (span) => " ".repeat(span.length)).indexOf("<!--");
      blocks.push({ kind: "prose", ...at, text: opening < 0 ? rest : rest.slice(0, opening) });
      if (opening < 0) continue;
      // What follows the comment on its last line is read as a line of its own.
      const end = closing((line) => line.includes("-->"), "comment");
      const after = lines[end].indexOf("-->") + "-->".length;
      lines[end] = " ".repeat(after) + lines[end].slice(after);
      index = lines[end].trim() ? end - 1 : end;
    }
  }
  return blocks;
}

export const withoutComments = (text: string): string => text.replace(/<!--(?:(?!<!--).)*?-->/g, "").trimEnd();

const isDelimiter = (line: string) =>
  line.includes("|") && splitRow(line, 0).cells.every((cell) => /^:?-+:?$/.test(cell));

/** A pipe ends a cell unless a backslash stands before it, also within backticks. */
export function splitRow(source: string, line: number): TableRow {
  const text = source.trimEnd();
  const row: TableRow = { line, cells: [], starts: [] };
  let start = text.search(/\S/);
  if (text[start] === "|") start++;
  do {
    let end = text.indexOf("|", start);
    while (end > 0 && text[end - 1] === "\\") end = text.indexOf("|", end + 1);
    if (end < 0) end = text.length;
    const padded = text.slice(start, end).trimEnd();
    const cell = padded.trimStart();
    row.cells.push(cell);
    row.starts.push(start + 1 + padded.length - cell.length);
    start = end + 1;
  } while (start < text.length);
  return row;
}
