// Compiles lists and contexts.
import { Context, Shape } from "../../feel/values/context.ts";
import type { Value } from "../../feel/values/value.ts";
import type { ExprOf } from "../../resolve/index.ts";
import { type Compiled, computed, constant, evaluateAll, folded } from "./compiled.ts";
import { attempt } from "./pending.ts";
import { Pending } from "./run.ts";
import type { Scope } from "./scope.ts";

export function compileList(items: readonly Compiled[], scope: Scope): Compiled {
  const codes = scope.operands(items);
  const list = folded(items, (run) => evaluateAll(codes, run));
  if (list.constant === undefined) scope.frame.weight += 32 + 8 * items.length;
  return list;
}

/** A context of values that do not see each other, such as a table's outputs or a relation's row. */
export function compileRecord(shape: Shape, items: readonly Compiled[], scope: Scope): Compiled {
  const codes = scope.operands(items);
  scope.frame.weight += 64 + 8 * items.length;
  return folded(items, (run) => new Context(shape, evaluateAll(codes, run)));
}

export function compileContext({ entries, result }: ExprOf<"context">, scope: Scope): Compiled {
  const slots: number[] = [];
  const items = entries.map((entry) => {
    const item = scope.compile(entry.value);
    slots.push(scope.declare(entry));
    return item;
  });
  const codes = items.map(({ code }) => code);
  const shape = new Shape(entries.map(({ name }) => name));
  const { suspends } = scope.environment;
  const final = result && scope.compile(result).code;
  if (!final && items.every((item) => item.constant !== undefined)) {
    return constant(
      new Context(
        shape,
        items.map((item) => item.constant!),
      ),
    );
  }
  scope.frame.weight += 64 + 8 * items.length;

  return computed((run) => {
    const values = new Array<Value | Pending>(codes.length);
    for (let index = 0; index < codes.length; index++) {
      // An entry that waits holds up only what reads it.
      const value = suspends ? attempt(codes[index], run) : codes[index](run);
      run.locals[slots[index]] = value;
      values[index] = value;
    }
    if (final) return final(run);
    if (suspends && values.some((value) => value instanceof Pending))
      throw new Pending(values.filter((value) => value instanceof Pending));
    return new Context(shape, values as Value[]);
  });
}
