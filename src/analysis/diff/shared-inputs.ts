// The inputs of two models as one set of variables.
import type { CompiledModel } from "../../engine/model.ts";
import { anyType, defineType, type FeelType } from "../../feel/values/type.ts";
import { ANY_KIND } from "../../feel/values/value.ts";
import { signatureOf } from "../terms/signatures.ts";
import { coneOf, type Variable } from "../terms/term.ts";
import type { Translation } from "../terms/translation.ts";

/** A type that holds the values of both. */
function joinTypes(a: FeelType, b: FeelType, depth = 0): FeelType {
  if (signatureOf(a) === signatureOf(b)) return a;
  if (a.kinds === ANY_KIND || b.kinds === ANY_KIND) return anyType;
  if (!a.fields || !b.fields || depth > 3) return defineType(a.name, a.kinds | b.kinds);
  const fields = new Map(a.fields.map(({ name, type }) => [name, type]));
  for (const { name, type } of b.fields) fields.set(name, joinTypes(fields.get(name) ?? type, type, depth + 1));
  return defineType(a.name, a.kinds, { fields: [...fields].map(([name, type]) => ({ name, type })) });
}

export function sharedTypes(models: readonly CompiledModel[]): Map<string, FeelType> {
  const types = new Map<string, FeelType>();
  for (const { linked } of models) {
    for (const node of linked.graph.nodes) {
      if (node.kind !== "input" && !(node.kind === "decision" && !node.element.logic)) continue;
      const { type } = linked.input(node);
      types.set(node.name, joinTypes(types.get(node.name) ?? type, type));
    }
  }
  return types;
}

/** Applies what the models assume alike, and gives the variables that they convert in different ways. */
export function settleAssumptions(sides: readonly Translation[]): Set<Variable> {
  const disputed = new Set<Variable>();
  const read = sides.map((side) => coneOf([...side.reads.keys()].map((node) => side.termOf(node))));
  for (const [at, side] of sides.entries()) {
    const agreed = [...side.conversions.assumptions].filter(([variable, { kinds, whole, narrows }]) => {
      const other = sides[1 - at].conversions.assumptions.get(variable);
      const isSame = other
        ? other.kinds === kinds && other.whole === whole && other.narrows === narrows
        : !read[1 - at].has(variable);
      if (!isSame) disputed.add(variable);
      return isSame;
    });
    side.assume(agreed.map(([variable]) => variable));
  }
  return disputed;
}
