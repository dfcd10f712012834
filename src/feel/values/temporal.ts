// Dates, times and durations as small records of integers.
import { civilDateOf, daysInMonth, epochDayOf, floorModulo, SECONDS_A_DAY } from "./calendar.ts";
import { Fault } from "./fault.ts";
import { kindBits } from "./value.ts";
import { offsetAtInstant, offsetAtLocalTime, steadyOffset } from "./zones.ts";

/** Seconds east of UTC, the name of a zone, or null for local time. */
export type Zone = number | string | null;
export type Temporal = FeelDate | FeelTime | FeelDateTime | DayTimeDuration | YearMonthDuration;

export const NANOS_A_SECOND = 1e9;
export const LARGEST_OFFSET = 18 * 3600;
const LAST_YEAR = 999_999_999;
const YEAR_OUT_OF_RANGE = new Fault("out-of-range", "the year is beyond ±999,999,999");
const DURATION_OUT_OF_RANGE = new Fault("out-of-range", "the duration is too long");

export class FeelDate {
  declare readonly year: number;
  declare readonly month: number;
  declare readonly day: number;
  declare readonly epochDay: number;

  constructor(year: number, month: number, day: number) {
    this.year = year;
    this.month = month;
    this.day = day;
    this.epochDay = epochDayOf(year, month, day);
  }

  get bit(): number {
    return kindBits.date;
  }
}

export class FeelTime {
  /** Since midnight. */
  declare readonly seconds: number;
  declare readonly nanos: number;
  declare readonly zone: Zone;

  constructor(seconds: number, nanos: number, zone: Zone) {
    this.seconds = seconds;
    this.nanos = nanos;
    this.zone = zone;
  }

  get bit(): number {
    return kindBits.time;
  }

  get offset(): number | null {
    return typeof this.zone === "string" ? steadyOffset(this.zone) : this.zone;
  }
}

export class FeelDateTime {
  declare readonly date: FeelDate;
  declare readonly time: FeelTime;
  /** Seconds east of UTC at this instant, or null for local time. */
  declare readonly offset: number | null;

  constructor(date: FeelDate, time: FeelTime, offset?: number | null) {
    const { zone, seconds } = time;
    this.date = date;
    this.time = time;
    this.offset = offset ?? (typeof zone === "string" ? offsetAtLocalTime(zone, date.epochDay, seconds) : zone);
  }

  get bit(): number {
    return kindBits["date and time"];
  }
}

export class DayTimeDuration {
  /** Rounded down, so that `nanos` is never negative. */
  declare readonly seconds: number;
  declare readonly nanos: number;

  constructor(seconds: number, nanos: number) {
    this.seconds = seconds;
    this.nanos = nanos;
  }

  get bit(): number {
    return kindBits["days and time duration"];
  }

  negated(): DayTimeDuration {
    const { seconds, nanos } = this;
    return nanos === 0
      ? new DayTimeDuration(0 - seconds, 0)
      : new DayTimeDuration(-1 - seconds, NANOS_A_SECOND - nanos);
  }
}

export class YearMonthDuration {
  declare readonly months: number;

  constructor(months: number) {
    this.months = months;
  }

  get bit(): number {
    return kindBits["years and months duration"];
  }

  negated(): YearMonthDuration {
    return new YearMonthDuration(0 - this.months);
  }
}

export const MIDNIGHT_UTC = new FeelTime(0, 0, 0);

export function validDate(year: number, month: number, day: number): FeelDate | undefined {
  const valid = Math.abs(year) <= LAST_YEAR && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
  return valid ? new FeelDate(year, month, day) : undefined;
}

export function dateOfEpochDay(epochDay: number): FeelDate | Fault {
  const { year, month, day } = civilDateOf(epochDay);
  return Math.abs(year) <= LAST_YEAR ? new FeelDate(year, month, day) : YEAR_OUT_OF_RANGE;
}

/** A duration from seconds and any number of nanoseconds. */
export function dayTimeDuration(seconds: number, nanos: number): DayTimeDuration | Fault {
  const whole = seconds + Math.floor(nanos / NANOS_A_SECOND);
  if (!Number.isSafeInteger(whole)) return DURATION_OUT_OF_RANGE;
  return new DayTimeDuration(whole + 0, floorModulo(nanos, NANOS_A_SECOND));
}

export function yearMonthDuration(months: number): YearMonthDuration | Fault {
  return Number.isSafeInteger(months) ? new YearMonthDuration(months + 0) : DURATION_OUT_OF_RANGE;
}

/** The same day in another month, or that month's last. */
export function plusMonths({ year, month, day }: FeelDate, months: number): FeelDate | Fault {
  const count = year * 12 + month - 1 + months;
  const newYear = Math.floor(count / 12);
  const newMonth = count - newYear * 12 + 1;
  return validDate(newYear, newMonth, Math.min(day, daysInMonth(newYear, newMonth))) ?? YEAR_OUT_OF_RANGE;
}

/** What a zone's clocks show at an instant, given as a day and any number of seconds after its start, UTC. */
export function atInstant(epochDay: number, seconds: number, nanos: number, zone: Zone): FeelDateTime | Fault {
  const offset = typeof zone === "string" ? offsetAtInstant(zone, epochDay, seconds) : zone;
  const local = seconds + (offset ?? 0);
  const date = dateOfEpochDay(epochDay + Math.floor(local / SECONDS_A_DAY));
  return date instanceof Fault
    ? date
    : new FeelDateTime(date, new FeelTime(floorModulo(local, SECONDS_A_DAY), nanos, zone), offset);
}

export function fromJsDate(date: Date, zone: Zone = 0): FeelDateTime {
  const milliseconds = date.getTime();
  return atInstant(0, Math.floor(milliseconds / 1000), floorModulo(milliseconds, 1000) * 1e6, zone) as FeelDateTime;
}

/** Whole seconds from `b` to `a`, or NaN where one is tied to UTC and the other is not. */
export function secondsBetween(a: FeelDateTime, b: FeelDateTime): number {
  if ((a.offset === null) !== (b.offset === null)) return Number.NaN;
  const days = a.date.epochDay - b.date.epochDay;
  return days * SECONDS_A_DAY + (a.time.seconds - (a.offset ?? 0)) - (b.time.seconds - (b.offset ?? 0));
}

export function secondsBetweenTimes(a: FeelTime, b: FeelTime): number {
  return a.seconds - b.seconds - (a.zone === b.zone ? 0 : (a.offset ?? Number.NaN) - (b.offset ?? Number.NaN));
}

const temporals = [FeelDate, FeelTime, FeelDateTime, DayTimeDuration, YearMonthDuration];

export const isTemporal = (value: unknown): value is Temporal => temporals.some((kind) => value instanceof kind);
