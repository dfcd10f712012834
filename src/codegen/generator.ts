// What the writers of each kind of expression share: the text so far, the names in scope, and the way into a part.
import type { Dialect } from "../dialects/index.ts";
import { compileOperation } from "../engine/index.ts";
import { ANY_KIND, kindBits } from "../feel/values/value.ts";
import {
  type Expr,
  type GraphNode,
  inferredType,
  isTestedForNull,
  type Local,
  type Reference,
} from "../resolve/index.ts";
import type { InputReader } from "./inputs.ts";
import { ANYTHING, type Known } from "./known.ts";
import { type Locals, named, type Operand } from "./operand.ts";
import { delegated } from "./runtime.ts";
import type { Source } from "./source.ts";

export interface Generator {
  readonly source: Source;
  readonly inputs: InputReader;
  /** The element whose logic is being written, or the dialect of an expression on its own. */
  readonly holder: GraphNode | Dialect;
  /** The whole logic of the decision that is being computed, or the whole expression. */
  readonly logic: Expr;
  readonly locals: Locals;
  /** The loops whose lists go to the caller and nowhere else. */
  readonly outgoing: ReadonlySet<Expr>;
  /** The lists whose numbers go to the caller and nowhere else. */
  readonly carried: ReadonlySet<Expr>;
  /** The functions whose bodies are being written. */
  readonly calls: readonly Expr[];
  write(expr: Expr, generator: Generator): Operand;
}

export const write = (generator: Generator, expr: Expr): Operand => generator.write(expr, generator);

export function declare(generator: Generator, local: Local, operand: Operand): Generator {
  return { ...generator, locals: new Map(generator.locals).set(local, operand) };
}

export const mayBeAbsent = ({ logic }: Generator, site: Expr): boolean => isTestedForNull(logic, site);

/** What the resolver's inference says of a value. It knows kinds, but not how a number is held. */
export function inferred(expr: Expr): Known {
  const { kinds } = inferredType(expr);
  return kinds === ANY_KIND ? ANYTHING : { kinds: kinds | kindBits.null, isDouble: !(kinds & kindBits.number) };
}

/** Has the closures run a part of the model. */
export function delegate(generator: Generator, expr: Expr, known = inferred(expr)): Operand {
  const { source, holder, locals } = generator;
  const args: string[] = [];
  const operation = compileOperation(expr, holder, generator.logic, (outer: Reference | Local) => {
    if (!("kind" in outer)) return args.push(locals.get(outer)!.code()) - 1;
    // An operation takes null for an input that was not given.
    if (outer.kind === "given") source.bailIf(`${generator.inputs.raw(outer.node)} === null`);
    const otherwise: Expr = { kind: "literal", value: null, location: outer.location };
    const code = write(generator, outer.kind === "given" ? { ...outer, otherwise } : outer).code();
    return args.push(code) - 1;
  });
  return named(source.defined(source.call(delegated, source.ref(operation), `[${args}]`)), known);
}
