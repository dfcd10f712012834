// Operations that choose the version that answers, now or at a set time, and the history of those choices.

import * as z from "zod";
import { readDeployments } from "../../store/deployments.ts";
import { newId } from "../../store/ids.ts";
import { isRevoked } from "../../store/keys.ts";
import {
  everActive,
  listActivations,
  type ModelState,
  readHashes,
  type Scheduled,
  setSchedule,
  type VersionSummary,
} from "../../store/models.ts";
import { requireApprover } from "../access/approval.ts";
import { holds } from "../access/grants.ts";
import { type Key, requireModel } from "../access/keyring.ts";
import { OWNERS } from "../access/permissions.ts";
import { ServiceError } from "../errors.ts";
import { Gate } from "../models/gate.ts";
import { changingModels, type ModelChanges, requireCurrent, requireSound, scheduleEvent } from "../models/history.ts";
import { findVersion, SPREAD_MILLISECONDS } from "../models/registry.ts";
import {
  author,
  expectedVersion,
  hash,
  instant,
  isoTime,
  label,
  modelId,
  pageSize,
  time,
  versionName,
} from "../schemas.ts";
import { authorOf } from "./keys.ts";
import { currentModel, numberCursor, scheduledInfo, showScheduled, waitingOf } from "./models.ts";
import { type Call, command, type Impact, query } from "./operation.ts";

const MAX_SCHEDULED = 100;
const MAX_AT_ONCE = 1000;

export const impact: Impact = {
  categories: ["compliance"],
  confirmation: "required",
  warning: "Live decisions change at once.",
};

export const note = label(1000).optional().describe("Why; it is kept in the history.");

const change = {
  expectedActive: expectedVersion.optional().describe('Refuse unless this version is the active one, or "none" is.'),
  note,
};

const activated = z.object({
  model: z.string(),
  version: hash,
  number: z.int(),
  previous: hash.nullable(),
  changed: z.boolean().describe("False if the version was active already, or scheduled for this time already."),
});

const summaryOf = ({ active }: ModelState, { model, hash: version, number }: VersionSummary) => ({
  model,
  version,
  number,
  previous: active?.hash ?? null,
});

/** Gives the activation that waits for this time, which is `wanted` unless the same was scheduled before. */
async function schedule(changes: ModelChanges, { id, scheduled }: ModelState, wanted: Scheduled): Promise<Scheduled> {
  const { at, version, by } = wanted;
  if (at <= Date.now()) {
    const message = `${isoTime(at)} has passed, as it is ${isoTime(Date.now())} here; leave out "at" to activate now`;
    throw new ServiceError("INVALID_DATA", message, { field: "at" });
  }
  // This replica may not have heard of the revocation yet, which has cancelled only what was scheduled before it.
  if (await isRevoked(changes.db, by.id)) throw new ServiceError("UNAUTHENTICATED", "the key has just been revoked");
  const other = scheduled.find((each) => each.at === at);
  if (other?.version.number === version.number) return other;
  if (other) {
    const message = `version ${other.version.number} is scheduled for ${isoTime(at)} already; cancel that first`;
    throw new ServiceError("SCHEDULE_CONFLICT", message, { model: id, activation: other.id });
  }
  if (scheduled.length >= MAX_SCHEDULED)
    throw new ServiceError("LIMIT_EXCEEDED", `a model has at most ${MAX_SCHEDULED} scheduled activations`);
  await setSchedule(changes.db, id, [...scheduled, wanted]);
  changes.events.push(scheduleEvent("ActivationScheduled", wanted, by));
  return wanted;
}

const activation = z.strictObject({
  model: modelId,
  version: versionName,
  at: instant.optional().describe("When it is to go live, with an offset. By default now."),
  ...change,
});

/** A draft that came by another engine's API may take decisions from other models once it is live. */
async function requireTakeover({ db }: ModelChanges, gate: Gate, key: Key, { model, number }: VersionSummary) {
  const rows = (await readDeployments(db, [model])).filter((row) => row.number === number);
  const others = new Set(rows.flatMap(({ supersedes }) => JSON.parse(supersedes) as string[]));
  if (others.size === 0 || (await everActive(db, model)).has(number)) return;
  const taker = `version ${number} of "${model}"`;
  for (const other of others) {
    if (!holds(key, ["activate"], other))
      throw new ServiceError(
        "FORBIDDEN",
        `${taker} takes decisions from another model, which this key may not activate`,
      );
    await gate.requireUntested(db, other, taker);
  }
}

