// Bounds on the work of one evaluation.
import { grouped, RulingError } from "../diagnostics/index.ts";

export interface Limits {
  /** Units of work in one evaluation. A step stands for a few nanoseconds, or a byte kept. */
  steps: number;
  /** Calls within calls, and the nesting of expressions and values. */
  depth: number;
  /** UTF-16 code units in a string. */
  stringLength: number;
  /** Items in a list. */
  listLength: number;
  /** Bytes in a model's file. */
  fileSize: number;
}

/** The limits that hold where the option `limits` sets no others. */
export const defaultLimits: Readonly<Limits> = {
  steps: 300_000_000,
  depth: 1000,
  stringLength: 20_000_000,
  listLength: 10_000_000,
  fileSize: 256 * 1024 * 1024,
};

const units: Record<keyof Limits, string> = {
  steps: "steps",
  depth: "levels of depth",
  stringLength: "characters in a string",
  listLength: "items in a list",
  fileSize: "bytes in a file",
};

export function resolveLimits(chosen?: Partial<Limits>, base = defaultLimits): Limits {
  if (chosen === undefined) return base;
  const limits = { ...base };
  for (const [name, value] of Object.entries(chosen)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(limits, name) || !(value > 0)) {
      const hint = `the limits are ${Object.keys(limits).join(", ")}; each is a number above zero`;
      throw new RulingError("usage", `the limit ${name} cannot be set to ${value}`, {}, hint);
    }
    limits[name as keyof Limits] = value;
  }
  return limits;
}

/** The limits, lowered to the chosen ones. None can be raised this way. */
export function tightened(base: Limits, chosen: Partial<Limits> | undefined): Limits {
  if (chosen === undefined) return base;
  const limits = resolveLimits(chosen, base);
  for (const name in chosen)
    limits[name as keyof Limits] = Math.min(limits[name as keyof Limits], base[name as keyof Limits]);
  return limits;
}

/** What is left of the budget of one evaluation. */
interface Meter {
  limits: Limits;
  steps: number;
  depth: number;
}

/** That of the evaluation which is running. Every operation on values pays it, and is given nothing but values. */
export const meter: Meter = { limits: defaultLimits, steps: Number.POSITIVE_INFINITY, depth: 0 };

/** Does the work under a budget of its own. Only the depth carries over, since the call stack is shared. */
export function metered<Args extends unknown[], Result>(
  limits: Limits,
  work: (...args: Args) => Result,
  ...args: Args
): Result {
  const { limits: outer, steps, depth } = meter;
  meter.limits = limits;
  meter.steps = limits.steps;
  try {
    return work(...args);
  } finally {
    meter.limits = outer;
    meter.steps = steps;
    meter.depth = depth;
  }
}

export function spend(steps: number): void {
  meter.steps -= steps;
  if (meter.steps < 0) throw exceeded("steps");
}

/** Pays for a list of this length before it is built. */
export function spendOnList(length: number): void {
  if (length > meter.limits.listLength) throw exceeded("listLength");
  spend(32 + 8 * length);
}

export function spendOnString(length: number): void {
  checkStringLength(length);
  spend(16 + length);
}

export function checkStringLength(length: number): void {
  if (length > meter.limits.stringLength) throw exceeded("stringLength");
}

export function checkDepth(depth: number): void {
  if (depth > meter.limits.depth) throw exceeded("depth");
}

export function exceeded(limit: keyof Limits): RulingError {
  const message = `stopped at the limit of ${grouped(meter.limits[limit])} ${units[limit]}`;
  return new RulingError("limit-exceeded", message, {}, `if this much work is meant, raise limits.${limit}`);
}

/** Ends an evaluation as a passed limit does, for a fault at a known place. */
export class Halt extends RulingError {}

/** The error as a passed limit or a halt; any other is thrown again. JavaScript's own stack may end before `limits.depth`. */
export function asLimitError(error: unknown): RulingError {
  if (error instanceof Halt || (error instanceof RulingError && error.code === "limit-exceeded")) return error;
  if (error instanceof Error && /call stack|too much recursion/i.test(error.message)) {
    return new RulingError("limit-exceeded", "stopped at the limit of depth that the call stack allows");
  }
  throw error;
}

/** Does the work within a number of the steps that are left, and gives undefined where they do not suffice. */
export function within<Result>(steps: number, work: () => Result): Result | undefined {
  const { steps: before, depth } = meter;
  const allowed = Math.min(steps, before);
  if (allowed <= 0) return undefined;
  meter.steps = allowed;
  try {
    return work();
  } catch (error) {
    asLimitError(error);
    return undefined;
  } finally {
    meter.steps = before - (allowed - Math.max(0, meter.steps));
    meter.depth = depth;
  }
}
