// Translates a decision table. Zen passes over a rule in which anything fails, and a blank output sets no field.
import { type Diagnostic, diagnostic } from "../../diagnostics/index.ts";
import type { Node, UnaryTestsNode } from "../../feel/syntax/tree.ts";
import type { CellDetails, DecisionTable, InputClause, OutputClause, Rule } from "../../model/index.ts";
import { isAnything } from "../standard.ts";
import { constantTests, gives, numbersIn } from "./cells.ts";
import { lenient, type Scope, translate } from "./expressions.ts";
import { dataOf, type Field } from "./flow.ts";
import { nullableEntries } from "./nulls.ts";
import { parseZen, type Zen, ZenError } from "./parser.ts";
import { constant, FALSE, isWithin, junction, NOWHERE, NULL_TERM, named, pathOf, type Term, TRUE } from "./terms.ts";
import type { Texts } from "./texts.ts";
import { FAILED, MARKER, NULL, NUMBER, OBJECT } from "./values.ts";

export interface TranslatedTable {
  logic: DecisionTable;
  /** The kinds of one rule's result. */
  kinds: number;
  /** Whether some rule matches whatever the input. */
  alwaysHits: boolean;
  /** The fields that a rule's result sets. With no hit, the result is null, and sets none. */
  fieldsOf(row: Term): Field[];
}

const ANYTHING: UnaryTestsNode = { negated: false, tests: [] };
const only = (node: Node): UnaryTestsNode => ({ negated: false, tests: [node] });
const ANY_NUMBER: UnaryTestsNode = {
  negated: false,
  tests: (["<", ">="] as const).map((operator) => ({ kind: "bound", operator, operand: constant(0).node, ...NOWHERE })),
};

interface OutputCell {
  details: CellDetails;
  kinds: number;
  nullable: NonNullable<Field["nullable"]>;
  /** What must be a number, and what else must hold, for the cell to be computed. */
  numbers: readonly [string, Term][];
  condition: Term;
}

