// The queue of jobs' parts. A replica leases a part and renews the lease while it works, so the parts of a replica that
// has died go to another.
import type { Database } from "./database.ts";
import type { PartId } from "./jobs.ts";

export const LEASE_MILLISECONDS = 8000;
/** The end of the lease on a part that must not be handed out again. */
export const FINISHED = Number.MAX_SAFE_INTEGER;

/** Leases up to `count` free parts. The lowest part numbers come first, so that a short job does not wait for a long one. */
export async function leaseParts({ reader, writer }: Database, count: number): Promise<PartId[]> {
  const now = Date.now();
  const free = await reader
    .selectFrom("parts")
    .leftJoin("leases", (join) => join.onRef("leases.job", "=", "parts.job").onRef("leases.part", "=", "parts.part"))
    .select(["parts.job", "parts.part"])
    .where((row) => row("expires", "is", null).or("expires", "<", now))
    .orderBy("parts.part")
    .orderBy("parts.job")
    .limit(count)
    .execute();
  if (free.length === 0) return [];
  // Of replicas that choose the same part, only the first finds its lease absent or expired.
  const expires = now + LEASE_MILLISECONDS;
  return writer
    .insertInto("leases")
    .values(free.map((id) => ({ ...id, expires })))
    .onConflict((taken) => taken.columns(["job", "part"]).doUpdateSet({ expires }).where("leases.expires", "<", now))
    .returning(["job", "part"])
    .execute();
}

export async function setLeases({ writer }: Database, parts: readonly PartId[], expires: number): Promise<void> {
  if (parts.length === 0) return;
  await writer
    .updateTable("leases")
    .set({ expires })
    .where((row) => row.or(parts.map((id) => row.and(id))))
    .where("expires", "!=", FINISHED)
    .execute();
}
