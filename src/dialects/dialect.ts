// What a dialect may change: the model, the built-ins and the reading of expressions. The engine knows nothing more.
import type { Diagnostic } from "../diagnostics/index.ts";
import type { Library } from "../feel/builtins/builtin.ts";
import type { Node, UnaryTestsNode } from "../feel/syntax/tree.ts";
import type { KnownNames } from "../feel/syntax/vocabulary.ts";
import type { Definitions, InputClause } from "../model/index.ts";

export type DialectName = "standard" | "camunda" | "camunda7";

/** Where a piece of text stands. Equal texts in one column and language are parsed once. */
export interface Reading {
  /** The expression's own language, or else the model's. */
  language: string | undefined;
  known: KnownNames;
  /** For a table's input cell: its column. */
  column?: InputClause;
}

export interface Dialect {
  name: DialectName;
  library: Library;
  /** Whether undeclared names read the caller's inputs even in a model that has input data. */
  readsUndeclared: boolean;
  /** The model that the engine runs. The given one is left as it is. */
  transform(definitions: Definitions, diagnostics: Diagnostic[]): Definitions;
  parseExpression(text: string, reading: Reading): Node;
  parseUnaryTests(text: string, reading: Reading): UnaryTestsNode;
}
