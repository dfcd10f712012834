// What an operation returns in place of a value when FEEL says "null, by error". The caller knows the place.
import type { DiagnosticCode } from "../../diagnostics/index.ts";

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

export function invalid(message: string, hint?: string): Fault {
  return new Fault("invalid-argument", message, hint);
}
