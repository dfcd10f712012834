// Evaluation that meets an unanswered question stops by throwing `Pending`, and runs again once there is an answer.
// These wrappers let one pass find every question that is certainly needed. Models with no agent never use them.
import { Halt, spend } from "../../feel/limits.ts";
import type { Value } from "../../feel/values/value.ts";
import { type Code, Pending, type Run, type Suspension } from "./run.ts";

const THROW_STEPS = 300;

/** For a halt or a passed limit in code that an answer may yet rule out: what waits for that answer. */
export const cutShort = new WeakMap<object, Pending>();

export function attempt(code: Code, run: Run): Value | Pending {
  const { failure } = run;
  try {
    return code(run);
  } catch (error) {
    if (!(error instanceof Pending)) throw error;
    spend(THROW_STEPS);
    // The code will run again, and meet its errors again if they still count.
    run.failure = failure;
    return error;
  }
}

export const mayResume = (run: Run): boolean => run.session.parts?.hasRoom === true;

/** As `attempt`, for code that may go on by itself when its answers come, so that what lies around it need not. */
export function started(run: Run, code: Code, how: Suspension, isResumable = mayResume(run)): Value | Pending {
  const { parts } = run.session;
  return parts && isResumable ? parts.start(run, code, how) : attempt(code, run);
}

/** The value, unless it is still waited for. */
export function awaited(run: Run, value: Value | Pending): Value {
  if (!(value instanceof Pending)) return value;
  const { parts } = run.session;
  const known = parts ? parts.read(run, value) : value;
  if (known instanceof Pending) throw known;
  return known;
}

/** For operands that are all needed and run in order: when one waits, the rest still bring their questions. */
export function together(operands: Code[]): Code[] {
  return operands.map((operand, index) => {
    if (index === operands.length - 1) return operand;
    return (run) => {
      const value = attempt(operand, run);
      if (!(value instanceof Pending)) return value;
      const rest = operands.slice(index + 1).map((other) => attempt(other, run));
      throw new Pending([value, ...rest.filter((each) => each instanceof Pending)]);
    };
  });
}

/** A part of an expression under `gathering`. While it waits it counts as null, and the other parts go on. */
export function deferred(part: Code): Code {
  return (run) => {
    const value = attempt(part, run);
    if (!(value instanceof Pending)) return value;
    run.session.waiting.push(value);
    return null;
  };
}

/**
 * An expression with `deferred` parts. It waits for those that waited, unless it reached the `decisive` value without
 * them. With `inTurn` it waits only for the first, whose answer may make the others needless.
 */
export function gathering(whole: Code, decisive?: boolean, inTurn = false): Code {
  return (run) => {
    const { session } = run;
    const outer = session.waiting;
    const waiting: Pending[] = [];
    session.waiting = waiting;
    try {
      const value = attempt(whole, run);
      if (value instanceof Pending) waiting.push(value);
      else if (waiting.length === 0 || value === decisive) return value;
    } catch (error) {
      if (waiting.length > 0 && (inTurn || error instanceof Halt)) cutShort.set(Object(error), waiting[0]);
      throw error;
    } finally {
      session.waiting = outer;
    }
    throw inTurn ? waiting[0] : new Pending(waiting);
  };
}
