// One run of a decision table: the terms that its cells test, its rules as boxes over them, and its results.

import type { Location } from "../../diagnostics/index.ts";
import { type Classes, indexed, OTHER_CLASS, type Spans, spansByRule } from "../../engine/index.ts";
import { Range } from "../../feel/values/range.ts";
import { kindBits } from "../../feel/values/value.ts";
import type { DecisionTable, HitPolicy } from "../../model/index.ts";
import { allParts, type GraphNode, type InputColumn, isNull, type Table, valuesOfTests } from "../../resolve/index.ts";
import { unmetered } from "../budget.ts";
import { addTo } from "../groups.ts";
import { mayOverlap } from "../search/cuts.ts";
import { type Box, type Cells, Dimension, Grid } from "../search/grid.ts";
import { admittedBy, classesFor, classesMeeting, valuesIn, valuesOfType } from "../sets/classes.ts";
import { ANY_OUTCOME, EVERYTHING, FAILURE, FALSE, NULL, TRUE, type ValueSet } from "../sets/value-set.ts";
import { asCondition, termOfCell } from "./conditions.ts";
import { termOfExpr } from "./expressions.ts";
import { succeeding } from "./functions.ts";
import type { Scope } from "./scope.ts";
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
const CELLS_PER_CALL = 250;
/** Choices within choices are followed on the call stack. */
const MAX_SCANNED_CELLS = 200;

export class TableLogic {
  readonly resolved: Table;
  readonly source: DecisionTable;
  readonly hitPolicy: HitPolicy;
  readonly subjects: readonly Subject[];
  readonly results: TableResults;
  readonly parts: readonly Term[];
  /** The values of its columns that may fail. */
  readonly fallible: readonly Term[];
  readonly location: Location;
  /** Shared by runs that give the same result. */
  readonly key: string;
  private readonly terms: Terms;
  private built: { grid: Grid; cells: Cells; places: Int32Array } | undefined;
  private cellKeys: number[][] | undefined;
  private overlaps: Uint8Array | undefined;

  constructor(resolved: Table, subjects: readonly Subject[], results: TableResults, scope: Scope) {
    const { terms } = scope;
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
    this.fallible = subjects.flatMap(({ term, isColumn }) => (isColumn && terms.mayFail(term) ? term : []));
    const content = terms.comparing
      ? terms.numberOf(
          [
            results.policy,
            results.of([]).id,
            ...subjects.map(({ enforced }) => terms.numberOf(enforced.key)),
            ...this.ruleKeys([...subjects.keys()]),
          ].join(";"),
        )
      : scope.translation.numberOf(source);
    this.key = `${content} ${this.parts.map(({ id }) => id)}`;
  }

