// The least changes of one case's inputs with which a decision gives what is wanted.
import { selectorOf } from "../analysis/probe.ts";
import { ValueSet } from "../analysis/sets/value-set.ts";
import { isWanted, type Wanted, wantedOf } from "../analysis/why-not/wanted.ts";
import {
  explainMiss,
  type Suggestion,
  type WhyNot,
  type WhyNotOptions,
  withChange,
} from "../analysis/why-not/why-not.ts";
import { didYouMean, RulingError } from "../diagnostics/index.ts";
import { type CompiledModel, runTrial } from "../engine/index.ts";
import { findByKeys, type Inputs } from "../feel/host/inputs.ts";
import { fromHost, Reader } from "../feel/host/read.ts";
import { toHost } from "../feel/host/write.ts";
import { equal } from "../feel/values/compare.ts";
import { Context } from "../feel/values/context.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import { Range } from "../feel/values/range.ts";
import { kindBit, kindBits, type Value } from "../feel/values/value.ts";
import type { Model } from "../index.ts";
import { enforcedType, type GraphNode, inputsOf, select, spellingsOf } from "../resolve/index.ts";
import type { CompletionOptions } from "./check.ts";
import { Lookup } from "./encode/cells.ts";
import type { Encoding } from "./encode/encoding.ts";
import { type Leaf, nameOfPath } from "./encode/inputs.ts";
import { is, only, opened, type Symbolic, valueAt } from "./encode/symbolic.ts";
import { type Examples, isAllowed, onGrid, valueOn, withValueAt } from "./examples.ts";
import { Problem, type Question } from "./problem.ts";
import { Deadline, encoded, search, secondsOf } from "./search.ts";
import { Rational } from "./smt/rational.ts";
import { withSolver } from "./smt/solver.ts";
import type { Term } from "./smt/terms.ts";
import * as t from "./smt/terms.ts";
import type { Example } from "./trial.ts";

export interface NearestOptions extends WhyNotOptions, CompletionOptions {
  /** Inputs, or fields such as `Applicant.born`, that cannot change. */
  fixed?: readonly string[];
}

type Path = readonly string[];

const MAX_WAYS = 3;
/** Where no whole number will do, so many decimal places are tried. */
const FINE_PLACES = 2;

/** Where the value is what is wanted. It only guides the search, so it may leave rare cases out. */
function whereWanted(encoding: Encoding, value: Symbolic, wanted: Wanted): Term {
  const conditions = value.map(({ when, form }) => {
    const inner = (part: Symbolic | undefined, each = wanted): Term =>
      part ? whereWanted(encoding, part, each) : t.FALSE;
    if (form.kind === "constant") return t.and(when, t.truth(isWanted(form.value, wanted)));
    if (form.kind === "list") return t.and(when, t.any(form.items.map((item) => t.and(item.when, inner(item.value)))));
    if (form.kind === "context" && wanted instanceof Map)
      return t.and(when, ...Array.from(wanted, ([name, each]) => inner(form.entries.get(name), each)));
    if (form.kind === "context") return t.and(when, t.any(Array.from(form.entries.values(), (entry) => inner(entry))));
    if (!(wanted instanceof ValueSet) || form.kind === "opaque") return t.FALSE;
    const tests = wanted.intervals(form.kind).map(({ from, to }) => {
      if (from && to) return new Range(from.value, to.value, !from.after, to.after);
      return from ? Range.of(from.after ? ">" : ">=", from.value) : to && Range.of(to.after ? "<=" : "<", to.value);
    });
    if (tests.length === 0 || tests.includes(undefined)) return t.and(when, t.truth(tests.length > 0));
    const cell = { negated: false, tests: tests as Range[] };
    return t.and(when, new Lookup(encoding, [cell], only(form)).passes(cell));
  });
  return t.any(conditions);
}

/** The paths of the plain values that a case gives. */
function pathsIn(value: Value, path: Path): Path[] {
  if (value instanceof Context) return value.entries().flatMap(([name, entry]) => pathsIn(entry, [...path, name]));
  return value !== null && kindBit(value) < kindBits.list ? [path] : [];
}

function countOf(value: Value | undefined): { count: number; places: number } | undefined {
  const form = opened({ kind: "constant", value: value ?? null });
  return "number" in form ? { count: form.number.low, places: form.number.places } : undefined;
}

class Ways {
  private readonly question: Question;
  private readonly node: GraphNode;
  private readonly wanted: Wanted;
  private readonly inputs: Inputs;
  private readonly options: NearestOptions;
  private readonly start: Example;
  private readonly paths: Path[];
  private deadline = new Deadline(0);

