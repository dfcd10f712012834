// Writes arithmetic, comparisons, logic and unary tests.
import { Classes, evaluator, passesTest } from "../engine/index.ts";
import * as general from "../feel/values/arithmetic.ts";
import { compare, equal, relate } from "../feel/values/compare.ts";
import { type Comparison, Range } from "../feel/values/range.ts";
import { kindBits } from "../feel/values/value.ts";
import { constantTests, type ExprOf, type UnaryTests } from "../resolve/index.ts";
import { cellTests, MAX_COMPARED_TEXTS } from "./cells.ts";
import { declare, type Generator, inferred, write } from "./generator.ts";
import { BOOLEAN, isWithin, type Known } from "./known.ts";
import { arithmetic, compared, comparisons } from "./numbers.ts";
import {
  areOfKind,
  asCondition,
  isNumber,
  markerOf,
  mayBeNumber,
  named,
  notNull,
  type Operand,
  payForEquality,
} from "./operand.ts";
import { applied } from "./runtime.ts";
import { literal, type Source } from "./source.ts";

const operations = {
  "+": general.add,
  "-": general.subtract,
  "*": general.multiply,
  "/": general.divide,
  "**": general.power,
};
const MAYBE: Known = { kinds: kindBits.boolean | kindBits.null, isDouble: true };
const SCALARS = ["string", "boolean"] as const;

export function writeArithmetic(generator: Generator, expr: ExprOf<"arithmetic">): Operand {
  const { source } = generator;
  const { operator } = expr;
  const [left, right] = [write(generator, expr.left), write(generator, expr.right)];
  // A value of no known type is taken for a number, unless it is added to another such, as texts and dates are too.
  const isLikely = (operator !== "+" && operator !== "-") || isNumber(left) || isNumber(right);
  if (isLikely && mayBeNumber(left) && mayBeNumber(right)) return arithmetic(source, operator, left, right);
  return named(
    source.defined(source.call(applied, source.ref(operations[operator]), left.code(), right.code())),
    inferred(expr),
  );
}

export function writeNegation(generator: Generator, expr: ExprOf<"negation">): Operand {
  const { source } = generator;
  const operand = write(generator, expr.operand);
  if (mayBeNumber(operand)) return arithmetic(source, "negate", operand);
  return named(
    source.defined(source.call(applied, source.ref(general.negate), operand.code(), "null")),
    inferred(expr),
  );
}

/** A comparison that is null brings a diagnostic, and so goes to the closures. `order` is the engine's, for any kind. */
export function comparison(
  source: Source,
  operator: Comparison,
  left: Operand,
  right: Operand,
  order = relate,
): Operand {
  const sign = comparisons[operator];
  const isEquality = operator === "=" || operator === "!=";
  const result = (code: string): Operand => named(source.value(code), BOOLEAN);
  const areNumbers = isNumber(left) && isNumber(right);
  if (!isEquality) {
    if (areNumbers || (isNumber(left) && mayBeNumber(right)) || (mayBeNumber(left) && isNumber(right)))
      return compared(source, operator, left, right);
    if (isWithin(left.known, kindBits.date) && isWithin(right.known, kindBits.date))
      return result(`${notNull(source, left)}.epochDay ${sign} ${notNull(source, right)}.epochDay`);
    const [a, b] = [left.code(), right.code()];
    const found = source.value(`${areOfKind("number", left, right)} ? ${a} - ${b} : ${source.call(order, a, b)}`);
    source.bailIf(`${found} !== ${found}`);
    return result(`${found} ${sign} 0`);
  }
  if (left.constant === null || right.constant === null) {
    const tested = left.constant === null ? right : left;
    return result(tested.known.kinds & kindBits.null ? `${markerOf(tested)} ${sign} null` : `${operator === "!="}`);
  }
  if (areNumbers && !((left.known.kinds | right.known.kinds) & kindBits.null))
    return compared(source, operator, left, right);
  const [a, b] = [left.code(), right.code()];
  payForEquality(source, left, right);
  const areDoubles = areNumbers && left.known.isDouble && right.known.isDouble;
  if (
    areDoubles ||
    SCALARS.some((kind) => isWithin(left.known, kindBits[kind]) && isWithin(right.known, kindBits[kind]))
  )
    return result(`${a} ${sign} ${b}`);
  const kind =
    (["string", "boolean", "number"] as const).find(
      (each) => typeof left.constant === each || typeof right.constant === each,
    ) ?? "string";
  const same = source.value(`${areOfKind(kind, left, right)} ? ${a} === ${b} : ${source.call(equal, a, b)}`);
  source.bailIf(`${same} === null`);
  return result(operator === "=" ? same : `!${same}`);
}

