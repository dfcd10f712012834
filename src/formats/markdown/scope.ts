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
  let type = baseOf(items, { typeRef });
  for (const field of fields) {
    const component = type.isCollection ? undefined : type.components?.find(({ name }) => name === field);
    type = baseOf(items, component ?? {});
  }
  if (type.isCollection || type.components) return "any";
  const name = /^(?:integer|int|long|double|float|decimal)$/.test(type.typeRef ?? "")
    ? "number"
    : typeNamed(type.typeRef ?? "");
  return name?.endsWith("duration") ? "duration" : (name as ScalarKind | undefined);
}

/** The definition that a type comes down to, past those that only rename or constrain another. */
function baseOf(items: Items, type: Partial<ItemDefinition>): Partial<ItemDefinition> {
  const seen = new Set<object>();
  let found = type;
  while (!found.isCollection && !found.components && items.has(found.typeRef!) && !seen.has(found)) {
    seen.add(found);
    found = items.get(found.typeRef!)!;
  }
  return found;
}

/** The kind of an expression that is a name, or a path from one, where a declared type tells it. */
export function declaredKind({ names, variables, items }: Scope, expression: string): ScalarKind | undefined {
  const [name, ...fields] = names.has(expression) ? [expression] : (names.pathOf(expression) ?? []);
  return kindOf(items, variables.findLast((each) => each.has(name))?.get(name), fields);
}
