// Picks members of sets: values that a person would choose, next to the bounds that rules draw.
import { add, subtract } from "../../feel/values/arithmetic.ts";
import { compare } from "../../feel/values/compare.ts";
import { Context, Shape } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import { Decimal128, isInteger, isNumber, round } from "../../feel/values/number.ts";
import { DayTimeDuration, FeelTime, YearMonthDuration } from "../../feel/values/temporal.ts";
import { parseTemporal } from "../../feel/values/temporal-text.ts";
import { ANY_KIND, kindBits, kindOf, type Value } from "../../feel/values/value.ts";
import {
  ANY_ZONE,
  FAILED,
  familiesOf,
  familyKey,
  type Interval,
  kindOfFamily,
  NULL,
  singles,
  ValueSet,
} from "./value-set.ts";

const usualTexts: Record<string, string> = {
  date: "2026-01-15",
  time: "12:00:00",
  "time with a zone": "12:00:00Z",
  [ANY_ZONE]: "12:00:00@America/Nuuk",
  "date and time": "2026-01-15T12:00:00",
  "date and time with a zone": "2026-01-15T12:00:00Z",
  "days and time duration": "P1D",
  "years and months duration": "P1Y",
};

const usualTemporals = new Map<string, Value | undefined>();

/** A member of a family, for where any will do. */
export function usualOf(family: string): Value | undefined {
  if (singles.has(family)) return singles.get(family);
  if (family === "number") return 1;
  if (family === "string") return "other";
  if (family === "list") return [];
  if (family === "context") return new Context(new Shape([]), []);
  const text = usualTexts[family] ?? (family.startsWith("time in ") && `12:00:00@${family.slice(8)}`);
  if (text && !usualTemporals.has(family)) usualTemporals.set(family, parseTemporal(text));
  return usualTemporals.get(family);
}

/** The distances to step from a bound, the most natural first and the least that the family knows last. */
function* unitsOf(bound: Value, whole: boolean): Generator<Value> {
  if (isNumber(bound)) {
    yield 1;
    const size = new Decimal128(bound).e;
    if (size > 32) yield new Decimal128(`1e${size - 33}`);
    for (let places = 1; !whole && places < 34 - size; places++)
      yield places < 16 ? Number(`1e-${places}`) : new Decimal128(`1e-${places}`);
    if (!whole) yield new Decimal128("1e-6176");
  } else if (bound instanceof YearMonthDuration) yield new YearMonthDuration(1);
  else if (kindOf(bound) === "date") yield new DayTimeDuration(86_400, 0);
  else for (const nanos of [0, 1e6, 1]) yield new DayTimeDuration(nanos === 0 ? 1 : 0, nanos);
}

/** Values ever closer to a bound, above or below it. */
function* beside(bound: Value, above: boolean, whole: boolean): Generator<Value> {
  if (typeof bound === "string") {
    yield* above ? [`${bound}a`, `${bound} `, `${bound}\0`] : [bound.slice(0, -1), ""];
    return;
  }
  const base = whole && isNumber(bound) ? (round(bound, 0, above ? "floor" : "ceiling") as Value) : bound;
  for (const unit of unitsOf(bound, whole)) {
    const next = (above ? add : subtract)(base, unit);
    if (!(next instanceof Fault)) yield next;
  }
}

function holds({ from, to }: Interval, value: Value, whole: boolean): boolean {
  if (whole && isNumber(value) && !isInteger(value)) return false;
  const [low, high] = [from ? compare(value, from.value) : 1, to ? compare(value, to.value) : -1];
  return (low > 0 || (low === 0 && !from!.after)) && (high < 0 || (high === 0 && to!.after));
}

/** The member at one end of an interval, or a plain step within it. Undefined where it has no such end, or no member. */
export function endOf(interval: Interval, end: "from" | "to", whole: boolean): Value | undefined {
  const cut = interval[end];
  if (!cut) return undefined;
  if (holds(interval, cut.value, whole)) return cut.value;
  for (const value of beside(cut.value, end === "from", whole)) if (holds(interval, value, whole)) return value;
  return undefined;
}

