// The calendar as terms: a date counts days, and its year, month and day follow from that count.
import { epochDayOf, SECONDS_A_DAY } from "../../feel/values/calendar.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import type { Numeric } from "./numbers.ts";
import type { FormOf, Measure } from "./symbolic.ts";

const n = t.numeral;
const sum = (...terms: Term[]): Term => terms.reduce(t.plus);
const scaled = (factor: number, term: Term): Term => t.times(n(factor), term);
const remainder = (term: Term, divisor: number): Term => t.minus(term, scaled(divisor, t.wholeQuotient(term, divisor)));

/** Years and months are counted from March, which puts the leap day last. */
function firstOfMonth(months: Term): Term {
  const year = t.wholeQuotient(months, 12);
  const leapDays = sum(t.wholeQuotient(year, 4), t.negated(t.wholeQuotient(year, 100)), t.wholeQuotient(year, 400));
  const month = remainder(months, 12);
  const start = epochDayOf(0, 3, 1);
  const daysBefore = Array.from({ length: 12 }, (_, at) => {
    const first = at < 10 ? epochDayOf(0, at + 3, 1) : epochDayOf(1, at - 9, 1);
    return [t.equals(month, n(at)), n(first - start)] as const;
  });
  const first = t.firstDay(months);
  first.facts ??= [t.equals(first, sum(n(start), scaled(365, year), leapDays, t.select(daysBefore)))];
  return first;
}

const monthsByDate = new WeakMap<Term, Term>();

/** The months since March of the year zero, and the day of the month. */
function civil(date: Term): { months: Term; day: Term } {
  if (!monthsByDate.has(date)) {
    const months = t.variable("int");
    months.facts = [t.atMost(firstOfMonth(months), date), t.below(date, firstOfMonth(t.plus(months, n(1))))];
    monthsByDate.set(date, months);
  }
  const months = monthsByDate.get(date)!;
  return { months, day: sum(date, t.negated(firstOfMonth(months)), n(1)) };
}

/** The same day in another month, or that month's last. */
export function plusMonths(date: Term, count: Term): Term {
  const { months, day } = civil(date);
  const same = sum(firstOfMonth(t.plus(months, count)), day, n(-1));
  const last = t.plus(firstOfMonth(sum(months, count, n(1))), n(-1));
  return t.ite(t.atMost(same, last), same, last);
}

/** The whole months from one date to another. */
export function monthsBetween(from: Term, to: Term): Term {
  const [start, end] = [civil(from), civil(to)];
  const count = t.minus(end.months, start.months);
  const isShort = t.and(t.below(n(0), count), t.below(end.day, start.day));
  const isLong = t.and(t.below(count, n(0)), t.below(start.day, end.day));
  return t.plus(count, t.ite(isShort, n(-1), t.ite(isLong, n(1), n(0))));
}

export const daysIn = (seconds: Term): Term => t.wholeQuotient(seconds, SECONDS_A_DAY);

/** A property such as `.year`. Undefined where it is not encoded. */
export function propertyOf({ kind, number }: FormOf<Measure>, name: string): Numeric | undefined {
  const { term, isAssumed } = number;
  const upTo = (high: number, part: Term): Numeric => ({ term: part, low: 0, high, places: 0, isAssumed: false });
  const large = (part: Term): Numeric => ({ term: part, low: -1e16, high: 1e16, places: 0, isAssumed });
  // The parts of a negative duration are all negative.
  const signed = (of: (length: Term) => Term): Numeric => {
    const isNegative = t.below(term, n(0));
    const part = of(t.ite(isNegative, t.negated(term), term));
    return large(t.ite(isNegative, t.negated(part), part));
  };
  const date = kind === "date" ? term : kind === "date and time" ? daysIn(term) : undefined;
  if (date && name === "year") return large(t.wholeQuotient(t.plus(civil(date).months, n(2)), 12));
  if (date && name === "month") return upTo(12, t.plus(remainder(t.plus(civil(date).months, n(2)), 12), n(1)));
  if (date && name === "day") return upTo(31, civil(date).day);
  if (date && name === "weekday") return upTo(7, t.plus(remainder(t.plus(date, n(3)), 7), n(1)));
  const clock: Record<string, (seconds: Term) => Term> = {
    hour: (seconds) => remainder(t.wholeQuotient(seconds, 3600), 24),
    minute: (seconds) => remainder(t.wholeQuotient(seconds, 60), 60),
    second: (seconds) => remainder(seconds, 60),
  };
  if (kind === "time" || kind === "date and time")
    return Object.hasOwn(clock, name) ? upTo(59, clock[name](term)) : undefined;
  if (kind === "days and time duration") {
    if (name === "days") return signed(daysIn);
    return ["hours", "minutes", "seconds"].includes(name) ? signed(clock[name.slice(0, -1)]) : undefined;
  }
  if (kind !== "years and months duration") return undefined;
  if (name === "years") return signed((months) => t.wholeQuotient(months, 12));
  return name === "months" ? signed((months) => remainder(months, 12)) : undefined;
}
