// A place in a model where something can go wrong. It turns a fault into null and a diagnostic.
import {
  type Diagnostic,
  type DiagnosticCode,
  diagnostic,
  type Location,
  type Severity,
} from "../../diagnostics/index.ts";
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

export class Site {
  declare private readonly origin: Origin;
  /** Stands for this site's lesser diagnostics, so that a warning does not hide a later error. */
  declare private lesser: object | undefined;

  constructor(origin: Origin) {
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

  fail(run: Run, fault: Fault): null {
    spend(FAULT_STEPS + 2 * fault.message.length);
    if (fault instanceof FatalFault) throw new Halt(fault.code, fault.message, this.location, fault.hint);
    if (run.session.reported.has(this)) return null;
    if (warnings.has(fault.code)) return this.warn(run, () => fault);
    if (fault.code === "null-operand" && run.session.failed) {
      // An earlier error explains the null. One warning in each decision that it reaches shows its way.
      return run.diagnostics.at(-1)?.location.decision === run.decision?.name ? null : this.warn(run, () => fault);
    }
    return run.report(this, () => this.describe(fault, "error"));
  }

  /** The fault is only put into words the first time, since a filter may meet a million nulls. */
  warn(run: Run, fault: () => Fault): null {
    return this.once(run, () => this.describe(fault(), "warning"));
  }

  once(run: Run, describe: () => Diagnostic): null {
    spend(8);
    this.lesser ??= {};
    return run.report(this.lesser, describe);
  }

  cannotCompare(run: Run, a: Value, b: Value): null {
    return a === null || b === null ? this.warn(run, () => incomparable(a, b)) : this.fail(run, incomparable(a, b));
  }
}
