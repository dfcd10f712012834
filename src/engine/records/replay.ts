// Repeats a recorded evaluation, on the same model or on another version of it, and says what differs.

import type { Agent } from "../../agents/agent.ts";
import { type Json, type JsonObject, mapEntries, unpack } from "../../agents/pack.ts";
import { type Diagnostic, RulingError } from "../../diagnostics/index.ts";
import type { Recording } from "../../feel/effects.ts";
import type { Inputs } from "../../feel/host/inputs.ts";
import { isRecord } from "../../feel/host/json.ts";
import { fromHost } from "../../feel/host/read.ts";
import { type Exactness, type HostValue, toHost } from "../../feel/host/write.ts";
import { metered } from "../../feel/limits.ts";
import { Fault } from "../../feel/values/fault.ts";
import { anyType, type FeelType, findMismatch } from "../../feel/values/type.ts";
import type { AgentOptions, Past } from "../agents/consult.ts";
import type { BoxQuestion } from "../agents/inquiry.ts";
import { consult, type Evaluation } from "../evaluate.ts";
import type { CompiledModel, Model } from "../model.ts";
import { REDACTED } from "../redaction/data.ts";
import { type EvaluationRecord, packEntries, type QuestionRecord, questionRecord, RECORD_VERSION } from "./record.ts";

export interface ReplayOptions extends AgentOptions {
  /** Asked only the questions that the record does not answer. */
  agent?: Agent;
  /** Inputs that take the place of the recorded ones of their names, such as those that were redacted. */
  inputs?: Inputs;
  trace?: boolean;
  exact?: Exactness;
}

export type Difference =
  | { kind: "model"; recorded: string; replayed: string }
  /** A side is absent where it has no such output. `reason` is given where the replayed one has failed. */
  | { kind: "output"; decision: string; recorded?: HostValue; replayed?: HostValue; reason?: string }
  /** A question that the record does not hold. */
  | { kind: "question"; decision: string; prompt: string };

export interface Replay extends Evaluation {
  differences: Difference[];
  /** How many needed questions got no answer from the record or the agent, and so failed by their policy. */
  unanswered: number;
}

const isListOf = (value: unknown, test: (item: JsonObject) => boolean): boolean =>
  Array.isArray(value) && value.every((item) => isRecord<Json>(item) && test(item));

/** The data as a record. Throws a `RulingError` where it is none. */
export function checkRecord(data: unknown, file?: string): EvaluationRecord {
  const refuse = (message: string, hint?: string): RulingError =>
    new RulingError("invalid-record", message, file ? { file } : {}, hint);
  if (!isRecord(data) || typeof data.version !== "number")
    throw refuse("this is not the record of an evaluation", "write one with `ruling eval --record FILE`");
  if (data.version !== RECORD_VERSION)
    throw refuse(`the record is of format ${data.version}, but this version of Ruling reads format ${RECORD_VERSION}`);
  const { questions = [], effects = {}, redacted = [], file: model = "" } = data;
  const isSound = {
    model: typeof data.model === "string",
    file: typeof model === "string",
    clock: typeof data.clock === "string" && !Number.isNaN(Date.parse(data.clock)),
    timeZone: typeof (data.timeZone ?? "") === "string",
    inputs: isRecord(data.inputs),
    outputs: isRecord(data.outputs),
    questions: isListOf(
      questions,
      ({ prompt, inputs, attempts }) =>
        typeof prompt === "string" &&
        isRecord(inputs) &&
        isListOf(attempts, ({ attempt }) => typeof attempt === "number"),
    ),
    effects: isRecord(effects) && Object.values(effects).every((results) => isListOf(results, () => true)),
    redacted: Array.isArray(redacted),
  };
  const broken = Object.entries(isSound).find(([, sound]) => !sound);
  if (broken) throw refuse(`the record's "${broken[0]}" is missing or damaged`);
  return data as unknown as EvaluationRecord;
}

/** Whether two values are the same, where a redacted part stands for any. */
function fits(recorded: Json | undefined, replayed: Json | undefined, isRedacted: boolean): boolean {
  if (recorded === replayed || (isRedacted && recorded === REDACTED)) return true;
  if (typeof recorded !== "object" || typeof replayed !== "object" || !recorded || !replayed) return false;
  const [left, right] = [recorded, replayed] as JsonObject[];
  return (
    Array.isArray(recorded) === Array.isArray(replayed) &&
    Object.keys(left).length === Object.keys(right).length &&
    Object.keys(left).every((key) => Object.hasOwn(right, key) && fits(left[key], right[key], isRedacted))
  );
}

/** Whether a prompt holds, in order, all that is left of a redacted one. */
function fitsPrompt(recorded: string, prompt: string): boolean {
  let at = 0;
  return recorded.split(REDACTED).every((piece) => {
    const found = prompt.indexOf(piece, at);
    at = found + piece.length;
    return found >= 0;
  });
}

