// Models, their immutable versions, and the history of their activations.
import { stamp } from "./database.ts";
import type { ActivationRow, Db, ModelRow, Stamped, Tables, VersionRow } from "./tables.ts";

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
  "imports",
] as const;

export type VersionSummary = Pick<VersionRow, (typeof SUMMARY)[number]>;

/** An activation that waits for its time. */
export interface Scheduled {
  id: string;
  at: number;
  version: VersionSummary;
  note: string | null;
  by: { id: string; name: string };
  /** The person behind the key that scheduled it, if any. */
  person?: string;
  /** The correlation of the BEST command that scheduled it, if one did. */
  correlation?: string;
}

export interface ModelState extends Stamped {
  id: string;
  /** Undefined while the model is retired. */
  active: VersionSummary | undefined;
  latest: VersionSummary;
  fromFile: number | null;
  /** When it was retired. */
  retired: number | null;
  /** The soonest first. Those whose time has come stay here until some replica has written them into the history. */
  scheduled: Scheduled[];
  /** The shadow that runs, and the number of its version. */
  shadow: { id: string; number: number } | undefined;
}

type StoredSchedule = (Omit<Scheduled, "version"> & { version: number })[];

/**
 * One model, or those that changed after the change `since`. A deleted one has no state. All that can change is read in one
 * statement, so that an activation is always seen either as scheduled or as done.
 */
export async function readChanges(
  db: Db,
  which: { id: string } | { since: number },
): Promise<{ id: string; changed: number; state?: ModelState }[]> {
  const rows = await db
    .selectFrom("models")
    .leftJoin("versions", (join) =>
      join.onRef("model", "=", "id").on(({ eb, ref }) => eb("number", "in", [ref("active"), ref("latest")])),
    )
    .select([...SUMMARY, "id", "active", "latest", "from_file", "retired", "schedule", "shadow", "changed"])
    .where((row) => ("id" in which ? row("id", "=", which.id) : row("changed", ">", which.since)))
    .execute();
  const active = new Map(rows.filter((row) => row.active && row.number === row.active).map((row) => [row.id, row]));
  const changes = [];
  for (const row of rows) {
    const { id, changed, retired, from_file: fromFile } = row;
    if (row.number === null) changes.push({ id, changed });
    if (row.number !== row.latest) continue;
    const scheduled: Scheduled[] = [];
    for (const each of JSON.parse(row.schedule ?? "[]") as StoredSchedule)
      for (const version of await findVersions(db, id, each.version)) scheduled.push({ ...each, version });
    const versions = { active: active.get(id) as VersionSummary | undefined, latest: row as VersionSummary };
    const shadow = row.shadow === null ? undefined : JSON.parse(row.shadow);
    changes.push({ id, changed, state: { id, ...versions, fromFile, retired, scheduled, shadow, changed } });
  }
  return changes;
}

export async function readModel(db: Db, id: string): Promise<ModelState | undefined> {
  return (await readChanges(db, { id }))[0]?.state;
}

/** The caller holds the lock on models. */
export async function changeModel(db: Db, id: string, change: Partial<ModelRow>): Promise<void> {
  await db
    .updateTable("models")
    .set({ ...change, changed: stamp(db, "models") })
    .where("id", "=", id)
    .execute();
}

export function setSchedule(db: Db, id: string, scheduled: readonly Scheduled[]): Promise<void> {
  const stored: StoredSchedule = scheduled.map((each) => ({ ...each, version: each.version.number }));
  return changeModel(db, id, {
    schedule: stored.length > 0 ? JSON.stringify(stored.sort((a, b) => a.at - b.at)) : null,
  });
}

/** The ids of the models that have scheduled activations. */
export async function modelsWithSchedules(db: Db): Promise<string[]> {
  const rows = await db.selectFrom("models").select("id").where("schedule", "is not", null).execute();
  return rows.map(({ id }) => id);
}

/**
 * The model's row stays, with no versions. It tells the other replicas, and it keeps the last number: a new model of this
 * id counts on from there, so that nothing takes a new version for an old one that it has cached.
 */
export async function deleteModel(db: Db, id: string): Promise<void> {
  for (const table of [
    "versions",
    "spreadsheets",
    "activations",
    "tests",
    "shadows",
    "held_files",
    "deployments",
    "log_policies",
  ] as const)
    await db.deleteFrom(table).where("model", "=", id).execute();
  await changeModel(db, id, { active: null, from_file: null, retired: null, schedule: null, shadow: null });
}

/** Some version of another model that imports this one. */
export function findImporter(db: Db, id: string): Promise<VersionSummary | undefined> {
  // A quotation mark within a pin's key is escaped, so only the field can match. Unlike `like`, this heeds letter case.
  const pinned = `"model":${JSON.stringify(id)},`;
  return db
    .selectFrom("versions")
    .select(SUMMARY)
    .where(({ eb, fn, val }) => eb(fn("replace", ["imports", val(pinned), val("")]), "!=", eb.ref("imports")))
    .limit(1)
    .executeTakeFirst();
}

/** Whether the log holds a call of the model, or a job that is under way may add one. */
export async function hasCalls(db: Db, id: string): Promise<boolean> {
  const jobs = db.selectFrom("jobs").select("id").where("model", "=", id).where("status", "=", "pending");
  const calls = db.selectFrom("evaluations").select("id").where("model", "=", id);
  return ((await jobs.limit(1).executeTakeFirst()) ?? (await calls.limit(1).executeTakeFirst())) !== undefined;
}

/** Newest first, from below the number `before`. */
export function listVersions(db: Db, model: string, limit?: number, before?: number): Promise<VersionSummary[]> {
  return db
    .selectFrom("versions")
    .select(SUMMARY)
    .where("model", "=", model)
    .$if(before !== undefined, (query) => query.where("number", "<", before!))
    .orderBy("number", "desc")
    .$if(limit !== undefined, (query) => query.limit(limit!))
    .execute();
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
  const last = await db.selectFrom("models").select("latest").where("id", "=", version.model).executeTakeFirst();
  const row = { ...version, number: (last?.latest ?? 0) + 1 };
  await db.insertInto("versions").values(row).execute();
  const change = { latest: row.number, changed: stamp(db, "models") };
  await db
    .insertInto("models")
    .values({ id: row.model, ...change })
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
  await changeModel(db, model, {});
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

/** When the version that answers changed, oldest first. */
export function readTimeline(db: Db, model: string): Promise<Pick<ActivationRow, "time" | "version" | "kind">[]> {
  const query = db.selectFrom("activations").select(["time", "version", "kind"]);
  return query.where("model", "=", model).orderBy("number").execute();
}

export async function insertActivation(db: Db, activation: ActivationRow): Promise<void> {
  await db.insertInto("activations").values(activation).execute();
  await changeModel(db, activation.model, { active: activation.kind === "retirement" ? null : activation.version });
}
