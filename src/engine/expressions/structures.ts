// Compiles lists and contexts.
import { Context, Shape } from "../../feel/values/context.ts";
import type { Value } from "../../feel/values/value.ts";
import type { ExprOf } from "../../resolve/index.ts";
import { type Compiled, computed, constant, evaluateAll, folded } from "./compiled.ts";
import { awaited, mayResume, started } from "./pending.ts";
import { type Code, Pending, type Suspension } from "./run.ts";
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
  if (suspends) return computed(suspendingContext(codes, slots, final ?? shape, scope.isResumable));

  return computed((run) => {
    const values = new Array<Value>(codes.length);
    for (let index = 0; index < codes.length; index++) {
      values[index] = codes[index](run);
      run.locals[slots[index]] = values[index];
    }
    return final ? final(run) : new Context(shape, values);
  });
}

const ENTRY: Suspension = { isCell: true };

/** An entry that waits for an agent holds up only what reads it. `result` is the context's own, or else its shape. */
function suspendingContext(codes: readonly Code[], slots: number[], result: Code | Shape, isSteady: boolean): Code {
  return (run) => {
    // All entries are cells or none is, since one that is not would run the whole context again at each answer.
    const isResumable = isSteady && mayResume(run);
    const values: (Value | Pending)[] = [];
    for (const [index, code] of codes.entries()) {
      values.push(started(run, code, ENTRY, isResumable));
      run.locals[slots[index]] = values[index];
    }
    const waiting = values.filter((value) => value instanceof Pending);
    if (!(result instanceof Shape))
      return isResumable && waiting.length > 0 ? awaited(run, started(run, result, {}, true)) : result(run);
    if (waiting.length === 0) return new Context(result, values as Value[]);
    const all = new Pending(waiting);
    return awaited(run, isResumable ? run.session.parts!.join(all) : all);
  };
}
