// Turns a resolved tree into closures, one node at a time.
import type { Diagnostic } from "../../diagnostics/index.ts";
import { asLimitError } from "../../feel/limits.ts";
import { Shape } from "../../feel/values/context.ts";
import { findMismatch } from "../../feel/values/type.ts";
import { kindBit } from "../../feel/values/value.ts";
import { applyCheck, type Expr, type ExprOf, passingKinds } from "../../resolve/index.ts";
import { compileAgent } from "../agents/compile.ts";
import { compileTable } from "../table/table.ts";
import { compileFilter, compileItemField, compilePath } from "./access.ts";
import { compileBuiltin, compileBuiltinCall } from "./builtin-calls.ts";
import { type Compiled, computed, constant, failing, folded } from "./compiled.ts";
import { compileCall, compileFunction } from "./functions.ts";
import { keptIfInvariant } from "./invariants.ts";
import { compileFor, compileQuantifier } from "./loops.ts";
import { compileLoosePath } from "./loose-path.ts";
import {
  compileArithmetic,
  compileBetween,
  compileBound,
  compileComparison,
  compileIf,
  compileLogic,
  compileNegation,
  compileRange,
} from "./operators.ts";
import type { Code } from "./run.ts";
import { type Environment, Scope } from "./scope.ts";
import { compileContext, compileList, compileRecord } from "./structures.ts";
import { compileTests } from "./unary-tests.ts";

/** The kinds of node whose work may grow with a list. */
const costly: ReadonlySet<Expr["kind"]> = new Set(["call", "builtin call", "path", "filter", "for", "some", "every"]);

/** The rows of a relation share their keys, and so their shape. */
const shapes = new WeakMap<readonly string[], Shape>();

export const scopeIn = (environment: Environment): Scope => new Scope(environment, compile);

/** The code of an element's logic, or of an expression on its own. With any `errors` it only repeats them. */
export function compileWhole(
  logic: Expr,
  errors: readonly Diagnostic[],
  environment: Environment,
  diagnostics: Diagnostic[],
): Code {
  if (errors.length > 0) return failing(errors);
  const scope = scopeIn(environment);
  try {
    return scope.entry(scope.compile(logic).code);
  } catch (error) {
    const limit = { ...asLimitError(error).diagnostic, location: logic.location };
    diagnostics.push(limit);
    return failing([limit]);
  }
}

function compile(expr: Expr, scope: Scope): Compiled {
  if (expr.kind === "literal") return constant(expr.value);
  scope.frame.weight += 3;
  return scope.loop && costly.has(expr.kind)
    ? keptIfInvariant(scope, scope.loop, () => compileKind(expr, scope))
    : compileKind(expr, scope);
}

function compileKind(expr: Exclude<Expr, { kind: "literal" }>, scope: Scope): Compiled {
  switch (expr.kind) {
    case "local":
      return computed(scope.read(expr.local));
    case "node":
    case "given":
    case "binding":
      return computed(scope.environment.read(expr, scope));
    case "item field":
      return compileItemField(expr, scope);
    case "builtin":
      return compileBuiltin(expr, scope);
    case "list":
      return compileList(scope.compileAll(expr.items), scope);
    case "record":
      if (!shapes.has(expr.keys)) shapes.set(expr.keys, new Shape(expr.keys));
      return compileRecord(shapes.get(expr.keys)!, scope.compileAll(expr.items), scope);
    case "context":
      return compileContext(expr, scope);
    case "range":
      return compileRange(expr, scope);
    case "bound":
      return compileBound(expr, scope);
    case "negation":
      return compileNegation(expr, scope);
    case "arithmetic":
      return compileArithmetic(expr, scope);
    case "comparison":
      return compileComparison(expr, scope);
    case "and":
    case "or":
      return compileLogic(expr, scope);
    case "between":
      return compileBetween(expr, scope);
    case "in": {
      const { code } = scope.compile(expr.value);
      const test = compileTests(expr.tests, scope, false);
      return computed((run) => test(run, code(run)));
    }
    case "instance of": {
      const [subject, type] = [scope.compile(expr.value), expr.type];
      return folded([subject], (run) => {
        const value = subject.code(run);
        return value === null ? type.name === "null" : !findMismatch(value, type, false);
      });
    }
    case "if":
      return compileIf(expr, scope);
    case "for":
      return compileFor(expr, scope);
    case "some":
    case "every":
      return compileQuantifier(expr, scope);
    case "path":
      return expr.isLoose ? compileLoosePath(expr, scope) : compilePath(expr, scope);
    case "filter":
      return compileFilter(expr, scope);
    case "builtin call":
      return compileBuiltinCall(expr, scope);
    case "call":
      return compileCall(expr, scope);
    case "function":
      return compileFunction(expr, scope);
    case "typed":
      return compileTyped(expr, scope);
    case "table":
      return compileTable(expr, scope);
    case "agent":
      return compileAgent(expr, scope);
    case "fault": {
      const [site, fault] = [scope.site(expr), expr.fault];
      return computed((run) => site.fail(run, fault));
    }
  }
}

function compileTyped(expr: ExprOf<"typed">, scope: Scope): Compiled {
  const { check } = expr;
  const compiled = scope.compile(expr.value);
  const { code } = compiled;
  const site = scope.site(expr);
  const plain = passingKinds(check);
  const checked: Code = (run) => {
    const value = code(run);
    return kindBit(value) & plain ? value : site.check(run, applyCheck(check, value));
  };
  // A constraint may call `today()`, so only a check of the kind is made at load.
  return check.conversion || check.type.simple ? folded([compiled], checked) : computed(checked);
}
