// JSON that keeps every digit: a number that a double would change is read as a Decimal, and written back whole.
import { isSafeNumber, parse, stringify } from "lossless-json";
import { type Location, RulingError } from "../../diagnostics/index.ts";
import { asLimitError } from "../limits.ts";
import { Decimal, Decimal128 } from "../values/number.ts";

/** Sixteen digits in a row or a large exponent. Text with neither is safe for the much faster built-in parser. */
const LONG_NUMBER = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;

export function parseJson(text: string, location: Location = {}): unknown {
  try {
    if (!LONG_NUMBER.test(text)) return JSON.parse(text);
    return parse(text, null, {
      parseNumber: (digits) => (isSafeNumber(digits) ? Number(digits) : new Decimal128(digits)),
      onDuplicateKey: ({ newValue }) => newValue,
    });
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw asLimitError(error);
    throw new RulingError("invalid-json", `this is not valid JSON: ${error.message}`, location);
  }
}

const decimals = [{ test: Decimal.isDecimal, stringify: String }];

export function stringifyJson(value: unknown, indent?: number): string {
  return holdsDecimal(value) ? stringify(value, null, indent, decimals)! : JSON.stringify(value, null, indent);
}

function holdsDecimal(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return value instanceof Decimal || (Array.isArray(value) ? value : Object.values(value)).some(holdsDecimal);
}
