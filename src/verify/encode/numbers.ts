// FEEL's arithmetic as terms. A result is exact where it provably has at most 34 digits, and is rounded otherwise.
import { type FeelNumber, type Rounding, toDecimal, toDouble } from "../../feel/values/number.ts";
import { Rational } from "../smt/rational.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";

/** A number, with bounds on its digits. The bounds only decide whether a result is rounded; the solver never sees them. */
export interface Numeric {
  readonly term: Term;
  readonly low: number;
  readonly high: number;
  /** The most decimal places that it has. */
  readonly places: number;
  /** Whether the bounds are assumed, and not set by allowed values. */
  readonly isAssumed: boolean;
  /** For a rounded quotient: the exact one, and the bounds on its operands. */
  readonly quotient?: Quotient;
}

interface Quotient {
  readonly term: Term;
  readonly dividendDigits: number;
  readonly dividendPlaces: number;
  readonly divisorPlaces: number;
}

const PRECISION = 34;
/** Within these bounds a number can neither overflow nor vanish. */
const MAX_MAGNITUDE = 1e300;
const MAX_PLACES = 3000;

const magnitudeOf = ({ low, high }: Numeric): number => Math.max(Math.abs(low), Math.abs(high));
/** Before the point. It is one too many near a power of ten, where the double may have been rounded. */
const digitsOf = (number: Numeric): number => Math.max(0, Math.floor(Math.log10(magnitudeOf(number)) + 1e-9) + 1);

export function numeric(value: FeelNumber): Numeric {
  const double = toDouble(value);
  const places = Number.isInteger(value) ? 0 : toDecimal(value).decimalPlaces();
  return { term: t.numeral(value), low: double, high: double, places, isAssumed: false };
}

/** `corners` are the results at the operands' bounds. `slack` covers the error of computing those in doubles. */
function bounded(term: Term, corners: number[], slack: number, places: number, operands: Numeric[]): Numeric {
  const isAssumed = operands.some((operand) => operand.isAssumed);
  return { term, low: Math.min(...corners) - slack, high: Math.max(...corners) + slack, places, isAssumed };
}

export const isExact = (number: Numeric): boolean => digitsOf(number) + number.places <= PRECISION;

/** As FEEL keeps it. Undefined where it might leave the range of FEEL's numbers. */
function kept(exact: Numeric): Numeric | undefined {
  if (!(magnitudeOf(exact) < MAX_MAGNITUDE && exact.places < MAX_PLACES)) return undefined;
  return isExact(exact) ? exact : { ...exact, term: t.decimal128(exact.term) };
}

export function negate(number: Numeric): Numeric {
  const { term, low, high, quotient } = number;
  const negated = quotient && { ...quotient, term: t.negated(quotient.term) };
  return { ...number, term: t.negated(term), low: -high, high: -low, quotient: negated };
}

export function add(a: Numeric, b: Numeric): Numeric | undefined {
  const slack = 1e-14 * (magnitudeOf(a) + magnitudeOf(b));
  const places = Math.max(a.places, b.places);
  return kept(bounded(t.plus(a.term, b.term), [a.low + b.low, a.high + b.high], slack, places, [a, b]));
}

export const subtract = (a: Numeric, b: Numeric): Numeric | undefined => add(a, negate(b));

function exactProduct(a: Numeric, b: Numeric): Numeric {
  const corners = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high];
  const slack = 1e-14 * magnitudeOf(a) * magnitudeOf(b) + 1e-300;
  return bounded(t.times(a.term, b.term), corners, slack, a.places + b.places, [a, b]);
}

export const multiply = (a: Numeric, b: Numeric): Numeric | undefined => kept(exactProduct(a, b));

/** The result is of no use where the divisor is zero. */
export function divide(a: Numeric, b: Numeric): Numeric | undefined {
  const inverse = b.term.number?.numerator ? b.term.number.inverse() : undefined;
  if (inverse && Rational.of(inverse.toFeel()).compare(inverse) === 0) return multiply(a, numeric(inverse.toFeel()));
  const most = (magnitudeOf(a) / Math.max(10 ** -b.places, b.low, -b.high)) * (1 + 1e-14);
  const term = t.over(a.term, b.term);
  const result = kept(bounded(term, [-most, most], 1e-300, a.places + digitsOf(b) + PRECISION + 1, [a, b]));
  const quotient = { term, dividendDigits: digitsOf(a), dividendPlaces: a.places, divisorPlaces: b.places };
  return result && { ...result, quotient };
}

