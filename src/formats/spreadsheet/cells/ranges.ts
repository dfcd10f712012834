// Comparisons and ranges as people type them, such as ≥ 5, under 18, 10-20 or 22:00-06:00, as FEEL's unary tests.
import { DAY } from "../../../rows/values/instants.ts";
import { readValue, TwoReadings, type Typed, type TypedColumn } from "./values.ts";

interface End {
  value: Typed;
  included: boolean;
  /** The bracket as it was typed, since FEEL has two for an end that is left out. */
  bracket?: string;
}

/** With one end missing, it is a comparison. */
interface Interval {
  low?: End;
  high?: End;
}

const MORE = "(?:more|greater|higher|larger|bigger|longer|older|later)";
const LESS = "(?:less|fewer|lower|smaller|shorter|younger|earlier)";
export const UPWARD = `(?:${MORE}|over|above|up|after)`;
export const DOWNWARD = `(?:${LESS}|under|below|before)`;

const comparison = (signs: string, before: string, after: string, side: keyof Interval, included: boolean) => ({
  pattern: new RegExp(`^(?:(?:${signs})|(?:${before}) )(.+)${after && `|^(.+?)(?:${after})$`}`, "i"),
  side,
  included,
});

/** Those that include their bound come first, because "less than or equal to" starts as "less than" does. */
const COMPARISONS = [
  comparison(
    "<=|=<|[≤≦⩽]",
    `up to(?: and including)?|at most|until|till|through|max(?:imum|\\.)?|not? (?:${MORE} than|over|above|after|exceeding)|${LESS} than or equal to|on or before`,
    ` (?:or|and|&) ${DOWNWARD}| max| at most`,
    "high",
    true,
  ),
  comparison(
    ">=|=>|[≥≧⩾]",
    `at least|from|since|min(?:imum|\\.)?|not? (?:${LESS} than|under|below|before)|${MORE} than or equal to|on or after`,
    `\\+| plus| (?:or|and|&) ${UPWARD}| (?:on|up)wards?`,
    "low",
    true,
  ),
  comparison("<", `under|below|before|${LESS} than`, "", "high", false),
  comparison(">", `over|above|after|exceeds|exceeding|${MORE} than`, "", "low", false),
];

const BRACKETED = /^([[(\]])(.+)([\])[])$/;
const CHAINED = /^(.+?)(<=?|≤|>=?|≥)\s*[x?]\s*(<=?|≤|>=?|≥)(.+)$/i;
const JOINT = / (?:up to|to|until|till|through|thru) |\.\.\.?|[-–—…~～]|(?<=\d{4}-\d\d-\d\d)\//gi;
const CONJUNCTION = / (?:and|but) |&&?|(?<=\d) ?(?=[<>≤≥])/gi;
const TWELVE_HOUR = /^([1-9]|1[0-2])(?::(\d\d))? ?([ap]\.?m\.?)?$/i;
/** 9:00-5:00 and 1pm-5:00, which may end in the afternoon. */
const ENDS_ON_TWELVE_HOURS = /^\D*(?:(?:0?\d|1[0-2]):\d\d|[\d:]+ ?[ap]m)\D+\d:\d\d\W*$/i;
const NO_BOUND = /^[-+]?(?:∞|inf(?:inity)?|\*)$/i;
export const CODE_HEADER = /zip|post ?(?:al ?)?code|plz|phone/i;
/** Headers of numbers that start again after the last, so that 22-6 passes midnight. */
const CYCLES: [RegExp, number][] = [
  [/\b(?:hour|time of day)\b|^time$/i, 24],
  [/\bmonth\b/i, 12],
  [/\b(?:week ?day|day of (?:the )?week)\b/i, 7],
];

/** The operand, where the text has the form of a comparison, whatever it compares with. */
export function comparedWith(text: string): string | undefined {
  const match = COMPARISONS.map(({ pattern }) => pattern.exec(text)).find(Boolean);
  return (match?.[1] ?? match?.[2])?.trim();
}

export function readRange(text: string, column: TypedColumn): Typed | undefined {
  if (column.kind === "any" && isDashedCode(text, column.header)) return undefined;
  const interval = bracketed(text, column) ?? readComparison(text, column) ?? joined(text, column);
  return interval && toTests(interval, text, column);
}

