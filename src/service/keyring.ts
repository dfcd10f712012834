// Who is calling, and what they may do. Keys are checked in memory, and read again whenever a replica changes one.
import { hash, randomBytes } from "node:crypto";
import type { Database } from "../store/database.ts";
import { insertKey, listKeys } from "../store/keys.ts";
import type { Db, KeyRow } from "../store/tables.ts";
import { ServiceError } from "./errors.ts";
import { shared } from "./fresh.ts";
import { PERMISSIONS, type Permission } from "./permissions.ts";

export interface Key {
  id: string;
  name: string;
  permissions: readonly Permission[];
  /** Null for every model. */
  models: readonly string[] | null;
  expires: number | null;
}

export interface KeyRequest {
  name: string;
  permissions: readonly Permission[];
  /** The key then works for these models alone. */
  models?: readonly string[];
  /** Seconds until it stops working. */
  expiresIn?: number;
}

/** Whoever runs the program: with the admin key, with files to deploy, or over standard input. */
export const operator = (id: string): Key => ({ id, name: id, permissions: PERMISSIONS, models: null, expires: null });

/** A secret holds 256 random bits, so a fast hash is as safe as a slow one. */
const hashOf = (secret: string): string => hash("sha256", secret, "base64url");

export function keyOf({ id, name, permissions, models, expires }: KeyRow): Key {
  return {
    id,
    name,
    permissions: JSON.parse(permissions),
    models: models === null ? null : JSON.parse(models),
    expires,
  };
}

export async function createKey(transaction: Db, request: KeyRequest): Promise<{ row: KeyRow; secret: string }> {
  const { name, permissions, models, expiresIn } = request;
  if (models && permissions.includes("administer")) {
    const message = "a key that may administer can make any other key, so it cannot be limited to models";
    throw new ServiceError("INVALID_DATA", message, { field: "models" });
  }
  const secret = `rk_${randomBytes(32).toString("base64url")}`;
  const time = Date.now();
  const row: KeyRow = {
    id: `key_${randomBytes(8).toString("hex")}`,
    hash: hashOf(secret),
    name,
    permissions: JSON.stringify(PERMISSIONS.filter((each) => permissions.includes(each))),
    models: models ? JSON.stringify([...new Set(models)]) : null,
    time,
    expires: expiresIn === undefined ? null : time + expiresIn * 1000,
    revoked: null,
  };
  await insertKey(transaction, row);
  return { row, secret };
}

export const mayUse = (key: Key, model: string): boolean => key.models === null || key.models.includes(model);

export function requireModel(key: Key, model: string): void {
  if (!mayUse(key, model))
    throw new ServiceError("FORBIDDEN", `this key is not for the model ${JSON.stringify(model)}`, { model });
}

export class Keyring {
  readonly refresh: () => Promise<void>;
  private byHash = new Map<string, Key>();
  private byId = new Map<string, Key>();

  constructor({ reader }: Database, adminKey: string | undefined) {
    const given = adminKey === undefined ? [] : [[hashOf(adminKey), operator("admin")] as const];
    this.refresh = shared(async () => {
      const live = (await listKeys(reader)).filter(({ revoked }) => revoked === null);
      this.byHash = new Map([...live.map((row) => [row.hash, keyOf(row)] as const), ...given]);
      this.byId = new Map([...this.byHash.values()].map((key) => [key.id, key]));
    });
  }

  find(secret: string): Key | undefined {
    const key = this.byHash.get(hashOf(secret));
    return key && !hasExpired(key) ? key : undefined;
  }

  isLive(key: Key): boolean {
    return this.byId.has(key.id) && !hasExpired(key);
  }
}

const hasExpired = ({ expires }: Key): boolean => expires !== null && expires <= Date.now();
