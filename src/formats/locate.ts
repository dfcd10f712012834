// Finds the line and the column of a diagnostic in a model's text. It reads the text again, so that loading pays nothing.
import { type Diagnostic, type Location, RulingError } from "../diagnostics/index.ts";
import { type Position, positioned, positionFinder, type SourcePart } from "../model/positions.ts";
import { isSpreadsheetPath, isWorkbook } from "../rows/file-types.ts";
import { xmlPositions } from "./dmn/positions.ts";
import { readMarkdown } from "./markdown/read.ts";
import { isMarkdown, type Source, type SourceOptions, sourceText } from "./source.ts";
import { csvPositions } from "./spreadsheet/positions.ts";
import { vdjPositions } from "./vdj/positions.ts";

type Found = Pick<Diagnostic, "location" | "message">;

/**
 * Gives the diagnostics or findings, with `line` and `character` in the location of each that lies in this source: DMN
 * XML, VDJ, JDM, Markdown or, by the name of its `file`, CSV. Those of another file, and all of a workbook, stay as they are.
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
    const { location, rules } = item as Found & { rules?: number[] };
    if (typeof map === "function")
      return { ...item, location: { ...location, ...map({ rule: rules?.[0], ...location }) } };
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

function mapOf(source: Source, options: SourceOptions): SourceMap | ((at: Location) => Position) | undefined {
  if (typeof source !== "string" && isWorkbook(ArrayBuffer.isView(source) ? source : new Uint8Array(source)))
    return undefined;
  try {
    const text = sourceText(source, options);
    if (isSpreadsheetPath(options.file ?? "")) return csvPositions(text, options.file, positionFinder(text));
    if (isMarkdown(text, options.file)) return { root: readMarkdown(text, options.file, []).positions! };
    const first = /\S/.exec(text)?.[0];
    if (first === "<") return xmlPositions(text, positionFinder(text));
    return first === "{" ? vdjPositions(text, positionFinder(text)) : undefined;
  } catch (error) {
    if (error instanceof RulingError) return undefined;
    throw error;
  }
}
