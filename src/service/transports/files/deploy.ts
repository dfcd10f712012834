// Stores model files as versions under their names, each after the files that it imports.

import { hash } from "node:crypto";
import { resolve } from "node:path";
import { hasErrors } from "../../../diagnostics/index.ts";
import { sourceText } from "../../../formats/source.ts";
import { RulingError } from "../../../index.ts";
import { type FileOptions, type ModelFiles, readBytes, readModelFile } from "../../../node.ts";
import { isSpreadsheetPath, isWorkbook } from "../../../rows/file-types.ts";
import { findVersions } from "../../../store/models.ts";
import { operator } from "../../access/keyring.ts";
import { idOfFile, inheritedTableName } from "../../models/names.ts";
import { prepare, type Upload } from "../../models/uploads.ts";
import { perform } from "../../operations/commit.ts";
import { type Deployed, deployModel } from "../../operations/deploy.ts";
import { exampleOf } from "../../operations/models.ts";
import type { Service } from "../../service.ts";
import { asRulingError } from "../command-line.ts";
import { claimId } from "./folders.ts";

export type FileSettings = Pick<FileOptions, "importRoot" | "encoding">;
export type DeployedFile = Deployed & {
  file: string;
  /** True for a file that was deployed only because another imports it. */
  isImport: boolean;
  /** Finds inputs to try. */
  example(): Promise<Record<string, unknown>>;
};

/** A file as it was last deployed, with the digests of its content and of each file that it imports, by their paths. */
export interface Remembered {
  deployed: DeployedFile;
  digest: string;
  imports: Map<string, string | undefined>;
}

export interface DeployerOptions {
  /** Refuses a file that would change its model. */
  isReadOnly: boolean;
  /** May refuse a file that has been read. */
  check?(file: string): Promise<void>;
  /** By path, the files of earlier runs. One that has not changed since is not compiled and stored again. */
  memory?: Map<string, Remembered>;
}

const digestOf = (bytes: Uint8Array): string => hash("sha256", bytes);

/** One run over some files. */
export class Deployer {
  readonly deployed = new Map<string, DeployedFile>();
  /** The files by the ids that they take. */
  private readonly seen = new Map<string, string>();
  private readonly service: Service;
  private readonly settings: FileOptions;
  private readonly options: DeployerOptions;
  /** By path, the digests of the files that this run has read. */
  private readonly digests = new Map<string, string>();

  constructor(service: Service, settings: FileSettings, options: DeployerOptions) {
    this.options = options;
    this.service = service;
    this.settings = { ...settings, limits: service.engineLimits };
  }

  async add(file: string, isImport = false): Promise<void> {
    const model = claimId(this.seen, file);
    if (model === undefined) return;
    // A file that fails is tried again for each model that imports it, so that those fail too.
    await this.store(file, model, isImport).catch((error) => {
      this.seen.delete(model);
      throw error;
    });
  }

  private async store(file: string, model: string, isImport: boolean): Promise<void> {
    const { isReadOnly, check, memory } = this.options;
    const bytes = await readBytes(file);
    const digest = digestOf(bytes);
    this.digests.set(resolve(file), digest);
    const earlier = memory?.get(resolve(file));
    if (earlier?.digest === digest && (await this.stillHolds(earlier))) {
      for (const path of earlier.imports.keys()) await this.add(path, true);
      await check?.(file);
      this.deployed.set(model, earlier.deployed);
      return;
    }

    const { definitions, imports, diagnostics } = await this.read(file, model);
    const paths = Object.keys(imports).reverse();
    const files = new Map<string, number>();
    for (const path of paths) {
      await this.add(path, true);
      const imported = this.deployed.get(idOfFile(path));
      if (imported) files.set(imported.model, imported.number);
    }
    const isSheet = isSpreadsheetPath(file) || isWorkbook(bytes);
    const source = isSheet
      ? (await import("../../../formats/dmn/write.ts")).writeDmn(definitions)
      : sourceText(bytes, { file, encoding: this.settings.encoding });
    await check?.(file);
    const { service } = this;
    const call = { service, key: operator("file") };
    const deployment: Upload = { model, source, files };
    if (isSheet)
      deployment.spreadsheet = {
        format: isWorkbook(bytes) ? "xlsx" : "csv",
        content: Buffer.from(bytes).toString("base64"),
      };
    const refuse = (cause: unknown) => Promise.reject(asRulingError(cause, { file }));
    if (isReadOnly) {
      const [{ bundle }] = await prepare(deployment, call).catch(refuse);
      const [stored] = await findVersions(service.database.reader, model, bundle.hash);
      const state = service.models.models.get(model);
      if (!stored || ![state?.active?.number, state?.fromFile].includes(stored.number)) {
        const hint = "leave the file out to use the models as they are, or give --allow-changes";
        throw new RulingError("usage", `the file would change "${model}" in a service's database`, { file }, hint);
      }
    }
    const result = (await perform(deployModel, deployment, call).catch(refuse)) as Deployed;
    const located = result.diagnostics.map((each) => ({
      ...each,
      location: { file, ...each.location },
    }));
    const example = async () => exampleOf(service, await service.models.numbered(model, result.number));
    const deployed = { ...result, file, isImport, example, diagnostics: [...(isSheet ? diagnostics : []), ...located] };
    this.deployed.set(model, deployed);
    const digests = new Map(paths.map((path) => [path, this.digests.get(resolve(path))]));
    memory?.set(resolve(file), { deployed, digest, imports: digests });
  }

  /** A file with errors is always read again, since an import that it lacked may have appeared. */
  private async stillHolds({ deployed, imports }: Remembered): Promise<boolean> {
    const latest = this.service.models.models.get(deployed.model)?.latest;
    if (!latest || latest.number < deployed.number || hasErrors(deployed.diagnostics)) return false;
    for (const [path, digest] of imports) {
      const present = this.digests.get(resolve(path)) ?? (await readBytes(path).then(digestOf, () => "unreadable"));
      if (present !== digest) return false;
    }
    return true;
  }

  private async read(file: string, model: string): Promise<ModelFiles> {
    const read = await readModelFile(file, this.settings);
    const { models } = this.service;
    const state = models.models.get(model);
    if (!state || !isSpreadsheetPath(file)) return read;
    const { description } = await models.numbered(model, (state.active ?? state.latest).number);
    const tableName = inheritedTableName(read.definitions, description.decisions);
    return tableName === undefined ? read : readModelFile(file, { ...this.settings, tableName });
  }
}