export function writeBetween(generator: Generator, expr: ExprOf<"between">): Operand {
  const { source } = generator;
  const [value, low, high] = [expr.value, expr.low, expr.high].map((part) => write(generator, part));
  return named(
    source.value(`${comparison(source, ">=", value, low).code()} && ${comparison(source, "<=", value, high).code()}`),
    BOOLEAN,
  );
}

/** `or` where true is decisive, `and` where false is. Each operand is written only where those before leave it open. */
export function junction(source: Source, decisive: boolean, operands: readonly (() => Operand)[]): Operand {
  const [result, label] = [source.variable(`${!decisive}`), source.name()];
  let known = BOOLEAN;
  source.block(`${label}:`, () => {
    for (const operand of operands) {
      const part = operand();
      const code = asCondition(source, part);
      source.line(`if (${code} === ${decisive}) { ${result} = ${decisive}; break ${label}; }`);
      if (!(part.known.kinds & kindBits.null)) continue;
      source.line(`if (${code} === null) ${result} = null;`);
      known = MAYBE;
    }
  });
  return named(result, known);
}

/** For a short list of constant texts or numbers: the start of a conditional that settles a value of their kind. */
function among(value: Operand, { constant, known }: Operand): string {
  if (!Array.isArray(constant) || constant.length === 0 || constant.length > MAX_COMPARED_TEXTS) return "";
  const kind = (["string", "number"] as const).find((each) => constant.every((item) => typeof item === each));
  if (!kind || (kind === "string" && !known.item?.isShort)) return "";
  return `${areOfKind(kind, value)} ? ${constant.map((item) => `${value.code()} === ${literal(item)}`).join(" || ")} : `;
}

/** Whether a value passes unary tests. In a cell, a test of null may be unknown with no diagnostic. */
export function writeTests(outer: Generator, value: Operand, tests: UnaryTests, isCell: boolean): Operand {
  const { source } = outer;
  const points = isCell ? undefined : constantTests(tests, evaluator);
  if (points) {
    const cell = { negated: false, tests: points };
    const classes = new Classes([cell]);
    if (classes.axes.length === 1) {
      if (points.some((point) => point instanceof Range)) notNull(source, value);
      return named(source.value(cellTests(source, value, classes, false)(cell)), BOOLEAN);
    }
  }
  const generator = tests.subject ? declare(outer, tests.subject, value) : outer;
  const passed = junction(
    source,
    true,
    tests.tests.map(({ value: test, isCondition }) => () => {
      if (isCondition) return write(generator, test);
      if (test.kind === "bound")
        return comparison(source, test.operator, value, write(generator, test.operand), compare);
      if (test.kind === "range") {
        const above = comparison(source, test.fromIncluded ? ">=" : ">", value, write(generator, test.from), compare);
        const below = comparison(source, test.toIncluded ? "<=" : "<", value, write(generator, test.to), compare);
        return named(source.value(`${above.code()} && ${below.code()}`), BOOLEAN);
      }
      const own = write(generator, test);
      const same = `${areOfKind("boolean", value, own)} ? ${value.code()} === ${own.code()} : `;
      const general = source.call(passesTest, value.code(), own.code());
      const result = source.value(`${isWithin(value.known, kindBits.boolean) ? same : among(value, own)}${general}`);
      source.bailIf(`${result} === null`);
      return named(result, BOOLEAN);
    }),
  );
  return tests.negated
    ? named(source.value(`${passed.code()} === null ? null : !${passed.code()}`), passed.known)
    : passed;
}