/** `tellsHits` asks that a result be null only where no rule matches. */
export function translateTable(
  table: DecisionTable,
  scope: Scope,
  texts: Texts,
  report: (problem: Diagnostic) => void,
  tellsHits: boolean,
): TranslatedTable {
  const { calls } = scope;
  const [blank, anyNumber] = [ANYTHING, ANY_NUMBER].map((tests) => texts.cell(tests));
  const [yes, no, none] = [TRUE, FALSE, NULL_TERM].map(({ node }) => texts.cell(only(node)));

  /** Zen never says that it cannot compile a cell, so a user is unlikely to know. */
  function orWarning<Result>(work: () => Result, text: string, column: string, rule?: number): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof ZenError)) throw error;
      const place = { column, text, ...error.span, ...(rule !== undefined && { rule: rule + 1 }) };
      const effect =
        rule === undefined ? "no rule that tests this column matches" : "a rule with this cell never matches";
      report(diagnostic("warning", error.code, `${error.message}, so ${effect}`, place, error.hint));
      return undefined;
    }
  }

  // Outside a column's own cells, `$` is the value of the column that was tested last.
  const fields: (Term | undefined)[] = [];
  const after = (column: number): Scope => (column < 0 ? scope : { ...scope, subject: dataOf(fields[column]!) });
  for (const {
    label,
    expression: { text },
  } of table.inputs) {
    const inner = lenient(after(fields.findLastIndex(Boolean)));
    fields.push(
      text ? (orWarning(() => translate(parseZen(text), inner), text, label || text) ?? constant(FAILED)) : undefined,
    );
  }
  const testedBefore = ({ when }: Rule, end: number, text: string): number => {
    if (!text.includes("$")) return -1;
    const own = fields.findLastIndex((field, column) => field && column < end && !isAnything(when[column]));
    return own < 0 ? fields.findLastIndex(Boolean) : own;
  };

  function inputCell(text: string, column: number, subjectColumn: number): UnaryTestsNode {
    const field = fields[column];
    if (!field) return only(gives(parseZen(text), true, after(subjectColumn)).node);
    const zen = parseZen(text, true);
    const tests = constantTests(zen, field);
    if (tests) return tests;
    const subject = named("?", field.kinds);
    const holds = gives(zen, true, { ...scope, subject: dataOf(subject) });
    if (field.kinds & MARKER) return only(junction("and", [calls.call("is computed", [subject]), holds]).node);
    // FEEL takes a test for a condition only where it reads `?`.
    const isRead = zen.kind === "apply" && zen.args[0].kind === "name" && zen.args[0].name === "$";
    const cases = [{ condition: TRUE.node, then: holds.node }];
    return only(isRead ? holds.node : { kind: "if", cases, else: subject.node, ...NOWHERE });
  }

  function outputCell(zen: Zen, text: string, inner: Scope): OutputCell {
    const tried = translate(zen, lenient(inner));
    const mayFail = (tried.kinds & MARKER) !== 0;
    const value = mayFail ? translate(zen, inner) : tried;
    // A column of constant cells is quicker than computing a formula twice, and the analysis can see into it.
    const paths = mayFail ? numbersIn(zen) : [];
    const numbers = (paths ?? []).map((path): [string, Term] => [
      text.slice(path.start, path.end),
      translate(path, lenient(inner)),
    ]);
    return {
      details: texts.cell(only(value.node)),
      kinds: value.kinds & ~MARKER,
      nullable: nullableEntries(value.node),
      numbers: numbers.filter(([, term]) => !isWithin(term, NUMBER)),
      condition: paths ? TRUE : calls.call("is computed", [tried]),
    };
  }

  const inputs: InputClause[] = table.inputs.map((input, column) => ({
    ...input,
    label: input.label || (fields[column] ? undefined : "condition"),
    expression: texts.box(input.expression.text || "true", fields[column] ?? TRUE),
  }));
  const rules = table.rules.map((rule) => ({
    ...rule,
    when: [...rule.when],
    then: [] as string[],
    whenDetails: [] as CellDetails[],
    thenDetails: [] as CellDetails[],
  }));
  for (const [column, { label, expression }] of inputs.entries()) {
    const known = new Map<string, CellDetails>();
    for (const [index, rule] of rules.entries()) {
      const text = rule.when[column];
      const subjectColumn = fields[column] ? column : testedBefore(rule, column, text);
      const key = subjectColumn === column ? text : `${subjectColumn} ${text}`;
      if (!known.has(key)) {
        const tests = isAnything(text)
          ? ANYTHING
          : orWarning(() => inputCell(text, column, subjectColumn), text, label || expression.text, index);
        known.set(key, texts.cell(tests ?? NEVER));
      }
      rule.whenDetails.push(known.get(key)!);
    }
  }

  const added = new Map<string, number>();
  /** Adds a test to a rule, in a column that the table as it was written does not have. */
  function demand(rule: (typeof rules)[number], label: string, value: Term, text: string, details: CellDetails): void {
    if (!added.has(label)) {
      added.set(label, inputs.push({ label, expression: texts.box(label, value) }) - 1);
      for (const each of rules) {
        each.when.push("");
        each.whenDetails.push(blank);
      }
    }
    rule.when[added.get(label)!] = text;
    rule.whenDetails[added.get(label)!] = details;
  }

  const outputs: OutputClause[] = [];
  const addOutput = (name: string, cells: [string, CellDetails][]): string => {
    let unique = name;
    while (outputs.some((output) => output.name === unique)) unique += "'";
    outputs.push({ name: unique });
    for (const [index, [text, details]] of cells.entries()) {
      rules[index].then.push(text);
      rules[index].thenDetails.push(details);
    }
    return unique;
  };
  const columns = table.outputs.flatMap(({ name }, column) => {
    if (!name) return [];
    const known = new Map<string, OutputCell & { test?: CellDetails }>();
    let [kinds, hasBlanks] = [0, false];
    const cells = table.rules.map((rule, index): [string, CellDetails] => {
      const text = rule.then[column];
      hasBlanks ||= isAnything(text);
      if (isAnything(text)) return ["", none];
      const subjectColumn = testedBefore(rule, fields.length, text);
      const key = `${subjectColumn} ${text}`;
      if (!known.has(key)) {
        const cell = orWarning(() => outputCell(parseZen(text), text, after(subjectColumn)), text, name, index);
        known.set(key, cell ?? { details: none, kinds: 0, nullable: [], numbers: [], condition: FALSE });
      }
      const cell = known.get(key)!;
      kinds |= cell.kinds;
      for (const [path, value] of cell.numbers) demand(rules[index], path, value, "any number", anyNumber);
      if (cell.condition !== TRUE) {
        cell.test ??= texts.cell(only(cell.condition.node));
        demand(rules[index], `${name} can be computed`, TRUE, text, cell.test);
      }
      return [text, cell.details];
    });
    const key = addOutput(name, cells);
    const needsFlag = hasBlanks && (kinds & NULL) !== 0;
    const nullable = [...known.values()].flatMap((cell) => cell.nullable);
    return { name, key, kinds, nullable, hasBlanks, cells, needsFlag };
  });
  // A lone output is the whole result, so that its null could not be told from that of no hit.
  const [first] = columns;
  if (columns.length === 1) first.needsFlag ||= (first.kinds & NULL) !== 0 || (tellsHits && first.hasBlanks);
  const flags = columns.map(({ name, cells, needsFlag }) =>
    needsFlag
      ? addOutput(
          `${name} is set`,
          cells.map(([text]) => (text ? ["true", yes] : ["false", no])),
        )
      : undefined,
  );
  if (outputs.length === 0)
    addOutput(
      "matches",
      rules.map(() => ["true", yes]),
    );

  const alwaysHits = rules.some(({ when }) => when.every(isAnything));
  const isBare = outputs.length === 1;
  return {
    logic: { ...table, inputs, outputs, rules },
    kinds: isBare ? (first ? first.kinds | (first.hasBlanks ? NULL : 0) : TRUE.kinds) : OBJECT,
    alwaysHits,
    fieldsOf: (row) =>
      columns.map(({ name, key, kinds, nullable, hasBlanks }, column): Field => {
        const [path, flag] = [name.split("."), flags[column]];
        const isAlways = !hasBlanks && !(row.kinds & NULL);
        const own = isAlways ? kinds : kinds | NULL;
        const value = isBare ? { ...row, kinds: own } : pathOf(row, [key], own);
        if (isAlways || !(kinds & NULL)) return { path, value, nullable, isSet: isAlways ? undefined : "unless null" };
        return {
          path,
          value,
          nullable,
          isSet: flag ? calls.call("is ==", [pathOf(row, [flag]), TRUE]) : calls.isSet(row),
        };
      }),
  };
}

/** An empty range, which no value is in. */
const NEVER = only({
  kind: "range",
  from: constant(0).node,
  to: constant(0).node,
  fromIncluded: false,
  toIncluded: false,
  ...NOWHERE,
});
