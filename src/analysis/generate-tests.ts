// Makes test cases that fire each reachable rule, and that lie on both sides of each of its bounds.
import type { Location } from "../diagnostics/index.ts";
import { oneLine } from "../diagnostics/index.ts";
import type { CompiledModel, TableRun } from "../engine/index.ts";
import { stringifyJson } from "../feel/host/json.ts";
import { type HostValue, setEntry, toHost } from "../feel/host/write.ts";
import { toLiteral } from "../feel/values/print.ts";
import type { Value } from "../feel/values/value.ts";
import { bottomUp, closureOf, type GraphNode } from "../resolve/index.ts";
import { sameAnswer } from "./answers.ts";
import { type BudgetOptions, budgeted, DEFAULT_BUDGET, withShare } from "./budget.ts";
import { typicalValues } from "./example.ts";
import { addTo } from "./groups.ts";
import { whereInWords } from "./phrases.ts";
import { type Probed, probe, selectorOf } from "./probe.ts";
import type { Assignment, Example } from "./search/assignment.ts";
import { explore } from "./search/explore.ts";
import type { Box } from "./search/grid.ts";
import { Region } from "./search/region.ts";
import { type Solution, solve } from "./search/solve.ts";
import { sidesOf } from "./sets/samples.ts";
import { intersect } from "./sets/spans.ts";
import { testsFor } from "./sets/tests.ts";
import { FAILURE, NOT_NULL, ValueSet } from "./sets/value-set.ts";
import type { TableUse } from "./terms/table-logic.ts";
import { type Condition, coneOf, isFailed, mayVary, type Term, type Variable, variablesIn } from "./terms/term.ts";
import { type Translation, translate } from "./terms/translation.ts";

export interface GeneratedCase {
  name: string;
  inputs: Record<string, HostValue>;
  /** What the agent decisions answer. One that is left out fails. */
  agent?: Record<string, HostValue>;
  expect: Record<string, HostValue>;
  errors?: string[];
}

export interface GeneratedTests {
  /** The time that the cases run at, where the model reads the clock. */
  now?: string;
  cases: GeneratedCase[];
  /** The rules that no case fires: because none can, or because no input was found. */
  unfired: { location: Location; rule: number; reason: "unreachable" | "not-found" }[];
}

const MAX_PARTS = 8;
const MAX_KEPT_RUNS = 500;
const STEPS_PER_RULE = 400_000;

class Generator {
  readonly cases = new Map<string, GeneratedCase>();
  private readonly translation: Translation;
  private readonly finals: GraphNode[];
  private readonly mayVary: boolean;
  /** The values of the inputs that a case is not about. */
  private readonly typical: Assignment;
  /** The decisions that some case expects. */
  private readonly expected = new Set<string>();
  /** For each node, the final decisions above it. */
  private readonly above = new Map<GraphNode, GraphNode[]>();
  /** The nodes that have errors, or require one that has. */
  private readonly tainted: Set<GraphNode>;
  private readonly variables = new Map<object, Variable[]>();
  private recent: { entry: GraphNode; runs: Map<string, Probed> } | undefined;

  constructor(translation: Translation, mayVary: boolean) {
    this.translation = translation;
    this.mayVary = mayVary;
    this.finals = translation.model.program.request({}).outputs.map(({ node }) => node);
    for (const top of this.finals) for (const node of closureOf([top])) if (node !== top) addTo(this.above, node, top);
    this.tainted = new Set(translation.broken.keys());
    for (const node of bottomUp(translation.model.resolved.nodes))
      if (node.requires.some((each) => this.tainted.has(each))) this.tainted.add(node);
    this.typical = typicalValues(
      translation.terms,
      this.finals.map((node) => translation.termOf(node)),
      () => true,
    );
  }

  /** The variables that a case must give for these decisions and terms. They are found once for each `subject`. */
  private variablesFor(subject: object, nodes: readonly GraphNode[], parts: readonly Term[] = []): Variable[] {
    if (!this.variables.has(subject))
      this.variables.set(subject, [
        ...nodes.flatMap((node) => this.translation.variablesOf(node)),
        ...variablesIn(parts),
      ]);
    return this.variables.get(subject)!;
  }

  /** The case just outside one rule is mostly a case of the next, so the runs of the decision in hand are kept. */
  private runOn(entry: GraphNode, given: Example, key: string): Probed {
    if (this.recent?.entry !== entry || this.recent.runs.size > MAX_KEPT_RUNS) this.recent = { entry, runs: new Map() };
    const { runs } = this.recent;
    if (!runs.has(key)) runs.set(key, probe(this.translation.model, entry, given, this.translation.terms));
    return runs.get(key)!;
  }

