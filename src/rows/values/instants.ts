// Dates and periods as milliseconds since 1970, for placing them on an axis.
import { epochDayOf, SECONDS_A_DAY, weekdayOf } from "../../feel/values/calendar.ts";
import { isDay, MONTHS, momentAs, positionAmong, readMoment } from "./dates.ts";
import { Ambiguity, type Evidence, type ValueFormat } from "./format.ts";

export const DAY = SECONDS_A_DAY * 1000;
const ISO = /^\d{4}-\d\d-\d\d(?:[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{3})?)?Z?)?$/;

/** A month, a quarter or an ISO week stands for its first day. */
const PERIODS: [RegExp, (first: string, second: string) => number][] = [
  [/^(\d{4})[-/](\d\d)$/, (year, month) => startOfDay(+year, +month, 1)],
  [/^(\d\d?)\/(\d{4})$/, (month, year) => startOfDay(+year, +month, 1)],
  [/^([a-z]+)\.?[- ](\d{4})$/i, (month, year) => startOfDay(+year, positionAmong(MONTHS, month), 1)],
  [/^(\d{4})[- ]?Q([1-4])$/i, (year, quarter) => startOfDay(+year, +quarter * 3 - 2, 1)],
  [/^Q([1-4])[- ](\d{4})$/i, (quarter, year) => startOfDay(+year, +quarter * 3 - 2, 1)],
  // The first week is the one that holds 4 January.
  [
    /^(\d{4})-W([0-5]\d)$/,
    (year, week) => startOfDay(+year, 1, 4) + (+week * 7 - 6 - weekdayOf(epochDayOf(+year, 1, 4))) * DAY,
  ],
];

/** NaN where the text is no date. No offset means UTC. */
export function readInstant(text: string, format: ValueFormat, evidence?: Evidence): number | Ambiguity {
  if (ISO.test(text)) return readIso(text);
  const moment = readMoment(text, format, evidence);
  if (moment instanceof Ambiguity) return moment;
  if (moment) return Date.parse(momentAs(moment, "date and time")?.replace(/T[\d:.]+$/, "$&Z") ?? "");
  for (const [pattern, start] of PERIODS) {
    const match = pattern.exec(text.trim());
    if (match) return start(match[1], match[2]);
  }
  return Number.NaN;
}

/** NaN where the calendar has no such day. */
export function startOfDay(year: number, month: number, day: number): number {
  return isDay(year, month, day) ? epochDayOf(year, month, day) * DAY : Number.NaN;
}

// Long series nearly always have this format, and reading the digits in place is several times as fast as capturing.
function readIso(text: string): number {
  const day = startOfDay(pair(text, 0) * 100 + pair(text, 2), pair(text, 5), pair(text, 8));
  if (text.length === 10) return day;
  const seconds = pair(text, 11) * 3600 + pair(text, 14) * 60 + (text.length > 18 ? pair(text, 17) : 0);
  return day + seconds * 1000 + (text.length > 22 ? pair(text, 20) * 10 + text.charCodeAt(22) - 48 : 0);
}

function pair(text: string, at: number): number {
  return (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
}
