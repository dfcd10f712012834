// Reads the decision log. Each search walks an index from its newest entry, so a page costs the same in a log of any size.
import type { SelectQueryBuilder } from "kysely";
import type { Db, EvaluationRow, Tables } from "./tables.ts";

/** The ids from `from` up to, and without, `before`. */
export interface Span {
  from?: string;
  before?: string;
}

export interface Search extends Span {
  /** Absent for all models. */
  models?: readonly string[];
  /** Any of these values, among the outputs whose names `isWanted` accepts. */
  outcome?: { values: readonly string[]; isWanted(name: string): boolean };
  limit: number;
}

export type Logged = Pick<EvaluationRow, "id" | "version" | "record">;

type Ids<Row> = SelectQueryBuilder<Tables, "evaluations" | "outcomes" | "new_outcomes", Row>;

function newestIn<Row>(query: Ids<Row>, { from, before }: Span): Ids<Row> {
  const since = from === undefined ? query : query.where("id", ">=", from);
  return (before === undefined ? since : since.where("id", "<", before)).orderBy("id", "desc");
}

function idsOf(db: Db, model: string | undefined, span: Span): Ids<{ id: string }> {
  const all = db.selectFrom("evaluations").select("id");
  return newestIn(model === undefined ? all : all.where("model", "=", model), span);
}

export function readEvaluation(db: Db, id: string): Promise<EvaluationRow | undefined> {
  return db.selectFrom("evaluations").selectAll().where("id", "=", id).executeTakeFirst();
}

/** One query for each output that has the value among the outcomes which wait for the index. */
async function newOutcomeQueries(db: Db, search: Search): Promise<Ids<{ id: string }>[]> {
  const { models, outcome } = search;
  const all = db.selectFrom("new_outcomes").where("outcome", "in", outcome!.values);
  const entries = models ? all.where("model", "in", models) : all;
  const outputs = await entries.select("name").distinct().execute();
  return outputs
    .filter(({ name }) => outcome!.isWanted(name))
    .map(({ name }) => newestIn(entries.where("name", "=", name).select("id").distinct(), search));
}

/** One query for each output that has had the value. The index is entered once an output, and never scanned. */
async function outcomeQueries(db: Db, search: Search): Promise<Ids<{ id: string }>[]> {
  const queries: Ids<{ id: string }>[] = [];
  for (const value of search.outcome!.values) {
    for (const model of search.models ?? [undefined]) {
      const entries = db.selectFrom("outcomes").where("outcome", "=", value);
      const first = (query: typeof entries) =>
        query.select(["model", "name"]).orderBy("model").orderBy("name").limit(1).executeTakeFirst();
      let output = await first(model === undefined ? entries : entries.where("model", "=", model));
      while (output) {
        const ofModel = entries.where("model", "=", output.model);
        if (search.outcome!.isWanted(output.name))
          queries.push(newestIn(ofModel.where("name", "=", output.name).select("id"), search));
        output =
          (await first(ofModel.where("name", ">", output.name))) ??
          (model === undefined ? await first(entries.where("model", ">", output.model)) : undefined);
      }
    }
  }
  return queries;
}

/** Newest first. */
export async function searchLog(db: Db, search: Search): Promise<{ rows: EvaluationRow[]; more: boolean }> {
  const found = new Set<string>();
  async function gather(queries: Ids<{ id: string }>[]): Promise<void> {
    for (const query of queries) for (const { id } of await query.limit(search.limit + 1).execute()) found.add(id);
  }
  if (search.outcome) {
    // In this order, an outcome that moves into the index meanwhile is not missed.
    await gather(await newOutcomeQueries(db, search));
    await gather(await outcomeQueries(db, search));
  } else await gather((search.models ?? [undefined]).map((model) => idsOf(db, model, search)));
  const page = [...found].sort().reverse().slice(0, search.limit);
  if (page.length === 0) return { rows: [], more: false };
  const rows = await db.selectFrom("evaluations").selectAll().where("id", "in", page).orderBy("id", "desc").execute();
  return { rows, more: found.size > search.limit };
}

/** Cuts a model's records into spans of `size`, newest first, up to `limit` records. */
export async function splitLog(
  db: Db,
  model: string,
  whole: Span,
  size: number,
  limit = Number.POSITIVE_INFINITY,
): Promise<{ spans: Span[]; more: boolean }> {
  const spans: Span[] = [];
  let rest = whole;
  for (let left = limit; left > 0; left -= size) {
    const offset = Math.min(size, left) - 1;
    const [last, next] = await idsOf(db, model, rest).offset(offset).limit(2).execute();
    spans.push(next ? { from: last.id, before: rest.before } : rest);
    if (!next) return { spans, more: false };
    rest = { from: whole.from, before: last.id };
  }
  return { spans, more: true };
}

/** Newest first. */
export function readSpan(db: Db, model: string, span: Span): Promise<Logged[]> {
  return idsOf(db, model, span).select(["version", "record"]).execute();
}

/** The oldest and the newest id of a model's records, if it has any. */
export async function edgesOf(db: Db, model: string, span: Span): Promise<[string, string] | undefined> {
  const newest = await idsOf(db, model, span).limit(1).executeTakeFirst();
  const oldest = await idsOf(db, model, span).clearOrderBy().orderBy("id").limit(1).executeTakeFirst();
  return oldest && newest && [oldest.id, newest.id];
}
