// Hands out the parts of jobs: from memory on SQLite, and through pg-boss to every replica on PostgreSQL.
import { CompiledQuery } from "kysely";
import { Conflict, type Database } from "./database.ts";
import { listParts, type PartId } from "./jobs.ts";
import type { Db } from "./tables.ts";

export interface Ticket extends PartId {
  /** Without this call the part is handed out again, here or on another replica. */
  done(): Promise<void>;
  /** Gives the part back at once. */
  release(): Promise<void>;
}

export interface Queue {
  /** Within the transaction that stores the job. A part that is out for `seconds` is taken to be lost. */
  add(transaction: Db, parts: readonly PartId[], seconds: number): Promise<void>;
  take(): Promise<Ticket | undefined>;
  close(): Promise<void>;
}

/** The table of parts is the queue: after a restart, whatever is in it is handed out again. */
function localQueue({ writer }: Database): Queue {
  let waiting: PartId[] = [];
  let stale = true;
  const seen = new Set<string>();
  const nameOf = ({ job, part }: PartId): string => `${job}/${part}`;
  return {
    async add() {
      stale = true;
    },
    async take() {
      if (stale) {
        stale = false;
        // Read through the writer, this waits for the transaction that added the parts.
        const stored = await listParts(writer).catch((error) => {
          stale = true;
          throw error;
        });
        const names = new Set(stored.map(nameOf));
        for (const name of seen) if (!names.has(name)) seen.delete(name);
        // Jobs take turns, so that a short one does not wait for a long one.
        waiting = stored.filter((part) => !seen.has(nameOf(part))).sort((a, b) => b.part - a.part);
      }
      const part = waiting.pop();
      if (!part) return undefined;
      seen.add(nameOf(part));
      async function release(): Promise<void> {
        seen.delete(nameOf(part!));
        stale = true;
      }
      return { ...part, done: async () => {}, release };
    },
    async close() {},
  };
}

const QUEUE = "parts";

async function sharedQueue(database: Database, onError: (error: Error) => void, tries = 3): Promise<Queue> {
  const { default: PgBoss } = await import("pg-boss");
  const on = (db: Db) => ({
    executeSql: async (text: string, values: unknown[] = []) => ({
      rows: (await db.executeQuery(CompiledQuery.raw(text, values))).rows,
    }),
  });
  const boss = new PgBoss({
    db: on(database.writer),
    schema: "ruling_jobs",
    schedule: false,
    maintenanceIntervalSeconds: 1,
    archiveCompletedAfterSeconds: 60,
    deleteAfterHours: 1,
  });
  boss.on("error", onError);
  try {
    await boss.start();
    await boss.createQueue(QUEUE);
  } catch (error) {
    await boss.stop({ graceful: false });
    // Replicas that start together race to make the queue's tables. The loser finds them made.
    if (error instanceof Conflict && tries > 1) return sharedQueue(database, onError, tries - 1);
    throw error;
  }
  return {
    async add(transaction, parts, expireInSeconds) {
      // An outage fails a part many times over, and must not use up its tries. Priority makes jobs take turns.
      const jobs = parts.map((data) => ({ name: QUEUE, data, expireInSeconds, retryLimit: 1e6, priority: -data.part }));
      await boss.insert(jobs, { db: on(transaction) });
    },
    async take() {
      const [job] = await boss.fetch<PartId>(QUEUE);
      return (
        job && {
          ...job.data,
          done: () => boss.complete(QUEUE, job.id),
          release: () => boss.fail(QUEUE, job.id),
        }
      );
    },
    close: () => boss.stop({ graceful: false }),
  };
}

export async function openQueue(database: Database, onError: (error: Error) => void): Promise<Queue> {
  return database.kind === "postgres" ? sharedQueue(database, onError) : localQueue(database);
}
