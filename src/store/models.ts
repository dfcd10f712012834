// Models, their immutable versions, and the history of their activations.
import { stamp } from "./database.ts";
import type { ActivationRow, Db, Stamped, Tables, VersionRow } from "./tables.ts";

const SUMMARY = [
  "model",
  "number",
  "hash",
  "name",
  "namespace",
  "format",
  "errors",
  "time",
  "key_id",
  "key_name",
  "correlation",
] as const;

export type VersionSummary = Pick<VersionRow, (typeof SUMMARY)[number]>;

export interface ModelState extends Stamped {
  id: string;
  active: VersionSummary | undefined;
  latest: VersionSummary;
  fromFile: number | null;
}

/** One model, or those that changed after the change `since`. */
export async function readModels(db: Db, which: { id: string } | { since: number }): Promise<ModelState[]> {
  const withVersion = (role: "active" | "latest") =>
    db
      .selectFrom("models")
      .innerJoin("versions", (join) => join.onRef("model", "=", "id").onRef("number", "=", role))
      .select([...SUMMARY, "active", "latest", "from_file", "changed"])
      .where((row) => ("id" in which ? row("id", "=", which.id) : row("changed", ">", which.since)));
  const rows = await withVersion("latest")
    .unionAll(withVersion("active").whereRef("active", "!=", "latest"))
    .execute();
  const active = new Map(rows.filter((row) => row.number === row.active).map((row) => [row.model, row]));
  return rows
    .filter((row) => row.number === row.latest)
    .map((latest) => {
      const { model: id, from_file: fromFile, changed } = latest;
      return { id, active: active.get(id), latest, fromFile, changed };
    });
}

/** Newest first. */
export function listVersions(db: Db, model: string): Promise<VersionSummary[]> {
  return db.selectFrom("versions").select(SUMMARY).where("model", "=", model).orderBy("number", "desc").execute();
}

/** By its number, or by the start of its hash, which may fit several. */
export function findVersions(db: Db, model: string, wanted: number | string): Promise<VersionSummary[]> {
  const query = db.selectFrom("versions").select(SUMMARY).where("model", "=", model).limit(2);
  return (
    typeof wanted === "number"
      ? query.where("number", "=", wanted)
      : query.where("hash", ">=", wanted).where("hash", "<", `${wanted}g`)
  ).execute();
}

export function readVersion(db: Db, model: string, number: number): Promise<VersionRow> {
  return db
    .selectFrom("versions")
    .selectAll()
    .where("model", "=", model)
    .where("number", "=", number)
    .executeTakeFirstOrThrow();
}

/** Gives the version the next number, and makes it the latest. The caller holds the lock on models. */
export async function insertVersion(db: Db, version: Omit<VersionRow, "number">): Promise<VersionRow> {
  const { last } = await db
    .selectFrom("versions")
    .select(({ fn }) => fn.max<number | null>("number").as("last"))
    .where("model", "=", version.model)
    .executeTakeFirstOrThrow();
  const row = { ...version, number: (last ?? 0) + 1 };
  await db.insertInto("versions").values(row).execute();
  const change = { latest: row.number, changed: stamp(db, "models") };
  await db
    .insertInto("models")
    .values({ id: row.model, active: null, from_file: null, ...change })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(change))
    .execute();
  return row;
}

export async function insertSpreadsheet(db: Db, row: Tables["spreadsheets"]): Promise<void> {
  await db.insertInto("spreadsheets").values(row).execute();
}

/** Undefined for a version that came in another format. */
export async function readSpreadsheetFile(db: Db, { model, number }: VersionSummary): Promise<Buffer | undefined> {
  const query = db.selectFrom("spreadsheets").select("content").where("model", "=", model).where("number", "=", number);
  const row = await query.executeTakeFirst();
  return row && Buffer.from(row.content, "base64");
}

export async function clearErrors(db: Db, { model, number }: VersionSummary): Promise<void> {
  await db.updateTable("versions").set({ errors: 0 }).where("model", "=", model).where("number", "=", number).execute();
  await db
    .updateTable("models")
    .set({ changed: stamp(db, "models") })
    .where("id", "=", model)
    .execute();
}

export async function setFileVersion(db: Db, id: string, number: number): Promise<void> {
  await db
    .updateTable("models")
    .set({ from_file: number, changed: stamp(db, "models") })
    .where("id", "=", id)
    .execute();
}

/** By their numbers. */
export async function readHashes(
  db: Db,
  model: string,
  numbers: readonly number[],
): Promise<Map<number | null, string>> {
  const query = db.selectFrom("versions").select(["number", "hash"]).where("model", "=", model);
  const rows = numbers.length > 0 ? await query.where("number", "in", numbers).execute() : [];
  return new Map(rows.map(({ number, hash }) => [number, hash]));
}

/** Newest first, from the activation with the number `from`. */
export function listActivations(db: Db, model: string, limit: number, from?: number): Promise<ActivationRow[]> {
  return db
    .selectFrom("activations")
    .selectAll()
    .where("model", "=", model)
    .$if(from !== undefined, (query) => query.where("number", "<=", from!))
    .orderBy("number", "desc")
    .limit(limit)
    .execute();
}

export async function everActive(db: Db, model: string): Promise<Set<number>> {
  const rows = await db.selectFrom("activations").select("version").distinct().where("model", "=", model).execute();
  return new Set(rows.map(({ version }) => version));
}

export async function insertActivation(db: Db, activation: ActivationRow): Promise<void> {
  await db.insertInto("activations").values(activation).execute();
  const change = { active: activation.version, changed: stamp(db, "models") };
  await db.updateTable("models").set(change).where("id", "=", activation.model).execute();
}
