// Cuts a stream of text into chunks of whole rows, without parsing the rows.
import { RulingError } from "../diagnostics/index.ts";
import type { Chunk } from "./blocks.ts";
import { type CsvLayout, count, wholeRowsLength } from "./csv/read.ts";

const MAX_ROW_LENGTH = 16 * 2 ** 20;

/** Rows of CSV or, with no layout, JSON Lines. */
export async function* lineChunks(texts: AsyncIterable<string>, file?: string, csv?: CsvLayout): AsyncGenerator<Chunk> {
  let rest = "";
  let line = 1;
  for await (const piece of texts) {
    const newline = csv?.newline ?? "\n";
    // JSON holds no carriage return of its own, so one that stands alone ends a line.
    rest += csv ? piece : piece.replace(/\r(?=[^\n])/g, "\n");
    checkLength(rest, file, line);
    if (!piece.includes(newline) && !piece.includes("\r")) continue;
    const length = csv ? wholeRowsLength(rest, csv) : rest.lastIndexOf("\n") + 1;
    if (length === 0) continue;
    const text = rest.slice(0, length);
    rest = rest.slice(length);
    yield { text, line };
    line += count(text, newline);
  }
  if (rest) yield { text: rest, line };
}

/** The items of one JSON array, each as its text. */
export async function* arrayChunks(texts: AsyncIterable<string>, file?: string): AsyncGenerator<Chunk> {
  let [item, itemLine, line, depth] = ["", 0, 1, 0];
  let [inString, escaped, closed] = [false, false, false];
  for await (const text of texts) {
    const chunk = { items: [] as string[], lines: [] as number[] };
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      const character = text[at];
      if (character === "\n") line++;
      if (inString) {
        inString = escaped || character !== '"';
        escaped = !escaped && character === "\\";
      } else if (character <= " ") continue;
      else if (closed) throw new RulingError("unreadable-data", "text follows the JSON array", { file, line });
      else if (depth === 0) [depth, start] = [1, at + 1];
      else if (depth === 1 && (character === "," || character === "]")) {
        chunk.items.push(item + text.slice(start, at));
        chunk.lines.push(itemLine);
        [item, itemLine, start, closed] = ["", 0, at + 1, character === "]"];
      } else {
        itemLine ||= line;
        if (character === '"') inString = true;
        else if (character === "{" || character === "[") depth++;
        else if (depth > 1 && (character === "}" || character === "]")) depth--;
      }
    }
    item += text.slice(start);
    checkLength(item, file, itemLine);
    yield chunk;
  }
  if (!closed)
    throw new RulingError("unreadable-data", "the JSON array is not closed", { file, line: itemLine || line });
}

function checkLength(row: string, file: string | undefined, line: number): void {
  if (row.length > MAX_ROW_LENGTH)
    throw new RulingError("limit-exceeded", "a row is longer than 16 MB", { file, line });
}
