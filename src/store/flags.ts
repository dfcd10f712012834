// Settings that hold for every process on the database.
import type { Db, Flag } from "./tables.ts";

export async function hasFlag(db: Db, name: Flag): Promise<boolean> {
  return (await db.selectFrom("flags").select("name").where("name", "=", name).executeTakeFirst()) !== undefined;
}

/** False if the flag had this value already, in which case nothing is written. */
export async function setFlag(db: Db, name: Flag, isSet: boolean): Promise<boolean> {
  if ((await hasFlag(db, name)) === isSet) return false;
  if (isSet)
    await db
      .insertInto("flags")
      .values({ name })
      .onConflict((set) => set.doNothing())
      .execute();
  else await db.deleteFrom("flags").where("name", "=", name).execute();
  return true;
}
