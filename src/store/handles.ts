// Reads what a chart's reference points at.
import type { Db, HandleRow } from "./tables.ts";

export function readHandle(db: Db, ref: string, key: string): Promise<HandleRow | undefined> {
  return db.selectFrom("handles").selectAll().where("ref", "=", ref).where("key_id", "=", key).executeTakeFirst();
}
