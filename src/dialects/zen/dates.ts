// Zen's dates: how they are read, moved and written. A date with no zone of its own is in UTC.

import { currentEffects } from "../../feel/effects.ts";
import { spend } from "../../feel/limits.ts";
import { daysInMonth, epochDayOf, SECONDS_A_DAY, weekdayOf } from "../../feel/values/calendar.ts";
import { Fault } from "../../feel/values/fault.ts";
import { isNumber, truncate } from "../../feel/values/number.ts";
import {
  atInstant,
  dateOfEpochDay,
  FeelDate,
  FeelDateTime,
  FeelTime,
  plusMonths,
  validDate,
  type Zone,
} from "../../feel/values/temporal.ts";
import { digits, nanosOf } from "../../feel/values/temporal-text.ts";
import type { Value } from "../../feel/values/value.ts";
import { isZone } from "../../feel/values/zones.ts";

/** Zen's invalid date equals itself, and comes before every other. */
export const INVALID_DATE = new FeelDateTime(new FeelDate(-300_000, 1, 1), new FeelTime(0, 0, 0));
const MAX_MILLIS = 8.2e15;

export type Unit = "second" | "minute" | "hour" | "day" | "week" | "month" | "quarter" | "year";

export const secondsIn: Partial<Record<Unit, number>> = {
  second: 1,
  minute: 60,
  hour: 3600,
  day: 86_400,
  week: 604_800,
};
export const monthsIn: Partial<Record<Unit, number>> = { month: 1, quarter: 3, year: 12 };

const units: [RegExp, Unit][] = [
  [/^s(?:ec(?:ond)?s?)?$/, "second"],
  [/^m(?:in(?:ute)?s?)?$/, "minute"],
  [/^h(?:(?:ou)?rs?)?$/, "hour"],
  [/^d(?:ays?)?$/, "day"],
  [/^w(?:eeks?)?$/, "week"],
  [/^(?:M|mo(?:nths?)?)$/, "month"],
  [/^q(?:tr|uarters?)?$/, "quarter"],
  [/^y(?:ears?)?$/, "year"],
];

export const unitNamed = (name: string): Unit | undefined => units.find(([pattern]) => pattern.test(name))?.[1];

export const secondsOf = ({ date, time, offset }: FeelDateTime): number =>
  date.epochDay * SECONDS_A_DAY + time.seconds - (offset ?? 0);
export const millisOfDate = (date: FeelDateTime): number => secondsOf(date) * 1000 + Math.floor(date.time.nanos / 1e6);

export function atMillis(millis: number, zone: Zone): FeelDateTime {
  if (!(Math.abs(millis) < MAX_MILLIS)) return INVALID_DATE;
  const seconds = Math.floor(millis / 1000);
  const day = Math.floor(seconds / SECONDS_A_DAY);
  return atInstant(day, seconds - day * SECONDS_A_DAY, (millis - seconds * 1000) * 1e6, zone ?? 0) as FeelDateTime;
}

export const nowIn = (zone: Zone): FeelDateTime => atMillis(currentEffects().date.getTime(), zone);

export function onDay(day: FeelDate | Fault | undefined, seconds: number, nanos: number, zone: Zone): FeelDateTime {
  if (!day || day instanceof Fault || Math.abs(day.year) > 260_000) return INVALID_DATE;
  return new FeelDateTime(day, new FeelTime(seconds, nanos, zone));
}

const DATE_TEXT =
  /^ *(\d{4})-(\d\d?)-(\d\d?)(?:([Tt ])([01]?\d|2[0-3]):([0-5]?\d)(?::([0-5]?\d)(?:(\.\d+)?(?:([Zz])|([+-])(\d\d):(\d\d)))?)?)?$/;

/** The older functions need the seconds, and heed an offset. `d()` takes the time as it is written, in its own zone. */
export function readDate(text: string, zone: Zone, isOlder = false): FeelDateTime {
  spend(60);
  const parts = DATE_TEXT.exec(text);
  if (!parts) return INVALID_DATE;
  const [, year, month, day, separator, hour, minute, second, fraction, utc, sign, hours, minutes] = parts;
  const date = validDate(digits(year), digits(month), digits(day));
  if (separator === undefined) return onDay(date, 0, 0, zone);
  if ((separator !== " " && !utc && !sign) || (isOlder && !second)) return INVALID_DATE;
  const own = isOlder && sign ? (+hours * 3600 + +minutes * 60) * (sign === "-" ? -1 : 1) : zone;
  const nanos = fraction ? nanosOf(fraction.slice(1)) : 0;
  return onDay(date, digits(hour) * 3600 + digits(minute) * 60 + digits(second ?? ""), nanos, own);
}

/** A number counts milliseconds, and the name of a zone means the present there. */
export function toDate(value: Value, zone: Zone): FeelDateTime {
  if (value instanceof FeelDateTime) return value;
  if (isNumber(value)) return atMillis(truncate(value), zone);
  if (typeof value !== "string") return INVALID_DATE;
  return /^(?:[A-Z]{2,3}|[A-Z]\w+\/.+)$/.test(value) && isZone(value) ? nowIn(value) : readDate(value, zone);
}

/** As in Zen, a month's last day gives way to a shorter month's, but a leap day plus a year is no date. */
export function moved(from: FeelDateTime, seconds: number, months: number, years: number): FeelDateTime {
  const shifted = atMillis(millisOfDate(from) + seconds * 1000, from.time.zone);
  if (shifted === INVALID_DATE || (months === 0 && years === 0)) return shifted;
  const day = plusMonths(shifted.date, months);
  const { time } = shifted;
  return onDay(
    day instanceof Fault ? day : validDate(day.year + years, day.month, day.day),
    time.seconds,
    time.nanos,
    time.zone,
  );
}

