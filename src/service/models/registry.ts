// The models as this replica knows them. Versions never change, so only which one is active is ever read again.
import { LRUCache } from "lru-cache";
import { type Diagnostic, didYouMean } from "../../diagnostics/index.ts";
import { type DialectName, parseJson } from "../../index.ts";
import type { Database } from "../../store/database.ts";
import {
  everActive,
  findVersions,
  type ModelState,
  readModels,
  readVersion,
  type VersionSummary,
} from "../../store/models.ts";
import type { Db } from "../../store/tables.ts";
import { type Key, mayUse } from "../access/keyring.ts";
import { ServiceError, withHint } from "../errors.ts";
import { HEAP_BYTES } from "../settings.ts";
import { singleFlight } from "../single-flight.ts";
import { type Bundle, type Description, type Pin, sizeOf } from "./bundle.ts";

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

/** Loads a version, and estimates the bytes that it takes in memory. */
async function loadVersion(db: Db, model: string, number: number): Promise<{ version: Version; size: number }> {
  const { source, imports: pins, description, dialect, ...summary } = await readVersion(db, model, number);
  const imports: Bundle["imports"] = [];
  for (const pin of JSON.parse(pins) as Pin[])
    imports.push({ ...pin, source: (await readVersion(db, pin.model, pin.number)).source });
  const bundle = { hash: summary.hash, source, imports, dialect: (dialect ?? undefined) as DialectName | undefined };
  const version = { summary, bundle, description: parseJson(description) as Version["description"] };
  return { version, size: 1000 + sizeOf(bundle) + 4 * description.length };
}

export class Registry {
  readonly refresh: () => Promise<void>;
  models = new Map<string, ModelState>();
  private readonly db: Db;
  /** The last change to models that was read. */
  private seen = 0;
  private isInvalidated = false;
  private readonly versions: LRUCache<string, Version, { model: string; number: number }>;
  private readonly names = new LRUCache<string, number>({ max: 1000 });
  /** The versions that are known to have been active, which stays true. */
  private readonly released = new WeakSet<Version>();

  constructor({ reader }: Database) {
    this.db = reader;
    this.refresh = singleFlight(async () => {
      const { isInvalidated } = this;
      const changed = await readModels(reader, { since: isInvalidated ? 0 : this.seen });
      if (isInvalidated) Object.assign(this, { models: new Map(), seen: 0, isInvalidated: false });
      for (const model of changed) {
        this.models.set(model.id, model);
        this.seen = Math.max(this.seen, model.changed);
      }
    });
    const maxSize = Math.ceil(HEAP_BYTES / 16);
    this.versions = new LRUCache({
      maxSize,
      ignoreFetchAbort: true,
      async fetchMethod(_key, _stale, { context, options }) {
        const { version, size } = await loadVersion(reader, context.model, context.number);
        options.size = Math.min(size, maxSize >> 1);
        return version;
      },
    });
  }

  /** The next refresh reads everything again. */
  invalidate(): void {
    this.isInvalidated = true;
    this.versions.clear();
    this.names.clear();
  }

  /** In the order of their ids. */
  visibleTo(key: Key): ModelState[] {
    return [...this.models.values()].filter(({ id }) => mayUse(key, id)).sort((a, b) => (a.id < b.id ? -1 : 1));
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
    const number = name === undefined ? this.models.get(id)?.active?.number : this.names.get(`${id}/${name}`);
    if (number === undefined) return this.resolve(id, name, key);
    return this.versions.get(`${id}/${number}`) ?? this.numbered(id, number);
  }

  numbered(model: string, number: number): Promise<Version> {
    return this.versions.forceFetch(`${model}/${number}`, { context: { model, number } });
  }

  /** Whether the version has never been active. */
  async isDraft(version: Version): Promise<boolean> {
    const { model, number } = version.summary;
    if (!this.released.has(version) && (await everActive(this.db, model)).has(number)) this.released.add(version);
    return !this.released.has(version);
  }

  private async resolve(id: string, name: VersionName | undefined, key: Key): Promise<Version> {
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
    return this.numbered(id, active.number);
  }
}
