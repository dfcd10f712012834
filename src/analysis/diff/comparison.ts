// Compares one decision of two models: by proof, and by trial where that gives out.
import { counted, formatLocation, type Location } from "../../diagnostics/index.ts";
import { toHost } from "../../feel/host/write.ts";
import { within } from "../../feel/limits.ts";
import { quote } from "../../feel/values/print.ts";
import type { GraphNode } from "../../resolve/index.ts";
import { sameAnswer } from "../answers.ts";
import { stepsLeft, unmetered, withShare } from "../budget.ts";
import { type Probed, probe } from "../probe.ts";
import { Assignment, type Example, usualFor } from "../search/assignment.ts";
import { alongBoundaries } from "../search/boundaries.ts";
import { enumerate } from "../search/enumerate.ts";
import { type Next, Region } from "../search/region.ts";
import { type Solution, solve } from "../search/solve.ts";
import { NOT_NULL, TRUE } from "../sets/value-set.ts";
import { differing } from "../terms/operators.ts";
import { coneOf, mayVary, type Term, type Variable } from "../terms/term.ts";
import { canonicalText, type Terms } from "../terms/terms.ts";
import type { Translation } from "../terms/translation.ts";
import type { Change, DiffResult, RuleChange, Shown } from "./changes.ts";
import { Differences } from "./differences.ts";
import { Listing, nullsIn } from "./listing.ts";
import { boundsOf, plainest, whereOf } from "./regions.ts";

/** A decision or a service in the old model and in the new. */
export type Pair = (GraphNode | undefined)[];

const TRIALS = 3000;
const STEPS_BY_SHAPE = 5_000_000;
const STEPS_FOR_MORE = 1_000_000;

const tableName = ({ decision, knowledgeModel, entry }: Location): string =>
  [knowledgeModel ?? decision, entry].filter((part) => part !== undefined).join(".");

export function rulesBehind(runs: readonly (Probed | undefined)[], decision: string): RuleChange[] {
  const tables = new Map<string, { change: RuleChange; results: string[] }>();
  for (const [side, run] of runs.entries()) {
    for (const {
      table: { location },
      hits,
      result,
    } of run?.tables ?? []) {
      const key = formatLocation({ ...location, file: undefined });
      if (!tables.has(key)) tables.set(key, { change: { table: tableName(location) }, results: ["", ""] });
      const { change, results } = tables.get(key)!;
      const name = side === 0 ? "before" : "after";
      change[name] = [...new Set([...(change[name] ?? []), ...hits.map((rule) => rule + 1)])];
      results[side] += canonicalText(result);
    }
  }
  return [...tables.values()]
    .filter(({ change, results }) => results[0] !== results[1] || change.table === decision)
    .map(({ change }) => change);
}

export class Comparison {
  readonly changes: Change[] = [];
  private readonly name: string;
  private readonly sides: readonly Translation[];
  private readonly nodes: Pair;
  private readonly terms: Terms;
  private readonly roots: Term[];
  private readonly cones: Set<Term>[];
  private readonly mayVary: boolean;

  constructor(name: string, nodes: Pair, sides: readonly Translation[]) {
    this.name = name;
    this.nodes = nodes;
    this.sides = sides;
    this.terms = sides[0].terms;
    this.roots = nodes.map((node, side) => (node ? unmetered(() => sides[side].resultOf(node)) : this.terms.null));
    this.cones = unmetered(() => this.roots.map((root) => coneOf([root])));
    this.mayVary = this.cones.some(mayVary);
  }

  private get variables(): Variable[] {
    return this.nodes.flatMap((node, side) => (node ? this.sides[side].variablesOf(node) : []));
  }

  private runBoth(given: Example): (Probed | undefined)[] {
    return this.nodes.map((node, side) => node && probe(this.sides[side].model, node, given, this.terms));
  }

