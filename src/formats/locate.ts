// Finds the line and the column of a diagnostic in a model's text. It reads the text again, so that loading pays nothing.
import { type Diagnostic, RulingError } from "../diagnostics/index.ts";
import { type Position, positioned, type SourcePart } from "../model/positions.ts";
import { xmlPositions } from "./dmn/positions.ts";
import { readMarkdown } from "./markdown/read.ts";
import { isMarkdown, type Source, type SourceOptions, sourceText } from "./source.ts";
import { vdjPositions } from "./vdj/positions.ts";

type Found = Pick<Diagnostic, "location" | "message">;

/**
 * Gives the diagnostics or findings, with `line` and `character` in the location of each that lies in this source: DMN
 * XML, VDJ or Markdown. Those of another `file`, and all of a source in another format, stay as they are.
 */
export function locate<Item extends Found>(
  items: readonly Item[],
  source: Source,
  options: SourceOptions = {},
): Item[] {
  const lacksPosition = ({ location }: Found) => location.character === undefined && location.file === options.file;
  const map = items.some(lacksPosition) ? mapOf(source, options) : undefined;
  return items.map((item) => {
    if (!map || !lacksPosition(item)) return item;
    const { location } = item;
    const isInElement = location.decision ?? location.knowledgeModel ?? location.itemDefinition;
    const position = isInElement ? undefined : map.entryAt?.(location.entry ?? "");
    return position ? { ...item, location: { ...location, ...position } } : positioned(item, map.root);
  });
}

interface SourceMap {
  root: SourcePart;
  /** Where the `entry` of one of the reader's own diagnostics stands. */
  entryAt?(entry: string): Position | undefined;
}

function mapOf(source: Source, options: SourceOptions): SourceMap | undefined {
  try {
    const text = sourceText(source, options);
    if (isMarkdown(text, options.file)) return { root: readMarkdown(text, options.file, []).positions! };
    const first = /\S/.exec(text)?.[0];
    if (first === "<") return xmlPositions(text, positionFinder(text));
    return first === "{" ? vdjPositions(text, positionFinder(text)) : undefined;
  } catch (error) {
    if (error instanceof RulingError) return undefined;
    throw error;
  }
}

function positionFinder(text: string): (offset: number) => Position {
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), ({ 0: ending, index }) => index + ending.length)];
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (starts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, character: offset - starts[low] + 1 };
  };
}
