// What a model computes, as a graph of terms. Equal terms are one object, also across the two models of a comparison.

import type { Diagnostic } from "../../diagnostics/index.ts";
import { spend } from "../../feel/limits.ts";
import { toLiteral } from "../../feel/values/print.ts";
import type { FeelType } from "../../feel/values/type.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Usage } from "../../resolve/index.ts";
import { FAILED, type ValueSet } from "../sets/value-set.ts";
import type { TableLogic } from "./table-logic.ts";

export type Term = Constant | Variable | Operation | Choice | Lookup;

interface Base {
  id: number;
  /** What the model calls it: the name of a decision, or the text of an expression. */
  label?: string;
  isNamed?: boolean;
  /** Every value that it can take, and perhaps more. `Terms.possible` fills it. */
  possible?: ValueSet;
  /** Whether its numbers are whole. */
  whole?: boolean;
}

export interface Constant extends Base {
  kind: "constant";
  value: Value;
}

/** Something that the model is given, or a field of it. */
export interface Variable extends Base {
  kind: "variable";
  /** An agent's answer goes by the name of its decision. A parameter is one of a function, or the item of a loop. */
  role: "input" | "answer" | "parameter";
  name: string;
  parent: Variable | undefined;
  type: FeelType;
  fields: Map<string, Variable>;
  /** How each model uses it, from which the next three are filled. */
  usages: Usage[];
  /** The kinds of value that its uses suggest. */
  likely: number;
  /** The allowed values of the columns that read it. */
  allowed?: ValueSet;
  /** For text that the model converts, such as by `date()`: some that it can read. */
  example?: string;
  /** Set on a name that is more likely a built-in, or a field of the items in a filter. */
  unlikely?: boolean;
}

export interface Operator {
  /** Operators with one key give the same value for the same arguments. */
  key: string;
  /** `FAILED` where it fails, and undefined where it cannot be run. `faults` receives the codes and messages of its errors. */
  apply(args: readonly Value[], faults?: Pick<Diagnostic, "code" | "message" | "hint">[]): Value | undefined;
  /** Whether the arguments alone decide its value. */
  pure: boolean;
  /** Set where it may leave an argument unread, so that it gets the failed ones too. Any other operator fails with them. */
  isLazy?: boolean;
  /** Whether it is sure not to fail of itself, on arguments from these sets. */
  isTotal?(args: readonly ValueSet[]): boolean;
  /** The values that it can give, from those that its arguments can take. */
  range?(args: readonly ValueSet[]): ValueSet;
  /** Whether it gives whole numbers: always, or for whole arguments. */
  whole?: "always" | "closed";
  /** For a context: the names of its entries, which are its arguments. */
  keys?: readonly string[];
  /** Whether it gives -1, 0 or 1, as its first argument lies to its second. */
  isOrder?: boolean;
  /** Set where equal arguments decide the value, whatever they are. */
  onEqual?: Value;
}

/** A computation that proofs do not look into. They know only that equal arguments give equal values. */
export interface Operation extends Base {
  kind: "operation";
  operator: Operator;
  args: readonly Term[];
}

export interface Arm {
  set: ValueSet;
  term: Term;
}

/** The term of the one arm whose set holds the subject. Conditions, comparisons with constants and types become this. */
export interface Choice extends Base {
  kind: "choice";
  subject: Term;
  arms: readonly Arm[];
}

/** The result of a table, or something made from it, such as one of its outputs. It fails where a column does. */
export interface Lookup extends Base {
  kind: "lookup";
  table: TableLogic;
  /** Names what is made from the result. */
  view: string;
  /** The term for the rules that match. */
  resultOf(hits: readonly number[]): Term;
}

/** That a term lies in a set. */
export type Condition = readonly [Term, ValueSet];

export function partsOf(term: Term): readonly Term[] {
  switch (term.kind) {
    case "constant":
      return [];
    case "variable":
      return [...term.fields.values()];
    case "operation":
      return term.args;
    case "choice":
      return [term.subject, ...term.arms.map((arm) => arm.term)];
    case "lookup":
      return term.table.parts;
  }
}

/** The terms and all that they are made of. */
export function coneOf(terms: Iterable<Term>): Set<Term> {
  const cone = new Set(terms);
  for (const term of cone) {
    const parts = partsOf(term);
    spend(20 + 10 * parts.length);
    for (const part of parts) cone.add(part);
  }
  return cone;
}

export const applyOperator = (operator: Operator, args: readonly Value[]): Value | undefined =>
  !operator.isLazy && args.includes(FAILED) ? FAILED : operator.apply(args);

export const isFailed = (term: Term): boolean => term.kind === "constant" && term.value === FAILED;

/** The term, and the parts with which it surely fails. Those made before the term `since` are not looked into. */
export function strictPartsOf(root: Term, since = 0): Set<Term> {
  const parts = new Set([root]);
  for (const term of parts) {
    spend(20);
    if (term.id <= since) continue;
    if (term.kind === "lookup") for (const column of term.table.fallible) parts.add(column);
    else if (term.kind === "operation" && !term.operator.isLazy) for (const arg of term.args) parts.add(arg);
    else if (term.kind === "choice") {
      const onFailure = term.arms.find(({ set }) => set.mayFail)?.term;
      if (!onFailure || isFailed(onFailure) || onFailure === term.subject) parts.add(term.subject);
      const others = term.arms.filter((arm) => !isFailed(arm.term));
      if (others.length === 1) parts.add(others[0].term);
    }
  }
  return parts;
}

export function variablesIn(terms: Iterable<Term>): Variable[] {
  return [...coneOf(terms)].filter((term) => term.kind === "variable").sort((a, b) => a.id - b.id);
}

/** The first name that a computed term is given stays, and goes before the text of its expression. */
export function nameTerm(term: Term, name: string): void {
  if (term.kind !== "constant" && term.kind !== "variable" && !term.isNamed)
    Object.assign(term, { label: name, isNamed: true });
}

export const pathOf = ({ parent, name }: Variable): string[] => (parent ? [...pathOf(parent), name] : [name]);
export const rootOf = (variable: Variable): Variable => (variable.parent ? rootOf(variable.parent) : variable);

/** Whether the terms may give another value each time, as by the clock or by chance. */
export const mayVary = (cone: ReadonlySet<Term>): boolean =>
  [...cone].some((term) => term.kind === "operation" && !term.operator.pure);

export const labelOf = (term: Term): string =>
  term.kind === "constant" ? toLiteral(term.value, 60) : (term.label ?? "a value");

/** One order for operands that may stand either way round. It goes by name, so that a term keeps its place when it changes. */
export const byLabel = (a: Term, b: Term): number =>
  labelOf(a) === labelOf(b) ? a.id - b.id : labelOf(a) < labelOf(b) ? -1 : 1;

/** The time and the zone of every evaluation that one analysis makes. */
export interface Moment {
  readonly now: Date;
  readonly timeZone?: string | undefined;
}
