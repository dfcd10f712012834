// What charts' references point at.
import { type CompiledQuery, sql } from "kysely";
import type { Db, HandleRow } from "./tables.ts";

/** How much is kept for each key and each kind of reference. */
const KEPT = { entries: 1000, bytes: 128 * 2 ** 20 };

export function readHandle(db: Db, ref: string, key: string): Promise<HandleRow | undefined> {
  return db.selectFrom("handles").selectAll().where("ref", "=", ref).where("key_id", "=", key).executeTakeFirst();
}

/** Drops the oldest of a key's references, as far as they pass what is kept. */
export function trimHandles(db: Db, key: string): CompiledQuery {
  const newestFirst = sql`over (partition by kind order by ref desc)`;
  const ranked = db
    .selectFrom("handles")
    .select([
      "ref",
      sql<number>`row_number() ${newestFirst}`.as("entries"),
      sql<number>`sum(size) ${newestFirst}`.as("bytes"),
    ])
    .where("key_id", "=", key);
  const past = db
    .selectFrom(ranked.as("ranked"))
    .select("ref")
    .where((row) => row("entries", ">", KEPT.entries).or("bytes", ">", KEPT.bytes));
  return db.deleteFrom("handles").where("ref", "in", past).compile();
}
