// One run of a decision table: the terms that its cells test, its rules as boxes over them, and its results.
import type { Location } from "../../diagnostics/index.ts";
import { type Classes, indexed, type Spans, spansByRule } from "../../engine/index.ts";
import { Range } from "../../feel/values/range.ts";
import { kindBits } from "../../feel/values/value.ts";
import type { DecisionTable, HitPolicy } from "../../model/index.ts";
import { allParts, type GraphNode, type InputColumn, isNull, type Table, valuesOfTests } from "../../resolve/index.ts";
import { unmetered } from "../budget.ts";
import { mayOverlap } from "../search/cuts.ts";
import { type Box, type Cells, Dimension, Grid } from "../search/grid.ts";
import { admittedBy, classesFor, classesMeeting, valuesIn, valuesOfType } from "../sets/classes.ts";
import { EVERYTHING, FALSE, NULL, TRUE, type ValueSet } from "../sets/value-set.ts";
import { asCondition, termOfCell } from "./conditions.ts";
import { termOfExpr } from "./expressions.ts";
import type { Place } from "./place.ts";
import { CLASH, TableResults } from "./table-results.ts";
import { type Condition, nameTerm, type Term } from "./term.ts";
import type { Terms } from "./terms.ts";

/** A column, or a condition that some cells set on something other than their column's value. */
export interface Subject {
  term: Term;
  name: string;
  /** The column whose cells test it, and whether it is that column's own value. */
  column: number;
  isColumn: boolean;
  /** Whether it is a whole cell, which passes where it is true. */
  isCondition?: boolean;
  classes: Classes;
  /** For each rule, the classes that pass. */
  cells: readonly Spans[];
  /** The values that let the table run, and those that its column is declared to get. */
  enforced: ValueSet;
  declared: ValueSet;
  whole: boolean;
  testsNull: boolean;
}

/** A table as it is met: on its own, or in one call of the function that holds it. */
export interface TableUse {
  table: TableLogic;
  node: GraphNode;
  /** The node whose evaluation runs it. */
  entry: GraphNode;
  location: Location;
  /** What must hold for it to run. */
  guards: readonly Condition[];
  owner: Term | undefined;
  isCall: boolean;
}

/** Past this, the grid of a table's distinct conditions would be too large to keep. */
const MAX_SUBJECTS = 256;
/** Each call of a function has its own copy of a table, so a large one counts as many calls. */
const CELLS_A_CALL = 250;

export class TableLogic {
  readonly resolved: Table;
  readonly source: DecisionTable;
  readonly hitPolicy: HitPolicy;
  readonly subjects: readonly Subject[];
  readonly results: TableResults;
  readonly parts: readonly Term[];
  readonly location: Location;
  /** Shared by runs that give the same result. */
  readonly key: string;
  private readonly terms: Terms;
  private built: { grid: Grid; cells: Cells; places: Int32Array } | undefined;
  private spelt: number[][] | undefined;

  constructor(resolved: Table, subjects: readonly Subject[], results: TableResults, place: Place) {
    const { terms } = place;
    const { source, hitPolicy, location } = resolved;
    this.resolved = resolved;
    this.source = source;
    this.hitPolicy = hitPolicy;
    this.subjects = subjects;
    this.results = results;
    this.terms = terms;
    this.location = location;
    const computed = [...new Set([...results.rules, results.fallback ?? terms.null])].filter(
      ({ kind }) => kind !== "constant",
    );
    this.parts = [...subjects.map(({ term }) => term), ...computed];
    const content = terms.comparing
      ? terms.numberOf(
          [
            results.policy,
            results.of([]).id,
            ...subjects.map(({ enforced }) => terms.numberOf(enforced.key)),
            ...this.ruleKeys([...subjects.keys()]),
          ].join(";"),
        )
      : place.translation.numberOf(source);
    this.key = `${content} ${this.parts.map(({ id }) => id)}`;
  }

