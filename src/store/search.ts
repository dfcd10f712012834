// Searches the decision log. A page is found from the newest entries of an index, so it costs the same in a log of any size.
import { type Expression, type SqlBool, sql } from "kysely";
import { idsOf, type Span } from "./log.ts";
import { GENERATION_RECORDS, generationOf, MAX_BLOCK_RECORDS, type Places } from "./log-index.ts";
import type { Db } from "./tables.ts";

/** The term of a record whose values are not all in the index. Only reading such a record tells whether it matches. */
export const OVERFLOW = 0;
const MAX_BLOCKS_READ = 16;

/** Holds for a record that has one of the terms; with `path`, only at the path with this hash, or below it. */
export interface Condition {
  terms: number[];
  path?: number;
}

export interface Search extends Span {
  /** Absent for all models. */
  models?: readonly string[];
  conditions: Condition[];
}

export interface Hit {
  id: string;
  /** Counts the records in the order in which they were indexed. */
  position: number;
  /** False if the record must be read to tell. */
  isCertain: boolean;
}

/** What a search finds in one block, in ascending order. */
export interface BlockHits {
  block: number;
  model: string;
  hits: Hit[];
}

const postingsOf = (db: Db, generation: number | Expression<number>, { terms }: Condition) =>
  db.selectFrom("postings").select("block").where("generation", "=", generation).where("term", "in", terms);

/** The generations between two positions that have a term of each condition, in ascending order. */
async function generationsWith(db: Db, { conditions }: Search, start: number, end: number): Promise<number[]> {
  const tests = conditions.map((each) => sql`and (${postingsOf(db, sql.ref("n"), each).limit(1)}) is not null`);
  const query = sql<{ n: number }>`with recursive generations(n) as (
      select cast(${generationOf(start)} as bigint) union all select n + 1 from generations where n < ${generationOf(end)})
    select n from generations where true ${sql.join(tests, sql` `)} order by n`;
  return (await query.execute(db)).rows.map(({ n }) => n);
}

/** The blocks of a generation that may hold a match. */
function blocksIn(db: Db, { models, from, before, conditions }: Search, generation: number) {
  let query = db.selectFrom("blocks").select(["number", "newest"]);
  if (conditions.length > 0) {
    const [first, ...others] = conditions.map((each) => postingsOf(db, generation, each));
    query = query.where(
      "number",
      "in",
      others.reduce((both, other) => both.intersect(other), first),
    );
  } else {
    const start = generation * GENERATION_RECORDS;
    query = query.where("number", ">=", start).where("number", "<", start + GENERATION_RECORDS);
  }
  if (models) query = query.where("model", "in", models);
  // The concatenation keeps the planner from walking the blocks by time.
  if (from !== undefined) query = query.where(sql<string>`newest || ''`, ">=", from);
  return before === undefined ? query : query.where("oldest", "<", before);
}

/** Finds the hits in the blocks with these numbers, which are all of one generation. */
async function hitsIn(db: Db, { from, before, conditions }: Search, numbers: number[]): Promise<BlockHits[]> {
  const terms = conditions.flatMap((each) => each.terms);
  const postings =
    terms.length === 0
      ? []
      : await postingsOf(db, generationOf(numbers[0]), { terms })
          .select(["term", "places"])
          .where("block", "in", numbers)
          .execute();
  const blocks = db.selectFrom("blocks").select(["number", "model", "ids"]).where("number", "in", numbers);
  return (await blocks.orderBy("number").execute()).map(({ number, model, ids }) => {
    const own = postings.filter(({ block }) => block === number);
    const offsetsOf = ({ terms, path }: Condition): Set<number> => {
      const offsets = new Set<number>();
      for (const { term, places } of own.filter(({ term }) => terms.includes(term)))
        for (const [at, ...some] of JSON.parse(places) as Places)
          if (path === undefined || at === path || term === OVERFLOW) for (const offset of some) offsets.add(offset);
      return offsets;
    };
    const [overflowing, ...wanted] = [{ terms: [OVERFLOW] }, ...conditions].map(offsetsOf);
    const hits: Hit[] = [];
    for (const [offset, id] of ids.split(",").entries()) {
      if (id === "" || !wanted.every((offsets) => offsets.has(offset))) continue;
      if ((from === undefined || id >= from) && (before === undefined || id < before))
        hits.push({ id, position: number + offset, isCertain: !overflowing.has(offset) });
    }
    return { block: number, model, hits };
  });
}

/** All that a search finds from the position `start` up to, and without, `end`, in the order of the positions. */
export async function* everyHit(db: Db, search: Search, end: number, start = 0): AsyncGenerator<BlockHits> {
  const firstBlock = Math.max(0, start - MAX_BLOCK_RECORDS);
  for (const generation of await generationsWith(db, search, firstBlock, end)) {
    const all = await blocksIn(db, search, generation).orderBy("number").execute();
    const numbers = all.map(({ number }) => number).filter((number) => number >= firstBlock && number < end);
    for (let size = 2; numbers.length > 0; size = Math.min(2 * size, MAX_BLOCKS_READ)) {
      for (const found of await hitsIn(db, search, numbers.splice(0, size))) {
        const hits = found.hits.filter(({ position }) => position >= start);
        if (hits.length > 0) yield { ...found, hits };
      }
    }
  }
}

const newestOf = (ids: string[], count: number): string[] => ids.sort().reverse().slice(0, count);

/** The ids of the `count` newest hits before the position `end`, newest first. */
export async function newestHits(db: Db, search: Search, end: number, count: number): Promise<string[]> {
  let found: string[] = [];
  const oldest = (): string => found[count - 1] ?? "";
  let lastGeneration: number | undefined;
  for (const generation of (await generationsWith(db, search, 0, end)).reverse()) {
    // Records may arrive late, so an earlier generation can hold newer ones.
    if (oldest()) {
      const newer = db.selectFrom("blocks").where("newest", ">", oldest());
      const first = await newer.select(sql<number | null>`min(number + 0)`.as("number")).executeTakeFirstOrThrow();
      lastGeneration = generationOf(first.number ?? end);
    }
    if (lastGeneration !== undefined && generation < lastGeneration) break;
    const blocks = (await blocksIn(db, search, generation).execute()).sort((a, b) => (a.newest < b.newest ? 1 : -1));
    for (let size = 1; blocks[0]?.newest > oldest(); size = Math.min(4 * size, MAX_BLOCKS_READ)) {
      const numbers = blocks.splice(0, size).map(({ number }) => number);
      const ids = (await hitsIn(db, search, numbers)).flatMap(({ hits }) => hits.slice(-count).map(({ id }) => id));
      found = newestOf([...found, ...ids], count);
    }
  }
  return found;
}

/** The ids of the `count` newest records of some models, newest first. It needs no postings, so it waits for no indexing. */
export async function newestRecords(db: Db, search: Omit<Search, "conditions">, count: number): Promise<string[]> {
  const { models } = search;
  if (!models || models.length === 1)
    return (await idsOf(db, models?.[0], search).limit(count).execute()).map(({ id }) => id);
  const newest = idsOf(db, undefined, search).where(sql<SqlBool>`model = models.id`).limit(1);
  const all = await db
    .selectFrom("models")
    .select(["id", newest.as("newest")])
    .where("id", "in", models)
    .execute();
  let found: string[] = [];
  for (const { id, newest } of all.filter((each) => each.newest).sort((a, b) => (a.newest! < b.newest! ? 1 : -1))) {
    if (newest! < found[count - 1]) break;
    found = newestOf([...found, ...(await newestRecords(db, { ...search, models: [id] }, count))], count);
  }
  return found;
}
