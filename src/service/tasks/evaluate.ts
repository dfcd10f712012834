// Evaluations that are too heavy for the main thread, and replays.
import type { MessagePort } from "node:worker_threads";
import type { AsyncOptions } from "../../engine/model.ts";
import { type Evaluation, type Inputs, parseJson, type Replay, replay } from "../../index.ts";
import { agentBehind } from "../agent-port.ts";
import type { Bundle } from "../bundle.ts";
import { readRecord } from "../records.ts";
import { modelOf } from "./models.ts";

export function evaluate(task: {
  bundle: Bundle;
  inputs: string;
  options: AsyncOptions;
  port?: MessagePort;
}): Promise<Evaluation> {
  const { bundle, inputs, options, port } = task;
  return modelOf(bundle).evaluateAsync(parseJson(inputs) as Inputs, { ...options, agent: port && agentBehind(port) });
}

/** It asks no agent. That the model may be another is for the caller to know, and is no difference. */
export async function replayRecord({ bundle, record }: { bundle: Bundle; record: string }): Promise<Replay> {
  const result = await replay(modelOf(bundle), readRecord(record), { trace: true, exact: "auto" });
  return { ...result, differences: result.differences.filter(({ kind }) => kind !== "model") };
}
