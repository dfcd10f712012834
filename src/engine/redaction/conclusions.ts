// The texts that a model can give of its own accord. A value among them is a rule's conclusion, and no copy of an input.
import { toHost } from "../../feel/host/write.ts";
import { Context } from "../../feel/values/context.ts";
import type { FeelType } from "../../feel/values/type.ts";
import { isList, type Value } from "../../feel/values/value.ts";
import { type Expr, partsOf, type ResolvedModel } from "../../resolve/index.ts";

const known = new WeakMap<ResolvedModel, ReadonlySet<string>>();

/** What a value is only tested against, such as the key of a look-up table, is no conclusion. */
const tests: ReadonlySet<Expr["kind"]> = new Set(["comparison", "between", "in"]);

export function conclusionsOf(model: ResolvedModel): ReadonlySet<string> {
  if (known.has(model)) return known.get(model)!;
  const values = new Set<Value>();
  const types = new Set<FeelType>(model.nodes.map(({ type }) => type));
  const answers = new Set<FeelType>();
  const open = model.nodes.flatMap(({ logic }) => logic ?? []);
  for (const expr of open) {
    if (expr.kind === "literal") values.add(expr.value);
    else if (expr.kind === "record") values.add(expr.keys);
    else if (expr.kind === "context") values.add(expr.entries.map(({ name }) => name));
    else if (expr.kind === "agent") for (const type of expr.types) answers.add(type);
    else if (expr.kind === "table")
      for (const { name, cells } of expr.outputs) values.add([name, ...cells.map((cell) => cell ?? null)]);
    const parts = expr.kind === "table" ? partsOf({ ...expr, inputs: [] }) : tests.has(expr.kind) ? [] : partsOf(expr);
    for (const part of parts) open.push(part);
  }
  for (const all of [types, answers]) {
    for (const { item, fields = [], constraints } of all) {
      for (const inner of [...(item ? [item] : []), ...fields.map(({ type }) => type)]) all.add(inner);
      values.add(fields.map(({ name }) => name));
      if (all === answers) for (const constraint of constraints) values.add(constraint.values ?? null);
    }
  }
  const texts = new Set<string>();
  for (const value of values) {
    if (isList(value)) for (const item of value) values.add(item);
    else if (value instanceof Context) values.add(value.shape.keys).add(value.values);
    else if (typeof value !== "number") texts.add(String(toHost(value)));
  }
  known.set(model, texts);
  return texts;
}
