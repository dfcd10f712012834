// Compiles arithmetic whose result is only rounded or compared. It tries an estimate before it computes 34 digits.
import { Estimate, type Operation } from "../../feel/values/estimate.ts";
import { isNumber } from "../../feel/values/number.ts";
import type { Value } from "../../feel/values/value.ts";
import { type Compiled, evaluateAll, type Formula } from "./compiled.ts";
import type { Code, Run } from "./run.ts";
import type { Scope } from "./scope.ts";

export function formula(operation: Operation, operands: readonly Compiled[], exact: Formula["exact"]): Formula {
  const isCheap = operation === "+" || operation === "-" || operation === "*";
  const isCostly = !isCheap || operands.some((operand) => operand.formula?.isCostly);
  return { operation, operands, exact, isCostly };
}

/** The code, with the formula that it computes unless it was folded. */
export function withFormula({ code, constant }: Compiled, computes: Formula): Compiled {
  return { code, constant, formula: constant === undefined ? computes : undefined };
}

/** An operation, or a term: an operand that is no arithmetic. */
interface Step {
  estimate: Estimate;
  /** The exact value, from those of the terms. */
  exactly: (run: Run, terms: readonly Value[]) => Value;
}

/** Runs the terms once. If `settle` can answer from the estimate, that is the result; if not, the formula's exact value is. */
export function compileEstimated(
  whole: Formula,
  settle: (estimate: Estimate) => Value | undefined,
  scope: Scope,
): Code {
  const terms: Compiled[] = [];
  const ofTerms: Estimate[] = [];
  const operations: { operation: Operation; result: Estimate; left: Estimate; right: Estimate }[] = [];

  function stepOf(part: Compiled): Step {
    const { constant } = part;
    if (part.formula) return operationOf(part.formula);
    if (isNumber(constant)) return { estimate: new Estimate().of(constant), exactly: () => constant };
    const index = terms.push(part) - 1;
    ofTerms.push(new Estimate());
    return { estimate: ofTerms[index], exactly: (_, values) => values[index] };
  }

  function operationOf({ operation, operands, exact }: Formula): Step {
    const [left, right] = operands.map(stepOf) as [Step, Step?];
    const result = new Estimate();
    operations.push({ operation, result, left: left.estimate, right: (right ?? left).estimate });
    return {
      estimate: result,
      exactly: (run, values) => exact(run, left.exactly(run, values), right ? right.exactly(run, values) : null),
    };
  }

  const { estimate, exactly } = operationOf(whole);
  const codes = scope.operands(terms);
  return (run) => {
    // The estimates are shared, so they are written only once every term has run: one may call this code again.
    const values = evaluateAll(codes, run);
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (!isNumber(value)) return exactly(run, values);
      ofTerms[index].of(value);
    }
    for (const { operation, result, left, right } of operations) result.apply(operation, left, right);
    return settle(estimate) ?? exactly(run, values);
  };
}
