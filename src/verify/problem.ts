// One question about a model as the solver sees it: the inputs as variables, and one or two runs of the model on them.
import { didYouMean, RulingError } from "../diagnostics/index.ts";
import { standard } from "../dialects/standard.ts";
import type { CompiledModel } from "../engine/index.ts";
import { Effects } from "../feel/effects.ts";
import { SECONDS_A_DAY } from "../feel/values/calendar.ts";
import { Context } from "../feel/values/context.ts";
import { quote } from "../feel/values/print.ts";
import type { FeelDate } from "../feel/values/temporal.ts";
import { builtinTypes } from "../feel/values/type.ts";
import type { Value } from "../feel/values/value.ts";
import { type GraphNode, isGiven, isWholeInput, type Source, Usage, usageOf } from "../resolve/index.ts";
import { entryOf } from "./encode/access.ts";
import { Encoding, failureOf } from "./encode/encoding.ts";
import { type Declared, type Description, declare, type Leaf, nameOfPath, type Path } from "./encode/inputs.ts";
import { ModelEncoder } from "./encode/model.ts";
import { constant, contextOf, is, NULL, only, opened, type Symbolic, valueAt } from "./encode/symbolic.ts";
import { type Formula, inputsIn, lookUp, type Models } from "./formula.ts";
import type { Rational } from "./smt/rational.ts";
import type { Solution } from "./smt/solver.ts";
import type { Sort, Term } from "./smt/terms.ts";
import * as t from "./smt/terms.ts";
import type { Example, Values } from "./trial.ts";

export interface Question extends Models {
  readonly assumptions: readonly Formula[];
  /** The other formulas that will be asked about, which may say what kind an input with no type is. */
  readonly formulas: readonly Formula[];
  /** The inputs of one real case. They keep their values, except at the paths that are `free`. */
  readonly fixed?: Values;
  readonly free?: readonly Path[];
  /** Also takes in what no property ranges over: nulls, and inputs that are absent or not allowed. */
  readonly isWide?: boolean;
  readonly timeZone?: string;
  /** The time of the examples, unless they need another day. */
  readonly clock: Date;
}

export interface Result {
  readonly value: Symbolic;
  readonly fails: Term;
  /** For a decision: where the event that is watched for happens on the way to it. */
  readonly watched?: Term;
}

const DAY = 1000 * SECONDS_A_DAY;
const usages = new WeakMap<CompiledModel, ReadonlyMap<Source, Usage>>();

function usagesIn(model: CompiledModel): ReadonlyMap<Source, Usage> {
  if (!usages.has(model)) usages.set(model, usageOf(model.resolved.nodes));
  return usages.get(model)!;
}

/** A property may say what kind an input is, but only a model says what else it has, or that it may be null. */
function hintOf({ kinds, isRead, fields }: Usage, known: readonly Usage[]): Usage {
  const hint = Object.assign(new Usage(), { kinds, isRead });
  for (const [name, field] of fields) {
    const inner = known.flatMap((usage) => usage.fields.get(name) ?? []);
    if (inner.length > 0) hint.fields.set(name, hintOf(field, inner));
  }
  return hint;
}

function describeInputs({ model, old, assumptions, formulas }: Question): Map<string, Description> {
  const descriptions = new Map<string, Description>();
  for (const each of old ? [model, old] : [model]) {
    const wholes = each.resolved.nodes.filter(isWholeInput).flatMap((node) => usagesIn(each).get(node) ?? []);
    for (const [name, usage] of wholes.flatMap(({ fields }) => [...fields])) {
      const known = descriptions.get(name) ?? { types: [], usages: [], isNullable: false };
      const isNullable = known.isNullable || usage.isTestedForNull;
      descriptions.set(name, { ...known, usages: [...known.usages, usage], isNullable });
    }
    for (const node of inputsIn(each)) {
      const usage = usagesIn(each).get(node);
      const known = descriptions.get(node.name) ?? { types: [], usages: [], isNullable: false };
      descriptions.set(node.name, {
        types: [...known.types, node.type],
        usages: usage ? [...known.usages, usage] : known.usages,
        isNullable: known.isNullable || node.element.variable?.optional === true || usage?.isTestedForNull === true,
      });
    }
  }
  for (const { node, reads } of [...formulas, ...assumptions]) {
    const used = usageOf([node]);
    for (const input of node.requires) {
      const name = reads.find((read) => read.name === input.name && isGiven(read.node))?.node.name;
      const [known, usage] = [descriptions.get(name!), used.get(input)];
      if (known && usage) descriptions.set(name!, { ...known, usages: [...known.usages, hintOf(usage, known.usages)] });
    }
  }
  return descriptions;
}

/** The terms that a solution must give for the value to be known. */
function termsIn(value: Symbolic): Term[] {
  return value.flatMap(({ when, form }) => {
    if (form.kind === "context")
      return [when, ...(form.absent?.values() ?? []), ...[...form.entries.values()].flatMap(termsIn)];
    if (form.kind === "list") return [when, ...form.items.flatMap((item) => [item.when, ...termsIn(item.value)])];
    return "number" in form ? [when, form.number.term] : form.kind === "string" ? [when, form.term] : [when];
  });
}

