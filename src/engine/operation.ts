// Runs a part of a model on its own, on values that stand for whatever it reads from outside itself.

import type { Diagnostic } from "../diagnostics/index.ts";
import type { Dialect } from "../dialects/index.ts";
import { standard } from "../dialects/standard.ts";
import { Halt, spend } from "../feel/limits.ts";
import type { Value } from "../feel/values/value.ts";
import type { Evaluator, Expr, GraphNode, Local, Reference, UnaryTests } from "../resolve/index.ts";
import { scopeIn } from "./expressions/compile.ts";
import { type Code, Run } from "./expressions/run.ts";
import type { Scope } from "./expressions/scope.ts";
import { compileTests } from "./expressions/unary-tests.ts";

/**
 * Undefined stands for a failure, among the arguments and as the result. It throws at a limit, where a dialect ends the
 * evaluation, and where it meets an agent decision. `diagnostics` receives what it reports.
 */
export type Operation = (args: readonly (Value | undefined)[], diagnostics?: Diagnostic[]) => Value | undefined;

/** Gives the position of the argument that stands for a reference, or for a local that is declared further out. */
export type PositionOf = (outer: Reference | Local) => number;

function scopeOver(positionOf: PositionOf, holder: GraphNode | Dialect = standard, root?: Expr): Scope {
  const [node, dialect] = "unit" in holder ? [holder, holder.unit.dialect] : [undefined, holder];
  function argument(outer: Reference | Local): Code {
    const position = positionOf(outer);
    return (run) => {
      const value = run.globals[position] as Value | undefined;
      if (value !== undefined) return value;
      // A dialect that goes on after an error has no failures but those that end the evaluation.
      if (dialect.onError === "continue") throw new Halt("failed-requirement", "an argument has failed");
      return run.fail(outer, undefined);
    };
  }
  function read(reference: Reference, scope: Scope): Code {
    const code = argument(reference);
    if (reference.kind !== "given") return code;
    const otherwise = scope.compile(reference.otherwise).code;
    return (run) => code(run) ?? otherwise(run);
  }

  return scopeIn({ suspends: false, tracing: false, dialect, node, root, read, readFree: argument });
}

/**
 * `holder` is the element that holds the expression, or the dialect of one that stands alone. `decision` is the one that
 * runs it, or just its logic, whose tests for null let a field be absent.
 */
export function compileOperation(
  expr: Expr,
  holder: GraphNode | Dialect,
  decision: GraphNode | Expr | undefined,
  positionOf: PositionOf,
): Operation {
  const [running, root] = decision && "unit" in decision ? [decision] : [undefined, decision];
  const scope = scopeOver(positionOf, holder, root);
  const code = scope.entry(scope.compile(expr).code);
  return (args, diagnostics) => {
    const run = new Run({}, 0, undefined, diagnostics);
    run.globals.push(...args);
    run.decision = running;
    const value = code(run);
    return run.failure && scope.failsClosed ? undefined : value;
  };
}

function readsNothing(): never {
  throw new TypeError("a constant reads a variable");
}

function predicate(tests: UnaryTests): (value: Value) => boolean {
  const scope = scopeOver(readsNothing);
  const test = compileTests(tests, scope, true);
  const { size, weight } = scope.frame;
  return (value) => {
    spend(weight + 4 * tests.tests.length + 40);
    const run = new Run({}, 0);
    run.locals = new Array(size);
    return test(run, value) === true && !run.failure;
  };
}

export const evaluator: Evaluator = { constant: (expr) => scopeOver(readsNothing).compile(expr).constant, predicate };
