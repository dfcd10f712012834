// An evaluation as the log keeps it: the engine's record, with what its caller knows it by.

import { type Json, type JsonObject, mapEntries, pack, unpack } from "../../agents/pack.ts";
import type { Evaluation, EvaluationRecord, HostValue } from "../../index.ts";
import { firstIdAt, newId } from "../../store/ids.ts";
import type { Span } from "../../store/log.ts";
import type { NewEvaluation } from "../../store/writer.ts";
import { pastLimit, type ServiceLimits } from "../settings.ts";
import { outcomeOf } from "./outcome.ts";

/** What ties a record to its caller's own data and telemetry. */
export interface Labels {
  reference?: string;
  traceparent?: string;
  requestId?: string;
}

/** A redacted record cannot rebuild its trace, so it keeps the one that was made with it. */
export type StoredRecord = EvaluationRecord & Labels & { trace?: Json };

/** A client's record loses its trace if a newer policy redacts more of it. A replay would only show what the stand-ins give. */
export const hasLostTrace = ({ redacted, trace }: StoredRecord): boolean =>
  redacted !== undefined && trace === undefined;

export const readRecord = (text: string): StoredRecord => JSON.parse(text);

export const unpackEntries = (packed: JsonObject) => mapEntries(packed, unpack) as Record<string, HostValue>;

/** Which version answered which key. */
export interface Origin extends Labels {
  model: string;
  number: number;
  key: string;
  /** For a record that was made elsewhere. */
  id?: string;
}

const member = (name: keyof Labels, value: string | undefined): string =>
  value === undefined ? "" : `,"${name}":${JSON.stringify(value)}`;

/** The row that an operation returns among its `evaluations`, to have a record stored and indexed. */
export function rowOf(record: StoredRecord, origin: Origin, limits: ServiceLimits): NewEvaluation {
  const { id = newId(), model, number, key, reference, traceparent, requestId } = origin;
  // Joined as text, since copying the record would cost more than most evaluations.
  const labels = member("reference", reference) + member("traceparent", traceparent) + member("requestId", requestId);
  const json = JSON.stringify(record);
  const text = labels ? `${json.slice(0, -1)}${labels}}` : json;
  if (text.length > limits.record) throw pastLimit("the evaluation's record", "record", limits);
  return { id, model, version: number, key_id: key, record: text, outcome: outcomeOf(record) };
}

/** Who asks, and whether they want the trace. In a batch, `references` has one for each row. */
export type Asker = Origin & { trace: boolean; references?: readonly (string | null)[] };

/** An evaluation as its caller gets it, with its row for the log. */
export interface Answered extends Omit<Evaluation, "record"> {
  row: NewEvaluation;
}

/** `index` is that of the row in its batch. */
export function answered(evaluation: Evaluation, asker: Asker, limits: ServiceLimits, index = 0): Answered {
  const { outputs, diagnostics, trace, record } = evaluation;
  const stored: StoredRecord = record!.redacted ? { ...record!, trace: pack(trace) } : record!;
  const reference = asker.references?.[index];
  const row = rowOf(stored, reference ? { ...asker, reference } : asker, limits);
  return { outputs, diagnostics, trace: asker.trace ? trace : undefined, row };
}

/** Gives a function that passes answers on until their records together pass the limit. */
export function recordMeter(limits: ServiceLimits): (answer: Answered) => Answered {
  let size = 0;
  return (answer) => {
    size += answer.row.record.length;
    if (size > limits.record) throw pastLimit("the records of one part of the batch", "record", limits);
    return answer;
  };
}

/** The ids of a period, both ends included. */
export function spanOf({ from, to }: { from?: string; to?: string }): Span {
  return {
    from: from === undefined ? undefined : firstIdAt(Date.parse(from)),
    before: to === undefined ? undefined : firstIdAt(Date.parse(to.includes("T") ? to : `${to}T23:59:59.999Z`) + 1),
  };
}
