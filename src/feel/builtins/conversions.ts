// Built-in functions that turn values into text and back, and `is`.
import { spend } from "../limits.ts";
import { parseExpression } from "../syntax/parser.ts";
import { isTemporalLiteral } from "../syntax/s-feel.ts";
import type { Node, NodeOf } from "../syntax/tree.ts";
import { Vocabulary } from "../syntax/vocabulary.ts";
import { compare, equal } from "../values/compare.ts";
import { Fault, invalid } from "../values/fault.ts";
import { parseNumber } from "../values/number.ts";
import { toLiteral, toText } from "../values/print.ts";
import { Range } from "../values/range.ts";
import { FeelDateTime, FeelTime } from "../values/temporal.ts";
import { scanned } from "../values/text.ts";
import type { Value } from "../values/value.ts";
import { builtin } from "./builtin.ts";
import { temporalFunctions } from "./temporals.ts";

const NUMERAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;
/** What it costs to read and keep a number that no double holds. */
const DECIMAL_STEPS = 300;

function readNumber(from: string, grouping: string | null = null, decimal: string | null = null): Value | Fault {
  if (grouping !== null && ![" ", ",", "."].includes(grouping))
    return invalid('a grouping separator must be " ", "," or "."');
  if (decimal !== null && ![",", "."].includes(decimal)) return invalid('a decimal separator must be "," or "."');
  if (grouping !== null && grouping === decimal) return invalid("the two separators must differ");
  const ungrouped = grouping === null ? scanned(from) : scanned(from).replaceAll(grouping, "");
  const digits = decimal === "," ? ungrouped.replace(",", ".") : ungrouped;
  if (!NUMERAL.test(digits)) return invalid(`${toLiteral(from, 60)} is not a number`);
  const number = parseNumber(digits);
  if (typeof number !== "number") spend(DECIMAL_STEPS);
  return number;
}

function literalValue(node: Node): Value {
  if (!isTemporalLiteral(node)) return node.kind === "literal" ? node.value : null;
  const { callee, args } = node as NodeOf<"call">;
  const text = literalValue(args[0]);
  const construct = temporalFunctions.find(({ name }) => name === (callee as NodeOf<"name">).name)!;
  const value = typeof text === "string" ? construct.run(text) : null;
  return value instanceof Fault ? null : value;
}

const NO_START = /^[(\]]\s*\.\.(.*)([\])[])$/s;
const NO_END = /^([[(\]])(.*)\.\.\s*[)[]$/s;

function readRange(from: string): Value | Fault {
  spend(500 + 40 * from.length);
  const names = new Vocabulary(undefined, ["date and time"]);
  // Only here may a range leave out an open end, which makes it a comparison.
  const text = from
    .trim()
    .replace(NO_START, (_, end, bracket) => (bracket === "]" ? "<= " : "< ") + end)
    .replace(NO_END, (_, bracket, start) => (bracket === "[" ? ">= " : "> ") + start);
  const node = parseExpression(text, { variables: names, fields: names });
  if (node.kind === "bound" && text !== from.trim()) {
    const end = literalValue(node.operand);
    if (compare(end, end) === 0) return Range.of(node.operator, end);
  } else if (node.kind === "range") {
    const [start, end] = [literalValue(node.from), literalValue(node.to)];
    if (compare(start, end) <= 0) return new Range(start, end, node.fromIncluded, node.toIncluded);
  }
  return invalid(`${toLiteral(from, 60)} is not a range of literals in rising order`, 'write "[1..10)" or "[1..)"');
}

function zoneOf(value: Value): unknown {
  return value instanceof FeelDateTime ? value.time.zone : value instanceof FeelTime ? value.zone : undefined;
}

export const conversionFunctions = [
  builtin({
    name: "string",
    parameters: { from: "Any" },
    returns: "string",
    example: "string(1.50)",
    run: (from: Value) => (from === null ? null : toText(from)),
  }),
  builtin({
    name: "number",
    parameters: { from: "string" },
    returns: "number",
    example: 'number("12.5")',
    run: readNumber,
  }),
  builtin({
    name: "number",
    parameters: { from: "string", "grouping separator": "string | null", "decimal separator": "string | null" },
    returns: "number",
    example: 'number("1.234,5", ".", ",")',
    run: readNumber,
  }),
  builtin({
    name: "range",
    parameters: { from: "string" },
    returns: "range",
    example: 'range("[18..65)")',
    run: readRange,
  }),
  builtin({
    name: "is",
    parameters: { value1: "Any", value2: "Any" },
    returns: "boolean",
    example: 'is(@"12:00:00Z", @"13:00:00+01:00")',
    run: (a: Value, b: Value) => equal(a, b) === true && zoneOf(a) === zoneOf(b),
  }),
];
