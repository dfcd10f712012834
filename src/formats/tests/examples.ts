// The examples of a Markdown model as test cases.
import { RulingError } from "../../diagnostics/index.ts";
import { toHost } from "../../feel/host/write.ts";
import { parseExpression } from "../../feel/syntax/parser.ts";
import type { Node } from "../../feel/syntax/tree.ts";
import { Vocabulary } from "../../feel/syntax/vocabulary.ts";
import { Context } from "../../feel/values/context.ts";
import { isNumber, negate } from "../../feel/values/number.ts";
import { parseDate, parseDateTime, parseDuration, parseTime } from "../../feel/values/temporal-text.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Definitions, ExampleCell } from "../../model/index.ts";
import type { TestCase } from "./test-file.ts";

const temporals = new Map<string, (text: string) => Value | undefined>([
  ["date", parseDate],
  ["time", parseTime],
  ["date and time", parseDateTime],
  ["duration", parseDuration],
]);

/** `undefined` where the node is anything but a value written out. */
function constantOf(node: Node): Value | undefined {
  const all = (nodes: Node[]) => {
    const values = nodes.map(constantOf);
    return values.includes(undefined) ? undefined : (values as Value[]);
  };
  switch (node.kind) {
    case "literal":
      return node.value;
    case "negation": {
      const operand = constantOf(node.operand) ?? null;
      return isNumber(operand) ? negate(operand) : undefined;
    }
    case "list":
      return all(node.items);
    case "context": {
      const values = all(node.entries.map(({ value }) => value));
      return values && Context.from(node.entries.map(({ key }, at) => [key, values[at]]));
    }
    case "call": {
      const [text, ...more] = all(node.args) ?? [];
      const isPlain = node.callee.kind === "name" && typeof text === "string" && more.length === 0;
      return isPlain ? temporals.get((node.callee as { name: string }).name)?.(text) : undefined;
    }
    default:
      return undefined;
  }
}

/** The cells' values, each under its path. */
function nested(cells: readonly ExampleCell[], read: (cell: ExampleCell) => unknown): Record<string, unknown> {
  const root: Record<string, unknown> = Object.create(null);
  for (const cell of cells) {
    let holder = root;
    for (const step of cell.path.slice(0, -1)) {
      holder[step] ??= Object.create(null);
      holder = holder[step] as typeof root;
    }
    holder[cell.path.at(-1)!] = read(cell);
  }
  return root;
}

export function exampleCases({ examples = [], imports }: Definitions, file: string): TestCase[] {
  const known = { variables: new Vocabulary(undefined, temporals.keys()), fields: new Vocabulary() };
  const read = ({ feel, line, character }: ExampleCell): Value => {
    const value = constantOf(parseExpression(feel, known));
    if (value !== undefined) return value;
    const hint = "write a number, text, a date, a list or a context out in full";
    throw new RulingError("invalid-test-file", `${feel} is no plain value`, { file, line, character }, hint);
  };
  // An imported decision's name takes two steps of a path.
  const nameLength = ({ path }: ExampleCell) => (imports.some(({ name }) => name === path[0]) ? 2 : 1);
  return examples.map(({ name, line, inputs, expected, answers, errors, now, tolerance = 0 }) => {
    const answered = Object.entries(nested(answers, (cell) => toHost(read(cell))));
    return {
      name: name ? `${name} (line ${line})` : `line ${line}`,
      position: { line, character: 1 },
      inputs: nested(inputs, read),
      expected: expected.map((cell) => [cell.path.slice(0, nameLength(cell)).join("."), read(cell)]),
      expectedFields: expected.map((cell) => cell.path.slice(nameLength(cell))),
      script: answered.length > 0 ? answered.map(([decision, answer]) => ({ decision, answer })) : undefined,
      now: now === undefined ? undefined : new Date(now),
      tolerance,
      errors,
    };
  });
}
