// A region of inputs, as the sets in which terms lie. It is narrowed for the length of a call, and then restored.
import { spend } from "../../feel/limits.ts";
import { toLiteral } from "../../feel/values/print.ts";
import { ANY_KIND, type Value } from "../../feel/values/value.ts";
import { addTo } from "../groups.ts";
import { isInhabited } from "../sets/samples.ts";
import { intersect } from "../sets/spans.ts";
import { ANY_OUTCOME, EVERYTHING, FAILURE, NULL, ValueSet } from "../sets/value-set.ts";
import { CLASH } from "../terms/table-results.ts";
import { type Condition, type Lookup, type Operation, strictPartsOf, type Term } from "../terms/term.ts";
import { rangeOf, type Terms } from "../terms/terms.ts";
import { explore, type Goal } from "./explore.ts";
import type { Box } from "./grid.ts";

/** Goes on within a region. True ends the whole search. */
export type Next = () => boolean;

const MAX_VALUES = 128;
const FEW_RULES = 40;
const MAX_RANGE_DEPTH = 6;

const indexes = new WeakMap<Lookup, { constant: Map<string, number[]>; computed: number[] }>();

/** The rules that give each constant, by its literal, and the others. */
function rulesByResult(lookup: Lookup): NonNullable<ReturnType<typeof indexes.get>> {
  if (!indexes.has(lookup)) {
    const [constant, computed] = [new Map<string, number[]>(), [] as number[]];
    for (const rule of lookup.table.order) {
      const result = lookup.resultOf([rule]);
      if (result.kind === "constant") addTo(constant, toLiteral(result.value), rule);
      else computed.push(rule);
    }
    indexes.set(lookup, { constant, computed });
  }
  return indexes.get(lookup)!;
}

export class Region {
  readonly terms: Terms;
  readonly sets: Map<Term, ValueSet>;
  /** The simpler term that a term equals here. */
  readonly aliases: Map<Term, Term>;
  /** Where set, inputs are given and of their likely kinds, and nothing fails, but for these terms, which may be null. */
  readonly nullable: ReadonlySet<Term> | undefined;

  constructor(terms: Terms, nullable?: ReadonlySet<Term>, outer?: Region) {
    this.terms = terms;
    this.nullable = nullable;
    this.sets = new Map(outer?.sets);
    this.aliases = new Map(outer?.aliases);
    spend(100 + 30 * (this.sets.size + this.aliases.size));
  }

  /** For a search that its budget may cut short, which leaves a region as it was at that moment. */
  copy(): Region {
    return new Region(this.terms, this.nullable, this);
  }

  settled(term: Term): Term {
    let settled = term;
    for (let next = this.aliases.get(settled); next; next = this.aliases.get(settled)) settled = next;
    return settled;
  }

  /** The values that a term can take here, and perhaps more. */
  valuesOf(given: Term): ValueSet {
    const term = this.settled(given);
    const known = this.sets.get(term);
    if (known) return known;
    let set = this.terms.possible(term);
    if (!this.nullable) return set;

    if (term.kind === "variable" && term.type.kinds === ANY_KIND && term.likely)
      set = set.and(ValueSet.ofKinds(term.likely).or(NULL));
    const isLeaf = term.kind === "variable" || term.kind === "operation";
    return isLeaf && !this.nullable.has(term) ? set.withoutNull : set;
  }

  narrow(given: Term, set: ValueSet, next: Next): boolean {
    const term = this.settled(given);
    if (term.kind === "constant") return set.has(term.value) && next();
    spend(40);
    const before = this.valuesOf(term);
    if (set === ANY_OUTCOME || (!this.nullable && before.isWithin(set))) return next();
    const narrowed = before.and(set);
    if (!isInhabited(narrowed, term.whole)) return false;
    return this.holding(term, narrowed, next);
  }

  private holding(term: Term, set: ValueSet, next: Next): boolean {
    const old = this.sets.get(term);
    this.sets.set(term, set);
    const ended = next();
    if (old) this.sets.set(term, old);
    else this.sets.delete(term);
    return ended;
  }

  narrowAll(conditions: readonly Condition[], next: Next, from = 0): boolean {
    if (from === conditions.length) return next();
    return this.narrow(conditions[from][0], conditions[from][1], () => this.narrowAll(conditions, next, from + 1));
  }

  /** Goes on with one term standing for another, to which it hands what is asked of it. */
  assume(term: Term, simpler: Term, next: Next): boolean {
    if (this.aliases.has(term) || this.settled(simpler) === term) return next();
    this.aliases.set(term, simpler);
    const ended = this.narrow(simpler, this.sets.get(term) ?? ANY_OUTCOME, next);
    this.aliases.delete(term);
    return ended;
  }

