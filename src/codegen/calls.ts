// Writes calls: a model's own functions in place, and built-ins by their bodies.

import type { Builtin } from "../feel/builtins/builtin.ts";
import { callBuiltin } from "../feel/builtins/call.ts";
import { standardLibrary } from "../feel/builtins/library.ts";
import { argumentOrder } from "../feel/values/function.ts";
import type { Rounding } from "../feel/values/number.ts";
import { kindBit, kindBits } from "../feel/values/value.ts";
import type { ExprOf } from "../resolve/index.ts";
import { aggregates } from "./aggregates.ts";
import { Choice } from "./choice.ts";
import { delegate, type Generator, inferred, write } from "./generator.ts";
import { BOOLEAN, isWithin, WHOLE } from "./known.ts";
import { itemsOf, streamOf } from "./loops.ts";
import { arithmetic, comparisons, estimateOf, rounded } from "./numbers.ts";
import {
  areOfKind,
  asCondition,
  constantOperand,
  isNumber,
  markerOf,
  mayBeNumber,
  named,
  type Operand,
  payForEquality,
} from "./operand.ts";
import { settled } from "./runtime.ts";
import { type Source, Unsupported } from "./source.ts";
import { checked } from "./structures.ts";

const MAX_SCALE = 15;
const MAX_NESTED_CALLS = 20;

export function writeCall(generator: Generator, { callee, args: parts, names }: ExprOf<"call">): Operand {
  const { source, calls } = generator;
  const { closure } = write(generator, callee);
  if (!closure || calls.includes(closure.expr) || calls.length > MAX_NESTED_CALLS) throw new Unsupported();
  const { expr } = closure;
  const args = parts.map((part) => write(generator, part));
  const order = names ? argumentOrder(expr, names) : [...args.keys()];
  if (order?.length !== expr.parameters.length || order.includes(-1)) throw new Unsupported();
  const locals = new Map(closure.locals);
  for (const [at, parameter] of expr.parameters.entries())
    locals.set(
      parameter,
      checked(source, args[order[at]], { type: parameter.type, subject: "", conversion: undefined, isLenient: false }),
    );
  source.depth = Math.max(source.depth, calls.length + 1);
  if (expr.self) locals.set(expr.self, write(generator, callee));
  return write({ ...generator, holder: closure.holder, locals, calls: [...calls, expr] }, expr.body);
}

const isStandard = ({ name, run }: Builtin): boolean => standardLibrary.get(name)?.[0].run === run;

/** A dialect's division may have a result where FEEL's has a fault, so its own body is asked about a divisor of zero. */
function quotient(source: Source, { run }: Builtin, dividend: Operand, divisor: Operand): Operand {
  const choice = new Choice(source);
  source.block(`if (${estimateOf(source, divisor).value} === 0)`, () => {
    source.bailIf(`${source.call(run, dividend.code(), divisor.code())} !== null`);
    choice.set(constantOperand(source, null));
  });
  source.block("else", () => choice.set(arithmetic(source, "/", dividend, divisor)));
  return choice.result();
}

/** The functions that are written out, where their arguments allow it. */
function inline(source: Source, signature: Builtin, args: readonly Operand[]): Operand | undefined {
  const { name, operation, onNumbers } = signature;
  if (onNumbers === "abs") return mayBeNumber(args[0]) ? arithmetic(source, "abs", args[0]) : undefined;
  const operator = (["+", "-", "*", "/"] as const).find((each) => each === onNumbers);
  const rounding = signature.rounding ?? (operator ? undefined : (onNumbers as Rounding | undefined));
  const [first, second] = args;
  const scale = second ? second.constant : 0;
  if (
    rounding &&
    mayBeNumber(first) &&
    typeof scale === "number" &&
    Number.isInteger(scale) &&
    scale >= 0 &&
    scale <= MAX_SCALE
  )
    return rounded(source, first, scale, rounding);
  if (operation && mayBeNumber(first)) return arithmetic(source, operation, first);
  if (operator === "/" && args.every(mayBeNumber)) return quotient(source, signature, first, second);
  if (operator && args.every(mayBeNumber) && (operator === "*" || args.some(isNumber)))
    return arithmetic(source, operator, first, second);
  if (!isStandard(signature)) return undefined;
  const items = args.length === 1 ? first.items : args;
  switch (name) {
    case "abs":
      return isNumber(first) ? arithmetic(source, "abs", first) : undefined;
    case "min":
    case "max":
    case "sum":
      if (!items || items.length < 2 || !items.some(isNumber) || !items.every(mayBeNumber)) return undefined;
      return items.reduce((a, b) => arithmetic(source, name === "sum" ? "+" : name, a, b));
    case "not": {
      const code = asCondition(source, first);
      source.bailIf(`${code} === null`);
      return named(source.value(`!${code}`), BOOLEAN);
    }
    case "count": {
      if (args.length > 1 || !isWithin(first.known, kindBits.list)) return undefined;
      const list = markerOf(first);
      source.bailIf(`${list} === null`);
      return named(source.value(`${list}.length`), WHOLE);
    }
    default:
      return undefined;
  }
}

