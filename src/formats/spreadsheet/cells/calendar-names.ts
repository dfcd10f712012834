// Ranges of weekdays and months, such as Mon-Fri and Nov to Feb.
import { MONTHS, positionAmong, WEEKDAYS } from "../../../rows/values/dates.ts";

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

/** For a column of text: each name in the range, as short as its ends are, and in their letter case. */
export function namesInRange(text: string): string[] | undefined {
  const [, from, to] = RANGE.exec(text) ?? [];
  const range = from && covered(from, to);
  if (!range) return undefined;
  const isShort = [from, to].some((name) => !range.names.includes(name.toLowerCase()));
  const inner = range.positions.slice(1, -1).map((position) => {
    const name = range.names[position - 1].slice(0, isShort ? 3 : undefined);
    if (from === from.toUpperCase()) return name.toUpperCase();
    return from === from.toLowerCase() ? name : name[0].toUpperCase() + name.slice(1);
  });
  return [from, ...inner, to];
}

/** For a column of dates: the test that a date falls on the named weekdays, or in the named months. */
export function calendarTest(typed: string): string | undefined {
  const text = typed.replace(/^weekdays?$/i, "Mon-Fri").replace(/^weekends?$/i, "Sat-Sun");
  const [, from = text, to = text] = RANGE.exec(text) ?? [];
  const range = covered(from, to);
  return range && `?.${range.property} in (${range.positions.join(", ")})`;
}
