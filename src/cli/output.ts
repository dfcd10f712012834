// What commands print: results on standard output, all else on standard error.
import { type Diagnostic, formatDiagnostic, hasErrors } from "../diagnostics/index.ts";
import { stringifyJson } from "../feel/host/json.ts";

/** `console.log` takes a millisecond to set itself up, which a short command feels. */
export function printLine(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Numbers keep every digit. */
export function printJson(value: unknown): void {
  printLine(stringifyJson(value, 2));
}

/** Prints diagnostics for a person, unless they are part of the JSON result, and sets exit code 1 for an error. */
export function reportDiagnostics(diagnostics: readonly Diagnostic[], { json }: { json?: boolean } = {}): void {
  if (!json) for (const each of diagnostics) console.error(formatDiagnostic(each));
  if (hasErrors(diagnostics)) process.exitCode = 1;
}

/** The closing lines of a command's `--help`. */
export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
