// Finds the double that is nearest to a Decimal. decimal.js prints the number and parses that text, which takes as long
// as a division, and every quotient that goes to a caller needs it.
import type { Decimal } from "decimal.js";

/** Each of a Decimal's words has seven digits. These are the powers of that which a double holds exactly. */
const WORD = 1e7;
const DIVISORS = [1e21, 1e14, WORD, 1];

/** The upper 26 bits of a double, by Veltkamp's splitting. Products of such halves are exact. */
function upperHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}

/** What `a * b` loses by rounding, by Dekker's algorithm. */
function productError(a: number, b: number): number {
  const [upperA, upperB] = [upperHalf(a), upperHalf(b)];
  const [lowerA, lowerB] = [a - upperA, b - upperB];
  return upperA * upperB - a * b + upperA * lowerB + lowerA * upperB + lowerA * lowerB;
}

export function nearestDouble(value: Decimal): number {
  const { s: sign, d: words, e: exponent } = value;
  const divisor = DIVISORS[Math.floor(exponent / 7) + 2];
  if (divisor === undefined) return value.toNumber();
  // The number is (whole + fraction) / divisor, where the whole part is exact and has at least eight digits.
  const whole = words[0] * WORD + (words.length > 1 ? words[1] : 0);
  let fraction = 0;
  for (let index = words.length - 1; index > 1; index--) fraction = (fraction + words[index]) / WORD;
  const quotient = (whole + fraction) / divisor;
  const correction = (whole - quotient * divisor - productError(quotient, divisor) + fraction) / divisor;
  // The sum is right to 22 digits, which settles the rounding unless it lies almost midway between two doubles.
  const doubt = quotient * 1e-21;
  const nearest = quotient + (correction - doubt);
  return nearest === quotient + (correction + doubt) ? sign * nearest : value.toNumber();
}