/** The gate must be made outside the transaction, since it remembers its tests when that starts again. */
async function activate(
  changes: ModelChanges,
  gate: Gate,
  { key, correlation }: Call,
  { model, version, at, expectedActive, note }: z.infer<typeof activation>,
) {
  const by = authorOf(key);
  const state = await changes.open(model);
  const next = await findVersion(changes.db, model, version);
  const summary = summaryOf(state, next);
  requireCurrent("active", expectedActive, state.active);
  if (at === undefined && state.active?.number === next.number) return { ...summary, changed: false };
  await requireApprover(changes.db, key, next);
  requireSound(next);
  await gate.require(changes.db, next);
  await requireTakeover(changes, gate, key, next);
  if (at === undefined) {
    await changes.record(state, next, { kind: "activation", by, note });
    return { ...summary, changed: true };
  }
  const wanted = {
    id: newId(),
    at: Date.parse(at),
    version: next,
    note: note ?? null,
    by,
    person: key.person,
    correlation,
  };
  const waiting = await schedule(changes, state, wanted);
  return { ...summary, changed: waiting === wanted, scheduled: { id: waiting.id, at: isoTime(waiting.at) } };
}

/** All the tests are asked for first, so that the transaction starts again once, and not once for each version. */
export async function activateAll(
  changes: ModelChanges,
  gate: Gate,
  call: Call,
  wanted: readonly z.infer<typeof activation>[],
) {
  const versions: VersionSummary[] = [];
  for (const { model, version, at } of wanted) {
    const { active } = await changes.open(model);
    const next = await findVersion(changes.db, model, version);
    if (next.errors === 0 && (at !== undefined || active?.number !== next.number)) versions.push(next);
  }
  await gate.reports(changes.db, versions);
  const results = [];
  for (const each of wanted) results.push(await activate(changes, gate, call, each));
  return results;
}

const activatedOrScheduled = activated.extend({
  scheduled: z.object({ id: z.string(), at: time }).optional().describe("Present with `at`. The id cancels it."),
});

export const activateVersion = command({
  name: "activate-version",
  description:
    "Makes a stored version the one that answers, now or at a set time. It must pass the model's tests. Every replica follows within a second, or at that very time.",
  needs: ["activate"],
  route: { method: "POST", path: "/v1/models/{id}/activate", id: "model" },
  input: activation,
  output: activatedOrScheduled,
  produces: ["VersionActivated", "VersionStatusChanged", "ActivationScheduled", "ShadowStopped"],
  impact,
  async run(input, call) {
    await call.service.models.model(input.model, call.key);
    const gate = new Gate(call);
    return changingModels((changes) => activate(changes, gate, call, input));
  },
});

export const activateVersions = command({
  name: "activate-versions",
  description: "Activates a version of each of several models, all or none, now or at a set time.",
  needs: ["activate"],
  route: { method: "POST", path: "/v1/activations" },
  input: z.strictObject({
    versions: z
      .array(activation.pick({ model: true, version: true, expectedActive: true }))
      .min(1)
      .max(MAX_AT_ONCE)
      .refine((all) => new Set(all.map(({ model }) => model)).size === all.length, "a model is named twice")
      .describe("As activate-version takes them. They go live in this order, so an import comes before its importer."),
    at: activation.shape.at,
    note,
  }),
  output: z.object({ activations: z.array(activatedOrScheduled).describe("In the order of the versions.") }),
  produces: ["VersionActivated", "VersionStatusChanged", "ActivationScheduled", "ShadowStopped"],
  impact,
  async run({ versions, ...shared }, call) {
    for (const { model } of versions) requireModel(call.key, model);
    const gate = new Gate(call);
    const wanted = versions.map((each) => ({ ...each, ...shared }));
    return changingModels(async (changes) => ({ activations: await activateAll(changes, gate, call, wanted) }));
  },
});

