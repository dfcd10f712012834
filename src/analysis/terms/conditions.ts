// Turns comparisons, logic and conditions into choices, so that proofs can look into them.
import { type Comparison, Range } from "../../feel/values/range.ts";
import { ANY_KIND, kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import { type ConstantCell, type Expr, type ExprOf, pointsAndRanges, type UnaryTests } from "../../resolve/index.ts";
import { passing } from "../sets/classes.ts";
import { FALSE, familyKey, NOTHING, NULL, TIME_KINDS, TRUE, ValueSet } from "../sets/value-set.ts";
import { applied, termOfExpr } from "./expressions.ts";
import { BOOLEANS, giving, ordering, relating } from "./operators.ts";
import type { Place } from "./place.ts";
import { type Arm, byLabel, type Condition, labelOf, type Term } from "./term.ts";

const NOT_TRUE = TRUE.not();
const MAX_NESTED = 500;
const mirrored: Record<Comparison, Comparison> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!=" };

/** True, false or null, as constant tests have it. */
export function tested(subject: Term, cell: ConstantCell, place: Place): Term {
  const { terms } = place;
  const [yes, no] = [cell, { ...cell, negated: !cell.negated }].map(passing);
  return terms.choice(
    subject,
    [
      { set: yes, term: terms.constant(true) },
      { set: no, term: terms.constant(false) },
    ],
    terms.null,
  );
}

/** The points and ranges of tests that are constant, also by way of constant entries and decisions. */
export function constantsAmong(tests: readonly Expr[], place: Place): Value[] | undefined {
  const values = tests.map((test) => termOfExpr(test, place));
  if (!values.every((term) => term.kind === "constant")) return undefined;
  // A list passes what one of its items passes, but is false where they would be null.
  return pointsAndRanges(values, ({ value }) => value);
}

/** The times that an operator can compare with this one, although a unary test cannot. */
export const relatedTo = (value: Value): ValueSet =>
  ValueSet.ofKinds(kindBit(value) & TIME_KINDS).minus(ValueSet.ofFamilies([familyKey(value)]));

/** `source` is a comparison, or a unary test. */
export function comparison(operator: Comparison, left: Term, right: Term, place: Place, source: Expr): Term {
  const { terms } = place;
  const rebuild = ([a, b]: Expr[]): Expr => ({
    location: source.location,
    kind: "comparison",
    operator,
    left: a,
    right: b,
  });
  const fallback = applied(source, [left, right], place, rebuild, giving(BOOLEANS));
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
    const decided = tested(order, { negated: false, tests: [turned === "=" ? 0 : Range.of(turned, 0)] }, place);
    return isEquality ? terms.choice(order, [{ set: NULL, term: fallback }], decided) : decided;
  };
  const [subject, other, facing] =
    left.kind === "constant" ? [right, left, mirrored[operator]] : [left, right, operator];
  if (other.kind === "constant") {
    const tests = pointsAndRanges([Range.of(facing, other.value)], (test) => test);
    const decided = tests ? tested(subject, { negated: false, tests }, place) : fallback;
    return relates ? terms.choice(subject, [{ set: relatedTo(other.value), term: byOrder() }], decided) : decided;
  }
  const kinds = [left, right].map((term) => terms.kindOf(term) || (term.kind === "variable" ? term.likely : 0));
  const hasOrder = (kind: number): boolean =>
    kind > kindBits.boolean && kind < kindBits.list && !(kind & kindBits.boolean);
  return isEquality && !kinds.some(hasOrder) ? fallback : byOrder();
}

/** `or` where true is decisive, `and` where false is. */
export function junction(decisive: boolean, operands: readonly Term[], place: Place): Term {
  const { terms } = place;
  const [settled, open] = decisive ? [TRUE, FALSE] : [FALSE, TRUE];
  const pick = (subject: Term, ifOpen: Term, otherwise: Term): Term =>
    terms.choice(
      subject,
      [
        { set: settled, term: terms.constant(decisive) },
        { set: open, term: ifOpen },
      ],
      otherwise,
    );
  return operands.reduceRight((rest, operand) => {
    return pick(operand, rest, pick(rest, terms.null, terms.null));
  }, terms.constant(!decisive));
}

/** A condition as a set of the values of one term. */
export function asCondition(term: Term): Condition {
  if (term.kind !== "choice" || term.arms.some((arm) => arm.term.kind !== "constant")) return [term, TRUE];
  const arm = term.arms.find(({ term: each }) => each.kind === "constant" && each.value === true);
  return [term.subject, arm?.set ?? NOTHING];
}

/** Choices within choices are followed on the call stack. Those on one subject in a row become one. */
export const isTooDeep = (subjects: readonly Term[]): boolean =>
  subjects.filter((subject, at) => subject !== subjects[at - 1]).length > MAX_NESTED;

/** An `if` with all of its `else if`s. Tests of one value in a row become one choice, however many they are. */
export function chain(first: ExprOf<"if">, place: Place): Term | undefined {
  const runs: { subject: Term; arms: Arm[] }[] = [];
  let rest = place;
  let node: Expr = first;
  for (; node.kind === "if" && !node.isBoxed; node = node.otherwise) {
    for (const { condition, then } of node.cases) {
      const test = termOfExpr(condition, rest);
      const [subject, set] = asCondition(test);
      if (runs.at(-1)?.subject !== subject) runs.push({ subject, arms: [] });
      runs.at(-1)!.arms.push({ set, term: termOfExpr(then, rest.when([test, TRUE])) });
      rest = rest.when([test, NOT_TRUE]);
    }
  }
  const last = termOfExpr(node, rest);
  if (isTooDeep(runs.map(({ subject }) => subject))) return undefined;
  return runs.reduceRight((otherwise, { subject, arms }) => place.terms.choice(subject, arms, otherwise), last);
}

/** Whether a column's value passes a cell that the engine's index leaves to be tested. */
export function termOfCell(cell: UnaryTests, subject: Term, outer: Place): Term {
  const place = outer.declare(cell.subject!, subject);
  const tests = cell.tests.map(({ value: test, isCondition }): Term => {
    if (isCondition) return termOfExpr(test, place);
    const constants = constantsAmong([test], place);
    if (constants) return tested(subject, { negated: false, tests: constants }, place);
    if (test.kind === "bound") return comparison(test.operator, subject, termOfExpr(test.operand, place), place, test);
    const isSingle = (kind: number): boolean => kind > 0 && kind < kindBits.list;
    const other = termOfExpr(test, place);
    if (isSingle(place.terms.kindOf(other))) return comparison("=", subject, other, place, test);
    if (test.kind === "range" && !cell.negated) {
      const ends = [
        [test.fromIncluded ? ">=" : ">", test.from],
        [test.toIncluded ? "<=" : "<", test.to],
      ] as const;
      return junction(
        false,
        ends.map(([operator, end]) => comparison(operator, subject, termOfExpr(end, place), place, test)),
        place,
      );
    }
    const { location } = test;
    const passes = ([value, against]: Expr[]): Expr => ({
      kind: "in",
      value,
      tests: { negated: false, subject: undefined, tests: [{ value: against, isCondition: false }] },
      location,
    });
    return applied(test, [subject, other], place.with({ isCall: true }), passes, giving(BOOLEANS));
  });
  const any = junction(true, tests, place);
  return cell.negated ? tested(any, { negated: false, tests: [false] }, place) : any;
}