const sortKeys = (_: string, value: unknown): unknown =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** The results of the record's impure calls, ready to be given again. */
export function journalOf(record: EvaluationRecord): Map<string, Recording> {
  const journal = new Map<string, Recording>();
  for (const [call, effects] of Object.entries(record.effects ?? {})) {
    const results = effects.map((each) =>
      "value" in each ? fromHost(unpack(each.value), call) : new Fault(each.code, each.message),
    );
    journal.set(call, { results, used: 0 });
  }
  return journal;
}

function pastOf(record: EvaluationRecord, isSameModel: boolean, strange: QuestionRecord[]): Past {
  // A store or a formatter may have sorted the record's keys, and with them those of a context that a prompt prints.
  const keyOf = ({ decision, entry, prompt, inputs }: QuestionRecord): string =>
    JSON.stringify(record.redacted ? [decision, entry] : [decision, entry, isSameModel || prompt, inputs], sortKeys);
  const unused = new Map<string, QuestionRecord[]>();
  for (const each of record.questions ?? []) {
    const key = keyOf(each);
    if (!unused.get(key)?.push(each)) unused.set(key, [each]);
  }

  const reasons = new Map<BoxQuestion, string | undefined>();

  function answer(question: BoxQuestion): boolean {
    const asked = questionRecord(question);
    const candidates = unused.get(keyOf(asked)) ?? [];
    // A template may branch on a redacted value, but only a changed model can have another template.
    const index = candidates.findIndex(
      ({ prompt, inputs }) => fits(inputs, asked.inputs, true) && (isSameModel || fitsPrompt(prompt, asked.prompt)),
    );
    if (index < 0) strange.push(asked);
    const { attempts = [], unasked } = index < 0 ? {} : candidates.splice(index, 1)[0];
    reasons.set(question, unasked);
    const last = attempts.at(-1);
    if (!last) return false;
    question.attempts = attempts.map((attempt) => ({ ...attempt }));
    // What failed then fails now, unless this model accepts one of its answers.
    question.closed = last.error !== undefined || last.problem !== undefined;
    return true;
  }
  return {
    journal: journalOf(record),
    answer,
    reasonFor: (question) => reasons.get(question) ?? "the record has no answer to this question",
  };
}

/** A redacted part becomes null where its type takes no such text, which would make the whole input null. */
function standIn(value: Json, type: FeelType = anyType): Json {
  if (value === REDACTED) return findMismatch(value, type) ? null : value;
  if (Array.isArray(value)) return value.map((item) => standIn(item, type.item));
  return isRecord(value)
    ? mapEntries(value, (entry, key) => standIn(entry, type.fields?.find(({ name }) => name === key)?.type))
    : value;
}

/** A record may hold an answer that rested on an error, as the first release gave them. */
function reasonFor(decision: string, diagnostics: readonly Diagnostic[]): { reason: string } | undefined {
  const error = diagnostics.find(({ severity, location }) => severity === "error" && location.decision === decision);
  return error && { reason: `a decision that meets an error is null: ${error.message}` };
}

/** Evaluates on the record's inputs, clock, impure calls and answers. With no `agent`, it makes no call. */
export async function replay(model: Model, data: EvaluationRecord, options: ReplayOptions = {}): Promise<Replay> {
  const { program } = model as CompiledModel;
  const record = checkRecord(data);
  const { decision, service, redacted } = record;
  const hash = program.knownHash ?? (await model.hash());
  const types = new Map(redacted && model.describe({ decision, service }).inputs.map(({ name, type }) => [name, type]));
  const inputs = mapEntries(record.inputs, (value, name) => unpack(redacted ? standIn(value, types.get(name)) : value));
  const strange: QuestionRecord[] = [];
  const asBefore = { decision, service, timeZone: record.timeZone, record: true, clock: () => new Date(record.clock) };
  const result = await consult(
    program,
    { ...inputs, ...options.inputs },
    // V8 is many times slower to add keys to an object that a spread has made.
    Object.assign({}, options, asBefore),
    toHost,
    metered(program.limits, () => pastOf(record, hash === record.model, strange)),
  );
  const { record: again, outputs, diagnostics, trace } = result;

  const differences: Difference[] =
    hash === record.model ? [] : [{ kind: "model", recorded: record.model, replayed: hash }];
  for (const { decision, prompt } of strange) differences.push({ kind: "question", decision, prompt });
  const sides = [packEntries(mapEntries(record.outputs, unpack)), again!.outputs].map(
    (side) => new Map(Object.entries(side)),
  );
  for (const name of new Set(sides.flatMap((side) => [...side.keys()]))) {
    const [recorded, replayed] = sides.map((side) => side.get(name));
    if (fits(recorded, replayed, !!redacted)) continue;
    differences.push({
      kind: "output",
      decision: name,
      ...(recorded !== undefined && { recorded: unpack(recorded) as HostValue }),
      ...(replayed !== undefined && { replayed: unpack(replayed) as HostValue }),
      ...(replayed === null && reasonFor(name, diagnostics)),
    });
  }
  const unanswered = again!.questions?.filter(({ unasked }) => unasked !== undefined).length ?? 0;
  return { outputs, diagnostics, ...(trace && { trace }), differences, unanswered };
}