function valueIn(solution: Solution, value: Symbolic): Value {
  const { form } = value.find(({ when }) => solution.get(when))!;
  if (form.kind === "context") {
    const given = [...form.entries].filter(([name]) => !solution.get(form.absent?.get(name) ?? t.FALSE));
    return Context.from(given.map(([name, entry]) => [name, valueIn(solution, entry)]));
  }
  if (form.kind === "list")
    return form.items.filter(({ when }) => solution.get(when)).map((item) => valueIn(solution, item.value));
  if (form.kind === "string") return solution.get(form.term) as string;
  if ("number" in form) return valueAt(form.kind, solution.get(form.number.term) as Rational);
  return form.kind === "constant" ? form.value : form.kind === "opaque" ? (form.example ?? null) : null;
}

/** A constant, with the parts at some paths taken from a value that varies. */
function grafted(value: Value, varying: Symbolic, paths: readonly Path[]): Symbolic {
  if (paths.length === 0) return constant(value);
  if (paths.some(({ length }) => length === 0)) return varying;
  return contextOf(
    (value as Context).entries().map(([name, entry]) => {
      const part = varying.map(({ form }) => entryOf(form, name)).find(Boolean) ?? constant(entry);
      const inner = paths.filter(([first]) => first === name).map((path) => path.slice(1));
      return [name, grafted(entry, part, inner)];
    }),
  );
}

export class Problem {
  readonly question: Question;
  readonly encoding = new Encoding(standard);
  readonly runs: Run[] = [];
  readonly descriptions: ReadonlyMap<string, Description>;
  /** With this, each list is taken to have at most so many items. That can find an example, but prove nothing. */
  readonly maxItems: number | undefined;
  today: Symbolic | undefined;
  readonly refusals = new Map<string, Term>();
  /** Stands for what a caller gives beside the inputs that a model names. */
  readonly otherInputs = t.variable("real");
  private readonly variables = new Map<string, Term>();

  constructor(question: Question, maxItems?: number) {
    this.question = question;
    this.maxItems = maxItems;
    this.descriptions = describeInputs(question);
  }

  /** The first run, or with `varied`, a second one that differs from it only in that input. */
  addRun(varied?: readonly string[]): Run {
    const termOf = (path: Path, part: string, sort: Sort): Term => {
      const isVaried = varied?.every((step, at) => path[at] === step);
      const key = JSON.stringify([path, part, isVaried === true]);
      if (!this.variables.has(key)) this.variables.set(key, t.variable(sort));
      return this.variables.get(key)!;
    };
    const { fixed, free = [], isWide } = this.question;
    const inputs = Array.from(this.descriptions, ([name, description]): [string, Declared] => {
      const declared = declare(this.encoding, { termOf, maxItems: this.maxItems, isWide }, name, description);
      if (!fixed) return [name, declared];
      const own = free.filter(([first]) => first === name);
      const leaves = declared.leaves.filter((leaf) => own.some((path) => nameOfPath(path) === nameOfPath(leaf.path)));
      const value = grafted(
        fixed[name] ?? null,
        declared.value,
        own.map((path) => path.slice(1)),
      );
      return [name, { value, leaves, assumptions: new Set(), hasLists: false }];
    });
    this.runs.push(new Run(this, new Map(inputs), varied));
    return this.runs.at(-1)!;
  }

  /** A property must hold on any day, unless the inputs are those of one real case. */
  readToday(): Symbolic {
    const { fixed, clock, timeZone } = this.question;
    const description = { types: [builtinTypes.get("date")!], usages: [], isNullable: false };
    if (fixed) return constant(new Effects({ clock: () => clock, timeZone }).now.date);
    this.today ??= declare(this.encoding, { termOf: () => t.variable("int") }, "today()", description).value;
    return this.today;
  }

  /** That the day is the day of the examples. */
  get isToday(): Term {
    const day = t.numeral(Math.floor(this.question.clock.getTime() / DAY));
    return this.today ? t.equals(termsIn(this.today)[1], day) : t.TRUE;
  }

  get leaves(): Leaf[] {
    return this.runs.flatMap(({ leaves }) => leaves);
  }

  /** What the runs must meet: the assumptions, and that agents give valid answers. */
  get premise(): Term {
    return t.all(this.runs.flatMap(({ premises }) => premises));
  }

  /**
   * Whether the inputs that were read leave out values that callers may well send. A model that fails on all the others
   * would seem to have no gap, and to equal any other that does.
   */
  get isPartial(): boolean {
    const inputs = this.runs.flatMap(({ used }) => [...used]);
    return inputs.some(({ isPartial, isGuessed }) => isPartial || (isGuessed && this.encoding.hasMetTemporal));
  }

  get watched(): Term[] {
    const values = [...this.runs.flatMap((run) => run.values), this.today ?? NULL];
    return [...values.flatMap(termsIn), ...this.refusals.values()];
  }

