// What a dialect may change: the model, the built-ins, the reading of texts, names and types. The engine knows nothing more.
import type { Diagnostic, DiagnosticCode } from "../diagnostics/index.ts";
import type { Library } from "../feel/builtins/builtin.ts";
import type { Grammar } from "../feel/syntax/parser.ts";
import type { Node, UnaryTestsNode } from "../feel/syntax/tree.ts";
import type { KnownNames } from "../feel/syntax/vocabulary.ts";
import type { Fault } from "../feel/values/fault.ts";
import type { Value } from "../feel/values/value.ts";
import type { Decision, DecisionTable, Definitions, InputClause } from "../model/index.ts";

export const dialectNames = ["standard", "camunda", "camunda7", "kie"] as const;
export type DialectName = (typeof dialectNames)[number];

/** Where a piece of text stands. Equal texts in one column and language are parsed once. */
export interface TextPlace {
  /** The expression's own language, or else the model's. */
  language: string | undefined;
  known: KnownNames;
  grammar?: Grammar;
  /** For a table's input cell: its column. */
  column?: InputClause;
}

/** A name under which the decisions that require a decision see its result, or a part of it. */
export interface Binding {
  name: string;
  /** Whether decisions that require it only through others see it too. */
  indirect?: boolean;
  /** The part of the result; absent for the whole. Where it gives undefined, the name keeps the meaning that it had. */
  pick?(result: Value): Value | Fault | undefined;
  /** Whether it counts only where the name would otherwise be null, and the caller gave no such variable. */
  isLastResort?: boolean;
  /** A warning for where the caller gives a variable of this name with another value. */
  conflict?: Fault;
}

/** Takes the place of the check against a declared type and its allowed values. */
export interface Conversion {
  /** The kinds of value that pass as they are, null among them. */
  plain: number;
  convert(value: Value, subject: string): Value | Fault;
}

/**
 * The places where an engine may convert an operand: any of `between`; the lone test of `in`; a unary test that uses
 * `?`; the list of a loop or a filter; the condition of `some` or `every`; and a filter's result, compared with a constant.
 */
export type OperandRole = "between" | "in" | "test" | "list" | "some" | "every" | "filtered";

/** How an engine's tables differ from the standard's. In these engines a broken hit policy ends the whole evaluation. */
export interface TableQuirks {
  inputs: readonly Conversion[];
  outputs: readonly Conversion[];
  /** How the result of a rule differs from the standard's, if it does. */
  reshape?(rule: number): ((result: Value) => Value) | undefined;
  /** Whether a rule counts as if it had not matched. */
  ignores?(rule: number): boolean;
  /** The result where some rules match, from their number and the standard's result. */
  onHits?(count: number, standard: () => Value | Fault): Value | Fault;
  /** The result where no rule matches, from the standard's. */
  onNoHit(standard: Value): Value | Fault;
}

/** What a dialect may ask of a resolved expression. A place that is no expression, such as a column, has none of these. */
export interface Operation {
  kind?: string;
  operator?: string;
  aggregation?: string;
}

export interface Dialect {
  /** Those that are no `DialectName` are chosen by a file's markers alone. */
  name: DialectName | "flowable" | "signavio" | "trisotech" | "zen";
  library: Library;
  /** Whether undeclared names read the caller's inputs even in a model that has input data. */
  readsUndeclared: boolean;
  /** "fail": a decision that meets an error is null, and so is each that reads it. "continue": the null flows on. */
  onError: "fail" | "continue";
  /** Whether a fault is only a warning. `at` is the resolved expression that meets it. */
  tolerates?(code: DiagnosticCode, at: Operation): boolean;
  /** Whether inputs are taken as they come, so that their declared types only describe them. */
  trustsInputs?: boolean;
  /** Whether an absent entry is null, and a column's value of another kind than its cells matches none, with no word. */
  readsLoosely?: boolean;
  /** The name of the input that holds all of the caller's inputs as one context. */
  wholeInput?: string;
  /** Whether a call that fits no function is null where it stands, and leaves the rest of its expression usable. */
  toleratesBadCalls?: boolean;
  /** By default a decision goes by its name and by its variable's. */
  bindings?(decision: Decision): Binding[];
  /** Whether a computed value that does not fit its declared type is kept, with a warning. */
  keepsMistyped?: boolean;
  /** Whether the same holds for the arguments of knowledge models, boxed functions and services. */
  trustsArguments?: boolean;
  /** Whether a column's values, or else those of its type, bind all the same, for inputs and outputs and for null. */
  enforcesColumnValues?: boolean;
  /** Whether null passes a column whose listed values do not hold it. */
  columnsTakeNull?: boolean;
  /** Whether logic also sees elements that it does not list as required, and a caller may give an input by its id. */
  hasLooseNames?: boolean;
  /** Whether RULE ORDER and OUTPUT ORDER give an empty list where no rule matches, as COLLECT does. */
  ordersGiveLists?: boolean;
  operands?: Partial<Record<OperandRole, Conversion>>;
  conversionOf?(decision: Decision): Conversion;
  quirksOf?(table: DecisionTable): TableQuirks;
  /** The model that the engine runs. The given one is left as it is. */
  transform(definitions: Definitions, diagnostics: Diagnostic[], isImported: boolean): Definitions;
  parseExpression(text: string, place: TextPlace): Node;
  parseUnaryTests(text: string, place: TextPlace): UnaryTestsNode;
}
