// Reads a model from DMN XML, VDJ or JDM, whichever the source is.
//
// Markdown brings the whole grammar of spreadsheets with it. So the build gives `loadModel` this reader, in place of
// read.ts, in browsers and in the command, which loads Markdown's reader only when it meets such a file.

import { type Diagnostic, RulingError } from "../diagnostics/index.ts";
import { isRecord } from "../feel/host/json.ts";
import type { Definitions } from "../model/index.ts";
import { readDmn } from "./dmn/read.ts";
import { isJdm, readJdm } from "./jdm/read.ts";
import { isMarkdown, isSource, placeIn, type Source, type SourceOptions, sourceText, withinStack } from "./source.ts";
import { readVdj } from "./vdj/read.ts";

/** DMN XML, VDJ, JDM or Markdown as text or bytes, a VDJ or JDM object, or a model that is already read. */
export type ModelSource = Source | object;

export interface ReadOptions extends SourceOptions {
  /** Receives the problems that leave the model usable. */
  diagnostics?: Diagnostic[];
}

type TextReader = (text: string, file: string | undefined, diagnostics: Diagnostic[]) => Definitions;

const refuseMarkdown: TextReader = (_, file) => {
  const hint = 'pass the result of readModel from "ruling/formats"';
  throw new RulingError("not-a-model", "in a browser, loadModel does not read Markdown by itself", placeIn(file), hint);
};

export function readModel(source: ModelSource, options: ReadOptions = {}, readMarkdown = refuseMarkdown): Definitions {
  const { file, diagnostics = [] } = options;
  if (!isSource(source)) {
    if (isDefinitions(source)) return source;
    if (isRecord(source)) return readJson(source, file, diagnostics);
    throw new RulingError("not-a-model", "a model must be given as text, bytes or a VDJ object", placeIn(file));
  }
  const text = sourceText(source, options, "--model-encoding");
  const first = /\S/.exec(text)?.[0];
  if (first && isMarkdown(text, file)) return readMarkdown(text, file, diagnostics);
  if (first === "<") return readDmn(text, file, diagnostics);
  if (first === "{" || first === "[") return readJson(parseJson(text, file), file, diagnostics);
  if (!first) throw new RulingError("not-a-model", "the model is empty", placeIn(file));
  const isPath = file === undefined && /^.{1,300}\.(dmn|xml|vdj|json|md|csv|xlsx)$/i.test(text);
  const hint = isPath
    ? 'pass the file\'s content, or use loadModelFile from "ruling/node"'
    : /^[^,;\t\r\n]*[,;\t].*\n/.test(text)
      ? 'read a spreadsheet with readSpreadsheet from "ruling/formats"'
      : undefined;
  const message = `the model is neither DMN XML nor VDJ, nor Markdown with headings: it starts with ${JSON.stringify(first)}`;
  throw new RulingError("not-a-model", message, placeIn(file), hint);
}

const readJson = (json: unknown, file: string | undefined, diagnostics: Diagnostic[]): Definitions =>
  withinStack(file, () => (isJdm(json) ? readJdm(json, file) : readVdj(json, file, diagnostics)));

function isDefinitions(value: unknown): value is Definitions {
  const lists = ["imports", "itemDefinitions", "inputData", "decisions", "knowledgeModels", "decisionServices"];
  return isRecord(value) && [...lists, "knowledgeSources"].every((key) => Array.isArray(value[key]));
}

/** No number in VDJ or JDM has many digits, so JSON.parse loses no digit. */
function parseJson(text: string, file: string | undefined): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = /at position (\d+)/.exec(message)?.[1];
    const place = position === undefined ? {} : { line: text.slice(0, Number(position)).split("\n").length };
    const cause = message.replace(/( in JSON)? at position.*| is not valid JSON$/, "").replace(/\s+/g, " ");
    throw new RulingError("invalid-json", `the JSON is not well formed: ${cause}`, { ...placeIn(file), ...place });
  }
}
