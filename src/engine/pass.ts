// One synchronous pass over the outputs of a request, under the model's limits.
import { type Effects, evaluating } from "../feel/effects.ts";
import { type Exactness, setEntry } from "../feel/host/write.ts";
import { asLimitError, type Limits, meter } from "../feel/limits.ts";
import type { Value } from "../feel/values/value.ts";
import { outputWaits } from "./agents/session.ts";
import { cutShort } from "./expressions/pending.ts";
import { Pending, type Run } from "./expressions/run.ts";
import type { Request } from "./request.ts";

export type Convert<Output> = (value: Value, exact: Exactness) => Output;

export function runPass<Output>(
  limits: Limits,
  effects: Effects,
  request: Request,
  run: Run,
  exact: Exactness,
  convert: Convert<Output>,
): Record<string, Output> {
  return evaluating(limits, effects, () => outputsOf(request, run, exact, convert));
}

function outputsOf<Output>(
  { outputs: wanted }: Request,
  run: Run,
  exact: Exactness,
  convert: Convert<Output>,
): Record<string, Output> {
  const outputs: Record<string, Output> = {};
  const { depth } = meter;
  let allowance = meter.steps / 16;
  for (let index = 0; index < wanted.length; index++) {
    const { name, node, read } = wanted[index];
    let output: Output;
    try {
      output = convert(read(run), exact);
    } catch (error) {
      const pending = error instanceof Pending ? error : cutShort.get(error as object);
      if (pending) outputWaits(run, pending);
      else {
        const { diagnostic } = asLimitError(error);
        run.diagnostics.push({
          ...diagnostic,
          location: { ...node.location, decision: (run.decision ?? node).name, ...diagnostic.location },
        });
      }
      // The other decisions go on with what is left, or with a small budget that shrinks with each failure.
      if (pending !== error) {
        allowance /= 2;
        meter.steps = Math.max(meter.steps, allowance);
      }
      run.decision = undefined;
      meter.depth = depth;
      output = convert(null, exact);
    }
    setEntry(outputs, name, output);
  }
  return outputs;
}
