// Evaluations that are too heavy for the main thread, or whose versions are too large for it, and replays.

import type { MessagePort } from "node:worker_threads";
import { unpack } from "../../../agents/pack.ts";
import { type Inputs, parseJson, type Replay, RulingError, replay, type Trace } from "../../../index.ts";
import { type Answered, type Asker, answered, readRecord, recordMeter } from "../../log/records.ts";
import { dropUnread, needsUnlogged } from "../../log/unread.ts";
import type { Bundle } from "../../models/bundle.ts";
import { agentBehind } from "../agent-port.ts";
import { BudgetedEvaluator, type LoggedOptions } from "../budget.ts";
import { limits, modelOf } from "./models.ts";
import { type PassedOver, passedOver } from "./passed-over.ts";

interface Task {
  bundle: Bundle<string | Uint8Array>;
  origin: Asker;
  options: LoggedOptions;
  /** A list of inputs, as JSON. */
  rows: string;
  /** Whether they are written as a record has them. */
  isPacked: boolean;
  port?: MessagePort;
}

/** It stops before the first row for which `run` gives nothing. */
async function answerRows(
  { bundle, origin, options, rows, isPacked, port }: Task,
  run: BudgetedEvaluator["evaluate"],
): Promise<Answered[]> {
  const withAgent = { ...options, agent: port && agentBehind(port) };
  const count = recordMeter(limits.own);
  const answers: Answered[] = [];
  for (const inputs of (isPacked ? unpack(JSON.parse(rows)) : parseJson(rows)) as Inputs[]) {
    const evaluation = await run(bundle, inputs, withAgent);
    if (!evaluation) break;
    answers.push(count(answered(evaluation, origin, limits.own, answers.length)));
  }
  return answers;
}

export const evaluate = (task: Task) =>
  answerRows({ ...task, options: { ...task.options, limits: undefined } }, async (bundle, inputs, options) => {
    const model = modelOf(bundle);
    const evaluation = await model.evaluateAsync(inputs, options);
    if (!options.logUnread) dropUnread(model, evaluation);
    return evaluation;
  });

const resident = new BudgetedEvaluator(limits.engine);

export const withinBudget = (task: Task) => answerRows(task, (...call) => resident.evaluate(...call));

/** It asks no agent. That the model may be another is for the caller to know, and is no difference. */
export async function replayRecord(task: {
  bundle: Bundle<string | Uint8Array>;
  record: string;
  isOtherVersion?: boolean;
  /** Adds why rules did not match: in the record's own trace, if it keeps one. */
  explains?: boolean;
  /** Explains also the tables of imports. */
  withImports?: boolean;
}): Promise<Replay & { passedOver?: PassedOver[] }> {
  const { bundle, record, isOtherVersion } = task;
  const [model, stored] = [modelOf(bundle), readRecord(record)];
  if (isOtherVersion && needsUnlogged(model, stored.inputs)) {
    const hint = "--log-unread keeps such values from then on";
    throw new RulingError(
      "usage",
      "this version reads a key whose value was not logged, since the version that answered did not read it",
      {},
      hint,
    );
  }
  const result = await replay(model, stored, { trace: true, exact: "auto" });
  const trace = stored.trace ? (unpack(stored.trace) as Trace) : result.trace!;
  return {
    ...result,
    differences: result.differences.filter(({ kind }) => kind !== "model"),
    ...(task.explains && { passedOver: passedOver(model.resolved, trace, task.withImports ?? false) }),
  };
}
