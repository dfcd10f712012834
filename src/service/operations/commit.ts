// Makes a command's effect durable. Its records, its events and its own receipt are stored in one transaction.

import { stringifyJson } from "../../index.ts";
import type { Entry } from "../../store/writer.ts";
import { eventRows } from "../events.ts";
import type { Done, Receipt } from "../jobs/job.ts";
import { JsonText } from "../jobs/json-text.ts";
import { type Call, type Effect, isCommand, type Operation } from "./operation.ts";

export type Outcome = { result: unknown } | { job: string };

function entryOf(done: Done<unknown>, { key }: Call, receipt: Receipt | undefined): Entry {
  if (!done.publish && !receipt) return done;
  const { evaluations, outcomes, handles, publish = [], result } = done;
  return {
    commands: receipt && [{ ...receipt, status: "succeeded", result: stringifyJson(result) }],
    evaluations,
    outcomes,
    handles,
    events: eventRows(publish, key.id, receipt?.correlation ?? null),
  };
}

export async function commit(
  operation: Operation,
  effect: Effect<unknown, unknown>,
  call: Call,
  receipt?: Receipt,
): Promise<Outcome> {
  const { service } = call;
  if ("plan" in effect) return { job: await service.jobs.submit(operation.name, effect.plan, call.key.id, receipt) };
  if ("transact" in effect) {
    const done = await service.transact(async (transaction) => {
      const done = await effect.transact(transaction);
      await service.writer.appendWithin(transaction, entryOf(done, call, receipt));
      return done;
    });
    for (const { type, data } of done.publish ?? []) service.log.info(data, type);
    return done;
  }
  if (receipt || effect.evaluations || effect.handles || effect.publish)
    await service.writer.append(entryOf(effect, call, receipt));
  if (effect.evaluations) service.metrics.evaluations.inc(effect.evaluations.length);
  return effect;
}

/** Runs an operation on an input that was admitted, as far as its result or the job that will give it. */
export async function start(operation: Operation, input: unknown, call: Call): Promise<Outcome> {
  if (!isCommand(operation)) return { result: await operation.read(input, call) };
  return commit(operation, await operation.run(input, call), call);
}

/** Waits for a job. Its result is parsed only where a transport must look into it for a chart. */
export async function resultOf(outcome: Outcome, operation: Operation, { service: { jobs } }: Call): Promise<unknown> {
  if (!("job" in outcome)) return outcome.result;
  return operation.picture ? jobs.result(outcome.job) : new JsonText(await jobs.text(outcome.job));
}

export async function perform(operation: Operation, input: unknown, call: Call): Promise<unknown> {
  const outcome = await start(operation, input, call);
  return "job" in outcome ? call.service.jobs.result(outcome.job) : outcome.result;
}
