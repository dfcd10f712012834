// Compiles arithmetic, comparisons, logic and conditions.

import * as arithmetic from "../../feel/values/arithmetic.ts";
import { compare, equal, inRange, relate } from "../../feel/values/compare.ts";
import type { Estimate } from "../../feel/values/estimate.ts";
import { notBoolean } from "../../feel/values/hints.ts";
import * as numbers from "../../feel/values/number.ts";
import { Range } from "../../feel/values/range.ts";
import type { Value } from "../../feel/values/value.ts";
import { type Expr, type ExprOf, testedForNullBy } from "../../resolve/index.ts";
import { type Compiled, computed, constant, folded } from "./compiled.ts";
import { compileEstimated, formula, withFormula } from "./formulas.ts";
import { deferred, gathering } from "./pending.ts";
import type { Code, Run } from "./run.ts";
import type { Scope } from "./scope.ts";

const operations = {
  "+": [numbers.add, arithmetic.add],
  "-": [numbers.subtract, arithmetic.subtract],
  "*": [numbers.multiply, arithmetic.multiply],
  "/": [numbers.divide, arithmetic.divide],
  "**": [numbers.power, arithmetic.power],
} as const;

export function compileArithmetic(expr: ExprOf<"arithmetic">, scope: Scope): Compiled {
  const { operator } = expr;
  const [operands, site] = [scope.compileAll([expr.left, expr.right]), scope.site(expr)];
  const [left, right] = scope.operands(operands);
  const [onNumbers, onAny] = operations[operator];
  const compiled = folded(operands, (run) => {
    const a = left(run);
    const b = right(run);
    return site.check(run, typeof a === "number" && typeof b === "number" ? onNumbers(a, b) : onAny(a, b));
  });
  return withFormula(
    compiled,
    formula(operator, operands, (run, a, b) => site.check(run, onAny(a, b))),
  );
}

export function compileNegation(expr: ExprOf<"negation">, scope: Scope): Compiled {
  const [operand, site] = [scope.compile(expr.operand), scope.site(expr)];
  const { code } = operand;
  const exact = (run: Run, value: Value): Value => site.check(run, arithmetic.negate(value));
  const compiled = folded([operand], (run) => exact(run, code(run)));
  return withFormula(compiled, formula("*", [operand, constant(-1)], exact));
}

/** What is compared with null may well be null by one of FEEL's errors, as `date(text)` may. */
function compileNullTested(expr: Expr, scope: Scope): Compiled {
  const compiled = scope.compile(expr);
  const { code } = compiled;
  const isExpected = scope.failsClosed ? expr.kind !== "node" && expr.kind !== "local" : expr.kind === "path";
  return isExpected && compiled.constant === undefined ? computed((run) => run.quietly(code)) : compiled;
}

export function compileComparison(expr: ExprOf<"comparison">, scope: Scope): Compiled {
  const { operator } = expr;
  const tested = testedForNullBy(expr);
  const operands = [expr.left, expr.right].map((side) =>
    side === tested ? compileNullTested(side, scope) : scope.compile(side),
  );
  const site = scope.site(expr);
  const [left, right] = scope.operands(operands);
  if (operator === "=" || operator === "!=") {
    const wanted = operator === "=";
    return folded(operands, (run) => {
      const a = left(run);
      const b = right(run);
      const same = equal(a, b);
      return same === null ? site.cannotCompare(run, a, b) : same === wanted;
    });
  }
  const [ifLess, ifSame, ifGreater] = [operator[0] === "<", operator.length === 2, operator[0] === ">"];
  const ordered = (run: Run, a: Value, b: Value): Value => {
    const order = typeof a === "number" && typeof b === "number" ? a - b : relate(a, b);
    return order < 0 ? ifLess : order > 0 ? ifGreater : order === 0 ? ifSame : site.cannotCompare(run, a, b);
  };
  const difference = formula("-", operands, ordered);
  if (!difference.isCostly) return folded(operands, (run) => ordered(run, left(run), right(run)));
  const settle = (estimate: Estimate): Value | undefined => {
    const sign = estimate.sign();
    return sign === undefined ? undefined : sign < 0 ? ifLess : ifGreater;
  };
  return computed(compileEstimated(difference, settle, scope));
}

