// Turns resolved expressions into terms. Conditions on constants become choices; the rest is left to the engine's code.

import { didYouMean } from "../../diagnostics/index.ts";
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
  chain,
  comparison,
  constantsAmong,
  isTooDeep,
  junction,
  relatedTo,
  tested,
} from "./conditions.ts";
import { callOf, termOfFunction } from "./functions.ts";
import { arithmeticTraits, BOOLEANS, builtinTraits, giving, propertyTraits } from "./operators.ts";
import type { Place } from "./place.ts";
import { logicKey } from "./signatures.ts";
import { termOfTable } from "./table-logic.ts";
import { byLabel, nameTerm, type Operator, type Term } from "./term.ts";

const LISTS = orNull(kindBits.list);

export function termOfExpr(expr: Expr, place: Place): Term {
  const term = translate(expr, place);
  const { location, start, end } = expr;
  if (term.kind !== "constant" && start !== undefined)
    term.label ??= location.text?.slice(start, end).replace(/\s+/g, " ");
  return term;
}

function translate(expr: Expr, place: Place): Term {
  const { terms } = place;
  const of = (inner: Expr): Term => termOfExpr(inner, place);
  switch (expr.kind) {
    case "literal":
      return terms.constant(expr.value);
    case "local":
      return place.termOf(expr.local);
    case "node":
    case "binding":
      return place.names.read(expr);
    case "given":
      return place.names.read({ ...expr, kind: "node" });
    case "path":
      return fieldOf(of(expr.base), expr, place);
    case "comparison":
      return comparison(expr.operator, of(expr.left), of(expr.right), place, expr);
    case "between": {
      const [value, low, high] = [expr.value, expr.low, expr.high].map(of);
      const plain = applied(
        expr,
        [value, low, high],
        place,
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
            tested(value, { negated: false, tests }, place),
          )
        : plain;
    }
    case "in": {
      const isPlain = expr.tests.tests.every(({ isCondition }) => !isCondition);
      const tests = isPlain && constantsAmong(valuesOfTests(expr.tests), place);
      return tests ? tested(of(expr.value), { negated: false, tests }, place) : place.opaque(expr, giving(BOOLEANS));
    }
    case "and":
    case "or": {
      const operands = expr.operands.map(of);
      return isTooDeep(operands.map((each) => asCondition(each)[0]))
        ? place.opaque(expr, giving(BOOLEANS))
        : junction(expr.kind === "or", operands, place);
    }
    case "if": {
      if (!expr.isBoxed) return chain(expr, place) ?? place.opaque(expr);
      const [{ condition, then }] = expr.cases;
      const test = of(condition);
      const arm = (part: Expr, set: ValueSet) => ({ set, term: termOfExpr(part, place.when([test, set])) });
      return terms.choice(test, [arm(then, TRUE), arm(expr.otherwise, FALSE.or(NULL))], terms.null);
    }
    case "record":
      return terms.record(expr.keys, expr.items.map(of));
    case "context": {
      let inner = place;
      const entries = expr.entries.map((entry) => {
        const term = termOfExpr(entry.value, inner);
        if (expr.start === undefined) nameTerm(term, entry.name);
        inner = inner.declare(entry, term);
        return term;
      });
      const keys = expr.entries.map(({ name }) => name);
      return expr.result ? termOfExpr(expr.result, inner) : terms.record(keys, entries);
    }
    case "negation":
      return applied(expr, [of(expr.operand)], place, ([operand]) => ({ ...expr, operand }), arithmeticTraits("-"));
    case "arithmetic": {
      const args = [of(expr.left), of(expr.right)];
      // A product is the same either way round.
      if (expr.operator === "*") args.sort(byLabel);
      return applied(expr, args, place, ([left, right]) => ({ ...expr, left, right }), arithmeticTraits(expr.operator));
    }
    case "list":
      return applied(expr, expr.items.map(of), place, (items) => ({ ...expr, items }), giving(LISTS));
    case "builtin call":
      return builtinCall(expr, place);
    case "call":
      return expr.callee.kind === "builtin"
        ? place.opaque(expr)
        : callOf(of(expr.callee), expr.args.map(of), expr.names, place, expr);
    case "function":
      return termOfFunction(expr, place);
    case "for":
    case "some":
    case "every": {
      const whole = place.opaque(expr, giving(expr.kind === "for" ? LISTS : BOOLEANS));
      const [{ local, domain }] = expr.iterators;
      of(domain);
      // The body of a boxed loop may hold tables, which are checked on their own.
      if (expr.start !== undefined || place.isCall || terms.comparing || (expr.kind === "for" && expr.partial))
        return whole;
      const item = terms.variable("parameter", local.name, anyType, `${whole.id}`);
      termOfExpr(expr.body, place.with({ owner: whole }).declare(local, item));
      return whole;
    }
    case "filter":
      of(expr.base);
      return place.opaque(expr);
    case "typed":
      return place.typed(of(expr.value), expr.check, expr);
    case "table":
      return termOfTable(expr, place);
    case "agent":
      return termOfAgent(expr, place);
    default:
      return place.opaque(expr, expr.kind === "instance of" ? giving(BOOLEANS) : undefined);
  }
}

