// The names that a box of a Markdown model can see, with the types that are declared for them.
import type { Diagnostic } from "../../diagnostics/index.ts";
import type { InformationItem } from "../../model/index.ts";
import type { ScalarKind } from "../../rows/values/cell-reader.ts";
import { Names } from "../spreadsheet/names.ts";
import type { CellScope } from "./read-cells.ts";
import type { Types } from "./read-types.ts";

export interface Scope extends CellScope {
  types: Types;
  /** The type of each name, the innermost last. */
  variables: readonly ReadonlyMap<string, string | undefined>[];
  /** The expression for each output of the model's tables, by the output's name. */
  outputs: ReadonlyMap<string, { decision: string; expression: string }[]>;
  diagnostics: Diagnostic[];
}

export function within(scope: Scope, items: readonly InformationItem[]): Scope {
  const names = new Names(scope.names);
  for (const { name } of items) names.add(name);
  return { ...scope, names, variables: [...scope.variables, new Map(items.map(({ name, typeRef }) => [name, typeRef]))] };
}

/** The kind of an expression that is a name, or a path from one, where a declared type tells it. */
export function declaredKind({ names, variables, types }: Scope, expression: string): ScalarKind | undefined {
  const [name, ...fields] = names.has(expression) ? [expression] : (names.pathOf(expression) ?? []);
  return types.kindOf(variables.findLast((each) => each.has(name))?.get(name), fields);
}
