// Reads the files of one deployment, and links each to those that it imports.
import { hash as digest } from "node:crypto";
import { type Diagnostic, RulingError } from "../../diagnostics/index.ts";
import type { DialectName } from "../../index.ts";
import { importPaths, mayBeImport, normalPath } from "../../model/imports.ts";
import type { Import } from "../../model/index.ts";
import { type Key, requireModel } from "../access/keyring.ts";
import { asServiceError, ServiceError } from "../errors.ts";
import type { Service } from "../service.ts";
import type { Bundle } from "./bundle.ts";
import { spreadsheetFormatOf } from "./formats.ts";
import { pinImports } from "./imports.ts";
import { idOfFile } from "./names.ts";

/** A spreadsheet as it was given, in base64. Its version runs the DMN that it was read as, which no later reader changes. */
export interface Spreadsheet {
  format: "csv" | "xlsx";
  content: string;
}

export interface Upload {
  model: string;
  source: string;
  fileName?: string;
  dialect?: DialectName;
  /** The sources of imports, by their paths from the model's folder. */
  imports?: Record<string, string>;
  /** Present for a file: by model, the number of the version of each file that it imports. */
  files?: ReadonlyMap<string, number>;
  /** Present for a file that is a spreadsheet. `source` is then its DMN. */
  spreadsheet?: Spreadsheet;
  /** Present for an edit of a stored version: by model, the numbers of the versions that it imports and must keep. */
  pins?: ReadonlyMap<string, number>;
  /** What the edit reported. */
  warnings?: Diagnostic[];
}

export interface Uploader {
  service: Service;
  key: Key;
  isGone?(): boolean;
}

