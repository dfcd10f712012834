// Parses a table's cells, each distinct text once, and indexes those that are constant.

import type { Location } from "../../diagnostics/index.ts";
import type { Scope } from "../../feel/compile/scope.ts";
import { meter, metered } from "../../feel/limits.ts";
import type { Node, UnaryTestsNode } from "../../feel/syntax/tree.ts";
import type { Value } from "../../feel/values/value.ts";
import type { CellDetails, DecisionTable } from "../../model/index.ts";
import { parseExpressionIn, parseTestsIn } from "../source.ts";
import type { Unit } from "../units.ts";
import type { ConstantCell } from "./classes.ts";
import { constantOf, constantTests } from "./constants.ts";
import { RuleIndex } from "./rule-index.ts";

/** What a table keeps of its cells. Evaluation, tracing and analysis all read the same one. */
export interface ParsedTable {
  /** Where it stands, as a trace names it. */
  location: Location;
  index: RuleIndex;
  inputs: InputCells[];
  outputs: OutputCells[];
}

export interface InputCells {
  /** For each rule, 1 where its cell is more than `-`. */
  tested: Uint8Array;
  /** By rule, the cells that the index cannot answer. It lets them pass, and they are tested afterwards. */
  unindexed: Map<number, UnaryTestsNode>;
}

export interface OutputCells {
  /** The value of each distinct cell, where it is constant. */
  values: (Value | undefined)[];
  /** By position among `values`, the cells that are not. */
  expressions: Map<number, Node>;
  cellOfRule: Int32Array;
}

const ANYTHING: ConstantCell = { negated: false, tests: [] };

/** Numbers the distinct cells of a column, and calls `read` for the first of each. */
function distinctCells(
  { rules }: DecisionTable,
  side: "when" | "then",
  column: number,
  read: (text: string, language: string | undefined) => void,
): Int32Array {
  const cellOfRule = new Int32Array(rules.length);
  const seen = new Map<string, number>();
  for (let index = 0; index < rules.length; index++) {
    const rule = rules[index];
    const text = (side === "when" ? rule.when : rule.then)[column];
    const details: CellDetails[] | undefined = side === "when" ? rule.whenDetails : rule.thenDetails;
    const language = details?.[column]?.expressionLanguage;
    const key = language ? `\0${language}\0${text}` : text;
    let cell = seen.get(key);
    if (cell === undefined) {
      cell = seen.size;
      seen.set(key, cell);
      read(text, language);
    }
    cellOfRule[index] = cell;
  }
  return cellOfRule;
}

export function parseTable(table: DecisionTable, unit: Unit, scope: Scope): ParsedTable {
  const inputs: InputCells[] = [];
  const columns = table.inputs.map((clause, column) => {
    const cells: ConstantCell[] = [];
    const nodes = new Map<number, UnaryTestsNode>();
    const cellOfRule = distinctCells(table, "when", column, (text, language) => {
      const node = parseTestsIn(unit, text, language, scope.known, clause);
      const tests = constantTests(node, scope);
      if (!tests) nodes.set(cells.length, node);
      cells.push(tests ? { negated: node.negated, tests } : ANYTHING);
    });
    const tested = new Uint8Array(cellOfRule.length);
    const unindexed = new Map<number, UnaryTestsNode>();
    for (let rule = 0; rule < cellOfRule.length; rule++) {
      const cell = cells[cellOfRule[rule]];
      if (cell === ANYTHING) unindexed.set(rule, nodes.get(cellOfRule[rule])!);
      tested[rule] = cell === ANYTHING || cell.tests.length > 0 ? 1 : 0;
    }
    inputs.push({ tested, unindexed });
    return { cells, cellOfRule };
  });

  const outputs = table.outputs.map((_, column) => {
    const values: (Value | undefined)[] = [];
    const expressions = new Map<number, Node>();
    const cellOfRule = distinctCells(table, "then", column, (text, language) => {
      const trimmed = text.trim();
      const node = trimmed === "" || trimmed === "-" ? undefined : parseExpressionIn(unit, text, language, scope.known);
      const value = node ? constantOf(node, scope) : null;
      if (value === undefined) expressions.set(values.length, node!);
      values.push(value);
    });
    return { values, expressions, cellOfRule };
  });
  // Sorting the bounds cannot run away, and a table of long numbers would spend all the load's steps on it.
  const index = metered(
    { ...meter.limits, steps: Number.POSITIVE_INFINITY },
    () => new RuleIndex(columns, table.rules.length),
  );
  return { location: scope.location, index, inputs, outputs };
}

/** The heading of a column. The outputs are numbered after the inputs. */
export function columnName({ inputs, outputs }: DecisionTable, column: number): string {
  if (column < inputs.length) return inputs[column].label?.trim() || inputs[column].expression.text.trim();
  const output = outputs[column - inputs.length];
  return output.name || output.label || "output";
}

export function placeOfCell(table: DecisionTable, rule: number, column: number): Location {
  const { inputs, rules, origin } = table;
  const text = column < inputs.length ? rules[rule].when[column] : rules[rule].then[column - inputs.length];
  const place: Location = { rule: 0, column: columnName(table, column), text };
  if (origin?.sheet) place.sheet = origin.sheet;
  moveToRule(place, table, rule, column);
  return place;
}

export function moveToRule(place: Location, { origin }: DecisionTable, rule: number, column: number): void {
  place.rule = rule + 1;
  if (origin) place.cell = origin.cells?.[rule][column] ?? origin.columns[column] + origin.rows[rule];
}
