// Which model answers to the names that other engines use: a decision's id, or a file's own id or name.
import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { addTo } from "../../analysis/groups.ts";
import { MODELS_PER_READ, readDeployments, readDescriptions } from "../../store/deployments.ts";
import { everActive, type ModelState, type VersionSummary } from "../../store/models.ts";
import type { DeploymentRow } from "../../store/tables.ts";
import { type Key, mayUse, operator } from "../access/keyring.ts";
import { asServiceError } from "../errors.ts";
import type { Description } from "../models/bundle.ts";
import type { Replica } from "../replica.ts";
import { HEAP_BYTES } from "../settings.ts";
import { singleFlight } from "../single-flight.ts";
import { type Definition, type Outline, SERIES_DIGITS } from "./outline.ts";

export const LANE = "(definitions)";
/** More decisions than a file within the limits can hold. */
export const SERIES_LENGTH = 1_000_000;
const OUTLINES_AT_ONCE = 4;

/** A decision's id; a file's own id or name; or the model's id in lower case. */
export type Kind = "decision" | "id" | "name" | "model";

/** A model, with the names of its active version, or of its latest where none is active. */
export interface Claimant {
  model: string;
  /** Differs after any change to the model. */
  stamp: string;
  isActive: boolean;
  summary: VersionSummary;
  decisions: string[];
  /** The file's own id. Of a version that 0.1 stored, it is known only once some caller has looked for a model by that. */
  id?: string;
  tenant: string | null;
  series: number;
  deployments: DeploymentRow[];
  /** The models whose names it took over, each with the id of the deployment that did so, which sorts by time. */
  supersedes: Map<string, string>;
  /** Of the active version. */
  definition?: Definition;
}

export const supersedes = (one: Claimant, other: Claimant): boolean =>
  (one.supersedes.get(other.model) ?? "") > (other.supersedes.get(one.model) ?? "");

/** Undefined unless one has superseded all the others. */
export const winnerOf = (claimants: readonly Claimant[]): Claimant | undefined =>
  claimants.find((one) => claimants.every((other) => other === one || supersedes(one, other)));

export const seriesOf = (model: string): number =>
  Number.parseInt(hash("sha256", model).slice(0, 12), 16) % (10 ** SERIES_DIGITS - SERIES_LENGTH);

/** A version that came by Ruling's own API counts as a deployment of its own. */
export function deploymentOf({ model, deployments }: Claimant, summary: VersionSummary): Definition["deployment"] {
  const made = {
    id: `${model}:${summary.number}`,
    name: model,
    source: null,
    resource: `${model}.dmn`,
    time: summary.time,
  };
  const { id, name, source, resource, time } = deployments.findLast(({ number }) => number === summary.number) ?? made;
  return { id, name, source, resource, time };
}

const stampOf = ({ changed, active, latest }: ModelState): string => `${changed}/${active?.hash}/${latest.hash}`;

const directories = new WeakMap<Replica, Directory>();

export class Directory {
  claimants = new Map<string, Claimant>();
  private readonly service: Replica;
  private names = new Map<string, Claimant[]>();
  private changes = 0;
  /** The count of changes at the start of the last reading. */
  private seen = -1;
  private hasIds = false;
  private readonly readModels = singleFlight(() => this.read());
  private readonly readIds = singleFlight(() => this.identify());
  private readonly outlines: LRUCache<string, Outline, VersionSummary>;

  /** It is made at the first call that needs it, so that a service which no such caller uses pays nothing. */
  static of(service: Replica): Directory {
    if (!directories.has(service)) directories.set(service, new Directory(service));
    return directories.get(service)!;
  }

  private constructor(service: Replica) {
    this.service = service;
    service.signals.on("models", () => this.changes++);
    const maxSize = Math.ceil(HEAP_BYTES / 32);
    this.outlines = new LRUCache({
      maxSize,
      ignoreFetchAbort: true,
      sizeCalculation: (outline) => Math.min(4 * JSON.stringify(outline).length, maxSize >> 1),
      async fetchMethod(_hash, _stale, { context: { model, number } }) {
        const { description, bundle } = await service.models.numbered(model, number);
        return description.outline ?? service.workers.run(LANE, "outline", bundle);
      },
    });
  }

  /** Whether a caller who looks by this kind of name can do without a refresh. */
  isCurrent(by: string): boolean {
    return this.seen === this.changes && (by !== "id" || this.hasIds);
  }

  /** Catches up with the database. It reads only the models that have changed. */
  async refresh(by?: string): Promise<void> {
    await this.service.models.refresh();
    await this.readModels();
    if (by === "id") await this.readIds();
  }

