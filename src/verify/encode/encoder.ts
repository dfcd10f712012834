// What the encoders of each kind of expression share: the model's encoder, and the values of the locals in scope.

import { spend } from "../../feel/limits.ts";
import type { AgentExpr, Expr, ExprOf, GraphNode, Local, Usage } from "../../resolve/index.ts";
import type { Term } from "../smt/terms.ts";
import type { Encoding } from "./encoding.ts";
import type { Form, Symbolic } from "./symbolic.ts";

/** What lies outside the model. */
export interface World {
  /** The value that the caller gives under a name, if any. */
  given(name: string): Symbolic | undefined;
  /** All that the caller gives, as one context. */
  whole(): Symbolic;
  /** Where what the caller gives under the name cannot be read. */
  isRefused(name: string): Term;
  today(): Symbolic;
  usageOf(answer: AgentExpr): Usage | undefined;
}

export type Locals = ReadonlyMap<Local, Symbolic>;

export function withLocal(locals: Locals, local: Local, value: Symbolic): Locals {
  spend(200 + 50 * locals.size);
  return new Map(locals).set(local, value);
}

/** The part of `ModelEncoder` that the encoders of expressions call back. */
export interface Encoder {
  readonly encoding: Encoding;
  readonly world: World;
  /** By the name of each agent decision that was met: its answer, or null where it gives none. */
  readonly answers: Map<string, Symbolic>;
  /** How many calls of functions have been unfolded, and how deeply the current one is nested. */
  readonly calls: { count: number; depth: number };
  encode(expr: Expr, locals: Locals): Symbolic;
  /** An unknown function of all that the expression reads from outside itself. */
  unknown(expr: Expr, locals: Locals): Symbolic;
  /** The value of an input, a decision or a function. Its errors count where it is read. */
  read(node: GraphNode): Symbolic;
  /** The value of a name that a dialect binds to the result of a decision. */
  binding(expr: ExprOf<"binding">): Symbolic;
}

/** As `Encoding.split`, where the expression is unknown in each case that the work gives up on. */
export function splitOrUnknown(
  encoder: Encoder,
  expr: Expr,
  locals: Locals,
  value: Symbolic,
  work: (form: Form) => Symbolic | undefined,
): Symbolic {
  return encoder.encoding.split([value], (form) => work(form) ?? encoder.unknown(expr, locals));
}
