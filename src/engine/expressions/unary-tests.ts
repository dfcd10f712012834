// Compiles unary tests: the cells of a table, allowed values, and the right side of `in`.

import { incomparable, passes } from "../../feel/values/compare.ts";
import { Fault } from "../../feel/values/fault.ts";
import { notBoolean } from "../../feel/values/hints.ts";
import { indexOfList } from "../../feel/values/list-index.ts";
import { Range } from "../../feel/values/range.ts";
import { isList, kindBits, type Value } from "../../feel/values/value.ts";
import type { UnaryTests } from "../../resolve/index.ts";
import type { Code, Run } from "./run.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";

/** Whether a value passes: null where that cannot be told. */
export type Test = (run: Run, value: Value) => boolean | null;

interface CompiledTest {
  code: Code;
  site: Site;
  isCondition: boolean;
}

/** A value passes where it passes one of the tests. In a cell, comparing null is not worth a warning. */
export function compileTests({ negated, subject, tests }: UnaryTests, scope: Scope, isCell: boolean): Test {
  if (tests.length === 0) return () => isCell;
  const isRead = tests.some(({ isCondition }) => isCondition);
  // The cells of one table share their subject.
  const slot = isRead ? (scope.slotOf(subject!)?.index ?? scope.declare(subject!)) : -1;
  const inner = scope.isResumable ? scope.with({ isRepeated: true }) : scope;
  const compiled = tests.map(({ value, isCondition }) => ({
    code: inner.compile(value).code,
    site: scope.site(value),
    isCondition,
  }));
  const test = anyPasses(compiled, slot, isCell);
  if (!negated) return test;
  return (run, value) => {
    const passed = test(run, value);
    return passed === null ? null : !passed;
  };
}

function anyPasses(tests: readonly CompiledTest[], slot: number, quiet: boolean): Test {
  return (run, value) => {
    if (slot >= 0) run.locals[slot] = value;
    let isUnknown = false;
    let isRefuted = false;
    let uncompared: Site | undefined;
    let culprit: Value = null;
    for (let index = 0; index < tests.length; index++) {
      const { code, site, isCondition } = tests[index];
      const result = code(run);
      const passed = isCondition ? result : passesTest(value, result);
      if (passed === true) return true;
      if (passed === false) {
        isRefuted ||= result !== null;
        continue;
      }
      isUnknown = true;
      if (!isCondition) [uncompared, culprit] = [site, result];
      else if (result !== null) site.fail(run, notBoolean("a test that uses ?", result));
    }
    if (!isUnknown) return false;
    // Tests may mix kinds, as in `"none", 0`. Only a value that fits none of them is at fault.
    if (!uncompared || isRefuted || (quiet && value === null)) return null;
    if (typeof culprit === "boolean" && value !== null) {
      const { code, message } = incomparable(value, culprit);
      return uncompared.fail(run, new Fault(code, message, "a condition must name the tested value as ?, as in ? > 5"));
    }
    return uncompared.cannotCompare(run, value, culprit instanceof Range ? endAtFault(culprit) : culprit);
  };
}

/** As `passes`, with an index for a long list that is searched often. */
export function passesTest(value: Value, test: Value): boolean | null {
  const index = isList(test) && !isList(value) ? indexOfList(test) : undefined;
  return index && !(index.kinds & kindBits.range) ? index.has(value) : passes(value, test);
}

const endAtFault = ({ start, end, bound }: Range): Value => (start === null || end === null ? null : bound);
