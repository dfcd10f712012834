// An evaluation as the log keeps it: the engine's record, and the entries by which its outcomes are found.
import { hash } from "node:crypto";
import { type Json, pack, tagOf, unpack } from "../agents/pack.ts";
import type { Evaluation, EvaluationRecord } from "../index.ts";
import { firstIdAt, newId } from "../store/ids.ts";
import type { Span } from "../store/log.ts";
import type { VersionSummary } from "../store/models.ts";
import type { EvaluationRow, OutcomeRow } from "../store/tables.ts";

/** A redacted record cannot rebuild its trace, so it keeps the one that was made with it. */
export type StoredRecord = EvaluationRecord & { trace?: Json };

const MOST_OUTCOMES = 32;
const LONGEST_TERM = 100;

export const readRecord = (text: string): StoredRecord => JSON.parse(text);

/** Text that fits an index entry on either database, and that only equal texts share. */
export function termOf(text: string): string {
  if (text.length <= LONGEST_TERM && !/[\0\p{Cs}]/u.test(text)) return text;
  return `sha256:${hash("sha256", JSON.stringify(text), "base64url")}`;
}

export const outcomeTerm = (value: unknown): string => termOf(String(value).toLowerCase());

/** Adds the plain values within an output. A field of a decision's result has its own name, as `Offer.rate`. */
function collect(value: Json, name: string, isField: boolean, of: EvaluationRow, found: OutcomeRow[]): void {
  if (found.length === MOST_OUTCOMES) return;
  if (Array.isArray(value))
    for (const item of value.slice(0, 10 * MOST_OUTCOMES)) collect(item, name, isField, of, found);
  else if (typeof value === "object" && value !== null && tagOf(value) !== "$number")
    for (const key in value) collect(value[key], isField ? name : `${name}.${key}`, true, of, found);
  else {
    const row = { outcome: outcomeTerm(unpack(value)), model: of.model, name: termOf(name), id: of.id };
    if (!found.some((each) => each.outcome === row.outcome && each.name === row.name)) found.push(row);
  }
}

export function rowsOf({ record, trace }: Evaluation, version: VersionSummary, key: string) {
  const stored: StoredRecord = record!.redacted ? { ...record!, trace: pack(trace) } : record!;
  const { model, number } = version;
  const row: EvaluationRow = { id: newId(), model, version: number, key_id: key, record: JSON.stringify(stored) };
  const outcomes: OutcomeRow[] = [];
  for (const name in stored.outputs) collect(stored.outputs[name], name, false, row, outcomes);
  return { row, outcomes };
}

/** The ids of a period, both ends included. */
export function spanOf({ from, to }: { from?: string; to?: string }): Span {
  return {
    from: from === undefined ? undefined : firstIdAt(Date.parse(from)),
    before: to === undefined ? undefined : firstIdAt(Date.parse(to.includes("T") ? to : `${to}T23:59:59.999Z`) + 1),
  };
}
