// Long work in parts. A part may run twice, but only its first result counts, and a job ends once.
import { sql } from "kysely";
import type { Db, JobRow, PartRow, Status } from "./tables.ts";

export type PartId = Pick<PartRow, "job" | "part">;

export async function insertJob(transaction: Db, job: JobRow, inputs: readonly string[]): Promise<void> {
  await transaction.insertInto("jobs").values(job).execute();
  const parts = inputs.map((input, part) => ({ job: job.id, part, input, result: null }));
  for (let start = 0; start < parts.length; start += 500) {
    const some = parts.slice(start, start + 500);
    await transaction.insertInto("parts").values(some).execute();
  }
}

export function readJob(db: Db, id: string): Promise<JobRow | undefined> {
  return db.selectFrom("jobs").selectAll().where("id", "=", id).executeTakeFirst();
}

/** The id of the job that a command started, while the job is kept. */
export async function findJob(db: Db, key: string, command: string): Promise<string | undefined> {
  return (
    await db
      .selectFrom("jobs")
      .select("id")
      .where("key_id", "=", key)
      .where("command", "=", command)
      .orderBy("id", "desc")
      .executeTakeFirst()
  )?.id;
}

export function readPart(db: Db, { job, part }: PartId): Promise<PartRow | undefined> {
  return db.selectFrom("parts").selectAll().where("job", "=", job).where("part", "=", part).executeTakeFirst();
}

/** False if the part has a result already. */
export async function finishPart(transaction: Db, { job, part }: PartId, result: string): Promise<boolean> {
  const { numUpdatedRows } = await transaction
    .updateTable("parts")
    .set({ result, input: "" })
    .where("job", "=", job)
    .where("part", "=", part)
    .where("result", "is", null)
    .executeTakeFirst();
  return numUpdatedRows > 0n;
}

export async function countPartsLeft(db: Db, job: string): Promise<number> {
  const { left } = await db
    .selectFrom("parts")
    .select(({ fn }) => fn.countAll<number>().as("left"))
    .where("job", "=", job)
    .where("result", "is", null)
    .executeTakeFirstOrThrow();
  return left;
}

/** The bytes in the results so far. */
export async function sizeOfResults(db: Db, job: string): Promise<number> {
  const size = sql<number | null>`sum(octet_length(result))`.as("size");
  return (await db.selectFrom("parts").select(size).where("job", "=", job).executeTakeFirstOrThrow()).size ?? 0;
}

export async function readResults(db: Db, job: string): Promise<string[]> {
  const rows = await db.selectFrom("parts").select("result").where("job", "=", job).orderBy("part").execute();
  return rows.map(({ result }) => result!);
}

/** Ends the job, and the command that asked for it. False if it has ended already. */
export async function finishJob(transaction: Db, job: JobRow, status: Status, result: string): Promise<boolean> {
  const { numUpdatedRows } = await transaction
    .updateTable("jobs")
    .set({ status, result })
    .where("id", "=", job.id)
    .where("status", "=", "pending")
    .executeTakeFirst();
  if (numUpdatedRows === 0n) return false;
  await transaction.deleteFrom("parts").where("job", "=", job.id).execute();
  if (job.command !== null)
    await transaction
      .updateTable("commands")
      .set({ status, result })
      .where("key_id", "=", job.key_id)
      .where("id", "=", job.command)
      .execute();
  return true;
}
