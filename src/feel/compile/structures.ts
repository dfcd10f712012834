// Compiles lists and contexts.
import { Context, Shape } from "../values/context.ts";
import { Fault } from "../values/fault.ts";
import { quote } from "../values/print.ts";
import type { Value } from "../values/value.ts";
import { attempt, Pending } from "./pending.ts";
import type { Code, Run } from "./run.ts";
import { type Compiled, computed, constant, folded, type Part, type Scope } from "./scope.ts";
import type { Site } from "./site.ts";

export function evaluateAll(codes: readonly Code[], run: Run): Value[] {
  const values = new Array<Value>(codes.length);
  for (let index = 0; index < codes.length; index++) values[index] = codes[index](run);
  return values;
}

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

export interface EntryPart {
  key: string;
  value: Part;
  site: Site;
}

/** Each entry sees those before it. With a `result`, that is the value, and the entries only serve it. */
export function compileContext(entries: readonly EntryPart[], outer: Scope, result?: Part): Compiled {
  const keys = new Set<string>();
  const repeated = entries.find(({ key }) => keys.size === keys.add(key).size);
  if (repeated)
    return outer.broken(new Fault("duplicate-name", `the key ${quote(repeated.key)} is given twice`), repeated.site);

  const scope = outer.inner();
  const slots: number[] = [];
  const items = entries.map(({ key, value }) => {
    const item = value(scope, key);
    slots.push(scope.declare(key).slot);
    return item;
  });
  const codes = items.map(({ code }) => code);
  const shape = new Shape([...keys]);
  const { suspends } = scope.environment;
  const final = result?.(scope).code;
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
