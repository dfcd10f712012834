// Compiles boxed expressions with the same builders that compile FEEL's own forms.
import { compileFilter } from "../feel/compile/access.ts";
import { compileCallOf } from "../feel/compile/compile.ts";
import { compileCall, compileFunction, foreignFunction } from "../feel/compile/functions.ts";
import { compileFor, compileQuantifier } from "../feel/compile/loops.ts";
import { compileIf } from "../feel/compile/operators.ts";
import { type Compiled, constant, type Part, type Scope } from "../feel/compile/scope.ts";
import { compileContext, compileList, compileRecord } from "../feel/compile/structures.ts";
import { Shape } from "../feel/values/context.ts";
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
import { compileAgent } from "./agents/compile.ts";
import type { Logic } from "./logic.ts";
import { parseExpressionIn } from "./source.ts";
import { compileTable } from "./table/table.ts";

/** The scope of a box within this one, named for diagnostics. */
function within(scope: Scope, name: string): Scope {
  const { entry } = scope.location;
  return scope.inner({ entry: entry === undefined ? name : `${entry}.${name}` });
}

export function compileBoxed(box: Expression | undefined, logic: Logic, scope: Scope, self?: string): Compiled {
  const child =
    (name: string, { value, typeRef }: ChildExpression): Part =>
    (outer) => {
      const inner = within(outer, name);
      return logic.typed(logic.compile(value, inner), logic.type(typeRef, inner), `the value of ${quote(name)}`, inner);
    };
  switch (box?.kind) {
    case undefined:
      return empty(scope);
    case "literalExpression":
      return box.text.trim() ? logic.compileText(box.text, scope, box.expressionLanguage, self) : empty(scope);
    case "decisionTable":
      return compileTable(box, logic, scope);
    case "context":
      return context(box, logic, scope);
    case "invocation":
      return invocation(box, logic, scope);
    case "functionDefinition":
      return compileDefinition(box, logic, scope, self);
    case "list":
      return compileList(
        box.elements.map((value, index) => child(`item ${index + 1}`, { value })(scope)),
        scope,
      );
    case "relation":
      return relation(box, logic, scope);
    case "conditional":
      return compileIf(
        (["if", "then", "else"] as const).map((name) => child(name, box[name])(scope)),
        within(scope, "if").site(),
        true,
      );
    case "filter":
      return compileFilter(
        child("in", box.in)(scope),
        child("match", box.match),
        scope,
        within(scope, "match").site(),
        true,
      );
    case "for":
    case "some":
    case "every": {
      const iterators = [{ name: box.variable, domain: child("in", box.in), site: within(scope, "in").site() }];
      if (box.kind === "for") return compileFor(iterators, child("return", box.body), scope);
      return compileQuantifier(
        box.kind === "some",
        iterators,
        child("satisfies", box.body),
        scope,
        within(scope, "satisfies").site(),
      );
    }
    case "agentDecision":
      return compileAgent(box, logic, scope);
    case "unknown":
      return scope.broken(new Fault("unsupported-logic", `this logic cannot be run: ${box.detail.slice(0, 300)}`));
  }
}

/** Editors leave boxes empty that are yet to be filled. Such a box is null. */
function empty(scope: Scope): Compiled {
  scope.environment.diagnostics.push(
    scope.site().describe(new Fault("missing-logic", "this box is empty, so it is null"), "warning"),
  );
  return constant(null);
}

function context({ entries }: ContextExpression, logic: Logic, scope: Scope): Compiled {
  const last = entries.at(-1);
  const result = last && !last.variable?.name ? last : undefined;
  const named = result ? entries.slice(0, -1) : entries;
  if (named.some(({ variable }) => !variable))
    return scope.broken(new Fault("unsupported-logic", "only a context's last entry may have no name"));
  const parts = named.map(({ variable, value }) => {
    const { name, typeRef } = variable!;
    const compile: Part = (outer, self) => {
      const inner = within(outer, name);
      if (value?.kind === "functionDefinition") return compileDefinition(value, logic, inner, self, typeRef);
      return logic.typed(
        logic.compile(value, inner, self),
        logic.type(typeRef, inner),
        `the entry ${quote(name)}`,
        inner,
      );
    };
    return { key: name, value: compile, site: scope.site() };
  });
  return compileContext(parts, scope, result && ((inner) => logic.compile(result.value, inner)));
}

function invocation({ callee, bindings }: Invocation, logic: Logic, scope: Scope): Compiled {
  const names = bindings.map(({ parameter }) => parameter.name);
  const args = bindings.map(({ parameter, value }) =>
    value ? logic.compile(value, within(scope, parameter.name)) : constant(null),
  );
  if (callee?.kind !== "literalExpression")
    return compileCall(logic.compile(callee, scope), args, names, scope, scope.site());
  const inner = scope.inner({ text: callee.text });
  const node = parseExpressionIn(logic.node.unit, callee.text, callee.expressionLanguage ?? "feel", inner.known);
  return compileCallOf(node, args, names, inner, inner.site(node));
}

function relation({ columns, rows }: Relation, logic: Logic, scope: Scope): Compiled {
  const shape = new Shape(columns.map(({ name }) => name));
  const types = columns.map(({ name, typeRef }) => logic.type(typeRef, scope.inner({ column: name })));
  const records = rows.map(({ elements }, row) => {
    const cells = elements.map((element, column) => {
      const inner = scope.inner({ row: row + 1, column: shape.keys[column] });
      const isBlank = element.kind === "literalExpression" && !element.text.trim();
      return isBlank ? constant(null) : logic.typed(logic.compile(element, inner), types[column], "the cell", inner);
    });
    return compileRecord(shape, cells, scope);
  });
  return compileList(records, scope);
}

/** The type of a function's result. Tools give a function's variable either the function's type or that of its result. */
export function resultType(type: FeelType): FeelType {
  return type.signature?.result ?? (type.name === "function" ? anyType : type);
}

/** `typeRef` is that of the variable that holds the function. */
export function compileDefinition(
  definition: FunctionDefinition,
  logic: Logic,
  outer: Scope,
  self?: string,
  typeRef?: string,
): Compiled {
  const { functionKind = "FEEL", body } = definition;
  const declared = logic.type(typeRef || definition.typeRef, outer);
  const parameters = definition.parameters.map(({ name, typeRef: own, optional = false }, index) => {
    const type = own ? logic.type(own, outer) : (declared.signature?.parameters[index] ?? anyType);
    return { name, type, optional };
  });
  const compileBody: Part = (scope) => {
    if (functionKind !== "FEEL") return scope.broken(foreignFunction(functionKind));
    // Where the body is itself a function, a function's type may be meant for either, and so is not checked.
    const type = body?.kind === "functionDefinition" ? anyType : resultType(declared);
    return logic.typed(logic.compile(body, scope), type, "the result", scope);
  };
  return compileFunction(parameters, compileBody, outer, outer.site(), self);
}
