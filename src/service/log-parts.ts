// Cuts a model's log into the parts of a job, and reads one part back with the versions that answered it.
import { firstIdAt } from "../store/ids.ts";
import { type Logged, readSpan, type Span, splitLog } from "../store/log.ts";
import type { Bundle } from "./bundle.ts";
import { spanOf } from "./records.ts";
import type { Service } from "./service.ts";

/** Small enough that a lost part is soon done again, and that its records fit in memory. */
export const PART = { rows: 2000, seconds: 5 };

/** What is logged after this moment is no part of the job. `more` tells that the limit left older records out. */
export function partsOfLog(
  { database }: Service,
  model: string,
  times: { from?: string; to?: string },
  limit?: number,
): Promise<{ spans: Span[]; more: boolean }> {
  const { from, before } = spanOf(times);
  return splitLog(
    database.reader,
    model,
    { from, before: [before, firstIdAt(Date.now() + 1)].sort()[0] },
    PART.rows,
    limit,
  );
}

/** With `only`, just the records that the version with this number answered. */
export async function readLogPart(
  { database, models }: Service,
  model: string,
  span: Span,
  only?: number,
): Promise<{ rows: Logged[]; bundles: Map<number, Bundle> }> {
  const rows = (await readSpan(database.reader, model, span)).filter(({ version }) => (only ?? version) === version);
  const bundles = new Map<number, Bundle>();
  for (const { version } of rows)
    if (!bundles.has(version)) bundles.set(version, (await models.numbered(model, version)).bundle);
  return { rows, bundles };
}
