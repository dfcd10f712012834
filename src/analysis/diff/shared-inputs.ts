// The inputs of two models as one set of variables.

import type { CompiledModel } from "../../engine/index.ts";
import { anyType, defineType, type FeelType } from "../../feel/values/type.ts";
import { ANY_KIND, kindBits, TEMPORAL_KINDS } from "../../feel/values/value.ts";
import { enforcedType, isGiven } from "../../resolve/index.ts";
import { areAlike } from "../terms/assumptions.ts";
import { signatureOf } from "../terms/signatures.ts";
import { coneOf, pathOf, type Variable } from "../terms/term.ts";
import { type Translation, translateAll } from "../terms/translation.ts";

/** A type that holds the values of both. */
function joinTypes(a: FeelType, b: FeelType, depth = 0): FeelType {
  if (signatureOf(a) === signatureOf(b)) return a;
  if (a.kinds === ANY_KIND || b.kinds === ANY_KIND) return anyType;
  if (!a.fields || !b.fields || depth > 3) return defineType(a.name, a.kinds | b.kinds);
  const fields = new Map(a.fields.map(({ name, type }) => [name, type]));
  for (const { name, type } of b.fields) fields.set(name, joinTypes(fields.get(name) ?? anyType, type, depth + 1));
  for (const { name } of a.fields) if (!b.fields.some((field) => field.name === name)) fields.set(name, anyType);
  const isOptional = (name: string): boolean =>
    [a, b].every((each) => each.fields!.some((field) => field.name === name && field.optional));
  return defineType(a.name, a.kinds, {
    fields: [...fields].map(([name, type]) => ({ name, type, optional: isOptional(name) })),
  });
}

/** By name, the type of each value that a caller can give. */
function givenTypes({ resolved }: CompiledModel, aliases?: ReadonlyMap<string, string>): Map<string, FeelType> {
  const given = resolved.nodes.filter((node) => isGiven(node) || node.isServiceInput);
  return new Map(given.map((node) => [aliases?.get(node.name) ?? node.name, enforcedType(node)]));
}

/** A guess at which inputs were renamed: those that only one model has, paired in their order. It maps new names to old. */
export function likelyRenames(models: readonly CompiledModel[]): Map<string, string> {
  const types = models.map((model) => givenTypes(model));
  const [removed, added] = types.map((own, side) => [...own.keys()].filter((name) => !types[1 - side].has(name)));
  return new Map(removed.length === added.length ? added.map((name, at) => [name, removed[at]]) : []);
}

/** How reading changes a value beyond its kind: text may be a date, a list may be made of one item, and a missing field is filled in. */
function shapingOf(variable: Variable, types: ReadonlyMap<string, FeelType>): string | undefined {
  const [root, ...path] = pathOf(variable);
  if (variable.role !== "input" || !types.has(root)) return undefined;
  const type = path.reduce(
    (holder, name) => holder.fields?.find((field) => field.name === name)?.type ?? anyType,
    types.get(root)!,
  );
  if (type.kinds !== ANY_KIND && type.kinds & TEMPORAL_KINDS && path.length > 0) return `${type.kinds}`;
  return type.kinds === kindBits.list
    ? signatureOf(type)
    : JSON.stringify(type.fields?.map(({ name, optional }) => `${name} ${!!optional}`).sort() ?? []);
}

export interface SharedTranslation {
  sides: Translation[];
  /** The variables that the models convert in different ways, so that no proof holds for them. */
  disputed: Set<Variable>;
}

/** With `aliases`, an input of the new model is the same variable as the old model's input of another name. */
export function translateBoth(
  models: readonly CompiledModel[],
  aliases?: ReadonlyMap<string, string>,
): SharedTranslation {
  const types = models.map((model) => givenTypes(model, aliases));
  const shared = new Map(types[0]);
  for (const [name, type] of types[1]) shared.set(name, joinTypes(shared.get(name) ?? type, type));
  for (const [name, alias] of aliases ?? []) shared.set(name, shared.get(alias)!);
  const sides = translateAll(models, { sharedTypes: shared, aliases, isGiven: () => true });
  const [disputed, unwrapped] = [new Set<Variable>(), new Set<Variable>()];
  const read = sides.map((side) => coneOf([...side.reads.keys()].map((node) => side.termOf(node))));
  for (const [at, { assumptions }] of sides.entries()) {
    for (const [variable, own] of assumptions.made) {
      const other = sides[1 - at].assumptions.made.get(variable);
      if (other ? !areAlike(own, other) : read[1 - at].has(variable)) disputed.add(variable);
    }
    for (const [variable, count] of assumptions.unwrapped)
      if (sides[1 - at].assumptions.unwrapped.get(variable) !== count) unwrapped.add(variable);
  }
  for (const { assumptions, terms } of sides)
    assumptions.apply(
      [...assumptions.made.keys()].filter((each) => !disputed.has(each)),
      terms.hasAbsence,
    );
  for (const variable of sides[0].terms.variables.values()) {
    const [old, next] = types.map((each) => shapingOf(variable, each));
    if (old !== undefined && next !== undefined && old !== next) disputed.add(variable);
  }
  return { sides, disputed: new Set([...disputed, ...unwrapped]) };
}
