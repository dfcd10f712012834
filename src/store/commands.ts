// Reads the commands that were accepted.
import type { CommandRow, Db } from "./tables.ts";

export type Claim = Pick<CommandRow, "key_id" | "id" | "owns" | "hash">;

/** The commands that stand in the way of a new one: that with its id, and that which owns its correlation. */
export function findClaims(db: Db, key: string, id: string, correlation: string): Promise<Claim[]> {
  const commands = db.selectFrom("commands").select(["key_id", "id", "owns", "hash"]);
  return commands
    .where("key_id", "=", key)
    .where("id", "=", id)
    .unionAll(commands.where("owns", "=", correlation))
    .execute();
}

/** By its id, or the latest under a correlation. */
export async function readCommand(
  db: Db,
  key: string,
  { id, correlation }: { id?: string; correlation?: string },
): Promise<CommandRow | undefined> {
  const commands = db.selectFrom("commands").selectAll();
  const query =
    id === undefined
      ? commands.where("correlation", "=", correlation!).orderBy("accepted", "desc").limit(1)
      : commands.where("key_id", "=", key).where("id", "=", id);
  const command = await query.executeTakeFirst();
  return command?.key_id === key ? command : undefined;
}
