// Counts how answers change over real cases. Results are plain JSON, and those of several parts can be merged.

import { type Diagnostic, hasErrors, RulingError } from "../diagnostics/index.ts";
import { isRecord, stringifyJson } from "../feel/host/json.ts";
import type { HostValue } from "../feel/host/write.ts";
import { Fault } from "../feel/values/fault.ts";
import {
  add,
  compareNumbers,
  divide,
  type FeelNumber,
  isNumber,
  multiply,
  negate,
  parseNumber,
  subtract,
} from "../feel/values/number.ts";
import { entryOf, sameAnswer } from "./answers.ts";

const BACKTEST_VERSION = 1;

export interface BacktestCase {
  /** What the caller knows the case by: a row's number, or the id of a logged decision. */
  id?: string | number;
  inputs: object;
  /** The outputs of the two models. `before` may come from a log. */
  before: object;
  after: object;
  /** The models in which the case met an error. A failure is another answer than null. */
  fails?: ("before" | "after")[];
}

interface Evaluated {
  outputs: object;
  diagnostics: readonly Diagnostic[];
}

export interface Transition {
  before: HostValue;
  after: HostValue;
  count: number;
}

/** Over the cases in which both answers are numbers. Sums are exact, so they may be Decimals. */
export interface NumberChanges {
  count: number;
  raised: number;
  lowered: number;
  totalBefore: FeelNumber;
  totalAfter: FeelNumber;
  /** The least and the greatest of after − before. */
  least: FeelNumber;
  greatest: FeelNumber;
  /** The change that is largest in percent of the old answer, up or down. Changes from zero have none, and are counted. */
  largestPercent?: FeelNumber;
  fromZero?: number;
}

export interface OutputChanges {
  /** A decision's name, followed by the names of entries where its answer is a context. */
  path: string[];
  changed: number;
  /** How often each answer became each other, or stayed, the most frequent first. */
  transitions: Transition[];
  /** Whether there were too many distinct answers to count them all. The other figures are whole all the same. */
  partial?: true;
  numbers?: NumberChanges;
}

export interface BacktestResult {
  version: number;
  /** The cases that were compared, and those of them in which any answer changed. */
  compared: number;
  changed: number;
  /** Those of the changed in which only the new model fails, and only the old one. Their outputs may be the same. */
  startedFailing: number;
  stoppedFailing: number;
  /** Cases that needed an answer from an agent and had none, and cases that could not be read. */
  unanswered: number;
  unreadable: number;
  outputs: OutputChanges[];
  /** Some changed cases, of as many different kinds of change as there is room for. */
  samples: BacktestCase[];
}

export interface BacktestOptions {
  /** The most samples to keep; 10 by default. */
  samples?: number;
}

/** A case's outputs and failures, from its evaluation by each model. */
export function sidesOf(before: Evaluated, after: Evaluated): Required<Omit<BacktestCase, "id" | "inputs">> {
  const fails = (["before", "after"] as const).filter((_, at) => hasErrors((at ? after : before).diagnostics));
  return { before: before.outputs, after: after.outputs, fails };
}

/** For the answers that change, and again for those that stay. */
const MAX_TRANSITIONS = 500;
const MAX_ENTRY_DEPTH = 3;

const sum = (a: FeelNumber, b: FeelNumber): FeelNumber => orKeep(add(a, b), a);
const orKeep = (result: FeelNumber | Fault, kept: FeelNumber): FeelNumber => (result instanceof Fault ? kept : result);
const sizeOf = (number: FeelNumber): FeelNumber => (compareNumbers(number, 0) < 0 ? negate(number) : number);
const percentOf = (part: FeelNumber, whole: FeelNumber): FeelNumber =>
  orKeep(divide(orKeep(multiply(part, 100), part), sizeOf(whole)), part);

/** The outputs that moved by more than so many percent in some case. A change from zero, or of anything but a number, is more. */
export function outputsBeyond({ outputs }: BacktestResult, percent: number): OutputChanges[] {
  return outputs.filter(({ changed, numbers }) => {
    if (changed !== (numbers ? numbers.raised + numbers.lowered - (numbers.fromZero ?? 0) : 0)) return true;
    return compareNumbers(sizeOf(numbers?.largestPercent ?? 0), percent) > 0;
  });
}

