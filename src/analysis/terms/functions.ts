// Functions as terms. A call is replaced by the function's body, so that proofs reach the tables in knowledge models.

import { argumentOrder } from "../../feel/values/function.ts";
import { quote } from "../../feel/values/print.ts";
import type { FeelType } from "../../feel/values/type.ts";
import type { ExprOf, Origin } from "../../resolve/index.ts";
import { EVERYTHING } from "../sets/value-set.ts";
import { applied, termOfExpr } from "./expressions.ts";
import type { Scope } from "./scope.ts";
import type { Condition, Term } from "./term.ts";

export interface Callable {
  parameters: readonly { name: string; type: FeelType }[];
  /** The body's term for these arguments, at a call that runs under `caller`'s conditions. */
  inline(args: readonly Term[], caller: Scope): Term;
}

/** Functions that call others twice over would otherwise grow without bound. */
const MAX_INLINED = 3000;

/** Makes the function callable, and reads its body once on its own, with a variable for each parameter. */
export function termOfFunction(expr: ExprOf<"function">, scope: Scope): Term {
  const { terms, translation } = scope;
  const { parameters, self, body } = expr;
  const whole = scope.opaque(expr, { isTotal: () => true });
  const bodyOn = (args: readonly Term[], outer: Scope): Term =>
    termOfExpr(
      body,
      parameters.reduce(
        (inner, parameter, at) => inner.declare(parameter, args[at]),
        self ? outer.declare(self, whole) : outer,
      ),
    );
  translation.callables.set(whole, {
    parameters,
    inline: (args, { guards, owner, decision }) => bodyOn(args, scope.with({ guards, owner, decision, isCall: true })),
  });
  if (!scope.isCall && !terms.comparing) {
    const variables = parameters.map((each) =>
      translation.variable("parameter", each, each.name, each.type, `${whole.id} ${each.name}`),
    );
    translation.inlining.add(whole);
    bodyOn(variables, scope.with({ owner: whole, guards: [] }));
    translation.inlining.delete(whole);
  }
  return whole;
}

/** That none of the terms fails. */
export const succeeding = (parts: readonly Term[], { terms }: Scope): Condition[] =>
  parts.filter((part) => terms.mayFail(part)).map((part) => [part, EVERYTHING]);

export function callOf(
  callee: Term,
  args: readonly Term[],
  names: readonly string[] | undefined,
  scope: Scope,
  origin: Origin,
): Term {
  const { terms, translation } = scope;
  const callable = translation.callables.get(callee);
  const signature = callable && { parameters: callable.parameters.map((each) => ({ ...each, optional: false })) };
  const order =
    signature &&
    (names
      ? argumentOrder(signature, names)
      : args.length === signature.parameters.length
        ? [...args.keys()]
        : undefined);
  if (!callable || !order || translation.inlining.has(callee) || translation.inlined++ > MAX_INLINED) {
    const { location } = origin;
    return applied(
      origin,
      [callee, ...args],
      scope,
      ([target, ...holes]) => ({ kind: "call", callee: target, args: holes, names, location }),
      { pure: false },
    );
  }
  const conditions: Condition[] = [];
  const values = callable.parameters.map(({ name, type }, at) => {
    const given = order[at] < 0 ? terms.null : args[order[at]];
    scope.typed(
      given,
      { type, subject: `the argument ${quote(name)}`, conversion: undefined, isLenient: false },
      origin,
    );
    // An argument that does not fit stops the whole call, just as a value that does not fit its column stops its table.
    const accepted = translation.strictly.accepted(given, type);
    conditions.push(...accepted.conditions);
    return accepted.term;
  });
  translation.inlining.add(callee);
  const result = callable.inline(values, scope.when(...conditions, ...succeeding(args, scope)));
  translation.inlining.delete(callee);
  return terms.strict([callee, ...args], terms.guarded(conditions, result, scope.fault("type-mismatch")));
}
