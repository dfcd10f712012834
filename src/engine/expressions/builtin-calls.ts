// Compiles calls of built-in functions, and built-ins as values.
import type { Builtin } from "../../feel/builtins/builtin.ts";
import { arrange, callBuiltin } from "../../feel/builtins/call.ts";
import { spend } from "../../feel/limits.ts";
import { Fault } from "../../feel/values/fault.ts";
import { FeelFunction } from "../../feel/values/function.ts";
import { kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import type { ExprOf } from "../../resolve/index.ts";
import { borrowed } from "./access.ts";
import { type Compiled, computed, evaluateAll, folded, inAdvance } from "./compiled.ts";
import { compileEstimated, formula, withFormula } from "./formulas.ts";
import type { Code, Run } from "./run.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";

function apply(signatures: readonly Builtin[], args: readonly Value[], run: Run, site: Site): Value | Fault {
  return callBuiltin(signatures, args, () => {
    // A record must fit the same model under another file name.
    const { text: _, file: __, ...place } = site.location;
    return JSON.stringify([run.decision?.name, place]);
  });
}

export function compileBuiltin(expr: ExprOf<"builtin">, scope: Scope): Compiled {
  const { signatures } = expr;
  const site = scope.site(expr);
  const variable = expr.variable && scope.compile(expr.variable).code;
  return computed((run) => {
    const value = variable?.(run);
    if (value instanceof FeelFunction) return value;
    spend(100);
    return new FeelFunction(signatures[0].name, signatures, (args, names) => {
      const call = arrange<Value>(signatures, args, names, null);
      return call instanceof Fault ? call : apply(call.signatures, call.args, run, site);
    });
  });
}

/** The signature for one call, with what it can work out from the constant arguments alone. */
function specialised(signature: Builtin, args: readonly Compiled[]): Builtin {
  const run = signature.prepare && inAdvance(() => signature.prepare!(args.map(({ constant }) => constant)));
  return run ? Object.create(signature, { run: { value: run } }) : signature;
}

export function compileBuiltinCall(expr: ExprOf<"builtin call">, scope: Scope): Compiled {
  const site = scope.site(expr);
  // A built-in such as `count` cannot keep hold of its arguments.
  const onlyLooks = expr.signatures.every(({ returns }) => returns === "number" || returns === "boolean");
  const args = expr.args.map((arg) => (onlyLooks && borrowed(arg, scope)) || scope.compile(arg));
  const fitting = expr.signatures.map((signature) => specialised(signature, args));
  const codes = scope.operands(args);
  const applied = (run: Run, values: Value[]): Value => site.check(run, apply(fitting, values, run, site));
  const general: Code = (run) => applied(run, evaluateAll(codes, run));
  scope.frame.weight += 16;
  if (fitting.some(({ effect }) => effect)) return computed(general);
  const [{ spread, rounding, operation }] = fitting;
  const scale = args.length > 1 ? args[1].constant : 0;
  const rounded = rounding && args[0].formula;
  if (rounded?.isCostly && typeof scale === "number") {
    const whole = formula(rounded.operation, rounded.operands, (run, a, b) =>
      applied(run, [rounded.exact(run, a, b), scale]),
    );
    return computed(compileEstimated(whole, (estimate) => estimate.rounded(scale, rounding!), scope));
  }
  const isDirect = !spread || (spread === "or list" && args.length === 1);
  const code = isDirect ? direct(fitting, codes, site) : spreading(fitting[0], codes, site);
  const compiled = folded(args, code ?? general);
  return operation
    ? withFormula(
        compiled,
        formula(operation, args, (run, value) => applied(run, [value])),
      )
    : compiled;
}

/** A call such as `max(a, b)`, whose arguments are the items of its one list. */
function spreading({ parameters, run: body }: Builtin, codes: Code[], site: Site): Code | undefined {
  if (parameters.length > 1 || !(parameters[0].passes & kindBits.list)) return undefined;
  return (run) => site.check(run, body(evaluateAll(codes, run)));
}

/** Where the arguments fit the first signature as they are, which is nearly always, the body is called with no array. */
function direct(fitting: readonly Builtin[], codes: Code[], site: Site): Code | undefined {
  const [{ parameters, run: body }] = fitting;
  const [first, second, third] = codes;
  const [p, q, r] = parameters.map(({ passes }) => passes);
  switch (codes.length) {
    case 1:
      return (run) => {
        const a = first(run);
        return site.check(run, kindBit(a) & p ? body(a) : apply(fitting, [a], run, site));
      };
    case 2:
      return (run) => {
        const a = first(run);
        const b = second(run);
        return site.check(run, kindBit(a) & p && kindBit(b) & q ? body(a, b) : apply(fitting, [a, b], run, site));
      };
    case 3:
      return (run) => {
        const a = first(run);
        const b = second(run);
        const c = third(run);
        const fits = kindBit(a) & p && kindBit(b) & q && kindBit(c) & r;
        return site.check(run, fits ? body(a, b, c) : apply(fitting, [a, b, c], run, site));
      };
    default:
      return undefined;
  }
}