/** `JSON.stringify` writes a Decimal as text, so a result that has been through it has text for its longer numbers. */
function withDecimals(numbers: NumberChanges): NumberChanges {
  const entries = Object.entries(numbers).map(([key, each]) => [
    key,
    typeof each === "string" ? parseNumber(each) : each,
  ]);
  return Object.fromEntries(entries);
}

class OutputTally {
  readonly entries = new Map<string, OutputTally>();
  private readonly result: OutputChanges;
  /** By the old answer and then the new. Lists and contexts go by their JSON, in a map apart from text. */
  private readonly counts = new Map<unknown, Map<unknown, Transition>>();
  private readonly spelt = new Map<string, object>();
  private readonly kept = { changed: 0, same: 0 };

  constructor(path: string[]) {
    this.result = { path, changed: 0, transitions: [] };
  }

  entry(key: string): OutputTally {
    let tally = this.entries.get(key);
    if (!tally) {
      tally = new OutputTally([...this.result.path, key]);
      this.entries.set(key, tally);
    }
    return tally;
  }

  /** Says whether anything changed. Where both answers are contexts, each entry is counted on its own. */
  add(before: HostValue, after: HostValue): boolean {
    if (
      this.result.path.length <= MAX_ENTRY_DEPTH &&
      (isRecord(before) || isRecord(after)) &&
      isRecord(before ?? {}) &&
      isRecord(after ?? {})
    ) {
      const [a, b] = [before ?? {}, after ?? {}] as Record<string, HostValue>[];
      let hasNewValue = false;
      let hasNewShape = before === null || after === null;
      for (const key in a) {
        if (this.entry(key).add(entryOf(a, key), entryOf(b, key))) hasNewValue = true;
        hasNewShape ||= !Object.hasOwn(b, key);
      }
      for (const key in b) {
        if (Object.hasOwn(a, key)) continue;
        if (this.entry(key).add(null, entryOf(b, key))) hasNewValue = true;
        hasNewShape = true;
      }
      // Where only entries that are null come or go, no entry shows the change, so the output as a whole does.
      if (hasNewValue || !hasNewShape || this.result.path.length === 0) return hasNewValue || hasNewShape;
    }
    const changed = !sameAnswer(before, after);
    if (changed) this.result.changed++;
    this.count(before, after, 1, changed);
    if (isNumber(before) && isNumber(after)) {
      const step = changed ? orKeep(subtract(after, before), 0) : 0;
      const sign = compareNumbers(step, 0);
      this.addNumbers({
        count: 1,
        raised: +(sign > 0),
        lowered: +(sign < 0),
        totalBefore: before,
        totalAfter: after,
        least: step,
        greatest: step,
        ...(sign !== 0 &&
          (compareNumbers(before, 0) === 0 ? { fromZero: 1 } : { largestPercent: percentOf(step, before) })),
      });
    }
    return changed;
  }

  private keyOf(value: HostValue, isKept: boolean): unknown {
    if (typeof value !== "object" || value === null) return value;
    const text = stringifyJson(value);
    if (isKept && !this.spelt.has(text)) this.spelt.set(text, {});
    return this.spelt.get(text);
  }

  private count(before: HostValue, after: HostValue, count: number, changed: boolean): void {
    const kind = changed ? "changed" : "same";
    const hasRoom = this.kept[kind] < MAX_TRANSITIONS;
    const [from, to] = [this.keyOf(before, hasRoom), this.keyOf(after, hasRoom)];
    const known = this.counts.get(from)?.get(to);
    if (known) known.count += count;
    else if (!hasRoom) this.result.partial = true;
    else {
      const transition = { before, after, count };
      this.counts.set(from, (this.counts.get(from) ?? new Map()).set(to, transition));
      this.result.transitions.push(transition);
      this.kept[kind]++;
    }
  }

  private addNumbers(more: NumberChanges): void {
    const { numbers } = this.result;
    if (!numbers) {
      this.result.numbers = { ...more };
      return;
    }
    numbers.count += more.count;
    numbers.raised += more.raised;
    numbers.lowered += more.lowered;
    numbers.totalBefore = sum(numbers.totalBefore, more.totalBefore);
    numbers.totalAfter = sum(numbers.totalAfter, more.totalAfter);
    if (compareNumbers(more.least, numbers.least) < 0) numbers.least = more.least;
    if (compareNumbers(more.greatest, numbers.greatest) > 0) numbers.greatest = more.greatest;
    if (more.fromZero) numbers.fromZero = (numbers.fromZero ?? 0) + more.fromZero;
    const [percent, known = 0] = [more.largestPercent, numbers.largestPercent];
    // Of a rise and a fall of one size the rise is kept, whatever the order in which parts are merged.
    if (percent !== undefined && (compareNumbers(sizeOf(percent), sizeOf(known)) || compareNumbers(percent, known)) > 0)
      numbers.largestPercent = percent;
  }

