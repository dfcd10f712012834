// FEEL's numbers are decimal128. A double stands for its shortest decimal spelling; the rest are Decimals.
//
// A decimal of at most 15 digits survives the trip through a double. So where operands and result are such decimals,
// integer arithmetic on their digits followed by one correctly rounded division is exact, and decimal.js is not needed.

import { Decimal } from "decimal.js";
import { spend } from "../limits.ts";
import * as doubleDouble from "./double-double.ts";
import { Fault, invalid } from "./fault.ts";
import { LARGEST_QUICK_POWER, wholePower } from "./whole-power.ts";

export { Decimal };
export type FeelNumber = number | Decimal;
export type Rounding = "up" | "down" | "ceiling" | "floor" | "half up" | "half down" | "half even";

export const Decimal128 = Decimal.clone({
  defaults: true,
  precision: 34,
  rounding: Decimal.ROUND_HALF_EVEN,
  modulo: Decimal.ROUND_FLOOR,
  maxE: 6144,
  minE: -6176,
});

const roundingModes: Record<Rounding, Decimal.Rounding> = {
  up: Decimal.ROUND_UP,
  down: Decimal.ROUND_DOWN,
  ceiling: Decimal.ROUND_CEIL,
  floor: Decimal.ROUND_FLOOR,
  "half up": Decimal.ROUND_HALF_UP,
  "half down": Decimal.ROUND_HALF_DOWN,
  "half even": Decimal.ROUND_HALF_EVEN,
};

const EXACT = 1e15;
export const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const WORD_SCALES = Float64Array.from({ length: 81 }, (_, word) => Number(`1e${7 * (word - 40)}`));
const DECIMAL_STEPS = 110;
const SERIES_STEPS = 10_000;
const DIVISION_BY_ZERO = new Fault("division-by-zero", "division by zero");

export function isNumber(value: unknown): value is FeelNumber {
  return typeof value === "number" || value instanceof Decimal;
}

export function toDecimal(value: FeelNumber): Decimal {
  spend(DECIMAL_STEPS);
  return typeof value === "number" ? new Decimal128(value) : value;
}

/** The nearest double. decimal.js would print the number and parse that text, which takes as long as a division. */
export function toDouble(value: FeelNumber): number {
  if (typeof value === "number") return value;
  const { s: sign, d: words, e: exponent } = value;
  const places = 7 - 7 * Math.floor(exponent / 7);
  if (!(places >= 0 && places < POWERS.length)) return value.toNumber();
  // The first two words make an exact whole number of at least eight digits, so with the rest it is right to 22.
  const whole = words[0] * 1e7 + (words.length > 1 ? words[1] : 0);
  let fraction = 0;
  for (let index = words.length - 1; index > 1; index--) fraction = (fraction + words[index]) / 1e7;
  const size = doubleDouble.divide(doubleDouble.sumOf(whole, fraction), { high: POWERS[places], low: 0 });
  const found = doubleDouble.nearest(size, size.high * 1e-21);
  return found === undefined ? value.toNumber() : sign * found;
}

/** A computed Decimal as a FEEL number: a double where that loses nothing. */
function fromDecimal(value: Decimal): FeelNumber | Fault {
  if (value.isNaN()) return invalid("the result is not a real number");
  if (!value.isFinite()) return new Fault("out-of-range", "the number is too large: FEEL's numbers end below 1e6145");
  // The copy has none of the spare room that the computation left, which would double the size of a list of them.
  return value.sd() <= 15 && Math.abs(value.e) < 300 ? toDouble(value) + 0 : new Decimal128(value);
}

/** Reads decimal digits with an optional sign, point and exponent. */
export function parseNumber(text: string): FeelNumber | Fault {
  if (text.length <= 15 && !text.includes("e") && !text.includes("E")) return Number(text) + 0;
  return fromDecimal(new Decimal128(text).toSignificantDigits());
}

export function formatNumber(value: FeelNumber): string {
  const text = typeof value === "number" ? String(value) : "e";
  if (!text.includes("e")) return text;
  const decimal = toDecimal(value);
  // decimal.js writes zeros one at a time.
  spend(32 * Math.abs(decimal.e));
  return decimal.toFixed();
}

/** The decimal places of a double of at most 15 digits, or -1 for any other. */
function placesOf(value: number): number {
  for (let places = 0; places <= 15; places++) {
    const digits = Math.round(value * POWERS[places]);
    if (Math.abs(digits) >= EXACT) break;
    if (digits / POWERS[places] === value) return places;
  }
  return -1;
}

