// The findings that every kind of chart shares: which value is highest and which lowest.
import type { Format } from "./style/formats.ts";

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
  format: Format,
): string[] {
  const [lowest, highest] = extremesOf(values);
  if (lowest < 0) return [];
  const tell = (rank: string, at: number) => {
    const ties = Array.from(values).filter((value) => value === values[at]).length - 1;
    return `${rank} ${subject}: ${nameOf(at)} (${format(values[at])})${ties > 0 ? `, tied with ${ties} more` : ""}.`;
  };
  return [tell("Highest", highest), tell("Lowest", lowest)];
}
