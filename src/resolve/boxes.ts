// Resolves DMN's boxed expressions to the same forms as FEEL's own.
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import { anyType, type FeelType } from "../feel/values/type.ts";
import type {
  ChildExpression,
  ContextExpression,
  Expression,
  FunctionDefinition,
  Invocation,
  Relation,
} from "../model/index.ts";
import { resolveAgent } from "./agents.ts";
import { resolveCall, resolveText } from "./expressions.ts";
import {
  foreignFunction,
  literal,
  type Part,
  resolveContext,
  resolveFilter,
  resolveFunction,
  resolveLoop,
} from "./forms.ts";
import type { ItemTypes } from "./item-types.ts";
import { parseExpressionIn } from "./parse.ts";
import type { Evaluator, Scope } from "./scope.ts";
import { resolveTable } from "./tables.ts";
import type { Expr, GraphNode, Parameter } from "./tree.ts";
import { resultType, typeCheck, typed } from "./type-checks.ts";

/** The variable that holds a box's value. */
interface Holder {
  /** The name by which a function in the box may call itself. */
  name: string | undefined;
  type: FeelType;
}

export class BoxResolver {
  readonly types: ItemTypes;
  readonly evaluator: Evaluator;
  /** Finds an agent's fallback by its id or name. */
  private readonly find: (idOrName: string) => GraphNode | undefined;

  constructor(types: ItemTypes, evaluator: Evaluator, find: BoxResolver["find"]) {
    this.types = types;
    this.evaluator = evaluator;
    this.find = find;
  }

  /** A box, converted to its own type. */
  resolve(box: Expression | undefined, scope: Scope, holder?: Holder): Expr {
    const value = this.untyped(box, scope, holder);
    if (box) this.types.sourceMap?.boxes.set(box, value);
    return box?.kind === "functionDefinition" ? value : this.typed(value, box?.typeRef, "the result", scope);
  }

  private typed(value: Expr, typeRef: string | undefined, subject: string, scope: Scope): Expr {
    return typeRef ? typed(value, typeCheck(this.types.named(typeRef, scope), subject, scope), scope) : value;
  }

  private untyped(box: Expression | undefined, scope: Scope, holder?: Holder): Expr {
    const at = scope.origin();
    const child =
      (name: string, { value, typeRef }: ChildExpression): Part =>
      (outer) => {
        const inner = outer.entry(name);
        return this.typed(this.resolve(value, inner), typeRef, `the value of ${quote(name)}`, inner);
      };
    switch (box?.kind) {
      case undefined:
        return empty(scope);
      case "literalExpression":
        return box.text.trim() ? resolveText(box.text, box.expressionLanguage, scope, holder?.name) : empty(scope);
      case "decisionTable": {
        const { types, evaluator } = this;
        const result = box.typeRef ? types.resolve(scope.environment.unit, box.typeRef, {}, []) : holder?.type;
        const resolveBox = (value: Expression, inner: Scope): Expr => this.resolve(value, inner);
        return resolveTable({ table: box, result: result ?? anyType, scope, types, evaluator, resolveBox });
      }
      case "context":
        return this.context(box, scope, holder);
      case "invocation":
        return this.invocation(box, scope);
      case "functionDefinition":
        return this.definition(box, scope, holder);
      case "list":
        return {
          kind: "list",
          items: box.elements.map((value, index) => child(`item ${index + 1}`, { value })(scope)),
          ...at,
        };
      case "relation":
        return this.relation(box, scope);
      case "conditional": {
        const [condition, then, otherwise] = (["if", "then", "else"] as const).map((name) =>
          child(name, box[name])(scope),
        );
        return { kind: "if", cases: [{ condition, then }], otherwise, isBoxed: true, ...scope.entry("if").origin() };
      }
      case "filter":
        return resolveFilter(
          child("in", box.in)(scope),
          child("match", box.match),
          true,
          scope,
          scope.entry("match").origin(),
        );
      case "for":
      case "some":
      case "every": {
        const name = box.kind === "for" ? "return" : "satisfies";
        const iterators = [{ name: box.variable, domain: child("in", box.in), at: scope.entry("in").origin() }];
        const parts = { kind: box.kind, iterators, body: child(name, box.body), isBoxed: true };
        return resolveLoop(parts, scope, scope.entry(name).origin());
      }
      case "agentDecision":
        return resolveAgent(box, scope, this.types, holder?.type ?? anyType, this.find);
      case "unknown":
        return scope.error(new Fault("unsupported-logic", `this logic cannot be run: ${box.detail.slice(0, 300)}`));
    }
  }

