// What the checks of one table share: the values that can reach it, a way to find real inputs, and where to report.
import type { DiagnosticCode } from "../../diagnostics/index.ts";
import type { TableRun } from "../../engine/index.ts";
import { ANY_KIND } from "../../feel/values/value.ts";
import type { Where } from "../phrases.ts";
import { probe } from "../probe.ts";
import type { Assignment } from "../search/assignment.ts";
import type { Box } from "../search/grid.ts";
import { Region } from "../search/region.ts";
import { type Solution, solve, testedForNull } from "../search/solve.ts";
import { familiesOfAxis } from "../sets/classes.ts";
import { testsFor } from "../sets/tests.ts";
import { NOT_NULL, NULL, ValueSet } from "../sets/value-set.ts";
import type { TableLogic, TableUse } from "../terms/table-logic.ts";
import { type Condition, rootOf, type Term, variablesIn } from "../terms/term.ts";
import type { Translation } from "../terms/translation.ts";
import { whereFor } from "../where.ts";
import { type CheckResult, type Finding, ownerOf, type Unproved } from "./findings.ts";

export type Shown = Pick<Finding, "example" | "answers" | "through">;
export type Draft = Omit<Finding, "decision" | "location">;

export interface Checking {
  translation: Translation;
  result: CheckResult;
  /** The most gaps, and the most overlaps, to list for one table. */
  most: number;
}

export class TableCheck {
  readonly use: TableUse;
  readonly table: TableLogic;
  readonly checking: Checking;
  private nullableTerms: Set<Term> | undefined;
  private expectedValues: ValueSet[] | undefined;

  constructor(use: TableUse, checking: Checking) {
    this.use = use;
    this.table = use.table;
    this.checking = checking;
  }

  /** What may be null without being a missing input that no rule asks about. */
  get nullable(): Set<Term> {
    const { subjects } = this.table;
    this.nullableTerms ??= testedForNull(
      [...subjects.map(({ term }) => term), ...this.use.guards.map(([term]) => term)],
      subjects.filter(({ testsNull }) => testsNull).map(({ term }) => term),
    );
    return this.nullableTerms;
  }

  /** For each dimension, the values that the table is meant for. Null is among them only where its column tests for it. */
  get expected(): ValueSet[] {
    this.expectedValues ??= this.table.subjects.map(({ term, declared, testsNull, isCondition }, at) => {
      const { domain } = this.table.grid.dimensions[at];
      if (isCondition) return domain;
      let set = domain.and(declared).and(NOT_NULL);
      if (set.isEmpty) set = domain.and(NOT_NULL);
      // A column with no type is of the type of its tests, unless it is known to get something else.
      const axes = this.table.subjects.flatMap((each) => (each.term === term ? each.classes.axes : []));
      const tested = set.and(ValueSet.ofFamilies(axes.flatMap(familiesOfAxis)));
      if (!tested.isEmpty && (term.kind === "variable" || term.kind === "operation" || !set.points())) set = tested;
      else if (term.kind === "variable" && term.type.kinds === ANY_KIND && term.likely)
        set = [set, domain].map((each) => each.and(ValueSet.ofKinds(term.likely))).find((each) => !each.isEmpty) ?? set;
      return testsNull || set.isEmpty ? set.or(NULL) : set;
    });
    return this.expectedValues;
  }

  /** Whether a dimension can be null although all inputs are given. */
  mayGetNull(dimension: number): boolean {
    const { term, isColumn } = this.table.subjects[dimension];
    if (!isColumn) return false;
    return (
      (term.kind !== "variable" || rootOf(term).role === "answer") &&
      this.table.grid.dimensions[dimension].domain.has(null)
    );
  }

  boxOf(sets: readonly ValueSet[]): Box {
    return this.table.grid.dimensions.map((dimension, at) => dimension.placesOf(sets[at]));
  }

  /** The tests that pick a box out of some values: one for each dimension, and those that say something, by name. */
  described(box: Box, domains: readonly ValueSet[]): { tests: string[]; where: Where[] } {
    const where: Where[] = [];
    const tests = this.table.grid.dimensions.map((dimension, at) => {
      const { term, name, isCondition, column } = this.table.subjects[at];
      const values = dimension.valuesAt(box[at]);
      const test = testsFor(values, domains[at], dimension.whole);
      if (isCondition && values.has(false) && !values.has(true)) where.push({ name, test: "not(true)" });
      else if (test !== "-") where.push(whereFor(term, values, test, name, this.table.subjects[column].term));
      return test;
    });
    return { tests, where };
  }

  /** Whether any values in the dimensions can come together, so that a box which is not empty needs no further proof. */
  get isFree(): boolean {
    const terms = this.table.subjects.map(({ term }) => term);
    const isPlain = (term: Term): boolean => term.kind === "variable" && term.fields.size === 0;
    const guarded = this.use.guards.every(([term, set]) =>
      this.table.subjects.some((each) => each.term === term && each.enforced === set),
    );
    return guarded && terms.every(isPlain) && new Set(terms).size === terms.length;
  }

  /** Values that lead to the table and meet the conditions. */
  find<Found extends object>(
    conditions: readonly Condition[],
    accept: (assignment: Assignment) => Found | undefined,
    nullable?: ReadonlySet<Term>,
  ): Solution<Found> {
    return solve(new Region(this.checking.translation.terms, nullable), [...this.use.guards, ...conditions], {
      accept,
    });
  }

  /** Inputs on which a real run of the table passes `shows`. A function on its own has no inputs to give. */
  show(
    conditions: readonly Condition[],
    shows: (run: TableRun) => boolean,
    nullable?: ReadonlySet<Term>,
  ): Solution<Shown> {
    const { translation } = this.checking;
    const { entry, node, owner } = this.use;
    const accept = (assignment: Assignment): Shown | undefined => {
      if (owner) return {};
      const given = assignment.example([...translation.variablesOf(entry), ...variablesIn(this.table.parts)]);
      const { tables, diagnostics } = probe(translation.model, entry, given, translation.terms);
      // Where a dialect ends the evaluation at an overlap, only the error tells of the table's run.
      const clashes = diagnostics.some(
        ({ code, location }) =>
          code === "hit-policy" && ownerOf(location).decision === ownerOf(this.use.location).decision,
      );
      const isOwn = (run: TableRun): boolean => run.table === this.table.resolved;
      if (clashes && !tables.some(isOwn))
        tables.push({
          table: this.table.resolved,
          values: [],
          hits: assignment.hitsIn(this.table),
          usedDefault: false,
          result: null,
        });
      if (!tables.some((run) => isOwn(run) && run.values && shows(run))) return undefined;
      return {
        example: given.inputs,
        ...(entry !== node && { through: entry.name }),
        ...(given.answers && { answers: given.answers }),
      };
    };
    return this.find(conditions, accept, nullable);
  }

  add({ kind, severity, message, rules, ...rest }: Draft, column?: string): void {
    const { result } = this.checking;
    const location = { ...this.use.location, ...(rules.length === 1 && { rule: rules[0] }), ...(column && { column }) };
    (severity === "note" ? result.notes : result.findings).push({
      kind,
      severity,
      message,
      ...ownerOf(location),
      location,
      rules,
      ...rest,
    });
  }

  leaveOpen(
    kind: DiagnosticCode,
    reason: Unproved["reason"],
    message: string,
    rules: number[] = [],
    where?: Where[],
  ): void {
    const { location } = this.use;
    this.checking.result.unproved.push({
      kind,
      reason,
      message,
      ...ownerOf(location),
      location: { ...location },
      rules,
      ...(where && { where }),
    });
  }
}
