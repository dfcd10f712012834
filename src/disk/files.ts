// Lists a folder's files, and reads a model's file in whichever format it is.
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { RulingError } from "../diagnostics/index.ts";
import { resolveLimits } from "../feel/limits.ts";
import { readModel } from "../formats/read-standard.ts";
import { isMarkdown, sourceText } from "../formats/source.ts";
import type { SpreadsheetOptions } from "../formats/spreadsheet/read.ts";
import type { Definitions } from "../model/index.ts";
import { isSpreadsheetPath, isWorkbook } from "../rows/file-types.ts";

const causes: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "this is a folder, not a file",
  EACCES: "the file may not be read",
};

/** A file's bytes. One that is missing, unreadable or past the limit is a `RulingError`. */
export async function readBytes(file: string, { fileSize } = resolveLimits()): Promise<Uint8Array> {
  try {
    if ((await stat(file)).size <= fileSize) return await readFile(file);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new RulingError("file-error", causes[code] ?? message, { file });
  }
  const message = `the file is past the limit of ${fileSize.toLocaleString("en")} bytes`;
  throw new RulingError("limit-exceeded", message, { file }, "if it is meant to be this large, raise limits.fileSize");
}

/** A refusal has the line and the column of its cause. */
export async function readDefinitions(file: string, options: SpreadsheetOptions): Promise<Definitions> {
  const bytes = await readBytes(file, resolveLimits(options.limits));
  try {
    return await definitionsIn(bytes, file, options);
  } catch (error) {
    if (!(error instanceof RulingError) || error.location.character || error.code === "limit-exceeded") throw error;
    const [{ location }] = (await import("../formats/locate.ts")).locate([error.diagnostic], bytes, {
      ...options,
      file,
    });
    throw new RulingError(error.code, error.message, location, error.hint);
  }
}

/** The readers of the rarer formats are loaded only when one is met. */
async function definitionsIn(bytes: Uint8Array, file: string, options: SpreadsheetOptions): Promise<Definitions> {
  if (isSpreadsheetPath(file) || isWorkbook(bytes) || /\.xls$/i.test(file))
    return (await import("../formats/spreadsheet/read.ts")).readSpreadsheet(bytes, { ...options, file });
  const text = sourceText(bytes, { ...options, file }, "--model-encoding");
  if (!isMarkdown(text, file)) return readModel(text, { ...options, file });
  return (await import("../formats/markdown/read.ts")).readMarkdown(text, file, options.diagnostics ?? [], options);
}

/** Hidden files and folders, and `node_modules`, are passed over. */
export const isListed = (name: string): boolean => !name.startsWith(".") && name !== "node_modules";

/** In the order of their names. */
export async function filesIn(folder: string, isDeep: boolean): Promise<string[]> {
  const found: string[][] = [];
  for (const entry of (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (!isListed(entry.name)) continue;
    if (!entry.isDirectory()) found.push([path]);
    else if (isDeep) found.push(await filesIn(path, true));
  }
  return found.flat();
}
