// Resolves a decision table. A table may hold a million cells, so each distinct text of a column is read once.
import type { Diagnostic } from "../diagnostics/index.ts";
import { type Conversion, isOwnCondition } from "../dialects/index.ts";
import { Fault, Warning } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import { readsClock } from "../feel/values/type.ts";
import type { Value } from "../feel/values/value.ts";
import type { Expression } from "../model/index.ts";
import { columnName, moveToRule, placeOfCell } from "./cells.ts";
import { inputCheck, type OutputChecks, outputChecks, rankingIn, type TableTypes } from "./column-checks.ts";
import { constantTests, constantValue, literalValue, pointsAndRanges } from "./constants.ts";
import { resolveSyntax, resolveTests } from "./expressions.ts";
import { firstRepeated, literal } from "./forms.ts";
import { parseExpressionIn, parseTestsIn } from "./parse.ts";
import type { Evaluator, Scope } from "./scope.ts";
import type { ConstantCell, Expr, InputColumn, Local, OutputColumn, UnaryTests } from "./tree.ts";
import { applyCheck, typed } from "./type-checks.ts";

const ANYTHING: ConstantCell = { negated: false, tests: [] };

interface TableParts extends TableTypes {
  evaluator: Evaluator;
  resolveBox(box: Expression, scope: Scope): Expr;
}

/** An output's values from the most preferred down. */
export function rankingOf({ check }: OutputColumn): readonly Value[] {
  return rankingIn(check.type)?.values ?? [];
}

export function resolveTable(parts: TableParts): Expr {
  const { table, scope } = parts;
  const { hitPolicy = "UNIQUE" } = table;
  const { dialect } = scope.environment.unit;
  const quirks = dialect.quirksOf?.(table);
  const subject = { name: "?" };
  const inputs = table.inputs.map((_, column) => inputColumn(parts, column, subject, quirks?.inputs[column]));
  const outputs = outputChecks(parts, quirks).map((checks, column) => outputColumn(parts, column, checks));

  const repeated = firstRepeated(outputs);
  if (repeated)
    scope.error(
      new Fault("invalid-table", `two outputs are named ${quote(repeated.name)}`, "give each output a name of its own"),
    );
  if (
    (hitPolicy === "PRIORITY" || hitPolicy === "OUTPUT ORDER") &&
    outputs.every((each) => rankingOf(each).length === 0)
  )
    scope.warn(
      new Fault(
        "invalid-table",
        `${hitPolicy} ranks by output values, but there are none, so the order of the rules decides`,
      ),
    );
  const aggregation = hitPolicy === "COLLECT" ? table.aggregation : undefined;
  const givesList = hitPolicy === "COLLECT" ? !aggregation : hitPolicy.endsWith("ORDER") && dialect.ordersGiveLists;
  const noHit = aggregation === "COUNT" ? 0 : givesList ? [] : null;
  return {
    kind: "table",
    source: table,
    hitPolicy,
    aggregation,
    noHit,
    inputs,
    outputs,
    subject,
    quirks,
    ...scope.origin(),
  };
}

/** Numbers the distinct cells of a column, and calls `read` for the first of each. The outputs count after the inputs. */
function distinctCells(
  { table, scope }: TableParts,
  column: number,
  read: (text: string, language: string | undefined, rule: number) => void,
): Int32Array {
  const { rules, inputs } = table;
  const { diagnostics } = scope.environment;
  const isInput = column < inputs.length;
  const at = isInput ? column : column - inputs.length;
  const cellOfRule = new Int32Array(rules.length);
  const seen = new Map<string, number>();
  /** What is wrong with a cell is told for each rule that has it. */
  const problems = new Map<number, Diagnostic[]>();
  for (let index = 0; index < rules.length; index++) {
    const rule = rules[index];
    const text = (isInput ? rule.when : rule.then)[at];
    const language = (isInput ? rule.whenDetails : rule.thenDetails)?.[at]?.expressionLanguage;
    const key = language ? `\0${language}\0${text}` : text;
    let cell = seen.get(key);
    if (cell === undefined) {
      const before = diagnostics.length;
      cell = seen.size;
      seen.set(key, cell);
      read(text, language, index);
      if (diagnostics.length > before) problems.set(cell, diagnostics.slice(before));
    } else if (problems.size > 0) {
      for (const each of problems.get(cell) ?? [])
        diagnostics.push({ ...each, location: moveToRule({ ...each.location }, table, index, column) });
    }
    cellOfRule[index] = cell;
  }
  return cellOfRule;
}

