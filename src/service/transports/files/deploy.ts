// Deploys model files under their names, each after the files that it imports, and again when they change.
import { watch } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { sourceText } from "../../../formats/source.ts";
import { type Diagnostic, RulingError } from "../../../index.ts";
import { type FileOptions, readBytes, readModelFile } from "../../../node.ts";
import { isSpreadsheetPath } from "../../../rows/file-types.ts";
import { operator } from "../../access/keyring.ts";
import { asServiceError } from "../../errors.ts";
import { idOfFile } from "../../models/imports.ts";
import { perform } from "../../operations/commit.ts";
import { type Deployed, deployModel } from "../../operations/deploy.ts";
import { exampleOf } from "../../operations/models.ts";
import type { Service } from "../../service.ts";
import { singleFlight } from "../../single-flight.ts";
import { asRulingError } from "../command-line.ts";

export type FileSettings = Pick<FileOptions, "importRoot" | "encoding">;
export type DeployedFile = Deployed & {
  file: string;
  /** True for a file that was deployed only because another imports it. */
  isImport: boolean;
  /** Finds inputs to try. */
  example(): Promise<Record<string, unknown>>;
};

/** An editor saves in several steps. */
const SETTLE_MILLISECONDS = 100;
const RETRY_MILLISECONDS = 1000;

/** A folder stands for the DMN and VDJ files in it. Its other files may be data, so they count only when named. */
async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => /^[^.].*\.(?:dmn|vdj)$/i.test(name)).sort();
  if (names.length > 0) return names.map((name) => join(path, name));
  throw new RulingError(
    "file-error",
    "this folder holds no .dmn or .vdj file",
    { file: path },
    "name the model's file",
  );
}

class Deployer {
  readonly deployed = new Map<string, DeployedFile>();
  /** By the id that it takes. */
  readonly seen = new Map<string, string>();
  private readonly service: Service;
  private readonly settings: FileOptions;

  constructor(service: Service, settings: FileSettings) {
    this.service = service;
    this.settings = { ...settings, limits: service.engineLimits };
  }

  async add(file: string, isImport = false): Promise<void> {
    const model = idOfFile(file);
    const other = this.seen.get(model);
    if (other !== undefined && resolve(other) === resolve(file)) return;
    if (other !== undefined)
      throw new RulingError(
        "usage",
        `this file and ${other} would both be the model "${model}"`,
        { file },
        "rename one",
      );
    this.seen.set(model, file);

    const { definitions, imports, diagnostics } = await readModelFile(file, this.settings);
    const files = new Map<string, number>();
    for (const path of Object.keys(imports).reverse()) {
      await this.add(path, true);
      const imported = this.deployed.get(idOfFile(path));
      if (imported) files.set(imported.model, imported.number);
    }
    const isSheet = isSpreadsheetPath(file);
    const source = isSheet
      ? (await import("../../../formats/dmn/write.ts")).writeDmn(definitions)
      : sourceText(await readBytes(file), { file, encoding: this.settings.encoding });
    const { service } = this;
    const call = { service, key: operator("file") };
    const result = (await perform(deployModel, { model, source, files }, call).catch((cause) =>
      Promise.reject(asRulingError(cause, { file })),
    )) as Deployed;
    const located = (result.diagnostics as Diagnostic[]).map((each) => ({
      ...each,
      location: { file, ...each.location },
    }));
    const example = async () => exampleOf(service, await service.models.numbered(model, result.number));
    this.deployed.set(model, {
      ...result,
      file,
      isImport,
      example,
      diagnostics: [...(isSheet ? diagnostics : []), ...located] as never,
    });
  }
}

export async function deployFiles(
  service: Service,
  paths: readonly string[],
  settings: FileSettings,
): Promise<DeployedFile[]> {
  const deployer = new Deployer(service, settings);
  for (const path of paths) for (const file of await filesAt(path)) await deployer.add(file);
  return [...deployer.deployed.values()];
}

/** Folders are watched, since editors replace a file when they save it. Gives the function that stops. */
export function watchFiles(
  service: Service,
  paths: readonly string[],
  deployed: readonly DeployedFile[],
  settings: FileSettings,
): () => Promise<void> {
  const known = new Map(deployed.map(({ model, version }) => [model, version]));
  const faults = new Map<string, string>();
  let running = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;

  function reloadIn(milliseconds: number): void {
    clearTimeout(timer);
    if (isStopped) return;
    timer = setTimeout(() => {
      running = reload();
    }, milliseconds);
  }

  function warn(file: string, cause: unknown): void {
    const { message } = asServiceError(cause);
    if (faults.get(file) !== message) service.log.warn({ file, cause: message }, "a file was not deployed");
    faults.set(file, message);
    // No further change to the file may come to set it off again.
    if ((cause as RulingError).code === "database-unavailable") reloadIn(RETRY_MILLISECONDS);
  }

  const reload = singleFlight(async () => {
    const deployer = new Deployer(service, settings);
    for (const path of paths) {
      for (const file of await filesAt(path).catch((error) => warn(path, error) ?? []))
        await deployer.add(file).then(
          () => faults.delete(file),
          (error) => warn(file, error),
        );
    }
    for (const { model, version, file, errors, diagnostics } of deployer.deployed.values()) {
      if (errors > 0 && known.get(model) !== version)
        service.log.warn({ file, diagnostics }, "a file has errors, so it was stored as a draft");
      known.set(model, version);
    }
  });

  const folders = new Set(deployed.map(({ file }) => resolve(dirname(file))));
  const watchers = [...folders].map((folder) =>
    watch(folder, (_event, name) => {
      // The database may lie in the same folder, and changes with every evaluation.
      if (name && !/\.(?:dmn|vdj)$/i.test(name) && !deployed.some(({ file }) => resolve(file) === join(folder, name)))
        return;
      reloadIn(SETTLE_MILLISECONDS);
    }).on("error", (error) => warn(folder, error)),
  );
  return () => {
    isStopped = true;
    clearTimeout(timer);
    for (const watcher of watchers) watcher.close();
    return running;
  };
}