  merge({ changed, transitions, partial, numbers }: OutputChanges): void {
    this.result.changed += changed;
    if (partial) this.result.partial = true;
    for (const { before, after, count } of transitions) this.count(before, after, count, !sameAnswer(before, after));
    if (numbers) this.addNumbers(withDecimals(numbers));
  }

  results(): OutputChanges[] {
    const { transitions, numbers } = this.result;
    const spelling = (each: Transition): string => stringifyJson([each.before, each.after]);
    const sorted = transitions
      .map((each) => ({ ...each }))
      .sort((a, b) => b.count - a.count || (spelling(a) < spelling(b) ? -1 : 1));
    const own = { ...this.result, transitions: sorted, ...(numbers && { numbers: { ...numbers } }) };
    return [
      ...(transitions.length > 0 ? [own] : []),
      ...[...this.entries.values()].flatMap((entry) => entry.results()),
    ];
  }
}

/** Counts how the answers of two versions differ, from cases that are added one at a time. */
export class Backtest {
  private readonly counts = {
    compared: 0,
    changed: 0,
    startedFailing: 0,
    stoppedFailing: 0,
    unanswered: 0,
    unreadable: 0,
  };
  private readonly outputs = new OutputTally([]);
  private readonly samples: { sample: BacktestCase; isRepeat: boolean }[] = [];
  private readonly sampled = new Set<string>();
  private readonly room: number;

  constructor({ samples = 10 }: BacktestOptions = {}) {
    this.room = samples;
  }

  /** Counts a case, and says whether its answers changed. */
  add({ id, inputs, before, after, fails = [] }: BacktestCase): boolean {
    this.counts.compared++;
    if (!this.outputs.add(before as HostValue, after as HostValue) && fails.length !== 1) return false;
    this.counts.changed++;
    if (fails.length === 1) this.counts[fails[0] === "after" ? "startedFailing" : "stoppedFailing"]++;
    if (this.sampled.size < this.room)
      this.sample({ ...(id !== undefined && { id }), inputs, before, after, ...(fails.length > 0 && { fails }) });
    return true;
  }

  /** Counts a case that cannot be compared. */
  skip(reason: "unanswered" | "unreadable"): void {
    this.counts[reason]++;
  }

  /** A new kind of change takes the place of a sample that repeats another. */
  private sample(sample: BacktestCase): void {
    const { samples, sampled, room } = this;
    if (sampled.size >= room) return;
    const kind = stringifyJson([sample.before, sample.after, sample.fails ?? []]);
    const isRepeat = sampled.has(kind);
    sampled.add(kind);
    if (samples.length >= room && !isRepeat)
      samples.splice(
        samples.findLastIndex((each) => each.isRepeat),
        1,
      );
    if (samples.length < room) samples.push({ sample, isRepeat });
  }

  merge(part: BacktestResult): this {
    if (part?.version !== BACKTEST_VERSION)
      throw new RulingError("usage", `this is not the result of a backtest of format ${BACKTEST_VERSION}`);
    const { counts } = this;
    // The parts that 0.1 stored have no counts of failures.
    for (const key of Object.keys(counts) as (keyof typeof counts)[]) counts[key] += part[key] ?? 0;
    for (const output of part.outputs) output.path.reduce((tally, key) => tally.entry(key), this.outputs).merge(output);
    for (const sample of part.samples) this.sample(sample);
    return this;
  }

  result(): BacktestResult {
    return {
      version: BACKTEST_VERSION,
      ...this.counts,
      outputs: this.outputs.results(),
      samples: this.samples.map(({ sample }) => sample),
    };
  }
}

/** Joins the results of the parts of one backtest. */
export function mergeBacktests(parts: Iterable<BacktestResult>, options?: BacktestOptions): BacktestResult {
  const whole = new Backtest(options);
  for (const part of parts) whole.merge(part);
  return whole.result();
}
