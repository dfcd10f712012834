// The arithmetic operators, on numbers, dates and durations.
import type { Arithmetic } from "../../feel/syntax/tree.ts";
import * as exact from "../../feel/values/arithmetic.ts";
import { SECONDS_A_DAY } from "../../feel/values/calendar.ts";
import { Fault } from "../../feel/values/fault.ts";
import { kindBits, TEMPORAL_KINDS, type Value } from "../../feel/values/value.ts";
import * as t from "../smt/terms.ts";
import { daysIn, plusMonths } from "./dates.ts";
import type { Encoding } from "./encoding.ts";
import * as numbers from "./numbers.ts";
import { type Numeric, numeric } from "./numbers.ts";
import { apply, type Operation, sampleOf } from "./operation.ts";
import { type Form, type FormOf, kindsOf, type Measure, measured, type Symbolic } from "./symbolic.ts";

const DAYS = "days and time duration";
const MONTHS = "years and months duration";
const RESULTS = kindBits.number | kindBits.string | TEMPORAL_KINDS;
const DIVISION_BY_ZERO = new Fault("division-by-zero", "division by zero");

/** Within these counts, no date or duration is out of FEEL's range. */
const limits: Partial<Record<Measure, number>> = { date: 3e11, "date and time": 9e15, [DAYS]: 9e15, [MONTHS]: 9e15 };

/** A computed value. It notes the assumption that its exactness rests on. */
export function computed(encoding: Encoding, kind: Measure, number: Numeric | undefined): Symbolic | undefined {
  if (!number || Math.max(-number.low, number.high) > (limits[kind] ?? Number.POSITIVE_INFINITY)) return undefined;
  if (number.isAssumed) encoding.assumeFewDigits(number.term);
  return measured(kind, number);
}

export function dividedBy(encoding: Encoding, divisor: Numeric, result: Symbolic | undefined): Symbolic | undefined {
  return result && encoding.unless(t.equals(divisor.term, t.numeral(0)), DIVISION_BY_ZERO, result);
}

/** The fault of an operation whose operands are null or of the wrong kinds. Their values make no difference to it. */
export function faultOfKinds(encoding: Encoding, run: Operation["run"], forms: readonly Form[]): Symbolic | undefined {
  const samples = forms.map(sampleOf);
  const result = samples.includes(undefined) ? undefined : run(...(samples as Value[]));
  const isOfKinds = result instanceof Fault && (result.code === "null-operand" || result.code === "type-mismatch");
  return isOfKinds ? encoding.settle(result) : undefined;
}

type Measured = FormOf<Measure>;
const isDuration = ({ kind }: Measured): boolean => kind === DAYS || kind === MONTHS;

function shifted(encoding: Encoding, { kind, number }: Measured, by: Measured): Symbolic | undefined {
  const moved = (term: t.Term, factor: number): Numeric => {
    const reach = factor * Math.max(-by.number.low, by.number.high) + 31;
    const isAssumed = number.isAssumed || by.number.isAssumed;
    return { term, low: number.low - reach, high: number.high + reach, places: 0, isAssumed };
  };
  if (kind === by.kind || (kind === "date and time" && by.kind === DAYS))
    return computed(encoding, kind, numbers.add(number, by.number));
  if (kind !== "date") return undefined;
  return by.kind === DAYS
    ? computed(encoding, kind, moved(t.plus(number.term, daysIn(by.number.term)), 1 / SECONDS_A_DAY))
    : computed(encoding, kind, moved(plusMonths(number.term, by.number.term), 31));
}

function onMeasures(encoding: Encoding, operator: Arithmetic, a: Measured, b: Measured): Symbolic | undefined {
  const [x, y] = [a.number, b.number];
  const areNumbers = a.kind === "number" && b.kind === "number";
  switch (operator) {
    case "+":
      if (areNumbers) return computed(encoding, "number", numbers.add(x, y));
      return isDuration(b) ? shifted(encoding, a, b) : isDuration(a) ? shifted(encoding, b, a) : undefined;
    case "-": {
      if (isDuration(b)) return shifted(encoding, a, { kind: b.kind, number: numbers.negate(y) });
      const difference = a.kind === b.kind ? numbers.subtract(x, y) : undefined;
      if (a.kind !== "date") return computed(encoding, areNumbers ? "number" : DAYS, difference);
      return computed(encoding, DAYS, difference && numbers.multiply(difference, numeric(SECONDS_A_DAY)));
    }
    case "*": {
      const other = a.kind === "number" ? b : b.kind === "number" ? a : undefined;
      const isEncoded = areNumbers || (other && isDuration(other) && x.term.sort === "int" && y.term.sort === "int");
      return isEncoded ? computed(encoding, other!.kind, numbers.multiply(x, y)) : undefined;
    }
    case "/":
      if (!areNumbers && !(isDuration(a) && a.kind === b.kind)) return undefined;
      return dividedBy(encoding, y, computed(encoding, "number", numbers.divide(x, y)));
    case "**":
      return areNumbers && y.term.number?.isWhole
        ? computed(encoding, "number", numbers.power(x, Number(y.term.number.numerator)))
        : undefined;
  }
}

const runs = { "+": exact.add, "-": exact.subtract, "*": exact.multiply, "/": exact.divide, "**": exact.power };

export function arithmetic(encoding: Encoding, operator: Arithmetic, left: Symbolic, right: Symbolic): Symbolic {
  const run = runs[operator];
  const encode = (a: Form, b: Form): Symbolic | undefined =>
    ("number" in a && "number" in b && onMeasures(encoding, operator, a, b)) || faultOfKinds(encoding, run, [a, b]);
  const kinds = operator === "**" ? kindBits.number : RESULTS;
  const totalKind = (...forms: Form[]): number | undefined =>
    operator === "+" && forms.every((form) => kindsOf(form) === kindBits.string) ? kindBits.string : undefined;
  return apply(encoding, { name: `a use of ${operator}`, key: run, kinds, run, encode, totalKind }, [left, right]);
}

export function negation(encoding: Encoding, operand: Symbolic): Symbolic {
  const run = exact.negate;
  const encode = (form: Form): Symbolic | undefined =>
    "number" in form && (form.kind === "number" || isDuration(form))
      ? measured(form.kind, numbers.negate(form.number))
      : faultOfKinds(encoding, run, [form]);
  return apply(encoding, { name: "a negation", key: run, kinds: RESULTS, run, encode }, [operand]);
}
