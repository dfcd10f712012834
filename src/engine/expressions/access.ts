// Compiles paths and filters: everything that reaches into a value.

import { checkDepth, spend, spendOnList } from "../../feel/limits.ts";
import { Context } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import { notBoolean } from "../../feel/values/hints.ts";
import { type FeelNumber, isNumber } from "../../feel/values/number.ts";
import { indexAt, noSuchPosition } from "../../feel/values/position.ts";
import { properties } from "../../feel/values/properties.ts";
import { isList, kindBits, type List, type Value } from "../../feel/values/value.ts";
import { type Expr, type ExprOf, inferredType } from "../../resolve/index.ts";
import { type Compiled, computed, folded } from "./compiled.ts";
import { Field } from "./field.ts";
import { restart } from "./invariants.ts";
import { narrowingOf } from "./joins.ts";
import { deferred, gathering } from "./pending.ts";
import type { Code, Run } from "./run.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";

const NULL_LIST = new Fault("null-operand", "cannot filter or index null");

export function compileItemField(expr: ExprOf<"item field">, scope: Scope): Compiled {
  const { name, otherwise } = expr;
  const items = expr.items.map((item) => scope.readForField(item, name));
  const fields = items.map(() => new Field(expr, scope));
  const missing: Code = (run) => {
    // For another item that lacks the field this may be an error, so a loop must not keep the null.
    run.unreported++;
    return fields[0].missing(run, items[0](run), true);
  };
  const outer = otherwise ? scope.compile(otherwise).code : missing;
  return computed(items.reduceRight<Code>((next, item, index) => fieldOr(fields[index], item, next), outer));
}

/** A loop's `partial`, for code that keeps no hold of it. A copy at each turn would make the loop quadratic. */
export function borrowed(expr: Expr, scope: Scope): Compiled | undefined {
  return expr.kind === "local" && scope.slotOf(expr.local)?.isGrowing
    ? computed(scope.read(expr.local, true))
    : undefined;
}

function fieldOr(field: Field, item: Code, next: Code): Code {
  return (run) => {
    const value = field.of(run, item(run), true);
    return value === undefined ? next(run) : value;
  };
}

const isInItem = (expr: Expr): boolean =>
  expr.kind === "path"
    ? isInItem(expr.base)
    : expr.kind === "item field" &&
      expr.otherwise?.kind !== "node" &&
      (expr.name === "item" || expr.otherwise?.kind !== "local");

export function compilePath(expr: ExprOf<"path">, scope: Scope): Compiled {
  const { name } = expr;
  const base = scope.compile(expr.base);
  const { code } = base;
  const field = new Field(expr, scope);
  const isItem = isInItem(expr);
  const property = properties.get(name);

  /** Over a list, a path gives null for the items that lack the entry. Each context is judged as it is in a filter. */
  function project(run: Run, list: List, depth: number): List {
    spendOnList(list.length);
    checkDepth(depth);
    const result = new Array<Value>(list.length);
    let found = false;
    for (let index = 0; index < list.length; index++) {
      const item = list[index];
      let value = field.of(run, item, true);
      if (value === undefined) value = isList(item) ? project(run, item, depth + 1) : property?.(item);
      if (value === undefined && item instanceof Context) field.missing(run, item, true);
      found ||= value !== undefined;
      result[index] = value ?? null;
    }
    if (!found && list.length > 0) field.missing(run, list[0], true);
    return result;
  }

  return folded([base], (run) => {
    const holder = code(run);
    const entry = field.of(run, holder, isItem);
    if (entry !== undefined) return entry;
    if (isList(holder)) return project(run, holder, 0);
    const value = property?.(holder);
    return value !== undefined ? value : field.missing(run, holder, isItem);
  });
}

function itemAt(run: Run, list: List, position: FeelNumber, site: Site): Value {
  const index = indexAt(list, position);
  return index >= 0 ? list[index] : site.warn(run, () => noSuchPosition("missing-item", list.length, position));
}

/** A condition that gives a number picks the item at that position; any other keeps the items for which it is true. */
export function compileFilter(expr: ExprOf<"filter">, scope: Scope): Compiled {
  const { isPredicate } = expr;
  const site = scope.site(expr);
  const growing = borrowed(expr.base, scope);
  const base = growing ?? scope.compile(expr.base);
  const inner = scope.loopBody();
  const { loop } = inner;
  const slot = inner.declare(expr.item);
  const before = scope.frame.weight;
  const compiled = inner.compile(expr.condition);
  const weight = scope.frame.weight - before + 2;
  const { suspends } = scope.environment;
  const test = suspends ? deferred(compiled.code) : compiled.code;
  const source = base.code;
  const narrow = suspends || growing ? undefined : narrowingOf(expr, inner, slot);

  const code: Code = (run) => {
    const value = source(run);
    if (value === null) return site.fail(run, NULL_LIST);
    restart(run, loop);
    const list = !isList(value) ? [value] : narrow ? narrow(run, value) : value;
    if (list.length === 0) {
      const position = isPredicate || !(inferredType(expr.condition).kinds & kindBits.number) ? null : probe(run);
      // Not the list itself, which may be a loop's `partial` and grow.
      return isNumber(position) ? itemAt(run, list, position, site) : [];
    }
    const kept: Value[] = [];
    for (let index = 0; index < list.length; index++) {
      spend(weight);
      run.locals[slot] = list[index];
      const result = test(run);
      if (result === true) kept.push(list[index]);
      else if (result !== false && result !== null) {
        if (index === 0 && !isPredicate && isNumber(result)) return itemAt(run, list, result, site);
        const isKey = typeof result === "string" && value instanceof Context;
        const hint = isKey ? "read an entry with a dot, or with get value(context, key)" : undefined;
        return site.fail(run, notBoolean("a filter's condition", result, hint));
      }
    }
    spendOnList(kept.length);
    return kept;
  };

  /** With no item, only running the condition tells a position from a test. What it says of the absent item is dropped. */
  function probe(run: Run): Value {
    run.locals[slot] = null;
    return run.quietly(test);
  }

  const position = compiled.constant;
  if (isPredicate || !isNumber(position)) return computed(suspends ? gathering(code) : code);
  return folded([base], (run) => {
    const value = source(run);
    return value === null ? site.fail(run, NULL_LIST) : itemAt(run, isList(value) ? value : [value], position, site);
  });
}
