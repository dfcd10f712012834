// The properties of temporals and ranges, such as `.year` and `.start included`.
import { lengthOf } from "./arithmetic.ts";
import { SECONDS_A_DAY, weekdayOf } from "./calendar.ts";
import { type FeelNumber, negate } from "./number.ts";
import { Range } from "./range.ts";
import { DayTimeDuration, FeelDate, FeelDateTime, FeelTime, YearMonthDuration } from "./temporal.ts";
import type { Value } from "./value.ts";

type Property = (value: Value) => Value | undefined;

function ofDate(read: (date: FeelDate) => Value): Property {
  return (value) =>
    value instanceof FeelDate ? read(value) : value instanceof FeelDateTime ? read(value.date) : undefined;
}

function ofTime(read: (time: FeelTime, whole: FeelTime | FeelDateTime) => Value): Property {
  return (value) =>
    value instanceof FeelTime
      ? read(value, value)
      : value instanceof FeelDateTime
        ? read(value.time, value)
        : undefined;
}

/** The parts of a negative duration are all negative. */
function ofDayTime(read: (length: DayTimeDuration) => FeelNumber): Property {
  return (value) => {
    if (!(value instanceof DayTimeDuration)) return undefined;
    return value.seconds < 0 ? negate(read(value.negated())) : read(value);
  };
}

function ofYearMonth(read: (months: number) => number): Property {
  return (value) => (value instanceof YearMonthDuration ? read(value.months) + 0 : undefined);
}

function ofRange(read: (range: Range) => Value): Property {
  return (value) => (value instanceof Range ? read(value) : undefined);
}

function secondOfMinute({ seconds, nanos }: FeelTime | DayTimeDuration): FeelNumber {
  return lengthOf(new DayTimeDuration(seconds % 60, nanos));
}

/** Each gives undefined for a value that has no such property. */
export const properties: ReadonlyMap<string, Property> = new Map([
  ["year", ofDate(({ year }) => year)],
  ["month", ofDate(({ month }) => month)],
  ["day", ofDate(({ day }) => day)],
  ["weekday", ofDate(({ epochDay }) => weekdayOf(epochDay))],
  ["hour", ofTime(({ seconds }) => Math.floor(seconds / 3600))],
  ["minute", ofTime(({ seconds }) => Math.floor(seconds / 60) % 60)],
  ["second", ofTime(secondOfMinute)],
  ["time offset", ofTime((_, { offset }) => (offset === null ? null : new DayTimeDuration(offset, 0)))],
  ["timezone", ofTime(({ zone }) => (typeof zone === "string" ? zone : null))],
  ["years", ofYearMonth((months) => Math.trunc(months / 12))],
  ["months", ofYearMonth((months) => months % 12)],
  ["days", ofDayTime(({ seconds }) => Math.floor(seconds / SECONDS_A_DAY))],
  ["hours", ofDayTime(({ seconds }) => Math.floor(seconds / 3600) % 24)],
  ["minutes", ofDayTime(({ seconds }) => Math.floor(seconds / 60) % 60)],
  ["seconds", ofDayTime(secondOfMinute)],
  ["start", ofRange(({ start }) => start ?? null)],
  ["end", ofRange(({ end }) => end ?? null)],
  ["start included", ofRange(({ startIncluded }) => startIncluded)],
  ["end included", ofRange(({ endIncluded }) => endIncluded)],
]);
