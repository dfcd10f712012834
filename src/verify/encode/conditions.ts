// Encodes `and`, `or`, `if`, tests for null and unary tests, which decide whose errors count.
import { Fault } from "../../feel/values/fault.ts";
import { kindBits } from "../../feel/values/value.ts";
import type { Expr, ExprOf, UnaryTests } from "../../resolve/index.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import { NOT_BOOLEAN } from "./access.ts";
import { opposite, passes } from "./comparisons.ts";
import { type Encoder, type Locals, withLocal } from "./encoder.ts";
import { failureOf } from "./encoding.ts";
import { choose, constant, either, is, kindsOf, NULL, opened, type Symbolic, ternary, where } from "./symbolic.ts";

export const INCOMPARABLE = new Fault("type-mismatch", "the values cannot be compared");

export const isNull = (value: Symbolic): Term => is(value, null);
export const isNoBoolean = (value: Symbolic): Term => where(value, (form) => kindsOf(form) > kindBits.boolean);
const hasNullEnd = (test: Symbolic): Term =>
  t.any(
    test.map(({ when, form }) => {
      const range = opened(form);
      return range.kind === "range"
        ? t.and(when, t.any([range.start, range.end].map((end) => (end ? isNull(end) : t.FALSE))))
        : t.FALSE;
    }),
  );

export function testedForNull(encoder: Encoder, expr: Expr, locals: Locals): Symbolic {
  const { encoding } = encoder;
  if (encoding.dialect.onError !== "fail" && expr.kind !== "path") return encoder.encode(expr, locals);
  const { value, ofFeel, ofModel, excluded, watched } = encoding.capture(() => encoder.encode(expr, locals));
  // How far the engine goes on after one of FEEL's errors, and so whether it meets one of the model's, is left open.
  encoding.raise({
    ofModel: ofModel === t.FALSE ? ofModel : t.ite(ofFeel, t.variable("bool"), ofModel),
    excluded,
    watched,
  });
  return either(ofFeel, NULL, value);
}

/** An operand that meets an error counts as null, and the error only counts where no other operand settles the result. */
export function junction(encoder: Encoder, expr: ExprOf<"and" | "or">, locals: Locals): Symbolic {
  const { encoding } = encoder;
  const decisive = expr.kind === "or";
  const forgives = encoding.dialect.onError === "fail";
  let [isSettled, isOpposite] = [t.FALSE, t.TRUE];
  const operands = encoding.capture(() => {
    for (const operand of expr.operands) {
      if (isSettled === t.TRUE) break;
      const outcome = encoding.capture(() => {
        const value = encoder.encode(operand, locals);
        encoding.report(NOT_BOOLEAN, isNoBoolean(value));
        return value;
      });
      encoding.raise(outcome, t.not(isSettled));
      const isSound = t.not(failureOf(outcome));
      isSettled = t.or(isSettled, t.and(isSound, is(outcome.value, decisive)));
      isOpposite = t.and(isOpposite, isSound, is(outcome.value, !decisive));
    }
  });
  // Where dialects are mixed, it is left open whose error an operand met.
  const mayLast = !forgives ? t.TRUE : encoding.hasMetLastingErrors ? t.variable("bool") : t.FALSE;
  encoding.raise(operands, t.or(t.not(isSettled), mayLast));
  encoding.raise({ excluded: operands.excluded, watched: operands.watched });
  return decisive ? ternary(isSettled, isOpposite) : ternary(isOpposite, isSettled);
}

export function conditional(encoder: Encoder, { cases, otherwise }: ExprOf<"if">, locals: Locals): Symbolic {
  const { encoding } = encoder;
  const options: [Term, Symbolic][] = [];
  const branch = (when: Term, expr: Expr): Symbolic => encoding.under(when, () => encoder.encode(expr, locals));
  let isOpen = t.TRUE;
  for (const { condition, then } of cases) {
    const value = branch(isOpen, condition);
    const [isTaken, isBroken] = [t.and(isOpen, is(value, true)), t.and(isOpen, isNoBoolean(value))];
    encoding.report(NOT_BOOLEAN, isBroken);
    options.push([isTaken, branch(isTaken, then)], [isBroken, NULL]);
    isOpen = t.and(isOpen, t.not(is(value, true)), t.not(isNoBoolean(value)));
  }
  return choose([...options, [isOpen, branch(isOpen, otherwise)]]);
}

export function unaryTests(
  encoder: Encoder,
  { negated, subject, tests }: UnaryTests,
  value: Symbolic,
  outer: Locals,
  isCell: boolean,
): Symbolic {
  const { encoding } = encoder;
  if (tests.length === 0) return constant(isCell);
  const locals = subject ? withLocal(outer, subject, value) : outer;
  let [isPassed, isFailed, isUncompared] = [t.FALSE, t.TRUE, t.FALSE];
  for (const { value: expr, isCondition } of tests) {
    const result = encoding.under(t.not(isPassed), () => {
      const test = encoder.encode(expr, locals);
      if (isCondition) encoding.report(NOT_BOOLEAN, isNoBoolean(test));
      if (isCondition) return test;
      const passed = passes(encoding, value, test);
      isUncompared = t.or(isUncompared, t.and(isNull(passed), t.not(hasNullEnd(test))));
      return passed;
    });
    [isPassed, isFailed] = [t.or(isPassed, is(result, true)), t.and(isFailed, is(result, false))];
  }
  // Whether this is an error depends on the other tests. With a null it is only a warning.
  encoding.mayFail("a test of another kind than its value", t.and(t.not(isPassed), isUncompared, t.not(isNull(value))));
  const result = ternary(isPassed, isFailed);
  return negated ? opposite(result) : result;
}
