// Encodes a function, whose body is unfolded at each call.
import { argumentOrder, takes } from "../../feel/values/function.ts";
import type { ExprOf } from "../../resolve/index.ts";
import * as t from "../smt/terms.ts";
import type { Encoder, Locals } from "./encoder.ts";
import { failureOf } from "./encoding.ts";
import { either, type FormOf, NULL, only, type Symbolic } from "./symbolic.ts";
import { checked } from "./types.ts";

/** Recursion is unfolded this deep, and all calls together this often. What lies beyond is unknown. */
const MAX_CALL_DEPTH = 40;
const MAX_CALLS = 2000;

export function closure(encoder: Encoder, expr: ExprOf<"function">, outer: Locals): Symbolic {
  const { encoding, calls } = encoder;
  const { parameters, self, body } = expr;
  const { dialect } = encoding;
  const call: FormOf<"function">["call"] = (args, names) => {
    const order = names ? argumentOrder(expr, names) : takes(expr, args.length) ? [...parameters.keys()] : undefined;
    if (!order || calls.depth >= MAX_CALL_DEPTH || calls.count++ >= MAX_CALLS) return undefined;
    const locals = new Map(outer);
    if (self) locals.set(self, value);
    const bound = encoding.capture(() => {
      for (const [at, parameter] of parameters.entries()) {
        const check = { type: parameter.type, subject: parameter.name, conversion: undefined, isLenient: false };
        locals.set(parameter, checked(encoding, args[order[at]] ?? NULL, check));
      }
    });
    encoding.raise(bound);
    calls.depth++;
    const outcome = encoding.capture(() => encoder.encode(body, locals), dialect);
    calls.depth--;
    encoding.raise(outcome, t.not(failureOf(bound)));
    return either(failureOf(bound), NULL, outcome.value);
  };
  const value = only({ kind: "function", call });
  return value;
}
