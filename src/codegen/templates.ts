// Groups the formulas of a column that differ only in their numbers, such as `4.9 + 0.8 * Weight` in each row of a
// tariff. One piece of code then serves them all, and reads the numbers from arrays.
import { builtinTypes } from "../feel/values/type.ts";
import type { Expr, Local } from "../resolve/index.ts";

export interface Template {
  /** The formula, with a local in place of each number. */
  readonly expr: Expr;
  /** For each of those locals, its number in each cell of the group. */
  readonly numbers: ReadonlyMap<Local, Map<number, number>>;
  readonly cells: number[];
}

/** The expression with a local for each number that it computes with, and a key that is equal for those alike. */
function generalised(expr: Expr, idOf: (thing: unknown) => number, holes: [Local, number][]): [Expr, string] {
  const of = (part: Expr): [Expr, string] => generalised(part, idOf, holes);
  switch (expr.kind) {
    case "literal": {
      if (typeof expr.value !== "number") return [expr, `${idOf(expr.value)}`];
      const local = { name: "", type: builtinTypes.get("number") };
      holes.push([local, expr.value]);
      return [{ kind: "local", local, location: expr.location }, "#"];
    }
    case "node":
      return [expr, `${idOf(expr.node)}`];
    case "local":
      return [expr, `${idOf(expr.local)}`];
    case "path":
      if (expr.isLoose || !["node", "local", "path"].includes(expr.base.kind)) break;
      return [expr, `${of(expr.base)[1]}.${idOf(expr.name)}`];
    case "typed": {
      const [[value, key], { type, conversion }] = [of(expr.value), expr.check];
      return [{ ...expr, value }, `(${key}: ${idOf(type)} ${idOf(conversion)})`];
    }
    case "arithmetic": {
      const [[left, leftKey], [right, rightKey]] = [of(expr.left), of(expr.right)];
      return [{ ...expr, left, right }, `(${leftKey} ${expr.operator} ${rightKey})`];
    }
    case "builtin call": {
      const parts = expr.args.map(of);
      const key = `[${expr.signatures.map(idOf)}](${parts.map(([, own]) => own)})`;
      return [{ ...expr, args: parts.map(([arg]) => arg) }, key];
    }
  }
  return [expr, `${idOf(expr)}`];
}

/** `formulas` are by cell. One that is like no other keeps its numbers. */
export function templatesOf(formulas: ReadonlyMap<number, Expr>): Template[] {
  const ids = new Map<unknown, number>();
  const idOf = (thing: unknown): number => ids.get(thing) ?? ids.set(thing, ids.size).size - 1;
  const templates = new Map<string, Template>();
  for (const [cell, formula] of formulas) {
    const holes: [Local, number][] = [];
    const [expr, key] = generalised(formula, idOf, holes);
    if (!templates.has(key))
      templates.set(key, { expr, numbers: new Map(holes.map(([local]) => [local, new Map()])), cells: [] });
    const { numbers, cells } = templates.get(key)!;
    cells.push(cell);
    for (const [at, byCell] of [...numbers.values()].entries()) byCell.set(cell, holes[at][1]);
  }
  return Array.from(templates.values(), (template) =>
    template.cells.length > 1 ? template : { ...template, expr: formulas.get(template.cells[0])!, numbers: new Map() },
  );
}
