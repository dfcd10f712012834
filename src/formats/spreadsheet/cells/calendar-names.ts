// Ranges of weekdays and months, such as Mon-Fri and Nov to Feb.
import { MONTHS, positionAmong, WEEKDAYS } from "../../../rows/values/dates.ts";
import type { Neighbours } from "./neighbours.ts";

const RANGE = /^(?:from )?([a-z]{3,9})\.?(?:\s*(?:[-–—]|\.\.)\s*| (?:to|through|thru|until) )([a-z]{3,9})\.?$/i;
const CALENDARS = [
  { names: WEEKDAYS, property: "weekday" },
  { names: MONTHS, property: "month" },
];

/** The positions from 1 of what a range of names covers. It may pass the end of the week or the year. */
function covered(from: string, to: string) {
  for (const calendar of CALENDARS) {
    const { length } = calendar.names;
    const [first, last] = [from, to].map((name) => positionAmong(calendar.names, name));
    const count = ((last - first + length) % length) + 1;
    const positions = Array.from({ length: count }, (_, step) => ((first - 1 + step) % length) + 1);
    if (first && last) return { ...calendar, positions };
  }
  return undefined;
}

export const namesWeekday = (text: string): boolean => positionAmong(WEEKDAYS, RANGE.exec(text)?.[1] ?? text) > 0;

/**
 * For a column of text: each name in the range, as short as its ends are, and in their letter case. Where another cell has
 * a name of the other length, as in Mon-Fri beside Saturday, the input may have either, so both are given.
 */
export function namesInRange(text: string, neighbours?: Neighbours): string[] | undefined {
  const [, from, to] = RANGE.exec(text) ?? [];
  const range = from && covered(from, to);
  if (!range) return undefined;
  const { names, positions } = range;
  const written = (isShort: boolean) =>
    positions.map((position) => {
      const name = names[position - 1].slice(0, isShort ? 3 : undefined);
      if (from === from.toUpperCase()) return name.toUpperCase();
      return from === from.toLowerCase() ? name : name[0].toUpperCase() + name.slice(1);
    });
  const isShort = [from, to].some((name) => !names.includes(name.toLowerCase()));
  // May is as long as it is short.
  const hasOtherLength = (name: string) =>
    name !== "may" && positionAmong(names, name) > 0 && names.includes(name) === isShort;
  const isMixed = neighbours?.some((value) => hasOtherLength(RANGE.exec(value)?.[1] ?? value));
  return [...new Set([from, ...written(isShort).slice(1, -1), to, ...(isMixed ? written(!isShort) : [])])];
}

/** For a column of dates: the test that a date falls on the named weekdays, or in the named months. */
export function calendarTest(typed: string): string | undefined {
  const text = typed.replace(/^weekdays?$/i, "Mon-Fri").replace(/^weekends?$/i, "Sat-Sun");
  const [, from = text, to = text] = RANGE.exec(text) ?? [];
  const range = covered(from, to);
  return range && `?.${range.property} in (${range.positions.join(", ")})`;
}