  /** Those that the key may use, active or not, in the order of their ids. */
  claiming(kind: Kind, name: string, key: Key): Claimant[] {
    return this.names.get(`${kind}:${name}`)?.filter(({ model }) => mayUse(key, model)) ?? [];
  }

  async definitionOf(claimant: Claimant, summary: VersionSummary): Promise<Definition> {
    const { model, tenant, series, isActive } = claimant;
    const { number, hash: version } = summary;
    const active = isActive && claimant.summary.number === number;
    if (active && claimant.definition) return claimant.definition;
    const outline = await this.outlines.forceFetch(version, { context: summary });
    const deployment = deploymentOf(claimant, summary);
    const definition = { model, number, version, active, tenant, series, deployment, outline };
    if (active) claimant.definition = definition;
    return definition;
  }

  private async read(): Promise<void> {
    const { changes } = this;
    const states = this.service.models.visibleTo(operator("directory"));
    const known = new Map(this.claimants);
    const changed = states.filter((state) => known.get(state.id)?.stamp !== stampOf(state));
    for (let at = 0; at < changed.length; at += MODELS_PER_READ)
      for (const each of await this.load(changed.slice(at, at + MODELS_PER_READ))) known.set(each.model, each);
    const all = states.map(({ id }) => known.get(id)!);
    if (changed.length > 0 || all.length !== this.claimants.size) this.index(all);
    this.seen = changes;
  }

  /** Reads from their sources the ids that no description holds. That is slow, so only the callers who need them wait. */
  private async identify(): Promise<void> {
    const lacking = [...this.claimants.values()].filter(({ id }) => id === undefined);
    await eachAtOnce(lacking, async (each) => {
      try {
        each.id = (await this.definitionOf(each, each.summary)).outline.id;
      } catch (cause) {
        // A version that no longer loads, as under lower limits, must not keep the others from being found.
        if (asServiceError(cause).status >= 500) throw cause;
        each.id = each.model;
      }
    });
    if (lacking.length > 0) this.index([...this.claimants.values()]);
  }

  private index(all: readonly Claimant[]): void {
    this.claimants = new Map(all.map((each) => [each.model, each]));
    this.names = new Map();
    this.hasIds = all.every(({ id }) => id !== undefined);
    for (const each of all) {
      for (const id of new Set(each.decisions)) addTo(this.names, `decision:${id}`, each);
      if (each.id !== undefined) addTo(this.names, `id:${each.id}`, each);
      addTo(this.names, `name:${each.summary.name}`, each);
      addTo(this.names, `model:${each.model.toLowerCase()}`, each);
    }
  }

  private async load(live: readonly ModelState[]): Promise<Claimant[]> {
    const { reader } = this.service.database;
    // A scheduled version becomes a state's active one with the clock, so the states are copied before anything is awaited.
    const states = live.map((state) => ({ ...state }));
    const summaries = states.map(({ active, latest }) => active ?? latest);
    const descriptions = await readDescriptions(reader, summaries);
    const rows = new Map<string, DeploymentRow[]>();
    const models = states.map(({ id }) => id);
    for (const row of await readDeployments(reader, models)) addTo(rows, row.model, row);
    const claimants: Claimant[] = [];
    for (const [at, state] of states.entries()) {
      const { id: model, active } = state;
      const deployments = rows.get(model) ?? [];
      // A deployment takes names over only once its version has gone live, and gives them back if that is rolled back.
      const taking = deployments.filter((row) => row.supersedes !== "[]" && row.number <= (active?.number ?? 0));
      const released = taking.length > 0 ? await everActive(reader, model) : undefined;
      const taken = taking
        .filter(({ number }) => released!.has(number))
        .flatMap(({ id, supersedes }) => (JSON.parse(supersedes) as string[]).map((other) => [other, id] as const));
      // A model that was deleted a moment ago has no description.
      const { decisions = [], outline } = JSON.parse(descriptions.get(model) ?? "{}") as Partial<Description>;
      if (outline) this.outlines.set(summaries[at].hash, outline);
      claimants.push({
        model,
        stamp: stampOf(state),
        isActive: active !== undefined,
        summary: summaries[at],
        decisions: decisions.map(({ id }) => id),
        id: outline?.id,
        tenant: deployments.at(-1)?.tenant ?? null,
        series: seriesOf(model),
        deployments,
        supersedes: new Map(taken),
      });
    }
    return claimants;
  }
}

/** Works on a few items at a time, so that a long list neither waits on one thread nor floods the queue for them. */
export async function eachAtOnce<Item>(items: readonly Item[], work: (item: Item) => Promise<void>): Promise<void> {
  const left = items.values();
  await Promise.all(
    Array.from({ length: OUTLINES_AT_ONCE }, async () => {
      for (const item of left) await work(item);
    }),
  );
}