/** Such as the postcodes 01234-5678 and 4700-235. In a range of codes, both ends are equally long. */
function isDashedCode(text: string, header = ""): boolean {
  const [, left, right] = /^(\d+)-(\d+)$/.exec(text) ?? [];
  return left?.length !== right?.length && (/^0\d/.test(left) || CODE_HEADER.test(header));
}

/** In a column of dates and times, a day stands for all of it. */
export function wholeDay(value: Typed): Typed {
  return testOf({ low: { value, included: true }, high: { value, included: true } });
}

function readEnd(typed: string, included: boolean, column: TypedColumn): End | undefined {
  const text = typed.trim();
  // A range of postcodes, 01000-01999, is a range of numbers.
  const value = readValue(text, column.kind === "any" && /^\d+$/.test(text) ? { ...column, kind: "number" } : column);
  return value && value.kind !== "boolean" && value.kind !== "any" ? { value, included } : undefined;
}

function readComparison(text: string, column: TypedColumn): Interval | undefined {
  for (const { pattern, side, included } of COMPARISONS) {
    const match = pattern.exec(text);
    const end = match && readEnd(match[1] ?? match[2], included, column);
    if (end) return { [side]: end };
  }
  return undefined;
}

function bracketed(text: string, column: TypedColumn): Interval | undefined {
  const [, opening, inner, closing] = BRACKETED.exec(text) ?? [];
  if (!inner) return undefined;
  const isSymmetric = opening + closing === "[]" || opening + closing === "()";
  for (const { 0: joint, index } of inner.matchAll(/\.\.\.?| to |[-–—…;]|,\s|,/g)) {
    const ends = between(inner.slice(0, index), inner.slice(index + joint.length), column);
    // (1,000) is an accountant's negative number.
    if (!ends || (joint === "," && isSymmetric && opening === "(")) continue;
    if (joint[0] === "," && isSymmetric && ends.low && ends.high) {
      if (ends.low.value.kind === "string") return undefined;
      const [from, to] = [inner.slice(0, index).trim(), inner.slice(index + joint.length).trim()];
      throw new TwoReadings(text, ["a range", `${opening}${from}..${to}${closing}`], ["two values", `${from}, ${to}`]);
    }
    return {
      low: ends.low && { ...ends.low, included: opening === "[", bracket: opening },
      high: ends.high?.included ? { ...ends.high, included: closing === "]", bracket: closing } : ends.high,
    };
  }
  return undefined;
}

function joined(text: string, column: TypedColumn): Interval | undefined {
  const chained = CHAINED.exec(text);
  if (chained) {
    const [, first, left, right, second] = chained;
    const [a, b] = [readEnd(first, !/^[<>]$/.test(left), column), readEnd(second, !/^[<>]$/.test(right), column)];
    const rises = /[<≤]/.test(left);
    if (!a || !b || rises !== /[<≤]/.test(right)) return undefined;
    return rises ? { low: a, high: b } : { low: b, high: a };
  }
  const ends = text.replace(/^(?:between|from) /i, "");
  const sides = ({ 0: joint, index }: RegExpExecArray) =>
    [ends.slice(0, index).trim(), ends.slice(index + joint.length).trim()] as const;
  for (const joint of ends.matchAll(/^between /i.test(text) ? / and |[-–]|&/gi : JOINT)) {
    const [left, right] = sides(joint);
    const isOpen = joint[0].startsWith("..");
    const interval = between(isOpen ? left || "∞" : left, isOpen ? right || "∞" : right, column);
    if (interval) return interval;
  }
  for (const joint of ends.matchAll(CONJUNCTION)) {
    const [a, b] = sides(joint).map((side) => readComparison(side, column));
    const [low, high] = [a?.low ?? b?.low, a?.high ?? b?.high];
    if (a && b && low && high) return { low, high };
  }
  return undefined;
}

/** The two sides of a dash. Each is a value, a comparison that points inward, or no bound. */
function between(leftText: string, rightText: string, column: TypedColumn): Interval | undefined {
  const [left, right] = [leftText.trim(), rightText.trim()];
  // In 10-20%, the sign belongs to both ends.
  const start = right.endsWith("%") && /\d$/.test(left) ? `${left}%` : withHalfOfDay(left, right);
  const low = readEnd(start, true, column) ?? readComparison(start, column)?.low;
  if (!low && !NO_BOUND.test(left)) return undefined;
  // A shift that ends at 21:59 runs until the next begins, at 22:00.
  const lastHour = low?.value.kind === "time" ? /^(\d\d?):59$/.exec(right)?.[1] : undefined;
  const end = lastHour ? `${Number(lastHour) + 1}:00` : right;
  if (low?.value.kind === "time" && /^24:00(?::00)?$/.test(end)) return { low };
  const high = readEnd(end, !lastHour, column) ?? readComparison(end, column)?.high;
  return high || (low && NO_BOUND.test(right)) ? { low, high } : undefined;
}

