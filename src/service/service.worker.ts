// A worker thread of the service. It runs one task at a time, and may be ended at any moment.
import { type Diagnostic, RulingError } from "../diagnostics/index.ts";
import { stringifyJson } from "../feel/host/json.ts";

const tasks = {
  inspect: async () => (await import("./tasks/inspect.ts")).inspect,
  evaluate: async () => (await import("./tasks/evaluate.ts")).evaluate,
  replay: async () => (await import("./tasks/evaluate.ts")).replayRecord,
  check: async () => (await import("./tasks/analysis.ts")).check,
  diff: async () => (await import("./tasks/analysis.ts")).diff,
  backtest: async () => (await import("./tasks/analysis.ts")).backtest,
  merge: async () => (await import("./tasks/analysis.ts")).merge,
  tally: async () => (await import("./tasks/tally.ts")).tally,
  plot: async () => (await import("./tasks/plot.ts")).plot,
  chart: async () => (await import("./tasks/charts.ts")).chart,
  rows: async () => (await import("./tasks/charts.ts")).rows,
  table: async () => (await import("./tasks/table.ts")).table,
  png: async () => (await import("./tasks/charts.ts")).png,
};

export type Tasks = { [Name in keyof typeof tasks]: Awaited<ReturnType<(typeof tasks)[Name]>> };

/** A result travels as JSON, since a copy between threads would turn a `Decimal` into a plain object. */
export type TaskReply = { json: string } | { refusal: Diagnostic };

export default async function run({ name, input }: { name: keyof Tasks; input: never }): Promise<TaskReply> {
  try {
    return { json: stringifyJson(await (await tasks[name]())(input)) };
  } catch (error) {
    if (error instanceof RulingError) return { refusal: error.diagnostic };
    throw error;
  }
}
