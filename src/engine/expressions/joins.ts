// A filter such as `customers[id = order.customer]` that runs again and again over one list finds its items by an index.
import { spend, spendOnList } from "../../feel/limits.ts";
import { Context } from "../../feel/values/context.ts";
import { indexOfList, SHORTEST_INDEXED } from "../../feel/values/list-index.ts";
import type { List, Value } from "../../feel/values/value.ts";
import { allParts, type Expr, type ExprOf } from "../../resolve/index.ts";
import type { Code, Run } from "./run.ts";
import type { Scope } from "./scope.ts";

/** Leaves out items for which a filter's condition is false, and has no fault. */
export type Narrowing = (run: Run, list: List) => List;

const keyKinds: ReadonlySet<Expr["kind"]> = new Set([
  "literal",
  "item field",
  "local",
  "node",
  "given",
  "binding",
  "path",
  "arithmetic",
]);
const RUNS_BEFORE_COLUMN = 4;

const isItem = (expr: Expr): boolean => expr.kind === "item field" && expr.name === "item";

function fieldOf(expr: Expr): string | undefined {
  if (expr.kind === "path") return isItem(expr.base) ? expr.name : undefined;
  return expr.kind === "item field" && !isItem(expr) ? expr.name : undefined;
}

/** The names that a key reads, where it is simple and does not read `item`. */
function namesOf(key: Expr): string[] | undefined {
  const parts = allParts(key);
  if (parts.some((part) => isItem(part) || !keyKinds.has(part.kind))) return undefined;
  return parts.flatMap((part) => (part.kind === "item field" ? part.name : []));
}

/** Each item's field, where every item has it, and none has an entry that would hide one of the names. */
function columnOf(list: List, field: string, names: readonly string[]): List | undefined {
  spendOnList(list.length);
  spend(4 * list.length * names.length);
  const column: Value[] = [];
  for (const item of list) {
    if (!(item instanceof Context)) return undefined;
    const { shape, values } = item;
    const index = shape.indexOf(field);
    if (index < 0 || index >= shape.given || names.some((name) => shape.indexOf(name) >= 0)) return undefined;
    column.push(values[index]);
  }
  return column;
}

/** The equality that a filter's condition is, or starts with. */
export function joinedBy({ condition }: ExprOf<"filter">): ExprOf<"comparison"> | undefined {
  const test = condition.kind === "and" ? condition.operands[0] : condition;
  return test.kind === "comparison" && test.operator === "=" ? test : undefined;
}

/** For a condition that is, or starts with, a test that a field equals something from outside the item. */
export function narrowingOf(filter: ExprOf<"filter">, scope: Scope, slot: number): Narrowing | undefined {
  const test = joinedBy(filter);
  if (!test) return undefined;
  // Of two bare names, only the items can tell which is the field.
  const readings = [
    [test.left, test.right],
    [test.right, test.left],
  ].flatMap(([side, key]) => {
    const [field, names] = [fieldOf(side), namesOf(key)];
    return field !== undefined && names ? { field, names: [...names, "item"], key: scope.compile(key).code } : [];
  });
  if (readings.length === 0) return undefined;
  const seen = new WeakMap<List, { runs: number; column?: List; key?: Code }>();

  return (run, list) => {
    if (list.length < SHORTEST_INDEXED) return list;
    if (!seen.has(list)) seen.set(list, { runs: 0 });
    const known = seen.get(list)!;
    if (++known.runs === RUNS_BEFORE_COLUMN) {
      for (const { field, names, key } of readings) {
        if (!known.column) Object.assign(known, { column: columnOf(list, field, names), key });
      }
    }
    const index = known.column && indexOfList(known.column);
    if (!index) return list;
    run.locals[slot] = list[0];
    // A fault gives null, and the filter itself reports it.
    const key = run.quietly(known.key!);
    return key !== null && index.isComparable(key) ? index.positionsOf(key).map((at) => list[at - 1]) : list;
  };
}
