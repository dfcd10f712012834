// Resolves the forms that declare names. FEEL and DMN's boxes both have them, and differ only in how they give the parts.
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import type { Value } from "../feel/values/value.ts";
import type { Scope } from "./scope.ts";
import type { Expr, Iterator, Origin, Parameter } from "./tree.ts";
import { operand } from "./type-checks.ts";

/** A part that is yet to be resolved. `self` names the context entry that it is the value of. */
export type Part = (scope: Scope, self?: string) => Expr;

export const literal = (value: Value, at: Origin): Expr => ({ kind: "literal", value, ...at });

/** The first item whose name an earlier one has. */
export function firstRepeated<Item extends { name: string }>(items: readonly Item[]): Item | undefined {
  const names = new Set<string>();
  for (const item of items) {
    if (names.has(item.name)) return item;
    names.add(item.name);
  }
  return undefined;
}

export function resolveContext(
  parts: readonly { name: string; value: Part; at: Origin }[],
  result: Part | undefined,
  outer: Scope,
  at: Origin,
): Expr {
  const repeated = firstRepeated(parts);
  if (repeated)
    return outer.error(new Fault("duplicate-name", `the key ${quote(repeated.name)} is given twice`), repeated.at);
  const scope = outer.inner();
  const entries = parts.map(({ name, value }) => scope.declare({ name, value: value(scope, name) }));
  return { kind: "context", entries, result: result?.(scope), ...at };
}

export function resolveFunction(
  parameters: readonly Parameter[],
  body: Part,
  outer: Scope,
  at: Origin,
  name?: string,
): Expr {
  const repeated = firstRepeated(parameters);
  if (repeated)
    return outer.error(new Fault("duplicate-name", `the parameter ${quote(repeated.name)} is given twice`), at);
  const scope = outer.inner();
  const self = name === undefined ? undefined : scope.declare({ name });
  for (const parameter of parameters) scope.declare(parameter);
  return { kind: "function", parameters, self, body: body(scope), ...at };
}

export function foreignFunction(kind: string): Fault {
  const hint = "write it in FEEL, or supply it in `functions`";
  return new Fault("unsupported-logic", `Ruling does not run ${kind} functions`, hint);
}

export function resolveFilter(list: Expr, condition: Part, isPredicate: boolean, outer: Scope, at: Origin): Expr {
  const base = operand("list", list, outer);
  const scope = outer.inner();
  const item = scope.declare({ name: "item", domain: base });
  scope.item = item;
  return { kind: "filter", base, item, condition: condition(scope), isPredicate, ...at };
}

export interface LoopParts {
  kind: "for" | "some" | "every";
  iterators: readonly { name: string; domain: Part; to?: Part; at: Origin }[];
  body: Part;
  isBoxed: boolean;
}

/** Each iterator sees those before it. */
export function resolveLoop(
  { kind, iterators: parts, body: part, isBoxed }: LoopParts,
  outer: Scope,
  at: Origin,
): Expr {
  let scope = outer;
  const iterators = parts.map((each): Iterator => {
    const [from, to] = [each.domain(scope), each.to?.(scope)];
    const domain = to ? from : operand("list", from, scope);
    scope = scope.inner();
    return { local: scope.declare({ name: each.name, domain }), domain, to, ...each.at };
  });
  if (kind !== "for") return { kind, iterators, body: operand(kind, part(scope), scope), isBoxed, ...at };
  const partial = scope.declare({ name: "partial" });
  const body = part(scope);
  return { kind, iterators, body, partial: scope.read.has(partial) ? partial : undefined, ...at };
}
