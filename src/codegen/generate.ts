// Turns a request of a resolved model into one JavaScript function, for models that have run often.
// The closures stay the one full statement of FEEL: the function hands them any call that is not plain.
import type { Generated, Target } from "../engine/index.ts";
import { toHost } from "../feel/host/write.ts";
import { asLimitError } from "../feel/limits.ts";
import { kindBits } from "../feel/values/value.ts";
import { allParts, closureOf, type Expr, readsOf } from "../resolve/index.ts";
import { expressionWriter, writeWhole } from "./expressions.ts";
import type { Generator } from "./generator.ts";
import { InputReader } from "./inputs.ts";
import { isWithin, type Known } from "./known.ts";
import { named, type Operand } from "./operand.ts";
import { literal, Source, Unsupported } from "./source.ts";

const PLAIN_KINDS = kindBits.string | kindBits.boolean | kindBits.number;
/** The generator follows the requirements on the call stack. */
const MAX_HEIGHT = 100;

/** A key that is written with no brackets would set the prototype, if it is `__proto__`. */
const objectOf = (entries: readonly (readonly [string, string])[]): string =>
  `{ ${entries.map(([key, code]) => `${key === "__proto__" ? `[${literal(key)}]` : literal(key)}: ${code}`).join(", ")} }`;

/** Code for a value as the caller gets it. */
function hostValue(source: Source, operand: Operand): string {
  const { entries, items, known } = operand;
  if (entries) return objectOf(Array.from(entries, ([key, entry]) => [key, hostValue(source, entry)]));
  if (items) return `[${items.map((item) => hostValue(source, item))}]`;
  const code = operand.code();
  const general = (): string => source.call(toHost, code, "exact");
  const isPlain = (each: Known): boolean =>
    isWithin(each, PLAIN_KINDS) && each.isDouble && (each.isShort || !(each.kinds & kindBits.string));
  // A text that the model does not spell out may be long, and is paid for.
  if (known.kinds & kindBits.string && isWithin(known, PLAIN_KINDS) && !known.isShort) return general();
  if (isWithin(known, PLAIN_KINDS & ~kindBits.number)) return code;
  if (isWithin(known, PLAIN_KINDS))
    return `(${known.isDouble ? "" : `typeof ${code} === "object" || `}exact === true ? ${source.ref(toHost)}(${code}, exact) : ${code})`;
  if (isWithin(known, kindBits.list) && known.item && isPlain(known.item))
    return `(${code} === null || exact === true ? ${source.ref(toHost)}(${code}, exact) : ${code}.slice())`;
  if (!isWithin(known, kindBits.context) || !known.record)
    return `(typeof ${code} === "number" && exact !== true ? ${code} : ${general()})`;
  const { shape, entries: parts } = known.record;
  return `(${code} === null ? null : ${objectOf(shape.keys.map((key, at) => [key, hostValue(source, named(`${code}.values[${at}]`, parts[at]))]))})`;
}

/** A host's function must not be called twice, and an agent must be waited for. */
const isImpure = (expr: Expr): boolean =>
  expr.kind === "agent" || ("signatures" in expr && expr.signatures[0].effect === "impure");

export function generate(target: Target): Generated | undefined {
  const { outputs, dialect } = target;
  const roots = outputs.map(({ value }) => value);
  const nodes = [...closureOf(roots.flatMap((root) => readsOf(root).map(({ node }) => node)))];
  const all = [...roots, ...nodes.flatMap(({ logic }) => logic ?? [])];
  if (nodes.some(({ height }) => height > MAX_HEIGHT) || all.some((logic) => allParts(logic).some(isImpure)))
    return undefined;
  const readWhole = new Set(all.flatMap(readsOf).flatMap(({ node, path }) => (path.length === 0 ? node : [])));

  const source = new Source();
  const shared = {
    source,
    inputs: new InputReader(source, target),
    holder: dialect,
    locals: new Map(),
    calls: [],
    write: expressionWriter((input) => !readWhole.has(input)),
  };
  try {
    const operands = roots.map((logic) => writeWhole({ ...shared, logic } satisfies Generator));
    const values = outputs.map(({ name }, at) => [name!, hostValue(source, operands[at])] as const);
    source.line(`return ${outputs.length === 1 && outputs[0].name === undefined ? values[0][1] : objectOf(values)};`);
    return { run: source.compile("inputs, exact"), steps: source.steps, isMetered: source.isMetered };
  } catch (error) {
    // Node refuses to compile text under --disallow-code-generation-from-strings.
    if (!(error instanceof Unsupported || error instanceof EvalError)) asLimitError(error);
    return undefined;
  }
}