  /** Where an input is absent or not allowed, so that whatever reads it fails. */
  isRefused(name: string): Term {
    if (this.question.isWide && this.descriptions.has(name) && !this.refusals.has(name))
      this.refusals.set(name, t.variable("bool"));
    return this.refusals.get(name) ?? t.FALSE;
  }

  examplesIn(solution: Solution): Example[] {
    const { clock } = this.question;
    const day = this.today && (valueIn(solution, this.today) as FeelDate).epochDay;
    const time = day === undefined ? clock : new Date(day * DAY + (clock.getTime() % DAY));
    return this.runs.map((run) => run.exampleIn(solution, time));
  }
}

export class Run {
  readonly premises: Term[] = [];
  /** The input in which it differs from the first run. */
  readonly varied: readonly string[] | undefined;
  /** The inputs that something has read. */
  readonly used = new Set<Declared>();
  private readonly problem: Problem;
  private readonly inputs: ReadonlyMap<string, Declared>;
  private readonly encoder: ModelEncoder;
  private readonly oldEncoder: ModelEncoder;

  constructor(problem: Problem, inputs: ReadonlyMap<string, Declared>, varied: readonly string[] | undefined) {
    const { model, old = model, assumptions } = problem.question;
    this.problem = problem;
    this.inputs = inputs;
    this.varied = varied;
    [this.encoder, this.oldEncoder] = [model, old].map((each) => this.encoderOf((name) => this.input(name), each));
    for (const assumption of assumptions) {
      const { value, fails } = this.formula(assumption);
      this.premises.push(is(value, true), t.not(fails));
    }
  }

  private encoderOf(given: (name: string) => Symbolic | undefined, model?: CompiledModel): ModelEncoder {
    const { problem } = this;
    const usageOfAnswer = (answer: Source): Usage | undefined => model && usagesIn(model).get(answer);
    return new ModelEncoder(problem.encoding, {
      given,
      isRefused: (name) => (model ? problem.isRefused(name) : t.FALSE),
      whole: () => {
        const entries = Array.from(this.inputs.keys(), (name) => [name, this.input(name)!] as const);
        const { question, otherInputs } = problem;
        return question.fixed
          ? contextOf(entries)
          : only({ kind: "context", entries: new Map(entries), rest: otherInputs });
      },
      today: () => problem.readToday(),
      usageOf: usageOfAnswer,
    });
  }

  private input(name: string): Symbolic | undefined {
    const declared = this.inputs.get(name);
    if (declared) this.used.add(declared);
    for (const assumption of declared?.assumptions ?? []) this.problem.encoding.assumptions.add(assumption);
    return declared?.value;
  }

  get leaves(): Leaf[] {
    return [...this.inputs.values()].flatMap(({ leaves }) => leaves);
  }

  get values(): Symbolic[] {
    const answers = [this.encoder, this.oldEncoder].flatMap((encoder) => [...encoder.answers.values()]);
    return [...Array.from(this.inputs.values(), ({ value }) => value), ...answers];
  }

  /** An input, or a field within one. Where a context on the way is null, so is the field. */
  at([name, ...fields]: readonly string[]): Symbolic {
    return fields.reduce((holder, field, at) => {
      const contexts = holder.map(({ form }) => opened(form)).filter((form) => form.kind === "context");
      if (contexts.some(({ entries }) => entries.has(field)))
        return this.problem.encoding.split([holder], (form) => entryOf(form, field) ?? NULL);
      const hint = didYouMean(field, contexts[0]?.entries.keys() ?? []);
      throw new RulingError(
        "unknown-name",
        `${nameOfPath([name, ...fields.slice(0, at)])} has no field ${quote(field)}`,
        {},
        hint,
      );
    }, this.input(name)!);
  }

  node(node: GraphNode, isOld = false): Result {
    if (isGiven(node)) return { value: this.input(node.name)!, fails: t.FALSE };
    const outcome = (isOld ? this.oldEncoder : this.encoder).outcomeOf(node);
    this.premises.push(t.not(outcome.excluded));
    return { value: outcome.value, fails: failureOf(outcome), watched: outcome.watched };
  }

  /** A formula fails wherever a decision that it names fails. */
  formula({ node, reads }: Formula): Result {
    const results = reads.map((read) => this.node(read.node, read.isOld));
    const values = results.map(({ value }) => value);
    const outcome = this.encoderOf((name) => lookUp(reads, name, values, contextOf)).outcomeOf(node);
    return { value: outcome.value, fails: t.or(failureOf(outcome), ...results.map(({ fails }) => fails)) };
  }

  exampleIn(solution: Solution, clock: Date): Example {
    const valuesOf = (values: Iterable<readonly [string, Symbolic]>): Values =>
      Object.fromEntries(Array.from(values, ([name, value]) => [name, valueIn(solution, value)]));
    return {
      inputs: valuesOf(
        Array.from(this.inputs, ([name, { value }]) => [name, value] as const).filter(
          ([name]) => !solution.get(this.problem.refusals.get(name) ?? t.FALSE),
        ),
      ),
      answers: valuesOf(this.encoder.answers),
      oldAnswers: valuesOf(this.oldEncoder.answers),
      clock,
      timeZone: this.problem.question.timeZone,
    };
  }
}
