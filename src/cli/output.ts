// What commands print: results on standard output, all else on standard error.
import { type Diagnostic, formatDiagnostic, hasErrors, RulingError } from "../diagnostics/index.ts";
import { stringifyJson } from "../feel/host/json.ts";
import { Decimal } from "../feel/values/number.ts";

/**
 * Writes to standard output directly, since `console.log` takes a millisecond to set up, which slows a short command.
 */
export function printLine(text: string): void {
  process.stdout.write(`${text}\n`);
}

const MAX_PRINT_LENGTH = 100_000_000;

/** Estimates the length of a value as indented JSON. */
function printedLength(value: unknown, depth: number): number {
  if (typeof value === "string") return JSON.stringify(value).length;
  if (typeof value !== "object" || value === null || value instanceof Decimal) return 8;
  const keys = Array.isArray(value) ? [] : Object.keys(value);
  let length = 0;
  for (const parts of [keys, Array.isArray(value) ? value : Object.values(value)])
    for (let at = 0; at < parts.length && length <= MAX_PRINT_LENGTH; at++)
      length += depth + 2 + printedLength(parts[at], depth + 1);
  return length;
}

/** Refuses a result that is too long to print. One that repeats a string can be small in memory and huge as text. */
export function printable<Result>(result: Result): Result {
  if (printedLength(result, 0) <= MAX_PRINT_LENGTH) return result;
  const limit = MAX_PRINT_LENGTH.toLocaleString("en");
  throw new RulingError("limit-exceeded", `the result is past the limit of ${limit} characters that can be printed`);
}

/** Numbers keep every digit. */
export function printJson(value: unknown): void {
  printLine(stringifyJson(printable(value), 2));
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
