// Reads the commands that were accepted.
import type { CommandRow, Db } from "./tables.ts";

export type Claim = Pick<CommandRow, "key_id" | "id" | "owns" | "hash">;

const MAX_LOOKUP_SIZE = 100;

/**
 * Gives the function that finds what may stand in the way of a new command: the one with its id, and the one that owns
 * its correlation. Calls within one turn of the event loop share a query, so the list may hold others too.
 */
export function claimFinder(db: Db): (key: string, id: string, correlation: string) => Promise<Claim[]> {
  const gathering = new Map<string, { ids: string[]; correlations: string[]; claims: Promise<Claim[]> }>();
  const commands = db.selectFrom("commands").select(["key_id", "id", "owns", "hash"]);

  async function look(key: string, ids: string[], correlations: string[]): Promise<Claim[]> {
    await new Promise(setImmediate);
    gathering.delete(key);
    const owners = commands.where("owns", "in", correlations);
    return commands.where("key_id", "=", key).where("id", "in", ids).unionAll(owners).execute();
  }

  return (key, id, correlation) => {
    let lookup = gathering.get(key);
    if (!lookup || lookup.ids.length === MAX_LOOKUP_SIZE) {
      const [ids, correlations]: string[][] = [[], []];
      lookup = { ids, correlations, claims: look(key, ids, correlations) };
      gathering.set(key, lookup);
    }
    lookup.ids.push(id);
    lookup.correlations.push(correlation);
    return lookup.claims;
  };
}

/** By its id, or the latest under a correlation. */
export async function readCommand(
  db: Db,
  key: string,
  { id, correlation }: { id?: string; correlation?: string },
): Promise<CommandRow | undefined> {
  const commands = db.selectFrom("commands").selectAll();
  if (id !== undefined) return commands.where("key_id", "=", key).where("id", "=", id).executeTakeFirst();
  const followers = commands.where("correlation", "=", correlation!).where("owns", "is", null);
  const command =
    (await followers.orderBy("accepted", "desc").limit(1).executeTakeFirst()) ??
    (await commands.where("owns", "=", correlation!).executeTakeFirst());
  return command?.key_id === key ? command : undefined;
}