/** Only where it is exact, as a small whole power of a short number is. */
export function power(base: Numeric, exponent: number): Numeric | undefined {
  if (!Number.isInteger(exponent) || exponent < 1 || exponent > 8) return undefined;
  let result = base;
  for (let count = 1; count < exponent; count++) result = exactProduct(result, base);
  return isExact(result) ? result : undefined;
}

/** Only where it is exact. The result is of no use where the divisor is zero. */
export function modulo(a: Numeric, b: Numeric): Numeric | undefined {
  const term = t.minus(a.term, t.times(b.term, t.rounded(t.over(a.term, b.term), "floor")));
  const result = bounded(term, [0, b.low, b.high], 0, Math.max(a.places, b.places), [a, b]);
  return isExact(result) ? result : undefined;
}

/**
 * A term that compares with every FEEL number of so many places just as this number does. A quotient `a / b` that
 * differs from such a number differs by at least `10 ** -max(places of a, places of b + places) / b`. Where that is more
 * than its rounding error, the exact quotient serves, and the solver need not reason about the rounding.
 */
export function comparable({ term, quotient }: Numeric, places: number): Term {
  if (!quotient) return term;
  const { dividendDigits, dividendPlaces, divisorPlaces } = quotient;
  return dividendDigits + Math.max(dividendPlaces, divisorPlaces + places) <= PRECISION - 2 ? quotient.term : term;
}

export function round(number: Numeric, scale: number, mode: Rounding): Numeric | undefined {
  if (Math.abs(scale) > 100) return undefined;
  const places = Math.max(0, scale);
  // Every mode changes its result only at multiples of half a unit, which have one more place.
  const exact = comparable(number, places + 1);
  const whole = t.rounded(t.times(t.numeral(Rational.powerOfTen(scale)), exact), mode);
  const term = t.times(t.numeral(Rational.powerOfTen(-scale)), whole);
  return bounded(term, [number.low, number.high], 10 ** -scale, places, [number]);
}

/** The number whose condition holds. */
export function select(options: readonly (readonly [when: Term, number: Numeric])[]): Numeric {
  const most = <Item>(items: readonly Item[], of: (item: Item) => number): number =>
    items.reduce((best, item) => Math.max(best, of(item)), Number.NEGATIVE_INFINITY);
  const numbers = options.map(([, number]) => number);
  const quotients = numbers.some(({ quotient }) => quotient)
    ? numbers.map(
        (each) =>
          each.quotient ?? {
            term: each.term,
            dividendDigits: digitsOf(each),
            dividendPlaces: each.places,
            divisorPlaces: 0,
          },
      )
    : undefined;
  return {
    term: t.select(options.map(([when, { term }]) => [when, term])),
    low: -most(numbers, ({ low }) => -low),
    high: most(numbers, ({ high }) => high),
    places: most(numbers, ({ places }) => places),
    isAssumed: numbers.some(({ isAssumed }) => isAssumed),
    quotient: quotients && {
      term: t.select(options.map(([when], at) => [when, quotients[at].term])),
      dividendDigits: most(quotients, ({ dividendDigits }) => dividendDigits),
      dividendPlaces: most(quotients, ({ dividendPlaces }) => dividendPlaces),
      divisorPlaces: most(quotients, ({ divisorPlaces }) => divisorPlaces),
    },
  };
}

/** Every value that the number may have, and perhaps more, unless they are more than `most`. */
export function valuesOf({ low, high, places, isAssumed }: Numeric, most: number): Rational[] | undefined {
  const unit = 10 ** places;
  const [first, last] = [Math.floor(low * unit), Math.ceil(high * unit)];
  if (isAssumed || !(last - first < most && Math.abs(first) < 1e12)) return undefined;
  return Array.from({ length: last - first + 1 }, (_, at) =>
    Rational.of(first + at).times(Rational.powerOfTen(-places)),
  );
}
