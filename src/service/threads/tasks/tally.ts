// Counts one part of the decision log for a chart: outcomes and agent calls by period, and rule hits.

import { unpack } from "../../../agents/pack.ts";
import { countRules, emptyTally, increment } from "../../../batch/tally.ts";
import { hasErrors } from "../../../diagnostics/index.ts";
import { formatValue } from "../../../engine/trace/explain.ts";
import { isRecord } from "../../../feel/host/json.ts";
import { offsetAtInstant } from "../../../feel/values/zones.ts";
import { Decimal, type HostValue, replay, type Trace } from "../../../index.ts";
import { timeOf } from "../../../store/ids.ts";
import type { Logged } from "../../../store/log.ts";
import { hasLostTrace, readRecord, type StoredRecord } from "../../log/records.ts";
import type { Bundle } from "../../models/bundle.ts";
import { modelOf } from "./models.ts";

export interface Subject {
  view: "outcomes" | "timeline" | "rules" | "agents";
  decision: string;
  /** The field of the decision's result; by default its first. */
  field?: string;
  /** Milliseconds in a period. */
  interval: number;
  /** Absent for UTC. */
  timeZone?: string;
}

export interface Period {
  /** On the clocks of the time zone, counted as if they showed UTC. */
  start: number;
  calls: number;
  avoided: number;
  failed: number;
  outcomes: [outcome: string | number, count: number][];
}

export interface Counts {
  evaluations: number;
  /** The field that was counted, where results have fields. */
  field?: string;
  periods: Period[];
  hits: [table: string, rules: [rule: number, count: number][]][];
}

function outcomeOf(result: unknown, field: string | undefined): string | number {
  const value = isRecord(result) ? (Object.hasOwn(result, field!) ? result[field!] : null) : result;
  // Blank text would give a bar no label.
  if (typeof value === "string") return /[^\s\p{C}]/u.test(value) ? value : "(empty text)";
  if (typeof value === "number") return value;
  if (value instanceof Decimal) return Number.isFinite(value.toNumber()) ? value.toNumber() : value.toString();
  return value === null ? "" : formatValue(value as HostValue);
}

async function traceOf(record: StoredRecord, bundle: Bundle): Promise<Trace> {
  if (hasLostTrace(record)) return [];
  return record.trace
    ? (unpack(record.trace) as Trace)
    : (await replay(modelOf(bundle), record, { trace: true })).trace!;
}

/** Whether a decision that is null is so by an error. An error in another decision leaves its null an outcome. */
async function hasFailed(record: StoredRecord, decision: string, bundle: Bundle): Promise<boolean> {
  const errors = record.diagnostics?.filter(({ severity }) => severity === "error") ?? [];
  if (errors.length === 0) return false;
  if (errors.some(({ location }) => location.decision === decision)) return true;
  const step = (await traceOf(record, bundle)).find((each) => each.decision === decision);
  return step === undefined || step.failed === true;
}

export async function tally(task: { subject: Subject; rows: Logged[]; bundle: Bundle }): Promise<Counts> {
  const { view, decision, interval, timeZone } = task.subject;
  const { bundle } = task;
  let { field } = task.subject;
  const periods = new Map<number, Omit<Period, "outcomes"> & { outcomes: Map<string | number, number> }>();
  const rules = emptyTally();
  let evaluations = 0;
  for (const { id, record: text } of task.rows) {
    const record = readRecord(text);
    const time = timeOf(id) + (timeZone ? 1000 * offsetAtInstant(timeZone, 0, timeOf(id) / 1000) : 0);
    const start = time - (time % interval);
    const period = periods.get(start) ?? { start, calls: 0, avoided: 0, failed: 0, outcomes: new Map() };
    if (view === "rules") {
      if (hasLostTrace(record)) continue;
      // A table that met an error has not found that no rule matches.
      countRules(
        rules,
        (await traceOf(record, bundle)).filter(({ failed }) => !failed),
      );
      if (hasErrors(record.diagnostics ?? [])) period.failed++;
    } else if (view === "agents") {
      for (const { attempts } of record.questions ?? [])
        for (const { reused } of attempts) period[reused ? "avoided" : "calls"]++;
      period.avoided += record.skipped ?? 0;
    } else {
      // A decision that was no output is found in the trace, if it was needed at all.
      const result = Object.hasOwn(record.outputs, decision)
        ? unpack(record.outputs[decision])
        : (await traceOf(record, bundle)).find((each) => each.decision === decision)?.result;
      if (result === undefined) continue;
      if (isRecord(result)) field ??= Object.keys(result)[0];
      if (result === null && (await hasFailed(record, decision, bundle))) period.failed++;
      else increment(period.outcomes, outcomeOf(result, field));
    }
    periods.set(start, period);
    evaluations++;
  }
  return {
    evaluations,
    field,
    periods: [...periods.values()].map((period) => ({ ...period, outcomes: [...period.outcomes] })),
    hits: [...rules.hits].map(([table, counts]) => [table, [...counts]]),
  };
}
