// The models as this replica knows them. Versions never change, so only which one is active is ever read again.
import { LRUCache } from "lru-cache";
import { type Diagnostic, didYouMean } from "../diagnostics/index.ts";
import { type DialectName, parseJson } from "../index.ts";
import type { Database } from "../store/database.ts";
import { findVersions, type ModelState, readModels, readVersion, type VersionSummary } from "../store/models.ts";
import type { Db } from "../store/tables.ts";
import { type Bundle, type Pin, sizeOf } from "./bundle.ts";
import { ServiceError, withHint } from "./errors.ts";
import { shared } from "./fresh.ts";
import { type Key, mayUse } from "./keyring.ts";
import type { Description } from "./tasks/inspect.ts";

export interface Version {
  summary: VersionSummary;
  bundle: Bundle;
  description: Description & { diagnostics: Diagnostic[] };
}

/** A version's number, or its hash or the start of it. */
export type VersionName = string | number;

export async function findVersion(db: Db, model: string, name: VersionName): Promise<VersionSummary> {
  const found = await findVersions(db, model, /^\d{1,6}$/.test(String(name)) ? Number(name) : String(name));
  if (found.length === 1) return found[0];
  const message =
    found.length > 1
      ? `several versions of "${model}" begin with ${name}; give more of the hash`
      : `the model "${model}" has no version ${name}`;
  throw new ServiceError("VERSION_NOT_FOUND", message, { model, version: name });
}

export class Registry {
  readonly refresh: () => Promise<void>;
  models = new Map<string, ModelState>();
  private readonly db: Db;
  /** The active versions that were used. They stay loaded, however many others pass through the cache. */
  private readonly live = new Map<string, Version>();
  private readonly versions: LRUCache<string, Version, { model: string; number: number }>;
  private readonly names = new LRUCache<string, number>({ max: 1000 });

  constructor({ reader }: Database) {
    this.db = reader;
    this.refresh = shared(async () => {
      this.models = new Map((await readModels(reader)).map((model) => [model.id, model]));
      for (const [id, { summary }] of this.live)
        if (this.models.get(id)?.active?.number !== summary.number) this.live.delete(id);
    });
    this.versions = new LRUCache({
      max: 200,
      maxSize: 2 ** 26,
      sizeCalculation: ({ bundle }) => Math.min(sizeOf(bundle), 2 ** 24),
      ignoreFetchAbort: true,
      fetchMethod: (_key, _stale, { context }) => this.read(context.model, context.number),
    });
  }

  visibleTo(key: Key): ModelState[] {
    return [...this.models.values()].filter(({ id }) => mayUse(key, id));
  }

  /** Another replica may have just made the model, so a miss is checked against the database. */
  async model(id: string, key: Key): Promise<ModelState> {
    if (!this.models.get(id)?.active) await this.refresh();
    const model = this.models.get(id);
    if (model) return model;
    const known = this.visibleTo(key).map((each) => each.id);
    throw new ServiceError("MODEL_NOT_FOUND", withHint(`there is no model "${id}"`, didYouMean(id, known)), {
      model: id,
    });
  }

  /** The named version, or else the active one. It needs no promise where that is loaded already. */
  version(id: string, name: VersionName | undefined, key: Key): Version | Promise<Version> {
    return (name === undefined && this.live.get(id)) || this.resolve(id, name, key);
  }

  async numbered(model: string, number: number): Promise<Version> {
    const live = this.live.get(model);
    if (live?.summary.number === number) return live;
    return this.versions.forceFetch(`${model}/${number}`, { context: { model, number } });
  }

  private async resolve(id: string, name: VersionName | undefined, key: Key): Promise<Version> {
    const known = name === undefined ? undefined : this.names.get(`${id}/${name}`);
    if (known !== undefined) return this.numbered(id, known);
    const { active, latest } = await this.model(id, key);
    if (name !== undefined) {
      const { number } = await findVersion(this.db, id, name);
      this.names.set(`${id}/${name}`, number);
      return this.numbered(id, number);
    }
    if (!active) {
      const message = `the model "${id}" has no active version; activate one, or name one (the latest is ${latest.number})`;
      throw new ServiceError("NO_ACTIVE_VERSION", message, { model: id });
    }
    const version = await this.numbered(id, active.number);
    if (this.models.get(id)?.active?.number === active.number) this.live.set(id, version);
    return version;
  }

  private async read(model: string, number: number): Promise<Version> {
    const { source, imports: pins, description, dialect, ...summary } = await readVersion(this.db, model, number);
    const imports: Bundle["imports"] = [];
    for (const pin of JSON.parse(pins) as Pin[])
      imports.push({ ...pin, source: (await readVersion(this.db, pin.model, pin.number)).source });
    const bundle = { hash: summary.hash, source, imports, dialect: (dialect ?? undefined) as DialectName | undefined };
    return { summary, bundle, description: parseJson(description) as Version["description"] };
  }
}
