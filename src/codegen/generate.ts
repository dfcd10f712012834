// Turns a request of a resolved model into one JavaScript function, for models that have run often.
// The closures stay the one full statement of FEEL: the function hands them any call that is not plain.
import { type Generated, MAX_HEIGHT_ON_DEMAND, type Target } from "../engine/index.ts";
import { asLimitError } from "../feel/limits.ts";
import { type FeelType, typesIn } from "../feel/values/type.ts";
import { allParts, closureOf, type Expr, isWholeInput, readsOf } from "../resolve/index.ts";
import { expressionWriter, writeWhole } from "./expressions.ts";
import type { Generator } from "./generator.ts";
import { InputReader } from "./inputs.ts";
import { hostValue, objectOf } from "./outputs.ts";
import { carriedLists, outgoingLoops, readElsewhere, sharedDecisions } from "./readers.ts";
import { Source, Unsupported } from "./source.ts";

/** A decision is written again in each branch that needs it. Longer code than this may gain from computing it first. */
const MAX_REPEATING_CHARACTERS = 10_000;

/** A host's function must not be called twice, and an agent must be waited for. */
const isImpure = (expr: Expr): boolean =>
  expr.kind === "agent" || ("signatures" in expr && expr.signatures[0].effect === "impure");

function typesCheckedBy(expr: Expr): FeelType[] {
  if (expr.kind === "table") return [...expr.inputs, ...expr.outputs].map(({ check }) => check.type);
  return expr.kind === "typed"
    ? [expr.check.type]
    : expr.kind === "function"
      ? expr.parameters.map(({ type }) => type)
      : [];
}

/** Allowed values may call the host too. */
const haveImpureConstraints = (types: readonly FeelType[]): boolean =>
  [...new Set(types)].flatMap(typesIn).some(({ constraints }) => constraints.some((constraint) => constraint.isImpure));

/** Undefined where the work meets something that only the closures can run, or a limit. */
function attempted<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    // Node refuses to compile text under --disallow-code-generation-from-strings.
    if (!(error instanceof Unsupported || error instanceof EvalError)) asLimitError(error);
    return undefined;
  }
}

export function generate(target: Target): Generated | undefined {
  const { outputs, dialect } = target;
  const roots = outputs.map(({ value }) => value);
  const nodes = [...closureOf(roots.flatMap((root) => readsOf(root).map(({ node }) => node)))];
  const all = [...roots, ...nodes.flatMap(({ logic }) => logic ?? [])];
  const parts = all.flatMap(allParts);
  if (nodes.some(({ height }) => height > MAX_HEIGHT_ON_DEMAND) || parts.some(isImpure)) return undefined;
  if (haveImpureConstraints([...nodes.map(({ type }) => type), ...parts.flatMap(typesCheckedBy)])) return undefined;
  const readWhole = new Set(all.flatMap(readsOf).flatMap(({ node, path }) => (path.length === 0 ? node : [])));

  const whole = [...readWhole].find(isWholeInput);

  const read = readElsewhere(parts);
  let outgoing = outgoingLoops(roots, read);
  const carried = carriedLists(roots, read);

  /** `early` are computed first, needed or not. They have no effects, so at worst a call is declined for nothing. */
  function written(early: readonly Expr[]): Source {
    const source = new Source();
    const shared = {
      source,
      inputs: new InputReader(source, target, whole),
      holder: dialect,
      locals: new Map(),
      calls: [],
      outgoing,
      carried,
      write: expressionWriter((input) => !readWhole.has(input)),
    };
    if (whole) {
      source.bailIf("inputs.constructor !== Object");
      shared.inputs.input(whole, "never", false);
    }
    const operands = [...early, ...roots].map((logic) => writeWhole({ ...shared, logic } satisfies Generator));
    const values = outputs.map(({ name }, at) => [name!, hostValue(source, operands[early.length + at])] as const);
    const result = source.value(
      outputs.length === 1 && outputs[0].name === undefined ? values[0][1] : objectOf(values),
    );
    source.line(`return left < 0 ? undefined : ${result};`);
    return source;
  }

  let source = attempted(() => written([]));
  if (!source && outgoing.size > 0) {
    // The check of a type may need a list in FEEL's own form, and so does a list that the caller gets twice.
    outgoing = new Set();
    source = attempted(() => written([]));
  }
  if (!source || source.characters > MAX_REPEATING_CHARACTERS) {
    const other = attempted(() => written(sharedDecisions(parts)));
    if (other && other.characters < (source?.characters ?? Number.POSITIVE_INFINITY) / 1.5) source = other;
  }
  if (!source) return undefined;
  const { steps, depth, isMetered } = source;
  return attempted(() => ({ run: source.compile("inputs, exact, left"), steps, depth, isMetered }));
}
