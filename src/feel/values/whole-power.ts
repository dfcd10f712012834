// Whole powers by repeated squaring on BigInt. Compound interest needs one, and in decimal.js it takes longer than
// all the rest of a lending model.

/** Each product is cut to this many digits, so a power up to the largest is still right to 14 digits past the 34th. */
const DIGITS = 55;
export const LARGEST_QUICK_POWER = 1e6;

const SMALLEST = 10n ** BigInt(DIGITS - 1);
const LIMIT = SMALLEST * 10n;
const LONG_PRODUCT = SMALLEST * LIMIT;
const DROPPED = 10n ** BigInt(DIGITS - 34);

/** Takes exponential notation, and gives it rounded to 34 digits, half to even. Neither the base nor the exponent is zero. */
export function wholePower(base: string, exponent: number): string {
  const [mantissa, scale] = base.split("e");
  const digits = BigInt(mantissa.replace("-", "").replace(".", "").padEnd(DIGITS, "0"));
  // The result so far is `result` × 10 ** `shift`, and `result` always has DIGITS digits.
  const baseShift = Number(scale) + 1 - DIGITS;
  let result = digits;
  let shift = baseShift;
  const multiply = (by: bigint, byShift: number): void => {
    const product = result * by;
    const isLong = product >= LONG_PRODUCT;
    result = product / (isLong ? LIMIT : SMALLEST);
    shift += byShift + DIGITS - (isLong ? 0 : 1);
  };
  const count = Math.abs(exponent);
  for (let bit = 30 - Math.clz32(count); bit >= 0; bit--) {
    multiply(result, shift);
    if ((count >> bit) & 1) multiply(digits, baseShift);
  }
  const sign = base[0] === "-" && count % 2 === 1 ? "-" : "";
  if (exponent < 0) {
    result = LONG_PRODUCT / result;
    shift = 1 - 2 * DIGITS - shift;
  }
  const kept = result / DROPPED;
  const twiceTheRest = 2n * (result - kept * DROPPED);
  const roundsUp = twiceTheRest > DROPPED || (twiceTheRest === DROPPED && kept % 2n === 1n);
  return `${sign}${roundsUp ? kept + 1n : kept}e${shift + DIGITS - 34}`;
}
