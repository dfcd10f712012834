// The regions of a change: read from a search, merged into few, and written as tests.
import { spend } from "../../feel/limits.ts";
import { ANY_KIND } from "../../feel/values/value.ts";
import { withShare } from "../budget.ts";
import type { Where } from "../phrases.ts";
import { Region } from "../search/region.ts";
import { solve } from "../search/solve.ts";
import { testsFor } from "../sets/tests.ts";
import { ANY_OUTCOME, FAILURE, NULL, ValueSet } from "../sets/value-set.ts";
import type { Term } from "../terms/term.ts";
import type { Terms } from "../terms/terms.ts";
import { whereFor } from "../where.ts";

const STEPS_PER_BOUND = 100_000;

/** The set in which each term lies. One that is absent may be anything. */
export type Bounds = Map<Term, ValueSet>;

/** What a region asks, without what follows from the rest. */
export const boundsOf = ({ sets, aliases }: Region): Bounds =>
  new Map([...sets].filter(([term]) => !aliases.has(term)));

/** One region that is just the two together, if there is one. */
export function merged(a: Bounds, b: Bounds, terms: Terms): Bounds | undefined {
  spend(50);
  const setIn = (bounds: Bounds, term: Term): ValueSet => bounds.get(term) ?? terms.possible(term);
  const differing = [...new Set([...a.keys(), ...b.keys()])].filter(
    (term) => setIn(a, term).key !== setIn(b, term).key,
  );
  if (differing.length === 1) return new Map(a).set(differing[0], setIn(a, differing[0]).or(setIn(b, differing[0])));
  const holds = (outer: Bounds, inner: Bounds): boolean =>
    differing.every((term) => setIn(inner, term).isWithin(setIn(outer, term)));
  return holds(a, b) ? a : holds(b, a) ? b : undefined;
}

/** A region that holds both, and perhaps more. */
export const around = (a: Bounds, b: Bounds): Bounds =>
  new Map([...a].flatMap(([term, set]) => (b.has(term) ? [[term, set.or(b.get(term)!)]] : [])));

/** The values to write tests against: for an input with no type, those of the kinds that the model tests it for. */
function domainOf(term: Term, set: ValueSet, terms: Terms): ValueSet {
  const possible = terms.possible(term);
  if (term.kind !== "variable") return possible;
  const likely =
    term.type.kinds === ANY_KIND && term.likely ? possible.and(ValueSet.ofKinds(term.likely).or(NULL)) : possible;
  const allowed = term.allowed ? likely.and(term.allowed) : likely;
  return [allowed, likely].find((domain) => set.and(likely).isWithin(domain) && set.meets(domain)) ?? possible;
}

/** The bounds without those on computed values that the rest are quickly shown to imply. */
export function plainest(bounds: Bounds, terms: Terms): Bounds {
  const kept = new Map(bounds);
  for (const [term, set] of bounds) {
    if (term.kind === "variable" || kept.size === 1) continue;
    const others = [...kept].filter(([each]) => each !== term);
    const outside = () =>
      solve(new Region(terms), [...others, [term, ANY_OUTCOME.minus(set)]], {
        accept: () => ({}),
        steps: STEPS_PER_BOUND,
      });
    if (withShare(0.02, outside) === "impossible") kept.delete(term);
  }
  return kept;
}

/** `sideOf` tells the terms that only one of the models has. */
export function whereOf(bounds: Bounds, terms: Terms, sideOf: (term: Term) => string | undefined): Where[] {
  const all = [...bounds]
    .sort(([a], [b]) => a.id - b.id)
    .flatMap(([term, set]) => {
      const failure = term.kind === "variable" ? "absent" : "failed";
      if (set.isWithin(FAILURE)) return term.label === undefined ? [] : { term, name: term.label, test: failure };
      const values = set.withoutFailure;
      const test = testsFor(values, domainOf(term, values, terms), term.whole);
      return test === "-" ? [] : { term, ...whereFor(term, set, test) };
    });
  return all.flatMap(({ term, name, test }, at) => {
    const twin = all.findIndex((other, index) => index !== at && other.name === name && other.test === test);
    if (twin >= 0) return twin > at ? { name, test } : [];
    const side = term.kind === "variable" ? undefined : sideOf(term);
    return { name: side ? `${name} (${side})` : name, test };
  });
}
