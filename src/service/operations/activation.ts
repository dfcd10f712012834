// Operations that choose the version that answers, and the history of those choices.

import * as z from "zod";
import { increment } from "../../store/database.ts";
import {
  insertActivation,
  listActivations,
  type ModelState,
  readHashes,
  readModels,
  type VersionSummary,
} from "../../store/models.ts";
import type { ActivationRow, Db } from "../../store/tables.ts";
import { requireApprover } from "../access/approval.ts";
import type { Key } from "../access/keyring.ts";
import { OWNERS } from "../access/permissions.ts";
import { ServiceError } from "../errors.ts";
import type { ServiceEvent } from "../events.ts";
import type { Done } from "../jobs/job.ts";
import { findVersion, type VersionName } from "../models/registry.ts";
import { author, expectedVersion, hash, isoTime, label, modelId, pageSize, time, versionName } from "../schemas.ts";
import { authorOf } from "./keys.ts";
import { command, type Impact, query } from "./operation.ts";

const impact: Impact = {
  categories: ["compliance"],
  confirmation: "required",
  warning: "Live decisions change at once.",
};

const change = {
  expectedActive: expectedVersion.optional().describe('Refuse unless this version is the active one, or "none" is.'),
  note: label(1000).optional().describe("Why; it is kept in the history."),
};

const activated = z.object({
  model: z.string(),
  version: hash,
  number: z.int(),
  previous: hash.nullable(),
  changed: z.boolean().describe("False if the version was active already."),
});

/** Takes the lock on models, and reads one under it. */
export async function lockModel(transaction: Db, id: string): Promise<ModelState | undefined> {
  await transaction.executeQuery(increment(transaction, "models"));
  return (await readModels(transaction, { id }))[0];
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

function statusChanged(version: VersionSummary | undefined, status: "active" | "retired"): ServiceEvent[] {
  if (!version?.correlation) return [];
  const { model, hash, number, key_id: key, correlation } = version;
  return [
    { type: "VersionStatusChanged", data: { model, version: hash, number, status }, under: { key, correlation } },
  ];
}

/** The caller holds the lock on models. `restores` is the earlier activation that a rollback goes back to. */
export async function activate(
  transaction: Db,
  key: Key,
  previous: VersionSummary | undefined,
  next: VersionSummary,
  { note, restores }: { note?: string; restores?: ActivationRow } = {},
): Promise<Done<z.infer<typeof activated>>> {
  const { model, hash: version, number } = next;
  const summary = { model, version, number, previous: previous?.hash ?? null };
  if (previous?.number === number && !restores) return { result: { ...summary, changed: false } };
  if (next.errors > 0) {
    const message = `version ${number} of "${model}" has load errors, so it cannot be activated; describe it to see them`;
    throw new ServiceError("VERSION_HAS_ERRORS", message, { model, version, errors: next.errors });
  }
  const [last] = await listActivations(transaction, model, 1);
  await insertActivation(transaction, {
    model,
    number: (last?.number ?? 0) + 1,
    version: number,
    previous: previous?.number ?? null,
    returns_to: restores ? restores.returns_to : (last?.number ?? null),
    kind: restores ? "rollback" : "activation",
    note: note ?? null,
    time: Date.now(),
    key_id: key.id,
    key_name: key.name,
  });
  const publish: ServiceEvent[] = [
    { type: "VersionActivated", data: { ...summary, rollback: restores !== undefined, by: authorOf(key) } },
    ...statusChanged(previous, "retired"),
    ...statusChanged(next, "active"),
  ];
  return { result: { ...summary, changed: true }, publish };
}

export const activateVersion = command({
  name: "activate-version",
  description: "Makes a stored version the one that answers. Every replica follows within a second.",
  needs: ["activate"],
  route: { method: "POST", path: "/v1/models/{id}/activate", id: "model" },
  input: z.strictObject({ model: modelId, version: versionName, ...change }),
  output: activated,
  produces: ["VersionActivated", "VersionStatusChanged"],
  impact,
  async run({ model, version, expectedActive, note }, call) {
    await call.service.models.model(model, call.key);
    return {
      async transact(transaction) {
        const { active } = (await lockModel(transaction, model))!;
        const next = await findVersion(transaction, model, version);
        requireCurrent("active", expectedActive, active);
        await requireApprover(transaction, call.key, next);
        return activate(transaction, call.key, active, next, { note });
      },
    };
  },
});

export const rollBack = command({
  name: "roll-back",
  description:
    "Brings back the version that was active before the present one. Each further rollback goes one further.",
  needs: ["activate"],
  route: { method: "POST", path: "/v1/models/{id}/rollback", id: "model" },
  input: z.strictObject({ model: modelId, ...change }),
  output: activated,
  produces: ["VersionActivated", "VersionStatusChanged"],
  impact,
  async run({ model, expectedActive, note }, { service, key }) {
    await service.models.model(model, key);
    return {
      async transact(transaction) {
        const { active } = (await lockModel(transaction, model))!;
        requireCurrent("active", expectedActive, active);
        const [last] = await listActivations(transaction, model, 1);
        if (!last?.returns_to)
          throw new ServiceError("NOTHING_TO_ROLL_BACK", `no earlier version of "${model}" was active`, { model });
        const [restores] = await listActivations(transaction, model, 1, last.returns_to);
        return activate(transaction, key, active, await findVersion(transaction, model, restores.version), {
          note,
          restores,
        });
      },
    };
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
    after: z
      .string()
      .regex(/^\d{1,9}$/, "expected an earlier nextCursor")
      .optional()
      .describe("An earlier nextCursor."),
  }),
  output: z.object({
    activations: z.array(
      z.object({
        kind: z.enum(["activation", "rollback"]),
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
    await service.models.model(model, key);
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
