// Appends to the log in group commits: what arrives while the disk syncs one group shares the next sync.
import { CompiledQuery } from "kysely";
import { bulkInsertInto, type Database, increment, Unavailable } from "./database.ts";
import { trimHandles } from "./handles.ts";
import type { CommandRow, Db, EvaluationRow, EventRow, HandleRow, Tables, UnindexedRow } from "./tables.ts";

/** `outcome` is for the metrics, and is not stored: `answered`, `null`, or the code of the first error. */
export type NewEvaluation = EvaluationRow & { outcome: string };

/** Rows that are stored together or not at all. */
export interface Entry {
  commands?: CommandRow[];
  evaluations?: NewEvaluation[];
  trials?: Tables["trials"][];
  handles?: HandleRow[];
  events?: EventRow[];
}

interface Waiting {
  entry: Entry;
  resolve(): void;
  reject(error: unknown): void;
}

const TABLES = ["commands", "evaluations", "trials", "handles", "events"] as const;
/** A commit starts at the end of a turn of the event loop, or once this many wait, so that the disk works while the rest are read. */
const EARLY_GROUP = 24;
const MAX_GROUP_SIZE = 2000;
const MAX_WAITING = 50_000;
const MAX_QUEUE_ROW = { records: 1000, size: 2 ** 20 };

/** The rows that queue records for the index. Each lists many ids, so that a commit usually adds only one. */
export function queueRows<Row extends { id: string }>(
  records: readonly Row[],
  sizeOf: (row: Row) => number,
): UnindexedRow[] {
  const rows: UnindexedRow[] = [];
  let row: UnindexedRow | undefined;
  for (const record of records) {
    if (row && row.records < MAX_QUEUE_ROW.records && row.size < MAX_QUEUE_ROW.size) row.ids += `,${record.id}`;
    else {
      row = { first: record.id, records: 0, size: 0, ids: record.id };
      rows.push(row);
    }
    row.records++;
    row.size += sizeOf(record);
  }
  return rows;
}

export class Writer {
  /** How many records it has been given since it started. */
  records = 0;
  /** When the commit under way began, by `performance.now()`. */
  committingSince: number | undefined;
  /** Why the last commit failed, if it did. */
  private failure: Unavailable | undefined;
  private needsProbe = false;
  private readonly database: Database;
  private readonly onCommit: (seconds: number) => void;
  private readonly inserts = new Map<string, { columns: string[]; texts: string[] }>();
  private waiting: Waiting[] = [];
  private start = (): void => {};
  private flushing: Promise<void> | undefined;

  constructor(database: Database, onCommit: (seconds: number) => void) {
    this.database = database;
    this.onCommit = onCommit;
  }

  /** Resolves once the entry is on disk. */
  append(entry: Entry): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.waiting.length >= MAX_WAITING) throw new Unavailable("it cannot keep up with the writes");
      this.waiting.push({ entry, resolve, reject });
      this.flushing ??= this.flush();
      if (this.waiting.length === EARLY_GROUP) this.start();
    });
  }

  /** Adds the entry to a transaction, as its last step. */
  async appendWithin(transaction: Db, entry: Entry): Promise<void> {
    await this.database.atomically(this.statementsOf([entry]), transaction);
  }

  /**
   * The replica calls this periodically. It throws a commit's failure once, and from then on finds out by itself whether writes work
   * again. A full disk may still take its small write while it refuses every record.
   */
  async checkHealth(): Promise<void> {
    const { database, failure } = this;
    this.failure = undefined;
    this.needsProbe ||= failure !== undefined;
    if (failure) throw failure;
    if (this.needsProbe) await database.atomically([increment(database.writer, "probe")]);
    this.needsProbe = false;
  }

  async drain(): Promise<void> {
    await this.flushing;
  }

  private async flush(): Promise<void> {
    await new Promise<void>((resolve) => {
      this.start = resolve;
      setImmediate(resolve);
    });
    while (this.waiting.length > 0) await this.commit(this.waiting.splice(0, MAX_GROUP_SIZE));
    this.flushing = undefined;
    this.committingSince = undefined;
  }

  private async commit(group: Waiting[]): Promise<void> {
    const start = performance.now();
    this.committingSince = start;
    try {
      await this.database.atomically(this.statementsOf(group.map(({ entry }) => entry)));
    } catch (error) {
      if (error instanceof Unavailable) {
        this.failure = error;
        // The entries queued behind this group fail too, or each group would wait for the same timeout in turn.
        for (const { reject } of [...group, ...this.waiting.splice(0)]) reject(error);
      } else if (group.length === 1) group[0].reject(error);
      else {
        // Halving finds the entry at fault, which then fails alone.
        await this.commit(group.slice(0, group.length >> 1));
        await this.commit(group.slice(group.length >> 1));
      }
      return;
    }
    this.failure = undefined;
    this.onCommit((performance.now() - start) / 1000);
    const answer = (): void => {
      for (const { resolve } of group) resolve();
    };
    // The next group is sent first, so that it is synced while these are answered.
    if (this.waiting.length > 0) setImmediate(answer);
    else answer();
  }

  private statementsOf(entries: readonly Entry[]): CompiledQuery[] {
    const statements: CompiledQuery[] = [];
    const most = this.database.kind === "sqlite" ? 32 : 200;
    const insert = (table: keyof Tables, rows: object[]): void => {
      for (let start = 0; start < rows.length; start += most)
        statements.push(this.insert(table, rows.slice(start, start + most)));
    };
    for (const table of TABLES) {
      const rows: object[] = [];
      for (const entry of entries) if (entry[table]) for (const row of entry[table]) rows.push(row);
      // Events are numbered under this lock, so in the order of their commits, and a reader never passes one by.
      if (table === "events" && rows.length > 0) statements.push(increment(this.database.writer, "events"));
      insert(table, rows);
      if (table !== "evaluations") continue;
      insert(
        "unindexed",
        queueRows(rows as EvaluationRow[], ({ record }) => record.length),
      );
      this.records += rows.length;
    }
    for (const { handles } of entries)
      if (handles?.length) statements.push(trimHandles(this.database.writer, handles[0].key_id));
    return statements;
  }

  /** Building a statement costs more than running it, so its text is kept for each number of rows. */
  private insert(table: keyof Tables, rows: object[]): CompiledQuery {
    if (!this.inserts.has(table))
      this.inserts.set(table, { columns: Object.keys(rows[0]).filter((name) => name !== "outcome"), texts: [] });
    const { columns, texts } = this.inserts.get(table)!;
    texts[rows.length] ??= bulkInsertInto(this.database, table)
      .values(rows.map(() => Object.fromEntries(columns.map((column) => [column, ""]))) as never)
      .compile().sql;
    const parameters: unknown[] = [];
    for (const row of rows) for (const column of columns) parameters.push(row[column as keyof object]);
    return CompiledQuery.raw(texts[rows.length], parameters);
  }
}
