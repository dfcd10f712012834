// Compiled code, with what the compiler knows of it.
import type { Diagnostic } from "../../diagnostics/index.ts";
import { meter, within } from "../../feel/limits.ts";
import type { Operation } from "../../feel/values/estimate.ts";
import type { Value } from "../../feel/values/value.ts";
import { type Code, Run } from "./run.ts";

export interface Compiled {
  code: Code;
  /** The value, where it is the same in every evaluation. */
  constant: Value | undefined;
  /** Set where the code is arithmetic. */
  formula?: Formula | undefined;
}

export interface Formula {
  operation: Operation;
  operands: readonly Compiled[];
  /** The result, from the values of the one or two operands. */
  exact: (run: Run, a: Value, b: Value) => Value;
  /** Whether it, or a part of it, is likely to have 34 digits. */
  isCostly: boolean;
}

export function constant(value: Value): Compiled {
  return { code: () => value, constant: value, formula: undefined };
}

export function computed(code: Code): Compiled {
  return { code, constant: undefined, formula: undefined };
}

export function evaluateAll(codes: readonly Code[], run: Run): Value[] {
  const values = new Array<Value>(codes.length);
  for (let index = 0; index < codes.length; index++) values[index] = codes[index](run);
  return values;
}

const FOLDING_STEPS = 1_000_000;

/**
 * Does at load what an evaluation would otherwise do. Heavy work gives undefined, and half of the load's steps are
 * always left, so that one runaway cannot break the decisions that follow it.
 */
export function inAdvance<Result>(work: () => Result): Result | undefined {
  const { steps } = meter;
  return within(steps < meter.limits.steps / 2 ? 1 : Math.min(FOLDING_STEPS, steps / 4), work);
}

/** Pure code, run at load where its operands are constant. A fault is left for the evaluation to report. */
export function folded(operands: readonly Compiled[], code: Code): Compiled {
  if (operands.some((operand) => operand.constant === undefined)) return computed(code);
  const run = new Run({}, 0);
  const value = inAdvance(() => code(run));
  return value === undefined || run.diagnostics.length > 0 || run.failure ? computed(code) : constant(value);
}

const REPEATED_ERRORS = 20;

/** Gives null, and repeats the first errors that were found at load. */
export function failing(errors: readonly Diagnostic[]): Code {
  const repeated = errors.slice(0, REPEATED_ERRORS);
  return (run) => {
    for (const error of repeated) run.fail(error, () => error);
    return null;
  };
}
