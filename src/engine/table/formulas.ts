// Compiles the cells of a column that are no constants. A large table repeats few of them, so equal cells share code.
import type { Location } from "../../diagnostics/index.ts";
import { spend } from "../../feel/limits.ts";
import type { Value } from "../../feel/values/value.ts";
import { moveToRule, type Table } from "../../resolve/index.ts";
import type { Run } from "../expressions/run.ts";
import type { Scope } from "../expressions/scope.ts";

/** An input cell gets the value of its column. */
type Code = (run: Run, value: Value) => Value;

/** The code of a cell, for any of the rules that have it. */
export type Formula = (run: Run, rule: number, value: Value) => Value;

/** `location` is that of the first cell with this text. The outputs are numbered after the inputs. */
export function compileFormula(
  { source }: Table,
  column: number,
  location: Location,
  scope: Scope,
  compile: (scope: Scope) => Code,
): Formula {
  const place = Object.assign({}, location);
  // A loop around a table must not pay for every cell, so each pays when it runs.
  const { frame } = scope;
  const before = frame.weight;
  const code = compile(scope.with({ place }));
  const steps = frame.weight - before + 12;
  frame.weight = before;
  return (run, rule, value) => {
    spend(steps);
    // A recursive call may run this code for another rule, and then return to this one.
    const interrupted = place.rule! - 1;
    moveToRule(place, source, rule, column);
    const result = code(run, value);
    moveToRule(place, source, interrupted, column);
    return result;
  };
}