  /** For each rule, text that it shares with the rules that test and give the same. `names` names the subjects. */
  ruleKeys(names: readonly number[]): string[] {
    this.spelt ??= this.subjects.map(({ classes, cells }) => {
      const known = new Map<number | string, number>();
      return cells.map((spans) => {
        if (spans[0] === 0 && spans[1] === classes.count) return -1;
        const id = spans.length === 2 ? spans[0] * (classes.count + 1) + spans[1] : spans.join();
        if (!known.has(id)) known.set(id, this.terms.numberOf(valuesIn(classes, spans).key));
        return known.get(id)!;
      });
    });
    const { spelt } = this;
    const order = [...names.keys()].sort((a, b) => names[a] - names[b]);
    return this.results.rules.map((result, rule) => {
      let key = this.results.isBlank(rule) ? `${result.id}/${this.results.of([rule]).id}` : `${result.id}`;
      for (const at of order) if (spelt[at][rule] >= 0) key += ` ${names[at]}:${spelt[at][rule]}`;
      return key;
    });
  }

  get order(): readonly number[] {
    return this.results.order;
  }

  get picksOne(): boolean {
    return this.results.picksOne;
  }

  /** The ways in which rules that match together can fail. */
  get clash(): (readonly number[])[] {
    return (this.hitPolicy === "UNIQUE" || this.hitPolicy === "ANY") && this.source.rules.length > 1 ? [CLASH] : [];
  }

  private build(): NonNullable<TableLogic["built"]> {
    this.built ??= unmetered(() => {
      const dimensions = this.subjects.map(
        ({ term, classes, cells, enforced, whole }) =>
          new Dimension(classes, cells, this.terms.possible(term).and(enforced), whole || !!term.whole),
      );
      const places = new Int32Array(this.order.length);
      for (const [place, rule] of this.order.entries()) places[rule] = place;
      return { grid: new Grid(dimensions, places.length), cells: dimensions.map(({ cells }) => cells), places };
    });
    return this.built;
  }

  get grid(): Grid {
    return this.build().grid;
  }

  get cells(): Cells {
    return this.build().cells;
  }

  /** The rules that match somewhere in a box, in the order in which they count. */
  touching(box: Box): number[] {
    const rules = this.grid.touching(box);
    return this.hitPolicy === "PRIORITY" ? this.inOrder(rules) : rules;
  }

  inOrder(rules: readonly number[]): number[] {
    const { places } = this.build();
    return rules.toSorted((a, b) => places[a] - places[b]);
  }

  /** Marks with 1 every rule that meets another, and perhaps more. */
  mayOverlap(): Uint8Array {
    return mayOverlap(
      this.cells,
      this.grid.dimensions.map(({ all }) => all),
      this.order.length,
    );
  }

  /** What a box says of the terms, leaving out the dimensions in which it is no smaller than `outer`. */
  conditionsOf(box: Box, outer?: Box): Condition[] {
    return this.grid.dimensions.flatMap((dimension, at): Condition[] =>
      box[at] === (outer?.[at] ?? dimension.all) ? [] : [[this.subjects[at].term, dimension.valuesAt(box[at])]],
    );
  }
}

function testsNull({ cells, formulas }: InputColumn): boolean {
  const isNamed = cells.some(({ tests }) => tests.some((test) => (test instanceof Range ? test.bound : test) === null));
  return isNamed || [...formulas.values()].flatMap(valuesOfTests).some((test) => allParts(test).some(isNull));
}

/** Cuts a term's values into classes by the sets that rules ask of it. A rule that asks nothing lets all pass. */
function cutBy(sets: readonly (ValueSet | undefined)[]): Pick<Subject, "classes" | "cells"> {
  const classes = classesFor(new Set(sets.filter((set) => set !== undefined)));
  const all = [0, classes.count];
  return { classes, cells: sets.map((set) => (set ? classesMeeting(classes, set) : all)) };
}

