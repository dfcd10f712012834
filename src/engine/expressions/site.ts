// A place in a model where something can go wrong. It turns a fault into null and a diagnostic.

import {
  type Diagnostic,
  type DiagnosticCode,
  diagnostic,
  type Location,
  type Severity,
} from "../../diagnostics/index.ts";
import type { Dialect, Operation } from "../../dialects/index.ts";
import { Halt, spend } from "../../feel/limits.ts";
import { incomparable } from "../../feel/values/compare.ts";
import { FatalFault, Fault, Warning } from "../../feel/values/fault.ts";
import type { Value } from "../../feel/values/value.ts";
import { locationOf, type Origin } from "../../resolve/index.ts";
import type { Run } from "./run.ts";

const FAULT_STEPS = 100;

/** These nulls are part of FEEL's ordinary logic, and many models count on them. */
const warnings: ReadonlySet<DiagnosticCode> = new Set([
  "null-comparison",
  "missing-item",
  "missing-argument",
  "empty-list",
]);

/** These errors are not FEEL's own, so a test for null does not swallow them. */
const ofTheModel: ReadonlySet<DiagnosticCode> = new Set(["hit-policy", "missing-logic", "host-function"]);

/** What a fault comes to under a dialect, at an expression. The solver's encoding follows this too. */
export function outcomeOf(fault: Fault, dialect: Dialect, at: Operation = {}): "warning" | "error of FEEL" | "error" {
  const { code } = fault;
  if (fault instanceof FatalFault) return "error";
  if (warnings.has(code) || dialect.tolerates?.(code, at)) return "warning";
  return ofTheModel.has(code) ? "error" : "error of FEEL";
}

export class Site {
  declare private readonly origin: Origin & Operation;
  declare private readonly dialect: Dialect;
  /** Stands for this site's lesser diagnostics, so that a warning does not hide a later error. */
  declare private lesser: object | undefined;

  constructor(origin: Origin & Operation, dialect: Dialect) {
    this.dialect = dialect;
    this.origin = origin;
    this.lesser = undefined;
  }

  get location(): Location {
    return locationOf(this.origin);
  }

  describe({ code, message, hint }: Fault, severity: Severity): Diagnostic {
    return diagnostic(severity, code, message, this.location, hint);
  }

  /** The result, or null where it is a fault. */
  check(run: Run, result: Value | Fault): Value {
    return typeof result === "object" && result instanceof Fault ? this.recover(run, result) : result;
  }

  private recover(run: Run, fault: Fault): Value {
    if (!(fault instanceof Warning)) return this.fail(run, fault);
    this.warn(run, () => fault);
    return fault.value;
  }

  fail(run: Run, fault: Fault, isFeelError = !ofTheModel.has(fault.code)): null {
    spend(FAULT_STEPS + 2 * fault.message.length);
    if (fault instanceof FatalFault) throw new Halt(fault.code, fault.message, this.location, fault.hint);
    const { code } = fault;
    if (outcomeOf(fault, this.dialect, this.origin) === "warning") return this.warn(run, () => fault);
    if (code === "null-operand") {
      if (run.failure) return run.fail(this, undefined, true);
      // An earlier error explains the null. One warning in each decision that it reaches shows its way.
      if (run.session.wentOn && this.dialect.onError === "continue")
        return run.diagnostics.at(-1)?.location.decision === run.decision?.name ? null : this.warn(run, () => fault);
    }
    return run.fail(this, () => this.describe(fault, "error"), isFeelError);
  }

  /** The fault is only put into words the first time, since a filter may meet a million nulls. */
  warn(run: Run, fault: () => Fault): null {
    spend(8);
    this.lesser ??= {};
    return run.warn(this.lesser, () => this.describe(fault(), "warning"));
  }

  cannotCompare(run: Run, a: Value, b: Value): null {
    if (a !== null && b !== null) return this.fail(run, incomparable(a, b));
    return run.failure ? null : this.warn(run, () => incomparable(a, b));
  }
}
