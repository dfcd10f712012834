// What the rest of the store needs of a database, and the two ways in which a statement may be refused.
import type { CompiledQuery, InsertQueryBuilder, InsertResult } from "kysely";
import type { Counter, Db, Tables } from "./tables.ts";

export interface Database {
  readonly kind: "sqlite" | "postgres";
  /** False where the data ends with the process. */
  readonly durable: boolean;
  /** For reads that must not hold up a write. */
  readonly reader: Db;
  readonly writer: Db;
  /** Runs the statements within a transaction of the writer, or else as one of their own, which ends on disk. */
  atomically(statements: readonly CompiledQuery[], transaction?: Db): Promise<void>;
  /** Where the database allows it, leaves no byte of any deleted row in its files. It reads them whole. */
  overwriteDeleted?(isStopped: () => boolean): Promise<void>;
  close(): Promise<void>;
}

/** The database cannot be reached, or cannot take a write. The same call may succeed later. */
export class Unavailable extends Error {
  override readonly name = "Unavailable";
  readonly full: boolean;

  constructor(message: string, full = false) {
    super(message);
    this.full = full;
  }
}

/** Another transaction wrote the same unique value first. */
export class Conflict extends Error {
  override readonly name = "Conflict";
}

/**
 * Starts an insert of many rows, for a transaction that is rolled back whole if it fails. SQLite would otherwise copy each
 * page that the statement changes, to be able to undo that statement alone.
 */
export function bulkInsertInto<Table extends keyof Tables>(
  { kind, writer }: Database,
  table: Table,
): InsertQueryBuilder<Tables, Table, InsertResult> {
  return kind === "sqlite" ? writer.insertInto(table).orFail() : writer.insertInto(table);
}

export function increment(db: Db, name: Counter, by = 1): CompiledQuery {
  return db
    .updateTable("counters")
    .set((row) => ({ value: row("value", "+", by) }))
    .where("name", "=", name)
    .compile();
}

/** The value for a row's `changed`, in a transaction that has incremented the counter. Such rows commit in the counter's order. */
export const stamp = (db: Db, name: Counter) => db.selectFrom("counters").select("value").where("name", "=", name);

export async function readCounters(db: Db): Promise<Record<Counter, number>> {
  const rows = await db.selectFrom("counters").selectAll().execute();
  return Object.fromEntries(rows.map(({ name, value }) => [name, value])) as Record<Counter, number>;
}