/** The first or the last moment of the unit that holds the date. */
export function edgeOf({ date, time }: FeelDateTime, unit: Unit, isEnd: boolean): FeelDateTime {
  const step = Math.min(secondsIn[unit] ?? SECONDS_A_DAY, SECONDS_A_DAY);
  const months = monthsIn[unit];
  let day: FeelDate | Fault = date;
  if (unit === "week") day = dateOfEpochDay(date.epochDay - weekdayOf(date.epochDay) + (isEnd ? 7 : 1));
  if (months) {
    const month = date.month - ((date.month - 1) % months) + (isEnd ? months - 1 : 0);
    day = new FeelDate(date.year, month, isEnd ? daysInMonth(date.year, month) : 1);
  }
  return onDay(day, time.seconds - (time.seconds % step) + (isEnd ? step - 1 : 0), isEnd ? 999_999_999 : 0, time.zone);
}

export const dayOfYear = ({ year, epochDay }: FeelDate): number => epochDay - epochDayOf(year, 1, 1) + 1;

/** An ISO week belongs to the year of its Thursday. */
const thursdayOf = ({ epochDay }: FeelDate): FeelDate => dateOfEpochDay(epochDay - weekdayOf(epochDay) + 4) as FeelDate;
export const weekOfYear = (date: FeelDate): number => Math.ceil(dayOfYear(thursdayOf(date)) / 7);

const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");
/** The codes of `strftime` that stand for several others. */
const shorthands: Record<string, string> = {
  F: "%Y-%m-%d",
  T: "%H:%M:%S",
  X: "%T",
  R: "%H:%M",
  D: "%m/%d/%y",
  x: "%D",
  r: "%I:%M:%S %p",
  c: "%a %b %e %T %Y",
  v: "%e-%b-%Y",
  h: "%b",
  "+": "%FT%T%.f%:z",
};

/** What one code of `strftime` stands for: text, or a number with its width and padding. */
function fieldOf(moment: FeelDateTime, code: string): string | [number, number, string?] | undefined {
  const { date, time } = moment;
  const [hour, weekday] = [Math.floor(time.seconds / 3600), weekdayOf(date.epochDay)];
  const offset = (moment.offset ?? 0) / 60;
  const digits = `${Math.trunc(Math.abs(offset) / 60) * 100 + Math.trunc(Math.abs(offset) % 60)}`.padStart(4, "0");
  const [sign, nanos] = [offset < 0 ? "-" : "+", `${time.nanos}`.padStart(9, "0")];
  const zone = `${sign}${digits.slice(0, 2)}:${digits.slice(2)}`;
  const fields: Record<string, ReturnType<typeof fieldOf>> = {
    Y: [date.year, 4],
    C: [Math.floor(date.year / 100), 2],
    y: [date.year % 100, 2],
    G: [thursdayOf(date).year, 4],
    g: [thursdayOf(date).year % 100, 2],
    q: [Math.ceil(date.month / 3), 1],
    m: [date.month, 2],
    B: MONTHS[date.month - 1],
    b: MONTHS[date.month - 1].slice(0, 3),
    V: [weekOfYear(date), 2],
    U: [Math.floor((dayOfYear(date) + 6 - (weekday % 7)) / 7), 2],
    W: [Math.floor((dayOfYear(date) + 7 - weekday) / 7), 2],
    d: [date.day, 2],
    e: [date.day, 2, " "],
    j: [dayOfYear(date), 3],
    A: WEEKDAYS[weekday - 1],
    a: WEEKDAYS[weekday - 1].slice(0, 3),
    u: [weekday, 1],
    w: [weekday % 7, 1],
    H: [hour, 2],
    k: [hour, 2, " "],
    I: [hour % 12 || 12, 2],
    l: [hour % 12 || 12, 2, " "],
    p: hour < 12 ? "AM" : "PM",
    P: hour < 12 ? "am" : "pm",
    M: [Math.floor(time.seconds / 60) % 60, 2],
    S: [time.seconds % 60, 2],
    s: [secondsOf(moment), 1],
    f: nanos,
    ".f": `.${nanos}`.replace(/\.?(?:000)+$/, ""),
    z: sign + digits,
    ":z": zone,
    Z: offset === 0 ? "UTC" : zone,
    n: "\n",
    t: "\t",
    "%": "%",
  };
  return /^\.?[369]f$/.test(code) ? code.slice(0, -2) + nanos.slice(0, Number(code.at(-2))) : fields[code];
}

/** Undefined where the format has a code that is not known. */
export function formatDate(date: FeelDateTime, format: string): string | undefined {
  if (date === INVALID_DATE) return "Invalid date";
  let isKnown = true;
  const text = format.replace(/%([-_0]?)(\.?[369]?f|:z|.?)/gs, (_, flag: string, code: string) => {
    spend(200);
    const field = shorthands[code] ? formatDate(date, shorthands[code]) : fieldOf(date, code);
    isKnown &&= field !== undefined;
    if (!Array.isArray(field)) return field ?? "";
    const [number, width, padding = "0"] = field;
    return `${number}`.padStart(flag === "-" ? 0 : width, flag === "_" ? " " : flag || padding);
  });
  return isKnown ? text : undefined;
}

export const dateText = (date: FeelDateTime): string => formatDate(date, date.offset ? "%FT%T%:z" : "%FT%TZ")!;
