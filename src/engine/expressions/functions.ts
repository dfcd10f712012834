// Compiles function definitions, and binds the arguments of a call to their parameters.

import { checkDepth, meter, spend } from "../../feel/limits.ts";
import { Fault } from "../../feel/values/fault.ts";
import {
  argumentOrder,
  FeelFunction,
  type Invoke,
  type Ordering,
  type Parameter,
  type Signature,
  takes,
  wrongArguments,
} from "../../feel/values/function.ts";
import { describe, quote } from "../../feel/values/print.ts";
import { anyType, coerce, findMismatch, plainKinds } from "../../feel/values/type.ts";
import { ANY_KIND, kindBit, type Value } from "../../feel/values/value.ts";
import type { ExprOf } from "../../resolve/index.ts";
import { type Compiled, computed, evaluateAll } from "./compiled.ts";
import { awaited, mayResume, started } from "./pending.ts";
import { Pending, type Run, type Suspension } from "./run.ts";
import { type Scope, snapshot } from "./scope.ts";
import type { Site } from "./site.ts";

/** Writes a call's arguments, converted to their types, to the first slots of `target`; or gives the reason why not. */
export type Bind = (
  run: Run,
  target: (Value | Pending)[],
  args: (Value | Pending)[],
  names?: readonly string[],
) => Fault | undefined;

/** An argument or a call that waits for an agent. */
const CELL: Suspension = { isCell: true, failsReaders: true };

export function binder(name: string, signature: Signature, site: Site): Bind {
  const { parameters } = signature;
  const plain = parameters.map(({ type }) => plainKinds(type));
  // A call site passes the same array of names every time.
  const orders = new Map<readonly string[], number[] | undefined>();
  const isUntyped = plain.every((kinds) => kinds === ANY_KIND);
  const converted = (value: Value, { name: parameter, type }: Parameter): Value | Fault =>
    findMismatch(value, type) ? coerce(value, type, `the argument ${quote(parameter)} of ${name}()`) : value;
  const convertedLater = (run: Run, pending: Pending, parameter: Parameter): Value | Pending =>
    started(run, () => site.check(run, converted(awaited(run, pending), parameter)), CELL);
  const bind: Bind = (run, target, args, names) => {
    const order = names && (orders.get(names) ?? orders.set(names, argumentOrder(signature, names)).get(names));
    if (names ? !order : !takes(signature, args.length)) return wrongArguments(name, [signature], args.length, names);
    for (let index = 0; index < parameters.length; index++) {
      const parameter = parameters[index];
      const position = order ? order[index] : index < args.length ? index : -1;
      let value: Value | Fault | Pending = position < 0 ? null : args[position];
      if (position < 0 && !parameter.optional) {
        site.fail(run, new Fault("missing-argument", `${name}() got no argument for ${quote(parameter.name)}`));
      }
      if (value instanceof Pending) value = plain[index] === ANY_KIND ? value : convertedLater(run, value, parameter);
      else if (!(kindBit(value) & plain[index])) value = converted(value, parameter);
      if (value instanceof Fault) return value;
      target[index] = value;
    }
    return undefined;
  };
  if (!isUntyped) return bind;
  return (run, target, args, names) => {
    if (names || args.length !== parameters.length) return bind(run, target, args, names);
    for (let index = 0; index < args.length; index++) target[index] = args[index];
    return undefined;
  };
}

/** With `isResumable`, a body that waits gives its `Pending` as the result, and goes on by itself. */
type LazyInvoke = (
  args: (Value | Pending)[],
  names: readonly string[] | undefined,
  isResumable?: boolean,
) => Value | Fault | Pending;

/** Takes arguments that still wait for an agent, so that only those which its body reads are asked for. */
class LazyFunction extends FeelFunction {
  declare readonly invoke: LazyInvoke & Invoke;
}

