// Where terms only sort their variables into few classes, every combination of those can be run, once for all questions.
// A chain of tables over the same inputs has few combinations, and far too many paths to follow upstream.
import { spend } from "../../feel/limits.ts";
import { Context, Shape } from "../../feel/values/context.ts";
import type { Value } from "../../feel/values/value.ts";
import { addTo } from "../groups.ts";
import { valuesIn } from "../sets/classes.ts";
import { sampleOf } from "../sets/samples.ts";
import { FAILURE, ValueSet } from "../sets/value-set.ts";
import type { TableLogic } from "../terms/table-logic.ts";
import { type Condition, coneOf, partsOf, type Term, type Variable } from "../terms/term.ts";
import type { Terms } from "../terms/terms.ts";
import { Assignment } from "./assignment.ts";
import type { Next, Region } from "./region.ts";

const MAX_CLASSES = 200;
/** Of the combinations, times the terms whose values each keeps. */
const MAX_VALUES = 1_000_000;
const MAX_CASES = 20_000;
const EMPTY = new Context(new Shape([]), []);

/** One class of each variable, by its position, and what the terms come to there. */
interface Case {
  classes: number[];
  values: Assignment;
}

const setsOfTables = new WeakMap<TableLogic, (ValueSet[] | undefined)[]>();

/** For each subject that is a variable, the distinct sets that the table's cells ask for. */
function setsOf(table: TableLogic): (ValueSet[] | undefined)[] {
  if (!setsOfTables.has(table)) {
    spend(40 * table.order.length * table.subjects.length);
    const sets = table.subjects.map(({ term, classes, cells }) => {
      if (term.kind !== "variable" || classes.count > 2 * MAX_CLASSES) return undefined;
      return [...new Map(cells.map((spans) => [spans.join(), spans])).values()].map((spans) =>
        valuesIn(classes, spans),
      );
    });
    setsOfTables.set(table, sets);
  }
  return setsOfTables.get(table)!;
}

/** The sets by which a cone tells each variable's values apart. Undefined where it tells too many apart. */
function testsIn(cone: ReadonlySet<Term>, terms: Terms): Map<Variable, ValueSet[]> | undefined {
  const tests = new Map<Variable, ValueSet[]>();
  for (const term of cone) {
    if (term.kind === "operation" && !term.operator.pure) return undefined;
    if (term.kind === "variable") continue;
    for (const [at, part] of partsOf(term).entries()) {
      if (part.kind !== "variable") continue;
      const tested =
        term.kind === "lookup"
          ? setsOf(term.table)[at]
          : term.kind === "choice" && at === 0 && term.arms.map(({ set }) => set);
      const sets =
        tested ||
        terms
          .possible(part)
          .points(MAX_CLASSES)
          ?.map((value) => ValueSet.of([value]));
      if (!sets) return undefined;
      for (const set of sets) addTo(tests, part, set);
    }
  }
  return tests;
}

export class Enumeration {
  private readonly variables: readonly Variable[];
  private readonly classes: readonly (readonly ValueSet[])[];
  private readonly cases: Case[];

  constructor(terms: Terms, variables: readonly Variable[], classes: readonly (readonly ValueSet[])[]) {
    this.variables = variables;
    this.classes = classes;
    const samples = classes.map((sets, at) =>
      sets.map((set) => sampleOf(set, variables[at].whole, variables[at].likely)!),
    );
    const combinations = classes.reduce<number[][]>(
      (all, sets) => all.flatMap((before) => sets.map((_, at) => [...before, at])),
      [[]],
    );
    spend(1000 * combinations.length);
    this.cases = combinations.map((own) => {
      const choose = (variable: Variable): Value => {
        const at = variables.indexOf(variable);
        return at < 0 ? EMPTY : samples[at][own[at]];
      };
      return { classes: own, values: new Assignment(terms, choose) };
    });
  }

