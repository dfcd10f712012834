// Changes which version of a model answers, under the lock on models, and writes each change into its history.
import { increment } from "../../store/database.ts";
import {
  insertActivation,
  listActivations,
  type ModelState,
  readModel,
  type Scheduled,
  setSchedule,
  type VersionSummary,
} from "../../store/models.ts";
import { markStopped } from "../../store/shadows.ts";
import type { ActivationRow, Db } from "../../store/tables.ts";
import { ServiceError } from "../errors.ts";
import type { ServiceEvent } from "../events.ts";
import type { Done } from "../jobs/job.ts";
import { isoTime } from "../schemas.ts";
import { retiredError, type VersionName } from "./registry.ts";

type Author = Scheduled["by"];

interface Step {
  kind: ActivationRow["kind"];
  by: Author;
  note?: string | null;
  /** The time for which it was scheduled. */
  at?: number;
  /** The earlier activation that a rollback goes back to. */
  restores?: ActivationRow;
}

export function requireCurrent(role: string, expected: VersionName | undefined, actual?: VersionSummary): void {
  if (expected === undefined) return;
  const name = String(expected);
  const isNumber = /^\d{1,6}$/.test(name);
  if (actual ? (isNumber ? Number(name) === actual.number : actual.hash.startsWith(name)) : name === "none") return;
  const now = actual ? `${actual.number}, deployed by ${actual.key_name}` : "none";
  const message = `the ${role} version is ${now}, not ${name}; look at what changed, then try again`;
  throw new ServiceError("VERSION_CONFLICT", message, { [role]: actual?.hash ?? null });
}

export function requireSound({ model, hash: version, number, errors }: VersionSummary, use = "be activated"): void {
  if (errors === 0) return;
  const message = `version ${number} of "${model}" has load errors, so it cannot ${use}; describe it to see them`;
  throw new ServiceError("VERSION_HAS_ERRORS", message, { model, version, errors });
}

function statusChanged(version: VersionSummary | undefined, status: "active" | "retired"): ServiceEvent[] {
  if (!version?.correlation) return [];
  const { model, hash, number, key_id: key, correlation } = version;
  return [
    { type: "VersionStatusChanged", data: { model, version: hash, number, status }, under: { key, correlation } },
  ];
}

const ownerOf = ({ by, correlation }: Scheduled) => ({ key: by.id, correlation: correlation ?? null });

export function scheduleEvent(
  type: "ActivationScheduled" | "ActivationCancelled",
  scheduled: Scheduled,
  by: Author,
): ServiceEvent {
  const { id, at } = scheduled;
  const { model, hash: version, number } = scheduled.version;
  return { type, data: { model, version, number, id, at: isoTime(at), by }, alsoUnder: ownerOf(scheduled) };
}

/** One transaction's changes to models, with the events that tell of them. */
export class ModelChanges {
  readonly db: Db;
  readonly events: ServiceEvent[] = [];

  constructor(transaction: Db) {
    this.db = transaction;
  }

  /** Takes the lock on models, and reads one under it. The activations whose time has come enter its history first. */
  async lock(id: string): Promise<ModelState | undefined> {
    await this.db.executeQuery(increment(this.db, "models"));
    let state = await readModel(this.db, id);
    while (state && state.scheduled[0]?.at <= Date.now()) {
      const [due, ...later] = state.scheduled;
      const { version, at, note, by } = due;
      const published = this.events.length;
      await setSchedule(this.db, id, later);
      if (version.number !== state.active?.number)
        await this.record(state, version, { kind: "activation", by, note, at });
      // These events belong to whoever scheduled the activation, and not to the call that happens to find it due.
      for (const event of this.events.slice(published)) event.under ??= ownerOf(due);
      state = await readModel(this.db, id);
    }
    return state;
  }

  /** The same for a model that must be there, and unless `mayBeRetired` in use. */
  async open(id: string, mayBeRetired = false): Promise<ModelState> {
    const state = await this.lock(id);
    if (!state) throw new ServiceError("MODEL_NOT_FOUND", `there is no model "${id}"`, { model: id });
    if (state.retired !== null && !mayBeRetired) throw retiredError(state);
    return state;
  }

  /** Writes a step of the history. Whether the version may go live is for the caller to have settled. */
  async record(state: ModelState, next: VersionSummary, { kind, by, note, at, restores }: Step): Promise<void> {
    const { model, hash: version, number } = next;
    const { active: previous } = state;
    const [last] = await listActivations(this.db, model, 1);
    // A retirement and its restoration leave the way back as it was.
    const returnsTo = kind === "activation" ? last?.number : (restores ?? last).returns_to;
    await insertActivation(this.db, {
      model,
      number: (last?.number ?? 0) + 1,
      version: number,
      previous: previous?.number ?? null,
      returns_to: returnsTo ?? null,
      kind,
      note: note ?? null,
      // `asOf` needs the times in order, also where the replicas' clocks differ.
      time: Math.max(at ?? Date.now(), last?.time ?? 0),
      key_id: by.id,
      key_name: by.name,
    });
    const isLive = kind !== "retirement";
    const data = { model, version, number, previous: previous?.hash ?? null, rollback: kind === "rollback", by };
    if (isLive) this.events.push({ type: "VersionActivated", data });
    this.events.push(...statusChanged(previous, "retired"), ...statusChanged(isLive ? next : undefined, "active"));
    if (isLive && state.shadow?.number === number) await this.stopShadow(state, by);
  }

  async cancel({ id, scheduled }: ModelState, cancelled: readonly Scheduled[], by: Author): Promise<void> {
    if (cancelled.length === 0) return;
    const kept = scheduled.filter((each) => !cancelled.includes(each));
    await setSchedule(this.db, id, kept);
    this.events.push(...cancelled.map((each) => scheduleEvent("ActivationCancelled", each, by)));
  }

  async stopShadow({ id: model, shadow }: ModelState, by: Author): Promise<void> {
    if (!shadow) return;
    await markStopped(this.db, model, Date.now());
    this.events.push({ type: "ShadowStopped", data: { model, number: shadow.number, by } });
  }
}

/** The effect of a command that changes models. */
export const changingModels = <Result>(work: (changes: ModelChanges) => Promise<Result>) => ({
  async transact(transaction: Db): Promise<Done<Result>> {
    const changes = new ModelChanges(transaction);
    return { result: await work(changes), publish: changes.events };
  },
});
