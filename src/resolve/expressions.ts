// Resolves FEEL's syntax trees: binds each name, chooses each built-in, and looks each type up.
import { didYouMean } from "../diagnostics/index.ts";
import type { OperandRole } from "../dialects/index.ts";
import { arrange } from "../feel/builtins/call.ts";
import { otherFunction } from "../feel/syntax/hints.ts";
import type { Node, NodeOf, TypeNode, UnaryTestsNode } from "../feel/syntax/tree.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import { anyType, defineType, type FeelType, listType } from "../feel/values/type.ts";
import { kindBits } from "../feel/values/value.ts";
import {
  foreignFunction,
  literal,
  type Part,
  resolveContext,
  resolveFilter,
  resolveFunction,
  resolveLoop,
} from "./forms.ts";
import { parseExpressionIn } from "./parse.ts";
import type { Scope } from "./scope.ts";
import type { Expr, Local, Origin, UnaryTests } from "./tree.ts";
import { operand } from "./type-checks.ts";

/** The kinds of node that never give a number, and so cannot be a position in a list. */
const conditions: ReadonlySet<Node["kind"]> = new Set([
  "comparison",
  "and",
  "or",
  "between",
  "in",
  "instance of",
  "some",
  "every",
]);

const isFiltered = (node: Node): boolean => node.kind === "filter" || (node.kind === "path" && isFiltered(node.base));

const part =
  (node: Node): Part =>
  (scope, self) =>
    resolveSyntax(node, scope, self);

/** Text in one of the model's expression languages. */
export function resolveText(text: string, language: string | undefined, outer: Scope, self?: string): Expr {
  const scope = outer.inner({ text });
  return resolveSyntax(parseExpressionIn(scope.environment.unit, text, language, scope.known), scope, self);
}

/** `self` is the name by which a function that stands here may call itself. */
export function resolveSyntax(node: Node, scope: Scope, self?: string): Expr {
  const at = scope.origin(node);
  const of = (inner: Node): Expr => resolveSyntax(inner, scope);
  switch (node.kind) {
    case "literal":
      return literal(node.value, at);
    case "invalid":
      return scope.error(new Fault(node.code, node.message, node.hint), at);
    case "name":
      return node.isInput ? resolveInput(node.name, scope, at) : resolveName(node.name, scope, at);
    case "list":
      return { kind: "list", items: node.items.map(of), ...at };
    case "context": {
      const entries = node.entries.map((entry) => ({
        name: entry.key,
        value: part(entry.value),
        at: scope.origin(entry),
      }));
      return resolveContext(entries, undefined, scope, at);
    }
    case "range": {
      const { fromIncluded, toIncluded } = node;
      return { kind: "range", from: of(node.from), to: of(node.to), fromIncluded, toIncluded, ...at };
    }
    case "bound":
      return { kind: "bound", operator: node.operator, operand: of(node.operand), ...at };
    case "negation":
      return { kind: "negation", operand: of(node.operand), ...at };
    case "arithmetic":
      return { kind: "arithmetic", operator: node.operator, left: of(node.left), right: of(node.right), ...at };
    case "comparison": {
      const { operator, left, right } = node;
      const side = (own: Node, other: Node): Expr =>
        /^!?=/.test(operator) && isFiltered(own) && other.kind === "literal"
          ? operand("filtered", of(own), scope)
          : of(own);
      return { kind: "comparison", operator, left: side(left, right), right: side(right, left), ...at };
    }
    case "and":
    case "or":
      return { kind: node.kind, operands: node.operands.map(of), ...at };
    case "between": {
      const [value, low, high] = [node.value, node.low, node.high].map((each) => operand("between", of(each), scope));
      return { kind: "between", value, low, high, ...at };
    }
    case "in": {
      // Within a table's cell, `?` stays the column's value.
      const subject = scope.lookUp("?").local ? undefined : { name: "?" };
      const value = of(node.value);
      const role = node.tests.length === 1 && node.tests[0].kind !== "literal" ? "in" : undefined;
      const tests = resolveTests({ negated: false, tests: node.tests }, scope, subject, role);
      return { kind: "in", value, tests, ...at };
    }
    case "instance of":
      return { kind: "instance of", value: of(node.value), type: resolveType(node.type, scope), ...at };
    case "if": {
      const cases = node.cases.map(({ condition, then }) => ({ condition: of(condition), then: of(then) }));
      return { kind: "if", cases, otherwise: of(node.else), isBoxed: false, ...at };
    }
    case "for":
    case "some":
    case "every": {
      const iterators = node.iterators.map(({ name, domain, to }) => ({
        name,
        domain: part(domain),
        to: to && part(to),
        at: scope.origin({ start: domain.start, end: (to ?? domain).end }),
      }));
      return resolveLoop({ kind: node.kind, iterators, body: part(node.body), isBoxed: false }, scope, at);
    }
    case "path": {
      const isLoose = scope.environment.unit.dialect.readsLoosely;
      return importedMember(node, scope, at) ?? { kind: "path", base: of(node.base), name: node.name, isLoose, ...at };
    }
    case "filter":
      return resolveFilter(of(node.base), part(node.condition), conditions.has(node.condition.kind), scope, at);
    case "call":
      return resolveCall(node.callee, node.args.map(of), node.names, scope, at);
    case "function": {
      const parameters = node.parameters.map(({ name, type }) => ({
        name,
        type: type ? resolveType(type, scope) : anyType,
        optional: false,
      }));
      const isPmml = node.body.kind === "context" && node.body.entries.some(({ key }) => key === "pmml");
      const external: Part = (inner) => inner.error(foreignFunction(isPmml ? "PMML" : "Java"), at);
      return resolveFunction(parameters, node.external ? external : part(node.body), scope, at, self);
    }
  }
}