  private context({ entries }: ContextExpression, scope: Scope, holder?: Holder): Expr {
    const last = entries.at(-1);
    const result = last && !last.variable?.name ? last : undefined;
    const named = result ? entries.slice(0, -1) : entries;
    if (named.some(({ variable }) => !variable))
      return scope.error(new Fault("unsupported-logic", "only a context's last entry may have no name"));
    const parts = named.map(({ variable, value: box }) => {
      const { name, typeRef } = variable!;
      const value: Part = (outer) => {
        const inner = outer.entry(name);
        const type = this.types.named(typeRef, inner);
        const entry = this.resolve(box, inner, { name, type });
        return box?.kind === "functionDefinition"
          ? entry
          : typed(entry, typeCheck(type, `the entry ${quote(name)}`, inner), inner);
      };
      return { name, value, at: scope.origin() };
    });
    const value: Part | undefined = result && ((inner) => this.resultOf(result.value, inner, holder?.type));
    return resolveContext(parts, value, scope, scope.origin());
  }

  /** The result of a context or a function. A table there may take the values of its output from the type. */
  private resultOf(box: Expression | undefined, scope: Scope, type = anyType): Expr {
    return this.resolve(box, scope, box?.kind === "decisionTable" ? { name: undefined, type } : undefined);
  }

  private invocation({ callee, bindings }: Invocation, scope: Scope): Expr {
    const names = bindings.map(({ parameter }) => parameter.name);
    const args = bindings.map(({ parameter, value }) =>
      value ? this.resolve(value, scope.entry(parameter.name)) : literal(null, scope.origin()),
    );
    if (callee?.kind !== "literalExpression")
      return { kind: "call", callee: this.resolve(callee, scope), args, names, ...scope.origin() };
    const inner = scope.inner({ text: callee.text });
    const node = parseExpressionIn(
      scope.environment.unit,
      callee.text,
      callee.expressionLanguage ?? "feel",
      inner.known,
    );
    return resolveCall(node, args, names, inner, inner.origin(node), true);
  }

  private relation({ columns, rows }: Relation, scope: Scope): Expr {
    const at = scope.origin();
    const keys = columns.map(({ name }) => name);
    const checks = columns.map(({ name, typeRef }) =>
      typeCheck(this.types.named(typeRef, scope.inner({ column: name })), "the cell", scope),
    );
    const records = rows.map(({ elements }, row): Expr => {
      const items = elements.map((element, column) => {
        const inner = scope.inner({ row: row + 1, column: keys[column] });
        const isBlank = element.kind === "literalExpression" && !element.text.trim();
        return isBlank ? literal(null, at) : typed(this.resolve(element, inner), checks[column], inner);
      });
      return { kind: "record", keys, items, ...at };
    });
    return { kind: "list", items: records, ...at };
  }

  private definition(definition: FunctionDefinition, outer: Scope, holder?: Holder): Expr {
    const { functionKind = "FEEL", body } = definition;
    const declared = holder && holder.type !== anyType ? holder.type : this.types.named(definition.typeRef, outer);
    const parameters = definition.parameters.map(({ name, typeRef, optional = false }, index) => {
      const type = typeRef ? this.types.named(typeRef, outer) : (declared.signature?.parameters[index] ?? anyType);
      return { name, type, optional };
    });
    const part: Part = (scope) => {
      if (functionKind !== "FEEL") return scope.error(foreignFunction(functionKind));
      // Where the body is itself a function, a function's type may be meant for either, and so is not checked.
      const type = body?.kind === "functionDefinition" ? anyType : resultType(declared);
      return typed(this.resultOf(body, scope, type), typeCheck(type, "the result", scope), scope);
    };
    if (!outer.environment.unit.dialect.trustsArguments)
      return resolveFunction(parameters, part, outer, outer.origin(), holder?.name);
    const untyped = parameters.map((parameter) => ({ ...parameter, type: anyType }));
    return resolveFunction(untyped, checkingInside(parameters, part), outer, outer.origin(), holder?.name);
  }
}

/** A function's body that checks the arguments itself, as it would any other value, so that the call refuses none. */
function checkingInside(parameters: readonly Parameter[], body: Part): Part {
  const entries = parameters.filter(({ type }) => type !== anyType);
  if (entries.length === 0) return body;
  return (outer) => {
    const at = outer.origin();
    const parts = entries.map(({ name, type }) => {
      const check = typeCheck(type, `the argument ${quote(name)}`, outer);
      return { name, value: (scope: Scope) => typed(scope.declared(name, at)!, check, scope), at };
    });
    return resolveContext(parts, body, outer, at);
  };
}

/** Editors leave boxes empty that are yet to be filled. Such a box is null. */
function empty(scope: Scope): Expr {
  scope.warn(new Fault("missing-logic", "this box is empty, so it is null"));
  return literal(null, scope.origin());
}
