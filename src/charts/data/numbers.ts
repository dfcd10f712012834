// The numbers that a chart's values hold, and summaries of lists of them.
import { quantileSorted } from "d3-array";
import type { Ambiguity, Evidence, ValueFormat } from "../../rows/values/format.ts";
import { readNumber } from "../../rows/values/numbers.ts";

/** NaN where the value is no number. A chart shows "12%" as 12. */
export function numberIn(value: unknown, format: ValueFormat, evidence?: Evidence): number | Ambiguity {
  if (typeof value === "number") return Number.isFinite(value) ? value : Number.NaN;
  if (typeof value === "bigint") return numberIn(Number(value), format);
  if (typeof value !== "string") return Number.NaN;
  const digits = readNumber(value.replace(/ ?%/, ""), format, evidence);
  return typeof digits === "object" ? digits : numberIn(Number(digits), format);
}

/** For a value that stands alone. It has a decimal point, as in JSON, unless `decimal` says otherwise. */
export function numberOf(value: unknown, { decimal = "." }: ValueFormat = {}): number {
  const number = numberIn(value, { decimal });
  return typeof number === "number" ? number : Number.NaN;
}

/** The least and the greatest, passing over NaN. */
export function extentOf(values: ArrayLike<number>): [number, number] {
  let min = Infinity;
  let max = -Infinity;
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return [min, max];
}

/** The sum, passing over NaN, without the noise that adding binary fractions leaves (0.1 + 0.2 is 0.3). */
export function sumOf(values: ArrayLike<number>): number {
  let [sum, lost] = [0, 0];
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (Number.isNaN(value)) continue;
    const next = sum + value;
    lost += Math.abs(sum) >= Math.abs(value) ? sum - next + value : value - next + sum;
    sum = next;
  }
  return withoutNoise(sum + lost);
}

export function withoutNoise(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(15));
}

export function present(values: Float64Array): Float64Array {
  const kept = new Float64Array(values.length);
  let count = 0;
  for (const value of values) if (!Number.isNaN(value)) kept[count++] = value;
  return kept.subarray(0, count);
}

export const quantile = (sorted: Float64Array, share: number) =>
  quantileSorted(sorted as unknown as number[], share) ?? Number.NaN;

/** Pearson's correlation over the pairs where both are present; NaN if either does not vary. */
export function correlation(xs: ArrayLike<number>, ys: ArrayLike<number>): number {
  // Units do not change the coefficient, and in these no square is too large or too small for a double.
  const [unitX, unitY] = [xs, ys].map(extentOf).map(([least, most]) => Math.max(-least, most) || 1);
  let [count, meanX, meanY, xx, yy, xy] = [0, 0, 0, 0, 0, 0];
  for (let at = 0; at < xs.length; at++) {
    const x = xs[at] / unitX;
    const y = ys[at] / unitY;
    const dx = x - meanX;
    const dy = y - meanY;
    if (Number.isNaN(dx + dy)) continue;
    count++;
    meanX += dx / count;
    meanY += dy / count;
    xx += dx * (x - meanX);
    yy += dy * (y - meanY);
    xy += dx * (y - meanY);
  }
  return xy / Math.sqrt(xx * yy);
}

export function correlationWords(r: number): string {
  const size = Math.abs(r);
  if (!(size >= 0.2)) return "no clear correlation";
  const strength = size >= 0.7 ? "strong" : size >= 0.4 ? "moderate" : "weak";
  return `a ${strength} ${r > 0 ? "positive" : "negative"} correlation (r = ${r.toFixed(2)})`;
}