export const rollBack = command({
  name: "roll-back",
  description:
    "Brings back the version that was active before the present one. Each further rollback goes one further. It runs no tests, and leaves scheduled activations in place.",
  needs: ["activate"],
  route: { method: "POST", path: "/v1/models/{id}/rollback", id: "model" },
  input: z.strictObject({ model: modelId, ...change }),
  output: activated,
  produces: ["VersionActivated", "VersionStatusChanged", "ShadowStopped"],
  impact,
  async run({ model, expectedActive, note }, { service, key }) {
    await service.models.model(model, key);
    return changingModels(async (changes) => {
      const state = await changes.open(model);
      requireCurrent("active", expectedActive, state.active);
      const [last] = await listActivations(changes.db, model, 1);
      if (!last?.returns_to)
        throw new ServiceError("NOTHING_TO_ROLL_BACK", `no earlier version of "${model}" was active`, { model });
      const [restores] = await listActivations(changes.db, model, 1, last.returns_to);
      const next = await findVersion(changes.db, model, restores.version);
      await changes.record(state, next, { kind: "rollback", by: authorOf(key), note, restores });
      return { ...summaryOf(state, next), changed: true };
    });
  },
});

export const listScheduled = query({
  name: "list-scheduled",
  description: "Lists the activations of a model that wait for their time, the soonest first.",
  needs: OWNERS,
  route: { method: "GET", path: "/v1/models/{id}/schedule", id: "model" },
  input: z.strictObject({ model: modelId }),
  output: z.object({ scheduled: z.array(scheduledInfo) }),
  read: async ({ model }, call) => ({ scheduled: waitingOf(await currentModel(model, call)) }),
});

export const cancelActivation = command({
  name: "cancel-activation",
  description: "Cancels a scheduled activation, up to a second before its time.",
  needs: ["activate"],
  route: { method: "DELETE", path: "/v1/models/{id}/schedule/{activation}", id: "model" },
  input: z.strictObject({ model: modelId, activation: label().describe("The id of the scheduled activation.") }),
  output: scheduledInfo,
  produces: ["ActivationCancelled"],
  async run({ model, activation }, { service, key }) {
    await service.models.model(model, key);
    return changingModels(async (changes) => {
      const state = await changes.open(model);
      const found = state.scheduled.find(({ id }) => id === activation);
      if (!found) {
        const message = `"${model}" has no such scheduled activation; it may have taken place, or been cancelled`;
        throw new ServiceError("SCHEDULE_NOT_FOUND", message, { model, activation });
      }
      // A replica that heard of it too late would answer by a version that the history does not show.
      if (found.at < Date.now() + SPREAD_MILLISECONDS) {
        const message = "the activation is less than a second away, so it will take place; roll it back then";
        throw new ServiceError("SCHEDULE_CONFLICT", message, { model, activation });
      }
      await changes.cancel(state, [found], authorOf(key));
      return showScheduled(found);
    });
  },
});

export const listModelActivations = query({
  name: "list-activations",
  description: "Tells who activated which version and when, newest first.",
  needs: OWNERS,
  route: { method: "GET", path: "/v1/models/{id}/activations", id: "model" },
  input: z.strictObject({
    model: modelId,
    limit: pageSize,
    after: numberCursor,
  }),
  output: z.object({
    activations: z.array(
      z.object({
        kind: z.enum(["activation", "rollback", "retirement", "restoration"]),
        version: hash,
        number: z.int(),
        previous: hash.nullable(),
        note: z.string().nullable(),
        at: time,
        by: author,
      }),
    ),
    rollbackTo: hash.nullable().describe("The version that a rollback would bring back."),
    nextCursor: z.string().optional(),
  }),
  async read({ model, limit = 50, after }, { service, key }) {
    await currentModel(model, { service, key });
    const { reader } = service.database;
    const rows = await listActivations(reader, model, limit + 1, after === undefined ? undefined : Number(after));
    const [last] = await listActivations(reader, model, 1);
    const [restored] = last?.returns_to ? await listActivations(reader, model, 1, last.returns_to) : [];
    const numbers = [...rows, ...(restored ? [restored] : [])].flatMap((row) => [row.version, row.previous ?? 0]);
    const hashes = await readHashes(reader, model, numbers);
    return {
      activations: rows.slice(0, limit).map((row) => ({
        kind: row.kind,
        version: hashes.get(row.version),
        number: row.version,
        previous: hashes.get(row.previous) ?? null,
        note: row.note,
        at: isoTime(row.time),
        by: { id: row.key_id, name: row.key_name },
      })),
      rollbackTo: restored ? hashes.get(restored.version) : null,
      nextCursor: rows[limit]?.number.toString(),
    };
  },
});
