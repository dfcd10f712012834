// Tells the cells and allowed values whose tests are the same in every evaluation.
import type { Node } from "../feel/syntax/tree.ts";
import { familyOf } from "../feel/values/compare.ts";
import { Range } from "../feel/values/range.ts";
import { kindBit, kindBits, type Value } from "../feel/values/value.ts";
import type { Evaluator } from "./scope.ts";
import { allParts, type Expr, isReference, type UnaryTests } from "./tree.ts";

/** The value of a literal, or of a range or a bound of literals. Most cells are these, and need not be resolved. */
export function literalValue(node: Node): Value | undefined {
  if (node.kind === "literal") return node.value;
  if (node.kind === "bound" && node.operand.kind === "literal") return Range.of(node.operator, node.operand.value);
  if (node.kind !== "range" || node.from.kind !== "literal" || node.to.kind !== "literal") return undefined;
  const [start, end] = [node.from.value, node.to.value];
  return familyOf(start) === familyOf(end) ? new Range(start, end, node.fromIncluded, node.toIncluded) : undefined;
}

const varies = (expr: Expr): boolean => isReference(expr) || expr.kind === "local" || expr.kind === "item field";

export function constantValue(expr: Expr, evaluator: Pick<Evaluator, "constant">): Value | undefined {
  if (expr.kind === "literal") return expr.value;
  return allParts(expr).some(varies) ? undefined : evaluator.constant(expr);
}

/** A value that one comparison can test: null, a boolean, or something with an order. */
const isPoint = (value: Value): boolean => kindBit(value) < kindBits.list;

const isOrdered = (end: Value | undefined): boolean =>
  end === undefined || (isPoint(end) && kindBit(end) > kindBits.boolean);

function isPointOrRange(test: Value): boolean {
  if (!(test instanceof Range)) return isPoint(test);
  return test.operator === "!=" ? isPoint(test.bound) : isOrdered(test.start) && isOrdered(test.end);
}

/** The points and ranges that the tests name, or undefined where any test is something else. */
export function pointsAndRanges<Test>(
  tests: readonly Test[],
  valueOfTest: (test: Test) => Value | undefined,
): Value[] | undefined {
  const values = new Array<Value>(tests.length);
  for (let index = 0; index < tests.length; index++) {
    let value = valueOfTest(tests[index]);
    if (value instanceof Range && value.operator === "=")
      value = value.bound instanceof Range ? undefined : value.bound;
    if (value === undefined || !isPointOrRange(value)) return undefined;
    values[index] = value;
  }
  return values;
}

export function constantTests({ tests }: UnaryTests, evaluator: Evaluator): Value[] | undefined {
  return pointsAndRanges(tests, ({ value }) => constantValue(value, evaluator));
}
