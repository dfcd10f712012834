// Compiles unary tests: the cells of a table, allowed values, and the right side of `in`.
import { passes } from "../values/compare.ts";
import { Range } from "../values/range.ts";
import type { Value } from "../values/value.ts";
import { notBoolean } from "./operators.ts";
import type { Run } from "./run.ts";
import type { Local, Part, Scope } from "./scope.ts";
import type { Site } from "./site.ts";

/** Whether a value passes: null where that cannot be told. */
export type Test = (run: Run, value: Value) => boolean | null;

export interface TestPart {
  compile: Part;
  site: Site;
}

/**
 * A value passes where it passes one of the tests. A test that reads `subject`, the local named `?`, is a condition;
 * any other gives something to compare the value with. With `quiet`, comparing null is not worth a warning.
 */
export function compileTests(
  parts: readonly TestPart[],
  scope: Scope,
  subject: Local | undefined,
  quiet = false,
): Test {
  const tests = parts.map(({ compile }) => {
    if (subject) subject.used = false;
    const { code } = compile(scope);
    return { code, isCondition: subject?.used === true };
  });
  const slot = tests.some(({ isCondition }) => isCondition) ? subject!.slot : -1;
  return (run, value) => {
    if (slot >= 0) run.locals[slot] = value;
    let unknown = -1;
    let culprit: Value = null;
    let refuted = false;
    for (let index = 0; index < tests.length; index++) {
      const { code, isCondition } = tests[index];
      const result = code(run);
      const passed = isCondition ? result : passes(value, result);
      if (passed === true) return true;
      if (passed === false) refuted ||= result !== null;
      else {
        if (isCondition && result !== null) parts[index].site.fail(run, notBoolean("a test that uses ?", result));
        if (unknown < 0 || !isCondition) unknown = isCondition ? tests.length : index;
        if (!isCondition) culprit = result;
      }
    }
    if (unknown < 0) return false;
    // Tests may mix kinds, as in `"none", 0`. Only a value that fits none of them is at fault.
    if (unknown === tests.length || refuted || (quiet && value === null)) return null;
    const other =
      culprit instanceof Range ? (culprit.start === null || culprit.end === null ? null : culprit.bound) : culprit;
    return parts[unknown].site.cannotCompare(run, value, other);
  };
}
