// The offsets of named time zones, from `Intl`, which is slow and so is asked once for each day.
import QuickLRU from "quick-lru";
import { spend } from "../limits.ts";
import { DAYS_IN_400_YEARS, epochDayOf, floorModulo, SECONDS_A_DAY } from "./calendar.ts";

interface ZoneRules {
  format: Intl.DateTimeFormat;
  /** The offset at each midnight, UTC. */
  offsets: QuickLRU<number, number>;
}

const CACHED_DAYS = 50_000;
const INTL_STEPS = 1000;
const FIRST_DAY = epochDayOf(1600, 1, 1);
const LAST_DAY = epochDayOf(2400, 1, 1);
const zones = new Map<string, ZoneRules>();

function rulesOf(zone: string): ZoneRules | undefined {
  const key = zone.toLowerCase();
  if (!zones.has(key)) {
    spend(30 * INTL_STEPS);
    try {
      const format = new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" });
      zones.set(key, { format, offsets: new QuickLRU({ maxSize: CACHED_DAYS }) });
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
  }
  return zones.get(key);
}

export function isZone(zone: string): boolean {
  return /^[a-z]/i.test(zone) && rulesOf(zone) !== undefined;
}

function askOffset({ format }: ZoneRules, epochSecond: number): number {
  spend(INTL_STEPS);
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(?:(\S)(\d+):(\d+)(?::(\d+))?)?/.exec(
    format.format(epochSecond * 1000),
  )!;
  return (sign === "+" ? 1 : -1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) + 0;
}

function midnightOffset(rules: ZoneRules, day: number): number {
  let offset = rules.offsets.get(day);
  if (offset === undefined) {
    offset = askOffset(rules, day * SECONDS_A_DAY);
    rules.offsets.set(day, offset);
  }
  return offset;
}

/** The zone's offset in seconds at an instant, given as a day and any number of seconds after its start, UTC. */
export function offsetAtInstant(zone: string, epochDay: number, seconds: number): number {
  const rules = rulesOf(zone)!;
  const exactDay = epochDay + Math.floor(seconds / SECONDS_A_DAY);
  // No zone changed before 1600, and the rules of the far future repeat with the calendar.
  const day =
    exactDay > LAST_DAY
      ? LAST_DAY + floorModulo(exactDay - LAST_DAY, DAYS_IN_400_YEARS)
      : Math.max(exactDay, FIRST_DAY);
  const offset = midnightOffset(rules, day);
  if (offset === midnightOffset(rules, day + 1)) return offset;
  return askOffset(rules, day * SECONDS_A_DAY + floorModulo(seconds, SECONDS_A_DAY));
}

/** The zone's offset at a time on its clocks. A time that occurs twice, or never, takes the offset before the change. */
export function offsetAtLocalTime(zone: string, epochDay: number, seconds: number): number {
  const before = offsetAtInstant(zone, epochDay - 1, seconds);
  const after = offsetAtInstant(zone, epochDay + 1, seconds);
  if (before === after || offsetAtInstant(zone, epochDay, seconds - before) === before) return before;
  return offsetAtInstant(zone, epochDay, seconds - after) === after ? after : before;
}

/** The offset of a zone that keeps one all year, or null: a time with no date cannot tell summer from winter. */
export function steadyOffset(zone: string): number | null {
  const winter = offsetAtInstant(zone, epochDayOf(2024, 1, 1), 0);
  return winter === offsetAtInstant(zone, epochDayOf(2024, 7, 1), 0) ? winter : null;
}
