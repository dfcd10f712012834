// A table with its index and its hit policy. It is built once, and shared by every plan and by the analysis.
import { meter, metered } from "../../feel/limits.ts";
import type { Evaluator, Table } from "../../resolve/index.ts";
import type { Axis } from "./axis.ts";
import { conditionColumns } from "./conditions.ts";
import { type HitPolicy, hitPolicyOf } from "./hit-policy.ts";
import { Results } from "./results.ts";
import { RuleIndex } from "./rule-index.ts";

export interface IndexedTable {
  readonly index: RuleIndex;
  readonly results: Results;
  readonly applyHitPolicy: HitPolicy;
}

const known = new WeakMap<Table, IndexedTable>();

/** Sorting the bounds cannot run away, and a table of long numbers would spend all the load's steps on it. */
const unmetered = <Result>(work: () => Result): Result =>
  metered({ ...meter.limits, steps: Number.POSITIVE_INFINITY }, work);

export function indexed(table: Table): IndexedTable {
  if (!known.has(table)) {
    const index = unmetered(() => new RuleIndex(table.inputs, table.source.rules.length));
    const results = new Results(table);
    known.set(table, { index, results, applyHitPolicy: hitPolicyOf(table, results) });
  }
  return known.get(table)!;
}

/** An index that answers every cell of a table, as long as each value lies on the axis that its column names. */
export interface LookUp {
  readonly index: RuleIndex;
  readonly axes: readonly (Axis | undefined)[];
}

const lookUps = new WeakMap<Table, LookUp | undefined>();

export function lookUpOf(table: Table, evaluator: Pick<Evaluator, "constant">): LookUp | undefined {
  if (table.inputs.every(({ formulas }) => formulas.size === 0)) return { index: indexed(table).index, axes: [] };
  if (!lookUps.has(table))
    lookUps.set(
      table,
      unmetered(() => {
        const columns = conditionColumns(table, evaluator);
        if (!columns) return undefined;
        const index = new RuleIndex(columns, table.source.rules.length);
        const axes = columns.map(({ family }, column) =>
          index.columns[column].classes.axes.find((axis) => axis.family === family),
        );
        return { index, axes };
      }),
    );
  return lookUps.get(table);
}
