// Encodes one expression as a symbolic value, and notes the conditions under which it meets an error.
import { compare, relate } from "../../feel/values/compare.ts";
import { Range } from "../../feel/values/range.ts";
import { kindBits } from "../../feel/values/value.ts";
import { type Expr, inferredType, testedForNullBy, type UnaryTests } from "../../resolve/index.ts";
import * as t from "../smt/terms.ts";
import { entryOf, path } from "./access.ts";
import { agentDecision } from "./agents.ts";
import { arithmetic, negation } from "./arithmetic.ts";
import { builtinCall, isStandard } from "./builtins.ts";
import { comparison, inRange } from "./comparisons.ts";
import { conditional, INCOMPARABLE, isNull, junction, testedForNull, unaryTests } from "./conditions.ts";
import { type Encoder, type Locals, splitOrUnknown } from "./encoder.ts";
import { closure } from "./functions.ts";
import { filter, itemField, loop } from "./loops.ts";
import {
  constant,
  constantOf,
  contextOf,
  either,
  type FormOf,
  isConstant,
  kindsOf,
  listOf,
  NULL,
  only,
  type Symbolic,
} from "./symbolic.ts";
import { isEncoded, TableEncoder } from "./tables.ts";
import { checked } from "./types.ts";

/** Undefined where the expression is beyond the encoding. */
export function encodeByKind(encoder: Encoder, expr: Expr, locals: Locals): Symbolic | undefined {
  const { encoding } = encoder;
  const of = (part: Expr): Symbolic => encoder.encode(part, locals);
  switch (expr.kind) {
    case "literal":
      return constant(expr.value);
    case "local":
      return locals.get(expr.local);
    case "node":
      return encoder.read(expr.node);
    case "given":
      return encoder.world.given(expr.node.name) ? encoder.read(expr.node) : of(expr.otherwise);
    case "binding":
      return encoder.binding(expr);
    case "item field":
      return itemField(encoder, expr, locals, 0);
    case "list":
      return listOf(expr.items.map((item) => ({ when: t.TRUE, value: of(item) })));
    case "record":
      return contextOf(expr.keys.map((key, at) => [key, of(expr.items[at])]));
    case "context": {
      const inner = new Map(locals);
      for (const entry of expr.entries) inner.set(entry, encoder.encode(entry.value, inner));
      if (expr.result) return encoder.encode(expr.result, inner);
      return contextOf(expr.entries.map((entry) => [entry.name, inner.get(entry)!]));
    }
    case "range": {
      const [start, end] = [of(expr.from), of(expr.to)];
      const isBroken = t.and(
        isNull(comparison(encoding, "<", start, end, compare)),
        t.not(isNull(start)),
        t.not(isNull(end)),
      );
      const range = rangeOf({
        kind: "range",
        start,
        end,
        startIncluded: expr.fromIncluded,
        endIncluded: expr.toIncluded,
      });
      return encoding.unless(isBroken, INCOMPARABLE, range);
    }
    case "bound": {
      const operand = of(expr.operand);
      const { start, end, ...rest } = Range.of(expr.operator, 0);
      return rangeOf({
        ...rest,
        kind: "range",
        start: start === 0 ? operand : undefined,
        end: end === 0 ? operand : undefined,
      });
    }
    case "negation":
      return negation(encoding, of(expr.operand));
    case "arithmetic":
      return arithmetic(encoding, expr.operator, of(expr.left), of(expr.right));
    case "comparison": {
      const tested = testedForNullBy(expr);
      const [left, right] = [expr.left, expr.right].map((side) =>
        side === tested ? testedForNull(encoder, side, locals) : of(side),
      );
      const result = comparison(encoding, expr.operator, left, right);
      encoding.report(INCOMPARABLE, t.and(isNull(result), t.not(isNull(left)), t.not(isNull(right))));
      return result;
    }
    case "between": {
      const [value, start, end] = [expr.value, expr.low, expr.high].map(of);
      const result = inRange(
        encoding,
        value,
        { kind: "range", start, end, startIncluded: true, endIncluded: true },
        relate,
      );
      const culprit = either(isNull(comparison(encoding, "<=", start, value)), start, end);
      encoding.report(INCOMPARABLE, t.and(isNull(result), t.not(isNull(value)), t.not(isNull(culprit))));
      return result;
    }
    case "and":
    case "or":
      return junction(encoder, expr, locals);
    case "in":
      return unaryTests(encoder, expr.tests, of(expr.value), locals, false);
    case "instance of":
      return splitOrUnknown(encoder, expr, locals, of(expr.value), (form) => {
        if (isConstant(form, null)) return constant(expr.type.name === "null");
        const isTold = kindsOf(form) < kindBits.list && form.kind !== "opaque";
        return isTold ? constant((kindsOf(form) & expr.type.kinds) !== 0) : undefined;
      });
    case "if":
      return conditional(encoder, expr, locals);
    case "for":
    case "some":
    case "every":
      return loop(encoder, expr, locals);
    case "path":
      if (!expr.isLoose) return path(encoding, of(expr.base), expr.name);
      return splitOrUnknown(encoder, expr, locals, of(expr.base), (form) => {
        const mayHaveMore = form.kind === "opaque" || (form.kind === "context" && form.rest);
        return entryOf(form, expr.name) ?? (mayHaveMore ? undefined : NULL);
      });
    case "filter":
      return splitOrUnknown(encoder, expr, locals, of(expr.base), (form) => filter(encoder, expr, locals, form));
    case "builtin call":
      if (expr.signatures[0].name === "today" && isStandard(expr.signatures[0])) return encoder.world.today();
      return builtinCall(encoding, expr.signatures, expr.args.map(of), inferredType(expr).kinds);
    case "call": {
      const { callee, names } = expr;
      const [target, ...args] = [
        callee.kind === "builtin" && callee.variable ? callee.variable : callee,
        ...expr.args,
      ].map(of);
      return splitOrUnknown(encoder, expr, locals, target, (form) =>
        form.kind === "function" ? form.call(args, names) : undefined,
      );
    }
    case "function":
      return closure(encoder, expr, locals);
    case "typed":
      return checked(encoding, of(expr.value), expr.check);
    case "table": {
      if (!isEncoded(expr)) return undefined;
      const cell = (tests: UnaryTests, value: Symbolic): Symbolic => unaryTests(encoder, tests, value, locals, true);
      return new TableEncoder(encoding, expr, { value: of, cell }).result();
    }
    case "agent":
      return agentDecision(encoder, expr, locals);
    case "fault":
      return encoding.settle(expr.fault);
    case "builtin":
      return undefined;
  }
}

function rangeOf(range: FormOf<"range">): Symbolic {
  const { startIncluded, endIncluded, operator } = range;
  const [start, end] = [range.start, range.end].map((each) => each && constantOf(each));
  const varies = (range.start && start === undefined) || (range.end && end === undefined);
  return varies ? only(range) : constant(new Range(start, end, startIncluded, endIncluded, operator));
}
