// Walks two terms side by side to the regions in which they may differ, passing over all that they share.
import { spend } from "../../feel/limits.ts";
import { kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import { addTo } from "../groups.ts";
import type { Box } from "../search/grid.ts";
import type { Next, Region } from "../search/region.ts";
import { scalarsIn } from "../search/repair.ts";
import { intersect } from "../sets/spans.ts";
import { FAILURE, NOTHING, TIME_KINDS } from "../sets/value-set.ts";
import type { TableLogic } from "../terms/table-logic.ts";
import type { Arm, Choice, Condition, Lookup, Term } from "../terms/term.ts";
import type { Terms } from "../terms/terms.ts";

/** How the parts of two tables answer to each other. */
interface Pairing {
  /** Terms that stand in the same column, and are not the same. */
  columns: [Term, Term][];
  /** For each table, the rules that the other lacks or has out of order. */
  changed: [Set<number>, Set<number>];
}

const branches = ({ kind }: Term): boolean => kind === "choice" || kind === "lookup";

/** The positions of a longest rising run, not necessarily unbroken. */
function longestRise(values: readonly number[]): number[] {
  const ends: number[] = [];
  const previous = values.map((value, at) => {
    let low = 0;
    for (let high = ends.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (values[ends[middle]] < value) low = middle + 1;
      else high = middle;
    }
    ends[low] = at;
    return low > 0 ? ends[low - 1] : -1;
  });
  const run: number[] = [];
  for (let at = ends.at(-1) ?? -1; at >= 0; at = previous[at]) run.push(at);
  return run;
}

function mayHoldTimes(term: Term, terms: Terms): boolean {
  if (term.kind === "constant") return scalarsIn(term.value).some((value) => kindBit(value) & TIME_KINDS);
  if (term.kind === "operation" && term.operator.keys) return term.args.some((entry) => mayHoldTimes(entry, terms));
  return (terms.possible(term).kinds & (TIME_KINDS | kindBits.list | kindBits.context | kindBits.range)) !== 0;
}

const isShortNumber = (value: Value): boolean =>
  typeof value === "number" && /^-?\d{1,14}(?:\.\d{1,14})?$/.test(String(value));

/** Equal times may differ in their zones, of which the first is given, and a long sum is rounded at each step. */
function isUnordered({ hitPolicy, source, results }: TableLogic, terms: Terms): boolean {
  const aggregation = hitPolicy === "COLLECT" ? source.aggregation : undefined;
  if (hitPolicy === "UNIQUE" || aggregation === "COUNT") return true;
  const distinct = [...new Set(results.rules)];
  if (aggregation === "SUM")
    return distinct.every((term) => term.kind === "constant" && scalarsIn(term.value).every(isShortNumber));
  return (hitPolicy === "ANY" || !!aggregation) && distinct.filter((term) => mayHoldTimes(term, terms)).length <= 1;
}

/** Undefined where the tables have too little in common to go by their rules. */
function pair(a: Lookup, b: Lookup, terms: Terms): Pairing | undefined {
  const [old, next] = [a.table, b.table];
  const isAlike = a.view === b.view && old.results.policy === next.results.policy;
  spend(100 * (old.order.length + next.order.length));
  const names = next.subjects.map(() => -1);
  const columns: Pairing["columns"] = [];
  for (const by of ["term", "name"] as const) {
    for (const [at, subject] of next.subjects.entries()) {
      const match =
        names[at] >= 0
          ? -1
          : old.subjects.findIndex((each, index) => each[by] === subject[by] && !names.includes(index));
      if (match < 0) continue;
      names[at] = match;
      if (by === "name") columns.push([old.subjects[match].term, subject.term]);
    }
  }
  const oldKeys = old.ruleKeys([...old.subjects.keys()]);
  const nextKeys = next.ruleKeys(names.map((name, at) => (name < 0 ? old.subjects.length + at : name)));
  const places = new Map<string, number[]>();
  for (let place = next.order.length - 1; place >= 0; place--) {
    const key = nextKeys[next.order[place]];
    addTo(places, key, place);
  }
  const twins = old.order.flatMap((rule) => {
    const place = places.get(oldKeys[rule])?.pop();
    return place === undefined ? [] : { rule, place };
  });
  let kept = !isAlike
    ? []
    : isUnordered(old, terms)
      ? twins
      : longestRise(twins.map(({ place }) => place)).map((at) => twins[at]);
  if (kept.length < twins.length) {
    // For a rule that meets no other, neither its place nor the hit policy matters.
    const meets = [old, next].map((table) => table.mayOverlap());
    const isAlone = (rule: number, twin: number): boolean =>
      !meets[0][rule] && !meets[1][twin] && a.resultOf([rule]) === b.resultOf([twin]);
    kept = [...kept, ...twins.filter(({ rule, place }) => isAlone(rule, next.order[place]))];
  }
  if (!isAlike && 2 * kept.length <= old.order.length) return undefined;
  const changed: Pairing["changed"] = [new Set(old.order), new Set(next.order)];
  for (const { rule, place } of kept) {
    changed[0].delete(rule);
    changed[1].delete(next.order[place]);
  }
  return { columns, changed };
}

/** For each arm of one choice, the term that the other gives for the same set. Undefined where they cut differently. */
function counterparts(a: Choice, b: Choice): Term[] | undefined {
  spend(20 * a.arms.length);
  const others = new Map(b.arms.map(({ set, term }) => [set.key, term]));
  const terms = a.arms.flatMap(({ set }) => others.get(set.key) ?? []);
  return terms.length === a.arms.length && terms.length === b.arms.length ? terms : undefined;
}

export class Differences {
  private readonly region: Region;
  private readonly pairings = new Map<string, Pairing | undefined>();

  constructor(region: Region) {
    this.region = region;
  }

  /** Goes on in regions that together hold every input on which the terms differ. They may overlap, and hold others. */
  between(old: Term, next: Term, found: Next): boolean {
    const { region } = this;
    const [a, b] = [region.settled(old), region.settled(next)];
    spend(40);
    if (a === b) return false;
    // Where an input is absent, it is enough to know that a model fails: each of the other's answers is no change of its own.
    const failing = this.lacksInput() ? [a, b].filter((term) => region.surelyFails(term)) : [];
    if (failing.length > 0) return failing.length === 1 && region.assume(failing[0], region.terms.failed, found);
    const apart = (): boolean => this.apart(a, b, found);
    const others = a.kind === "choice" && b.kind === "choice" && counterparts(a, b);
    if (others && a.kind === "choice" && b.kind === "choice") {
      // Either the subjects differ, or they agree and the arms do not.
      const inArm = ({ set, term }: Arm, at: number): boolean =>
        term !== others[at] &&
        region.narrowAll(
          [
            [a.subject, set],
            [b.subject, set],
          ],
          () => region.assume(a, term, () => region.assume(b, others[at], () => this.between(a, b, found))),
        );
      return this.between(a.subject, b.subject, apart) || a.arms.some(inArm);
    }
    if (a.kind === "choice" && b.kind === "choice" && a.subject === b.subject) {
      const sets = new Map(b.arms.map(({ set, term }) => [term, set]));
      return a.arms.some(({ set, term }) =>
        region.narrow(a.subject, set.minus(sets.get(term) ?? NOTHING), () =>
          region.assume(a, term, () => this.between(a, b, found)),
        ),
      );
    }
    if (a.kind === "lookup" && b.kind === "lookup") {
      const key = `${a.id} ${b.id}`;
      if (!this.pairings.has(key)) this.pairings.set(key, pair(a, b, region.terms));
      const pairing = this.pairings.get(key);
      if (pairing) return this.betweenTables(a, b, pairing, found);
    }
    if (
      a.kind === "operation" &&
      b.kind === "operation" &&
      a.operator.key === b.operator.key &&
      a.args.length === b.args.length
    ) {
      const pairs = a.args
        .map((arg, at) => [region.settled(arg), region.settled(b.args[at])])
        .filter(([x, y]) => x !== y);
      const isPlain = (term: Term): boolean => term.kind === "constant" || term.kind === "variable";
      return pairs.some((both) => both.every(isPlain)) ? found() : pairs.some(([x, y]) => this.between(x, y, found));
    }
    return apart();
  }

  private lacksInput(): boolean {
    for (const [term, set] of this.region.sets)
      if (term.kind === "variable" && set.mayFail && set.isWithin(FAILURE)) return true;
    return false;
  }

  /** Splits one of the two, where they have no common shape to go by. */
  private apart(old: Term, next: Term, found: Next): boolean {
    const { region } = this;
    const terms = [region.settled(old), region.settled(next)];
    if (terms[0] === terms[1]) return false;
    if (this.lacksInput() && terms.some((term) => region.surelyFails(term))) return this.between(old, next, found);
    const first = terms.find(({ kind }) => kind === "choice") ?? terms.find(branches);
    return first ? region.split(first, () => this.between(old, next, found)) : found();
  }

  /** Two tables can only differ where a column's value does, or where a rule matches that the other lacks. */
  private betweenTables(a: Lookup, b: Lookup, { columns, changed }: Pairing, found: Next): boolean {
    const { region } = this;
    if (columns.some(([old, next]) => this.between(old, next, () => this.apart(a, b, found)))) return true;

    const lookups = [a, b];
    for (const [side, { table }] of lookups.entries()) {
      const shared = [...lookups[1 - side].table.fallible, ...columns.flat()];
      const fails = (column: Term): boolean =>
        region.narrow(column, FAILURE, () =>
          region.assume(lookups[side], region.terms.failed, () => this.between(a, b, found)),
        );
      if (table.fallible.some((column) => !shared.includes(column) && fails(column))) return true;
    }
    const compare = (): boolean => this.between(a, b, found);
    /** From here on the columns agree, so what is known of one table's holds for the other's. */
    const inOther = (side: number, isHandled: (rule: number) => boolean) => (): boolean => {
      const other = lookups[1 - side];
      const agreed = columns.map((both): Condition => [both[1 - side], region.valuesOf(both[side])]);
      return region.narrowAll(agreed, () =>
        region.settled(other) !== other
          ? compare()
          : region.splitTable(
              other,
              region.boxOf(other),
              compare,
              (rules, covered) => covered && rules.length === 1 && isHandled(rules[0]),
            ),
      );
    };
    for (const [side, lookup] of lookups.entries()) {
      const { table } = lookup;
      const outer = region.boxOf(lookup);
      const goOn = inOther(side, (rule) => side === 1 && changed[0].has(rule));
      for (const rule of changed[side]) {
        spend(100);
        const box: Box = table.cells.map((cells, at) => intersect(cells[rule], outer[at]));
        if (region.splitTable(lookup, box, goOn, (rules) => !rules.includes(rule))) return true;
      }
    }
    if (a.resultOf([]) === b.resultOf([])) return false;
    return region.splitTable(
      a,
      region.boxOf(a),
      inOther(0, () => false),
      (_, covered) => covered,
    );
  }
}
