// Evaluations that are too heavy for the main thread, or whose versions are too large for it, and replays.
import type { MessagePort } from "node:worker_threads";
import type { AsyncOptions } from "../../../index.ts";
import { type Inputs, parseJson, type Replay, replay } from "../../../index.ts";
import { type Answered, answered, type Origin, readRecord, recordMeter } from "../../log/records.ts";
import type { Bundle } from "../../models/bundle.ts";
import { agentBehind } from "../agent-port.ts";
import { BudgetedEvaluator } from "../budget.ts";
import { limits, modelOf } from "./models.ts";

interface Task {
  bundle: Bundle<string | Uint8Array>;
  origin: Origin;
  options: AsyncOptions;
  /** A list of inputs, as JSON. */
  rows: string;
  port?: MessagePort;
}

/** It stops before the first row for which `run` gives nothing. */
async function answerRows(
  { bundle, origin, options, rows, port }: Task,
  run: BudgetedEvaluator["evaluate"],
): Promise<Answered[]> {
  const withAgent = { ...options, agent: port && agentBehind(port) };
  const count = recordMeter(limits.own);
  const answers: Answered[] = [];
  for (const inputs of parseJson(rows) as Inputs[]) {
    const evaluation = await run(bundle, inputs, withAgent);
    if (!evaluation) break;
    answers.push(count(answered(evaluation, origin, limits.own)));
  }
  return answers;
}

export const evaluate = (task: Task) =>
  answerRows(task, (bundle, inputs, options) => modelOf(bundle).evaluateAsync(inputs, options));

const resident = new BudgetedEvaluator(limits.engine);

export const withinBudget = (task: Task) => answerRows(task, (...call) => resident.evaluate(...call));

/** It asks no agent. That the model may be another is for the caller to know, and is no difference. */
export async function replayRecord({ bundle, record }: { bundle: Bundle; record: string }): Promise<Replay> {
  const result = await replay(modelOf(bundle), readRecord(record), { trace: true, exact: "auto" });
  return { ...result, differences: result.differences.filter(({ kind }) => kind !== "model") };
}
