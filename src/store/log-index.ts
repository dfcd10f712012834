// Writes the inverted index of the decision log. A commit only queues its records' ids. They are indexed later, in blocks of
// one model, so that a value which many records share takes one row for all of them.
import { type Expression, type SqlBool, sql } from "kysely";
import { bulkInsertInto, type Database, increment } from "./database.ts";
import type { BlockRow, Db, UnindexedRow } from "./tables.ts";

export const MAX_BLOCK_RECORDS = 1000;

/**
 * Postings are ordered by generation first. New ones then share the few pages of the newest generation, however long the log
 * is, and a search pays one look-up for each generation. Stored data depends on this number.
 */
export const GENERATION_RECORDS = 65_536;
export const generationOf = (position: number): number => Math.floor(position / GENERATION_RECORDS);

/** Where a term stands in a block: for each path, the path's hash and then the records' offsets in the block. */
export type Places = [path: number, ...offsets: number[]][];

export interface NewBlock {
  model: string;
  /** In ascending order. */
  ids: string[];
  /** A JSON object that gives the `Places` of each term. */
  postings: string;
}

/** A test that takes a list of any length as one parameter. */
export const isAmong = ({ kind }: Database, column: string, values: readonly unknown[]): Expression<SqlBool> =>
  kind === "sqlite"
    ? sql`${sql.ref(column)} in (select value from json_each(${JSON.stringify(values)}))`
    : sql`${sql.ref(column)} = any(${values})`;

/** How many records have been indexed, and the last entry of the queue, if it has any. */
export function readProgress(db: Db): Promise<{ indexed: number; last: string | null }> {
  const last = db.selectFrom("unindexed").select("first").orderBy("first", "desc").limit(1).as("last");
  return db
    .selectFrom("counters")
    .select(["value as indexed", last])
    .where("name", "=", "indexed")
    .executeTakeFirstOrThrow();
}

/** The first entries of the queue up to `last`. It ends with the entry that passes a bound. */
export async function readQueue(
  db: Db,
  last: string,
  most: { records: number; size: number },
): Promise<UnindexedRow[]> {
  const head = db
    .selectFrom("unindexed")
    .select(["first", "records", "size"])
    .where("first", "<=", last)
    .orderBy("first");
  const fitting = sql<string>`(select first from (
      select first, sum(records) over ahead - records as records, sum(size) over ahead - size as size
      from ${head.limit(most.records)} as head window ahead as (order by first)
    ) as sums where records < ${most.records} and size < ${most.size})`;
  return db.selectFrom("unindexed").selectAll().where("first", "in", fitting).execute();
}

/** A line for each record: its id, model, version, key and text, with tabs between. One text crosses threads faster than rows. */
export async function readLines(database: Database, ids: readonly string[]): Promise<string> {
  const line = sql`id || ${"\t"} || model || ${"\t"} || version || ${"\t"} || key_id || ${"\t"} || record`;
  const { lines } = await database.reader
    .selectFrom("evaluations")
    .select(sql<string | null>`string_agg(${line}, ${"\n"})`.as("lines"))
    .where(isAmong(database, "id", ids))
    .executeTakeFirstOrThrow();
  return lines ?? "";
}

/** Takes the lock under which the index changes, and gives the number of the next block. */
async function lockIndex(transaction: Db): Promise<number> {
  await transaction.executeQuery(increment(transaction, "indexed", 0));
  return (await readProgress(transaction)).indexed;
}

function insertPostings(database: Database, block: number, postings: string) {
  const entries =
    database.kind === "sqlite" ? sql`json_each(${postings})` : sql`json_each_text(cast(${postings} as json))`;
  const [generation, number] = [generationOf(block), block].map((value) => sql`cast(${value} as bigint)`);
  return bulkInsertInto(database, "postings")
    .columns(["generation", "term", "block", "places"])
    .expression(sql`select ${generation}, cast(key as bigint), ${number}, value from ${entries}`)
    .compile();
}

/** An erased record leaves its place empty, since postings and cursors count places. */
function extentOf(ids: readonly string[]): Pick<BlockRow, "oldest" | "newest" | "ids"> {
  return { oldest: ids.find(Boolean)!, newest: ids.findLast(Boolean)!, ids: ids.join() };
}

/** Moves entries of the queue into the index. It does nothing if another replica has taken one of them meanwhile. */
export async function storeBlocks(
  database: Database,
  entries: readonly string[],
  blocks: readonly NewBlock[],
): Promise<void> {
  const isTaken = isAmong(database, "first", entries);
  await database.writer.transaction().execute(async (db) => {
    const start = await lockIndex(db);
    const queued = db.selectFrom("unindexed").select(({ fn }) => fn.countAll<number>().as("count"));
    if ((await queued.where(isTaken).executeTakeFirstOrThrow()).count < entries.length) return;
    const statements = [db.deleteFrom("unindexed").where(isTaken).compile() as ReturnType<typeof increment>];
    let number = start;
    for (const { model, ids, postings } of blocks) {
      const block = db.insertInto("blocks").values({ number, model, ...extentOf(ids) });
      statements.push(block.compile(), insertPostings(database, number, postings));
      number += ids.length;
    }
    await database.atomically([...statements, increment(db, "indexed", number - start)], db);
  });
}

/** Takes records out of a block, with every posting that points at them. */
export async function removeFromBlock(
  database: Database,
  db: Db,
  number: number,
  gone: ReadonlySet<string>,
): Promise<void> {
  await lockIndex(db);
  const block = await db.selectFrom("blocks").select("ids").where("number", "=", number).executeTakeFirst();
  if (!block) return;
  const ids = block.ids.split(",").map((id) => (gone.has(id) ? "" : id));
  const isInBlock = sql<SqlBool>`generation = ${generationOf(number)} and block = ${number}`;
  if (!ids.some(Boolean)) {
    await db.deleteFrom("postings").where(isInBlock).execute();
    await db.deleteFrom("blocks").where("number", "=", number).execute();
    return;
  }
  const changed: number[] = [];
  const kept: Record<number, Places> = {};
  for (const row of await db.selectFrom("postings").select(["term", "places"]).where(isInBlock).execute()) {
    const left = (JSON.parse(row.places) as Places)
      .map(([path, ...offsets]): Places[number] => [path, ...offsets.filter((offset) => ids[offset])])
      .filter((each) => each.length > 1);
    if (JSON.stringify(left) === row.places) continue;
    changed.push(row.term);
    if (left.length > 0) kept[row.term] = left;
  }
  await db
    .deleteFrom("postings")
    .where(isInBlock)
    .where(isAmong(database, "term", changed))
    .execute();
  await db.executeQuery(insertPostings(database, number, JSON.stringify(kept)));
  await db.updateTable("blocks").set(extentOf(ids)).where("number", "=", number).execute();
}
