// What an operation returns in place of a value when FEEL says "null, by error". The caller knows the place.
import type { DiagnosticCode } from "../../diagnostics/index.ts";
import type { Value } from "./value.ts";

export class Fault {
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly hint: string | undefined;

  constructor(code: DiagnosticCode, message: string, hint?: string) {
    this.code = code;
    this.message = message;
    this.hint = hint;
  }
}

/** A fault that gives no null to go on with: it ends the evaluation. */
export class FatalFault extends Fault {}

/** A fault that is only a warning, and leaves a value to go on with. */
export class Warning extends Fault {
  readonly value: Value;

  constructor(value: Value, code: DiagnosticCode, message: string, hint?: string) {
    super(code, message, hint);
    this.value = value;
  }
}

export function invalid(message: string, hint?: string): Fault {
  return new Fault("invalid-argument", message, hint);
}
