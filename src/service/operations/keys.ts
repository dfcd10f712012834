// Operations on keys, and on the people who sign in.
import * as z from "zod";
import { listKeys, revokeKey } from "../../store/keys.ts";
import { listPeople } from "../../store/people.ts";
import type { KeyRow } from "../../store/tables.ts";
import { commonGrant } from "../access/grants.ts";
import { createKey, type Grant, type Key, keyOf } from "../access/keyring.ts";
import { ServiceError } from "../errors.ts";
import { ModelChanges } from "../models/history.ts";
import { cancelScheduledBy } from "../models/schedule.ts";
import { isoTime, label, modelId, pageSize, permission, time } from "../schemas.ts";
import { scheduledInfo, showScheduled } from "./models.ts";
import { command, query } from "./operation.ts";

const grant = z.object({
  permissions: z.array(permission),
  models: z.array(z.string()).nullable().describe("Null for every model."),
});

const key = z.object({
  id: z.string(),
  name: z.string(),
  ...grant.shape,
  expiresAt: time.nullable(),
  person: z.string().optional().describe("The id of the person who is calling, or who made the key."),
});

const storedKey = key.extend({ createdAt: time, revokedAt: time.nullable() });

export const keyRequest = z.strictObject({
  name: label().describe("Who or what holds the key."),
  permissions: z.array(permission).min(1).max(20),
  models: z.array(modelId).min(1).max(1000).optional().describe("The key then works for these models alone."),
  expiresIn: z.int().min(1).max(2e9).optional().describe("Seconds until the key stops working."),
});

export type KeyInfo = z.infer<typeof storedKey>;

export const authorOf = ({ id, name }: Key) => ({ id, name });

const showGrant = ({ permissions, models }: Grant) => ({
  permissions: [...permissions],
  models: models && [...models],
});

function show({ id, name, expires, person, ...granted }: Key): z.infer<typeof key> {
  const expiresAt = expires === null ? null : isoTime(expires);
  return { id, name, ...showGrant(granted), expiresAt, ...(person && { person }) };
}

export function showStored(row: KeyRow): KeyInfo {
  const revokedAt = row.revoked === null ? null : isoTime(row.revoked);
  return { ...show(keyOf(row)), createdAt: isoTime(row.time), revokedAt };
}

export const describeKey = query({
  name: "describe-key",
  description: "Tells which key or person is calling, and what they may do.",
  needs: [],
  route: { method: "GET", path: "/v1/me" },
  input: z.strictObject({}),
  output: key.extend({
    grants: z
      .array(grant)
      .optional()
      .describe("What each of a person's groups gives. `models` then lists those for which every permission holds."),
  }),
  read(_, { key }) {
    if (!key.grants) return show(key);
    return { ...show({ ...key, ...commonGrant(key.grants) }), grants: key.grants.map(showGrant) };
  },
});

export const listAllPeople = query({
  name: "list-people",
  description: "Lists the people who have signed in, with the ids under which the log and the history know them.",
  needs: ["read-log", "administer"],
  route: { method: "GET", path: "/v1/people" },
  input: z.strictObject({}),
  output: z.object({ people: z.array(z.object({ id: z.string(), name: z.string() })) }),
  read: async (_, { service }) => ({ people: await listPeople(service.database.reader) }),
});

export const listAllKeys = query({
  name: "list-keys",
  description: "Lists the stored keys that have not expired, without their secrets.",
  needs: ["administer"],
  route: { method: "GET", path: "/v1/keys" },
  input: z.strictObject({
    limit: pageSize.describe("Entries in a page. By default, all come in one."),
    after: label().optional().describe("An earlier nextCursor."),
  }),
  output: z.object({
    keys: z.array(storedKey),
    nextCursor: z.string().optional().describe("Absent on the last page."),
  }),
  async read({ limit, after = "" }, { service }) {
    const cursorOf = ({ time, id }: KeyRow): string => `${isoTime(time)}.${id}`;
    const rest = (await listKeys(service.database.reader)).filter((row) => cursorOf(row) > after);
    const page = rest.slice(0, limit);
    return { keys: page.map(showStored), nextCursor: page.length < rest.length ? cursorOf(page.at(-1)!) : undefined };
  },
});

export const createNewKey = command({
  name: "create-key",
  description: "Makes a key. Its secret is in this answer and nowhere else.",
  needs: ["administer"],
  // BEST would store the secret as the command's result, and MCP would show it to a language model.
  only: "rest",
  secret: true,
  route: { method: "POST", path: "/v1/keys" },
  input: keyRequest,
  output: storedKey.extend({ secret: z.string() }),
  produces: ["KeyCreated"],
  created: () => true,
  run: (request, call) => ({
    async transact(transaction) {
      const { row, secret } = await createKey(transaction, request, call.key);
      const data = { id: row.id, name: row.name, by: authorOf(call.key) };
      return { result: { ...showStored(row), secret }, publish: [{ type: "KeyCreated", data }] };
    },
  }),
});

function wayToRevoke(id: string): string {
  if (id.startsWith("rk_")) return "it looks like a secret, and GET /v1/me with that secret gives its id";
  return id === "admin" ? "RULING_ADMIN_KEY is withdrawn by a restart" : "list the keys to see their ids";
}

const revokedKey = storedKey.extend({
  cancelled: z
    .array(scheduledInfo.extend({ model: z.string() }))
    .describe("The activations that it had scheduled. Schedule again, with another key, those that are still wanted."),
});
export type RevokedKey = z.infer<typeof revokedKey>;

export const revokeOneKey = command({
  name: "revoke-key",
  description:
    "Revokes a key for good, and cancels the activations that it has scheduled. Every replica refuses it within a second.",
  needs: ["administer"],
  route: { method: "DELETE", path: "/v1/keys/{id}", id: "id" },
  input: z.strictObject({ id: label().describe("The key's id, not its secret.") }),
  output: revokedKey,
  produces: ["KeyRevoked", "ActivationCancelled"],
  impact: {
    categories: ["access", "irreversible"],
    confirmation: "required",
    warning: "Whatever uses the key stops working at once, and what it has scheduled will not go live.",
  },
  run: ({ id }, call) => ({
    async transact(transaction) {
      const row = await revokeKey(transaction, id);
      if (!row) throw new ServiceError("KEY_NOT_FOUND", `no stored key has this id; ${wayToRevoke(id)}`);
      const [changes, by] = [new ModelChanges(transaction), authorOf(call.key)];
      if (row.wasLive) changes.events.push({ type: "KeyRevoked", data: { id, name: row.name, by } });
      const cancelled = (await cancelScheduledBy(changes, id, by)).map((each) => ({
        model: each.version.model,
        ...showScheduled(each),
      }));
      return { result: { ...showStored(row), cancelled }, publish: changes.events };
    },
  }),
});
