// Indexes the cells that are written as conditions, such as `starts with(?, "10")` or `? >= 5 and ? < 9`.
// For a value of the kind that they name they are ranges. For any other they may be faults, and so must be run.
import { standardLibrary } from "../../feel/builtins/library.ts";
import { familyOf } from "../../feel/values/compare.ts";
import { Range } from "../../feel/values/range.ts";
import { kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import {
  type ConstantCell,
  constantValue,
  type Evaluator,
  type Expr,
  type InputColumn,
  type Table,
} from "../../resolve/index.ts";

const ORDERED_KINDS = kindBits.number | kindBits.string | kindBits.date;
/** Below the surrogates, the next code unit is the next character. */
const LAST_PLAIN_UNIT = 0xd7fe;

function rangeOfPrefix(prefix: Value | undefined): Range | undefined {
  if (typeof prefix !== "string") return undefined;
  const last = prefix.charCodeAt(prefix.length - 1);
  return last <= LAST_PLAIN_UNIT
    ? new Range(prefix, prefix.slice(0, -1) + String.fromCharCode(last + 1), true, false)
    : undefined;
}

function testOf(expr: Expr, table: Table, evaluator: Pick<Evaluator, "constant">): Value | undefined {
  const isSubject = (part: Expr): boolean => part.kind === "local" && part.local === table.subject;
  function point(part: Expr): Value | undefined {
    const value = constantValue(part, evaluator);
    return value !== undefined && kindBit(value) & ORDERED_KINDS ? value : undefined;
  }
  const between = (
    low: Value | undefined,
    high: Value | undefined,
    hasLow = true,
    hasHigh = true,
  ): Range | undefined =>
    low !== undefined && high !== undefined && familyOf(low) === familyOf(high)
      ? new Range(low, high, hasLow, hasHigh)
      : undefined;
  switch (expr.kind) {
    case "builtin call": {
      const isPrefix = expr.signatures[0].run === standardLibrary.get("starts with")![0].run && isSubject(expr.args[0]);
      return isPrefix ? rangeOfPrefix(point(expr.args[1])) : undefined;
    }
    case "comparison": {
      const value = isSubject(expr.left) ? point(expr.right) : undefined;
      return value === undefined || expr.operator === "=" ? value : Range.of(expr.operator, value);
    }
    case "between":
      return isSubject(expr.value) ? between(point(expr.low), point(expr.high)) : undefined;
    case "and": {
      const [above, below] =
        expr.operands.length === 2 ? expr.operands.map((part) => testOf(part, table, evaluator)) : [];
      const areBounds =
        above instanceof Range && below instanceof Range && above.operator?.[0] === ">" && below.operator?.[0] === "<";
      return areBounds ? between(above.start, below.end, above.startIncluded, below.endIncluded) : undefined;
    }
    default:
      return undefined;
  }
}

export interface ConditionColumn extends Pick<InputColumn, "cells" | "cellOfRule"> {
  /** The family of the values for which the cells are exact; undefined where they are for all. */
  family: string | undefined;
}

/** The table's columns with every formula as a constant cell, or undefined where one is no such condition. */
export function conditionColumns(table: Table, evaluator: Pick<Evaluator, "constant">): ConditionColumn[] | undefined {
  const columns: ConditionColumn[] = [];
  for (const { cells: constants, cellOfRule, formulas } of table.inputs) {
    const cells: ConstantCell[] = [...constants];
    let family: string | undefined;
    for (const [cell, { negated, tests: written }] of formulas) {
      const tests: Value[] = [];
      for (const { value } of written) {
        const test = testOf(value, table, evaluator);
        if (test === undefined) return undefined;
        const own = familyOf(test instanceof Range ? test.bound : test);
        if (own !== (family ?? own)) return undefined;
        family = own;
        tests.push(test);
      }
      cells[cell] = { negated, tests };
    }
    columns.push({ cells, cellOfRule, family });
  }
  return columns;
}
