// The numbered steps that build the tables. A released step never changes; a change to the tables is a new step.

import { type CreateTableBuilder, type Kysely, type Migration, sql } from "kysely";
import type { Database } from "./database.ts";
import { timeOf } from "./ids.ts";
import type { Db } from "./tables.ts";

/** Marks the calls of drafts as trials, and brings back the drafts that a repeated upload hid. */
async function convertFirstRelease(db: Db): Promise<void> {
  const activations = await db
    .selectFrom("activations")
    .select(["model", "version", "time"])
    .orderBy("time", "desc")
    .execute();
  const firstActive = new Map(activations.map(({ model, version, time }) => [`${model}/${version}`, time]));
  let isServed = (await db.selectFrom("keys").select("id").limit(1).execute()).length > 0;
  // In pages, so that no statement passes its time on a long log.
  const log = db.selectFrom("evaluations").select(["id", "model", "version", "key_id"]).orderBy("id").limit(10_000);
  for (let rows = await log.execute(); rows.length > 0; rows = await log.where("id", ">", rows.at(-1)!.id).execute()) {
    const trials = rows.filter(
      ({ id, model, version }) => timeOf(id) < (firstActive.get(`${model}/${version}`) ?? Number.POSITIVE_INFINITY),
    );
    if (trials.length > 0)
      await db
        .insertInto("trials")
        .values(trials.map(({ id }) => ({ id })))
        .execute();
    isServed ||= rows.some(({ key_id }) => key_id !== "mcp");
  }
  if (isServed) await db.insertInto("flags").values({ name: "served" }).execute();
  const latest = db
    .selectFrom("versions")
    .select(({ fn }) => fn.max("number").as("latest"))
    .where("model", "=", sql.ref<string>("models.id"));
  await db.updateTable("models").set({ latest }).execute();
}

export function migrationsFor(kind: Database["kind"]): Record<string, Migration> {
  const isSqlite = kind === "sqlite";
  // Text is compared byte by byte on both databases, whatever the server's locale.
  const types = { text: isSqlite ? sql`text` : sql`text collate "C"`, integer: isSqlite ? sql`integer` : sql`bigint` };
  type Columns = Record<string, `${keyof typeof types}${"" | "?"}`>;

  function table(
    db: Kysely<unknown>,
    name: string,
    key: string[],
    columns: Columns,
  ): CreateTableBuilder<string, string> {
    let builder: CreateTableBuilder<string, string> = db.schema.createTable(name);
    for (const [column, type] of Object.entries(columns)) {
      const dataType = types[type.replace("?", "") as keyof typeof types];
      builder = builder.addColumn(column, dataType, (each) => (type.endsWith("?") ? each : each.notNull()));
    }
    return key.length > 0 ? builder.addPrimaryKeyConstraint(`${name}_key`, key) : builder;
  }

  const index = (db: Kysely<unknown>, on: string, ...columns: string[]) =>
    db.schema.createIndex(`${on}_by_${columns[0]}`).on(on).columns(columns);

  async function first(db: Kysely<unknown>): Promise<void> {
    const author: Columns = { time: "integer", key_id: "text", key_name: "text" };
    const outcome: Columns = { outcome: "text", model: "text", name: "text", id: "text" };
    const steps = [
      table(db, "counters", ["name"], { name: "text", value: "integer" }),
      table(db, "models", ["id"], {
        id: "text",
        active: "integer?",
        latest: "integer",
        from_file: "integer?",
        changed: "integer",
      }),
      index(db, "models", "changed"),
      table(db, "versions", ["model", "number"], {
        model: "text",
        number: "integer",
        hash: "text",
        name: "text",
        namespace: "text?",
        format: "text",
        dialect: "text?",
        errors: "integer",
        ...author,
        correlation: "text?",
        imports: "text",
        description: "text",
        source: "text",
      }),
      index(db, "versions", "hash", "model").unique(),
      index(db, "versions", "correlation"),
      table(db, "activations", ["model", "number"], {
        model: "text",
        number: "integer",
        version: "integer",
        previous: "integer?",
        returns_to: "integer?",
        kind: "text",
        note: "text?",
        ...author,
      }),
      table(db, "keys", ["id"], {
        id: "text",
        hash: "text",
        name: "text",
        permissions: "text",
        models: "text?",
        time: "integer",
        expires: "integer?",
        revoked: "integer?",
        changed: "integer",
      }),
      index(db, "keys", "changed"),
      table(db, "evaluations", ["id"], {
        id: "text",
        model: "text",
        version: "integer",
        key_id: "text",
        record: "text",
      }),
      index(db, "evaluations", "model", "id"),
      table(db, "outcomes", Object.keys(outcome), outcome).$call((builder) =>
        isSqlite ? builder.modifyEnd(sql`without rowid`) : builder,
      ),
      table(db, "new_outcomes", [], outcome),
      table(db, "commands", ["key_id", "id"], {
        key_id: "text",
        id: "text",
        correlation: "text",
        owns: "text?",
        type: "text",
        hash: "text",
        accepted: "text",
        status: "text",
        result: "text?",
      }),
      index(db, "commands", "owns").unique(),
      index(db, "commands", "correlation", "accepted").where(sql.ref("owns"), "is", null),
      index(db, "commands", "accepted"),
      table(db, "events", [], {
        type: "text",
        time: "integer",
        key_id: "text",
        correlation: "text?",
        model: "text?",
        data: "text",
      }).addColumn("seq", isSqlite ? "integer" : "bigserial", (column) =>
        isSqlite ? column.primaryKey().autoIncrement() : column.primaryKey(),
      ),
      ...["correlation", "key_id", "type", "time"].map((column) => index(db, "events", column, "seq")),
      table(db, "jobs", ["id"], {
        id: "text",
        kind: "text",
        model: "text",
        key_id: "text",
        command: "text?",
        correlation: "text?",
        spec: "text",
        parts: "integer",
        status: "text",
        result: "text?",
      }),
      table(db, "parts", ["job", "part"], { job: "text", part: "integer", result: "text?", input: "text" }),
      table(db, "handles", ["ref"], {
        ref: "text",
        key_id: "text",
        kind: "text",
        expires: "integer",
        size: "integer",
        text: "text",
      }),
      index(db, "handles", "key_id"),
      (db as Kysely<{ counters: { name: string; value: number } }>)
        .insertInto("counters")
        .values(["models", "keys", "events", "probe", "erased"].map((name) => ({ name, value: 0 }))),
    ];
    for (const step of steps) await step.execute();
  }

  async function second(db: Kysely<unknown>): Promise<void> {
    const steps = [
      table(db, "leases", ["job", "part"], { job: "text", part: "integer", expires: "integer" }),
      index(db, "parts", "part", "job"),
      table(db, "spreadsheets", ["model", "number"], { model: "text", number: "integer", content: "text" }),
      table(db, "trials", ["id"], { id: "text" }),
      table(db, "flags", ["name"], { name: "text" }),
      table(db, "held_files", ["model", "replica"], {
        model: "text",
        replica: "text",
        version: "integer",
        expires: "integer",
      }),
    ];
    for (const step of steps) await step.execute();
    await convertFirstRelease(db as Db);
  }

  return { "0001": { up: first }, "0002": { up: second } };
}
