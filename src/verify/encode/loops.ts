// Encodes filters, loops and quantifiers by unrolling them over lists whose items are known.
import { Fault } from "../../feel/values/fault.ts";
import { kindBits } from "../../feel/values/value.ts";
import { allParts, type ExprOf, type Iterator, inferredType } from "../../resolve/index.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import { entryOf, itemAt, itemsOf, NOT_BOOLEAN, sequenceOf } from "./access.ts";
import { isNoBoolean } from "./conditions.ts";
import { type Encoder, type Locals, splitOrUnknown, withLocal } from "./encoder.ts";
import { failureOf } from "./encoding.ts";
import { constantOf, type Form, type Item, is, isConstant, listOf, type Symbolic, ternary } from "./symbolic.ts";

interface Turn {
  readonly when: Term;
  readonly locals: Locals;
}

/** Nested loops are unrolled for this many turns in all. */
const MAX_TURNS = 2000;
const NULL_OPERAND = new Fault("null-operand", "the list is null");

export function itemField(
  encoder: Encoder,
  expr: ExprOf<"item field">,
  locals: Locals,
  level: number,
): Symbolic | undefined {
  if (level === expr.items.length) return expr.otherwise && encoder.encode(expr.otherwise, locals);
  return splitOrUnknown(encoder, expr, locals, locals.get(expr.items[level])!, (form) =>
    form.kind === "opaque" ? undefined : (entryOf(form, expr.name) ?? itemField(encoder, expr, locals, level + 1)),
  );
}

export function filter(encoder: Encoder, expr: ExprOf<"filter">, locals: Locals, base: Form): Symbolic | undefined {
  const { encoding } = encoder;
  const { condition, item } = expr;
  if (isConstant(base, null)) return encoding.settle(NULL_OPERAND);
  const items = itemsOf(base);
  if (!items) return undefined;
  if (!expr.isPredicate && inferredType(condition).kinds & ~(kindBits.boolean | kindBits.null)) {
    const isFixed = allParts(condition).every(({ kind }) => kind === "literal" || kind === "negation");
    return isFixed ? itemAt(encoding, items, constantOf(encoder.encode(condition, locals))) : undefined;
  }
  return listOf(
    items.map(({ when, value }) => {
      const result = encoding.under(when, () => encoder.encode(condition, withLocal(locals, item, value)));
      encoding.mayFail("a filter whose condition is no boolean", t.and(when, isNoBoolean(result)));
      return { when: t.and(when, is(result, true)), value };
    }),
  );
}

/** The turns of nested loops, in order. Undefined where a list is not known item by item. */
function turnsOf(encoder: Encoder, iterators: readonly Iterator[], locals: Locals, when: Term): Turn[] | undefined {
  if (iterators.length === 0) return [{ when, locals }];
  const [{ local, domain, to }, ...inner] = iterators;
  const ends = encoder.encoding.capture(() =>
    (to ? [domain, to] : [domain]).map((part) => encoder.encode(part, locals)),
  );
  const [list, end] = ends.value;
  if (failureOf(ends) !== t.FALSE && when !== t.TRUE) return undefined;
  encoder.encoding.raise(ends, when);
  const lists = end
    ? [{ when: t.TRUE, items: sequenceOf(list, end) }]
    : list.map((each) => ({ when: each.when, items: isConstant(each.form, null) ? undefined : itemsOf(each.form) }));
  const all: Turn[] = [];
  for (const { when: isThis, items } of lists) {
    if (!items) return undefined;
    for (const item of items) {
      const own = turnsOf(encoder, inner, withLocal(locals, local, item.value), t.and(when, isThis, item.when));
      if (!own || all.push(...own) > MAX_TURNS) return undefined;
    }
  }
  return all;
}

export function loop(encoder: Encoder, expr: ExprOf<"for" | "some" | "every">, outer: Locals): Symbolic | undefined {
  const { encoding } = encoder;
  if (expr.kind === "for" && expr.partial) return undefined;
  const domains = encoding.capture(() => turnsOf(encoder, expr.iterators, outer, t.TRUE));
  const turns = domains.value;
  // A quantifier may end before it reaches an inner list that has an error.
  if (!turns || (expr.iterators.length > 1 && failureOf(domains) !== t.FALSE)) return undefined;
  encoding.raise(domains);
  const body = (when: Term, locals: Locals): Symbolic => encoding.under(when, () => encoder.encode(expr.body, locals));
  if (expr.kind === "for") return listOf(turns.map(({ when, locals }): Item => ({ when, value: body(when, locals) })));
  const decisive = expr.kind === "some";
  let [isSettled, isOpposite] = [t.FALSE, t.TRUE];
  for (const { when, locals } of turns) {
    const isTried = t.and(when, t.not(isSettled));
    const value = body(isTried, locals);
    encoding.report(NOT_BOOLEAN, t.and(isTried, isNoBoolean(value)));
    isSettled = t.or(isSettled, t.and(isTried, is(value, decisive)));
    isOpposite = t.and(isOpposite, t.implies(when, is(value, !decisive)), t.not(isSettled));
  }
  return decisive ? ternary(isSettled, isOpposite) : ternary(isOpposite, isSettled);
}
