// The proleptic Gregorian calendar in whole numbers, for years far beyond the reach of `Date`.

export const SECONDS_A_DAY = 86_400;
export const DAYS_IN_400_YEARS = 146_097;
const MARCH_OF_YEAR_ZERO = -719_468;

export function daysInMonth(year: number, month: number): number {
  if (month === 2) return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
  return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
}

/** Years are counted from March here, which puts the leap day last. */
function marchFirst(year: number): number {
  return MARCH_OF_YEAR_ZERO + 365 * year + Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400);
}

/** From March on, every five months hold 153 days. */
function daysBefore(monthsSinceMarch: number): number {
  return ((153 * monthsSinceMarch + 2) / 5) | 0;
}

/** Days since 1970-01-01. */
export function epochDayOf(year: number, month: number, day: number): number {
  return marchFirst(month > 2 ? year : year - 1) + daysBefore((month + 9) % 12) + day - 1;
}

export function civilDateOf(epochDay: number): { year: number; month: number; day: number } {
  let year = Math.floor((epochDay - MARCH_OF_YEAR_ZERO + 2) / (DAYS_IN_400_YEARS / 400));
  if (marchFirst(year) > epochDay) year--;
  const dayOfYear = epochDay - marchFirst(year);
  const months = ((5 * dayOfYear + 2) / 153) | 0;
  return {
    year: months < 10 ? year : year + 1,
    month: ((months + 2) % 12) + 1,
    day: dayOfYear - daysBefore(months) + 1,
  };
}

/** Monday is 1 and Sunday is 7. */
export function weekdayOf(epochDay: number): number {
  return floorModulo(epochDay + 3, 7) + 1;
}

export function floorModulo(value: number, divisor: number): number {
  return value - Math.floor(value / divisor) * divisor;
}
