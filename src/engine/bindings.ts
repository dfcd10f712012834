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
  { bound, input }: ExprOf<"binding">,
  readerOf: (node: GraphNode) => Code,
  given: Code,
  site: Site,
): Code {
  const { name } = input;
  // The earlier bindings are seldom read and may be thousands, so each gets its reader when it is.
  const readers: Code[] = [];

  function valueAt(run: Run, last: number): Value {
    if (last < 0) return given(run);
    const { node, binding } = bound[last];
    const { pick, isLastResort, conflict } = binding;
    const hidden = isLastResort ? valueAt(run, last - 1) : undefined;
    if (isLastResort && (hidden !== null || Object.hasOwn(run.inputs, name))) return hidden!;
    readers[last] ??= readerOf(node);
    const result = readers[last](run);
    const picked = pick ? pick(result) : result;
    const value = picked !== undefined ? site.check(run, picked) : isLastResort ? null : valueAt(run, last - 1);
    if (conflict && Object.hasOwn(run.inputs, name) && !isSame(value, run.inputs[name])) site.warn(run, () => conflict);
    return value;
  }
  return (run) => valueAt(run, bound.length - 1);
}
