// Cuts a model's log into the parts of a job.
import { firstIdAt } from "../../store/ids.ts";
import { type Span, splitLog } from "../../store/log.ts";
import { spanOf } from "../log/records.ts";
import type { Replica } from "../replica.ts";

/** The rows that a worker takes at once. */
export const PART_ROWS = 2000;
/** A longer log gets larger parts, since the results of all are joined in memory. */
const MAX_PARTS = 200;

/** What is logged after this moment is no part of the job. `more` tells that the limit left older records out. */
export async function partsOfLog(
  { database }: Replica,
  model: string,
  times: { from?: string; to?: string },
  limit?: number,
): Promise<{ spans: Span[]; more: boolean }> {
  const { from, before } = spanOf(times);
  const whole = { from, before: [before, firstIdAt(Date.now() + 1)].sort()[0] };
  const { spans, more } = await splitLog(database.reader, model, whole, PART_ROWS, limit);
  const each = Math.ceil(spans.length / MAX_PARTS);
  const joined = inGroups(spans, each).map((group) => ({ from: group.at(-1)!.from, before: group[0].before }));
  return { spans: joined, more };
}

export function inGroups<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
