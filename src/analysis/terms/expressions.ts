// Turns resolved expressions into terms. Conditions on constants become choices; the rest is left to the engine's code.

import { didYouMean, misspellingOf } from "../../diagnostics/index.ts";
import { Context } from "../../feel/values/context.ts";
import type { Fault } from "../../feel/values/fault.ts";
import { quote } from "../../feel/values/print.ts";
import { properties } from "../../feel/values/properties.ts";
import { Range } from "../../feel/values/range.ts";
import { anyType } from "../../feel/values/type.ts";
import { kindBits, TEMPORAL_KINDS, type Value } from "../../feel/values/value.ts";
import {
  type Expr,
  type ExprOf,
  inferredType,
  type Local,
  type Origin,
  pointsAndRanges,
  testedForNullBy,
  valuesOfTests,
} from "../../resolve/index.ts";
import { usualOf } from "../sets/samples.ts";
import {
  FALSE,
  familiesOf,
  familyKey,
  hasOrder,
  NOT_NULL,
  NULL,
  nameOfKind,
  orNull,
  TIME_KINDS,
  TRUE,
  ValueSet,
} from "../sets/value-set.ts";
import { termOfAgent } from "./agents.ts";
import {
  asCondition,
  builtinTest,
  chain,
  comparison,
  constantsAmong,
  isTooDeep,
  junction,
  nullTest,
  relatedTo,
  tested,
} from "./conditions.ts";
import { callOf, termOfFunction } from "./functions.ts";
import { testsForNull } from "./names.ts";
import { arithmeticTraits, BOOLEANS, builtinTraits, giving, propertyTraits } from "./operators.ts";
import type { Scope } from "./scope.ts";
import { logicKey } from "./signatures.ts";
import { termOfTable } from "./table-logic.ts";
import { byLabel, nameTerm, type Operator, type Term } from "./term.ts";

const LISTS = orNull(kindBits.list);

export function termOfExpr(expr: Expr, scope: Scope): Term {
  const term = translate(expr, scope);
  const { location, start, end } = expr;
  if (term.kind !== "constant" && start !== undefined)
    term.label ??= location.text?.slice(start, end).replace(/\s+/g, " ");
  return term;
}

