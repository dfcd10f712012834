// API keys. Only the hash of a secret is stored.
import { raise } from "./database.ts";
import type { Db, KeyRow } from "./tables.ts";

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

export async function insertKey(transaction: Db, key: KeyRow): Promise<void> {
  await transaction.executeQuery(raise(transaction, "keys"));
  await transaction.insertInto("keys").values(key).execute();
}

/** The key as it is now, if there is one. */
export async function revokeKey(transaction: Db, id: string): Promise<KeyRow | undefined> {
  await transaction.executeQuery(raise(transaction, "keys"));
  const revoked = Date.now();
  await transaction.updateTable("keys").set({ revoked }).where("id", "=", id).where("revoked", "is", null).execute();
  return transaction.selectFrom("keys").selectAll().where("id", "=", id).executeTakeFirst();
}