export function compileBetween(expr: ExprOf<"between">, scope: Scope): Compiled {
  const [operands, site] = [scope.compileAll([expr.value, expr.low, expr.high]), scope.site(expr)];
  const [subject, from, to] = scope.operands(operands);
  return folded(operands, (run) => {
    const value = subject(run);
    const low = from(run);
    const high = to(run);
    return (
      inRange(value, new Range(low, high, true, true), relate) ??
      site.cannotCompare(run, value, Number.isNaN(relate(value, low)) ? low : high)
    );
  });
}

export function compileRange(expr: ExprOf<"range">, scope: Scope): Compiled {
  const { fromIncluded, toIncluded } = expr;
  const [ends, site] = [scope.compileAll([expr.from, expr.to]), scope.site(expr)];
  scope.frame.weight += 60;
  const [from, to] = scope.operands(ends);
  return folded(ends, (run) => {
    const start = from(run);
    const end = to(run);
    if (start !== null && end !== null && Number.isNaN(compare(start, end))) return site.cannotCompare(run, start, end);
    return new Range(start, end, fromIncluded, toIncluded);
  });
}

export function compileBound({ operator, operand: part }: ExprOf<"bound">, scope: Scope): Compiled {
  const operand = scope.compile(part);
  const { code } = operand;
  scope.frame.weight += operand.constant === undefined ? 60 : 0;
  return folded([operand], (run) => Range.of(operator, code(run)));
}

/** `or` where true is decisive, `and` where false is. An operand that is no boolean counts as null. */
export function compileLogic(expr: ExprOf<"and" | "or">, scope: Scope): Compiled {
  const decisive = expr.kind === "or";
  const operands = scope.compileAll(expr.operands);
  const sites = expr.operands.map((operand) => scope.site(operand));
  const suspends = scope.environment.suspends && operands.some((operand) => operand.constant === undefined);
  const codes = operands.map(({ code }) => (suspends ? deferred(code) : code));
  const subject = `an operand of "${expr.kind}"`;
  const { failsClosed } = scope;
  const code: Code = (run) => {
    const { failure } = run;
    let result: boolean | null = !decisive;
    for (let index = 0; index < codes.length; index++) {
      const before = run.failure;
      const value = codes[index](run);
      if (run.failure !== before && failsClosed) result = null;
      else if (value === decisive) {
        // This operand settles the result, whatever the others would have been.
        if (failsClosed) run.failure = failure;
        return decisive;
      } else if (value !== !decisive)
        result = value === null ? null : sites[index].fail(run, notBoolean(subject, value));
    }
    return result;
  };
  return folded(operands, suspends ? gathering(code, decisive, true) : code);
}

/** FEEL's `if` takes its `else` for any condition but true. A run of `else if` is a loop, so that it needs no stack. */
export function compileIf(expr: ExprOf<"if">, scope: Scope): Compiled {
  const { isBoxed } = expr;
  const all = expr.cases.map(({ condition, then }) => ({
    condition: scope.compile(condition),
    then: scope.compile(then),
    site: scope.site(isBoxed ? expr : condition),
  }));
  const last = scope.compile(expr.otherwise);
  const open = all.filter(({ condition }) => condition.constant !== false);
  if (open.length === 0 || open[0].condition.constant === true) return open[0]?.then ?? last;
  const cases = open.map(({ condition, then, site }) => ({ test: condition.code, then: then.code, site }));
  const otherwise = last.code;
  const { failsClosed } = scope;
  return computed((run) => {
    const { failure } = run;
    for (let index = 0; index < cases.length; index++) {
      const { test, then, site } = cases[index];
      const value = test(run);
      // A branch might ask an agent, or call the host, for nothing.
      if (run.failure !== failure && failsClosed) return null;
      if (value === true) return then(run);
      if (value === false || value === null) continue;
      site.fail(run, notBoolean("a condition", value));
      if (isBoxed || failsClosed) return null;
    }
    return otherwise(run);
  });
}