function translate(expr: Expr, scope: Scope): Term {
  const { terms } = scope;
  const of = (inner: Expr): Term => termOfExpr(inner, scope);
  switch (expr.kind) {
    case "literal":
      return terms.constant(expr.value);
    case "local":
      return scope.termOf(expr.local);
    case "node":
    case "binding":
    case "given":
      return scope.read(expr);
    case "path":
      return fieldOf(of(expr.base), expr, scope);
    case "comparison": {
      const operand = testedForNullBy(expr);
      return operand
        ? nullTest(expr, operand, scope)
        : comparison(expr.operator, of(expr.left), of(expr.right), scope, expr);
    }
    case "between": {
      const [value, low, high] = [expr.value, expr.low, expr.high].map(of);
      const plain = applied(
        expr,
        [value, low, high],
        scope,
        ([a, b, c]) => ({ ...expr, value: a, low: b, high: c }),
        giving(BOOLEANS),
      );
      if (
        low.kind !== "constant" ||
        high.kind !== "constant" ||
        !hasOrder(low.value) ||
        familyKey(low.value) !== familyKey(high.value)
      )
        return plain;
      const tests = pointsAndRanges([new Range(low.value, high.value, true, true)], (range) => range);
      return tests
        ? terms.choice(
            value,
            [{ set: relatedTo(low.value), term: plain }],
            tested(value, { negated: false, tests }, scope),
          )
        : plain;
    }
    case "in": {
      const isPlain = expr.tests.tests.every(({ isCondition }) => !isCondition);
      const tests = isPlain && constantsAmong(valuesOfTests(expr.tests), scope);
      return tests ? tested(of(expr.value), { negated: false, tests }, scope) : scope.opaque(expr, giving(BOOLEANS));
    }
    case "and":
    case "or": {
      const operands = expr.operands.map(of);
      return isTooDeep(operands.map((each) => asCondition(each)[0]))
        ? scope.opaque(expr, giving(BOOLEANS))
        : junction(expr.kind === "or", operands, scope);
    }
    case "if": {
      if (!expr.isBoxed) return chain(expr, scope) ?? scope.opaque(expr);
      const [{ condition, then }] = expr.cases;
      const test = of(condition);
      const arm = (part: Expr, set: ValueSet) => ({ set, term: termOfExpr(part, scope.when([test, set])) });
      return terms.choice(test, [arm(then, TRUE), arm(expr.otherwise, FALSE.or(NULL))], scope.fault("type-mismatch"));
    }
    case "record":
      return terms.record(expr.keys, expr.items.map(of));
    case "context": {
      let inner = scope;
      const entries = expr.entries.map((entry) => {
        const term = termOfExpr(entry.value, inner);
        if (expr.start === undefined) nameTerm(term, entry.name);
        inner = inner.declare(entry, term);
        return term;
      });
      const keys = expr.entries.map(({ name }) => name);
      return expr.result ? terms.strict(entries, termOfExpr(expr.result, inner)) : terms.record(keys, entries);
    }
    case "negation":
      return applied(expr, [of(expr.operand)], scope, ([operand]) => ({ ...expr, operand }), arithmeticTraits("-"));
    case "arithmetic": {
      const args = [of(expr.left), of(expr.right)];
      // A product is the same either way round.
      if (expr.operator === "*") args.sort(byLabel);
      return applied(expr, args, scope, ([left, right]) => ({ ...expr, left, right }), arithmeticTraits(expr.operator));
    }
    case "list":
      return applied(expr, expr.items.map(of), scope, (items) => ({ ...expr, items }), {
        ...giving(LISTS),
        isTotal: () => true,
      });
    case "builtin call":
      return builtinCall(expr, scope);
    case "call": {
      if (expr.callee.kind === "builtin") return scope.opaque(expr);
      const [callee, ...args] = [expr.callee, ...expr.args].map(of);
      for (const [at, arg] of expr.args.entries()) scope.noteChecked(arg, args[at]);
      return callOf(callee, args, expr.names, scope, expr);
    }
    case "function":
      return termOfFunction(expr, scope);
    case "for":
    case "some":
    case "every": {
      const whole = scope.opaque(expr, giving(expr.kind === "for" ? LISTS : BOOLEANS));
      const [{ local, domain }] = expr.iterators;
      of(domain);
      // The body of a boxed loop may hold tables, which are checked on their own.
      if (expr.start !== undefined || scope.isCall || terms.comparing || (expr.kind === "for" && expr.partial))
        return whole;
      const item = terms.variable("parameter", local.name, anyType, `${whole.id}`);
      termOfExpr(expr.body, scope.with({ owner: whole }).declare(local, item));
      return whole;
    }
    case "filter":
      of(expr.base);
      return scope.opaque(expr);
    case "typed": {
      const value = of(expr.value);
      scope.noteChecked(expr.value, value);
      return scope.typed(value, expr.check, expr);
    }
    case "table":
      return termOfTable(expr, scope);
    case "agent":
      return termOfAgent(expr, scope);
    default:
      return scope.opaque(expr, expr.kind === "instance of" ? giving(BOOLEANS) : undefined);
  }
}

/** The engine's code for one node, with terms in place of its parts. */
export function applied(
  at: Origin,
  args: readonly Term[],
  scope: Scope,
  rebuild: (holes: Expr[]) => Expr,
  traits?: Partial<Operator>,
): Term {
  const { operators } = scope.translation;
  const holes = args.map((_, position): Local => ({ name: `#${position}` }));
  const expr = rebuild(holes.map((local) => ({ kind: "local", local, location: at.location })));
  const key = `${logicKey(expr, scope.node.unit, () => undefined)} ${traits?.whole} ${scope.errorKey}`;
  let operator = operators.get(key);
  if (!operator) {
    operator = { ...scope.capture(expr, holes).operator, ...traits };
    if (operator.pure && expr.kind !== "call") operators.set(key, operator);
  }
  reportMismatch(operator, args, scope, at);
  return scope.terms.operation(operator, args);
}

