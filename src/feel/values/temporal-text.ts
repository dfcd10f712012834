// The lexical forms of dates, times and durations: XML Schema's, with `@Zone` for a named zone.
import { SECONDS_A_DAY } from "./calendar.ts";
import { Fault } from "./fault.ts";
import {
  DayTimeDuration,
  dateOfEpochDay,
  dayTimeDuration,
  FeelDate,
  FeelDateTime,
  FeelTime,
  LARGEST_OFFSET,
  type Temporal,
  validDate,
  type YearMonthDuration,
  yearMonthDuration,
  type Zone,
} from "./temporal.ts";
import { isZone } from "./zones.ts";

const DASH = 45;
const COLON = 58;
const DAY_TIME = /^(-?)P(?=.)(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.(\d*))?S)?)?$/;
const YEAR_MONTH = /^(-?)P(?=.)(?:(\d+)Y)?(?:(\d+)M)?$/;
const OFFSET = /^([+-])(\d\d):([0-5]\d)(?::([0-5]\d))?$/;

/** The number that the digits from `start` to `end` spell, or NaN. Dates arrive as text in every call, so no pattern. */
export function digits(text: string, start = 0, end = text.length): number {
  let value = 0;
  for (let index = start; index < end; index++) {
    const digit = text.charCodeAt(index) - 48;
    if (!(digit >= 0 && digit <= 9)) return Number.NaN;
    value = value * 10 + digit;
  }
  return value;
}

export function nanosOf(fraction: string): number {
  return Number(fraction.slice(0, 9).padEnd(9, "0"));
}

function readDate(text: string, end: number): FeelDate | undefined {
  const start = text.charCodeAt(0) === DASH ? 1 : 0;
  const yearLength = end - 6 - start;
  if (yearLength < 4 || (yearLength > 4 && text[start] === "0")) return undefined;
  if (text.charCodeAt(end - 6) !== DASH || text.charCodeAt(end - 3) !== DASH) return undefined;
  const year = digits(text, start, end - 6);
  return validDate(start ? 0 - year : year, digits(text, end - 5, end - 3), digits(text, end - 2, end));
}

export function parseZone(text: string): Zone | undefined {
  if (text === "") return null;
  if (text === "Z" || text === "z") return 0;
  if (text[0] === "@") return isZone(text.slice(1)) ? text.slice(1) : undefined;
  const match = OFFSET.exec(text);
  if (!match) return undefined;
  const seconds = Number(match[2]) * 3600 + Number(match[3]) * 60 + Number(match[4] ?? 0);
  return seconds > LARGEST_OFFSET ? undefined : match[1] === "-" ? 0 - seconds : seconds;
}

/** A time of day from `start` on. The end of the day, 24:00:00, comes back as it is. */
function readTime(text: string, start: number): FeelTime | undefined {
  if (text.charCodeAt(start + 2) !== COLON || text.charCodeAt(start + 5) !== COLON) return undefined;
  const minute = digits(text, start + 3, start + 5);
  const second = digits(text, start + 6, start + 8);
  const seconds = digits(text, start, start + 2) * 3600 + minute * 60 + second;
  let end = start + 8;
  let nanos = 0;
  if (text[end] === ".") {
    do end++;
    while (digits(text, end, end + 1) >= 0);
    if (end === start + 9) return undefined;
    nanos = nanosOf(text.slice(start + 9, end));
  }
  const zone = parseZone(text.slice(end));
  const valid = minute < 60 && second < 60 && (seconds < SECONDS_A_DAY || (seconds === SECONDS_A_DAY && nanos === 0));
  return valid && zone !== undefined ? new FeelTime(seconds, nanos, zone) : undefined;
}

export function parseTime(text: string): FeelTime | undefined {
  const time = readTime(text, 0);
  return time?.seconds === SECONDS_A_DAY ? new FeelTime(0, 0, time.zone) : time;
}

/** XML Schema lets a date have an offset, which FEEL's dates do not keep. */
export function parseDate(text: string): FeelDate | undefined {
  return readDate(text, text.length) ?? readMidnight(text)?.date;
}

