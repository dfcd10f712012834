// Looks for inputs that meet a goal. It ends with an example that the engine has confirmed, a proof that there is none, or a reason.
import { cut, listed, RulingError } from "../diagnostics/index.ts";
import { asLimitError, defaultLimits, metered } from "../feel/limits.ts";
import {
  type Examples,
  fewDigits,
  isAllowed,
  isPlausible,
  neighboursOf,
  onGrid,
  plausibility,
  rounderValues,
  simplified,
  slotsOf,
  valueOfSlot,
  withValue,
} from "./examples.ts";
import type { Problem } from "./problem.ts";
import { factsAt } from "./smt/facts.ts";
import type { Rational } from "./smt/rational.ts";
import { type Answer, type Solution, solve } from "./smt/solver.ts";
import { decide } from "./smt/strategies.ts";
import type { Term } from "./smt/terms.ts";
import * as t from "./smt/terms.ts";
import { tryFormula } from "./trial.ts";

export type Found =
  | { readonly kind: "found"; readonly examples: Examples }
  | { readonly kind: "none" }
  | { readonly kind: "unknown"; readonly reason: string };

/** The seconds that the solver gets by default. */
export const DEFAULT_TIMEOUT = 10;
const MAX_TIMEOUT = 86_400;

export function secondsOf({ timeout = DEFAULT_TIMEOUT }: { timeout?: number }): number {
  if (timeout > 0 && timeout <= MAX_TIMEOUT) return timeout;
  throw new RulingError("usage", `the timeout must be a number of seconds up to ${MAX_TIMEOUT}, but is ${timeout}`);
}

export class Deadline {
  readonly seconds: number;
  private readonly end: number;

  constructor(seconds: number) {
    this.seconds = seconds;
    this.end = performance.now() + 1000 * seconds;
  }

  get milliseconds(): number {
    return Math.max(0, this.end - performance.now());
  }

  /** A part of the time that is left. */
  share(part: number): Deadline {
    return Object.assign(new Deadline((part * this.milliseconds) / 1000), { seconds: this.seconds });
  }
}

/** Enough for about a million terms. */
const ENCODING_STEPS = 1e9;
const MAX_ROUNDS = 12;
const NEIGHBOURS = 60;
/** The decimal places that examples are sought with, after one with endless places did not stand. */
const GRIDS = [0, 2, 6];
const PLAIN_GRIDS = [0, 2];
const PLAIN_MILLISECONDS = 600;

/** The result of an encoding, or the reason why there is none. */
export function encoded<Result extends object>(work: () => Result): Result | string {
  try {
    return metered({ ...defaultLimits, steps: ENCODING_STEPS }, work);
  } catch (error) {
    if (asLimitError(error).code !== "limit-exceeded") throw error;
    return "the model is too large or too deeply nested for the solver";
  }
}

export function meetsAssumptions({ question }: Problem, examples: Examples): boolean {
  return examples.every((example) =>
    question.assumptions.every((each) => tryFormula(question, each, example).value === true),
  );
}

/** Why none of the solver's solutions stood. */
function reasonFor({ encoding: { unknowns } }: Problem, isRounded: boolean): string {
  if (unknowns.size === 0)
    return isRounded
      ? "it turns on digits so far behind the point that rounding to 34 digits may decide it"
      : "the solver found only examples that the engine does not confirm";
  const names = Array.from(unknowns, (name) => cut(name, 80));
  return `the solver knows too little of ${listed(names, 4)}`;
}

/** For a problem that is known to have inputs: how many of their numbers were held to few digits for that. */
const inhabited = new WeakMap<Problem, number>();

/** Where no input meets the caller's assumptions and those of the proof, anything could be proved. */
async function proofUnlessVacuous(problem: Problem, deadline: Deadline): Promise<Found> {
  const { premise, watched, encoding } = problem;
  const inArithmetic = new Set(t.coneOf([...encoding.assumedShort]));
  const short = problem.leaves.filter(({ number }) => number.isAssumed && inArithmetic.has(number.term));
  if (inhabited.get(problem) === short.length) return { kind: "none" };
  const answerTo = (goal: Term) => solve(goal, { milliseconds: deadline.milliseconds, watched });
  const answer = await answerTo(t.and(premise, fewDigits(short)));
  if (answer === "none") {
    const isByDigits = short.length > 0 && typeof (await answerTo(premise)) !== "string";
    const reason = isByDigits
      ? "the inputs in question have too many digits for a proof about arithmetic"
      : "no allowed input meets the assumptions";
    return { kind: "unknown", reason };
  }
  if (answer === "unknown" && premise !== t.TRUE)
    return {
      kind: "unknown",
      reason: `the solver found no input that meets the assumptions within ${deadline.seconds} s`,
    };
  inhabited.set(problem, short.length);
  return { kind: "none" };
}

