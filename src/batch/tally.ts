// What a batch counts. It keeps no row, so that its size does not grow with the file.
import { type Diagnostic, diagnostic, formatLocation } from "../diagnostics/index.ts";
import type { Trace } from "../index.ts";
import { placeOfRow, type RowSource } from "../rows/source.ts";

/** Diagnostics with one code and place, as the first of them. */
export interface Problem {
  diagnostic: Diagnostic;
  line: number;
  count: number;
}

export interface Tally {
  rows: number;
  failed: number;
  problems: Map<string, Problem>;
  /** How often the first output had each value. */
  outcomes: Map<string | number, number>;
  /** Once there are too many numbers to count one by one, each stands for those from it up to the next multiple of this. */
  step?: number;
  /** By table, how often each rule matched. Rule 0 counts the times that none did. */
  hits: Map<string, Map<number, number>>;
}

const MAX_PROBLEMS = 100;
const MAX_OUTCOMES = 4000;
export const OTHER_OUTCOMES = "(others)";

export function emptyTally(): Tally {
  return { rows: 0, failed: 0, problems: new Map(), outcomes: new Map(), hits: new Map() };
}

export function increment<Key>(counts: Map<Key, number>, key: Key, by = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + by);
}

export function countProblem({ problems }: Tally, diagnostic: Diagnostic, line: number): void {
  const { input, decision, column } = diagnostic.location;
  addProblem(problems, `${diagnostic.code} ${input ?? decision} ${column}`, { diagnostic, line, count: 1 });
}

function addProblem(problems: Tally["problems"], key: string, problem: Problem): void {
  const known = problems.get(key);
  if (known) known.count += problem.count;
  else if (problems.size < MAX_PROBLEMS) problems.set(key, problem);
}

export function countRules({ hits }: Tally, trace: Trace): void {
  for (const { tables } of trace) {
    for (const { location, rules } of tables) {
      const owner = location.knowledgeModel ?? location.decision ?? "";
      const table = location.entry ? `${owner}, ${location.entry}` : owner;
      const counts = hits.get(table) ?? hits.set(table, new Map()).get(table)!;
      for (const { rule } of rules) increment(counts, rule);
      if (rules.length === 0) increment(counts, 0);
    }
  }
}

/** Adds a chunk's counts. Chunks come in order, so that each problem keeps its first row. */
export function addTally(total: Tally, part: Tally): void {
  total.rows += part.rows;
  total.failed += part.failed;
  for (const [key, problem] of part.problems) addProblem(total.problems, key, problem);
  for (const [table, rules] of part.hits) {
    const counts = total.hits.get(table) ?? total.hits.set(table, new Map()).get(table)!;
    for (const [rule, count] of rules) increment(counts, rule, count);
  }
  for (const [value, count] of part.outcomes) {
    const isExtra = typeof value === "string" && total.outcomes.size > MAX_OUTCOMES && !total.outcomes.has(value);
    increment(total.outcomes, isExtra ? OTHER_OUTCOMES : floorTo(value, total.step), count);
  }
  for (let numbers = numbersIn(total); numbers.length > MAX_OUTCOMES / 2; numbers = numbersIn(total)) {
    total.step = total.step
      ? total.step * 10
      : 10 ** (Math.floor(Math.log10(numbers.at(-1)! / 2 - numbers[0] / 2)) - 2);
    total.outcomes = regroup(total.outcomes, total.step);
  }
}

export function numbersIn({ outcomes }: Pick<Tally, "outcomes">): number[] {
  return [...outcomes.keys()].filter((value) => typeof value === "number").sort((a, b) => a - b);
}

export function regroup(outcomes: Tally["outcomes"], step: number): Tally["outcomes"] {
  const grouped: Tally["outcomes"] = new Map();
  for (const [value, count] of outcomes) increment(grouped, floorTo(value, step), count);
  return grouped;
}

/** Rounding to fifteen digits removes the noise that would put 0.3 below three steps of 0.1. */
function floorTo(value: string | number, step: number | undefined): string | number {
  if (typeof value === "string" || step === undefined) return value;
  return Number((Math.floor(Number((value / step).toPrecision(15))) * step).toPrecision(15));
}

/** A problem in the data names the data's file. One in the model keeps the model's, and names the row in its message. */
export function rowProblems(source: RowSource, { problems }: Tally): (Diagnostic & { count: number })[] {
  return [...problems.values()].map(({ diagnostic: { severity, code, message, location, hint }, line, count }) => {
    const isInData = location.input !== undefined || (location.decision ?? location.knowledgeModel) === undefined;
    const place = isInData
      ? { ...location, file: undefined, character: undefined, ...placeOfRow(source, line) }
      : location;
    const text = isInData ? message : `${message} (for ${formatLocation(placeOfRow(source, line))})`;
    return { ...diagnostic(severity, code, text, place, hint), count };
  });
}
