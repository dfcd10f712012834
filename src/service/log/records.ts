// An evaluation as the log keeps it: the engine's record, and the entries by which its outcomes are found.

import { hash } from "node:crypto";
import { type Json, type JsonObject, mapEntries, pack, tagOf, unpack } from "../../agents/pack.ts";
import type { Evaluation, EvaluationRecord, HostValue } from "../../index.ts";
import { firstIdAt, newId } from "../../store/ids.ts";
import type { Span } from "../../store/log.ts";
import { MORE_OUTCOMES } from "../../store/search.ts";
import type { EvaluationRow, OutcomeRow } from "../../store/tables.ts";
import { pastLimit, type ServiceLimits } from "../settings.ts";

/** A redacted record cannot rebuild its trace, so it keeps the one that was made with it. */
export type StoredRecord = EvaluationRecord & { trace?: Json };

const MAX_OUTCOMES = 32;
const MAX_TERM_LENGTH = 100;

export const readRecord = (text: string): StoredRecord => JSON.parse(text);

export const unpackEntries = (packed: JsonObject) => mapEntries(packed, unpack) as Record<string, HostValue>;

/** Text that fits an index entry on either database, and that only equal texts share. */
export function termOf(text: string): string {
  if (text.length <= MAX_TERM_LENGTH && !/[\0\p{Cs}]/u.test(text)) return text;
  return `sha256:${hash("sha256", JSON.stringify(text), "base64url")}`;
}

export const outcomeTerm = (value: unknown): string =>
  typeof value === "number" ? `${value}` : termOf(String(value).toLowerCase());

/** Each plain value within an output, with its name. A field of a decision's result has its own name, as `Offer.rate`. */
function visitValues(
  value: Json,
  name: string,
  isField: boolean,
  visit: (name: string, outcome: string) => boolean,
): boolean {
  if (Array.isArray(value)) return value.every((item) => visitValues(item, name, isField, visit));
  if (typeof value !== "object" || value === null || tagOf(value) === "$number")
    return visit(termOf(name), outcomeTerm(unpack(value)));
  return Object.keys(value).every((key) => visitValues(value[key], isField ? name : `${name}.${key}`, true, visit));
}

/** False if `visit` stopped the walk, by returning false. */
export const visitOutcomes = ({ outputs }: StoredRecord, visit: (name: string, outcome: string) => boolean): boolean =>
  Object.keys(outputs).every((name) => visitValues(outputs[name], name, false, visit));

/** A record with more values than the index takes gets a marker, by which a search knows to read it. */
function outcomesOf(record: StoredRecord, { model, id }: EvaluationRow): OutcomeRow[] {
  const rows: OutcomeRow[] = [];
  const isWhole = visitOutcomes(record, (name, outcome) => {
    if (rows.some((each) => each.outcome === outcome && each.name === name)) return true;
    return rows.length < MAX_OUTCOMES && rows.push({ outcome, model, name, id }) > 0;
  });
  return isWhole ? rows : [...rows, { outcome: MORE_OUTCOMES, model, name: "", id }];
}

/** Which version answers which key, and whether the caller wants the trace. */
export interface Origin {
  model: string;
  number: number;
  key: string;
  trace: boolean;
}

/** An evaluation as its caller gets it, with its rows for the log. */
export interface Answered extends Omit<Evaluation, "record"> {
  row: EvaluationRow;
  outcomes: OutcomeRow[];
}

export function answered(evaluation: Evaluation, origin: Origin, limits: ServiceLimits): Answered {
  const { outputs, diagnostics, trace, record } = evaluation;
  const stored: StoredRecord = record!.redacted ? { ...record!, trace: pack(trace) } : record!;
  const text = JSON.stringify(stored);
  if (text.length > limits.record) throw pastLimit("the evaluation's record", "record", limits);
  const row = { id: newId(), model: origin.model, version: origin.number, key_id: origin.key, record: text };
  const outcomes = outcomesOf(stored, row);
  return { outputs, diagnostics, trace: origin.trace ? trace : undefined, row, outcomes };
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
