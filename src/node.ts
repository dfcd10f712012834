// The `ruling/node` entry: models on disk, with the models that they import.
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { type Diagnostic, diagnostic, RulingError } from "./diagnostics/index.ts";
import type { Untyped } from "./engine/model.ts";
import { importsModel } from "./engine/units.ts";
import { resolveLimits } from "./feel/limits.ts";
import { readModel } from "./formats/read.ts";
import { type LoadOptions, loadModel, type Model, type ModelTypes } from "./index.ts";
import type { Definitions, Import } from "./model/index.ts";
import { isSpreadsheetPath, isWorkbook } from "./rows/file-types.ts";

export interface FileOptions extends Omit<LoadOptions, "file" | "diagnostics"> {
  /** The folder within which imports may lie. By default it is the model's own. */
  importRoot?: string;
  /** The encoding of a model that is not UTF-8, and is no XML that states its own. */
  encoding?: string;
  /** The name of a spreadsheet's table that would otherwise be named after its file. */
  tableName?: string;
}

/** A model and its imports as plain data, which `loadModel(definitions, rest)` compiles, also in another thread. */
export interface ModelFiles {
  definitions: Definitions;
  file: string;
  imports: Record<string, Definitions>;
  diagnostics: Diagnostic[];
}

const MODEL_FILE = /\.(?:dmn|xml|vdj|json)$/i;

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

export async function readModelFile(path: string | URL, options: FileOptions = {}): Promise<ModelFiles> {
  const file = path instanceof URL ? fileURLToPath(path) : path;
  const limits = resolveLimits(options.limits);
  const diagnostics: Diagnostic[] = [];
  const bytes = await readBytes(file, limits);
  const spreadsheets =
    isSpreadsheetPath(file) || isWorkbook(bytes) ? await import("./formats/spreadsheet/read.ts") : undefined;
  const definitions = spreadsheets
    ? await spreadsheets.readSpreadsheet(bytes, { ...options, file, limits, diagnostics })
    : readModel(bytes, { file, limits, encoding: options.encoding, diagnostics });
  const imports: Record<string, Definitions> = Object.create(null);
  const found = new Map([[file, definitions]]);

  async function isInside(candidate: string): Promise<boolean> {
    const way = relative(await realpath(options.importRoot ?? dirname(file)), await realpath(candidate));
    return way.split(sep)[0] !== ".." && !isAbsolute(way);
  }

  /** Each file is read once, however many imports are sought in it. One outside the allowed folder is not read. */
  const readings = new Map<string, Promise<{ model: Definitions; warnings: Diagnostic[] } | undefined>>();
  async function read(candidate: string) {
    if (!(await isInside(candidate))) return undefined;
    const warnings: Diagnostic[] = [];
    const settings = { file: candidate, limits, encoding: options.encoding, diagnostics: warnings };
    return { model: readModel(await readBytes(candidate, limits), settings), warnings };
  }

  /** The model in a file, if the file holds one with the wanted namespace, or any where `namespace` is absent. */
  async function open(candidate: string, namespace?: string): Promise<Definitions | undefined> {
    if (candidate !== file && !readings.has(candidate)) readings.set(candidate, read(candidate));
    const { model, warnings = [] } =
      candidate === file ? { model: definitions } : ((await readings.get(candidate)) ?? {});
    if (!model || (namespace !== undefined && model.namespace !== namespace)) return undefined;
    if (!found.has(candidate)) diagnostics.push(...warnings);
    found.set(candidate, model);
    return model;
  }

  /** By its location, else by that file's name beside the importer, else by its namespace among the files there. */
  async function findImport({ namespace, locationUri = "", name }: Import, importer: string): Promise<void> {
    const folder = dirname(importer);
    const spellings = [locationUri, decodeURIComponent(locationUri.replace(/%(?![0-7][\da-f])/gi, "%25"))].map((each) =>
      each.replaceAll("\\", "/"),
    );
    const located = locationUri ? spellings.flatMap((each) => [join(folder, each), join(folder, basename(each))]) : [];
    const beside = (await readdir(folder)).filter((each) => MODEL_FILE.test(each)).sort();
    for (const candidate of new Set([...located, ...beside.map((each) => join(folder, each))])) {
      // A file nearby that is no model is not this import, and no fault of this model.
      const model = candidate === importer ? undefined : await open(candidate, namespace).catch(() => undefined);
      if (!model) continue;
      if (model !== definitions) imports[candidate] = model;
      return;
    }
    if (located.length === 0) return;
    try {
      const model = await open(located[0]);
      const message = `the import ${JSON.stringify(name)} lies outside the model's folder, so it was not read`;
      if (model) imports[locationUri] = model;
      else
        diagnostics.push(
          diagnostic(
            "warning",
            "missing-import",
            message,
            { file: importer },
            "allow a wider folder with importRoot, or --import-root",
          ),
        );
    } catch (error) {
      if (error instanceof RulingError) diagnostics.push(error.diagnostic);
    }
  }

  // The map grows as it is walked, which reaches the imports of imports.
  for (const [importer, model] of found)
    for (const wanted of model.imports.filter(importsModel)) await findImport(wanted, importer);
  return { definitions, file, imports, diagnostics };
}

/** Loads a model from disk. Its imports are found by location or namespace, and never outside `importRoot`. */
export async function loadModelFile<Types extends ModelTypes = Untyped>(
  path: string | URL,
  options: FileOptions = {},
): Promise<Model<Types>> {
  const { definitions, imports, ...rest } = await readModelFile(path, options);
  return loadModel<Types>(definitions, { ...options, ...rest, imports: { ...imports, ...options.imports } });
}
