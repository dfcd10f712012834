// API keys. Only the hash of a secret is stored.
import { increment, stamp } from "./database.ts";
import type { Db, KeyRow, Stamped } from "./tables.ts";

/** Oldest first, without those that have expired. */
export function listKeys(db: Db): Promise<KeyRow[]> {
  return db
    .selectFrom("keys")
    .selectAll()
    .where((row) => row.or([row("expires", "is", null), row("expires", ">", Date.now())]))
    .orderBy("time")
    .orderBy("id")
    .execute();
}

/** Those that were made or revoked after the change `since`, in the order of their changes. */
export function changedKeys(db: Db, since: number): Promise<(KeyRow & Stamped)[]> {
  return db.selectFrom("keys").selectAll().where("changed", ">", since).orderBy("changed").execute();
}

/** The person who made the key, if one did. */
export async function personBehind(db: Db, id: string): Promise<string | undefined> {
  return (await db.selectFrom("keys").select("person").where("id", "=", id).executeTakeFirst())?.person ?? undefined;
}

export async function isRevoked(db: Db, id: string): Promise<boolean> {
  const row = await db.selectFrom("keys").select("revoked").where("id", "=", id).executeTakeFirst();
  return row !== undefined && row.revoked !== null;
}

export async function insertKey(transaction: Db, key: KeyRow): Promise<void> {
  await transaction.executeQuery(increment(transaction, "keys"));
  await transaction
    .insertInto("keys")
    .values({ ...key, changed: stamp(transaction, "keys") })
    .execute();
}

/** The key as it is now, if there is one. */
export async function revokeKey(transaction: Db, id: string): Promise<(KeyRow & { wasLive: boolean }) | undefined> {
  await transaction.executeQuery(increment(transaction, "keys"));
  const row = await transaction.selectFrom("keys").selectAll().where("id", "=", id).executeTakeFirst();
  if (row?.revoked !== null) return row && { ...row, wasLive: false };
  const change = { revoked: Date.now(), changed: stamp(transaction, "keys") };
  await transaction.updateTable("keys").set(change).where("id", "=", id).execute();
  return { ...row, revoked: change.revoked, wasLive: true };
}
