// What a dialect may change: the model, the built-ins, the reading of texts, names and types. The engine knows nothing more.
import type { Diagnostic } from "../diagnostics/index.ts";
import type { Library } from "../feel/builtins/builtin.ts";
import type { Code, Run } from "../feel/compile/run.ts";
import type { Site } from "../feel/compile/site.ts";
import type { Node, UnaryTestsNode } from "../feel/syntax/tree.ts";
import type { KnownNames } from "../feel/syntax/vocabulary.ts";
import type { Fault } from "../feel/values/fault.ts";
import type { coerce } from "../feel/values/type.ts";
import type { Value } from "../feel/values/value.ts";
import type { Decision, DecisionTable, Definitions, InputClause } from "../model/index.ts";

export type DialectName = "standard" | "camunda" | "camunda7";

/** Where a piece of text stands. Equal texts in one column and language are parsed once. */
export interface Reading {
  /** The expression's own language, or else the model's. */
  language: string | undefined;
  known: KnownNames;
  /** For a table's input cell: its column. */
  column?: InputClause;
}

/** A name under which the decisions that require a decision see its result, or a part of it. */
export interface Binding {
  name: string;
  /** Whether decisions that require it only through others see it too. */
  indirect?: boolean;
  /** Absent where the name is the whole result. `hidden` reads what the name would mean otherwise, or null. */
  read?(result: Code, hidden: Code, site: Site): Code;
}

/** Takes the place of the check against a declared type and its allowed values. */
export interface Conversion {
  /** The kinds of value that pass as they are, null among them. */
  plain: number;
  convert(value: Value, subject: string): Value | Fault;
}

/** Gives a table's result from the rules that match, in order. Under FIRST there is at most one. */
export type Resolve = (run: Run, hits: readonly number[]) => Value;

export interface TableHabits {
  inputs: readonly Conversion[];
  outputs: readonly Conversion[];
  /** How the result of a rule differs from the standard's, if it does. */
  reshape?(rule: number): ((result: Value) => Value) | undefined;
  /** The hit policy, made from the standard's. It is not asked where one rule matches under FIRST or UNIQUE. */
  resolver(standard: (site: Site) => Resolve, site: Site): Resolve;
}

export interface Dialect {
  /** Those that are no `DialectName` are chosen by a file's markers alone. */
  name: DialectName | "flowable" | "signavio" | "kie" | "trisotech";
  library: Library;
  /** Whether undeclared names read the caller's inputs even in a model that has input data. */
  readsUndeclared: boolean;
  /** Whether inputs are taken as they come, so that their declared types only describe them. */
  trustsInputs?: boolean;
  /** Whether a call that fits no function is null where it stands, and leaves the rest of its expression usable. */
  toleratesBadCalls?: boolean;
  /** By default a decision goes by its name and by its variable's. */
  bindings?(decision: Decision): Binding[];
  /** Takes the place of FEEL's conversion of a computed value to its declared type. */
  coerce?: typeof coerce;
  conversionOf?(decision: Decision): Conversion;
  habitsOf?(table: DecisionTable): TableHabits;
  /** The model that the engine runs. The given one is left as it is. */
  transform(definitions: Definitions, diagnostics: Diagnostic[]): Definitions;
  parseExpression(text: string, reading: Reading): Node;
  parseUnaryTests(text: string, reading: Reading): UnaryTestsNode;
}
