// The input columns of a table: their values, and the cells that the index cannot answer.
import { incomparable } from "../../feel/values/compare.ts";
import { Fault, Warning } from "../../feel/values/fault.ts";
import { kindBit, type Value } from "../../feel/values/value.ts";
import { applyColumnCheck, type InputColumn, passingKinds, type Table, type TypeCheck } from "../../resolve/index.ts";
import type { Code, Run } from "../expressions/run.ts";
import type { Scope } from "../expressions/scope.ts";
import type { Site } from "../expressions/site.ts";
import { compileTests } from "../expressions/unary-tests.ts";
import type { Classes } from "./classes.ts";
import { compileFormula, type Formula } from "./formulas.ts";

export class ColumnReader {
  declare readonly code: Code;
  /** The kinds of value that need no conversion and no further check. */
  declare private readonly plain: number;
  declare private readonly check: TypeCheck;
  declare private readonly site: Site;

  constructor(column: InputColumn, scope: Scope) {
    this.code = scope.compile(column.value).code;
    this.check = column.check;
    this.plain = passingKinds(column.check);
    this.site = scope.site(column);
  }

  /** The value as the column's type wants it, or undefined, with an error, where it does not fit. */
  accept(run: Run, value: Value): Value | undefined {
    if (kindBit(value) & this.plain) return value;
    const result = applyColumnCheck(this.check, value);
    const accepted = this.site.check(run, result);
    return result instanceof Fault && !(result instanceof Warning) ? undefined : accepted;
  }

  /** Reports a value that none of the column's tests can be compared with. */
  reportUntestable(run: Run, value: Value, { axes }: Classes): void {
    if (axes.length > 0) this.site.fail(run, incomparable(value, axes[0].bounds[0]));
  }
}

export interface CellTest {
  column: number;
  test: Formula;
}

/** By rule, the tests that are left after the look-up. Undefined where the index answers every cell. */
export function compileUnindexed(table: Table, scope: Scope): (CellTest[] | undefined)[] | undefined {
  if (table.inputs.every(({ formulas }) => formulas.size === 0)) return undefined;
  const byRule = new Array<CellTest[] | undefined>(table.source.rules.length);
  for (const [column, { formulas, cellOfRule }] of table.inputs.entries()) {
    const compiled = new Map<number, CellTest>();
    for (const [cell, tests] of formulas) {
      const test = compileFormula(table, column, tests.tests[0].value.location, scope, (inner) =>
        compileTests(tests, inner, true),
      );
      compiled.set(cell, { column, test });
    }
    for (let rule = 0; compiled.size > 0 && rule < cellOfRule.length; rule++) {
      const cell = compiled.get(cellOfRule[rule]);
      // Unlike `push`, this leaves no spare room in each of many small lists.
      if (cell) byRule[rule] = byRule[rule]?.concat(cell) ?? [cell];
    }
  }
  return byRule;
}