export function resolveTests(
  { negated, tests }: UnaryTestsNode,
  outer: Scope,
  subject: Local | undefined,
  role?: OperandRole,
): UnaryTests {
  const scope = outer.inner();
  if (subject) scope.declare(subject);
  return {
    negated,
    subject,
    tests: tests.map((test) => {
      if (subject) scope.read.delete(subject);
      const value = resolveSyntax(test, scope);
      const isCondition = subject !== undefined && scope.read.has(subject);
      const own = isCondition ? "test" : role;
      return { value: own ? operand(own, value, scope) : value, isCondition };
    }),
  };
}

function resolveName(name: string, scope: Scope, at: Origin): Expr {
  const { items } = scope.lookUp(name);
  const inItems = (otherwise?: Expr): Expr => ({ kind: "item field", name, items, otherwise, ...at });
  const declared =
    scope.declared(name, at) ?? scope.environment.implied?.(at, name, items.length > 0 ? "field" : "value");
  if (declared) return items.length > 0 ? inItems(declared) : declared;
  if (name === "?")
    return scope.error(new Fault("unknown-name", "? stands for the tested value, and only in a unary test"), at);

  const { unit, undeclared } = scope.environment;
  const signatures = unit.library.get(name);
  // In a filter, `count` or `date` is far more likely a field that one item lacks than the function.
  const otherwise: Expr | undefined =
    items.length > 0
      ? inItems()
      : signatures && !signatures[0].strict
        ? { kind: "builtin", signatures, variable: undefined, ...at }
        : undefined;
  const node = undeclared?.(name, !otherwise);
  if (!node) return otherwise ?? scope.error(unknownName(name, scope), at);
  if (!otherwise) return { kind: "node", node, ...at };
  const given: Expr = { kind: "given", node, otherwise, ...at };
  return items.length > 0 ? inItems(given) : given;
}

/** The whole input is read, but is not one that a caller gives. */
function resolveInput(name: string, { environment }: Scope, at: Origin): Expr {
  const node = environment.undeclared!(name, name !== environment.unit.dialect.wholeInput);
  return { kind: "given", node, otherwise: literal(null, at), ...at };
}

function unknownName(name: string, scope: Scope): Fault {
  const { rule, text } = scope.location;
  const isBareCell = rule !== undefined && text?.trim() === name;
  const quoting = isBareCell ? `a string goes in double quotes: ${quote(name)}` : undefined;
  return new Fault(
    "unknown-name",
    `${quote(name)} is not defined`,
    scope.hintFor(name, ["true", "false", "null"]) ?? quoting,
  );
}

/** `Import.Element` is one name. */
function importedMember({ base, name }: NodeOf<"path">, scope: Scope, at: Origin): Expr | undefined {
  return base.kind === "name" && !base.isInput && !scope.lookUp(base.name).local
    ? scope.environment.resolve?.(at, base.name, name)
    : undefined;
}

/** A call of a built-in, of a declared name, or of whatever an expression gives. */
export function resolveCall(
  target: Node,
  args: readonly Expr[],
  names: readonly string[] | undefined,
  scope: Scope,
  at: Origin,
  isBoxed = false,
): Expr {
  const call = (callee: Expr): Expr => ({ kind: "call", callee, args, names, ...at });
  if (target.kind !== "name") return call(resolveSyntax(target, scope));

  const { library, dialect } = scope.environment.unit;
  const name = scope.origin(target);
  const signatures = library.get(target.name);
  const variable =
    scope.declared(target.name, name) ??
    (signatures && !isBoxed
      ? undefined
      : scope.environment.implied?.(name, target.name, isBoxed ? "invoked" : "value"));
  if (variable) return call(signatures ? { kind: "builtin", signatures, variable, ...name } : variable);

  const badCall = (fault: Fault, where: Origin): Expr => {
    if (!dialect.toleratesBadCalls) return scope.error(fault, where, args);
    scope.warn(fault, where);
    return { kind: "fault", fault, parts: args, ...where };
  };
  if (!signatures) {
    const hint = otherFunction(target.name) ?? scope.hintFor(target.name, library.keys());
    return badCall(new Fault("unknown-function", `there is no function ${quote(target.name)}`, hint), name);
  }
  const arranged = arrange(signatures, args, names, literal(null, at));
  return arranged instanceof Fault ? badCall(arranged, at) : { kind: "builtin call", ...arranged, ...at };
}

function resolveType(node: TypeNode, scope: Scope): FeelType {
  const { types } = scope.environment;
  const of = (inner: TypeNode): FeelType => resolveType(inner, scope);
  const text = scope.location.text?.slice(node.start, node.end) ?? node.kind;
  switch (node.kind) {
    case "named": {
      const type = types.get(node.name);
      if (type) return type;
      const hint = didYouMean(node.name, types.keys());
      scope.error(new Fault("unknown-type", `there is no type ${quote(node.name)}`, hint), scope.origin(node));
      return anyType;
    }
    case "list":
      return listType(of(node.item));
    case "range":
      return defineType(text, kindBits.range, { item: of(node.item) });
    case "context":
      return defineType(text, kindBits.context, {
        fields: node.fields.map(({ name, type }) => ({ name, type: of(type) })),
      });
    case "function":
      return defineType(text, kindBits.function, {
        signature: { parameters: node.parameters.map(of), result: of(node.result) },
      });
  }
}
