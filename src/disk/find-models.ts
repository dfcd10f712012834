// Finds the models in a folder. Spreadsheets, JSON and XML also hold data, so their first rows or bytes must show a model.
import { open, stat } from "node:fs/promises";
import { RulingError } from "../diagnostics/index.ts";
import { isMarkdownPath } from "../formats/source.ts";
import { formatOfPath, isSpreadsheetPath, isWorkbook } from "../rows/file-types.ts";
import { filesIn, readBytes } from "./files.ts";

const HEAD_BYTES = 65_536;

/** The endings that only models have. */
export const MODEL_ENDING = /\.(?:dmn|vdj|jdm|dmn\.md)$/i;
export const TEST_ENDING = /\.tests?\.(?:ya?ml|json)$/i;

/** A file that could be a model, and was not taken for one. */
export interface Skipped {
  file: string;
  reason: string;
}

export interface FoundModels {
  models: string[];
  skipped: Skipped[];
}

/** Whether a change to a file of this name can change a model. Office's lock files start with "~$". */
export const mayHoldModel = (path: string): boolean =>
  (MODEL_ENDING.test(path) || isSpreadsheetPath(path) || /\.(?:xml|json|md|xls|ods)$/i.test(path)) &&
  !/(?:^|[\\/])(?:\.|~\$)[^\\/]*$/.test(path);

export const isFolder = async (path: string): Promise<boolean> =>
  (await stat(path).catch(() => undefined))?.isDirectory() ?? false;

/** A path that is no folder is taken for a model, whatever its name. */
export async function findModels(path: string, isDeep = true): Promise<FoundModels> {
  if (!(await isFolder(path))) return { models: [path], skipped: [] };
  const files = await filesIn(path, isDeep);
  const tested = new Set(files.filter((file) => TEST_ENDING.test(file)).map((file) => file.replace(TEST_ENDING, "")));
  const found: FoundModels = { models: [], skipped: [] };
  for (const file of files.filter((each) => mayHoldModel(each) && !TEST_ENDING.test(each))) {
    const verdict =
      MODEL_ENDING.test(file) ||
      (await judge(file, tested.has(file.replace(/\.\w+$/, ""))).catch(({ message }: Error) => message));
    if (verdict === true) found.models.push(file);
    else if (verdict) found.skipped.push({ file, reason: verdict });
  }
  return found;
}

export function noModelsIn(folder: string, { skipped }: FoundModels): RulingError {
  const [first] = skipped;
  const hint = first
    ? `${first.file} was skipped: ${first.reason}. To use it all the same, name it`
    : "a model is a *.dmn.md, *.dmn or *.vdj file, or a spreadsheet; `ruling init` writes one";
  return new RulingError("file-error", "this folder holds no model", { file: folder }, hint);
}

async function headOf(file: string): Promise<Uint8Array> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(new Uint8Array(HEAD_BYTES), 0, HEAD_BYTES, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

/** True for a model, the reason for a file that may have been meant as one, and false for any other. */
async function judge(file: string, hasTests: boolean): Promise<boolean | string> {
  if (/\.(?:xls|ods)$/i.test(file)) return "only workbooks saved as .xlsx are read";
  const bytes = await headOf(file);
  // Only ASCII is sought, so dropping the zero bytes is enough to read UTF-16 too.
  const head = new TextDecoder().decode(bytes).replaceAll("\0", "");
  if (isMarkdownPath(file))
    return /^(?:## Inputs\s*$|```feel\b|\|.*\bout:)/im.test(head.replace(/^(````+)(?!`)[\s\S]*?^\1/gm, ""))
      ? "a Markdown model's name ends with .dmn.md"
      : false;
  if (isSpreadsheetPath(file)) {
    const { declaresTable } = await import("../formats/spreadsheet/declared.ts");
    if (await declaresTable(isWorkbook(bytes) ? await readBytes(file) : head, file)) return true;
    return (
      (hasTests && !(await hasNamesake(file))) ||
      'it may be data, since it has no row "Decision" or "Hit policy" and no column marked "out:"'
    );
  }
  if (formatOfPath(file) !== "json") return /<(?:[\w.-]+:)?definitions\b/i.test(head) && isDmn(head);
  // JSON's keys have no order, so the one that marks a model may stand at the end.
  const text =
    bytes.length < HEAD_BYTES || !/^\W*\{/.test(head) ? head : new TextDecoder().decode(await readBytes(file));
  return /^\W*\{/.test(text) && /"vdj"\s*:\s*"1|"type"\s*:\s*"inputNode"/.test(text);
}

/** BPMN and WSDL have a <definitions> too. */
const isDmn = (head: string): boolean => /omg\.org\/spec\/DMN\//i.test(head);

/** Whether the tests of this file's name belong to a model in another format. */
async function hasNamesake(file: string): Promise<boolean> {
  const others = [".dmn", ".dmn.md", ".vdj"].map((ending) =>
    stat(file.replace(/\.\w+$/, ending)).catch(() => undefined),
  );
  return (await Promise.all(others)).some(Boolean);
}
