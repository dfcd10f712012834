// One SQLite connection. It has a thread of its own, so that waiting for the disk holds up no request.
import { parentPort, workerData } from "node:worker_threads";
import Sqlite from "libsql";
import { LRUCache } from "lru-cache";

export interface Statement {
  sql: string;
  parameters: readonly unknown[];
}

/** `isOwn` asks for a transaction around the statements. */
export type Request = Statement | { statements: Statement[]; isOwn: boolean };
export type Reply = { rows: unknown[]; changes: number } | { error: { code: string; message: string } };

let connection: Sqlite.Database | undefined;

function open(): Sqlite.Database {
  const opened = new Sqlite(workerData as string);
  // With a log ten times the default length, a page that many commits touch is copied back a tenth as often.
  opened.exec(`pragma busy_timeout = 5000; pragma synchronous = full; pragma fullfsync = on; pragma cache_size = -16000;
    pragma wal_autocheckpoint = 10000; pragma journal_size_limit = 67108864`);
  return opened;
}

// A prepared statement takes memory in step with the length of its text.
const prepared = new LRUCache<string, { statement: Sqlite.Statement; reads: boolean }>({
  maxSize: 500_000,
  sizeCalculation: (_, sql) => sql.length + 500,
});

function run({ sql, parameters }: Statement): Reply {
  let entry = prepared.get(sql);
  if (!entry) {
    const statement = connection!.prepare(sql);
    entry = { statement, reads: statement.columns().length > 0 };
    prepared.set(sql, entry);
  }
  if (entry.reads) return { rows: entry.statement.all(parameters), changes: 0 };
  return { rows: [], changes: entry.statement.run(parameters).changes };
}

function answer(request: Request): Reply {
  connection ??= open();
  // SQLite rolls back by itself when the disk is full, and then refuses to be asked to.
  if ("sql" in request)
    return request.sql === "rollback" && !connection.inTransaction ? { rows: [], changes: 0 } : run(request);
  const { statements, isOwn } = request;
  if (isOwn) connection.exec("begin immediate");
  try {
    for (const statement of statements) run(statement);
    if (isOwn) connection.exec("commit");
  } finally {
    if (isOwn && connection.inTransaction) connection.exec("rollback");
  }
  return { rows: [], changes: 0 };
}

parentPort!.on("message", (request: Request) => {
  try {
    parentPort!.postMessage(answer(request));
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    prepared.clear();
    parentPort!.postMessage({ error: { code: connection ? code : "SQLITE_CANTOPEN", message } });
  }
});
