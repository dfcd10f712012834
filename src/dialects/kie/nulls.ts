// What the operators of Drools make of null, where that is not what the standard says.
import { findNode, type Node, type NodeOf, type UnaryTestsNode } from "../../feel/syntax/tree.ts";
import { Fault, Warning } from "../../feel/values/fault.ts";
import { ANY_KIND, isList, kindBits, type Value } from "../../feel/values/value.ts";
import type { Conversion, Dialect } from "../dialect.ts";
import { isSubject, literal, mapChildren, opposites, subjectAt } from "../syntax.ts";

const NOT_NULL = ANY_KIND & ~kindBits.null;

const refused: Conversion = {
  plain: NOT_NULL,
  convert: (_, subject) => new Fault("null-operand", `${subject} is null`, "Drools fails on this; test for null first"),
};

function replaced(by: Value, meaning: string): Conversion {
  return {
    plain: NOT_NULL,
    convert: (_, subject) => new Warning(by, "null-operand", `${subject} is null, which Drools takes for ${meaning}`),
  };
}

export const operands: Dialect["operands"] = {
  between: refused,
  in: refused,
  test: refused,
  list: replaced([null], "a list of one null"),
  some: replaced(false, "false"),
  every: replaced(true, "true"),
  filtered: {
    plain: ANY_KIND & ~kindBits.list,
    convert: (value) => (isList(value) && value.length === 1 ? value[0] : value),
  },
};

/** Arithmetic on null, an entry that is not there and an order across kinds are plain nulls. A built-in on null fails. */
export const tolerates: Dialect["tolerates"] = (code, { kind, operator = "", aggregation }) => {
  if (aggregation === "SUM") return code === "null-operand" || code === "type-mismatch";
  if (code === "null-operand") return kind === "arithmetic" || kind === "negation";
  return code === "missing-entry" || (code === "type-mismatch" && kind === "comparison" && /^[<>]/.test(operator));
};

const isOrdering = (test: Node): boolean => test.kind === "bound" && /^[<>]/.test(test.operator);
const isInterval = (test: Node): boolean => isOrdering(test) || test.kind === "range";

function equals(left: Node, value: Value): Node {
  return { kind: "comparison", operator: "=", left, right: literal(value, left), start: left.start, end: left.end };
}

/** Null fails a test such as `< 5`, so `in` is false where the standard has null. Only a lone range leaves it null. */
export function withDecidedTests(node: Node): Node {
  const mapped = mapChildren(node, withDecidedTests);
  if (mapped.kind !== "in") return mapped;
  return mapped.tests.some(mapped.tests.length > 1 ? isInterval : isOrdering) ? equals(mapped, true) : mapped;
}

/** The bounds that hold all values outside an interval. */
function outside(test: NodeOf<"bound" | "range">): Node[] {
  if (test.kind === "bound") return [{ ...test, operator: opposites[test.operator] }];
  const { from, to, fromIncluded, toIncluded, start, end } = test;
  return [
    { kind: "bound", operator: fromIncluded ? "<" : "<=", operand: from, start, end },
    { kind: "bound", operator: toIncluded ? ">" : ">=", operand: to, start, end },
  ];
}

const isName = (node: Node): boolean => node.kind === "name";

/** Null fails `< 5`, and so passes `not(< 5)`. One constant interval becomes its complement, which is still indexed. */
export function withNullPassingNegation(cell: UnaryTestsNode): UnaryTestsNode {
  const { negated, tests } = cell;
  if (!negated || !tests.some(isInterval) || tests.some((test) => findNode(test, isSubject))) return cell;
  const [first] = tests;
  if (tests.length === 1 && !findNode(first, isName))
    return { negated: false, tests: [...outside(first as NodeOf<"bound" | "range">), literal(null, first)] };
  const span = { start: first.start, end: tests.at(-1)!.end };
  return { negated, tests: [equals({ kind: "in", value: subjectAt(span), tests, ...span }, true)] };
}