  private mayMeet(term: Term, wanted: ValueSet): boolean {
    if (wanted === ANY_OUTCOME) return true;
    const settled = this.settled(term);
    return settled.kind === "constant" ? wanted.has(settled.value) : this.valuesOf(settled).meets(wanted);
  }

  /** As `valuesOf`, with what the region says of an operation's arguments. */
  rangeOf(given: Term, depth = 0): ValueSet {
    const term = this.settled(given);
    const own = this.valuesOf(term);
    if (term.kind !== "operation" || !term.operator.range || depth === MAX_RANGE_DEPTH) return own;
    return own.and(
      rangeOf(
        term.operator,
        term.args.map((arg) => this.rangeOf(arg, depth + 1)),
      ),
    );
  }

  /** Whether a term fails throughout the region, since a part of it does. */
  surelyFails(term: Term): boolean {
    const fails = (part: Term): boolean =>
      this.settled(part) === this.terms.failed || !!this.sets.get(this.settled(part))?.isWithin(FAILURE);
    return [...strictPartsOf(this.settled(term))].some(fails);
  }

  /** Whether `split` has anything to do for a settled term. */
  canSplit(term: Term): boolean {
    if (term.kind !== "operation") return term.kind === "choice" || term.kind === "lookup";
    return this.reduced(term) !== term || this.pivotOf(term) !== undefined;
  }

  /** Goes on in each part of the region in which a settled term becomes a simpler one that may lie in its set. */
  split(term: Term, next: Next): boolean {
    const wanted = this.sets.get(term) ?? ANY_OUTCOME;
    if (term.kind === "choice") {
      return term.arms.some(
        (arm) =>
          this.mayMeet(arm.term, wanted) && this.narrow(term.subject, arm.set, () => this.assume(term, arm.term, next)),
      );
    }
    if (term.kind === "lookup") {
      const fails = (column: Term): boolean =>
        this.narrow(column, FAILURE, () => this.assume(term, this.terms.failed, next));
      return this.splitTable(term, this.boxOf(term), next) || (wanted.mayFail && term.table.fallible.some(fails));
    }
    return term.kind === "operation" ? this.splitOperation(term, wanted, next) : next();
  }

  /** The part of a table's grid that lies in the region. */
  boxOf({ table }: Pick<Lookup, "table">): Box {
    return table.grid.dimensions.map((dimension, at) => {
      const { term } = table.subjects[at];
      const isFree = !this.nullable && !this.sets.has(term) && !this.aliases.has(term);
      return isFree ? dimension.all : dimension.placesOf(this.valuesOf(term));
    });
  }

  /** As `split`, within a box and where no column fails. `skips` may pass over a part by the rules that can match in it. */
  splitTable(
    lookup: Lookup,
    box: Box,
    next: Next,
    skips?: (rules: readonly number[], covered: boolean) => boolean,
  ): boolean {
    const { table } = lookup;
    spend(400);
    const outer = this.boxOf(lookup);
    const wanted = this.sets.get(lookup) ?? ANY_OUTCOME;
    const isWanted = (hits: readonly number[]): boolean => this.mayMeet(lookup.resultOf(hits), wanted);
    // A gap or an overlap is reported where it lies, and not again at each table that gets its null.
    const mayFail = !this.nullable || this.nullable.has(lookup) || !table.picksOne;
    const wantsNone = (mayFail || table.results.fallback !== undefined) && isWanted([]);
    const wantsClash = mayFail && table.clash.some(isWanted);
    const isPlain = table.picksOne && (table.hitPolicy !== "PRIORITY" || table.results.firstDecides);
    const succeeding = table.fallible.map((column): Condition => [column, EVERYTHING]);
    const goal: Goal = {
      first: table.results.firstDecides,
      enough: table.hitPolicy === "UNIQUE" ? 2 : undefined,
      skips: (rules, covered) =>
        skips?.(rules, covered) ||
        (isPlain &&
          !(wantsNone && !covered) &&
          !(wantsClash && rules.length > 1) &&
          !rules.some((rule) => isWanted([rule]))),
      visit: (part, hits) => {
        const isClash = table.hitPolicy === "UNIQUE" && hits.length > 1;
        const result = lookup.resultOf(isClash ? CLASH : hits);
        const fails = isClash || (table.hitPolicy === "ANY" && hits.length > 1 && result === lookup.resultOf(CLASH));
        if ((fails && !mayFail) || !this.mayMeet(result, wanted)) return false;
        return this.narrowAll([...table.conditionsOf(part, outer), ...succeeding], () =>
          this.assume(lookup, result, next),
        );
      },
    };
    const few = isPlain && !wantsNone && !wantsClash ? this.fewRulesGiving(lookup, wanted) : undefined;
    if (!few) return explore(table.cells, box, table.touching(box), goal);
    return few.some((rule) => {
      const own = box.map((spans, at) => intersect(spans, table.cells[at][rule]));
      const skipsOwn: Goal["skips"] = (rules, covered) => !rules.includes(rule) || goal.skips!(rules, covered);
      return explore(table.cells, own, table.touching(own), { ...goal, skips: skipsOwn });
    });
  }

