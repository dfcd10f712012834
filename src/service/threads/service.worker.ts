// A worker thread of the service. It may be ended at any moment.
import { type Diagnostic, RulingError } from "../../diagnostics/index.ts";
import { joinedLength, type SplitJson, splitJson } from "../../feel/host/json.ts";
import { pastLimit } from "../settings.ts";
import { limits } from "./tasks/models.ts";

const tasks = {
  inspect: async () => (await import("./tasks/inspect.ts")).inspect,
  outline: async () => (await import("./tasks/outline.ts")).outline,
  asDmn: async () => (await import("./tasks/outline.ts")).asDmn,
  explainDecision: async () => (await import("./tasks/outline.ts")).explainDecision,
  spreadsheet: async () => (await import("./tasks/spreadsheet.ts")).spreadsheetAsDmn,
  fitRedactions: async () => (await import("./tasks/redaction.ts")).fitRedactions,
  evaluate: async () => (await import("./tasks/evaluate.ts")).evaluate,
  withinBudget: async () => (await import("./tasks/evaluate.ts")).withinBudget,
  replay: async () => (await import("./tasks/evaluate.ts")).replayRecord,
  check: async () => (await import("./tasks/analysis.ts")).check,
  example: async () => (await import("./tasks/analysis.ts")).example,
  diff: async () => (await import("./tasks/analysis.ts")).diff,
  verify: async () => (await import("./tasks/verify.ts")).verify,
  edit: async () => (await import("./tasks/drafts.ts")).edit,
  rules: async () => (await import("./tasks/drafts.ts")).rules,
  expression: async () => (await import("./tasks/drafts.ts")).expression,
  tryDraft: async () => (await import("./tasks/drafts.ts")).tryDraft,
  testDraft: async () => (await import("./tasks/drafts.ts")).testDraft,
  readTests: async () => (await import("./tasks/tests.ts")).readTests,
  runTests: async () => (await import("./tasks/tests.ts")).runTests,
  mergeReports: async () => (await import("../models/shadow-report.ts")).mergeReports,
  shadow: async () => (await import("./tasks/shadow.ts")).shadow,
  clientRecords: async () => (await import("./tasks/client-records.ts")).clientRecords,
  backtest: async () => (await import("./tasks/analysis.ts")).backtest,
  merge: async () => (await import("./tasks/analysis.ts")).merge,
  index: async () => (await import("../log/terms.ts")).blocksOf,
  tally: async () => (await import("./tasks/tally.ts")).tally,
  plot: async () => (await import("./tasks/plot.ts")).plot,
  chart: async () => (await import("./tasks/charts.ts")).chart,
  rows: async () => (await import("./tasks/charts.ts")).rows,
  table: async () => (await import("./tasks/table.ts")).table,
  trainRouter: async () => (await import("./tasks/routers.ts")).train,
  correctRouter: async () => (await import("./tasks/routers.ts")).correct,
  inspectRouter: async () => (await import("./tasks/routers.ts")).inspect,
  png: async () => (await import("./tasks/charts.ts")).png,
};

export type Tasks = { [Name in keyof typeof tasks]: Awaited<ReturnType<(typeof tasks)[Name]>> };

/** A result travels as JSON, since a copy between threads would turn a `Decimal` into a plain object. */
export type TaskReply = { json: SplitJson } | { refusal: Diagnostic };

const loaded: Partial<Record<keyof Tasks, (input: never) => unknown>> = {};

export default async function run({ name, input }: { name: keyof Tasks; input: never }): Promise<TaskReply> {
  try {
    loaded[name] ??= await tasks[name]();
    const json = splitJson(await loaded[name](input));
    if (joinedLength(json) > limits.own.answer) throw pastLimit("the result", "answer", limits.own);
    return { json };
  } catch (error) {
    if (error instanceof RulingError) return { refusal: error.diagnostic };
    throw error;
  }
}
