// Built-in functions that make and read dates, times and durations.
import { spend } from "../limits.ts";
import { lengthOf, withLength } from "../values/arithmetic.ts";
import { civilDateOf, epochDayOf, weekdayOf } from "../values/calendar.ts";
import { type Fault, invalid } from "../values/fault.ts";
import { type FeelNumber, isInteger, toDouble } from "../values/number.ts";
import { toLiteral, toText } from "../values/print.ts";
import {
  DayTimeDuration,
  FeelDate,
  FeelDateTime,
  FeelTime,
  LARGEST_OFFSET,
  MIDNIGHT_UTC,
  validDate,
  YearMonthDuration,
} from "../values/temporal.ts";
import { parseDate, parseDateTime, parseDuration, parseTime, parseZone } from "../values/temporal-text.ts";
import type { Value } from "../values/value.ts";
import { type Builtin, builtin } from "./builtin.ts";

type Dated = FeelDate | FeelDateTime;

const DATED = "date | date and time";
const weekdays = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const months = "January February March April May June July August September October November December".split(" ");

const dateOf = (value: Dated): FeelDate => (value instanceof FeelDate ? value : value.date);

function read(parse: (text: string) => Value | undefined, text: string, kind: string, sample: string): Value | Fault {
  spend(60 + text.length);
  return parse(text) ?? invalid(`${toLiteral(text, 60)} is not a ${kind}`, `write it as "${sample}"`);
}

function calendarFunction(name: string, returns: string, run: (date: FeelDate) => Value): Builtin {
  const example = `${name}(@"2026-03-31")`;
  return builtin({ name, parameters: { date: DATED }, returns, example, run: (date: Dated) => run(dateOf(date)) });
}

export const temporalFunctions = [
  builtin({
    name: "date",
    parameters: { from: `string | ${DATED}` },
    returns: "date",
    example: 'date("2026-03-31")',
    run: (from: string | Dated) =>
      typeof from === "string" ? read(parseDate, from, "date", "2026-03-31") : dateOf(from),
  }),
  builtin({
    name: "date",
    parameters: { year: "number", month: "number", day: "number" },
    returns: "date",
    example: "date(2026, 3, 31)",
    run: (...parts: [FeelNumber, FeelNumber, FeelNumber]) =>
      (parts.every(isInteger) && validDate(toDouble(parts[0]), toDouble(parts[1]), toDouble(parts[2]))) ||
      invalid(`there is no date with the year, month and day ${toText(parts)}`),
  }),
  builtin({
    name: "time",
    parameters: { from: `string | time | ${DATED}` },
    returns: "time",
    example: 'time("14:30:00+01:00")',
    run: (from: string | FeelTime | Dated) => {
      if (typeof from === "string") return read(parseTime, from, "time", "14:30:00");
      return from instanceof FeelDate ? MIDNIGHT_UTC : from instanceof FeelTime ? from : from.time;
    },
  }),
  builtin({
    name: "time",
    parameters: { hour: "number", minute: "number", second: "number", offset: "days and time duration | null?" },
    returns: "time",
    example: 'time(14, 30, 0, @"PT2H")',
    run: (hour: FeelNumber, minute: FeelNumber, second: FeelNumber, offset?: DayTimeDuration | null) => {
      const within = (part: FeelNumber, end: number): boolean => toDouble(part) >= 0 && toDouble(part) < end;
      if (!isInteger(hour) || !isInteger(minute) || !within(hour, 24) || !within(minute, 60) || !within(second, 60)) {
        return invalid(`there is no time with the hour, minute and second ${toText([hour, minute, second])}`);
      }
      if (offset && (offset.nanos !== 0 || Math.abs(offset.seconds) > LARGEST_OFFSET)) {
        return invalid(`an offset must be whole seconds within 18 hours, but is ${toText(lengthOf(offset))} seconds`);
      }
      const { seconds, nanos } = withLength(new DayTimeDuration(0, 0), second) as DayTimeDuration;
      return new FeelTime(toDouble(hour) * 3600 + toDouble(minute) * 60 + seconds, nanos, offset?.seconds ?? null);
    },
  }),
  builtin({
    name: "date and time",
    parameters: { from: "string | date and time" },
    returns: "date and time",
    example: 'date and time("2026-03-31T14:30:00@Europe/Paris")',
    run: (from: string | FeelDateTime) =>
      typeof from === "string" ? read(parseDateTime, from, "date and time", "2026-03-31T14:30:00") : from,
  }),
  builtin({
    name: "date and time",
    parameters: { date: DATED, time: "time" },
    returns: "date and time",
    example: 'date and time(@"2026-03-31", @"14:30:00")',
    run: (date: Dated, time: FeelTime) => new FeelDateTime(dateOf(date), time),
  }),
  builtin({
    name: "date and time",
    parameters: { date: DATED, time: "time", timezone: "string" },
    returns: "date and time",
    example: 'date and time(@"2026-03-31", @"14:30:00", "Asia/Tokyo")',
    run: (date: Dated, { seconds, nanos }: FeelTime, timezone: string) => {
      const zone = parseZone(timezone) ?? parseZone(`@${timezone}`);
      if (zone === undefined) return invalid(`${toLiteral(timezone, 60)} is not a time zone`);
      return new FeelDateTime(dateOf(date), new FeelTime(seconds, nanos, zone));
    },
  }),
  builtin({
    name: "duration",
    parameters: { from: "string | duration" },
    returns: "duration",
    example: 'duration("PT36H")',
    run: (from: Value) =>
      typeof from === "string" ? read(parseDuration, from, "duration", 'P2DT12H" or "P1Y6M') : from,
  }),
  builtin({
    name: "years and months duration",
    parameters: { from: DATED, to: DATED },
    returns: "years and months duration",
    example: 'years and months duration(@"1990-06-15", @"2026-03-31")',
    run: (from: Dated, to: Dated) => {
      const start = dateOf(from);
      const end = dateOf(to);
      const count = (end.year - start.year) * 12 + end.month - start.month;
      const sign = Math.sign(count);
      return new YearMonthDuration(sign * (end.day - start.day) < 0 ? count - sign : count);
    },
  }),
  calendarFunction("day of year", "number", ({ year, epochDay }) => epochDay - epochDayOf(year, 1, 1) + 1),
  calendarFunction("day of week", "string", ({ epochDay }) => weekdays[weekdayOf(epochDay) - 1]),
  calendarFunction("month of year", "string", ({ month }) => months[month - 1]),
  calendarFunction("week of year", "number", ({ epochDay }) => {
    // An ISO week belongs to the year that holds its Thursday.
    const thursday = epochDay - weekdayOf(epochDay) + 4;
    return Math.floor((thursday - epochDayOf(civilDateOf(thursday).year, 1, 1)) / 7) + 1;
  }),
  builtin({
    name: "now",
    parameters: {},
    returns: "date and time",
    effect: "clock",
    example: "now()",
    run: (now: FeelDateTime) => now,
  }),
  builtin({
    name: "today",
    parameters: {},
    returns: "date",
    effect: "clock",
    example: "today()",
    run: (now: FeelDateTime) => now.date,
  }),
];