  private shown({ inputs, answers }: Example, runs: readonly (Probed | undefined)[]): Shown {
    const [before, after] = runs.map((run) => toHost(run?.value ?? null, "auto"));
    const fails = (["before", "after"] as const).filter((_, side) => runs[side]?.failed.length);
    const service = this.nodes.some((node) => node?.kind === "service") || undefined;
    return {
      ...(service && { service }),
      example: inputs,
      ...(answers && { answers }),
      before,
      after,
      ...(fails.length > 0 && { fails }),
      rules: rulesBehind(runs, this.name),
    };
  }

  /** The example, if the two models really answer it differently, and do so each time. */
  private confirm(assignment: Assignment, variables = this.variables): Shown | undefined {
    const given = assignment.example(variables);
    const runs = this.runBoth(given);
    const shown = this.shown(given, runs);
    if (sameAnswer(shown.before, shown.after) && runs[0]?.failed.length === runs[1]?.failed.length) return undefined;
    const again = this.mayVary ? this.shown(given, this.runBoth(given)) : shown;
    return sameAnswer(again.before, shown.before) && sameAnswer(again.after, shown.after) ? shown : undefined;
  }

  /** Whether nothing that the answer rests on has changed, which takes no budget to see. */
  isIdentical(disputed: ReadonlySet<Variable>): boolean {
    return !this.nodes.includes(undefined) && this.roots[0] === this.roots[1] && !this.disputedIn(disputed);
  }

  private disputedIn(disputed: ReadonlySet<Variable>): Variable | undefined {
    return [...disputed].find((variable) => this.cones.every((cone) => cone.has(variable)));
  }

  private get usualValues(): Assignment {
    return new Assignment(this.terms, (variable) => usualFor(variable, this.terms.possible(variable)));
  }

  /** Lists one change, for a call that still uses the old names of inputs. False where that call shows no change. */
  showRenames(oldNames: ReadonlyMap<string, string>): boolean {
    const variables = this.sides[0].variablesOf(this.nodes[0]!);
    const renamed = Array.from(oldNames, ([to, from]) => ({ from, to })).filter(({ from }) =>
      variables.some(({ name, parent }) => !parent && name === from),
    );
    const shown = renamed.length > 0 && this.confirm(this.usualValues, variables);
    if (!shown) return false;
    const where = renamed.map(({ to }) => ({ name: to, test: "absent" }));
    this.changes.push({ decision: this.name, kind: "changed", where, renamed, throughout: false, ...shown, rules: [] });
    return true;
  }

  /** Gives what is left open, if anything. */
  run(
    disputed: ReadonlySet<Variable>,
    most: number,
    searchSteps: () => number,
  ): Omit<DiffResult["unproved"][number], "decision"> | undefined {
    const { name: decision } = this;
    if (this.nodes.includes(undefined)) {
      const given = this.usualValues.example(this.variables);
      const kind = this.nodes[0] ? "removed" : "added";
      this.changes.push({ decision, kind, where: [], throughout: false, ...this.shown(given, this.runBoth(given)) });
      return undefined;
    }
    let outcome = this.prove(most);
    if (outcome === "proved" && this.nodes.some((node, side) => this.sides[side].mixesDialects(node!)))
      outcome = "beyond-proof";
    const read = this.disputedIn(disputed);
    if (outcome === "too-many")
      return { reason: outcome, message: `there are more changes than the ${counted(most, "region")} listed` };
    if (outcome === "proved" && !read) return undefined;
    const trials = this.changes.length === 0 ? this.search(searchSteps()) : 0;
    const cause =
      outcome === "budget"
        ? "the proof ran out of budget"
        : read
          ? `the models convert ${quote(read.label!)} in different ways`
          : "the models compute it in ways that proof cannot compare";
    const message =
      this.changes.length > 0
        ? `there may be other changes: ${cause}`
        : `${cause}; ${counted(trials, "input")} along the rules' bounds showed no difference`;
    return { reason: outcome === "budget" ? outcome : "beyond-proof", message };
  }

