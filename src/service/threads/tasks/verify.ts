// Proofs by the solver.
import { DEFAULT_TIMEOUT, defaultProperties, type VerifyOptions, verifyModel } from "../../../verify/index.ts";
import type { Bundle } from "../../models/bundle.ts";
import { limits, modelOf } from "./models.ts";

/** The solver stops well before the thread's own limit, so that the caller gets what was settled by then. */
const solverSeconds = (): number => limits.own.seconds / 2;

type Options = Pick<VerifyOptions, "assume" | "timeout"> &
  Partial<Record<"highest" | "lowest" | "largestRise", string[]>>;

export function verify(task: { bundle: Bundle; old?: Bundle; properties?: string[]; options: Options }) {
  const { bundle, old, properties = [], options } = task;
  const { highest = [], lowest = [], largestRise = [], timeout = DEFAULT_TIMEOUT } = options;
  const model = modelOf(bundle);
  const questions = properties.length + highest.length + lowest.length + 2 * largestRise.length;
  const share = solverSeconds() / (questions || defaultProperties(model).length);
  return verifyModel(model, properties, {
    ...options,
    against: old && modelOf(old),
    timeout: Math.min(timeout, share),
  });
}