export function compileFunction(expr: ExprOf<"function">, outer: Scope): Compiled {
  const { parameters, self } = expr;
  const [site, ordering] = [outer.site(expr), orderingOf(expr)];
  const scope = outer.functionBody();
  const { frame } = scope;
  // The arguments take the first slots.
  for (const parameter of parameters) scope.declare(parameter);
  const selfSlot = self ? scope.declare(self) : -1;
  const { code } = scope.compile(expr.body);

  const name = self?.name ?? "function";
  const signatures = [{ parameters }];
  const bind = binder(name, signatures[0], site);
  const captures = Array.from(frame.captures, ([{ isGrowing }, { from, to }]) => ({ from, to, isGrowing }));
  const { size } = frame;
  const Defined = outer.environment.suspends ? LazyFunction : FeelFunction;
  const weight = frame.weight + size + 8;
  outer.frame.weight += 160 + 8 * captures.length;

  return computed((run) => {
    const captured = captures.map(({ from, isGrowing }) => (isGrowing ? snapshot(run, from) : run.locals[from]));
    const invoke: LazyInvoke = (args, names, isResumable) => {
      spend(weight);
      const own = new Array<Value | Pending>(size);
      const fault = bind(run, own, args, names);
      if (fault) return fault;
      for (let index = 0; index < captures.length; index++) own[captures[index].to] = captured[index];
      if (selfSlot >= 0) own[selfSlot] = value;
      const callers = run.locals;
      run.locals = own;
      try {
        checkDepth(++meter.depth);
        return isResumable ? started(run, code, CELL, true) : code(run);
      } finally {
        meter.depth--;
        run.locals = callers;
      }
    };
    const value = new Defined(name, signatures, invoke as Invoke, ordering);
    return value;
  });
}

/** Calls whatever the callee evaluates to. */
export function compileCall(expr: ExprOf<"call">, scope: Scope): Compiled {
  const { names } = expr;
  const [args, callee, site] = [scope.compileAll(expr.args), scope.compile(expr.callee), scope.site(expr)];
  const [target, ...codes] = scope.operands([callee, ...args]);
  const call = (run: Run, value: Value): Value => {
    if (value instanceof FeelFunction) return site.check(run, value.invoke(evaluateAll(codes, run), names));
    const code = value === null ? "null-operand" : "unknown-function";
    return site.fail(run, new Fault(code, `cannot call ${describe(value)}`));
  };
  if (!scope.environment.suspends) return computed((run) => call(run, target(run)));

  // A call that waits stays in a slot. Its caller then finds the result there, and need not repeat a whole recursion.
  const isSteady = scope.isResumable;
  const slot = scope.frame.allocate();
  return computed((run) => {
    const { locals, failure } = run;
    if (locals[slot] !== undefined) return awaited(run, locals[slot]);
    const value = target(run);
    if (!(value instanceof LazyFunction)) return call(run, value);
    const isResumable = isSteady && mayResume(run);
    const given = args.map(({ code }) => started(run, code, CELL, isResumable));
    const result = value.invoke(given, names, isResumable);
    if (!(result instanceof Pending)) return site.check(run, result);
    if (run.failure === failure) locals[slot] = result;
    return awaited(run, result);
  });
}

/** Set where a function does nothing but compare the same path of its two parameters with `<` or `>`. */
function orderingOf({ parameters, body }: ExprOf<"function">): Ordering | undefined {
  if (parameters.length !== 2 || parameters.some(({ type }) => type !== anyType)) return undefined;
  if (body.kind !== "comparison" || (body.operator !== "<" && body.operator !== ">")) return undefined;
  const path: string[] = [];
  let { left, right } = body;
  for (
    ;
    left.kind === "path" && right.kind === "path" && left.name === right.name;
    [left, right] = [left.base, right.base]
  )
    path.unshift(left.name);
  const [first, second] = [left, right].map((side) =>
    parameters.findIndex((parameter) => side.kind === "local" && side.local === parameter),
  );
  return first + second === 1 ? { path, descending: (first === 1) !== (body.operator === ">") } : undefined;
}