  /** Adds a case with what a decision and the final ones above it give now, if a run of the table passes `shows`. */
  private add(
    { table, entry }: Pick<TableUse, "entry"> & Partial<TableUse>,
    assignment: Assignment,
    name: string,
    shows: (run: TableRun) => boolean,
  ): boolean {
    const { model, terms } = this.translation;
    const below = this.above.get(entry) ?? [];
    const given = assignment.example(this.variablesFor(table ?? entry, [entry, ...below], table?.parts));
    const key = stringifyJson(given);
    const own = this.runOn(entry, given, key);
    if (table && !own.tables.some((run) => run.table.source === table.source && run.values && shows(run))) return false;
    const added = this.cases.get(key) ?? { name, inputs: given.inputs, expect: {} };
    for (const node of [entry, ...below]) {
      // What a decision gives only because of an error in the model is nothing to hold it to.
      if (Object.hasOwn(added.expect, selectorOf(model, node)) || this.tainted.has(node)) continue;
      const run = node === entry ? own : probe(model, node, given, terms);
      const value = toHost(run.value, "auto");
      // An answer that is another each time cannot be expected.
      if (this.mayVary && !sameAnswer(value, toHost(probe(model, node, given, terms).value, "auto"))) continue;
      setEntry(added.expect, selectorOf(model, node), value);
      this.expected.add(selectorOf(model, node));
      const errors = run.diagnostics.filter(({ severity }) => severity === "error").map(({ code }) => code);
      if (errors.length > 0) added.errors = [...new Set([...(added.errors ?? []), ...errors])];
    }
    if (model.hasAgents)
      added.agent = Object.fromEntries(Object.entries(given.answers ?? {}).filter(([, answer]) => answer !== null));
    if (Object.keys(added.expect).length > 0) this.cases.set(key, added);
    return this.cases.has(key);
  }

  /** With all inputs given where that can be, since such a case reads better. */
  private find(
    use: Pick<TableUse, "guards">,
    conditions: readonly Condition[],
    accept: (assignment: Assignment) => boolean,
    near = this.typical,
  ): Solution<Assignment> {
    const options = {
      accept: (each: Assignment) => (accept(each) ? each : undefined),
      near: (variable: Variable) => near.own(variable),
    };
    const all = [...use.guards, ...conditions];
    const given = solve(new Region(this.translation.terms, new Set<Term>()), all, options);
    return typeof given === "object" ? given : solve(new Region(this.translation.terms), all, options);
  }

  /** Cases for each branch of the conditions outside tables, and one for each final decision that has none yet. */
  coverRest(): void {
    const { translation } = this;
    const seen = new Set<Term>();
    for (const entry of translation.reads.keys()) {
      if (entry.kind !== "decision" || entry.unit !== translation.model.resolved.root) continue;
      const cover = (guards: readonly Condition[], name: string) =>
        withShare(0.05, () => this.find({ guards }, [], (each) => this.add({ entry }, each, name, () => true)));
      const visit = (term: Term, guards: readonly Condition[]): void => {
        if (term.kind !== "choice" || seen.has(term)) return;
        seen.add(term);
        const { subject } = term;
        const domain = translation.terms.possible(subject);
        // A choice between a value and null or a failure only checks a type.
        const arms = term.arms.filter(
          (arm) => arm.term !== translation.terms.null && !isFailed(arm.term) && !arm.set.isWithin(FAILURE),
        );
        for (const arm of arms) {
          const sides = arms.length > 1 ? sidesOf(arm.set, domain, !!subject.whole) : [];
          const title = (test: string): string =>
            oneLine(`${entry.name}, ${whereInWords([{ name: subject.label ?? "a condition", test }])}`);
          for (const { inside } of sides)
            cover([...guards, [subject, ValueSet.of([inside])]], title(toLiteral(inside, 60)));
          if (arms.length > 1 && sides.length === 0)
            cover([...guards, [subject, arm.set]], title(testsFor(arm.set, domain.and(NOT_NULL))));
          visit(arm.term, [...guards, [subject, arm.set]]);
        }
        visit(subject, guards);
      };
      withShare(0.5, () => visit(translation.termOf(entry), []));
      const selector = selectorOf(translation.model, entry);
      if (this.finals.includes(entry) && !this.expected.has(selector)) cover([], entry.name);
    }
  }