  /** Lists the changes in the regions where two terms differ. */
  prove(most: number): "proved" | "budget" | "beyond-proof" | "too-many" {
    const { terms, roots } = this;
    let listing = new Listing(terms, most);
    const walk = (steps: number, visit: (region: Region, found: Next) => boolean): boolean | undefined =>
      within(steps, () => {
        listing = new Listing(terms, most);
        const region = new Region(terms);
        return visit(region, () => this.examine(region, listing));
      });
    const byShape = (region: Region, found: Next): boolean =>
      new Differences(region).between(roots[0], roots[1], found);
    const computed = roots.filter(({ kind }) => kind !== "constant");
    const byEnumeration = (region: Region, found: Next): boolean =>
      enumerate(terms, computed)!.each(
        region,
        (values) => canonicalText(values.valueOf(roots[0])) !== canonicalText(values.valueOf(roots[1])),
        (values) => {
          const [old, next] = roots.map((root) => terms.constant(values.valueOf(root)));
          return region.assume(roots[0], old, () => region.assume(roots[1], next, found));
        },
      );
    // Going by the terms' shape gives the larger regions, and names the values upstream.
    const isSmall = roots[0] !== roots[1] && !!withShare(0.05, () => enumerate(terms, computed));
    const ended = isSmall
      ? (walk(Math.min(STEPS_BY_SHAPE, stepsLeft() / 4), byShape) ?? walk(0.9 * stepsLeft(), byEnumeration))
      : walk(0.9 * stepsLeft(), byShape);

    for (const { bounds, shown, throughout } of listing.parts()) {
      const plain = plainest(bounds, terms);
      const where = unmetered(() => whereOf(plain, terms, (term) => this.sideOf(term)));
      this.changes.push({ decision: this.name, kind: "changed", where, throughout, ...shown });
    }
    if (ended === undefined) return "budget";
    if (ended) return listing.isFull ? "too-many" : "beyond-proof";
    return unmetered(() => listing.isComplete) ? "proved" : "beyond-proof";
  }

  private sideOf(term: Term): string | undefined {
    return !this.cones[0].has(term) ? "new" : this.cones[1].has(term) ? undefined : "old";
  }

  /** Looks for an example in a region where the terms may differ. True ends the search. */
  private examine(region: Region, listing: Listing): boolean {
    const { terms, roots } = this;
    const answers = roots.map((root) => region.settled(root));
    const asked = boundsOf(region);
    // Where a listed change says already that answers may differ, another example is not worth much.
    const steps = listing.covers(asked) ? STEPS_FOR_MORE : Number.POSITIVE_INFINITY;
    const find = (part: Region): Solution<Shown> =>
      solve(part, [[terms.operation(differing, answers), TRUE]], { accept: (each) => this.confirm(each), steps });
    let shown = find(region);
    if (typeof shown === "string") return shown === "unknown" && listing.leaveUnsettled(asked);
    if (nullsIn(shown.example) > 0 && [...region.sets.values()].every((set) => set.meets(NOT_NULL))) {
      const given = new Region(terms, new Set(), region);
      for (const [term, set] of given.sets) if (!given.aliases.has(term)) given.sets.set(term, set.and(NOT_NULL));
      const better = find(given);
      if (typeof better === "object") shown = better;
    }
    // What only one model computes is of no help to a reader, so such a region is stated by the rest.
    const isOwn = (term: Term): boolean => term.kind !== "variable" && this.sideOf(term) !== undefined;
    const throughout =
      answers.every(({ kind }) => kind === "constant") &&
      ![...asked.keys()].some((term) => term.kind === "operation" && isOwn(term));
    const bounds = throughout ? asked : new Map([...asked].filter(([term]) => !isOwn(term)));
    return listing.add(JSON.stringify([throughout && answers.map(({ id }) => id), shown.rules]), {
      bounds,
      shown,
      throughout,
    });
  }

  /** Tries inputs until one shows a difference, and gives their number. It has a small budget of its own. */
  private search(steps: number): number {
    let trials = 0;
    const tryAll = (): void => {
      for (const assignment of alongBoundaries(this.terms, this.roots)) {
        const shown = this.confirm(assignment);
        if (shown) this.changes.push({ decision: this.name, kind: "changed", throughout: false, ...shown });
        if (++trials >= TRIALS || shown) return;
      }
    };
    unmetered(() => within(steps, tryAll));
    return trials;
  }
}
