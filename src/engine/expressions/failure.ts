// The errors that a decision has met. Any that is still among them when it ends makes it null.
import type { Diagnostic } from "../../diagnostics/index.ts";

/** A list of errors, the latest first. What follows a known point in it was met since, and can be dropped again. */
export interface Failure {
  readonly previous: Failure | undefined;
  /** Absent where another error explains it, or nothing is to be said of it. */
  readonly diagnostic?: Diagnostic;
  /** For the read of an input or a decision that has failed: the errors of that. */
  readonly cause?: Failure;
  /** Set on FEEL's own errors, which a test for null may expect. */
  readonly isFeelError?: boolean;
}

/** The list without the errors of FEEL's own that were met since `mark`. */
export function withoutFeelErrors(failure: Failure | undefined, mark: Failure | undefined): Failure | undefined {
  let kept = mark;
  for (let each = failure; each !== mark; each = each!.previous)
    if (!each!.isFeelError) kept = { ...each, previous: kept };
  return kept;
}

/** The diagnostics of the errors and of their causes, the deepest last. */
export function diagnosticsOf(failure: Failure): Diagnostic[] {
  const all = new Set([failure]);
  for (const { previous, cause } of all) for (const next of [previous, cause]) if (next) all.add(next);
  return [...new Set([...all].flatMap(({ diagnostic }) => diagnostic ?? []))];
}