  constructor(model: CompiledModel, inputs: Inputs, options: NearestOptions) {
    const selected = select(model.resolved, { decision: options.decision });
    const read = inputsOf(selected).map((node): [string, Value] => {
      const value = fromHost(
        findByKeys(inputs, spellingsOf(model.resolved, node)),
        node.name,
        new Reader(enforcedType(node)),
      );
      return [node.name, value instanceof Fault ? null : value];
    });
    const [fixed, clock] = [Object.fromEntries(read), options.clock?.() ?? new Date()];
    this.question = { model, assumptions: [], formulas: [], fixed, clock, timeZone: options.timeZone };
    this.node = selected.outputs[0].node;
    [this.wanted] = wantedOf(options);
    this.inputs = inputs;
    this.options = options;
    this.start = { inputs: fixed, answers: {}, oldAnswers: {}, clock };

    const all = read.flatMap(([name, value]) => pathsIn(value, [name]));
    const names = [...model.describe().inputs.map(({ name }) => name), ...Object.keys(inputs), ...all.map(nameOfPath)];
    for (const name of options.fixed ?? []) {
      if (names.some((each) => isWithin(each, name))) continue;
      throw new RulingError("usage", `there is no input or field ${quote(name)} to fix`, {}, didYouMean(name, names));
    }
    this.paths = all.filter((path) => !this.isFixed(nameOfPath(path)));
  }

  isFixed(input: string): boolean {
    return (this.options.fixed ?? []).some((name) => isWithin(input, name));
  }

  private changesIn(example: Example): Path[] {
    return this.paths.filter((path) => equal(valueOn(example, path) ?? null, valueOn(this.start, path)!) !== true);
  }

  /** The changes, if a real run with them gives what is wanted. */
  private suggestionFor(example: Example): Suggestion | undefined {
    const { model, clock, timeZone } = this.question;
    const paths = this.changesIn(example);
    const changes = paths.map((path) => {
      const [from, to] = [this.start, example].map((each) => toHost(valueOn(each, path) ?? null, "auto"));
      return { input: nameOfPath(path), from, to };
    });
    if (changes.some(({ to }) => to === null)) return undefined;
    const inputs = paths.reduce((all, path, at) => withChange(all, [...path], changes[at].to), { ...this.inputs });
    const selection = { decision: selectorOf(model, this.node) };
    const run = runTrial(model.program, selection, inputs, this.options.answers ?? {}, {
      clock: () => clock,
      timeZone,
    });
    const [value] = Object.values(run.outputs);
    return run.failed.length === 0 && isWanted(value, this.wanted)
      ? { changes, inputs, result: toHost(value, "auto") }
      : undefined;
  }

  /** A case that differs from `base` only at the free paths, and meets what `more` asks of their numbers. */
  private async find(
    base: Example,
    free: readonly Path[],
    more: (problem: Problem) => Term,
    accepts = (_: Example) => true,
  ) {
    const problem = new Problem({ ...this.question, fixed: base.inputs, free });
    const goal = encoded(() => {
      const run = problem.addRun();
      const { value, fails } = run.node(this.node);
      const areGiven = free.map((path) => t.not(is(run.at(path), null)));
      // Nobody can pay or weigh less than nothing.
      const signs = run.leaves.map(({ path, kind, number }) =>
        kind === "number" && countOf(valueOn(this.start, path))!.count >= 0
          ? t.atMost(t.numeral(0), number.term)
          : t.TRUE,
      );
      return t.and(
        whereWanted(problem.encoding, value, this.wanted),
        t.not(fails),
        ...areGiven,
        ...signs,
        more(problem),
      );
    });
    if (typeof goal === "string") return undefined;
    const confirms = ([example]: Examples): boolean => accepts(example) && !!this.suggestionFor(example);
    const found = await search(problem, goal, confirms, this.deadline.share(0.2));
    return found.kind === "found" ? { example: found.examples[0], leaves: problem.runs[0].leaves } : undefined;
  }

  /** Halving with the engine finds an edge between the case and a value that serves. */
  private bisected(found: Example, leaf: Leaf, unit: number): Example {
    const { path, kind } = leaf;
    let best = found;
    let [failing, serving] = [this.start, found].map((example) => countOf(valueOn(example, path))!.count / unit);
    for (;;) {
      const middle = Math.round((failing + serving) / 2);
      if (!((middle - failing) * (serving - middle) > 1e-6)) return best;
      const value = valueAt(kind, Rational.of(middle).times(Rational.of(unit)));
      const changed = withValueAt(best, path, value);
      if (isAllowed(leaf, value) && this.suggestionFor(changed)) [best, serving] = [changed, middle];
      else failing = middle;
    }
  }