function readMidnight(text: string): FeelDateTime | undefined {
  const end = text.length - (text.endsWith("Z") ? 1 : text.at(-3) === ":" ? 6 : 0);
  const [date, zone] = [readDate(text, end), parseZone(text.slice(end))];
  return date && zone !== undefined ? new FeelDateTime(date, new FeelTime(0, 0, zone)) : undefined;
}

/** A date alone is read as its midnight. */
export function parseDateTime(text: string): FeelDateTime | undefined {
  const split = text.indexOf("T");
  if (split < 0) return readMidnight(text);
  const date = readDate(text, split);
  const time = readTime(text, split + 1);
  if (!date || !time) return undefined;
  if (time.seconds < SECONDS_A_DAY) return new FeelDateTime(date, time);
  const next = dateOfEpochDay(date.epochDay + 1);
  return next instanceof Fault ? undefined : new FeelDateTime(next, new FeelTime(0, 0, time.zone));
}

export function parseDuration(text: string): DayTimeDuration | YearMonthDuration | undefined {
  const match = DAY_TIME.exec(text) ?? YEAR_MONTH.exec(text);
  if (!match) return undefined;
  const part = (group: number): number => Number(match[group] ?? 0);
  const duration =
    match.length > 4
      ? dayTimeDuration(part(2) * SECONDS_A_DAY + part(3) * 3600 + part(4) * 60 + part(5), nanosOf(match[6] ?? ""))
      : yearMonthDuration(part(2) * 12 + part(3));
  return duration instanceof Fault ? undefined : match[1] ? duration.negated() : duration;
}

/** Whichever temporal the text spells, as in an `@"…"` literal. */
export function parseTemporal(text: string): Temporal | undefined {
  return parseDate(text) ?? parseTime(text) ?? parseDateTime(text) ?? parseDuration(text);
}

const pad = (value: number): string => (value < 10 ? `0${value}` : `${value}`);

function formatFraction(nanos: number): string {
  return nanos === 0 ? "" : `.${String(nanos).padStart(9, "0").replace(/0+$/, "")}`;
}

function formatDate({ year, month, day }: FeelDate): string {
  const yearText = year >= 1000 ? year : (year < 0 ? "-" : "") + String(Math.abs(year)).padStart(4, "0");
  return `${yearText}-${pad(month)}-${pad(day)}`;
}

function formatClock(seconds: number): string {
  return `${pad((seconds / 3600) | 0)}:${pad(((seconds / 60) | 0) % 60)}:${pad(seconds % 60)}`;
}

export function formatZone(zone: Zone): string {
  if (zone === null) return "";
  if (typeof zone === "string") return `@${zone}`;
  return zone === 0 ? "Z" : (zone < 0 ? "-" : "+") + formatClock(Math.abs(zone)).slice(0, zone % 60 === 0 ? 5 : 8);
}

function formatTime({ seconds, nanos, zone }: FeelTime): string {
  return formatClock(seconds) + formatFraction(nanos) + formatZone(zone);
}

const part = (count: number, unit: string): string => (count >= 1 ? Math.floor(count) + unit : "");

function formatDayTime(duration: DayTimeDuration): string {
  if (duration.seconds < 0) return `-${formatDayTime(duration.negated())}`;
  const { seconds, nanos } = duration;
  const secondsText = seconds % 60 > 0 || nanos > 0 ? `${seconds % 60}${formatFraction(nanos)}S` : "";
  const time = part((seconds % SECONDS_A_DAY) / 3600, "H") + part((seconds % 3600) / 60, "M") + secondsText;
  return `P${part(seconds / SECONDS_A_DAY, "D") + (time && `T${time}`) || "T0S"}`;
}

export function formatTemporal(value: Temporal): string {
  if (value instanceof FeelDate) return formatDate(value);
  if (value instanceof FeelTime) return formatTime(value);
  if (value instanceof FeelDateTime) return `${formatDate(value.date)}T${formatTime(value.time)}`;
  if (value instanceof DayTimeDuration) return formatDayTime(value);
  const months = Math.abs(value.months);
  return `${value.months < 0 ? "-" : ""}P${part(months / 12, "Y") + part(months % 12, "M") || "0M"}`;
}
