// Runs a file of rows, or recorded evaluations, through two versions of a model, and counts how the answers change.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { type Agent, AgentTally } from "../agents/agent.ts";
import { mapEntries, unpack } from "../agents/pack.ts";
import { sharedAgent } from "../agents/shared.ts";
import { Backtest, type BacktestResult, sidesOf } from "../analysis/backtest.ts";
import { type Diagnostic, diagnostic, type Location, RulingError } from "../diagnostics/index.ts";
import type { EvaluationRecord } from "../engine/records/record.ts";
import { checkRecord, replay } from "../engine/records/replay.ts";
import type { Clock } from "../feel/effects.ts";
import { isTemporal } from "../feel/values/temporal.ts";
import { formatTemporal } from "../feel/values/temporal-text.ts";
import { sourceText } from "../formats/source.ts";
import { type Evaluation, type Inputs, type Model, parseJson } from "../index.ts";
import { readBytes } from "../node.ts";
import { placeOfRow, type ReadOptions, type RowInput } from "../rows/source.ts";
import { type MatchOptions, openModelRows, rowReader } from "./model-rows.ts";
import { countProblem, emptyTally, rowProblems } from "./tally.ts";

/** A sample's inputs are plain data, while a row may give the model FEEL's own dates. */
function asText(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(asText);
  if (isTemporal(value)) return formatTemporal(value);
  return value.constructor === Object ? mapEntries(value as Record<string, unknown>, asText) : value;
}

export interface BacktestRun {
  samples?: number;
  /** Asked only with a cap. A question that both models ask is asked once. */
  agent?: Agent;
  maxCalls?: number;
  concurrency?: number;
  clock?: Clock;
  timeZone?: string;
  onProgress?(progress: { rows: number; share?: number }): void;
}

export interface BacktestSummary extends BacktestResult {
  /** The cases in which each model reported an error. */
  errors: { before: number; after: number };
  /** Why the first few unreadable cases could not be read, and the first few errors that only the new model has. */
  diagnostics: Diagnostic[];
  agentCalls: number;
}

type Pair = readonly [old: Model, next: Model];

const KEPT_DIAGNOSTICS = 5;
const errorIn = ({ diagnostics }: Evaluation): Diagnostic | undefined =>
  diagnostics.find(({ severity }) => severity === "error");

class Counter {
  readonly agent: Agent | undefined;
  rows = 0;
  private readonly backtest: Backtest;
  private readonly summary = { errors: { before: 0, after: 0 }, diagnostics: [] as Diagnostic[], agentCalls: 0 };

  constructor({ samples, agent, maxCalls = 0 }: BacktestRun) {
    this.backtest = new Backtest({ samples });
    const counted: Agent = (request) => {
      this.summary.agentCalls++;
      return agent!(request);
    };
    this.agent = agent && maxCalls > 0 ? sharedAgent(counted, { maxCalls }) : undefined;
  }

  private note(fault: Diagnostic, place: Location): void {
    const { diagnostics } = this.summary;
    if (diagnostics.length < KEPT_DIAGNOSTICS)
      diagnostics.push({ ...fault, location: { ...fault.location, character: undefined, ...place } });
  }

  unreadable(fault: Diagnostic, place: Location): void {
    this.rows++;
    this.backtest.skip("unreadable");
    this.note(fault, place);
  }

  /** What an agent's failure makes of an answer says nothing of the change, so such a case counts as unanswered. */
  add(
    id: string | number,
    inputs: Inputs,
    old: Evaluation,
    next: Evaluation,
    isUnanswered: boolean,
    place: () => Location,
  ): void {
    this.rows++;
    if (isUnanswered) {
      this.backtest.skip("unanswered");
      return;
    }
    this.backtest.add({ id, inputs: asText(inputs) as Inputs, ...sidesOf(old, next) });
    const [before, after] = [errorIn(old), errorIn(next)];
    if (before) this.summary.errors.before++;
    if (after) this.summary.errors.after++;
    if (after && !before) this.note(after, place());
  }

  result(): BacktestSummary {
    return { ...this.backtest.result(), ...this.summary };
  }
}

const agentFailed = ({ diagnostics }: Evaluation): boolean => diagnostics.some(({ code }) => code.startsWith("agent-"));

