// Turns a JUEL input cell, which is a whole condition, into unary tests. Simple ones become constants, which are indexed.
import type { Node, NodeOf, UnaryTestsNode } from "../../feel/syntax/tree.ts";
import type { Comparison } from "../../feel/values/range.ts";
import { type Kind, kindOf, type Value } from "../../feel/values/value.ts";
import { numberOf } from "../java-types.ts";
import { applied, isSubject, literal, operationOf, subjectAt } from "../syntax.ts";

/** Each comparison, as it reads with its sides swapped. */
const mirrored: Record<string, string> = { "==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<=" };

/** The kind of value that a column of each type holds once it is converted. */
const kinds = new Map<string | undefined, Kind>([
  ["string", "string"],
  ["boolean", "boolean"],
  ["integer", "number"],
  ["long", "number"],
  ["double", "number"],
]);

/** `condition` reads the column's value as `?`. `type` names the Java type that the value was converted to. */
export function testsOf(condition: Node, type: string | undefined): UnaryTestsNode {
  if (condition.kind === "literal" && condition.value === true) return { negated: false, tests: [] };
  const general = applied("holds", [subjectAt(condition), condition], condition);
  return constantTests(condition, kinds.get(type)) ?? { negated: false, tests: [general] };
}

/** Whether JUEL compares the column's values with this one as FEEL does, converting neither. */
function isComparable(value: Value, kind: Kind | undefined): boolean {
  if (kind) return kindOf(value) === kind;
  return typeof value === "string" && !/^(?:|true|false)$/i.test(value) && numberOf(value) === undefined;
}

function comparisonTests(name: string, [left, right]: Node[], kind: Kind | undefined): UnaryTestsNode | undefined {
  const [operator, subject, operand] = isSubject(left) ? [name, left, right] : [mirrored[name], right, left];
  if (!isSubject(subject) || operand.kind !== "literal") return undefined;
  const isEquality = operator === "==" || operator === "!=";
  if (isEquality && (operand.value === null || isComparable(operand.value, kind)))
    return { negated: operator === "!=", tests: [operand] };
  if (isEquality || kind === "boolean" || !isComparable(operand.value, kind)) return undefined;
  const { start, end } = operand;
  return { negated: false, tests: [{ kind: "bound", operator: operator as Comparison, operand, start, end }] };
}

function rangeOf(tests: Node[], { start, end }: Node): Node | undefined {
  const [from, to] = [">", "<"].map((sign) =>
    tests.find((test): test is NodeOf<"bound"> => test.kind === "bound" && test.operator[0] === sign),
  );
  if (!from || !to || tests.length !== 2) return undefined;
  const [fromIncluded, toIncluded] = [from.operator === ">=", to.operator === "<="];
  return { kind: "range", from: from.operand, to: to.operand, fromIncluded, toIncluded, start, end };
}

function constantTests(node: Node, kind: Kind | undefined): UnaryTestsNode | undefined {
  if (isSubject(node)) return kind === "boolean" ? { negated: false, tests: [literal(true, node)] } : undefined;
  if (node.kind === "and" || node.kind === "or") {
    const parts = node.operands.map((operand) => constantTests(operand, kind));
    const tests = parts.flatMap((part) => part?.tests ?? []);
    const areAll = (negated: boolean): boolean => parts.every((part) => part?.negated === negated);
    if (node.kind === "or") return areAll(false) ? { negated: false, tests } : undefined;
    if (areAll(true)) return { negated: true, tests };
    const range = areAll(false) ? rangeOf(tests, node) : undefined;
    return range && { negated: false, tests: [range] };
  }
  const { name = "", args = [] } = operationOf(node) ?? {};
  if (name === "boolean") return constantTests(args[0], kind);
  if (name !== "!") return Object.hasOwn(mirrored, name) ? comparisonTests(name, args, kind) : undefined;
  // Null fails a bound, and so passes its negation in JUEL, but not in FEEL.
  const inner = constantTests(args[0], kind);
  return inner?.tests.every((test) => test.kind === "literal") ? { ...inner, negated: !inner.negated } : undefined;
}
