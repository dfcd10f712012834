// Makes a command's effect durable. Its records, its events and its own receipt are stored in one transaction.
import { stringifyJson } from "../../index.ts";
import type { CommandRow, EventRow } from "../../store/tables.ts";
import type { Entry } from "../../store/writer.ts";
import type { Fact } from "../events.ts";
import { type Call, type Done, type Effect, isCommand, type Operation } from "./operation.ts";

/** A BEST command as it will be stored, but for how it ended. */
export type Receipt = Omit<CommandRow, "status" | "result">;

export type Outcome = { result: unknown } | { job: string };

export function eventsOf(facts: readonly Fact[], key: string, correlation: string | null): EventRow[] {
  const time = Date.now();
  return facts.map(({ type, data, under }) => ({
    type,
    time,
    key_id: under?.key ?? key,
    correlation: under?.correlation ?? correlation,
    model: "model" in data ? data.model : null,
    data: JSON.stringify(data),
  }));
}

function entryOf(done: Done<unknown>, { key }: Call, receipt: Receipt | undefined): Entry {
  if (!done.facts && !receipt) return done;
  const { evaluations, outcomes, handles, facts = [], result } = done;
  return {
    commands: receipt && [{ ...receipt, status: "succeeded", result: stringifyJson(result) }],
    evaluations,
    outcomes,
    handles,
    events: eventsOf(facts, key.id, receipt?.correlation ?? null),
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
    for (const { type, data } of done.facts ?? []) service.log.info(data, type);
    return done;
  }
  if (receipt || effect.evaluations || effect.handles || effect.facts)
    await service.writer.append(entryOf(effect, call, receipt));
  if (effect.evaluations) service.metrics.evaluations.inc(effect.evaluations.length);
  return effect;
}

/** Runs an operation on an input that was admitted, as far as its result or the job that will give it. */
export async function start(operation: Operation, input: unknown, call: Call): Promise<Outcome> {
  if (!isCommand(operation)) return { result: await operation.read(input, call) };
  return commit(operation, await operation.run(input, call), call);
}

export async function perform(operation: Operation, input: unknown, call: Call): Promise<unknown> {
  const outcome = await start(operation, input, call);
  return "job" in outcome ? call.service.jobs.result(outcome.job) : outcome.result;
}