/** In 1:00-5:00pm and 9-5pm, the start is the last such time before the end. */
function withHalfOfDay(start: string, end: string): string {
  const [from, to] = [start, end].map((text) => TWELVE_HOUR.exec(text));
  if (!from || from[3] || !to?.[3]) return start;
  const minutes = ([, hour, minute = "0"]: string[]) => (Number(hour) % 12) * 60 + Number(minute);
  return `${start}${minutes(from) < minutes(to) === /p/i.test(to[3]) ? "pm" : "am"}`;
}

function toTests({ low, high }: Interval, text: string, column: TypedColumn): Typed | undefined {
  if (!low || !high) return testOf({ low, high });
  const { kind } = low.value;
  if (kind !== high.value.kind) return undefined;
  const [from, to] = [low.value.feel, high.value.feel];
  const falls = kind === "number" ? Number(from) > Number(to) : kind !== "duration" && kind !== "string" && from > to;
  // While evidence is gathered, an end may still be unread.
  if (!falls || column.evidence) return testOf({ low, high });
  const around = { ...testOf({ low }), feel: `${testOf({ low }).feel}, ${testOf({ high }).feel}` };
  if (kind === "time" && ENDS_ON_TWELVE_HOURS.test(text) && !to.includes('"00:')) {
    const [start, end] = [from, to].map((feel) => /\d\d:\d\d/.exec(feel)![0]);
    const afternoon = `${start}-${Number(end.slice(0, 2)) + 12}${end.slice(2)}`;
    if (afternoon.slice(6) > start)
      throw new TwoReadings(
        text,
        ["a part of one day", afternoon],
        ["a range that passes midnight", `${start}-${end}`],
      ).of(kind);
  }
  if (kind === "time") return around;
  const turned = testOf({ low: { ...high, bracket: undefined }, high: { ...low, bracket: undefined } });
  if (kind !== "number" || /[<>≤≥]|\b(?:over|under|above|below|than)\b/i.test(text)) {
    throw new TwoReadings(
      text,
      ["what lies between its ends", turned.feel],
      ["what lies outside them", around.feel],
    ).of(kind);
  }
  const { rising = 0, falling = 1 } = column.neighbours?.ranges() ?? {};
  const isCycle = CYCLES.some(([header, last]) => header.test(column.header ?? "") && Number(from) <= last);
  if (isCycle && Number(to) >= 0 && (rising > 0 || falling < 2)) return around;
  // A telephone number, a month of a year and a financial year are no ranges.
  if (/^\d+-0\d+$|^(?:19|20)\d\d-\d\d$/.test(text)) return undefined;
  // Among ranges that rise, one that falls may be a slip, or pass the end of a day, a month or a circle.
  if (rising > 0 && Number(to) >= 0 && (Number(from) <= 31 || (Number(from) > 180 && Number(from) <= 360))) {
    throw new TwoReadings(text, [`from ${to} to ${from}`, turned.feel], ["a range that starts again", around.feel]).of(
      kind,
    );
  }
  return turned;
}

function testOf(interval: Interval): Typed {
  const low = interval.low?.value.day && !interval.low.included ? dayAfter(interval.low, true) : interval.low;
  const high = interval.high?.value.day && interval.high.included ? dayAfter(interval.high, false) : interval.high;
  const { value, included } = (low ?? high)!;
  if (!low || !high) {
    return { feel: `${low ? ">" : "<"}${included ? "=" : ""} ${value.feel}`, kind: value.kind, ordered: true };
  }
  const [opening, closing] = [low.bracket ?? (included ? "[" : "("), high.bracket ?? (high.included ? "]" : ")")];
  return { feel: `${opening}${value.feel}..${high.value.feel}${closing}`, kind: value.kind, ordered: true };
}

/** A day ends where the next begins. */
function dayAfter({ value }: End, included: boolean): End {
  const next = new Date(Date.parse(value.day!) + DAY).toISOString().replace(/^\+0*|\.000Z$/g, "");
  return { value: { feel: `date and time("${next}")`, kind: value.kind }, included };
}
