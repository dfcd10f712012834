// Evaluates under a small budget of steps, on a thread that many callers share.
import {
  type AsyncOptions,
  type Diagnostic,
  type Evaluation,
  type Inputs,
  type Limits,
  RulingError,
} from "../../index.ts";
import { dropUnread } from "../log/unread.ts";
import type { Bundle } from "../models/bundle.ts";
import { CompiledCache } from "../models/compiled.ts";

/** The limits of a first attempt. */
export const BUDGET = { steps: 400_000 };
/** Compiling spends steps only on folding constants. */
const COMPILING_STEPS = 8_000_000;

const isLimit = ({ code }: Pick<Diagnostic, "code">): boolean => code === "limit-exceeded";

export type LoggedOptions = AsyncOptions & { logUnread?: boolean };

export class BudgetedEvaluator {
  private readonly compiled: CompiledCache;

  constructor(limits: Limits) {
    this.compiled = new CompiledCache({ ...limits, steps: Math.min(limits.steps, COMPILING_STEPS) });
  }

  /** `options` hold the `BUDGET`. The result is undefined if it met any limit, which a run under the full limits may not. */
  async evaluate(
    bundle: Bundle<string | Uint8Array>,
    inputs: Inputs,
    options: LoggedOptions,
  ): Promise<Evaluation | undefined> {
    try {
      const model = this.compiled.get(bundle);
      if (model.diagnostics.some(isLimit)) return undefined;
      const evaluation = await model.evaluateAsync(inputs, options);
      if (!options.logUnread) dropUnread(model, evaluation);
      return evaluation.diagnostics.some(isLimit) ? undefined : evaluation;
    } catch (error) {
      if (error instanceof RulingError && isLimit(error)) return undefined;
      throw error;
    }
  }
}
