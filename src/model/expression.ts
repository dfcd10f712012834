// Boxed expressions: the logic of decisions and knowledge models.
import type { AgentDecision } from "./agent.ts";
import type { Element, InformationItem, XmlElement } from "./element.ts";
import type { DecisionTable } from "./table.ts";

export type Expression =
  | LiteralExpression
  | DecisionTable
  | ContextExpression
  | Invocation
  | FunctionDefinition
  | ListExpression
  | Relation
  | Conditional
  | Filter
  | Iteration
  | AgentDecision
  | UnknownLogic;

export interface Boxed extends Element {
  typeRef?: string;
}

export interface UnaryTests extends Boxed {
  text: string;
  expressionLanguage?: string;
}

export interface LiteralExpression extends Boxed {
  kind: "literalExpression";
  text: string;
  expressionLanguage?: string;
}

export interface ContextExpression extends Boxed {
  kind: "context";
  entries: ContextEntry[];
}

/** A last entry with no variable is the result of the whole context. */
export interface ContextEntry extends Element {
  variable?: InformationItem;
  value?: Expression;
}

export interface Invocation extends Boxed {
  kind: "invocation";
  callee?: Expression;
  bindings: { parameter: InformationItem; value?: Expression }[];
}

export interface FunctionDefinition extends Boxed {
  kind: "functionDefinition";
  /** "FEEL" where absent. Others, such as "Java" and "PMML", are kept and never run. */
  functionKind?: string;
  parameters: InformationItem[];
  body?: Expression;
}

export interface ListExpression extends Boxed {
  kind: "list";
  elements: Expression[];
}

export interface Relation extends Boxed {
  kind: "relation";
  columns: InformationItem[];
  rows: ListExpression[];
}

/** One box of a conditional, a filter or an iteration. */
export interface ChildExpression extends Boxed {
  value?: Expression;
}

export interface Conditional extends Boxed {
  kind: "conditional";
  if: ChildExpression;
  then: ChildExpression;
  else: ChildExpression;
}

export interface Filter extends Boxed {
  kind: "filter";
  in: ChildExpression;
  match: ChildExpression;
}

export interface Iteration extends Boxed {
  kind: "for" | "some" | "every";
  variable: string;
  in: ChildExpression;
  /** The `return` of a `for`; the `satisfies` of the others. */
  body: ChildExpression;
}

/** Logic that Ruling does not run. It is kept, and evaluates to null with an error. */
export interface UnknownLogic extends Boxed {
  kind: "unknown";
  /** What the logic is or, where a reader found it malformed, what is wrong with it. */
  detail: string;
  /** Malformed logic as it was read, for the writers: a table that does not fit together, XML, or VDJ's JSON text. */
  original?: DecisionTable | XmlElement | string;
}
