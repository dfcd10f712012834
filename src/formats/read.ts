// Reads a model from DMN XML, VDJ or Markdown, whichever the source is.
import type { Definitions } from "../model/index.ts";
import { readMarkdown } from "./markdown/read.ts";
import { type ModelSource, type ReadOptions, readModel as readStandard } from "./read-standard.ts";

export type { ModelSource, ReadOptions };

/**
 * Throws a `RulingError` where the source is no model at all, or is Markdown with a part that cannot be read. In XML
 * and VDJ, malformed logic is kept as `unknown` logic, whose `detail` says what is wrong.
 */
export function readModel(source: ModelSource, options: ReadOptions = {}): Definitions {
  return readStandard(source, options, readMarkdown);
}