function memberOf(family: string, interval: Interval, whole: boolean): Value | undefined {
  const usual = usualOf(family);
  const isFree = family === "string" || (!interval.from && !interval.to);
  if (isFree && usual !== undefined && holds(interval, usual, whole)) return usual;
  const member = endOf(interval, "from", whole) ?? endOf(interval, "to", whole);
  // The day of a zone far to the east starts before that of any other, so a step back from a bound may not wrap.
  if (member !== undefined || family !== "time with a zone") return member;
  return [new FeelTime(0, 0, 18 * 3600), new FeelTime(86_399, 0, -18 * 3600)].find((each) =>
    holds(interval, each, false),
  );
}

const PLAIN_FIRST = [...new Set(["number", "string", ...familiesOf(ANY_KIND & ~kindBits.null), "null"])];

/** The set's families: first those that its tests name, then those of the likely kinds, and null last. */
function familiesIn(set: ValueSet, likely: number): string[] {
  const rank = (family: string): number =>
    family === "null" ? 4 : (kindOfFamily(family) & likely ? 0 : 2) + (set.line(family).cuts.length > 0 ? 0 : 1);
  const families = set.rest ? [...new Set([...PLAIN_FIRST, ...set.lines.keys()])] : [...set.lines.keys()];
  return families.filter((family) => set.hasAnyOf(family)).sort((a, b) => rank(a) - rank(b));
}

/** A member, if it has one. With `whole`, its numbers are the whole ones. */
export function sampleOf(set: ValueSet, whole = false, likely = 0): Value | undefined {
  for (const family of familiesIn(set, likely)) {
    if (family === "string" && set.has("other")) return "other";
    const intervals = set.intervals(family);
    // An amount is rarely negative, so the interval that is open below comes last.
    if (!intervals[0].from) intervals.push(intervals.shift()!);
    for (const interval of intervals) {
      const member = memberOf(family, interval, whole);
      if (member !== undefined) return member;
    }
  }
  return set.mayFail ? FAILED : undefined;
}

export function isInhabited(set: ValueSet, whole = false): boolean {
  if (set.rest || set.mayFail) return true;
  for (const [family, { cuts }] of set.lines)
    if (cuts.length === 0 || (family === "number" && !whole && cuts.every(({ value }) => typeof value === "number")))
      return true;
  return sampleOf(set, whole) !== undefined;
}

/** The members at both ends of each interval, and one of each family that has no ends. */
export function edgesOf(set: ValueSet, whole = false, likely = 0): Value[] {
  return familiesIn(set, likely).flatMap((family) =>
    set.intervals(family).flatMap((interval) => {
      const ends = [endOf(interval, "from", whole), endOf(interval, "to", whole)].filter((end) => end !== undefined);
      const members = ends.length > 0 ? ends : [memberOf(family, interval, whole)];
      return members.filter((member) => member !== undefined);
    }),
  );
}

/** How far apart two values are, where that can be said as a number. Durations and dates count in their own units. */
export function distanceBetween(a: Value, b: Value): number {
  const gap = Math.abs(
    isNumber(a) && isNumber(b) ? Number(a) - Number(b) : typeof a === "string" ? NaN : compare(a, b),
  );
  return Number.isNaN(gap) ? Number.POSITIVE_INFINITY : gap;
}

/** The value itself if the set has it, or else the nearest member. */
export function nearestTo(value: Value, set: ValueSet, whole = false, likely = 0): Value | undefined {
  if (set.has(value)) return value;
  const family = familyKey(value);
  const near = edgesOf(set, whole).filter((each) => familyKey(each) === family && typeof each !== "string");
  if (near.length === 0) return sampleOf(set, whole, likely);
  return near.reduce((best, next) => (distanceBetween(next, value) < distanceBetween(best, value) ? next : best));
}

/** For each bound of a cell, the values next to it within and without. */
export function sidesOf(cell: ValueSet, domain: ValueSet, whole: boolean): { inside: Value; outside: Value }[] {
  const [within, without] = [cell.and(domain), domain.minus(cell).minus(NULL)];
  return [...within.lines.keys()].flatMap((family) =>
    family === "string"
      ? []
      : within.intervals(family).flatMap((interval) =>
          (["from", "to"] as const).flatMap((end) => {
            const cut = interval[end];
            const inside = endOf(interval, end, whole);
            const beyond =
              cut &&
              without
                .and(ValueSet.ofInterval(family, end === "from" ? { to: cut } : { from: cut }))
                .intervals(family)
                .at(end === "from" ? -1 : 0);
            const outside = beyond && endOf(beyond, end === "from" ? "to" : "from", whole);
            return inside !== undefined && outside !== undefined ? { inside, outside } : [];
          }),
        ),
  );
}
