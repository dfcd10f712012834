// Decides a table while some of its columns wait for an agent, asking only for those that can still change the result.

import { spend } from "../../feel/limits.ts";
import { compare, equal } from "../../feel/values/compare.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Table } from "../../resolve/index.ts";
import { attempt } from "../expressions/pending.ts";
import { Pending, type Run } from "../expressions/run.ts";
import type { CellTest } from "./inputs.ts";
import type { Outputs } from "./outputs.ts";
import { compareRanks, type Results } from "./results.ts";

export interface WaitingTable {
  table: Table;
  results: Results;
  unindexed: readonly (CellTest[] | undefined)[] | undefined;
  outputs: Outputs;
}

/** A rule that no known value rules out. */
interface Candidate {
  rule: number;
  /** What must be answered before it is known to match. */
  waits: Pending[];
}

function candidateOf(
  { table, unindexed }: WaitingTable,
  run: Run,
  values: readonly (Value | Pending)[],
  rule: number,
): Candidate | undefined {
  spend(20 + 2 * values.length);
  const isTested = ({ cells, formulas, cellOfRule }: Table["inputs"][number]): boolean =>
    cells[cellOfRule[rule]].tests.length > 0 || formulas.has(cellOfRule[rule]);
  const waits = values.filter(
    (value, column): value is Pending => value instanceof Pending && isTested(table.inputs[column]),
  );
  for (const { column, test } of unindexed?.[rule] ?? []) {
    const value = values[column];
    const passed = value instanceof Pending || attempt((inner) => test(inner, rule, value), run);
    if (passed instanceof Pending) waits.push(passed);
    else if (passed !== true) return undefined;
  }
  return { rule, waits };
}

/** Of the candidates that wait, those whose answers are needed now. */
function needed(
  { table: { hitPolicy, aggregation }, results }: WaitingTable,
  candidates: readonly Candidate[],
): Candidate[] {
  const waiting = candidates.filter(({ waits }) => waits.length > 0);
  const resultOf = ({ rule }: Candidate): Value | undefined => results.constants[rule];
  if (waiting.length === 0 || candidates.some((candidate) => resultOf(candidate) === undefined)) return waiting;
  if (hitPolicy === "PRIORITY") {
    const rank = (candidate: Candidate): readonly number[] => results.rankOf(candidate.rule, resultOf(candidate)!);
    const best = candidates.reduce((a, b) => (compareRanks(rank(b), rank(a)) < 0 ? b : a));
    const settled = candidates.some((each) => each.waits.length === 0 && equal(resultOf(each)!, resultOf(best)!));
    const rivals = candidates.some(
      (each) => compareRanks(rank(each), rank(best)) === 0 && !equal(resultOf(each)!, resultOf(best)!),
    );
    return best.waits.length === 0 || (settled && !rivals) ? [] : [best];
  }
  if (hitPolicy === "COLLECT" && (aggregation === "MIN" || aggregation === "MAX")) {
    const lead = (a: Candidate, b: Candidate): number =>
      compare(resultOf(a)!, resultOf(b)!) * (aggregation === "MAX" ? 1 : -1);
    const hits = candidates.filter(({ waits }) => waits.length === 0);
    const best = hits.reduce((a, b) => (lead(b, a) > 0 ? b : a), hits[0]);
    // Outputs that cannot be compared give NaN, and stay needed.
    return best ? waiting.filter((each) => !(lead(each, best) <= 0)) : waiting;
  }
  const certain = hitPolicy === "ANY" ? candidates.find(({ waits }) => waits.length === 0) : undefined;
  return certain ? waiting.filter((each) => !equal(resultOf(each)!, resultOf(certain)!)) : waiting;
}

/** The rules that match, among those that passed the index. Throws `Pending` where an answer can still change the result. */
export function hitsWhileWaiting(
  table: WaitingTable,
  run: Run,
  values: readonly (Value | Pending)[],
  standing: readonly number[],
): number[] {
  const { hitPolicy } = table.table;
  const candidates: Candidate[] = [];
  for (const rule of standing) {
    const candidate = candidateOf(table, run, values, rule);
    if (candidate) candidates.push(candidate);
    if (candidate && hitPolicy === "FIRST") break;
  }
  const hits = candidates.filter(({ waits }) => waits.length === 0).map(({ rule }) => rule);
  const waits: (Value | Pending)[] = needed(table, candidates).map(
    (candidate) => new Pending(candidate.waits, { decision: run.decision?.name, rule: candidate.rule + 1 }),
  );
  // Past FIRST and UNIQUE, the outputs of every certain hit are needed too.
  if (hitPolicy !== "FIRST" && hitPolicy !== "UNIQUE") {
    for (const rule of hits) waits.push(attempt((inner) => table.outputs.of(inner, rule), run));
  }
  const pending = waits.filter((each) => each instanceof Pending);
  if (pending.length > 0) throw new Pending(pending);
  return hits;
}
