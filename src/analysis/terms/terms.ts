// Makes terms, each once and as simple as it can be, and knows the values that each can take.

import { spend } from "../../feel/limits.ts";
import { Context, Shape } from "../../feel/values/context.ts";
import { FeelFunction } from "../../feel/values/function.ts";
import { toLiteral } from "../../feel/values/print.ts";
import { anyType, type FeelType } from "../../feel/values/type.ts";
import { isList, kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import type { Usage } from "../../resolve/index.ts";
import { isPlainType, valuesOfType } from "../sets/classes.ts";
import { ANY_OUTCOME, EVERYTHING, FAILED, FAILURE, NOT_NULL, NULL, TRUE, ValueSet } from "../sets/value-set.ts";
import type { TableLogic } from "./table-logic.ts";
import {
  type Arm,
  applyOperator,
  byLabel,
  type Condition,
  type Constant,
  type Lookup,
  type Moment,
  type Operator,
  pathOf,
  strictPartsOf,
  type Term,
  type Variable,
} from "./term.ts";

/** A term's steps stand for the bytes that it keeps. */
const TERM_STEPS = 2000;
const MAX_COMBINATIONS = 1024;
/** Each result is kept, so once so many have been computed, only operations with few combinations are still listed. */
const MAX_LISTED_RESULTS = 400_000;
const FEW_COMBINATIONS = 16;
/** A choice takes in the arms of a nested one on its subject up to this many, or a long chain would copy them at each link. */
const MAX_MERGED_ARMS = 32;

const CONTEXTS = ValueSet.ofKinds(kindBits.context);

const ALL_SUCCEED: Operator = {
  key: "all succeed",
  pure: true,
  apply: () => true,
  isTotal: () => true,
  range: () => TRUE,
};

/** Text that two values share when no caller could tell them apart. */
export function canonicalText(value: Value): string {
  if (value === FAILED) return "failed";
  if (isList(value)) return `[${value.map(canonicalText)}]`;
  return value instanceof Context ? `{${value.entries().map(canonicalText).sort()}}` : toLiteral(value);
}

function holdsFunction(value: Value): boolean {
  if (value instanceof Context) return value.values.some(holdsFunction);
  return isList(value) ? value.some(holdsFunction) : value instanceof FeelFunction;
}

/** What an operator can give for arguments from these sets, and perhaps more. */
export function rangeOf(operator: Operator, args: readonly ValueSet[]): ValueSet {
  const values = args.map((set) => set.withoutFailure);
  const range = operator.range?.(values) ?? EVERYTHING;
  const isSafe = operator.isTotal?.(values) && (operator.isLazy || args.every(({ mayFail }) => !mayFail));
  return isSafe ? range : range.orFailure;
}

export class Terms implements Moment {
  readonly now: Date;
  readonly timeZone: string | undefined;
  /** Whether two models share these terms, so that tables must be known by their content. */
  readonly comparing: boolean;
  /** Whether inputs and their fields may be absent. Only a comparison asks, since absence never brings a new answer. */
  readonly hasAbsence: boolean;
  readonly variables = new Map<string, Variable>();
  private count = 0;
  private listedResults = 0;
  private readonly scalars = new Map<Value, Constant>();
  private readonly made = new Map<string, Term>();
  private readonly sets = new Map<string, ValueSet>();
  private readonly numbers = new Map<string, number>();
  readonly null: Constant = this.constant(null);

  readonly failed: Constant = this.constant(FAILED);
  readonly true: Constant = this.constant(true);
  readonly false: Constant = this.constant(false);

  constructor(comparing: boolean, hasAbsence: boolean, { now = new Date(), timeZone }: Partial<Moment>) {
    this.timeZone = timeZone;
    this.hasAbsence = hasAbsence;
    this.comparing = comparing;
    this.now = now;
  }

  /** A short name for a long text. */
  numberOf(text: string): number {
    if (!this.numbers.has(text)) this.numbers.set(text, this.numbers.size);
    return this.numbers.get(text)!;
  }

  /** One object for equal sets, since most arms of a large model repeat a few, and each takes hundreds of bytes. */
  private shared(set: ValueSet): ValueSet {
    if (!this.sets.has(set.key)) this.sets.set(set.key, set);
    return this.sets.get(set.key)!;
  }

  private once<Made extends Term>(key: string, make: (id: number) => Made): Made {
    let term = this.made.get(key);
    if (!term) {
      spend(TERM_STEPS + key.length);
      term = make(this.count++);
      this.made.set(key, term);
    }
    return term as Made;
  }

  constant(value: Value): Constant {
    if (typeof value === "object" && value !== null && value !== FAILED)
      return this.once(`=${toLiteral(value)}`, (id) => ({ kind: "constant", id, value }));
    let term = this.scalars.get(value);
    if (!term) {
      term = { kind: "constant", id: this.count++, value };
      this.scalars.set(value, term);
    }
    return term;
  }

  /** Variables with one `key` are one. */
  variable(role: Variable["role"], name: string, type: FeelType, key = name, parent?: Variable): Variable {
    const full = JSON.stringify([role, parent?.id, key]);
    if (!this.variables.has(full)) {
      const id = this.count++;
      const variable: Variable = {
        kind: "variable",
        id,
        role,
        name,
        parent,
        type,
        fields: new Map(),
        likely: 0,

        usages: [],
      };
      variable.label = pathOf(variable).join(".");
      this.variables.set(full, variable);
      parent?.fields.set(name, variable);
      for (const usage of parent?.usages ?? []) this.noteUsage(variable, usage.fields.get(name));
    }
    return this.variables.get(full)!;
  }

  /** Adds what a model's use of a variable says of it and of its fields. */
  noteUsage(variable: Variable, usage: Usage | undefined): void {
    if (!usage || variable.usages.includes(usage)) return;
    variable.usages.push(usage);
    variable.likely |= usage.kinds;

    variable.example ??= usage.example;
    for (const type of usage.allowed)
      if (isPlainType(type) && type !== variable.type)
        variable.allowed = valuesOfType(type).or(variable.allowed ?? NULL);
    for (const [name, field] of variable.fields) this.noteUsage(field, usage.fields.get(name));
  }

  fieldOf(parent: Variable, name: string): Variable {
    const type = parent.type.fields?.find((field) => field.name === name)?.type ?? anyType;
    return this.variable(parent.role, name, type, name, parent);
  }

  operation(operator: Operator, args: readonly Term[]): Term {
    if (operator.onEqual !== undefined && args[0] === args[1]) return this.constant(operator.onEqual);
    if (!operator.isLazy && args.includes(this.failed)) return this.failed;
    if (operator.pure && args.every((arg) => arg.kind === "constant")) {
      const value = operator.apply(args.map((arg) => arg.value));
      if (value !== undefined && !holdsFunction(value)) return this.constant(value);
    }
    const isWhole = (arg: Term): boolean =>
      arg.whole ||
      (arg.kind !== "operation" &&
        !!this.possible(arg)
          .points()
          ?.every((value) => value === null || value === FAILED || Number.isInteger(value)));
    const whole = operator.whole === "always" || (operator.whole === "closed" && args.every(isWhole));
    const key = `${this.numberOf(operator.key)}(${args.map(({ id }) => id)})`;
    return this.once(key, (id) => ({ kind: "operation", id, operator, args, whole }));
  }

  record(keys: readonly string[], entries: readonly Term[]): Term {
    const shape = new Shape(keys);
    const apply = (values: readonly Value[]): Value => new Context(shape, values);
    return this.operation(
      { key: `record${JSON.stringify(keys)}`, keys, pure: true, apply, isTotal: () => true, range: () => CONTEXTS },
      entries,
    );
  }

  /** The first arm whose set holds the subject, or else `otherwise`. It fails with the subject, unless an arm holds that. */
  choice(subject: Term, given: readonly Arm[], otherwise: Term): Term {
    if (subject.kind === "constant")
      return given.find(({ set }) => set.has(subject.value))?.term ?? (subject === this.failed ? subject : otherwise);
    if (subject.kind === "choice" && subject.arms.every(({ term }) => term.kind === "constant")) {
      const arms = subject.arms.map(({ set, term }) => ({ set, term: this.choice(term, given, otherwise) }));
      return this.choice(subject.subject, arms, otherwise);
    }
    const sets = new Map<Term, ValueSet>();
    let left = this.possible(subject);
    const isPassedOn = otherwise === subject || given.some(({ term }) => term === subject);
    const onFailure = { set: FAILURE, term: isPassedOn ? subject : this.failed };
    for (const arm of [...given, { set: EVERYTHING, term: otherwise }, onFailure]) {
      if (left.isEmpty) break;
      const own = left.and(arm.set);
      left = left.minus(own);
      const inner = arm.term;
      const isMerged = inner.kind === "choice" && inner.subject === subject && inner.arms.length <= MAX_MERGED_ARMS;
      for (const { set, term } of isMerged ? inner.arms : [arm]) {
        const shared = own.and(set);
        if (!shared.isEmpty) sets.set(term, sets.get(term)?.or(shared) ?? shared);
      }
    }
    const arms = [...sets].map(([term, set]) => ({ set: this.shared(set), term }));
    if (arms.length <= 1) return arms[0]?.term ?? otherwise;
    const key = `${subject.id}?${arms.map(({ set, term }) => `${this.numberOf(set.key)}:${term.id}`).sort()}`;
    return this.once(key, (id) => ({ kind: "choice", id, subject, arms }));
  }

  /** The term where all conditions hold, and `otherwise` elsewhere. */
  guarded(conditions: readonly Condition[], term: Term, otherwise: Term = this.null): Term {
    return conditions.reduceRight(
      (inner, [subject, set]) => this.choice(subject, [{ set, term: inner }], otherwise),
      term,
    );
  }

  /** The term where none of the parts fails. */
  strict(parts: readonly Term[], term: Term): Term {
    const fallible = parts.filter((part) => this.mayFail(part));
    if (fallible.length === 0) return term;
    const covered = strictPartsOf(
      term,
      fallible.reduce((least, { id }) => Math.min(least, id), term.id),
    );
    // A later part often reads the earlier ones, as the entries of a context do.
    const open = fallible
      .sort((a, b) => b.id - a.id)
      .filter((part) => {
        if (covered.has(part)) return false;
        for (const inner of strictPartsOf(part, fallible.at(-1)!.id)) covered.add(inner);
        return true;
      });
    if (open.length <= 1)
      return this.guarded(
        open.map((part) => [part, EVERYTHING]),
        term,
      );
    return this.choice(this.operation(ALL_SUCCEED, open.sort(byLabel)), [], term);
  }

  /** The term, or `otherwise` where it fails. */
  recovered(term: Term, otherwise: Term = this.null): Term {
    if (!this.mayFail(term)) return term;
    const result = this.choice(term, [{ set: FAILURE, term: otherwise }], term);
    if (result.kind !== "constant") result.label ??= term.label;
    return result;
  }

  mayFail(term: Term): boolean {
    return term.kind === "constant" ? term === this.failed : this.possible(term).mayFail;
  }

  lookup(table: TableLogic, view: string, make: (hits: readonly number[]) => Term): Lookup {
    return this.once(`table ${table.key} ${view}`, (id) => {
      const singles: Term[] = [];
      const resultOf = (hits: readonly number[]): Term => {
        if (hits.length > 1) return make(hits);
        const place = hits.length === 0 ? 0 : hits[0] + 1;
        singles[place] ??= make(hits);
        return singles[place];
      };
      return { kind: "lookup", id, table, view, resultOf };
    });
  }

  /** Applies a function to whatever a term gives, inside its choices and tables, and leaves its failures. `key` names it. */
  map(term: Term, key: string, change: (leaf: Term) => Term, done = new Map<Term, Term>()): Term {
    let result = done.get(term);
    if (result) return result;
    const inner = (each: Term): Term => this.map(each, key, change, done);
    if (term.kind === "choice") {
      const arms = term.arms.map(({ set, term: each }) => ({ set, term: inner(each) }));
      result = this.choice(term.subject, arms, this.null);
    } else if (term.kind === "lookup")
      result = this.lookup(term.table, `${term.view} ${this.numberOf(key)}`, (hits) => inner(term.resultOf(hits)));
    else result = term === this.failed ? term : change(term);
    done.set(term, result);
    return result;
  }

  /** Every value that a term can take, and perhaps more. */
  possible(term: Term): ValueSet {
    term.possible ??= this.findPossible(term);
    return term.possible;
  }

  /** The union over terms that may be many, and mostly constant. */
  private possibleOfAll(terms: readonly Term[]): ValueSet {
    const values: Value[] = [];
    const sets: ValueSet[] = [];
    for (const term of new Set(terms)) {
      if (term.kind === "constant") values.push(term.value);
      else sets.push(this.possible(term));
    }
    return ValueSet.union([ValueSet.of(values), ...sets]);
  }

  private findPossible(term: Term): ValueSet {
    switch (term.kind) {
      case "constant":
        return ValueSet.of([term.value]);
      case "variable": {
        const mayBeAbsent = this.hasAbsence && (term.role === "input" || (term.role === "answer" && term.parent));
        return mayBeAbsent ? valuesOfType(term.type).orFailure : valuesOfType(term.type);
      }
      case "choice":
        return ValueSet.union(term.arms.map((arm) => (arm.term === term.subject ? arm.set : this.possible(arm.term))));
      case "lookup": {
        const { table } = term;
        const results = [term.resultOf([]), ...table.order.map((rule) => term.resultOf([rule]))];
        if (table.fallible.length > 0) results.push(this.failed);
        if (table.picksOne)
          return this.possibleOfAll([...results, ...(table.mayClash ? table.clash : []).map(term.resultOf)]);
        // What several rules give together is not known rule by rule.
        if (term.view !== "") return ANY_OUTCOME;
        const alone = this.possibleOfAll([...results, this.null]);
        const kinds = ValueSet.ofKinds(alone.kinds);
        return alone.mayFail || table.results.mayFailTogether ? kinds.orFailure : kinds;
      }
      case "operation":
        return (
          (term.operator.pure && this.results(term.operator, term.args)) ||
          rangeOf(
            term.operator,
            term.args.map((arg) => this.possible(arg)),
          )
        );
    }
  }

  /** What an operator gives for every combination of its arguments, where they are few. */
  private results(operator: Operator, args: readonly Term[]): ValueSet | undefined {
    if (operator.keys) return undefined;
    const most = this.listedResults < MAX_LISTED_RESULTS ? MAX_COMBINATIONS : FEW_COMBINATIONS;
    let combinations: Value[][] = [[]];
    for (const arg of args) {
      const values = arg.kind === "constant" ? [arg.value] : this.possible(arg).points(most / combinations.length);
      if (!values) return undefined;
      combinations = combinations.flatMap((before) => values.map((value) => [...before, value]));
    }
    spend(200 * combinations.length);
    this.listedResults += combinations.length;
    const results = combinations.map((values) => applyOperator(operator, values));
    return results.includes(undefined) ? undefined : ValueSet.of(results as Value[]);
  }

  /** The one kind of a term's values beside null, or 0. */
  kindOf(term: Term): number {
    if (term === this.failed) return 0;
    const kinds =
      term.kind === "constant" ? kindBit(term.value) & ~kindBits.null : this.possible(term).and(NOT_NULL).kinds;
    return kinds & (kinds - 1) ? 0 : kinds;
  }
}
