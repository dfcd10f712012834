// Equality, order and ranges. As in the engine, each is null where two values cannot be compared, and reports nothing.
import { compare, equal, relate } from "../../feel/values/compare.ts";
import type { Comparison } from "../../feel/values/range.ts";
import { kindBits, type Value } from "../../feel/values/value.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import type { Encoding } from "./encoding.ts";
import { comparable } from "./numbers.ts";
import { apply } from "./operation.ts";
import {
  booleanOf,
  constant,
  type Form,
  type FormOf,
  is,
  isConstant,
  kindsOf,
  NULL,
  only,
  opened,
  type Symbolic,
  ternary,
} from "./symbolic.ts";
import { fingerprintOf, partsOfCall, unknown } from "./unknown.ts";

type Sameness = (a: Value, b: Value) => boolean | null;

const COMPARISON = { name: "a comparison", kinds: kindBits.boolean, neverFails: true };

/** The terms to compare, for two strings or two measures of one kind. */
function termsOf(encoding: Encoding, a: Form, b: Form): [Term, Term] | undefined {
  if (a.kind === "string" && b.kind === "string") return [a.term, b.term];
  if (!("number" in a && "number" in b) || a.kind !== b.kind) return undefined;
  // A quotient is compared exactly only on the grounds of the other side's places.
  if ((a.number.quotient && b.number.isAssumed) || (b.number.quotient && a.number.isAssumed))
    encoding.assumeFewDigits(a.number.term, b.number.term);
  return [comparable(a.number, b.number.places), comparable(b.number, a.number.places)];
}

const allTrue = (values: readonly Symbolic[]): Term => t.all(values.map((value) => is(value, true)));

export const opposite = (value: Symbolic): Symbolic => ternary(is(value, false), is(value, true));

/** `run` compares constants. It may tell apart what FEEL takes for equal, such as one instant in two zones. */
export function equality(encoding: Encoding, left: Symbolic, right: Symbolic, run: Sameness = equal): Symbolic {
  function encode(a: Form, b: Form): Symbolic | undefined {
    const terms = termsOf(encoding, a, b);
    if (terms) return booleanOf(t.equals(...terms));
    if (isConstant(a, null) || isConstant(b, null)) return constant(false);
    if (!(kindsOf(a) & kindsOf(b))) return NULL;
    if (a.kind === "context" && b.kind === "context") {
      const keys = [...a.entries.keys()].filter((key) => b.entries.has(key));
      const agree = allTrue(keys.map((key) => equality(encoding, a.entries.get(key)!, b.entries.get(key)!, run)));
      if (a.rest === b.rest)
        return booleanOf(keys.length === Math.max(a.entries.size, b.entries.size) ? agree : t.FALSE);
      // An input may have fields that the model does not name, and those count too.
      const others = partsOfCall(encoding, { name: "an input's other fields", key: run }, [only(a), only(b)]);
      return booleanOf(t.and(agree, others("agree", "bool")));
    }
    if (a.kind !== "list" || b.kind !== "list") return undefined;
    const items = [...a.items, ...b.items];
    if (a.items.length === 0 || b.items.length === 0) return booleanOf(t.not(t.any(items.map(({ when }) => when))));
    if (items.some(({ when }) => when !== t.TRUE)) return undefined;
    if (a.items.length !== b.items.length) return constant(false);
    return booleanOf(allTrue(a.items.map(({ value }, at) => equality(encoding, value, b.items[at].value, run))));
  }
  return apply(encoding, { ...COMPARISON, key: run, run, encode }, [left, right]);
}

/** Where two values are sure to be the same. */
export function sameness(encoding: Encoding, left: Symbolic, right: Symbolic, run?: Sameness): Term {
  const [a, b] = [left, right].map((value) => fingerprintOf(encoding, [value]));
  const isAlike = a.shape === b.shape ? t.all(a.terms.map((term, at) => t.equals(term, b.terms[at]))) : t.FALSE;
  return isAlike === t.TRUE ? isAlike : t.or(isAlike, is(equality(encoding, left, right, run), true));
}

type Order = typeof compare;

/** Whether `left` lies below `right`, or with `orEqual`, not above it. */
function precedes(encoding: Encoding, left: Symbolic, right: Symbolic, orEqual: boolean, order: Order): Symbolic {
  function run(a: Value, b: Value): Value {
    const sign = order(a, b);
    return Number.isNaN(sign) ? null : sign < 0 || (orEqual && sign === 0);
  }
  function encode(a: Form, b: Form): Symbolic | undefined {
    const terms = termsOf(encoding, a, b);
    if (terms) return booleanOf((orEqual ? t.atMost : t.below)(...terms));
    return kindsOf(a) & kindsOf(b) & (kindBits.list - 1) ? undefined : NULL;
  }
  return apply(encoding, { ...COMPARISON, key: `${orEqual} ${order === relate}`, run, encode }, [left, right]);
}

export function comparison(
  encoding: Encoding,
  operator: Comparison,
  left: Symbolic,
  right: Symbolic,
  order: Order = relate,
): Symbolic {
  if (operator === "=") return equality(encoding, left, right);
  if (operator === "!=") return opposite(equality(encoding, left, right));
  const [low, high] = operator[0] === "<" ? [left, right] : [right, left];
  return precedes(encoding, low, high, operator.length === 2, order);
}

export function inRange(encoding: Encoding, value: Symbolic, range: FormOf<"range">, order: Order = compare): Symbolic {
  const { start, end, operator } = range;
  if (operator === "=" || operator === "!=") return comparison(encoding, operator, value, start!);
  const ends = [
    ...(start ? [precedes(encoding, start, value, range.startIncluded, order)] : []),
    ...(end ? [precedes(encoding, value, end, range.endIncluded, order)] : []),
  ];
  return ternary(allTrue(ends), t.any(ends.map((each) => is(each, false))));
}

/** Whether a value passes a unary test whose expression gave `test`. */
export function passes(encoding: Encoding, value: Symbolic, test: Symbolic, isItem = false): Symbolic {
  const isPlain = test.every(({ form }) => !(kindsOf(form) & (kindBits.list | kindBits.range)));
  if (isPlain) return equality(encoding, value, test);
  return encoding.split([test], (closed) => {
    const form = opened(closed);
    if (form.kind === "opaque") return unknown(encoding, { ...COMPARISON, key: `in ${isItem}` }, [value, only(form)]);
    const same = (): Symbolic => equality(encoding, value, only(closed));
    if (form.kind === "range") {
      const within = inRange(encoding, value, form);
      return isItem ? booleanOf(t.or(is(within, true), is(same(), true))) : within;
    }
    if (form.kind !== "list" || isItem) return same();
    const listed = form.items.map(({ when, value: item }) =>
      t.and(when, is(passes(encoding, value, item, true), true)),
    );
    return booleanOf(t.or(t.any(listed), is(same(), true)));
  });
}