function inputColumn(parts: TableParts, column: number, subject: Local, conversion?: Conversion): InputColumn {
  const { table, evaluator } = parts;
  const clause = table.inputs[column];
  const { expression } = clause;
  const name = columnName(table, column);
  const scope = parts.scope.inner({ column: name });
  // A column with no expression is one whose cells are conditions of their own.
  const value = expression.text.trim()
    ? parts.resolveBox({ ...expression, typeRef: undefined }, scope)
    : literal(null, scope.origin());

  const cells: ConstantCell[] = [];
  const formulas = new Map<number, UnaryTests>();
  let comparing: number | undefined;
  const cellOfRule = distinctCells(parts, column, (text, language, rule) => {
    const node = parseTestsIn(scope.environment.unit, text, language, scope.known, clause);
    if (!expression.text.trim() && !node.tests.every(isOwnCondition)) comparing ??= rule;
    let tests = pointsAndRanges(node.tests, literalValue);
    if (!tests) {
      const resolved = resolveTests(node, scope.inner(placeOfCell(table, rule, column)), subject);
      tests = constantTests(resolved, evaluator);
      if (!tests) formulas.set(cells.length, resolved);
    }
    cells.push(tests ? { negated: node.negated, tests } : ANYTHING);
  });
  if (comparing !== undefined) {
    const hint = name ? `enter ${name} as its expression; a label is only shown` : "enter its expression";
    const fault = new Fault(
      "invalid-table",
      `input column ${column + 1} has no expression for this cell to test`,
      hint,
    );
    scope.inner(placeOfCell(table, comparing, column)).error(fault);
  }
  const check = inputCheck(parts, column, scope, { value, cells, formulas }, conversion);
  const isLoose = scope.environment.unit.dialect.readsLoosely === true;
  return {
    name,
    value,
    isLoose,
    check,
    cells,
    formulas,
    cellOfRule,
    ...scope.inner({ text: expression.text }).origin(),
  };
}

function outputColumn(parts: TableParts, column: number, { check, ofDefault }: OutputChecks): OutputColumn {
  const { table, evaluator } = parts;
  const clause = table.outputs[column];
  const position = table.inputs.length + column;
  const name = columnName(table, position);
  const scope = parts.scope.inner({ column: name });
  const scopeOf = (rule: number): Scope => scope.inner(placeOfCell(table, rule, position));

  const cells: (Value | undefined)[] = [];
  const formulas = new Map<number, Expr>();
  // Allowed values that read the clock must be checked in each evaluation.
  const isCheckedLater = !check.conversion && readsClock(check.type);
  let doubt: [Warning, rule: number] | undefined;
  const cellOfRule = distinctCells(parts, position, (text, language, rule) => {
    const isBlank = text.trim() === "" || text.trim() === "-";
    const node = isBlank ? undefined : parseExpressionIn(scope.environment.unit, text, language, scope.known);
    const plain = node ? literalValue(node) : null;
    const expr = plain === undefined ? resolveSyntax(node!, scopeOf(rule)) : undefined;
    const value = expr ? constantValue(expr, evaluator) : plain;
    const checked = value === undefined || isCheckedLater ? undefined : applyCheck(check, value);
    if (checked instanceof Warning) {
      doubt ??= [checked, rule];
      cells.push(checked.value);
    } else if (checked === undefined || checked instanceof Fault) {
      const inner = scopeOf(rule);
      if (checked) inner.warn(checked);
      formulas.set(cells.length, typed(expr ?? literal(value!, inner.origin()), check, inner));
      cells.push(undefined);
    } else cells.push(checked);
  });
  // A constant that a dialect keeps with a warning stays constant, and the warning is given once for its column.
  if (doubt) scopeOf(doubt[1]).warn(doubt[0]);
  const defaultValue = clause.defaultValue?.text.trim()
    ? typed(parts.resolveBox(clause.defaultValue, scope), ofDefault, scope)
    : undefined;
  return { name, check, cells, formulas, cellOfRule, defaultValue };
}
