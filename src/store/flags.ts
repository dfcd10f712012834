// Settings that hold for every process on the database.
import type { Db, Flag } from "./tables.ts";

export async function hasFlag(db: Db, name: Flag): Promise<boolean> {
  return (await db.selectFrom("flags").select("name").where("name", "=", name).executeTakeFirst()) !== undefined;
}

/** Nothing is written if the flag has this value already. */
export async function setFlag(db: Db, name: Flag, isSet: boolean): Promise<void> {
  if ((await hasFlag(db, name)) === isSet) return;
  if (isSet)
    await db
      .insertInto("flags")
      .values({ name })
      .onConflict((set) => set.doNothing())
      .execute();
  else await db.deleteFrom("flags").where("name", "=", name).execute();
}

/** The inputs and fields that every process keeps out of the log. */
export async function readRedactions(db: Db): Promise<string[]> {
  const rows = await db.selectFrom("flags").select("name").orderBy("name").execute();
  return rows.flatMap(({ name }) => /^redact:(.*)/s.exec(name)?.[1] ?? []);
}
