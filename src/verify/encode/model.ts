// Encodes the requirements graph of a resolved model, each node once.

import { spend } from "../../feel/limits.ts";
import type { Fault } from "../../feel/values/fault.ts";
import { TEMPORAL_KINDS, type Value } from "../../feel/values/value.ts";
import {
  allParts,
  closureOf,
  type Expr,
  type ExprOf,
  enforcedType,
  type GraphNode,
  inferredType,
  isGiven,
  isWholeInput,
  readsOf,
} from "../../resolve/index.ts";
import * as t from "../smt/terms.ts";
import { isNull } from "./conditions.ts";
import type { Encoder, Locals, World } from "./encoder.ts";
import { type Encoding, failureOf, type Outcome } from "./encoding.ts";
import { encodeByKind } from "./expressions.ts";
import { booleanOf, choose, either, enumerate, kindsOf, NULL, only, type Symbolic } from "./symbolic.ts";
import { checked } from "./types.ts";
import { unknown } from "./unknown.ts";

/** A dialect picks its part from at most this many values of a decision. With more, the part is unknown. */
const MAX_PICKED = 4096;
/** Expressions on constants make no terms, so each pays this much towards the limit on an encoding. */
const EXPRESSION_STEPS = 300;

export class ModelEncoder implements Encoder {
  readonly encoding: Encoding;
  readonly world: World;
  readonly answers = new Map<string, Symbolic>();
  readonly calls = { count: 0, depth: 0 };
  private readonly outcomes = new Map<GraphNode, Outcome>();

  constructor(encoding: Encoding, world: World) {
    this.encoding = encoding;
    this.world = world;
  }

  /** Whoever reads a node that met an error has an error of the model. */
  outcomeOf(node: GraphNode): Outcome {
    if (!this.outcomes.has(node)) {
      this.encoding.hasMetLastingErrors ||= node.unit.dialect.onError === "continue";
      const outcome = this.encoding.capture(() => this.compute(node), node.unit.dialect);
      this.outcomes.set(node, { ...outcome, ofFeel: t.FALSE, ofModel: failureOf(outcome) });
    }
    return this.outcomes.get(node)!;
  }

  private compute(node: GraphNode): Symbolic {
    const { encoding } = this;
    const given = isWholeInput(node) ? this.world.whole() : isGiven(node) ? this.world.given(node.name) : undefined;
    if (node.errors.length > 0 && node.kind !== "input") encoding.raise({ ofModel: t.TRUE });
    else if (given) {
      encoding.raise({ ofModel: this.world.isRefused(node.name) });
      const check = { type: enforcedType(node), subject: node.name, conversion: undefined, isLenient: false };
      return checked(encoding, given, check);
    } else if (node.kind === "service") return only({ kind: "function", call: () => undefined });
    else if (node.logic) return this.encode(node.logic, new Map());
    else encoding.mayFail(node.name);
    return NULL;
  }

  read(node: GraphNode): Symbolic {
    const outcome = this.outcomeOf(node);
    this.encoding.raise(outcome);
    return outcome.value;
  }

  encode(expr: Expr, locals: Locals): Symbolic {
    const { encoding } = this;
    spend(EXPRESSION_STEPS);
    const outer = encoding.at;
    encoding.at = expr;
    const value = encodeByKind(this, expr, locals) ?? this.unknown(expr, locals);
    encoding.at = outer;
    encoding.hasMetTemporal ||= value.some(({ form }) => !(kindsOf(form) & ~TEMPORAL_KINDS));
    return value;
  }

  unknown(expr: Expr, locals: Locals): Symbolic {
    const { encoding } = this;
    const direct = readsOf(expr).map(({ node }) => node);
    const isCallable = ({ kind }: GraphNode): boolean => kind === "knowledgeModel" || kind === "service";
    const called = [...closureOf(direct.filter(isCallable))];
    const nodes = new Set([...direct, ...called].filter((node) => !isCallable(node)));
    const parts = [expr, ...called.map(({ logic }) => logic)].flatMap(allParts);
    for (const part of parts) encoding.unfollowed?.add(part);
    const used = parts.flatMap((part) =>
      part.kind === "local" ? [part.local] : part.kind === "item field" ? part.items : [],
    );
    const outcomes = Array.from(nodes, (node) => this.outcomeOf(node));
    const args = [
      ...outcomes.flatMap(({ value, ofModel }) => [value, booleanOf(ofModel)]),
      ...used.map((local) => locals.get(local)).filter((value) => value !== undefined),
    ];
    const isImpure = parts.some(
      (part) => "signatures" in part && part.signatures.some(({ effect }) => effect === "impure"),
    );
    const { location, start, end } = expr;
    const words = start === undefined ? `a boxed ${expr.kind}` : location.text?.slice(start, end).replace(/\s+/g, " ");
    const name = `${words} in ${location.decision ?? location.knowledgeModel ?? "the property"}`;
    return unknown(encoding, { name, key: isImpure ? undefined : expr, kinds: inferredType(expr).kinds }, args);
  }

  binding(expr: ExprOf<"binding">, last = expr.bound.length - 1): Symbolic {
    const { encoding } = this;
    const isGivenToo = this.world.given(expr.input.name) !== undefined;
    if (last < 0) return isGivenToo ? this.read(expr.input) : NULL;
    const { node, binding } = expr.bound[last];
    const hidden = (): Symbolic => this.binding(expr, last - 1);
    const own = (): Symbolic => {
      const { pick, isLastResort } = binding;
      const result = this.read(node);
      if (!pick) return result;
      const rows = enumerate([result], MAX_PICKED);
      if (!rows) return this.unknown(expr, new Map());
      const picked = (value: Value | Fault | undefined): Symbolic =>
        value !== undefined ? encoding.settle(value) : isLastResort ? NULL : hidden();
      return choose(rows.map(({ when, values }) => [when, encoding.under(when, () => picked(pick(values[0])))]));
    };
    if (!binding.isLastResort) return own();
    const earlier = hidden();
    return isGivenToo ? earlier : either(isNull(earlier), encoding.under(isNull(earlier), own), earlier);
  }
}
