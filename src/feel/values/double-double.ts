// Double-double arithmetic: a number as the sum of two doubles, which is good for about 31 digits.
// That is nearly always enough to tell which double is nearest to a result of 34 digits, at a fiftieth of the cost.

export interface DoubleDouble {
  readonly high: number;
  readonly low: number;
}

/** No operation here is off by more than this share of its operands' size. */
export const PRECISION = 2 ** -100;

/** The upper 26 bits of a double, by Veltkamp's splitting. Products of such halves are exact. */
function upperHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}

/** What `a * b` loses by rounding, by Dekker's algorithm. */
function productError(a: number, b: number): number {
  const upperA = upperHalf(a);
  const upperB = upperHalf(b);
  const lowerA = a - upperA;
  const lowerB = b - upperB;
  return upperA * upperB - a * b + upperA * lowerB + lowerA * upperB + lowerA * lowerB;
}

/** The exact sum of two doubles, by Knuth's algorithm. */
export function sumOf(a: number, b: number): DoubleDouble {
  const high = a + b;
  const part = high - a;
  return { high, low: a - (high - part) + (b - part) };
}

/** The decimal that a double stands for, given a power of ten that makes it whole. It is NaN if the unit is. */
export function ofDecimal(value: number, unit: number): DoubleDouble {
  const scaled = value * unit;
  const low = (Math.floor(scaled + 0.5) - scaled - productError(value, unit)) / unit;
  return { high: value, low: Math.abs(scaled) < 1e15 ? low : Number.NaN };
}

export function add(a: DoubleDouble, b: DoubleDouble): DoubleDouble {
  const { high, low } = sumOf(a.high, b.high);
  return sumOf(high, low + a.low + b.low);
}

export const negate = ({ high, low }: DoubleDouble): DoubleDouble => ({ high: -high, low: -low });

export const subtract = (a: DoubleDouble, b: DoubleDouble): DoubleDouble => add(a, negate(b));

export const multiply = (a: DoubleDouble, b: DoubleDouble): DoubleDouble =>
  sumOf(a.high * b.high, productError(a.high, b.high) + a.high * b.low + a.low * b.high);

export function divide(a: DoubleDouble, b: DoubleDouble): DoubleDouble {
  const quotient = a.high / b.high;
  const remainder = a.high - quotient * b.high - productError(quotient, b.high) + a.low - quotient * b.low;
  return sumOf(quotient, remainder / b.high);
}

const ONE: DoubleDouble = { high: 1, low: 0 };
const NOT_A_NUMBER: DoubleDouble = { high: Number.NaN, low: Number.NaN };

/** A whole power, by repeated squaring, whose error grows in step with the exponent. Any other is NaN. */
export function power(base: DoubleDouble, { high: exponent, low }: DoubleDouble): DoubleDouble {
  if (low !== 0 || (exponent | 0) !== exponent) return NOT_A_NUMBER;
  const count = Math.abs(exponent);
  let result = ONE;
  for (let bit = 31 - Math.clz32(count); bit >= 0; bit--) {
    result = multiply(result, result);
    if ((count >>> bit) & 1) result = multiply(result, base);
  }
  // Nearer to zero, the low part would lose digits.
  if (!(Math.abs(result.high) > 1e-200)) return NOT_A_NUMBER;
  return exponent < 0 ? divide(ONE, result) : result;
}

/** The lesser of two for a sign of -1, and the greater for 1. It is NaN if either is. */
export function extreme(a: DoubleDouble, b: DoubleDouble, sign: 1 | -1): DoubleDouble {
  const gap = subtract(b, a);
  return Number.isNaN(gap.high) ? gap : gap.high * sign > 0 ? b : a;
}

/** The double that is nearest to every number within the error, if there is one. */
export function nearest({ high, low }: DoubleDouble, error: number): number | undefined {
  const below = high + (low - error);
  return below === high + (low + error) ? below : undefined;
}
