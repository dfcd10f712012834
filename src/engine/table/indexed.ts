// A table with its index and its hit policy. It is built once, and shared by every plan and by the analysis.
import { meter, metered } from "../../feel/limits.ts";
import type { Table } from "../../resolve/index.ts";
import { type HitPolicy, hitPolicyOf } from "./hit-policy.ts";
import { Results } from "./results.ts";
import { RuleIndex } from "./rule-index.ts";

export interface IndexedTable {
  readonly index: RuleIndex;
  readonly results: Results;
  readonly applyHitPolicy: HitPolicy;
}

const known = new WeakMap<Table, IndexedTable>();

export function indexed(table: Table): IndexedTable {
  if (!known.has(table)) {
    // Sorting the bounds cannot run away, and a table of long numbers would spend all the load's steps on it.
    const unlimited = { ...meter.limits, steps: Number.POSITIVE_INFINITY };
    const index = metered(unlimited, () => new RuleIndex(table.inputs, table.source.rules.length));
    const results = new Results(table);
    known.set(table, { index, results, applyHitPolicy: hitPolicyOf(table, results) });
  }
  return known.get(table)!;
}
