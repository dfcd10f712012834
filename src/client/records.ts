// Turns what a tape holds into the engine's records, and redacts them. The client and the service both do so.
import { type Json, type JsonObject, mapEntries, tagOf, unpack } from "../agents/pack.ts";
import { evaluate } from "../engine/evaluate.ts";
import type { CompiledModel } from "../engine/model.ts";
import { clockText, type EvaluationRecord, RECORD_VERSION } from "../engine/records/record.ts";
import { journalOf } from "../engine/records/replay.ts";
import { Redactor } from "../engine/redaction/redactor.ts";
import type { Trace } from "../engine/trace/trace.ts";
import { Effects } from "../feel/effects.ts";
import { metered } from "../feel/limits.ts";
import type { Tape, TapeEntry } from "./tape.ts";

/** The fields that most records lack. A redacted record keeps its trace, since it cannot rebuild it. */
export type Rest = Pick<
  EvaluationRecord,
  "decision" | "service" | "timeZone" | "diagnostics" | "effects" | "redacted"
> & {
  trace?: Trace;
};

export type ClientRecord = EvaluationRecord & Rest;

/** A record's inputs and outputs are names and values, whatever those names are. */
export const entriesOf = (packed: Json): JsonObject =>
  (tagOf(packed as object) === "$object" ? (packed as JsonObject).$object : packed) as JsonObject;

/** The model's hash must be known. `timeZone` is that of the calls which chose none. */
export function recordOf(
  model: CompiledModel,
  [time, , rest, inputs, outputs]: TapeEntry,
  timeZone: string,
): ClientRecord {
  const record: ClientRecord = {
    version: RECORD_VERSION,
    model: model.program.knownHash!,
    clock: clockText(new Date(time)),
    inputs: entriesOf(inputs),
    outputs: entriesOf(outputs),
  };
  if (timeZone !== "UTC") record.timeZone = timeZone;
  // The tape has packed these fields as it does any value, even those that were packed already.
  return rest === null ? record : Object.assign(record, unpack(rest));
}

export function addRecord(tape: Tape, record: ClientRecord, reference: string | undefined): void {
  const { version: _, model: __, clock, inputs, outputs, ...rest } = record;
  tape.add(Date.parse(clock), reference, mapEntries(inputs, unpack), mapEntries(outputs, unpack), rest);
}

/** It runs as the client's call did, with no agent. A replay would also make a record and compare it, at twice the cost. */
function traceOf({ program }: CompiledModel, record: ClientRecord, redact: readonly string[]): Trace {
  const { decision, service, timeZone, clock, inputs } = record;
  const effects = new Effects({ clock: () => new Date(clock), timeZone }, metered(program.limits, journalOf, record));
  const options = { decision, service, redact, trace: true, exact: "auto" } as const;
  return evaluate(program, mapEntries(inputs, unpack), options, effects).trace!;
}

/** Changes the record in place. Its outputs stay those that the caller got; only the trace comes from a second run. */
export function redact(model: CompiledModel, record: ClientRecord, paths: readonly string[]): void {
  const redactor = new Redactor(model.resolved, paths, record.inputs);
  const earlier = record.redacted;
  const isNew = redactor.found.length > 0;
  if (earlier && !isNew) return;
  // A trace that was made for fewer paths may show the others, and cannot be made again without the first ones.
  delete record.trace;
  if (isNew && !earlier) record.trace = traceOf(model, record, paths);
  redactor.record(record, model.program.request({ decision: record.decision, service: record.service }));
  if (earlier) record.redacted = [...earlier, ...redactor.found];
}
