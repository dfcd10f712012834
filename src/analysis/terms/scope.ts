// A scope within one element's logic: the terms of its locals, and the conditions under which it runs.

import type { Diagnostic, DiagnosticCode } from "../../diagnostics/index.ts";
import type { Conversion, Operation } from "../../dialects/index.ts";
import { compileOperation } from "../../engine/index.ts";
import type { Fault } from "../../feel/values/fault.ts";
import type { Value } from "../../feel/values/value.ts";
import {
  allParts,
  type Expr,
  type ExprOf,
  type GraphNode,
  type Local,
  locationOf,
  type Origin,
  type Reference,
  type TypeCheck,
} from "../../resolve/index.ts";
import { FAILED, NULL } from "../sets/value-set.ts";
import { Conversions } from "./conversions.ts";
import { type Names, testsForNull } from "./names.ts";
import { applying } from "./operators.ts";
import { logicKey } from "./signatures.ts";
import type { Condition, Constant, Operator, Term } from "./term.ts";
import type { Terms } from "./terms.ts";
import type { Translation } from "./translation.ts";

interface Declared {
  local: Local;
  term: Term;
  outer: Declared | undefined;
}

export const effectOf = (expr: Expr) => ("signatures" in expr ? expr.signatures[0].effect : undefined);

/** Whether it calls a function that is given as a value, by itself or as `sort` does. */
const callsValue = (expr: Expr): boolean =>
  expr.kind === "call" ||
  (expr.kind === "builtin call" &&
    expr.signatures.some(({ parameters }) => parameters.some(({ text }) => text === "function")));

export class Scope {
  readonly names: Names;
  guards: readonly Condition[] = [];
  /** In a function or a loop that is read on its own, with variables for its parameters: the term of the whole. */
  owner: Term | undefined;
  /** Whether this is one call of a function, so that the logic is read elsewhere too. */
  isCall = false;
  /** The decision that is running. In a function that is read on its own, it is the element that holds it. */
  decision: GraphNode;
  private locals: Declared | undefined;

  constructor(names: Names) {
    this.names = names;
    this.decision = names.node;
  }

  get translation(): Translation {
    return this.names.translation;
  }

  get terms(): Terms {
    return this.translation.terms;
  }

  get node(): GraphNode {
    return this.names.node;
  }

  get failsClosed(): boolean {
    return this.node.unit.dialect.onError === "fail";
  }

  /** What an error of this kind gives here: a failure, or null where the dialect goes on. */
  fault(code: DiagnosticCode, at: Operation = {}): Constant {
    return this.failsClosed && !this.node.unit.dialect.tolerates?.(code, at) ? this.terms.failed : this.terms.null;
  }

  /** Text that two scopes share where errors mean the same. */
  get errorKey(): string {
    const { onError, tolerates, name } = this.node.unit.dialect;
    return tolerates ? `${onError} ${name}` : onError;
  }

  conversions({ isLenient }: Pick<TypeCheck, "isLenient">): Conversions {
    return new Conversions(this.terms, this.translation.assumptions, this.fault("type-mismatch"), isLenient);
  }

  read(reference: Reference): Term {
    return this.names.read(reference, this.decision);
  }

  with(changes: Partial<Pick<Scope, "guards" | "owner" | "isCall" | "decision">>): Scope {
    return Object.assign(new Scope(this.names), this, changes);
  }

  when(...conditions: Condition[]): Scope {
    return this.with({ guards: [...this.guards, ...conditions] });
  }

  declare(local: Local, term: Term): Scope {
    const scope = this.with({});
    scope.locals = { local, term, outer: this.locals };
    return scope;
  }

  termOf(local: Local): Term {
    let each = this.locals!;
    while (each.local !== local) each = each.outer!;
    return each.term;
  }

  typed(term: Term, check: TypeCheck, at: Origin): Term {
    if (check.conversion) return this.converted(term, check.conversion);
    const typed = this.conversions(check).typed(term, check.type, check.subject, (fault) => this.report(fault, at));
    return check.refusesNull
      ? this.terms.guarded([[term, NULL.not().orFailure]], typed, this.fault("not-allowed"))
      : typed;
  }

  converted(given: Term, conversion: Conversion): Term {
    return this.translation.strictly.byDialect(given, conversion, this.failsClosed);
  }

  /** Notes the term of a value that is checked against a type here, for a check of the model to prove that it fits. */
  noteChecked(expr: Expr, term: Term, more: readonly Condition[] = []): void {
    const { terms, translation, guards, owner } = this;
    if (!terms.comparing)
      translation.checked.push({ expr, term, more, guards, owner, entry: translation.translating! });
  }

  /** A fault that any evaluation which comes here will meet. */
  report({ code, message, hint }: Pick<Fault, "code" | "message" | "hint">, at: Origin): void {
    if (!this.isCall) this.translation.report(code, message, locationOf(at), hint);
  }

  /** The engine's code for an expression that proofs do not look into. What it reads from outside becomes its arguments. */
  capture(expr: Expr, holes: readonly Local[] = []): { operator: Operator; outer: (Reference | Local)[] } {
    const outer: (Reference | Local)[] = [...holes];
    const positions = new Map<unknown, number>(holes.map((hole, position) => [hole, position]));
    const identityOf = (each: Reference | Local): unknown =>
      !("kind" in each) ? each : each.kind === "binding" ? each.bound : each.node;
    const operation = compileOperation(expr, this.node, this.decision, (each) => {
      if (!positions.has(identityOf(each))) positions.set(identityOf(each), outer.push(each) - 1);
      return positions.get(identityOf(each))!;
    });
    const parts = allParts(expr);
    const { translation } = this;
    const effects = parts.flatMap(
      (part) => effectOf(part) ?? (translation.isImpure && callsValue(part) ? "impure" : []),
    );
    const calls = effects.filter((effect) => effect === "impure").map(() => translation.nextImpureCall(this.node));
    const key = logicKey(expr, this.node.unit, (each) => positions.get(identityOf(each))?.toString());
    const run = (args: readonly Value[], diagnostics: Diagnostic[]): Value => {
      const value = operation(
        args.map((arg) => (arg === FAILED ? undefined : arg)),
        diagnostics,
      );
      return value === undefined ? FAILED : value;
    };
    return {
      operator: {
        key: [key, this.errorKey, this.absentKey(parts), ...calls].join("\n"),
        pure: effects.length === 0,
        isLazy: holes.length === 0,
        apply: applying(run, this.terms),
      },
      outer,
    };
  }

  /** Tells which of the fields that the parts read may be absent. A call may read any that the running decision reaches. */
  private absentKey(parts: readonly Expr[]): string {
    const { decision } = this;
    const isOptional = (part: Expr): part is ExprOf<"path"> => part.kind === "path" && testsForNull(decision, part);
    const own = parts.flatMap((part, at) => (isOptional(part) ? at : []));
    if (!this.terms.comparing || !parts.some(({ kind }) => kind === "call")) return `${own}`;
    const callers = new Set([decision]);
    for (const { requires } of callers)
      for (const each of requires) if (each.kind === "knowledgeModel") callers.add(each);
    const names = [...callers].flatMap(({ logic }) =>
      allParts(logic)
        .filter(isOptional)
        .map(({ name }) => name),
    );
    return `${own} ${[...new Set(names)].sort()}`;
  }

  opaque(expr: Expr, traits?: Partial<Operator>): Term {
    const { operator, outer } = this.capture(expr);
    const args = outer.map((each) => ("kind" in each ? this.read(each) : this.termOf(each)));
    return this.terms.operation({ ...operator, ...traits }, args);
  }
}