  /** Gives whether the rule now fires in a case, or why not. */
  coverRule(use: TableUse, rule: number): "fired" | "unreachable" | "not-found" {
    const { table, location } = use;
    const { dimensions } = table.grid;
    const box = table.grid.boxOf(rule);
    const touching = table.touching(box);
    if (!touching.includes(rule)) return "unreachable";
    const { rules: results, firstDecides } = table.results;
    const earlier = touching.slice(0, touching.indexOf(rule));
    const hiders = !firstDecides
      ? []
      : table.hitPolicy === "FIRST"
        ? earlier
        : earlier.filter((other) => results[other] !== results[rule]);
    const name = `${oneLine([location.knowledgeModel ?? location.decision, location.entry].filter(Boolean).join("."))}, rule ${rule + 1}`;
    const fires = ({ hits }: TableRun): boolean => hits.includes(rule);
    const declared = box.map((spans, at) => {
      const meant = intersect(spans, dimensions[at].placesOf(table.subjects[at].declared.and(NOT_NULL)));
      return meant.length > 0 ? meant : spans;
    });

    let outcome: "unreachable" | "not-found" = "unreachable";
    /** Looks in each part of a box that none of the rules matches. */
    const search = (within: Box, avoided: readonly number[], more: readonly Condition[], title: string) => {
      let found: { assignment: Assignment; part: Box } | undefined;
      let tries = 0;
      const near = new Set(table.touching(within));
      explore(
        table.cells,
        within,
        avoided.filter((other) => near.has(other)),
        {
          first: true,
          skips: (_, covered) => covered,
          visit: (part) => {
            const solution = this.find(use, [...table.conditionsOf(part), ...more], (each) =>
              this.add(use, each, title, fires),
            );
            if (typeof solution === "object") found = { assignment: solution, part: part.slice() };
            else if (solution === "unknown") outcome = "not-found";
            return !!found || (solution === "unknown" && ++tries >= MAX_PARTS);
          },
        },
      );
      return found;
    };
    // On its own where it can be, so that the case tests this rule and no other.
    const alone = firstDecides
      ? undefined
      : search(
          declared,
          touching.filter((other) => other !== rule),
          [],
          name,
        );
    const base = alone ?? search(declared, hiders, [], name) ?? search(box, hiders, [], name);
    if (!base) return outcome;

    for (const [at, subject] of table.subjects.entries()) {
      const dimension = dimensions[at];
      if (!subject.isColumn || box[at] === dimension.all) continue;
      for (const { inside, outside } of sidesOf(
        dimension.valuesAt(box[at]),
        dimension.domain.and(subject.declared),
        dimension.whole,
      )) {
        const titled = (value: Value): string => `${name}, ${oneLine(subject.name)} = ${toLiteral(value, 60)}`;
        const point = ValueSet.of([inside]);
        const edge = search(
          declared.with(at, dimension.placesOf(point)),
          alone ? touching.filter((other) => other !== rule) : hiders,
          [[subject.term, point]],
          titled(inside),
        );
        // The case across the bound differs in this one value. A bound that other rules hide is still crossed once.
        const { assignment, part } = edge ?? base;
        const others = table.conditionsOf(part.with(at, dimension.all));
        const cross = (conditions: Condition[]) =>
          this.find(
            use,
            [...conditions, [subject.term, ValueSet.of([outside])]],
            (each) => this.add(use, each, `${titled(outside)}, just outside`, () => true),
            assignment,
          );
        if (typeof cross(others) !== "object") cross([]);
      }
    }
    return "fired";
  }
}

export function generate(model: CompiledModel, options: BudgetOptions): GeneratedTests {
  const now = new Date(Math.floor(Date.now() / 1000) * 1000);
  const translation = translate(model, { now });
  const cone = coneOf([...translation.reads.keys()].map((node) => translation.termOf(node)));
  const varies = mayVary(cone);
  const generator = new Generator(translation, varies);
  const definitions = translation.tables.filter(({ isCall, node }) => !isCall && node.unit === model.resolved.root);
  const unfired: GeneratedTests["unfired"] = [];
  let left = definitions.reduce((sum, { table }) => sum + table.order.length, 0);
  budgeted({ budget: options.budget ?? DEFAULT_BUDGET + STEPS_PER_RULE * left }, () => {
    for (const defined of definitions) {
      const uses = translation.runsOf(defined).filter(({ isCall }) => isCall === !!defined.owner);
      for (const rule of defined.table.source.rules.keys()) {
        const outcomes: string[] = [];
        const share = Math.min(0.5, 20 / left--);
        const isFired = uses.some(
          (use) =>
            outcomes.push(withShare(share, () => generator.coverRule(use, rule)) ?? "not-found") &&
            outcomes.includes("fired"),
        );
        const isUnreachable =
          uses.length > 0 && !(defined.owner && cone.has(defined.owner)) && !outcomes.includes("not-found");
        if (!isFired)
          unfired.push({
            location: { ...defined.location },
            rule: rule + 1,
            reason: isUnreachable ? "unreachable" : "not-found",
          });
      }
    }
    generator.coverRest();
  });
  const cases = [...generator.cases.values()].map(({ name, inputs, agent, expect, errors }) => ({
    name,
    inputs,
    ...(agent && { agent }),
    expect,
    ...(errors && { errors }),
  }));
  return { ...(varies && { now: now.toISOString().replace(".000", "") }), cases, unfired };
}
