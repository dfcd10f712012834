// Reads a name that a dialect binds to the results of required decisions.
import { fromHost } from "../feel/host/read.ts";
import { equal } from "../feel/values/compare.ts";
import { Fault } from "../feel/values/fault.ts";
import type { Value } from "../feel/values/value.ts";
import type { ExprOf, GraphNode } from "../resolve/index.ts";
import type { Code, Run } from "./expressions/run.ts";
import type { Site } from "./expressions/site.ts";

function isSame(value: Value, raw: unknown): boolean {
  const given = fromHost(raw, "the variable");
  return !(given instanceof Fault) && equal(value, given) === true;
}

/** `given` reads the caller's variable of the name, or null. */
export function compileBinding(
  expr: ExprOf<"binding">,
  readerOf: (node: GraphNode) => Code,
  given: Code,
  site: Site,
): Code {
  const { name } = expr.input;
  // The earlier bindings are seldom read and may be thousands, so each gets its reader when it is.
  const readers: Code[] = [];

  /** `hiding` is the number of later bindings that gave no value. */
  function valueAt(run: Run, hiding: number): Value {
    const bound = hiding === 0 ? expr.latest : expr.bound.at(-1 - hiding);
    if (!bound) return given(run);
    const { node, binding } = bound;
    const { pick, isLastResort, conflict } = binding;
    const hidden = isLastResort ? valueAt(run, hiding + 1) : undefined;
    if (isLastResort && (hidden !== null || Object.hasOwn(run.inputs, name))) return hidden!;
    readers[hiding] ??= readerOf(node);
    const result = readers[hiding](run);
    const picked = pick ? pick(result) : result;
    const value = picked !== undefined ? site.check(run, picked) : isLastResort ? null : valueAt(run, hiding + 1);
    if (conflict && Object.hasOwn(run.inputs, name) && !isSame(value, run.inputs[name])) site.warn(run, () => conflict);
    return value;
  }
  return (run) => valueAt(run, 0);
}