/** Sources are stored and given back as UTF-8, so a declaration of another encoding would be false. */
const asUtf8 = (source: string): string =>
  source
    .toWellFormed()
    .replace(/^\uFEFF/, "")
    .replace(/^(\s*<\?xml\s[^>]*encoding\s*=\s*["'])(?!utf-8["'])[\w.:-]+/i, "$1UTF-8");

/** With no imports and no dialect, this is the SHA-256 of the source itself. */
function bundleOf(source: string, imports: Bundle["imports"], dialect: DialectName | undefined): Bundle {
  const context =
    imports.length > 0 || dialect
      ? `\0${JSON.stringify([dialect, imports.map((each) => [each.key, each.model, each.version])])}`
      : "";
  return { hash: digest("sha256", source + context), source, imports, dialect };
}

/** A refusal names the file, since there may be several. */
const refusing = (file: string | undefined) => (error: unknown) => {
  const named =
    error instanceof RulingError && file !== undefined
      ? new RulingError(error.code, error.message, { file, ...error.location }, error.hint)
      : error;
  return Promise.reject(asServiceError(named, "INVALID_MODEL"));
};

const inspect = (bundle: Bundle, file: string | undefined, call: Uploader) =>
  call.service.workers.run("(deployments)", "inspect", bundle, call).catch(refusing(file));

async function asText(
  { model, source, fileName, files, spreadsheet }: Upload,
  call: Uploader,
): Promise<{ text: string; spreadsheet?: Spreadsheet; warnings: Diagnostic[] }> {
  const format = files ? undefined : spreadsheetFormatOf(source, fileName);
  if (!format) return { text: asUtf8(source), spreadsheet, warnings: [] };
  const { models, workers } = call.service;
  await models.refresh();
  const state = models.models.get(model);
  const earlier = state
    ? (await models.numbered(model, (state.active ?? state.latest).number)).description.decisions
    : [];
  const request = { source, isBase64: format === "xlsx", file: fileName ?? `${model}.${format}`, earlier };
  const { dmn, diagnostics } = await workers
    .run("(deployments)", "spreadsheet", request, call)
    .catch(refusing(fileName));
  const content = format === "xlsx" ? source : Buffer.from(source).toString("base64");
  return { text: asUtf8(dmn), spreadsheet: { format, content }, warnings: diagnostics };
}

async function readAlone(upload: Upload, call: Uploader) {
  const { text, ...read } = await asText(upload, call);
  const bundle = bundleOf(text, [], upload.dialect ?? call.service.options.dialect);
  const { model, fileName } = upload;
  const warnings = [...(upload.warnings ?? []), ...read.warnings];
  return { ...(await inspect(bundle, fileName, call)), ...read, warnings, bundle, model, fileName };
}

export type Prepared = Awaited<ReturnType<typeof readAlone>>;

const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** By its path; else by its file's name alone, which is all that a form sends; else by its namespace. */
function findAmong(supplied: readonly Prepared[], wanted: Import, importer: string): Prepared | undefined {
  const paths = importPaths(wanted, importer);
  const possible = supplied.filter(({ namespace }) => mayBeImport(wanted, { namespace: namespace ?? undefined }));
  return [
    possible.filter(({ fileName }) => paths.includes(fileName!)),
    possible.filter(({ fileName }) => paths.map(nameOf).includes(fileName!)),
    possible.filter(({ namespace }) => namespace === wanted.namespace),
  ].find(({ length }) => length === 1)?.[0];
}

function uploadsOfImports({ model, imports = {}, dialect }: Upload, key: Key): Upload[] {
  const taken = new Map([[model, "the model itself"]]);
  return Object.entries(imports).map(([path, source]) => {
    const id = idOfFile(path);
    requireModel(key, id);
    if (taken.has(id))
      throw new ServiceError(
        "INVALID_MODEL",
        `${path} and ${taken.get(id)} would both be the model "${id}"; rename one`,
      );
    taken.set(id, path);
    return { model: id, source, fileName: normalPath(path), dialect };
  });
}

/** Gives what is to be stored: each file after those that it imports, and so the model itself last. */
export async function prepare(upload: Upload, call: Uploader): Promise<Prepared[]> {
  const others = uploadsOfImports(upload, call.key);
  const root = await readAlone(upload, call);
  const supplied: Prepared[] = [];
  for (const each of others) supplied.push(await readAlone(each, call));
  const started = new Set<Prepared>();
  const linked = new Map<Prepared, Prepared>();

  async function link(own: Prepared): Promise<void> {
    started.add(own);
    const arriving = new Map<Import, Prepared>();
    for (const wanted of own.wanted) {
      const found = findAmong(supplied, wanted, own === root ? "" : own.fileName!);
      if (found && !started.has(found)) await link(found);
      // In a circle of imports, the one that closes it stays missing.
      if (found && linked.has(found)) arriving.set(wanted, linked.get(found)!);
    }
    if (own.wanted.length === 0) return void linked.set(own, own);
    const { imports, conflicts } = await pinImports(
      own.model,
      own.wanted,
      call.service.models,
      call.key,
      upload.files ?? upload.pins,
      arriving,
    );
    const bundle = bundleOf(own.bundle.source, imports, own.bundle.dialect);
    const whole = imports.length > 0 ? await inspect(bundle, own.fileName, call) : own;
    const hint = "send it with this model, or deploy it first and then this model again";
    const hinted = whole.diagnostics.map(
      (each): Diagnostic => (each.code === "missing-import" && !upload.files ? { ...each, hint } : each),
    );
    linked.set(own, {
      ...own,
      ...whole,
      bundle,
      diagnostics: [...conflicts, ...hinted],
      blocking: whole.blocking + conflicts.length,
    });
  }

  await link(root);
  const unused = supplied.find((each) => !linked.has(each));
  if (!unused) return [...linked.values()];
  const locations = root.wanted.map(({ locationUri, namespace }) => locationUri ?? namespace);
  const hint = locations.length > 0 ? `the model imports ${locations.join(", ")}` : "the model has no imports";
  throw new ServiceError("INVALID_MODEL", `nothing imports ${unused.fileName}; ${hint}`);
}
