// The findings that every kind of chart shares: the highest and the lowest, the most frequent, and the total.
import { rollups } from "d3-array";
import { sumOf } from "./data/numbers.ts";
import { type Format, formatNumber } from "./style/formats.ts";

/** The positions of the first lowest and the first highest value, passing over NaN; -1 if there is none. */
export function extremesOf(values: ArrayLike<number>): [lowest: number, highest: number] {
  let [lowest, highest] = [-1, -1];
  for (let at = 0; at < values.length; at++) {
    if (Number.isNaN(values[at])) continue;
    if (lowest < 0 || values[at] < values[lowest]) lowest = at;
    if (highest < 0 || values[at] > values[highest]) highest = at;
  }
  return [lowest, highest];
}

export function rankFindings(
  subject: string,
  values: ArrayLike<number>,
  nameOf: (at: number) => string,
  format: Format = formatNumber,
  [most, least] = ["Highest", "Lowest"],
): string[] {
  const [lowest, highest] = extremesOf(values);
  if (lowest < 0) return [];
  const tell = (rank: string, at: number) => {
    const ties = Array.from(values).filter((value) => value === values[at]).length - 1;
    return `${rank} ${subject}: ${nameOf(at)} (${format(values[at])})${ties > 0 ? `, tied with ${ties} more` : ""}.`;
  };
  return [tell(most, highest), tell(least, lowest)];
}

export function frequencyFindings(subject: string, labels: readonly (string | undefined)[]): string[] {
  const given = labels.filter((label) => label !== undefined);
  const counts = rollups(given, ({ length }) => length, String);
  const values = counts.map(([, count]) => count);
  return rankFindings(subject, values, (at) => counts[at][0], formatNumber, ["Most frequent", "Least frequent"]);
}

/** States the total, except of a single value or of fractions, which are likely to be rates whatever their name. */
export function totalFinding(subject: string, values: ArrayLike<number>, format: Format = formatNumber): string[] {
  const given = Array.from(values).filter((value) => !Number.isNaN(value));
  const areFractions = given.every((value) => Math.abs(value) <= 1) && !given.every(Number.isInteger);
  return given.length > 1 && !areFractions ? [`Total ${subject}: ${format(sumOf(given))}.`] : [];
}