/** A power of ten that makes the number whole; NaN for a Decimal, and for a double of more than 15 digits. */
export function unitOf(value: FeelNumber): number {
  if (typeof value !== "number") return Number.NaN;
  // `Math.round` branches on the side from which a whole number is missed, which the processor cannot foresee.
  if (Math.abs(value) < 1e10 && Math.floor(value * 100 + 0.5) / 100 === value) return 100;
  const places = placesOf(value);
  return places < 0 ? Number.NaN : POWERS[places];
}

/** The power of ten that makes both doubles whole, or NaN, which fails every test of size. */
function commonUnit(a: number, b: number): number {
  const left = placesOf(a);
  const right = placesOf(b);
  if (left < 0 || right < 0) return Number.NaN;
  const unit = POWERS[Math.max(left, right)];
  return Math.max(Math.abs(a), Math.abs(b)) * unit < EXACT ? unit : Number.NaN;
}

export function add(a: FeelNumber, b: FeelNumber): FeelNumber | Fault {
  if (typeof a === "number" && typeof b === "number") {
    if ((a | 0) === a && (b | 0) === b) return a + b;
    // Nearly all sums are of amounts with few places, which one fixed unit serves with no search.
    const left = Math.round(a * 1e4);
    const right = Math.round(b * 1e4);
    if (left / 1e4 === a && right / 1e4 === b && Math.abs(left) + Math.abs(right) < EXACT)
      return (left + right) / 1e4 + 0;
    const unit = commonUnit(a, b);
    const digits = Math.round(a * unit) + Math.round(b * unit);
    if (Math.abs(digits) < EXACT) return digits / unit + 0;
  }
  return fromDecimal(toDecimal(a).plus(b));
}

export function negate(value: FeelNumber): FeelNumber {
  return typeof value === "number" ? 0 - value : toDecimal(value).negated();
}

export function subtract(a: FeelNumber, b: FeelNumber): FeelNumber | Fault {
  return typeof b === "number" ? add(a, 0 - b) : fromDecimal(toDecimal(a).minus(b));
}

export function multiply(a: FeelNumber, b: FeelNumber): FeelNumber | Fault {
  if (typeof a === "number" && typeof b === "number") {
    const left = placesOf(a);
    const right = placesOf(b);
    if (left >= 0 && right >= 0 && left + right < POWERS.length) {
      const digits = Math.round(a * POWERS[left]) * Math.round(b * POWERS[right]);
      if (Math.abs(digits) < EXACT) return digits / POWERS[left + right] + 0;
    }
  }
  return fromDecimal(toDecimal(a).times(b));
}

export function divide(a: FeelNumber, b: FeelNumber): FeelNumber | Fault {
  if (b === 0) return DIVISION_BY_ZERO;
  if (typeof a === "number" && typeof b === "number") {
    const unit = commonUnit(a, b);
    const dividend = Math.round(a * unit);
    const divisor = Math.round(b * unit);
    const quotient = dividend / divisor;
    const places = placesOf(quotient);
    if (places >= 0) {
      // The quotient is exact if multiplying back, in whole numbers, gives the dividend.
      const product = Math.round(quotient * POWERS[places]) * divisor;
      if (Number.isSafeInteger(product) && product === dividend * POWERS[places]) return quotient + 0;
    }
    // decimal.js reads and divides whole numbers several times as fast.
    if (unit > 0) return fromDecimal(toDecimal(dividend).dividedBy(divisor));
  }
  return fromDecimal(toDecimal(a).dividedBy(b));
}

/** The remainder, with the sign of the divisor. */
export function modulo(a: FeelNumber, b: FeelNumber): FeelNumber | Fault {
  if (b === 0) return DIVISION_BY_ZERO;
  if (typeof a === "number" && typeof b === "number") {
    const unit = commonUnit(a, b);
    const divisor = Math.round(b * unit);
    if (unit > 0) return (((Math.round(a * unit) % divisor) + divisor) % divisor) / unit + 0;
  }
  const [dividend, divisor] = [toDecimal(a), toDecimal(b)];
  spend(100 * Math.abs(dividend.e - divisor.e));
  return fromDecimal(dividend.modulo(divisor));
}

