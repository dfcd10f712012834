// Opens the database that a path or URL names, and brings its tables up to date.
import { mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";
import { type Kysely, Migrator, sql } from "kysely";
import { RulingError } from "../diagnostics/index.ts";
import type { Database } from "./database.ts";
import { migrationsFor } from "./migrations.ts";
import { IN_MEMORY, openSqlite } from "./sqlite.ts";

const LEDGER = "ruling_migrations";

export const isPostgres = (location: string): boolean => /^postgres(?:ql)?:\/\//i.test(location);

/** The location without its password. */
export function describeLocation(location: string): string {
  return location.includes("://") ? location.replace(/\/\/.*@/, "//").replace(/\?.*/, "") : location;
}

export async function openDatabase(location: string): Promise<Database> {
  const place = { file: describeLocation(location) };
  if (location === "" || (location.includes("://") && !isPostgres(location)))
    throw new RulingError("usage", "a database is the path of a SQLite file, or a postgres:// URL", place);
  let database: Database | undefined;
  try {
    const postgres = isPostgres(location) ? await import("./postgres.ts") : undefined;
    if (!postgres && location !== IN_MEMORY) await createFile(location);
    database = postgres ? postgres.openPostgres(location) : openSqlite(location);
    await migrate(database, postgres?.SCHEMA, place);
    return database;
  } catch (error) {
    await database?.close();
    if (error instanceof RulingError) throw error;
    throw new RulingError("database-unavailable", `the database cannot be opened: ${(error as Error).message}`, place);
  }
}

/** The log holds people's data, so only the owner may read a new file. SQLite gives its side files the same mode. */
async function createFile(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  // An existing file is not opened: closing it would drop the locks that this process holds on it.
  await open(path, "wx", 0o600).then(
    (file) => file.close(),
    (error) => (error.code === "EEXIST" ? undefined : Promise.reject(error)),
  );
}

async function migrate({ kind, writer }: Database, schema: string | undefined, place: { file: string }): Promise<void> {
  const migrations = migrationsFor(kind);
  const tables = (await writer.introspection.getTables()).filter((table) => table.schema === schema);
  if (tables.some(({ name }) => name === LEDGER)) {
    const ledger = writer as unknown as Kysely<Record<typeof LEDGER, { name: string }>>;
    const applied = await ledger.selectFrom(LEDGER).select("name").execute();
    const newer = applied.find(({ name }) => !Object.hasOwn(migrations, name));
    if (newer) {
      const message = `the database is from a newer release of Ruling (it has migration ${newer.name})`;
      throw new RulingError("database-mismatch", message, place, "upgrade Ruling; the database was not changed");
    }
    if (applied.length === Object.keys(migrations).length) return;
  } else if (tables.length > 0) {
    const message = `the database belongs to another program (it has the table ${JSON.stringify(tables[0].name)})`;
    throw new RulingError("database-mismatch", message, place, "name a new file; this one was not changed");
  }
  if (kind === "sqlite") await sql`pragma journal_mode = wal`.execute(writer);
  const { error } = await new Migrator({
    db: writer,
    provider: { getMigrations: async () => migrations },
    migrationTableName: LEDGER,
    migrationLockTableName: `${LEDGER}_lock`,
    migrationTableSchema: schema,
  }).migrateToLatest();
  if (error) throw error;
}
