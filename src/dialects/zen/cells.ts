// Translates the conditions of tables and switches, in which an error only means that the rule does not match.
import type { Node, UnaryTestsNode } from "../../feel/syntax/tree.ts";
import { isNumber } from "../../feel/values/number.ts";
import type { Comparison } from "../../feel/values/range.ts";
import { kindBit, type Value } from "../../feel/values/value.ts";
import { literal, opposites } from "../syntax.ts";
import { comparison, lenient, pathIn, type Scope, translate } from "./expressions.ts";
import type { Zen } from "./parser.ts";
import { at, constant, FALSE, isWithin, junction, type Term, TRUE } from "./terms.ts";
import { BOOL, MARKER } from "./values.ts";

/** `a or b` reads `a` twice when it is taken apart, so a deep or long condition is left whole. */
const MAX_SPLITS = 3;
const MAX_SPLIT_OPERANDS = 40;

const isApplied = (zen: Zen, names: RegExp): boolean => zen.kind === "apply" && names.test(zen.name);
const argsOf = (zen: Zen): Zen[] => (zen.kind === "apply" ? zen.args : []);
const isSubject = (zen: Zen): boolean => zen.kind === "name" && zen.name === "$";
const isNumeral = (zen: Zen): boolean => zen.kind === "literal" && isNumber(zen.value);
const isConstantList = (zen: Zen): boolean =>
  isApplied(zen, /^\[,\]$/) && argsOf(zen).every(({ kind }) => kind === "literal");

/** A condition that never fails: whether the expression gives exactly `wanted`. */
export function gives(zen: Zen, wanted: boolean, scope: Scope, splits = 0): Term {
  const { calls } = scope;
  const value = (part: Zen): Term => translate(part, lenient(scope));
  const [name, args] = [zen.kind === "apply" ? zen.name : "", argsOf(zen)];
  if (name === "not") return gives(args[0], !wanted, scope, splits);
  if (name === "bool" && args.length === 1 && isWithin(value(args[0]), BOOL | MARKER))
    return gives(args[0], wanted, scope, splits);
  if (name === (wanted ? "and" : "or"))
    return at(
      junction(
        "and",
        args.map((arg) => gives(arg, wanted, scope, splits)),
      ),
      zen,
    );
  if ((name === "and" || name === "or") && splits < MAX_SPLITS && args.length <= MAX_SPLIT_OPERANDS) {
    // An operand is reached only where those before it neither settle the result nor fail.
    const whole = args.reduceRight((rest, arg) => {
      const isPassed = rest === FALSE || isWithin(value(arg), BOOL) ? TRUE : gives(arg, !wanted, scope, splits + 1);
      return junction("or", [gives(arg, wanted, scope, splits + 1), junction("and", [isPassed, rest])]);
    }, FALSE);
    return at(whole, zen);
  }
  if (Object.hasOwn(opposites, name)) {
    const [left, right] = args.map(value);
    const operator = wanted ? (name as Comparison) : opposites[name];
    return at(comparison(operator, left, right) ?? calls.call(`is ${operator}`, [left, right]), zen);
  }
  if (wanted && name === "in" && isConstantList(args[1])) return at(calls.call("is in", args.map(value)), zen);
  const term = value(zen);
  return wanted && isWithin(term, BOOL) ? term : at(calls.call("is ==", [term, constant(wanted)]), zen);
}

/** The points, ranges and bounds that a cell names, where the index can answer it as Zen would. */
export function constantTests(zen: Zen, subject: Term): UnaryTestsNode | undefined {
  const [left, right] = argsOf(zen);
  if (isApplied(zen, /^!=$/) && isSubject(left) && right.kind === "literal") {
    // FEEL's `not(1)` passes only null and other numbers, and its `not(null)` would pass a column that failed.
    const { value } = right;
    const agrees = value === null ? !(subject.kinds & MARKER) : isWithin(subject, kindBit(value) | kindBit(null));
    return agrees ? { negated: true, tests: [literal(value, zen)] } : undefined;
  }
  const tests = alternatives(zen);
  // Zen orders only numbers, so no other value gets past a bound to the tests after it.
  const firstBound = tests?.findIndex(({ kind }) => kind !== "literal") ?? -1;
  const isCut =
    firstBound >= 0 && tests!.slice(firstBound).some((test) => test.kind === "literal" && !isNumber(test.value));
  return tests?.length && !isCut ? { negated: false, tests } : undefined;
}

function alternatives(zen: Zen): Node[] | undefined {
  if (zen.kind !== "apply") return undefined;
  const { name, args, start, end } = zen;
  const nodeOf = (part: Zen): Node => literal((part as { value: Value }).value, part);
  const range = (from: Node, to: Node, fromIncluded: boolean, toIncluded: boolean): Node[] => [
    { kind: "range", from, to, fromIncluded, toIncluded, start, end },
  ];
  if (name === "bool" && args.length === 1) return alternatives(args[0]);
  if (name === "or" || name === "and") {
    const parts = args.map(alternatives);
    if (parts.includes(undefined)) return undefined;
    const tests = (parts as Node[][]).flat();
    if (name === "or") return tests;
    const [from, to] = [">", "<"].map((sign) =>
      tests.find((test) => test.kind === "bound" && test.operator[0] === sign),
    );
    if (from?.kind !== "bound" || to?.kind !== "bound" || tests.length !== 2 || parts.length !== 2) return undefined;
    return range(from.operand, to.operand, from.operator === ">=", to.operator === "<=");
  }
  const [subject, operand] = name === "contains" ? args.toReversed() : args;
  if (args.length !== 2 || !isSubject(subject)) return undefined;
  if (name === "==") return operand.kind === "literal" ? [nodeOf(operand)] : undefined;
  if (/^[<>]=?$/.test(name))
    return isNumeral(operand)
      ? [{ kind: "bound", operator: name as Comparison, operand: nodeOf(operand), start, end }]
      : undefined;
  if ((name !== "in" && name !== "contains") || operand.kind !== "apply") return undefined;
  if (isConstantList(operand)) return operand.args.map(nodeOf);
  if (name !== "in" || !/^.\.\..$/.test(operand.name) || !operand.args.every(isNumeral)) return undefined;
  return range(nodeOf(operand.args[0]), nodeOf(operand.args[1]), operand.name[0] === "[", operand.name[3] === "]");
}

/** The paths that must be numbers for a plain formula to be computed; undefined for any other expression. */
export function numbersIn(zen: Zen): Zen[] | undefined {
  if (isNumeral(zen)) return [];
  const path = pathIn(zen);
  if (path) return path[0] === "$" ? undefined : [zen];
  if (zen.kind !== "apply" || !isApplied(zen, /^(?:[-+*/]|negate|abs|floor|ceil)$/)) return undefined;
  const parts = zen.args.map(numbersIn);
  const isSum = (part: Zen): boolean => !!pathIn(part) || (isApplied(part, /^\+$/) && argsOf(part).every(isSum));
  // A sum of paths alone may join strings, and a quotient by a variable may be null.
  const divisor = zen.name === "/" ? zen.args[1] : undefined;
  const isUnsure = divisor && (divisor.kind !== "literal" || divisor.value === 0);
  return parts.includes(undefined) || isUnsure || (zen.name === "+" && isSum(zen))
    ? undefined
    : (parts as Zen[][]).flat();
}
