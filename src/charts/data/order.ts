// The ascending order of categories, as a reader expects it.

import { MONTHS, positionAmong, WEEKDAYS } from "../../rows/values/dates.ts";
import { EMPTY, MISSING } from "../style/formats.ts";
import { numberOf } from "./numbers.ts";

const calendars = [MONTHS, WEEKDAYS].map((names) => (label: string) => positionAmong(names, label) || Number.NaN);

/** Letter case and accents are passed over, and digits compare as numbers, so that "Rule 2" comes before "rule 10". */
function sortKey(label: string): string {
  const bare = label
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "");
  return bare.replace(/\d+/g, (digits) => digits.padStart(16, "0"));
}

/** The positions of the labels in ascending order: numbers by size, months and weekdays by the calendar. */
export function ascendingOrder(labels: readonly string[]): number[] {
  const positions = labels.map((_, at) => at);
  const isGap = (label: string) => label === MISSING || label === EMPTY;
  const rank = [numberOf, ...calendars].find((read) =>
    labels.every((label) => isGap(label) || !Number.isNaN(read(label))),
  );
  const keys = labels.map((label) => (rank ? rank(label) : sortKey(label)));
  const gaps = labels.map((label) => (label === MISSING ? -2 : label === EMPTY ? -1 : 0));
  return positions.sort((a, b) => gaps[a] - gaps[b] || compare(keys[a], keys[b]) || compare(labels[a], labels[b]));
}

function compare<Key>(a: Key, b: Key): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
