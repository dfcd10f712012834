// Evaluates under a budget of about a millisecond, so that many callers can share the thread.
import type { AsyncOptions, Evaluation } from "../../engine/model.ts";
import { type Diagnostic, type Inputs, type Limits, RulingError } from "../../index.ts";
import type { Bundle } from "../models/bundle.ts";
import { CompiledCache } from "../models/compiled.ts";

const QUICK_STEPS = 400_000;
/** Compiling spends steps only on folding constants. */
const COMPILING_STEPS = 8_000_000;

const isLimit = ({ code }: Pick<Diagnostic, "code">): boolean => code === "limit-exceeded";

export class BudgetedEvaluator {
  private readonly compiled: CompiledCache;
  private readonly steps: number;

  constructor(limits: Limits) {
    this.steps = Math.min(limits.steps, COMPILING_STEPS);
    this.compiled = new CompiledCache({ ...limits, steps: this.steps });
  }

  /** Undefined where it met any limit, which the full budget may not. */
  async evaluate(
    bundle: Bundle<string | Uint8Array>,
    inputs: Inputs,
    options: AsyncOptions,
  ): Promise<Evaluation | undefined> {
    try {
      const model = this.compiled.get(bundle);
      if (model.diagnostics.some(isLimit)) return undefined;
      if (options.trace) {
        // The traced plan is compiled when it is first asked for, which must not happen under the small budget.
        model.limits.steps = this.steps;
        model.request({ trace: true });
      }
      model.limits.steps = Math.min(this.steps, QUICK_STEPS);
      const evaluation = await model.evaluateAsync(inputs, options);
      const isCut = evaluation.trace && JSON.stringify(evaluation.trace).includes('"(too large to show)"');
      return isCut || evaluation.diagnostics.some(isLimit) ? undefined : evaluation;
    } catch (error) {
      if (error instanceof RulingError && isLimit(error)) return undefined;
      throw error;
    }
  }
}
