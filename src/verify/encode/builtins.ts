// Calls of built-in functions. Those that are not listed here are computed where their arguments have few values.
import type { Builtin } from "../../feel/builtins/builtin.ts";
import { callBuiltin } from "../../feel/builtins/call.ts";
import { standardLibrary } from "../../feel/builtins/library.ts";
import { kindBits, type Value } from "../../feel/values/value.ts";
import type { Aggregation } from "../../model/index.ts";
import { Rational } from "../smt/rational.ts";
import * as t from "../smt/terms.ts";
import { arithmetic, computed, dividedBy, faultOfKinds } from "./arithmetic.ts";
import { comparison, equality } from "./comparisons.ts";
import { monthsBetween, propertyOf } from "./dates.ts";
import type { Encoding } from "./encoding.ts";
import { aggregate, hasItems } from "./lists.ts";
import * as numbers from "./numbers.ts";
import { apply } from "./operation.ts";
import {
  booleanOf,
  choose,
  constant,
  either,
  type Form,
  type Item,
  is,
  kindsOf,
  listOf,
  measured,
  only,
  opened,
  type Symbolic,
  ternary,
  valueAt,
  where,
} from "./symbolic.ts";
import { unknown } from "./unknown.ts";

type Encoder = (encoding: Encoding, args: readonly Form[], signature: Builtin) => Symbolic | undefined;

const ofList =
  (encode: (encoding: Encoding, items: readonly Item[], other: Form) => Symbolic): Encoder =>
  (encoding, [list, other]) =>
    list.kind === "list" ? encode(encoding, list.items, other) : undefined;

const aggregating = (aggregation: Aggregation): Encoder =>
  ofList((encoding, items) => aggregate(encoding, aggregation, items));

const logical = (decisive: boolean): Encoder =>
  ofList((encoding, items) => {
    const some = (test: (value: Symbolic) => t.Term): t.Term =>
      t.any(items.map(({ when, value }) => t.and(when, test(value))));
    const isSettled = some((value) => is(value, decisive));
    const isUnfit = some((value) => where(value, (form) => kindsOf(form) > kindBits.boolean));
    encoding.raise({ ofFeel: isUnfit }, t.not(isSettled));
    const isOpposite = t.not(some((value) => t.not(is(value, !decisive))));
    return decisive ? ternary(isSettled, isOpposite) : ternary(isOpposite, isSettled);
  });

const rounding: Encoder = (encoding, [value, scale], { rounding: mode }) => {
  const places = !scale ? Rational.of(0) : scale.kind === "number" ? scale.number.term.number : undefined;
  if (value.kind !== "number" || !places?.isWhole) return undefined;
  return computed(encoding, "number", numbers.round(value.number, Number(places.numerator), mode!));
};

const parity =
  (remainder: number): Encoder =>
  (_, [value]) => {
    if (value.kind !== "number" || value.number.term.sort !== "int") return undefined;
    const { term } = value.number;
    return booleanOf(t.equals(t.minus(term, t.times(t.numeral(2), t.wholeQuotient(term, 2))), t.numeral(remainder)));
  };

