// A place in a model where something can go wrong. It turns a fault into null and a diagnostic.
import {
  type Diagnostic,
  type DiagnosticCode,
  diagnostic,
  type Location,
  type Severity,
} from "../../diagnostics/index.ts";
import { Halt, spend } from "../limits.ts";
import type { Span } from "../syntax/tree.ts";
import { incomparable } from "../values/compare.ts";
import { Doubt, FatalFault, Fault } from "../values/fault.ts";
import type { Value } from "../values/value.ts";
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
  declare private readonly place: Location;
  /** The offsets alone, because the span is a node that would keep its whole tree alive. */
  declare private readonly start: number | undefined;
  declare private readonly end: number | undefined;
  /** Stands for this site's lesser diagnostics, so that a warning does not hide a later error. */
  declare private lesser: object | undefined;

  constructor(place: Location, span?: Span) {
    this.place = place;
    this.start = span?.start;
    this.end = span?.end;
    this.lesser = undefined;
  }

  get location(): Location {
    const { place, start, end } = this;
    return Object.assign({}, place, start === undefined ? undefined : { start, end });
  }

  describe({ code, message, hint }: Fault, severity: Severity = "error", decision?: string): Diagnostic {
    return diagnostic(
      severity,
      code,
      message,
      decision === undefined ? this.location : { decision, ...this.location },
      hint,
    );
  }

  /** The result, or null where it is a fault. */
  check(run: Run, result: Value | Fault): Value {
    return typeof result === "object" && result instanceof Fault ? this.recover(run, result) : result;
  }

  private recover(run: Run, fault: Fault): Value {
    if (!(fault instanceof Doubt)) return this.fail(run, fault);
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
      return run.diagnostics.at(-1)?.location.decision === run.decision ? null : this.warn(run, () => fault);
    }
    return run.report(this, () => this.describe(fault, "error", run.decision));
  }

  /** The fault is only put into words the first time, since a filter may meet a million nulls. */
  warn(run: Run, fault: () => Fault): null {
    return this.once(run, () => this.describe(fault(), "warning", run.decision));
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