  /** The nearest value at one path that serves while all else stays as in `base`. */
  private async nearestAt(base: Example, path: Path): Promise<Example | undefined> {
    const origin = countOf(valueOn(this.start, path));
    if (!origin) return (await this.find(base, [path], () => t.TRUE))?.example;
    const { count } = origin;
    const distanceOf = (example: Example): number =>
      Math.abs((countOf(valueOn(example, path))?.count ?? Number.NaN) - count);
    // A share such as 0.2 is moved in finer steps than it is written in.
    const coarse =
      Math.abs(count) < 10 && count !== 0 && origin.places > 0 ? Math.max(origin.places, FINE_PLACES) : origin.places;
    for (const places of new Set([coarse, Math.max(coarse, FINE_PLACES)])) {
      let best: Example | undefined;
      for (;;) {
        const reach = best ? distanceOf(best) - 10 ** -places / 2 : Number.POSITIVE_INFINITY;
        const isNearer = ({ runs: [{ leaves }] }: Problem): Term => {
          const ends = best && { from: t.numeral(count - reach), to: t.numeral(count + reach) };
          return t.all(leaves.map(({ number }) => t.within(number.term, [ends ?? {}])));
        };
        const accepts = (example: Example): boolean =>
          distanceOf(example) < reach && countOf(valueOn(example, path))!.places <= places;
        const found = await this.find(
          base,
          [path],
          (problem) => t.and(onGrid(problem.leaves, places), isNearer(problem)),
          accepts,
        );
        if (!found) break;
        const [leaf] = found.leaves;
        best = leaf
          ? this.bisected(found.example, leaf, leaf.number.term.sort === "int" ? 1 : Number(`1e-${places}`))
          : found.example;
        if (!leaf && distanceOf(best) >= reach) break;
      }
      if (best) return best;
    }
    return undefined;
  }

  /** Several changes together, each needed and each as small as the others allow. */
  private async together(free: readonly Path[]): Promise<Example | undefined> {
    let best = (await this.find(this.start, free, (problem) => onGrid(problem.leaves, FINE_PLACES)))?.example;
    if (!best) return undefined;
    for (const path of this.changesIn(best)) {
      const undone = withValueAt(best, path, valueOn(this.start, path)!);
      if (this.suggestionFor(undone)) best = undone;
    }
    for (const path of this.changesIn(best)) best = (await this.nearestAt(best, path)) ?? best;
    return best;
  }

  /** Each change costs one, and up to one more by how far it goes. */
  private costOf(example: Example): number {
    return this.changesIn(example).reduce((cost, path) => {
      const [from, to] = [this.start, example].map((each) => countOf(valueOn(each, path))?.count);
      const isAmount = kindBit(valueOn(example, path)!) === kindBits.number;
      const part =
        from === undefined || to === undefined || !isAmount
          ? 0.5
          : Math.abs(to - from) / (Math.abs(to) + Math.abs(from));
      return cost + 1 + part;
    }, 0);
  }

  async best(deadline: Deadline): Promise<Suggestion[]> {
    this.deadline = deadline;
    const found: Example[] = [];
    for (const path of this.paths) {
      const example = this.deadline.milliseconds > 0 && (await this.nearestAt(this.start, path));
      if (example) found.push(example);
    }
    // Where one change is enough, ways that need several are not worth a long wait.
    if (found.length > 0) this.deadline = this.deadline.share(0.5);
    while (found.length < MAX_WAYS && this.deadline.milliseconds > 0) {
      // A new way must do without one change of each earlier way.
      const taken = found.map((example) => this.changesIn(example)[0]);
      const free = this.paths.filter((path) => !taken.includes(path));
      const example = free.length > 1 && (await this.together(free));
      if (!example) break;
      found.push(example);
    }
    found.sort((a, b) => this.costOf(a) - this.costOf(b));
    return found.slice(0, MAX_WAYS).flatMap((example) => this.suggestionFor(example) ?? []);
  }
}

const isWithin = (input: string, name: string): boolean => `${input}.`.startsWith(`${name}.`);

/** As `whyNot`, where `suggestion` is the nearest input that the solver finds, and `alternatives` are up to two other ways. */
export async function nearestInputs(model: Model, inputs: Inputs, options: NearestOptions): Promise<WhyNot> {
  const seconds = secondsOf(options);
  const { suggestion: plain, ...result } = explainMiss(model as CompiledModel, inputs, options);
  const ways = new Ways(model as CompiledModel, inputs, options);
  if (result.reached !== null) return result;
  return withSolver(async () => {
    const found = await ways.best(new Deadline(seconds));
    // The plain search also fills in missing inputs, and tries what the solver knows nothing of.
    const changed = ({ changes }: Suggestion): string[] => changes.map(({ input }) => input);
    const isNew = (each: Suggestion): boolean =>
      !changed(each).some((input) => ways.isFixed(input)) &&
      !found.some((other) => changed(other).every((input) => changed(each).includes(input)));
    const all = plain && isNew(plain) ? [...found, plain].sort((a, b) => a.changes.length - b.changes.length) : found;
    const [suggestion, ...alternatives] = all.slice(0, MAX_WAYS);
    return { ...result, ...(suggestion && { suggestion }), ...(alternatives.length > 0 && { alternatives }) };
  });
}
