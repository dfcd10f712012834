// Instants in UTC: those that numbers stand for, and the calendar unit that a list of them keeps to.
import { utcDay, utcHour, utcMillisecond, utcMinute, utcMonday, utcMonth, utcSecond, utcYear } from "d3-time";
import { DAY, startOfDay } from "../../rows/values/instants.ts";

export const intervals = {
  year: utcYear,
  quarter: utcMonth.every(3)!,
  month: utcMonth,
  week: utcMonday,
  day: utcDay,
  hour: utcHour,
  minute: utcMinute,
  second: utcSecond,
  millisecond: utcMillisecond,
};
export type TimeUnit = keyof typeof intervals;

const usualLengths = {
  second: 1000,
  minute: 60_000,
  hour: 3_600_000,
  day: DAY,
  week: 7 * DAY,
  month: 30 * DAY,
  quarter: 91 * DAY,
};

/** The finest unit, no finer than `finest`, that cuts a span of time into at most `max` periods. */
export function periodFor(span: number, max: number, finest: TimeUnit = "second"): keyof typeof usualLengths | "year" {
  const min = +intervals[finest].offset(new Date(0)) * 0.9;
  const found = Object.entries(usualLengths).find(([, length]) => length >= min && span / length <= max);
  return (found?.[0] as keyof typeof usualLengths | undefined) ?? "year";
}

/** How to read numbers as instants: by their range they are years, days as in 20240131, or seconds or ms since 1970. */
export function numberDates([min, max]: readonly number[]): (value: number) => number {
  if (min >= 1 && max <= 9999) return (year) => Math.round(startOfDay(Math.floor(year), 1, 1) + (year % 1) * 365 * DAY);
  if (min >= 10_000_101 && max <= 29_991_231)
    return (day) => startOfDay(Math.floor(day / 10_000), Math.floor(day / 100) % 100, Math.floor(day) % 100);
  const unit = min >= 1e8 && max < 1e10 ? 1000 : 1;
  return (value) => new Date(value * unit).getTime();
}

export function truncated(instants: Float64Array, unit: TimeUnit): Float64Array {
  const interval = intervals[unit];
  let [start, end] = [0, 0];
  return instants.map((instant) => {
    if (!(instant >= start && instant < end)) {
      const floor = interval.floor(new Date(instant));
      [start, end] = [+floor, +interval.offset(floor)];
    }
    return start;
  });
}

/** The coarsest unit on whose boundaries all the instants lie. */
export function unitOf(instants: Iterable<number>): TimeUnit {
  const units = ["year", "quarter", "month", "day", "minute", "second", "millisecond"] as const;
  const lengths = [0, 0, 0, DAY, 60_000, 1000];
  let level = 0;
  let previous = Number.NaN;
  for (const instant of instants) {
    if (Number.isNaN(instant) || instant === previous) continue;
    previous = instant;
    while (level < 3 && +intervals[units[level]].floor(new Date(instant)) !== instant) level++;
    while (level >= 3 && level < 6 && !Number.isInteger(instant / lengths[level])) level++;
  }
  return units[level];
}

/** Whether ascending instants are equally far apart, counting in months where the unit is a month or longer. */
export function isRegular(instants: ArrayLike<number>, unit: TimeUnit): boolean {
  const calendar = unit === "year" || unit === "quarter" || unit === "month";
  const gap = (at: number) => Math.round((instants[at] - instants[at - 1]) / (calendar ? 30.437 * DAY : 1));
  for (let at = 2; at < instants.length; at++) if (gap(at) !== gap(1)) return false;
  return true;
}
