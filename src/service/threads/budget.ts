// Evaluates under a budget of about a millisecond, so that many callers can share the thread.
import type { AsyncOptions, Evaluation } from "../../index.ts";
import { type Diagnostic, type Inputs, type Limits, RulingError } from "../../index.ts";
import type { Bundle } from "../models/bundle.ts";
import { CompiledCache } from "../models/compiled.ts";

const QUICK = { steps: 400_000 };
/** Compiling spends steps only on folding constants. */
const COMPILING_STEPS = 8_000_000;

const isLimit = ({ code }: Pick<Diagnostic, "code">): boolean => code === "limit-exceeded";

export class BudgetedEvaluator {
  private readonly compiled: CompiledCache;

  constructor(limits: Limits) {
    this.compiled = new CompiledCache({ ...limits, steps: Math.min(limits.steps, COMPILING_STEPS) });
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
      const evaluation = await model.evaluateAsync(inputs, { ...options, limits: QUICK });
      return evaluation.diagnostics.some(isLimit) ? undefined : evaluation;
    } catch (error) {
      if (error instanceof RulingError && isLimit(error)) return undefined;
      throw error;
    }
  }
}
