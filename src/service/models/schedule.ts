// Keeps scheduled activations sound while they wait, and writes them into the history once their time has come.
import { increment } from "../../store/database.ts";
import { modelsWithSchedules, type Scheduled } from "../../store/models.ts";
import { requireApprover } from "../access/approval.ts";
import { operator } from "../access/keyring.ts";
import { ServiceError } from "../errors.ts";
import { eventRows } from "../events.ts";
import type { Replica } from "../replica.ts";
import { isoTime } from "../schemas.ts";
import type { Gate } from "./gate.ts";
import { ModelChanges } from "./history.ts";
import { pinsOf } from "./registry.ts";

/** No call waits for this, since each replica answers by its clock. Any replica may do it, and only the first finds work. */
export async function recordDue(replica: Replica): Promise<void> {
  const now = Date.now();
  for (const { id, scheduled } of replica.models.models.values()) {
    if (!(scheduled[0]?.at <= now)) continue;
    const events = await replica.transact(async (transaction) => {
      const changes = new ModelChanges(transaction);
      await changes.lock(id);
      await replica.writer.appendWithin(transaction, { events: eventRows(changes.events, scheduled[0].by.id, null) });
      return changes.events;
    });
    for (const { type, data } of events) replica.log.info(data, type);
  }
}

/** Nothing runs at an activation's time, so a change to a model's tests is refused if a waiting version would fail them. */
export async function requireScheduledPass(changes: ModelChanges, gate: Gate, model: string): Promise<void> {
  for (const id of await modelsWithSchedules(changes.db)) {
    for (const { version, at } of (await changes.open(id)).scheduled) {
      if (id !== model && !pinsOf(version).some((pin) => pin.model === model)) continue;
      const outcome = `if they change so, and it is scheduled for ${isoTime(at)}; cancel that first`;
      await gate.require(changes.db, version, outcome);
    }
  }
}

/** Cancels each scheduled activation, of any model, for which `test` holds, and gives them. */
async function cancelWhere(
  changes: ModelChanges,
  by: Scheduled["by"],
  test: (scheduled: Scheduled) => boolean | Promise<boolean>,
): Promise<Scheduled[]> {
  const cancelled: Scheduled[] = [];
  for (const id of await modelsWithSchedules(changes.db)) {
    const state = await changes.open(id);
    const own: Scheduled[] = [];
    for (const each of state.scheduled) if (await test(each)) own.push(each);
    await changes.cancel(state, own, by);
    cancelled.push(...own);
  }
  return cancelled;
}

/** Once a second approver is required, what its own author has scheduled must not go live. */
export async function cancelUnapproved(changes: ModelChanges, by: Scheduled["by"]): Promise<void> {
  await cancelWhere(changes, by, (each) =>
    requireApprover(changes.db, { ...operator(each.by.id), person: each.person }, each.version).then(
      () => false,
      (error) => error instanceof ServiceError || Promise.reject(error),
    ),
  );
}

/** A key may be revoked because it has leaked, so nothing that it has scheduled may go live afterwards. */
export async function cancelScheduledBy(changes: ModelChanges, key: string, by: Scheduled["by"]): Promise<Scheduled[]> {
  // Scheduling takes this lock too, so it has either finished by now, or will see that its key is revoked.
  await changes.db.executeQuery(increment(changes.db, "models"));
  return cancelWhere(changes, by, (each) => each.by.id === key);
}
