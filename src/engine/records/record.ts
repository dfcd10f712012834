// The record of an evaluation: all that is needed to repeat it with no call, as plain JSON.
import type { Attempt } from "../../agents/ask.ts";
import { type Json, type JsonObject, mapEntries, pack } from "../../agents/pack.ts";
import type { Diagnostic, DiagnosticCode } from "../../diagnostics/index.ts";
import type { DialectName } from "../../dialects/index.ts";
import type { Recording } from "../../feel/effects.ts";
import { Fault } from "../../feel/values/fault.ts";
import type { Selection } from "../../resolve/index.ts";
import type { BoxQuestion } from "../agents/inquiry.ts";

export const RECORD_VERSION = 1;

/** What is empty is left out. */
export interface EvaluationRecord extends Selection {
  version: typeof RECORD_VERSION;
  /** The SHA-256 of the model and its imports, as they were read. */
  model: string;
  /** Where `ruling replay` finds the model, from the record's folder, and the dialect that it was forced to. */
  file?: string;
  dialect?: DialectName;
  /** The time of the evaluation, which `now()` gave or would have given. */
  clock: string;
  /** Absent for UTC. */
  timeZone?: string;
  inputs: JsonObject;
  outputs: JsonObject;
  diagnostics?: Diagnostic[];
  questions?: QuestionRecord[];
  /** How many agent decisions the rules did without. */
  skipped?: number;
  /** The results of impure calls, by the call and its place. */
  effects?: Record<string, Effect[]>;
  /** The inputs that were redacted. */
  redacted?: string[];
}

export type Effect = { value: Json } | { code: DiagnosticCode; message: string };

export interface QuestionRecord {
  decision: string;
  /** The way to the agent decision, where it is not the decision's whole logic. */
  entry?: string;
  prompt: string;
  inputs: JsonObject;
  attempts: Attempt[];
  /** Why it was put to no one. */
  unasked?: string;
}

export function questionRecord({ box, request, attempts, unasked }: BoxQuestion): QuestionRecord {
  const entry = [box.location.knowledgeModel, box.location.entry].filter(Boolean).join(".");
  return {
    decision: request.decision,
    ...(entry && { entry }),
    prompt: request.prompt,
    inputs: packEntries(request.inputs),
    attempts,
    ...(unasked !== undefined && { unasked }),
  };
}

export const packEntries = (object: Readonly<Record<string, unknown>>): JsonObject =>
  mapEntries(object, (entry) => pack(entry));

export function effectsOf(journal: ReadonlyMap<string, Recording>): Record<string, Effect[]> {
  const effectOf = (result: unknown): Effect =>
    result instanceof Fault ? { code: result.code, message: result.message } : { value: pack(result) };
  return Object.fromEntries(Array.from(journal, ([call, { results }]) => [call, results.map(effectOf)]));
}

const latest = { time: Number.NaN, text: "" };

/** Spelling a time costs more than most evaluations, and a busy service has many in each millisecond. */
export function clockText(date: Date): string {
  if (date.getTime() !== latest.time) Object.assign(latest, { time: date.getTime(), text: date.toISOString() });
  return latest.text;
}
