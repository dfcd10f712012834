// Decides when a file's version goes live, so that no restart undoes what people or other replicas have done since.
import { randomUUID } from "node:crypto";
import { holdFiles, isHeld, releaseFiles } from "../../../store/held-files.ts";
import { everActive, type ModelState, readModels, setFileVersion } from "../../../store/models.ts";
import type { Db } from "../../../store/tables.ts";
import { operator } from "../../access/keyring.ts";
import type { ServiceEvent } from "../../events.ts";
import { findVersion } from "../../models/registry.ts";
import { activate, lockModel } from "../../operations/activation.ts";
import { transact } from "../../operations/commit.ts";
import type { Service } from "../../service.ts";

const RENEWAL_MILLISECONDS = 2000;
/** A replica that has been silent for this long is taken to have stopped. */
const HOLD_MILLISECONDS = 10_000;
/** An older file waits this long, so that a replica which only restarts with the newer one is back in time. */
const GRACE_MILLISECONDS = 8000;

/** Whether the version is a return to an older file, while a running replica has the newer one. */
async function isSuperseded(db: Db, { id, fromFile }: ModelState, number: number): Promise<boolean> {
  return (
    fromFile !== null && number < fromFile && (await isHeld(db, id, fromFile)) && (await everActive(db, id)).has(number)
  );
}

export class Rollout {
  private readonly service: Service;
  private readonly replica = randomUUID();
  /** By model, the version of this replica's file. */
  private readonly held = new Map<string, number>();
  /** The models whose older files wait, each with the time since when no replica has been seen to hold the newer one. */
  private readonly waiting = new Map<string, number | undefined>();
  private renewal = Promise.resolve();

  constructor(service: Service) {
    this.service = service;
    service.every(RENEWAL_MILLISECONDS, () => {
      this.renewal = this.renew().catch((error) => {
        // During an outage the other replicas cannot renew either.
        for (const model of this.waiting.keys()) this.waiting.set(model, undefined);
        service.report(error);
      });
      return this.renewal;
    });
  }

  /** Takes the versions of this replica's files, by model. Those that have changed go live together. */
  async offer(versions: ReadonlyMap<string, number>): Promise<void> {
    const changed = new Map([...versions].filter(([model, number]) => this.held.get(model) !== number));
    if (changed.size > 0) await this.putLive(changed);
  }

  async close(): Promise<void> {
    const isHolding = this.held.size > 0;
    this.held.clear();
    this.waiting.clear();
    await this.renewal;
    // Rows that cannot be deleted expire.
    if (isHolding) await releaseFiles(this.service.database.writer, this.replica).catch(() => {});
  }

  private async putLive(versions: ReadonlyMap<string, number>): Promise<void> {
    const { service } = this;
    const key = operator("file");
    const { result: superseded } = await transact({ service, key }, async (transaction) => {
      const publish: ServiceEvent[] = [];
      const result = new Set<string>();
      await holdFiles(transaction, this.replica, versions, Date.now() + HOLD_MILLISECONDS);
      for (const [model, number] of versions) {
        const state = (await lockModel(transaction, model))!;
        // An unchanged file leaves in place whatever has been activated since.
        if (state.fromFile === number) continue;
        if (await isSuperseded(transaction, state, number)) result.add(model);
        else {
          await setFileVersion(transaction, model, number);
          const done = await activate(transaction, key, state.active, await findVersion(transaction, model, number));
          publish.push(...(done.publish ?? []));
        }
      }
      return { result, publish };
    });
    for (const [model, number] of versions) {
      this.held.set(model, number);
      this.waiting.delete(model);
      if (!superseded.has(model)) continue;
      this.waiting.set(model, undefined);
      service.log.warn({ model, number }, "an older file waits until no running replica has the newer one");
    }
  }

  private async renew(): Promise<void> {
    const { reader, writer } = this.service.database;
    await holdFiles(writer, this.replica, this.held, Date.now() + HOLD_MILLISECONDS);
    const due = new Map<string, number>();
    for (const [model, since = Date.now()] of this.waiting) {
      const number = this.held.get(model)!;
      const [state] = await readModels(reader, { id: model });
      if (!state || state.fromFile === number) this.waiting.delete(model);
      else if (await isSuperseded(reader, state, number)) this.waiting.set(model, undefined);
      else if (Date.now() - since < GRACE_MILLISECONDS) this.waiting.set(model, since);
      else due.set(model, number);
    }
    if (due.size > 0 && this.held.size > 0) await this.putLive(due);
  }
}
