// Which version each running replica has as its file.
import type { Db } from "./tables.ts";

/** `versions` are by model. */
export async function holdFiles(
  db: Db,
  replica: string,
  versions: ReadonlyMap<string, number>,
  expires: number,
): Promise<void> {
  const rows = Array.from(versions, ([model, version]) => ({ replica, model, version, expires }));
  for (let start = 0; start < rows.length; start += 1000)
    await db
      .insertInto("held_files")
      .values(rows.slice(start, start + 1000))
      .onConflict((held) =>
        held.columns(["model", "replica"]).doUpdateSet(({ ref }) => ({ version: ref("excluded.version"), expires })),
      )
      .execute();
}

export async function releaseFiles(db: Db, replica: string): Promise<void> {
  await db.deleteFrom("held_files").where("replica", "=", replica).execute();
}

export async function isHeld(db: Db, model: string, version: number): Promise<boolean> {
  const holders = db
    .selectFrom("held_files")
    .select("replica")
    .where("model", "=", model)
    .where("version", "=", version);
  return (await holders.where("expires", ">", Date.now()).limit(1).executeTakeFirst()) !== undefined;
}