/** The engine's code for one node, with terms in place of its parts. */
export function applied(
  at: Origin,
  args: readonly Term[],
  place: Place,
  rebuild: (holes: Expr[]) => Expr,
  traits?: Partial<Operator>,
): Term {
  const { operators } = place.translation;
  const holes = args.map((_, position): Local => ({ name: `#${position}` }));
  const expr = rebuild(holes.map((local) => ({ kind: "local", local, location: at.location })));
  const key = `${logicKey(expr, place.node.unit, () => undefined)} ${traits?.whole}`;
  let operator = operators.get(key);
  if (!operator) {
    operator = { ...place.capture(expr, holes).operator, ...traits };
    if (operator.pure) operators.set(key, operator);
  }
  reportMismatch(operator, args, place, at);
  return place.terms.operation(operator, args);
}

/** Where each argument is of one known kind, trying one value of each shows whether they can ever fit. */
function reportMismatch(operator: Operator, args: readonly Term[], place: Place, at: Origin): void {
  if (place.isCall || !operator.pure || place.terms.comparing) return;
  const kinds = args.map((arg) => place.terms.kindOf(arg));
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
  place.report({ ...fault, message: isConstant ? fault.message : `this cannot be computed from ${given}` }, at);
}

function fieldOf(base: Term, node: ExprOf<"path">, place: Place): Term {
  const { terms } = place;
  const { name } = node;
  return terms.map(base, `.${name}`, (leaf) => {
    const entry = leaf.kind === "operation" ? (leaf.operator.keys?.indexOf(name) ?? -1) : -1;
    if (leaf.kind === "operation" && entry >= 0) return leaf.args[entry];
    const known =
      leaf.kind === "variable"
        ? leaf.type.fields?.map((field) => field.name)
        : leaf.kind === "operation"
          ? leaf.operator.keys
          : undefined;
    if (known && !known.includes(name) && leaf === base) {
      const message = `${quote(leaf.label ?? "the context")} has no entry ${quote(name)}`;
      place.report({ code: "unknown-name", message, hint: didYouMean(name, known) }, node);
    }
    if (leaf.kind === "variable" && leaf.type.kinds & kindBits.context && !(leaf.likely & kindBits.list)) {
      if (!(properties.has(name) && leaf.likely & TEMPORAL_KINDS)) return terms.fieldOf(leaf, name);
    }
    const isTemporal = terms.possible(leaf).and(NOT_NULL).isWithin(ValueSet.ofKinds(TEMPORAL_KINDS));
    return applied(
      node,
      [leaf],
      place.with({ isCall: true }),
      ([hole]) => ({ ...node, base: hole }),
      isTemporal ? propertyTraits(name) : {},
    );
  });
}

function builtinCall(expr: ExprOf<"builtin call">, place: Place): Term {
  const { terms } = place;
  const [{ name }] = expr.signatures;
  const args = expr.args.map((arg) => termOfExpr(arg, place));
  const traits = builtinTraits(name, inferredType(expr).kinds, args.length);
  const plain = applied(expr, args, place, (holes) => ({ ...expr, args: holes }), traits);
  if (name !== "not") return plain;
  const arms = [
    { set: TRUE, term: terms.constant(false) },
    { set: FALSE, term: terms.constant(true) },
    { set: NULL, term: terms.null },
  ];
  return terms.choice(args[0], arms, plain);
}
