// Turns comparisons, logic and conditions into choices, so that proofs can look into them.

import type { Builtin } from "../../feel/builtins/builtin.ts";
import { isNumber } from "../../feel/values/number.ts";
import { type Comparison, Range } from "../../feel/values/range.ts";
import { ANY_KIND, isList, kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import {
  type ConstantCell,
  type Expr,
  type ExprOf,
  isReference,
  pointsAndRanges,
  type UnaryTests,
} from "../../resolve/index.ts";
import { passing } from "../sets/classes.ts";
import { ANY_OUTCOME, FAILURE, FALSE, familyKey, NULL, TIME_KINDS, TRUE, ValueSet } from "../sets/value-set.ts";
import { applied, termOfExpr } from "./expressions.ts";
import { testsForNull } from "./names.ts";
import { BOOLEANS, giving, ordering, relating } from "./operators.ts";
import type { Scope } from "./scope.ts";
import { type Arm, byLabel, type Condition, labelOf, type Term } from "./term.ts";

const NOT_TRUE = TRUE.not();
const FALSE_OR_NULL = FALSE.or(NULL);
const SCALARS = kindBits.null | kindBits.boolean | kindBits.number | kindBits.string;
const MAX_NESTED = 500;
const mirrored: Record<Comparison, Comparison> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!=" };

/** True, false or null, as constant tests have it. A value that none of them can be compared with is an error at `source`. */
export function tested(subject: Term, cell: ConstantCell, scope: Scope, source?: Expr): Term {
  const { terms } = scope;
  const [yes, no] = [cell, { ...cell, negated: !cell.negated }].map(passing);
  const families = new Map(cell.tests.map((test) => [familyKey(test instanceof Range ? test.bound : test), test]));
  const comparable =
    families.size < 2
      ? []
      : [...families.values()].filter((test) => test !== null).map((test) => passing({ negated: true, tests: [test] }));
  return terms.choice(
    subject,
    [
      { set: yes, term: terms.true },
      { set: no, term: terms.false },
      { set: ValueSet.union([NULL, ...comparable]), term: terms.null },
    ],
    scope.fault("type-mismatch", source),
  );
}

/** The points and ranges of tests that are constant, also by way of constant entries and decisions. */
export function constantsAmong(tests: readonly Expr[], scope: Scope): Value[] | undefined {
  const values = tests.map((test) => termOfExpr(test, scope));
  // A test that always fails, such as `1 / 0`, is a constant term too, but no value to compare with.
  if (values.includes(scope.terms.failed) || !values.every((term) => term.kind === "constant")) return undefined;
  // A list passes what one of its items passes, but is false where they would be null.
  return pointsAndRanges(values, ({ value }) => value);
}

/** The times that an operator can compare with this one, although a unary test cannot. */
export const relatedTo = (value: Value): ValueSet =>
  ValueSet.ofKinds(kindBit(value) & TIME_KINDS).minus(ValueSet.ofFamilies([familyKey(value)]));

/** `source` is a comparison, or a unary test. */
export function comparison(operator: Comparison, left: Term, right: Term, scope: Scope, source: Expr): Term {
  const { terms } = scope;
  const rebuild = ([a, b]: Expr[]): Expr => ({
    location: source.location,
    kind: "comparison",
    operator,
    left: a,
    right: b,
  });
  const fallback = applied(source, [left, right], scope, rebuild, giving(BOOLEANS));
  const isEquality = operator === "=" || operator === "!=";
  const mayBeTimes =
    [left, right].every((term) => terms.possible(term).kinds & TIME_KINDS) &&
    [left, right].some((term) => term.kind !== "variable" || term.type.kinds !== ANY_KIND);
  const relates = source.kind === "comparison" && !isEquality && mayBeTimes;
  const byOrder = (): Term => {
    const [first, second, turned] =
      byLabel(left, right) < 0 ? [left, right, operator] : [right, left, mirrored[operator]];
    const order = terms.operation(relates ? relating : ordering, [first, second]);
    order.label ??= `the order of ${labelOf(first)} and ${labelOf(second)}`;
    const decided = tested(order, { negated: false, tests: [turned === "=" ? 0 : Range.of(turned, 0)] }, scope, source);
    return isEquality ? terms.choice(order, [{ set: NULL.or(FALSE), term: fallback }], decided) : decided;
  };
  const [subject, other, facing] =
    left.kind === "constant" ? [right, left, mirrored[operator]] : [left, right, operator];
  if (other.kind === "constant") {
    const tests = pointsAndRanges([Range.of(facing, other.value)], (test) => test);
    const decided = tests ? tested(subject, { negated: false, tests }, scope, source) : fallback;
    return relates ? terms.choice(subject, [{ set: relatedTo(other.value), term: byOrder() }], decided) : decided;
  }
  const kinds = [left, right].map((term) => terms.kindOf(term) || (term.kind === "variable" ? term.likely : 0));
  const hasOrder = (kind: number): boolean =>
    kind > kindBits.boolean && kind < kindBits.list && !(kind & kindBits.boolean);
  return isEquality && !kinds.some(hasOrder) ? fallback : byOrder();
}

/** A dialect's own operator that tests one value against a constant. `plain` is the call itself. */
export function builtinTest(
  { operator, operand, otherwise }: NonNullable<Builtin["test"]>,
  [first, second]: readonly Term[],
  plain: Term,
  { terms }: Scope,
): Term | undefined {
  const isTurned = first.kind === "constant" && operand === undefined && operator !== "in";
  const [subject, other] = isTurned ? [second, first] : [first, second];
  const value = operand !== undefined ? operand : other.kind === "constant" ? other.value : undefined;
  // Such operators order only numbers, and compare only scalars.
  const points = operator === "in" && isList(value) ? value : [value];
  const isOrder = operator[0] === "<" || operator[0] === ">";
  const isScalar = (each: Value | undefined): boolean => each !== undefined && (kindBit(each) & SCALARS) !== 0;
  if (isOrder ? !isNumber(value) : !points.every(isScalar) || (operator === "in" && !isList(value))) return undefined;
  const tests = isOrder
    ? [Range.of(isTurned ? mirrored[operator as Comparison] : (operator as Comparison), value!)]
    : (points as Value[]);
  if (tests.length === 0) return undefined;
  const holds = operator !== "!=";
  const arms = [{ set: passing({ negated: false, tests }), term: terms.constant(holds) }];
  if (otherwise !== undefined) return terms.choice(subject, arms, terms.constant(otherwise));
  const comparable = operator === "in" ? SCALARS : kindBit(value!);
  arms.push({ set: ValueSet.ofKinds(comparable), term: terms.constant(!holds) });
  return terms.choice(subject, arms, isOrder || operand !== undefined ? terms.failed : plain);
}

/** `or` where true is decisive, `and` where false is. An operand that settles it covers the errors of the others. */
export function junction(decisive: boolean, operands: readonly Term[], scope: Scope): Term {
  const { terms } = scope;
  const [settled, open] = decisive ? [TRUE, FALSE] : [FALSE, TRUE];
  const done = { set: settled, term: terms.constant(decisive) };
  const unlessSettled = (rest: Term, otherwise: Term): Term => terms.choice(rest, [done], otherwise);
  return operands.reduceRight((rest, operand) => {
    const arms = [done, { set: open, term: rest }, { set: NULL, term: unlessSettled(rest, terms.null) }];
    if (scope.failsClosed) arms.push({ set: FAILURE, term: unlessSettled(rest, terms.failed) });
    return terms.choice(operand, arms, unlessSettled(rest, scope.fault("type-mismatch")));
  }, terms.constant(!decisive));
}

/** That a term lies in a set, said of the one term that it is a test of, where there is one. */
export function asCondition(term: Term, wanted = TRUE): Condition {
  if (term.kind !== "choice" || term.arms.some((arm) => arm.term.kind !== "constant")) return [term, wanted];
  const arms = term.arms.filter(({ term: each }) => each.kind === "constant" && wanted.has(each.value));
  return [term.subject, ValueSet.union(arms.map(({ set }) => set))];
}

/** `e = null` or `e != null`, where one of FEEL's own errors within `e` makes it null. */
export function nullTest(expr: ExprOf<"comparison">, operand: Expr, scope: Scope): Term {
  const { terms } = scope;
  const value = termOfExpr(operand, scope);
  const [ifNull, otherwise] = expr.operator === "=" ? [terms.true, terms.false] : [terms.false, terms.true];
  const decided = (onFailure: Term): Term =>
    terms.choice(
      value,
      [
        { set: NULL, term: ifNull },
        { set: FAILURE, term: onFailure },
      ],
      otherwise,
    );
  let root = operand;
  while (root.kind === "path") root = root.base;
  const isName = root.kind === "local" || isReference(root);
  if (!scope.failsClosed || !terms.mayFail(value) || (isName && root === operand)) return decided(terms.failed);
  if (isName && testsForNull(scope.decision, operand)) return terms.strict([termOfExpr(root, scope)], decided(ifNull));
  // Only the engine can tell whose error it was.
  return decided(scope.opaque(expr, giving(ValueSet.of([expr.operator === "="]))));
}

/** Choices within choices are followed on the call stack. Those on one subject in a row become one. */
export const isTooDeep = (subjects: readonly Term[]): boolean =>
  subjects.filter((subject, at) => subject !== subjects[at - 1]).length > MAX_NESTED;

/** An `if` with all of its `else if`s. Tests of one value in a row become one choice, however many they are. */
export function chain(first: ExprOf<"if">, scope: Scope): Term | undefined {
  const runs: { subject: Term; arms: Arm[] }[] = [];
  const stops: [ValueSet, Term][] = [[FAILURE, scope.terms.failed]];
  if (scope.failsClosed) stops.push([BOOLEANS.not(), scope.fault("type-mismatch")]);
  let rest = scope;
  let node: Expr = first;
  for (; node.kind === "if" && !node.isBoxed; node = node.otherwise) {
    for (const { condition, then } of node.cases) {
      const test = termOfExpr(condition, rest);
      const [subject, set] = asCondition(test);
      if (runs.at(-1)?.subject !== subject) runs.push({ subject, arms: [] });
      const { arms } = runs.at(-1)!;
      arms.push({ set, term: termOfExpr(then, rest.when([test, TRUE])) });
      for (const [values, term] of stops) {
        const [, own] = asCondition(test, values);
        if (!own.isEmpty) arms.push({ set: own, term });
      }
      rest = rest.when([test, scope.failsClosed ? FALSE_OR_NULL : NOT_TRUE]);
    }
  }
  const last = termOfExpr(node, rest);
  if (isTooDeep(runs.map(({ subject }) => subject))) return undefined;
  return runs.reduceRight(
    (term, { subject, arms }) => scope.terms.choice(subject, [...arms, { set: ANY_OUTCOME, term }], term),
    last,
  );
}

/** Whether a column's value passes a cell that the engine's index leaves to be tested. */
export function termOfCell(cell: UnaryTests, subject: Term, outer: Scope): Term {
  const { terms } = outer;
  const scope = outer.declare(cell.subject!, subject);
  /** The engine's own code for the cell, which alone can tell whether an error in one of its tests counts. */
  const exact = (): Term => {
    const [column, { location }] = [{ name: "#column" }, cell.tests[0].value];
    const value: Expr = { kind: "local", local: column, location };
    return scope
      .declare(column, subject)
      .opaque({ kind: "in", value, tests: { ...cell, negated: false }, location }, giving(BOOLEANS));
  };
  const tests = cell.tests.map(({ value: test, isCondition }): Term => {
    if (isCondition) return junction(true, [termOfExpr(test, scope)], scope);
    const constants = constantsAmong([test], scope);
    if (constants) return tested(subject, { negated: false, tests: constants }, scope);
    if (test.kind === "bound") return comparison(test.operator, subject, termOfExpr(test.operand, scope), scope, test);
    const isSingle = (kind: number): boolean => kind > 0 && kind < kindBits.list;
    const other = termOfExpr(test, scope);
    if (isSingle(scope.terms.kindOf(other))) return comparison("=", subject, other, scope, test);
    const passes = ([value, against]: Expr[]): Expr => ({
      kind: "in",
      value,
      tests: { negated: false, subject: undefined, tests: [{ value: against, isCondition: false }] },
      location: test.location,
    });
    const computed = (): Term =>
      applied(test, [subject, other], scope.with({ isCall: true }), passes, giving(BOOLEANS));
    if (test.kind === "range" && !cell.negated) {
      const ends = [
        [test.fromIncluded ? ">=" : ">", test.from],
        [test.toIncluded ? "<=" : "<", test.to],
      ] as const;
      const sides = ends.map(([operator, end]) => comparison(operator, subject, termOfExpr(end, scope), scope, test));
      const [from, to] = ends.map(([, end]) => terms.kindOf(termOfExpr(end, scope)));
      // Two ends that cannot be compared with each other are an error too.
      const risks =
        from === to && from > kindBits.boolean && isSingle(from) && !(from & TIME_KINDS) ? sides : [...sides, other];
      const inside = junction(false, sides, scope);
      const all = terms.strict(risks, terms.true);
      return terms.mayFail(all) ? terms.choice(all, [{ set: FAILURE, term: computed() }], inside) : inside;
    }
    return computed();
  });
  const onFailure = tests.length > 1 && tests.some((test) => terms.mayFail(test)) ? exact() : terms.failed;
  const any = tests.reduceRight((rest, test) => {
    const unknown = terms.choice(rest, [{ set: TRUE, term: terms.true }], terms.null);
    const arms = [
      { set: TRUE, term: terms.true },
      { set: FALSE, term: rest },
      { set: FAILURE, term: onFailure },
    ];
    return terms.choice(test, arms, terms.recovered(unknown, onFailure));
  }, terms.false);
  return cell.negated ? tested(any, { negated: false, tests: [false] }, scope) : any;
}
