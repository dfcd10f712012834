// Checks, examples, comparisons and backtests.

import { mapEntries, unpack } from "../../../agents/pack.ts";
import {
  Backtest,
  type BacktestResult,
  backtestChart,
  checkModel,
  diffModels,
  exampleInputs,
  mergeBacktests,
} from "../../../analysis/index.ts";
import { isReadByRules, REDACTED } from "../../../engine/index.ts";
import { parseJson, RulingError, replay } from "../../../index.ts";
import type { Logged } from "../../../store/log.ts";
import { readRecord, type StoredRecord } from "../../log/records.ts";
import type { Bundle } from "../../models/bundle.ts";
import { modelOf } from "./models.ts";

export type LogBacktest = BacktestResult & { redacted: number };

export const check = (bundle: Bundle) => checkModel(modelOf(bundle));

export const example = (bundle: Bundle) => exampleInputs(modelOf(bundle));

export function diff({ base, candidate, decision }: { base: Bundle; candidate: Bundle; decision?: string }) {
  return diffModels(modelOf(base), modelOf(candidate), { decision });
}

const joined = (parts: LogBacktest[]): LogBacktest => ({
  ...mergeBacktests(parts),
  redacted: parts.reduce((sum, part) => sum + part.redacted, 0),
});

/** `earlier` is a list of results to add to, as JSON. */
export async function backtest(task: { bundle: Bundle; rows: Logged[]; earlier: string }): Promise<LogBacktest> {
  const { bundle, rows, earlier } = task;
  const model = modelOf(bundle);
  const tally = new Backtest();
  const harmless = new Map<string, boolean>();
  let redacted = 0;

  function isWholeEnough({ redacted: paths, outputs, questions = [] }: StoredRecord): boolean {
    if (!paths) return true;
    const key = JSON.stringify(paths);
    if (!harmless.has(key)) harmless.set(key, !isReadByRules(model.resolved, paths));
    const answers = questions.flatMap(({ attempts }) => attempts.map(({ answer }) => answer));
    return harmless.get(key)! && !JSON.stringify([outputs, answers]).includes(REDACTED);
  }

  for (const { id, record: text } of rows) {
    const record = readRecord(text);
    if (!isWholeEnough(record)) {
      redacted++;
      continue;
    }
    try {
      const { outputs: after, differences } = await replay(model, record, { exact: "auto" });
      if (differences.some(({ kind }) => kind === "question")) tally.skip("unanswered");
      else
        tally.add({ id, inputs: mapEntries(record.inputs, unpack), before: mapEntries(record.outputs, unpack), after });
    } catch (error) {
      if (!(error instanceof RulingError)) throw error;
      tally.skip("unreadable");
    }
  }
  return joined([...(parseJson(earlier) as LogBacktest[]), { ...tally.result(), redacted }]);
}

export function merge(json: string) {
  const whole = joined(parseJson(json) as LogBacktest[]);
  return { ...whole, sankey: backtestChart(whole) ?? null };
}
