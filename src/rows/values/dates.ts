// Dates and times as people and spreadsheets write them, turned into ISO 8601 text.
import { daysInMonth } from "../../feel/values/calendar.ts";
import { Ambiguity, type DateOrder, type Evidence, type ValueFormat } from "./format.ts";

export interface Moment {
  kind: "date" | "time" | "date and time";
  iso: string;
}

const MAX_LENGTH = 100;
export const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
export const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
const TIME =
  /(?:^|T|,? +)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(?:([ap])\.?m\.?)? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?|@[\w/+-]+)?$/i;
const WHOLE_HOUR = /(?<=^| )\d\d?(?= ?[ap]\.?m\.?$)/i;
const NUMERIC = /^(\d{1,4})([-/.]) ?(\d{1,2})\2 ?(\d{1,4})$/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const DAY_THEN_NAME = /^(?<day>\d{1,2})(?:st|nd|rd|th|\.)?[- /]?(?<month>[a-z]{3,9})\.?,?[- /]?(?<year>\d{4}|\d\d)$/i;
const NAME_THEN_DAY = /^(?<month>[a-z]{3,9})\.?[- ](?<day>\d{1,2})(?:st|nd|rd|th)?,?[- ](?<year>\d{4}|\d\d)$/i;
const ORDER_NAMES = { dmy: "day first", mdy: "month first", ymd: "year first" };

/** `undefined` where the text is neither a date nor a time. */
export function readMoment(cell: string, format: ValueFormat, evidence?: Evidence): Moment | Ambiguity | undefined {
  if (cell.length > MAX_LENGTH) return undefined;
  const text = cell.trim().replace(/\s+/g, " ").replace(WHOLE_HOUR, "$&:00");
  const clock = TIME.exec(text);
  const time = clock ? isoTime(clock) : "";
  if (time === undefined) return undefined;
  if (clock?.index === 0) return { kind: "time", iso: time };
  const date = readDate(text.slice(0, clock?.index), format, evidence);
  if (typeof date !== "string") return date;
  return clock ? { kind: "date and time", iso: `${date}T${time}` } : { kind: "date", iso: date };
}

/** The ISO text of a moment as the wanted kind, where nothing is lost: spreadsheets equate a day with its midnight. */
export function momentAs({ kind, iso }: Moment, wanted: Moment["kind"]): string | undefined {
  if (kind === wanted) return iso;
  if (kind === "date" && wanted === "date and time") return `${iso}T00:00:00`;
  return wanted === "date" ? /^(.+)T00:00:00(?:\.0+)?$/.exec(iso)?.[1] : undefined;
}

/** An ISO duration, from itself, from "3 days", or from hours and minutes such as 36:30. */
export function readDuration(cell: string): string | undefined {
  const text = cell.trim().toUpperCase();
  if (/^-?P(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?$/.test(text)) return text;
  const clock = /^(-?)(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$/.exec(text);
  if (clock) return `${clock[1]}PT${Number(clock[2])}H${Number(clock[3])}M${clock[4] ? `${Number(clock[4])}S` : ""}`;
  const [, count, unit] = /^(\d{1,9}) ?(YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND)S?$/.exec(text) ?? [];
  if (unit === "WEEK") return `P${Number(count) * 7}D`;
  return unit && `P${["HOUR", "MINUTE", "SECOND"].includes(unit) ? "T" : ""}${count}${unit[0]}`;
}

function isoTime([, hours, minutes, seconds = "00", fraction, half, zone = ""]: RegExpExecArray): string | undefined {
  if (Number(hours) > (half ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  const offset = zone
    .replace(/^(?:z|utc|gmt)$/i, "Z")
    .replace(/^([-+]\d\d):?(\d\d)?$/, (_, whole, part = "00") => `${whole}:${part}`);
  return `${pad(hour)}:${minutes}:${seconds}${fraction ? `.${fraction}` : ""}${offset}`;
}

function readDate(text: string, format: ValueFormat, evidence?: Evidence): string | Ambiguity | undefined {
  const numeric = NUMERIC.exec(text);
  const bare = text.replace(WEEKDAY, "");
  const named = (DAY_THEN_NAME.exec(bare) ?? NAME_THEN_DAY.exec(bare))?.groups;
  const { yearsFrom } = format;
  const date = (year: string, month: string | number, day: string) => {
    if ((year.length !== 2 && year.length !== 4) || day.length > 2) return undefined;
    const first = yearsFrom ?? 2000;
    const full = year.length === 4 ? Number(year) : first + ((Number(year) - (first % 100) + 100) % 100);
    return isoDate(full, Number(month), Number(day));
  };

  let readings: [DateOrder, string | undefined][];
  if (numeric) {
    const [, first, mark, second, third] = numeric;
    if (first.length === 4) return date(first, second, third);
    readings = [["dmy", date(third, second, first)]];
    // Where dates are written with dots, the day comes first.
    if (mark !== "." || format.dateOrder === "mdy") readings.push(["mdy", date(third, first, second)]);
    if (format.dateOrder === "ymd" || mark === "-") readings.push(["ymd", date(first, second, third)]);
  } else if (named) {
    readings = [["dmy", date(named.year, positionAmong(MONTHS, named.month), named.day)]];
  } else return undefined;

  const valid = readings.filter(([, iso]) => iso !== undefined);
  if (valid.length === 0) return undefined;
  if (valid.length === 1 && readings.length > 1) evidence?.dateOrders.add(valid[0][0]);
  if (yearsFrom === undefined && (numeric?.[4] ?? named!.year).length === 2) {
    return new Ambiguity("yearsFrom", `"${text}" does not say its century`);
  }
  if (readings.length === 1) return valid[0][1];
  const { dateOrder } = format;
  if (dateOrder) {
    const mismatch = `"${text}" is no date with the ${ORDER_NAMES[dateOrder]}, the order that this file is read in`;
    return valid.find(([order]) => order === dateOrder)?.[1] ?? new Ambiguity("dateOrder", mismatch);
  }
  if (valid.every(([, iso]) => iso === valid[0][1])) return valid[0][1];
  const ways = valid.map(([order, iso]) => `${iso} with the ${ORDER_NAMES[order]}`);
  return new Ambiguity("dateOrder", `"${text}" is ${ways.join(", and ")}`);
}

function isoDate(year: number, month: number, day: number): string | undefined {
  return isDay(year, month, day) ? `${pad(year, 4)}-${pad(month)}-${pad(day)}` : undefined;
}

export function isDay(year: number, month: number, day: number): boolean {
  return month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
}

/** The position from 1 of the name that a word of three or more letters begins; 0 for none. */
export function positionAmong(names: readonly string[], word: string): number {
  const start = word.toLowerCase();
  return start.length < 3 ? 0 : names.findIndex((name) => name.startsWith(start)) + 1;
}

function pad(value: number, digits = 2): string {
  return String(value).padStart(digits, "0");
}