  /** Goes on in each combination that lies in the region and passes a test. */
  each(region: Region, passes: (values: Assignment) => boolean, next: (values: Assignment) => boolean): boolean {
    const { variables, classes } = this;
    const isOpen = variables.map((variable, at) => classes[at].map((set) => set.meets(region.valuesOf(variable))));
    spend(10 * this.cases.length);
    return this.cases.some(({ classes: own, values }) => {
      if (!own.every((each, at) => isOpen[at][each]) || !passes(values)) return false;
      return region.narrowAll(
        own.map((each, at): Condition => [variables[at], classes[at][each]]),
        () => next(values),
      );
    });
  }
}

/** The enumerations of one set of terms: by the terms that were asked about, and by the classes that they count. */
const enumerations = new WeakMap<Terms, Map<string, Enumeration | undefined>>();
const keyOf = (roots: readonly Term[]): string => `${roots.map(({ id }) => id).sort()}`;

export const isEnumerated = (terms: Terms, roots: readonly Term[]): boolean =>
  !!enumerations.get(terms)?.get(keyOf(roots));

/** Undefined where the combinations are too many, or a term computes with an input. */
export function enumerate(terms: Terms, roots: readonly Term[]): Enumeration | undefined {
  const known = enumerations.get(terms) ?? new Map<string, Enumeration | undefined>();
  enumerations.set(terms, known);
  if (!known.has(keyOf(roots))) known.set(keyOf(roots), take(terms, roots, known));
  return known.get(keyOf(roots));
}

function take(
  terms: Terms,
  roots: readonly Term[],
  known: Map<string, Enumeration | undefined>,
): Enumeration | undefined {
  const cone = coneOf(roots);
  const tests = roots.some(({ kind }) => kind === "variable") ? undefined : testsIn(cone, terms);
  if (!tests) return undefined;
  const variables = [...tests.keys()].sort((a, b) => a.id - b.id);
  const classes: ValueSet[][] = [];
  let count = 1;
  for (const variable of variables) {
    let parts = [terms.possible(variable)];
    for (const set of new Map([FAILURE, ...tests.get(variable)!].map((each) => [each.key, each])).values()) {
      parts = parts.flatMap((part) => [part.and(set), part.minus(set)]).filter((part) => !part.isEmpty);
      if (parts.length > MAX_CLASSES) return undefined;
    }
    classes.push(parts.filter((part) => sampleOf(part, variable.whole) !== undefined));
    count *= classes.at(-1)!.length;
    if (count > MAX_CASES || count * cone.size > MAX_VALUES) return undefined;
  }
  const key = JSON.stringify(variables.map(({ id }, at) => [id, classes[at].map((set) => set.key).sort()]));
  if (!known.has(key)) known.set(key, new Enumeration(terms, variables, classes));
  return known.get(key);
}

/** The terms other than variables of which a region asks something. */
export const askedOf = ({ sets, aliases }: Region): Term[] =>
  [...sets.keys()].filter((term) => term.kind !== "variable" && !aliases.has(term));

/** As `Region.ground`, by an enumeration of the terms that are asked about. */
export function groundBy(enumeration: Enumeration, region: Region, next: Next): boolean {
  const asked = askedOf(region);
  const { nullable, sets } = region;
  const passes = (values: Assignment): boolean => {
    spend(15 * asked.length);
    return asked.every(
      (term) => sets.get(term)!.has(values.valueOf(term)) && !(nullable && failsIn(values, term, nullable)),
    );
  };
  return enumeration.each(region, passes, next);
}

/** Whether a term is null through a gap, an overlap or a fault, in it or upstream, that is not meant to be there. */
function failsIn(values: Assignment, term: Term, nullable: ReadonlySet<Term>): boolean {
  if (term.kind === "constant" || term.kind === "variable" || values.valueOf(term) !== null) return false;
  const fails = (part: Term): boolean => failsIn(values, part, nullable);
  spend(50);
  if (term.kind === "operation") return !nullable.has(term);
  if (term.kind === "choice")
    return (
      fails(term.subject) || term.arms.some(({ set, term: arm }) => set.has(values.valueOf(term.subject)) && fails(arm))
    );
  const { table } = term;
  const hits = values.hitsIn(table);
  const isBroken = hits.length === 0 ? !table.results.fallback : hits.length > 1 && table.clash.length > 0;
  return (isBroken && table.picksOne && !nullable.has(term)) || fails(term.resultOf(hits));
}
