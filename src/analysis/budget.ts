// Bounds the work of a proof in the engine's own steps, so that the same model always gets the same result.
import { grouped, RulingError } from "../diagnostics/index.ts";
import type { CompiledModel } from "../engine/index.ts";
import { asLimitError, defaultLimits, meter, metered, within } from "../feel/limits.ts";

export interface BudgetOptions {
  /** The steps that proofs may take, each a few nanoseconds or a byte kept. What they leave open is reported. */
  budget?: number;
}

/** The steps that one check, diff or why-not may take by default. */
export const DEFAULT_BUDGET = 1_000_000_000;

export function budgeted<Result>({ budget = DEFAULT_BUDGET }: BudgetOptions, work: () => Result): Result {
  if (!(budget > 0)) throw new RulingError("usage", `the budget must be a number above zero, but is ${budget}`);
  return metered({ ...defaultLimits, steps: budget }, work);
}

/** Reading a decision is not metered, but takes memory. A budget has room for one with each so many of its steps. */
const STEPS_PER_DECISION = 50_000;

/** Refuses models with too many decisions to read. A small budget only shortens the search, and lowers nothing here. */
export function requireRoom(models: readonly CompiledModel[], { budget = 0 }: BudgetOptions): void {
  const count = models.flatMap(({ resolved }) => resolved.nodes).filter(({ kind }) => kind === "decision").length;
  const most = Math.floor(Math.max(budget, DEFAULT_BUDGET) / STEPS_PER_DECISION);
  if (count > most) {
    const message = `there are ${grouped(count)} decisions to analyse, which is past the limit of ${grouped(most)}`;
    const hint = `if this many are meant, raise the budget to ${count * STEPS_PER_DECISION}`;
    throw new RulingError("limit-exceeded", message, {}, hint);
  }
}

export const stepsLeft = (): number => meter.steps;

/** As `within`, for a part of what is left, so that one hard question cannot starve those after it. */
export function withShare<Result>(share: number, work: () => Result): Result | undefined {
  return within(meter.steps * share, work);
}

/** For work whose size the model alone sets, and whose result is of no use by halves. */
export function unmetered<Result>(work: () => Result): Result {
  try {
    return metered({ ...defaultLimits, steps: Number.MAX_SAFE_INTEGER }, work);
  } catch (error) {
    // A model may be nested more deeply than the call stack allows.
    throw asLimitError(error);
  }
}
