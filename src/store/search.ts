// Searches the decision log. A search walks an index from its newest entry, so a page costs the same in a log of any size.
import { type Expression, type SqlBool, sql } from "kysely";
import { type Ids, idsOf, newestIn, recordsAt, type Span, type StoredEvaluation, trialColumn } from "./log.ts";
import type { Db } from "./tables.ts";

/** Marks a record whose values are not all in the index. Values are indexed in lower case, so none equals it. */
export const MORE_OUTCOMES = "MORE";

export interface Search extends Span {
  /** Absent for all models. */
  models?: readonly string[];
  /** Any of these values; with `output`, only in the output of that name or in its fields. */
  outcome?: { values: readonly string[]; output?: string };
  limit: number;
}

/** The ids that one range of an index holds, and the newest of them where that is known. */
interface IndexRange {
  ids: Ids<{ id: string }>;
  newest?: string;
}

/** Of the rows of `ranges`, only those with the `newest` ids can reach the page. Newest first. */
async function newestRanges<Row>(db: Db, ranges: Expression<unknown>, { limit }: Search) {
  const query = sql<Row & { newest: string }>`select * from (
      select *, dense_rank() over (order by newest desc) as place from ${ranges} as ranges where newest is not null
    ) as ranked where place <= ${limit + 1} order by place`;
  return (await query.execute(db)).rows;
}

async function byModel(db: Db, search: Search): Promise<IndexRange[]> {
  const { models } = search;
  if (!models || models.length === 1) return [{ ids: idsOf(db, models?.[0], search) }];
  const newest = idsOf(db, undefined, search).where(sql<SqlBool>`model = models.id`).limit(1);
  const all = db
    .selectFrom("models")
    .select(["id", newest.as("newest")])
    .where("id", "in", models);
  const some = await newestRanges<{ id: string }>(db, all, search);
  return some.map(({ id, newest }) => ({ ids: idsOf(db, id, search), newest }));
}

function isWanted({ models, outcome }: Search): Expression<SqlBool> {
  const { output } = outcome!;
  const tests = [
    models ? sql`model in (${sql.join(models)})` : sql`true`,
    // In the order of bytes, "/" follows ".".
    output === undefined ? sql`true` : sql`(name = ${output} or name >= ${`${output}.`} and name < ${`${output}/`})`,
  ];
  return sql`${sql.join(tests, sql` and `)}`;
}

/** A range for each output that has had the value. The query hops from one to the next, and reads nothing between. */
async function byOutcome(db: Db, search: Search, value: string): Promise<IndexRange[]> {
  const entries = db.selectFrom("outcomes").where("outcome", "=", value);
  const only = search.models?.length === 1 ? search.models[0] : undefined;
  const inOrder = entries.orderBy("model").orderBy("name").orderBy("id").limit(1);
  const first = (only === undefined ? inOrder : inOrder.where("model", "=", only)).select(["model", "name"]);
  // Ids are hexadecimal, so "g" sorts after every one.
  const next = inOrder.where(sql<SqlBool>`(model, name, id) > (outputs.model, outputs.name, 'g')`);
  const newest = newestIn(
    entries.where(sql<SqlBool>`model = outputs.model and name = outputs.name`).select("id"),
    search,
  );
  const all = sql`(with recursive outputs as (
      select * from ${first} as seed
      union all select ${next.select("model")}, ${next.select("name")} from outputs
        where ${only === undefined ? sql`model is not null` : sql`model = ${only}`})
    select model, name, ${newest.limit(1)} as newest from outputs where ${isWanted(search)})`;
  const outputs = await newestRanges<{ model: string; name: string }>(db, all, search);
  return outputs.map(({ model, name, newest }) => ({
    ids: newestIn(entries.where("model", "=", model).where("name", "=", name).select("id"), search),
    newest,
  }));
}

/** Newest first, each with the hash of its version. A page of large records is cut short. It may hold records marked `MORE_OUTCOMES` that lack the outcome. */
export async function searchLog(
  db: Db,
  search: Search,
): Promise<{ rows: (StoredEvaluation & { hash: string })[]; more: boolean }> {
  const { outcome, limit } = search;
  let found: string[] = [];
  async function gather(ranges: IndexRange[]): Promise<void> {
    for (const { ids, newest } of ranges) {
      const oldest = found[limit];
      if (oldest && newest && newest < oldest) return;
      const rows = await (oldest ? ids.where("id", ">", oldest) : ids).limit(limit + 1).execute();
      found = [...new Set([...found, ...rows.map(({ id }) => id)])]
        .sort()
        .reverse()
        .slice(0, limit + 1);
    }
  }
  async function gatherOutcome(wanted: Search["outcome"] & object): Promise<void> {
    const narrowed = { ...search, outcome: wanted };
    // In this order, an outcome that moves into the index meanwhile is not missed.
    const waiting = db.selectFrom("new_outcomes").where("outcome", "in", wanted.values).where(isWanted(narrowed));
    await gather([{ ids: newestIn(waiting.select("id").distinct(), search) }]);
    for (const value of wanted.values) await gather(await byOutcome(db, narrowed, value));
  }
  if (outcome) for (const wanted of [outcome, { values: [MORE_OUTCOMES] }]) await gatherOutcome(wanted);
  else await gather(await byModel(db, search));
  const page = found.slice(0, limit);
  if (page.length === 0) return { rows: [], more: false };
  const rows = await recordsAt(db, db.selectFrom("evaluations").select("id").where("id", "in", page))
    .innerJoin("versions", (join) =>
      join.onRef("versions.model", "=", "evaluations.model").onRef("number", "=", "version"),
    )
    .selectAll("evaluations")
    .select(["hash", trialColumn(db)])
    .execute();
  return { rows, more: rows.length > 0 && rows.at(-1)!.id !== found.at(-1) };
}