export async function backtestRows(
  [old, next]: Pair,
  input: RowInput,
  options: BacktestRun & MatchOptions & ReadOptions = {},
): Promise<BacktestSummary> {
  const { source, match, warnings } = await openModelRows(old, input, { ...options, also: next });
  const counter = new Counter(options);
  const binders = [rowReader(old, match), rowReader(next, match)];
  const now = options.clock?.() ?? new Date();
  const settings = {
    ...match.selection,
    clock: () => now,
    timeZone: options.timeZone,
    exact: "auto" as const,
    agent: counter.agent,
  };
  const { concurrency = 8 } = options;
  // A row that misses a rule by its letter case would not show a change to that rule.
  const nearMisses = emptyTally();
  const asks = old.hasAgents || next.hasAgents;
  try {
    for await (const block of source.blocks()) {
      const [ofOld, ofNext] = binders.map((bind) => bind(block));
      let waiting: Promise<() => void>[] = [];
      // Rows are counted in their order, whichever is answered first, so that the samples are always the same.
      const settle = async (): Promise<void> => {
        for (const count of await Promise.all(waiting)) count();
        waiting = [];
      };
      for (let at = 0; at < block.rows.length; at++) {
        const line = block.lines[at];
        const place = (): Location => placeOfRow(source, line);
        const damage = block.faults?.get(at);
        const before = damage ? [diagnostic("error", "invalid-row", damage)] : ofOld.read(block.rows[at]);
        const after = ofNext.read(block.rows[at]);
        if (!damage) for (const each of ofNext.warnings ?? ofOld.warnings ?? []) countProblem(nearMisses, each, line);
        if (Array.isArray(before)) counter.unreadable(before[0], place());
        else if (Array.isArray(after)) counter.unreadable(after[0], place());
        else if (!asks)
          counter.add(line, after, old.evaluate(before, settings), next.evaluate(after, settings), false, place);
        else {
          const both = Promise.all([old.evaluateAsync(before, settings), next.evaluateAsync(after, settings)]);
          waiting.push(both.then((runs) => () => counter.add(line, after, ...runs, runs.some(agentFailed), place)));
          if (waiting.length >= concurrency) await settle();
        }
      }
      await settle();
      options.onProgress?.({ rows: counter.rows, share: source.progress() });
    }
  } finally {
    await source.close();
  }
  const summary = counter.result();
  return { ...summary, diagnostics: [...summary.diagnostics, ...rowProblems(source, nearMisses), ...warnings()] };
}

/** The texts of the records in a file: one a line in JSON Lines, or else the whole file. */
async function* recordTexts(file: string): AsyncGenerator<{ text: string; line?: number }> {
  if (!/\.(?:jsonl|ndjson)$/i.test(file)) return yield { text: sourceText(await readBytes(file), { file }) };
  let line = 0;
  for await (const text of createInterface({ input: createReadStream(file), crlfDelay: Number.POSITIVE_INFINITY })) {
    line++;
    if (text.trim()) yield { text: text.trim(), line };
  }
}

/** Both models get each record's inputs, clock and agents' answers. */
export async function backtestRecords(
  models: Pair,
  files: readonly string[],
  options: BacktestRun = {},
): Promise<BacktestSummary> {
  const counter = new Counter(options);
  for (const file of files) {
    for await (const { text, line } of recordTexts(file)) {
      const place = { file, ...(line && { line }) };
      try {
        const record: EvaluationRecord = checkRecord(parseJson(text));
        if (record.redacted)
          throw new RulingError("invalid-record", "the record is redacted, so its inputs are not known");
        const tally = new AgentTally();
        const [old, next] = await Promise.all(
          models.map((model) => replay(model, record, { agent: counter.agent, tally, exact: "auto" })),
        );
        counter.add(
          line ? `${file}:${line}` : file,
          mapEntries(record.inputs, unpack),
          old,
          next,
          tally.unanswered > 0,
          () => place,
        );
      } catch (error) {
        if (!(error instanceof RulingError)) throw error;
        counter.unreadable(diagnostic("error", error.code, error.message, {}, error.hint), place);
      }
      options.onProgress?.({ rows: counter.rows });
    }
  }
  return counter.result();
}
