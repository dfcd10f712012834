// Multiplies products out. A tariff multiplies by factors from tables, and for each choice of a factor that is linear.
import type { Term } from "./terms.ts";
import * as t from "./terms.ts";

const MANY_CHOICES = 32;

export const isProduct = ({ op, args }: Term): boolean => op === "*" && !args[0].number;

/** `factor` only chooses among constants. The result grows with its choices, and shares `other`. */
function spread(factor: Term, other: Term): Term {
  const known = new Map<Term, Term>();
  function of(part: Term): Term {
    if (!known.has(part)) known.set(part, ofNew(part));
    return known.get(part)!;
  }
  function ofNew(part: Term): Term {
    const { op, args, values } = part;
    if (values) return t.select(values.map((value) => [t.equals(part, value), t.times(value, other)]));
    if (op === "ite") return t.ite(args[0], of(args[1]), of(args[2]));
    if (op === "+") return t.plus(of(args[0]), of(args[1]));
    if (isProduct(part)) return args.reduce((product, next) => spread(next, product), other);
    return op === "*" ? t.times(args[0], of(args[1])) : t.times(part, other);
  }
  return of(factor);
}

/**
 * The factors that most products share are taken first. Two runs or two models then differ only in the last steps, and
 * the solver need not go through the choices of all that they have in common.
 */
export function linearised(products: readonly Term[]): { expansions: Map<Term, Term>; hints: Term[] } {
  const shared = new Set<Term>();
  const uses = new Map<Term, number>();
  for (const { args } of products) for (const factor of args) uses.set(factor, (uses.get(factor) ?? 0) + 1);
  const expansions = products.flatMap((product) => {
    const free = product.args.filter(({ choices }) => !choices);
    const chosen = product.args
      .filter(({ choices }) => choices)
      .sort((a, b) => uses.get(b)! - uses.get(a)! || a.choices! - b.choices!);
    if (chosen.length === 0) return [];
    const start = free.length > 0 ? free.reduce(t.times) : chosen.shift()!;
    const step = (result: Term, factor: Term): Term => {
      if (factor.choices! > MANY_CHOICES) shared.add(result);
      return spread(factor, result);
    };
    return [[product, chosen.reduce(step, start)] as const];
  });
  // A hint says nothing. It only gives the solver a name for a bound, which it can then learn once for all choices.
  const hints = [...shared].flatMap((term) =>
    [0, 1, 10, 100].map((bound) => t.equals(t.variable("bool"), t.atMost(t.numeral(bound), term))),
  );
  return { expansions: new Map(expansions), hints };
}
