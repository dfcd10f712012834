// Computes the results of a table's rules, and its defaults.
import { spend } from "../../feel/limits.ts";
import { Context } from "../../feel/values/context.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Table } from "../../resolve/index.ts";
import { type Compiled, computed, constant, evaluateAll } from "../expressions/compiled.ts";
import type { Code, Run } from "../expressions/run.ts";
import type { Scope } from "../expressions/scope.ts";
import { compileRecord } from "../expressions/structures.ts";
import { compileFormula } from "./formulas.ts";
import type { RuleResults } from "./hit-policy.ts";
import type { Results } from "./results.ts";

export class Outputs implements RuleResults<Run> {
  readonly fallback: Code | undefined;
  /** Whether no output and no default reads anything. */
  readonly areConstant: boolean;
  private readonly constants: Results["constants"];
  /** The code of each rule that is not constant, made when the rule first matches. */
  private readonly computed = new Map<number, Code>();
  private readonly compileRule: (rule: number) => Code;

  constructor(table: Table, { constants, shape }: Results, scope: Scope) {
    const { inputs, outputs, quirks } = table;
    const formulas = outputs.map(({ formulas: exprs }, column) => {
      const compiled = Array.from(exprs, ([cell, expr]) => {
        const formula = compileFormula(
          table,
          inputs.length + column,
          expr.location,
          scope,
          (inner) => inner.compile(expr).code,
        );
        return [cell, formula] as const;
      });
      return new Map(compiled);
    });
    const operands = scope.operands.bind(scope);
    this.compileRule = (rule) => {
      const codes = operands(
        outputs.map(({ cells, cellOfRule }, column): Compiled => {
          const formula = formulas[column].get(cellOfRule[rule]);
          return formula ? computed((run) => formula(run, rule, null)) : constant(cells[cellOfRule[rule]]!);
        }),
      );
      const code: Code = !shape
        ? codes[0]
        : (run) => {
            spend(64 + 8 * codes.length);
            return new Context(shape, evaluateAll(codes, run));
          };
      const reshape = quirks?.reshape?.(rule);
      return reshape ? (run) => reshape(code(run)) : code;
    };

    const defaults = outputs.map(({ defaultValue }) => (defaultValue ? scope.compile(defaultValue) : constant(null)));
    const hasDefaults = outputs.some(({ defaultValue }) => defaultValue);
    this.fallback = !hasDefaults ? undefined : (shape ? compileRecord(shape, defaults, scope) : defaults[0]).code;
    this.areConstant =
      formulas.every(({ size }) => size === 0) && defaults.every((each) => each.constant !== undefined);
    this.constants = constants;
  }

  of(run: Run, rule: number): Value {
    const value = this.constants[rule];
    if (value !== undefined) return value;
    if (!this.computed.has(rule)) this.computed.set(rule, this.compileRule(rule));
    return this.computed.get(rule)!(run);
  }
}