export function power(base: FeelNumber, exponent: FeelNumber): FeelNumber | Fault {
  if (base === 0 && compareNumbers(exponent, 0) < 0) return DIVISION_BY_ZERO;
  const whole = typeof exponent === "number" && Number.isSafeInteger(exponent);
  if (whole && exponent >= 0 && exponent < 50 && typeof base === "number") {
    const places = placesOf(base);
    if (places >= 0 && places * exponent < POWERS.length) {
      let digits = 1;
      for (let count = 0; count < exponent; count++) digits *= Math.round(base * POWERS[places]);
      if (Math.abs(digits) < EXACT) return digits / POWERS[places * exponent] + 0;
    }
  }
  spend(whole && Math.abs(exponent) <= LARGEST_QUICK_POWER ? 1500 : 2 * SERIES_STEPS);
  const decimal = toDecimal(base);
  if (!whole || base === 0 || exponent === 0 || Math.abs(exponent) > LARGEST_QUICK_POWER)
    return fromDecimal(decimal.toPower(toDecimal(exponent)));
  return fromDecimal(new Decimal128(wholePower(decimal.toExponential(), exponent)));
}

/** A root, logarithm or exponential. These take hundreds of times as long as a sum. */
export function transcendental(name: "sqrt" | "ln" | "exp", value: FeelNumber): FeelNumber | Fault {
  spend(name === "sqrt" ? SERIES_STEPS / 4 : SERIES_STEPS);
  // The series for a huge argument runs for seconds, only to leave the range of decimal128.
  const argument = name === "exp" ? toDecimal(value).clampedTo(-15_000, 15_000) : toDecimal(value);
  return fromDecimal(argument[name]());
}

/** Rounds to `scale` decimal places; a negative scale rounds to tens, hundreds and so on. */
export function round(value: FeelNumber, scale: number, rounding: Rounding): FeelNumber | Fault {
  const places = typeof value === "number" && scale >= 0 ? placesOf(value) : -1;
  if (places >= 0 && typeof value === "number") {
    if (places <= scale) return value;
    const digits = Math.round(Math.abs(value) * POWERS[places]);
    const unit = POWERS[places - scale];
    const kept = Math.floor(digits / unit);
    const rounded = roundsAway(rounding, value < 0, kept, 2 * (digits - kept * unit) - unit) ? kept + 1 : kept;
    return (value < 0 ? 0 - rounded : rounded) / POWERS[scale];
  }
  const mode = roundingModes[rounding];
  const decimal = toDecimal(value);
  if (scale >= 0) return fromDecimal(decimal.toDecimalPlaces(scale, mode));
  spend(100 * Math.max(0, decimal.e + scale));
  return fromDecimal(decimal.toNearest(`1e${-scale}`, mode));
}

/** Whether dropped digits, never all zero, raise the magnitude. `pastHalf` has their sign against one half. */
export function roundsAway(rounding: Rounding, negative: boolean, kept: number, pastHalf: number): boolean {
  switch (rounding) {
    case "half even":
      return pastHalf > 0 || (pastHalf === 0 && kept % 2 === 1);
    case "half up":
      return pastHalf >= 0;
    case "half down":
      return pastHalf > 0;
    case "ceiling":
      return !negative;
    case "floor":
      return negative;
    default:
      return rounding === "up";
  }
}

export function compareNumbers(a: FeelNumber, b: FeelNumber): number {
  if (typeof a === "number" && typeof b === "number") return a < b ? -1 : a > b ? 1 : 0;
  const [left, right] = [roughly(a), roughly(b)];
  if (Math.abs(left - right) > 1e-13 * (Math.abs(left) + Math.abs(right)) + 1e-300) return left < right ? -1 : 1;
  return toDecimal(a).comparedTo(b);
}

/** The number to fifteen digits, or NaN near the ends of a double's range. Each of a Decimal's words has seven digits. */
export function roughly(value: FeelNumber): number {
  if (typeof value === "number") return value;
  const { s: sign, d: words, e: exponent } = value;
  let digits = 0;
  for (let index = Math.min(words.length, 4) - 1; index >= 0; index--) digits = digits / 1e7 + words[index];
  return sign * digits * WORD_SCALES[Math.floor(exponent / 7) + 40];
}

export function isInteger(value: FeelNumber): boolean {
  return typeof value === "number" ? Number.isInteger(value) : value.isInteger();
}

/** The whole part, as a position or a count. */
export function truncate(value: FeelNumber): number {
  return typeof value === "number" ? Math.trunc(value) : value.truncated().toNumber();
}