  /** The rules of a large table that may give a wanted value, where that leaves most of them out. */
  private fewRulesGiving(lookup: Lookup, wanted: ValueSet): number[] | undefined {
    const { length } = lookup.table.order;
    const values = length > FEW_RULES ? wanted.points(FEW_RULES) : undefined;
    if (!values) return undefined;
    const { constant, computed } = rulesByResult(lookup);
    const rules = [...values.flatMap((value) => constant.get(toLiteral(value)) ?? []), ...computed];
    spend(10 * rules.length);
    return 8 * rules.length < length ? rules : undefined;
  }

  /** The term with what the region has settled put in. */
  private reduced(given: Term, done = new Map<Term, Term>()): Term {
    const term = this.settled(given);
    if (term.kind === "constant") return term;
    let result = done.get(term);
    if (result) return result;
    spend(40);
    if (term.kind === "operation") {
      const args = term.args.map((arg) => {
        const [only] = this.sets.get(this.settled(arg))?.points(1) ?? [];
        return only === undefined ? this.reduced(arg, done) : this.terms.constant(only);
      });
      if (args.some((arg, at) => arg !== term.args[at])) result = this.terms.operation(term.operator, args);
    }
    done.set(term, result ?? term);
    return result ?? term;
  }

  /** The part of an operation to split on: a table or a choice, or else a variable if all have few values. */
  private pivotOf(operation: Operation): Term | undefined {
    const parts = new Set<Term>([operation]);
    let variable: Term | undefined;
    let areFew = true;
    for (const part of parts) {
      spend(20);
      if (part.kind === "choice" || part.kind === "lookup") return part;
      if (part.kind === "operation") for (const arg of part.args) parts.add(arg);
      if (part.kind === "variable") variable ??= part;
      areFew &&=
        part.kind === "variable"
          ? !!this.valuesOf(part).points(MAX_VALUES)
          : part.kind === "constant" || part.operator.pure;
    }
    return areFew ? variable : undefined;
  }

  private splitOperation(operation: Operation, wanted: ValueSet, next: Next): boolean {
    const reduced = this.reduced(operation);
    if (reduced !== operation) return this.assume(operation, reduced, next);
    const fewOf = (term: Term): Value[] | undefined =>
      term.kind === "constant" ? undefined : this.valuesOf(term).points(MAX_VALUES);
    // Trying an argument's values, and not its rules, lets a sum of many tables be solved from the top down.
    const direct = operation.args.findLast((arg) => arg.kind !== "variable" && fewOf(arg));
    const pivot = direct ?? this.pivotOf(operation)!;
    const goOn = (): boolean => this.assume(operation, this.reduced(operation), next);
    const values = direct || pivot.kind === "variable" ? fewOf(pivot) : undefined;
    if (!values) return this.split(pivot, goOn);
    return values.some((value) => {
      const args = operation.args.map((arg) => (arg === pivot ? this.terms.constant(value) : arg));
      const simpler = direct ? this.terms.operation(operation.operator, args) : undefined;
      const point = ValueSet.of([value]);
      if (simpler)
        return this.mayMeet(simpler, wanted) && this.narrow(pivot, point, () => this.assume(operation, simpler, next));
      return this.holding(pivot, point, goOn);
    });
  }

  /** Goes on in each part in which all that is asked rests on variables, and on operations that cannot be split. */
  ground(next: Next, isHopeless: () => boolean): boolean {
    if (isHopeless()) return false;
    spend(20 + 15 * this.sets.size);
    const open = [...this.sets.keys()].filter((term) => term.kind !== "variable" && !this.aliases.has(term));
    // A term is made after its parts, so this works from the top down.
    const top = open.sort((a, b) => b.id - a.id).find((term) => this.canSplit(term));
    return top ? this.split(top, () => this.ground(next, isHopeless)) : next();
  }
}