/** Where each argument is of one known kind, trying one value of each shows whether they can ever fit. */
function reportMismatch(operator: Operator, args: readonly Term[], scope: Scope, at: Origin): void {
  if (scope.isCall || !operator.pure || scope.terms.comparing || args.includes(scope.terms.failed)) return;
  const kinds = args.map((arg) => scope.terms.kindOf(arg));
  const unclear = kindBits.list | kindBits.context | TIME_KINDS;
  const values = args.map((arg, at) =>
    arg.kind === "constant" ? arg.value : kinds[at] & ~unclear ? usualOf(familiesOf(kinds[at])[0]) : undefined,
  );
  if (values.includes(undefined)) return;
  const faults: Fault[] = [];
  operator.apply(values as Value[], faults);
  const fault = faults.find(({ code }) => code === "type-mismatch");
  if (!fault) return;
  const given = kinds.map((kind) => (kind ? `a ${nameOfKind(kind)}` : "null")).join(" and ");
  const isConstant = args.every((arg) => arg.kind === "constant");
  scope.report({ ...fault, message: isConstant ? fault.message : `this cannot be computed from ${given}` }, at);
}

/** Whether a value is a context that lacks an entry, and has none that seems to be meant for it. */
const lacking = (name: string): Operator => ({
  key: `lacks ${name}`,
  pure: true,
  apply: ([holder]) =>
    holder instanceof Context &&
    !holder.shape.keys.slice(0, holder.shape.given).includes(name) &&
    misspellingOf(name, holder.shape.undeclared) === undefined,
  isTotal: () => true,
  range: () => BOOLEANS,
});

function fieldOf(base: Term, node: ExprOf<"path">, scope: Scope): Term {
  const { terms } = scope;
  const { name } = node;
  const isTested = testsForNull(scope.decision, node);
  const missing = node.isLoose ? terms.null : scope.fault("missing-entry");
  return terms.map(base, `.${name} ${isTested} ${node.isLoose} ${scope.errorKey}`, (leaf) => {
    const entry = leaf.kind === "operation" ? (leaf.operator.keys?.indexOf(name) ?? -1) : -1;
    if (leaf.kind === "operation" && entry >= 0) return terms.strict(leaf.args, leaf.args[entry]);
    const known =
      leaf.kind === "variable"
        ? leaf.type.fields?.map((field) => field.name)
        : leaf.kind === "operation"
          ? leaf.operator.keys
          : undefined;
    if (known && !known.includes(name) && leaf === base) {
      const message = `${quote(leaf.label ?? "the context")} has no entry ${quote(name)}`;
      scope.report({ code: "unknown-name", message, hint: didYouMean(name, known) }, node);
    }
    if (leaf.kind === "variable" && leaf.type.kinds & kindBits.context && !(leaf.likely & kindBits.list)) {
      if (!(properties.has(name) && leaf.likely & TEMPORAL_KINDS)) {
        const field = terms.fieldOf(leaf, name);
        const isOptional =
          isTested || missing === terms.null || leaf.type.fields?.find((each) => each.name === name)?.optional;
        if (!isOptional || !terms.mayFail(field)) return field;
        const holders = orNull(kindBits.context | kindBits.list | (properties.has(name) ? TEMPORAL_KINDS : 0));
        return terms.guarded([[leaf, holders]], terms.recovered(field), missing);
      }
    }
    const isTemporal = terms.possible(leaf).and(NOT_NULL).isWithin(ValueSet.ofKinds(TEMPORAL_KINDS));
    const entryOf = applied(
      node,
      [leaf],
      scope.with({ isCall: true }),
      ([hole]) => ({ ...node, base: hole }),
      isTemporal ? propertyTraits(name) : {},
    );
    const mayLack = isTested && terms.possible(leaf).kinds & kindBits.context;
    return mayLack ? terms.guarded([[terms.operation(lacking(name), [leaf]), TRUE]], terms.null, entryOf) : entryOf;
  });
}

function builtinCall(expr: ExprOf<"builtin call">, scope: Scope): Term {
  const { terms } = scope;
  const [{ name, test, isTotal }] = expr.signatures;
  const args = expr.args.map((arg) => termOfExpr(arg, scope));
  const traits = builtinTraits(name, inferredType(expr).kinds, args.length);
  const plain = applied(expr, args, scope, (holes) => ({ ...expr, args: holes }), {
    ...traits,
    ...(isTotal && { isTotal: () => true }),
  });
  if (test) return builtinTest(test, args, plain, scope) ?? plain;
  if (name !== "not") return plain;
  const arms = [
    { set: TRUE, term: terms.constant(false) },
    { set: FALSE, term: terms.constant(true) },
    { set: NULL, term: terms.null },
  ];
  return terms.choice(args[0], arms, plain);
}