  /** For each rule, text that it shares with the rules that test and give the same. `names` names the subjects. */
  ruleKeys(names: readonly number[]): string[] {
    this.cellKeys ??= this.subjects.map(({ classes, cells }) => {
      const known = new Map<number | string, number>();
      return cells.map((spans) => {
        if (spans[0] === 0 && spans[1] === classes.count) return -1;
        const id = spans.length === 2 ? spans[0] * (classes.count + 1) + spans[1] : spans.join();
        if (!known.has(id)) known.set(id, this.terms.numberOf(valuesIn(classes, spans).key));
        return known.get(id)!;
      });
    });
    const { cellKeys } = this;
    const order = [...names.keys()].sort((a, b) => names[a] - names[b]);
    return this.results.rules.map((result, rule) => {
      let key = this.results.isBlank(rule) ? `${result.id}/${this.results.of([rule]).id}` : `${result.id}`;
      for (const at of order) if (cellKeys[at][rule] >= 0) key += ` ${names[at]}:${cellKeys[at][rule]}`;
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

  /** Whether any two rules may match together, whatever the columns can be. */
  get mayClash(): boolean {
    const { subjects, clash, order } = this;
    if (clash.length === 0) return false;
    this.overlaps ??= unmetered(() =>
      mayOverlap(
        subjects.map(({ cells }) => cells),
        subjects.map(({ classes }) => [0, classes.count]),
        order.length,
      ),
    );
    return this.overlaps.includes(1);
  }

  private build(): NonNullable<TableLogic["built"]> {
    this.built ??= unmetered(() => {
      const dimensions = this.subjects.map(({ term, classes, cells, enforced, whole, isColumn }) => {
        const domain = this.terms.possible(term).and(isColumn ? enforced.withoutFailure : enforced);
        return new Dimension(classes, cells, domain, whole || !!term.whole);
      });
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

export function termOfTable(resolved: Table, scope: Scope): Term {
  const { terms, translation } = scope;
  const { source: table, location } = resolved;
  const rules = table.rules.length;
  if (scope.isCall) translation.inlined += (rules * (table.inputs.length + 1)) / CELLS_PER_CALL;
  const conditions: Condition[] = [];
  const others: Subject[] = [];
  /** For each rule, the terms of the cells that the index leaves to be tested. */
  const formulaCells = new Map<number, Term[]>();
  let isTooWide = false;

  const columns = resolved.inputs.map((input, column): Subject => {
    const { name, check, formulas, cellOfRule } = input;
    const { type, conversion } = check;
    const given = termOfExpr(input.value, scope);
    const { term, conditions: own } = conversion
      ? { term: scope.converted(given, conversion), conditions: [] }
      : scope.conversions(check).column(given, type);
    if (table.inputs[column].label?.trim()) nameTerm(term, name);
    const isScalar = !(type.kinds & ~kindBits.string & ~kindBits.number & ~kindBits.boolean);
    if (!conversion && given.kind !== "constant" && given.kind !== "lookup" && isScalar)
      scope.typed(given, check, input);
    const index = indexed(resolved).index.columns[column];
    const whole = !terms.comparing && type.isWhole === true;
    // A value that none of the cells can be compared with is an error.
    const isCompared =
      formulas.size === 0 &&
      !input.isLoose &&
      index.classes.axes.length > 0 &&
      scope.fault("type-mismatch") === terms.failed;
    const testable = isCompared ? valuesIn(index.classes, [OTHER_CLASS, OTHER_CLASS + 1]).not().orFailure : ANY_OUTCOME;
    const usable = check.refusesNull ? testable.minus(NULL) : testable;
    const enforced = (own.find(([each]) => each === term)?.[1] ?? ANY_OUTCOME).and(usable);
    conditions.push(...own.filter(([each]) => each !== term));
    if (!terms.possible(term).isWithin(enforced)) conditions.push([term, enforced]);
    scope.noteChecked(input.value, given, (isCompared || check.refusesNull) && !conversion ? [[term, usable]] : []);
    const subject: Subject = {
      term,
      name,
      column,
      isColumn: true,
      classes: index.classes,
      cells: spansByRule(index, rules),
      enforced,
      declared: term.kind === "variable" ? valuesOfType(type) : admittedBy(type),
      whole,
      testsNull: testsNull(input),
    };
    if (term.kind === "variable" && whole) term.whole = true;

    const asked = new Map<Term, (ValueSet | undefined)[]>();
    const known = new Map<object, Term>();
    for (let rule = 0; formulas.size > 0 && rule < rules; rule++) {
      const node = formulas.get(cellOfRule[rule]);
      if (!node) continue;
      if (isTooWide || others.length + asked.size > MAX_SUBJECTS + 1) break;
      const { impureCalls } = translation;
      const cell = known.get(node) ?? termOfCell(node, term, scope);
      // The engine calls an impure function for each rule, so equal cells may then differ.
      if (translation.impureCalls === impureCalls) known.set(node, cell);
      addTo(formulaCells, rule, cell);
      const [tested, set] = asCondition(cell);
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
        const free = { enforced: ANY_OUTCOME, declared: EVERYTHING, whole: false, testsNull: false };
        others.push({ term: tested, name: label, column, isColumn: false, isCondition, ...cutBy(sets), ...free });
      }
    }
    return subject;
  });

  const reached = [
    ...conditions,
    ...succeeding(
      columns.map(({ term }) => term),
      scope,
    ),
  ];
  const results = new TableResults(resolved, scope.when(...reached));
  if (isTooWide) return scope.opaque(resolved);
  const run = new TableLogic(resolved, [...columns, ...others], results, scope);
  const lookup = terms.lookup(run, "", (hits) => results.of(hits));
  for (const [rule, values] of results.checked) {
    const decides = (hits: readonly number[]): Term =>
      terms.constant(rule < 0 ? hits.length === 0 : hits.includes(rule));
    for (const value of values) value.guards = [...value.guards, [terms.lookup(run, `rule ${rule}`, decides), TRUE]];
  }
  const { guards, owner, isCall } = scope;
  translation.tables.push({
    table: run,
    node: scope.node,
    entry: translation.translating!,
    location,
    guards: [...guards, ...reached],
    owner,
    isCall,
  });
  const result = terms.strict([cellFailures(run, formulaCells, scope)], lookup);
  return terms.guarded(conditions, result, scope.fault("type-mismatch"));
}

/**
 * A term that fails where the engine meets an error in a cell. It tests the rules that the index leaves, in their order,
 * and each rule's cells up to the first that does not pass.
 */
function cellFailures(
  { resolved, hitPolicy, subjects }: TableLogic,
  formulaCells: ReadonlyMap<number, Term[]>,
  scope: Scope,
): Term {
  const { terms } = scope;
  const isFallible = (rule: number): boolean => !!formulaCells.get(rule)?.some((cell) => terms.mayFail(cell));
  const all = [...resolved.source.rules.keys()];
  const last = all.findLastIndex(isFallible);
  if (last < 0) return terms.true;
  const rules = all.slice(0, last + 1).filter((rule) => hitPolicy === "FIRST" || isFallible(rule));
  const columns = indexed(resolved).index.columns.map((index) => ({
    classes: index.classes,
    cells: spansByRule(index, all.length),
  }));
  const scan = (): Term =>
    rules.reduceRight<Term>((rest, rule) => {
      const indexed = columns.map(
        ({ classes, cells }, at): Condition => [subjects[at].term, valuesIn(classes, cells[rule])],
      );
      const computed = (formulaCells.get(rule) ?? []).map((cell): Condition => [cell, TRUE]);
      return terms.guarded([...indexed, ...computed], hitPolicy === "FIRST" ? terms.true : rest, rest);
    }, terms.true);
  // Mostly no cell can fail at all, and then a proof has no need of the rules.
  const anyCell = terms.strict([...new Set([...formulaCells.values()].flat())], terms.true);
  const inOrder =
    rules.length * columns.length <= MAX_SCANNED_CELLS ? scan() : terms.strict([scope.opaque(resolved)], terms.true);
  return terms.choice(anyCell, [{ set: FAILURE, term: inOrder }], terms.true);
}