export function termOfTable(resolved: Table, place: Place): Term {
  const { terms, translation } = place;
  const { source: table, location } = resolved;
  const rules = table.rules.length;
  if (place.isCall) translation.inlined += (rules * (table.inputs.length + 1)) / CELLS_A_CALL;
  const conditions: Condition[] = [];
  const others: Subject[] = [];
  let isTooWide = false;

  const columns = resolved.inputs.map((input, column): Subject => {
    const { name, check, formulas, cellOfRule } = input;
    const { type, conversion } = check;
    const given = termOfExpr(input.value, place);
    const { term, conditions: own } = conversion
      ? { term: place.converted(given, conversion), conditions: [] }
      : place.conversions(check).column(given, type);
    conditions.push(...own);
    if (table.inputs[column].label?.trim()) nameTerm(term, name);
    const isScalar = !(type.kinds & ~kindBits.string & ~kindBits.number & ~kindBits.boolean);
    if (!conversion && given.kind !== "constant" && given.kind !== "lookup" && isScalar)
      place.typed(given, check, input);
    const index = indexed(resolved).index.columns[column];
    const whole = !terms.comparing && type.isWhole === true;
    const subject: Subject = {
      term,
      name,
      column,
      isColumn: true,
      classes: index.classes,
      cells: spansByRule(index, rules),
      enforced: own.find(([each]) => each === term)?.[1] ?? EVERYTHING,
      declared: term.kind === "variable" ? valuesOfType(type) : admittedBy(type),
      whole,
      testsNull: testsNull(input),
    };
    if (term.kind === "variable" && whole) term.whole = true;

    const asked = new Map<Term, (ValueSet | undefined)[]>();
    const known = new Map<object, Condition>();
    for (let rule = 0; formulas.size > 0 && rule < rules; rule++) {
      const node = formulas.get(cellOfRule[rule]);
      if (!node) continue;
      if (isTooWide || others.length + asked.size > MAX_SUBJECTS + 1) break;
      if (!known.has(node)) known.set(node, asCondition(termOfCell(node, term, place)));
      const [tested, set] = known.get(node)!;
      if (!asked.has(tested)) asked.set(tested, new Array(rules).fill(undefined));
      asked.get(tested)![rule] = set;
    }
    isTooWide ||= others.length + asked.size - +asked.has(term) > MAX_SUBJECTS;
    for (const [tested, sets] of isTooWide ? [] : asked) {
      if (tested === term) {
        const all = subject.cells.map(
          (spans, rule) =>
            sets[rule] ?? (spans[1] - spans[0] === index.classes.count ? undefined : valuesIn(index.classes, spans)),
        );
        Object.assign(subject, cutBy(all));
      } else {
        const text = table.rules[sets.findIndex(Boolean)].when[column].trim();
        const isCondition =
          tested.kind !== "variable" && sets.every((set) => !set || set.isWithin(TRUE.or(FALSE).or(NULL)));
        const isPlain = sets.every((set) => !set || set === TRUE || set.key === TRUE.key);
        const label = isCondition && isPlain ? `the test ${text}${name && ` on ${name}`}` : (tested.label ?? name);
        const free = { enforced: EVERYTHING, declared: EVERYTHING, whole: false, testsNull: false };
        others.push({ term: tested, name: label, column, isColumn: false, isCondition, ...cutBy(sets), ...free });
      }
    }
    return subject;
  });

  const results = new TableResults(resolved, place.when(...conditions));
  if (isTooWide) return place.opaque(resolved);
  const run = new TableLogic(resolved, [...columns, ...others], results, place);
  const lookup = terms.lookup(run, "", (hits) => results.of(hits));
  if (resolved.quirks)
    place.when(...conditions).mayHalt(() => terms.lookup(run, "halts", (hits) => results.halts(hits)));
  const { guards, owner, isCall } = place;
  translation.tables.push({
    table: run,
    node: place.node,
    entry: translation.translating!,
    location,
    guards: [...guards, ...conditions],
    owner,
    isCall,
  });
  return terms.guarded(conditions, lookup);
}