/** For a built-in that is a comparison: the start of a conditional that settles two plain values of one kind. */
function shortcut(source: Source, { test }: Builtin, [left, right]: readonly Operand[]): string {
  if (!test || test.operator === "in") return "";
  const { operator, operand } = test;
  const [a, sign] = [left.code(), comparisons[operator]];
  if (operand === null) return `true ? ${a} ${sign} null : `;
  if (operand !== undefined)
    return typeof operand === "boolean" ? `typeof ${a} === "boolean" ? ${a} ${sign} ${operand} : ` : "";
  const isEquality = operator === "=" || operator === "!=";
  const kind =
    isEquality && !isNumber(left) && !isNumber(right)
      ? right.known.kinds === kindBits.boolean
        ? "boolean"
        : "string"
      : "number";
  if (kind === "string") payForEquality(source, left, right);
  return `${areOfKind(kind, left, right)} ? ${a} ${sign} ${right.code()} : `;
}

export function writeBuiltinCall(generator: Generator, expr: ExprOf<"builtin call">): Operand {
  const { source } = generator;
  const { signatures } = expr;
  if (expr.args.some(({ kind }) => kind === "function" || kind === "builtin")) return delegate(generator, expr);
  const [signature] = signatures;
  const isAggregate = signatures.length === 1 && expr.args.length === 1 && isStandard(signature);
  const aggregate = isAggregate ? aggregates.get(signature.name) : undefined;
  const list = aggregate && streamOf(generator, expr.args[0]);
  if (list && "each" in list) return aggregate(source, list);
  const args = list ? [list] : expr.args.map((arg) => write(generator, arg));
  const written = signatures.length === 1 ? inline(source, signature, args) : undefined;
  if (written) return written;
  if (list && isWithin(list.known, kindBits.list)) return aggregate(source, itemsOf(generator, list));

  const { parameters, spread, effect, prepare } = signature;
  const codes = args.map((arg) => arg.code());
  const general = source.call(callBuiltin, source.ref(signatures), `[${codes}]`);
  if (effect || (spread && (spread === "always" || args.length > 1)))
    return named(source.defined(`${source.ref(settled)}(${general})`), inferred(expr));
  // Where the arguments fit the first signature as they are, which is nearly always, its body is called with no array.
  const fits = args.flatMap(({ known }, at) => {
    const { passes } = parameters[at];
    if ((known.kinds & ~passes) === kindBits.null) return `${codes[at]} !== null`;
    const kind = (["string", "number", "boolean"] as const).find((each) => (known.kinds & passes) === kindBits[each]);
    return (known.kinds & ~passes) === 0
      ? []
      : kind
        ? `typeof ${codes[at]} === "${kind}"`
        : `(${source.ref(kindBit)}(${codes[at]}) & ${passes}) !== 0`;
  });
  const direct = source.call(prepare?.(args.map(({ constant }) => constant)) ?? signature.run, ...codes);
  const result = fits.length === 0 ? direct : `${fits.join(" && ")} ? ${direct} : ${general}`;
  return named(source.defined(`${shortcut(source, signature, args)}${source.ref(settled)}(${result})`), inferred(expr));
}
