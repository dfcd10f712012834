// The names that a box of a Markdown model can see, with the types that are declared for them.
import type { InformationItem, ItemDefinition } from "../../model/index.ts";
import type { ScalarKind } from "../../rows/values/cell-reader.ts";
import { Names } from "../spreadsheet/names.ts";
import { typeNamed } from "../spreadsheet/vocabulary.ts";

export type Items = ReadonlyMap<string, ItemDefinition>;

export interface Scope {
  names: Names;
  /** The type of each name, in one map for each enclosing box, the innermost last. */
  variables: readonly Map<string, string | undefined>[];
  items: Items;
}

/** The scope of a box inside another, which `declareIn` may add to. */
export function within<Outer extends Scope>(outer: Outer, variables: readonly InformationItem[] = []): Outer {
  const scope = { ...outer, names: new Names(outer.names), variables: [...outer.variables, new Map()] };
  for (const each of variables) declareIn(scope, each);
  return scope;
}

export function declareIn({ names, variables }: Scope, { name, typeRef }: InformationItem): void {
  names.add(name);
  variables.at(-1)!.set(name, typeRef);
}

/** The kind of the values of a type, or of one of its fields; `undefined` where the type does not tell. */
export function kindOf(
  items: Items,
  typeRef: string | undefined,
  fields: readonly string[] = [],
): ScalarKind | undefined {
  const type = definitionsOf(items, typeRef, fields).at(-1)!;
  if (type.isCollection || type.components) return "any";
  const name = /^(?:integer|int|long|double|float|decimal)$/.test(type.typeRef ?? "")
    ? "number"
    : typeNamed(type.typeRef ?? "");
  return name?.endsWith("duration") ? "duration" : (name as ScalarKind | undefined);
}

/** The definitions that a type, or one of its fields, goes through. All but the last only rename or constrain another. */
function definitionsOf(
  items: Items,
  typeRef: string | undefined,
  fields: readonly string[],
): Partial<ItemDefinition>[] {
  const followed = (start: Partial<ItemDefinition>) => {
    const chain = new Set([start]);
    for (const { isCollection, components, typeRef } of chain)
      if (!isCollection && !components && items.has(typeRef!)) chain.add(items.get(typeRef!)!);
    return [...chain];
  };
  return fields.reduce((chain, field) => {
    const { isCollection, components } = chain.at(-1)!;
    return followed((!isCollection && components?.find(({ name }) => name === field)) || {});
  }, followed({ typeRef }));
}

/** For an expression that is a name or a path from one: the type of that name, and the fields that are read. */
function declaredPath({ names, variables }: Scope, expression: string): [string | undefined, string[]] {
  const [name, ...fields] = names.has(expression) ? [expression] : (names.pathOf(expression) ?? []);
  return [variables.findLast((each) => each.has(name))?.get(name), fields];
}

/** The kind of an expression, where a declared type tells it. */
export const declaredKind = (scope: Scope, expression: string): ScalarKind | undefined =>
  kindOf(scope.items, ...declaredPath(scope, expression));

/** The lists of allowed values that an expression's declared type has, as FEEL. */
export const allowedValuesOf = (scope: Scope, expression: string): string[] =>
  definitionsOf(scope.items, ...declaredPath(scope, expression)).flatMap((each) => each.allowedValues?.text ?? []);