const encoders: Record<string, Encoder> = {
  abs(_, [value]) {
    if (!("number" in value) || (value.kind !== "number" && !value.kind.endsWith("duration"))) return undefined;
    const { kind, number } = value;
    return either(t.below(number.term, t.numeral(0)), measured(kind, numbers.negate(number)), measured(kind, number));
  },
  modulo: (encoding, [a, b]) =>
    a.kind === "number" && b.kind === "number"
      ? dividedBy(encoding, b.number, computed(encoding, "number", numbers.modulo(a.number, b.number)))
      : undefined,
  odd: parity(1),
  even: parity(0),
  min: aggregating("MIN"),
  max: aggregating("MAX"),
  sum: aggregating("SUM"),
  count: aggregating("COUNT"),
  mean: ofList((encoding, items) => {
    const [sum, count] = [aggregate(encoding, "SUM", items), aggregate(encoding, "COUNT", items)];
    const mean = encoding.under(hasItems(items), () => arithmetic(encoding, "/", sum, count));
    return either(hasItems(items), mean, sum);
  }),
  all: logical(false),
  any: logical(true),
  "list contains": ofList((encoding, items, wanted) =>
    booleanOf(t.any(items.map(({ when, value }) => t.and(when, is(equality(encoding, value, only(wanted)), true))))),
  ),
  date: (_, args) => (args.length === 1 && args[0].kind === "date" ? only(args[0]) : undefined),
  "years and months duration"(encoding, [from, to]) {
    if (from.kind !== "date" || to.kind !== "date") return undefined;
    const days = numbers.subtract(to.number, from.number)!;
    const [low, high] = [days.low, days.high].map((count) => count / 28);
    const term = monthsBetween(from.number.term, to.number.term);
    const months = { ...days, term, low: Math.min(0, low), high: Math.max(0, high) };
    return computed(encoding, "years and months duration", months);
  },
  "day of week"(_, [date], { run }) {
    const weekday = "number" in date && propertyOf(date, "weekday");
    // The fifth day of 1970 was a Monday.
    const nameOf = (day: number): Symbolic => constant(run(valueAt("date", Rational.of(day + 3))) as Value);
    if (!weekday) return undefined;
    return choose([1, 2, 3, 4, 5, 6, 7].map((day) => [t.equals(weekday.term, t.numeral(day)), nameOf(day)]));
  },
};

/** These have a result for all arguments of the right kinds. */
const total: ReadonlySet<string> = new Set([
  "contains",
  "count",
  "ends with",
  "list contains",
  "lower case",
  "starts with",
  "string length",
  "substring after",
  "substring before",
  "upper case",
]);

/** A dialect may keep a function's body, and only be stricter about its arguments. */
export const isStandard = (signature: Builtin): boolean =>
  !!standardLibrary
    .get(signature.name)
    ?.some(({ run, spread }) => run === signature.run && spread === signature.spread);

/** A dialect's own comparison, where it declares that it compares these kinds as FEEL does. */
function declaredTest(encoding: Encoding, { test }: Builtin, [value, other]: readonly Form[]): Symbolic | undefined {
  if (!test || test.operator === "in") return undefined;
  const operand = test.operand === undefined ? other : opened({ kind: "constant", value: test.operand });
  const isOrder = test.operator !== "=" && test.operator !== "!=";
  const isPlain = value.kind === operand?.kind && (value.kind === "number" || (value.kind === "string" && !isOrder));
  return isPlain ? comparison(encoding, test.operator, only(value), only(operand)) : undefined;
}

export function builtinCall(
  encoding: Encoding,
  signatures: readonly Builtin[],
  given: readonly Symbolic[],
  kinds: number,
): Symbolic {
  const [first] = signatures;
  const called = { name: `${first.name}()`, key: String(signatures.map((each) => encoding.idOf(each))), kinds };
  if (signatures.some(({ effect }) => effect))
    return unknown(encoding, { ...called, key: first.effect === "clock" ? called.key : undefined }, given);

  const run = (...values: Value[]) => callBuiltin(signatures, values);
  const encoder = first.rounding ? rounding : Object.hasOwn(encoders, first.name) ? encoders[first.name] : undefined;
  if (!signatures.every(isStandard)) {
    const encode = (...forms: Form[]) => (signatures.length === 1 ? declaredTest(encoding, first, forms) : undefined);
    return apply(encoding, { ...called, run, encode }, given);
  }
  const totalKind = (...forms: Form[]): number | undefined =>
    total.has(first.name) && forms.every((form, at) => !(kindsOf(form) & ~first.parameters[at].passes))
      ? kinds
      : undefined;
  if (!encoder) return apply(encoding, { ...called, run, totalKind }, given);
  const isSpread =
    first.spread &&
    (given.length > 1 || given[0].every(({ form }) => !(kindsOf(form) & (kindBits.list | kindBits.null))));
  const args = isSpread ? [listOf(given.map((value) => ({ when: t.TRUE, value })))] : given;
  const encode = (...forms: Form[]): Symbolic | undefined =>
    encoder(encoding, forms, first) ?? faultOfKinds(encoding, run, forms);
  return apply(encoding, { ...called, key: `${called.key} ${isSpread}`, run, encode, totalKind }, args);
}