/** `confirms` runs the engine. Only the goal as it stands can prove that there is no example. One that `isShown` is made plausible. */
export async function search(
  problem: Problem,
  goal: Term,
  confirms: (examples: Examples) => boolean,
  deadline: Deadline,
  isShown = false,
): Promise<Found> {
  const slots = slotsOf(problem);
  const stands = (examples: Examples | undefined): examples is Examples =>
    !!examples &&
    slots.every((slot) => {
      const value = valueOfSlot(examples, slot) ?? null;
      return value === null || typeof value === "string" || typeof value === "boolean" || isAllowed(slot.leaf, value);
    }) &&
    confirms(examples) &&
    meetsAssumptions(problem, examples);

  let whole = t.and(goal, problem.premise);
  const roundings = t.coneOf([whole]).filter(({ op }) => op === "decimal128");
  const watched = [...problem.watched, ...roundings.map(({ args }) => args[0])];
  const { leaves } = problem;
  const terms = [...new Set(leaves.map(({ number }) => number.term))];
  const differsFrom = (solution: Solution): Term =>
    t.any(terms.map((term) => t.not(t.equals(term, t.numeral(solution.get(term) as Rational)))));
  const exampleIn = (answer: Answer): Examples | undefined => {
    if (typeof answer === "string") return undefined;
    const examples = problem.examplesIn(answer);
    if (stands(examples)) return examples;
    for (const slot of slots)
      for (const value of rounderValues(slot.leaf, valueOfSlot(examples, slot) ?? null).slice(0, 12)) {
        const changed = withValue(examples, slot, value);
        if (stands(changed)) return changed;
      }
    return undefined;
  };
  const aside = (wish: Term): Promise<Answer> => solve(wish, { milliseconds: deadline.milliseconds / 5, watched });

  /** The solver's own values are often the least or the oddest that will do. */
  async function plainest(found: Examples): Promise<Examples> {
    const best = simplified(problem, found, stands);
    for (const places of PLAIN_GRIDS) {
      if (isPlausible(problem, best, places)) break;
      const wish = t.and(whole, onGrid(leaves, places), plausibility(problem));
      const other = exampleIn(
        await solve(wish, { milliseconds: Math.min(deadline.milliseconds, PLAIN_MILLISECONDS), watched }),
      );
      if (other) return simplified(problem, other, stands);
    }
    return best;
  }

  // Trying inputs is quick, gives plain examples, and also refutes what the solver cannot reason about.
  const start = isShown && goal !== t.FALSE ? await aside(t.and(problem.premise, problem.isToday)) : "none";
  if (typeof start !== "string") inhabited.set(problem, 0);
  for (const examples of typeof start === "string" ? [] : neighboursOf(problem, problem.examplesIn(start), NEIGHBOURS))
    if (stands(examples)) return { kind: "found", examples: await plainest(examples) };

  let answer: Answer = "unknown";
  const tried: Term[] = [];
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const isSettled = round > 0 && roundings.length === 0;
    if (!isSettled)
      answer = await decide(whole, { milliseconds: 0.9 * deadline.milliseconds, watched }, (each) => !!exampleIn(each));
    if (answer === "none") return proofUnlessVacuous(problem, deadline);
    let examples = exampleIn(answer);
    if (examples) return { kind: "found", examples: isShown ? await plainest(examples) : examples };

    const other = await aside(t.and(whole, onGrid(leaves, GRIDS[round % GRIDS.length]), ...tried));
    examples = exampleIn(other);
    if (examples) return { kind: "found", examples: isShown ? await plainest(examples) : examples };
    if (typeof other !== "string") tried.push(differsFrom(other));
    if (answer === "unknown") break;
    for (const solution of [answer, other])
      if (typeof solution !== "string")
        whole = t.and(whole, ...roundings.flatMap((term) => factsAt(term, solution.get(term.args[0]) as Rational)));
  }

  if (answer === "unknown")
    return { kind: "unknown", reason: `the solver found no answer within ${deadline.seconds} s` };
  return { kind: "unknown", reason: reasonFor(problem, roundings.length > 0) };
}
