// Tells the cells whose tests are the same in every evaluation, which an index can answer.
import { compile } from "../../feel/compile/compile.ts";
import { Scope } from "../../feel/compile/scope.ts";
import { findNode, type Node, type UnaryTestsNode } from "../../feel/syntax/tree.ts";
import { familyOf } from "../../feel/values/compare.ts";
import { Range } from "../../feel/values/range.ts";
import { kindBit, kindBits, type Value } from "../../feel/values/value.ts";

/** The expression's value, if it is constant. Most cells are literals, which need no compiler. */
export function constantOf(node: Node, scope: Scope): Value | undefined {
  if (node.kind === "literal") return node.value;
  if (node.kind === "bound" && node.operand.kind === "literal") return Range.of(node.operator, node.operand.value);
  if (node.kind === "range" && node.from.kind === "literal" && node.to.kind === "literal") {
    const [start, end] = [node.from.value, node.to.value];
    return familyOf(start) === familyOf(end) ? new Range(start, end, node.fromIncluded, node.toIncluded) : undefined;
  }
  const { environment } = scope;
  const isVariable = (name: string): boolean =>
    !environment.library.has(name) || scope.lookUp(name).local !== undefined || environment.resolve(name) !== undefined;
  if (findNode(node, (each) => each.kind === "name" && isVariable(each.name))) return undefined;
  // Whatever is wrong with the expression is reported when it is compiled for use.
  const trial = new Scope(Object.assign({}, environment, { diagnostics: [], undeclared: undefined }), scope.location);
  return trial.whole(() => compile(node, trial)).constant;
}

/** A value that one comparison can test: null, a boolean, or something with an order. */
function isPoint(value: Value): boolean {
  return kindBit(value) < kindBits.list;
}

function isOrdered(end: Value | undefined): boolean {
  return end === undefined || (isPoint(end) && kindBit(end) > kindBits.boolean);
}

function isIndexable(test: Value): boolean {
  if (!(test instanceof Range)) return isPoint(test);
  return test.operator === "!=" ? isPoint(test.bound) : isOrdered(test.start) && isOrdered(test.end);
}

/** The points and ranges that the tests name, or undefined where any test is something else. */
export function constantTests({ tests }: UnaryTestsNode, scope: Scope): Value[] | undefined {
  const values: Value[] = [];
  for (const test of tests) {
    let value = constantOf(test, scope);
    if (value instanceof Range && value.operator === "=")
      value = value.bound instanceof Range ? undefined : value.bound;
    if (value === undefined || !isIndexable(value)) return undefined;
    values.push(value);
  }
  return values;
}
