// Resolves one expression on its own, whose names read the caller's inputs.

import type { Diagnostic } from "../diagnostics/index.ts";
import type { Dialect } from "../dialects/index.ts";
import type { Library } from "../feel/builtins/builtin.ts";
import { baseVocabulary } from "../feel/builtins/vocabulary.ts";
import { asLimitError } from "../feel/limits.ts";
import { Vocabulary } from "../feel/syntax/vocabulary.ts";
import { Fault } from "../feel/values/fault.ts";
import { builtinTypes } from "../feel/values/type.ts";
import { noElements } from "../model/empty.ts";
import type { Definitions } from "../model/index.ts";
import { resolveText } from "./expressions.ts";
import { GraphBuilder } from "./graph.ts";
import { Scope } from "./scope.ts";
import type { Expr, GraphNode, Unit } from "./tree.ts";

export interface ResolvedExpression {
  readonly logic: Expr;
  readonly unit: Unit;
  readonly inputs: readonly GraphNode[];
  readonly diagnostics: readonly Diagnostic[];
}

export interface Language {
  dialect: Dialect;
  library: Library;
  /** The names that the parser must be told of. */
  names: Iterable<string>;
  /** The same for names that count only after a dot and in a filter. */
  fields: Iterable<string>;
}

const NO_MODEL: Definitions = {
  name: "",
  ...noElements(),
};

export function resolveExpression(text: string, { dialect, library, names, fields }: Language): ResolvedExpression {
  const unit: Unit = { definitions: NO_MODEL, dialect, library, location: {}, path: [], imports: [] };
  const graph = new GraphBuilder([unit]);
  const variables = new Vocabulary(baseVocabulary(library), names);
  const diagnostics: Diagnostic[] = [];
  const known = { variables, fields: new Vocabulary(variables, fields) };
  const undeclared = (name: string): GraphNode => graph.callersInput(name);
  const scope = new Scope({ unit, known, types: builtinTypes, diagnostics, undeclared }, { text });
  let logic: Expr;
  try {
    logic = resolveText(text, "feel", scope);
  } catch (error) {
    const { code, message, hint } = asLimitError(error);
    logic = scope.error(new Fault(code, message, hint));
  }
  return { logic, unit, inputs: graph.nodes, diagnostics };
}
