// Values for the variables, and what every term comes to with them.
import { type HostValue, setEntry, toHost } from "../../feel/host/write.ts";
import { spend } from "../../feel/limits.ts";
import { Context, Shape } from "../../feel/values/context.ts";
import type { FeelType } from "../../feel/values/type.ts";
import { ANY_KIND, kindBits, type Value } from "../../feel/values/value.ts";
import { valuesOfType } from "../sets/classes.ts";
import { sampleOf } from "../sets/samples.ts";
import { includes } from "../sets/spans.ts";
import { FAILED, ValueSet } from "../sets/value-set.ts";
import type { TableLogic } from "../terms/table-logic.ts";
import { applyOperator, rootOf, type Term, type Variable } from "../terms/term.ts";
import type { Terms } from "../terms/terms.ts";

/** What `evaluate` takes, and the answers that its agent decisions would have to give, by the name of each. */
export interface Example {
  inputs: Record<string, HostValue>;
  answers?: Record<string, HostValue>;
}

const MAX_PARTS = 500;

/** A value of a type, with its fields as far as there is room, and one item in each list. */
export function sampleOfType(type: FeelType, depth = 0, room = MAX_PARTS): Value {
  const { fields = [], item, kinds } = type;
  const isList = !!item && kinds === kindBits.list;
  if (depth > 4 || (room < 1 && fields.length > 0)) return null;
  spend(100);
  if (fields.length === 0)
    return isList ? [sampleOfType(item, depth + 1, room)] : (sampleOf(valuesOfType(type)) ?? null);
  const share = room / Math.max(1, fields.filter((field) => !field.type.simple).length);
  return new Context(
    new Shape(fields.map(({ name }) => name)),
    fields.map((field) => sampleOfType(field.type, depth + 1, share)),
  );
}

/** Where nothing is asked of a number beyond its domain, a round one well within that reads better than an end. */
function plausibleIn(domain: ValueSet, set: ValueSet): number | undefined {
  const [interval] = domain.intervals("number");
  if (!interval || !ValueSet.ofInterval("number", interval).isWithin(set)) return undefined;
  const [low, high] = [interval.from, interval.to].map((cut) => cut && Number(cut.value));
  const middle = low === undefined || high === undefined ? Math.max(100, 2 * (low ?? 0)) : (low + high) / 2;
  return [Number(middle.toPrecision(1)), Math.round(middle)].find(
    (each) => Number.isInteger(each) && domain.has(each) && set.has(each),
  );
}

/** A plain value for a variable, within a set. */
export function usualFor(variable: Variable, set: ValueSet): Value {
  const { type, allowed, whole, likely } = variable;
  if (variable.unlikely && set.has(null)) return null;
  if (variable.example !== undefined && set.has(variable.example)) return variable.example;
  if (!type.simple && type.kinds >= kindBits.list && type.kinds !== ANY_KIND) {
    // The fields that have variables of their own are given their values by those.
    const sample = sampleOfType(type, 0, variable.fields.size > 0 || variable.parent?.parent ? 1 : MAX_PARTS);
    if (set.has(sample)) return sample;
  }
  const kinds = variable.fields.size > 0 ? kindBits.context : likely;
  const plausible = plausibleIn(allowed ? valuesOfType(type).and(allowed) : valuesOfType(type), set);
  if (plausible !== undefined && (type.kinds === ANY_KIND ? kinds === 0 || kinds & kindBits.number : true))
    return plausible;
  const preferred = allowed && set.and(allowed).minus(ValueSet.of([null]));
  return (preferred && sampleOf(preferred, whole, kinds)) ?? sampleOf(set, whole, kinds) ?? null;
}

export class Assignment {
  private readonly terms: Terms;
  /** Gives the value of a variable that was not set. */
  private readonly choose: (variable: Variable) => Value;
  private readonly chosen = new Map<Variable, Value>();
  private readonly known = new Map<Term, Value>();
  /** A search changes one variable at a time, which leaves most operations as they were. */
  private readonly lastRuns = new Map<Term, { args: Value[]; value: Value }>();

  constructor(terms: Terms, choose: (variable: Variable) => Value) {
    this.terms = terms;
    this.choose = choose;
  }

  set(variable: Variable, value: Value): void {
    this.chosen.set(variable, value);
    this.known.clear();
  }

  /** A variable's value, without the changes to its fields. */
  own(variable: Variable): Value {
    if (!this.chosen.has(variable)) this.chosen.set(variable, this.choose(variable));
    return this.chosen.get(variable)!;
  }

  valueOf(term: Term): Value {
    if (term.kind === "constant") return term.value;
    if (!this.known.has(term)) this.known.set(term, this.compute(term));
    return this.known.get(term)!;
  }

  private compute(term: Exclude<Term, { kind: "constant" }>): Value {
    spend(120);
    switch (term.kind) {
      case "variable": {
        // The outermost holder that is no context decides: a field of an absent input is absent too.
        const holders: Variable[] = [];
        for (let holder = term.parent; holder; holder = holder.parent) holders.push(holder);
        const flat = holders.findLast((holder) => !(this.own(holder) instanceof Context));
        if (flat) return this.own(flat) === FAILED ? FAILED : null;
        const own = this.own(term);
        if (!(own instanceof Context) || term.fields.size === 0) return own;
        const fields = [...term.fields].map(([name, field]) => [name, this.valueOf(field)] as const);
        return Context.from([...new Map([...own.entries(), ...fields])].filter(([, value]) => value !== FAILED));
      }
      case "operation": {
        const args = term.args.map((arg) => this.valueOf(arg));
        const last = this.lastRuns.get(term);
        if (last?.args.every((arg, at) => arg === args[at])) return last.value;
        const value = applyOperator(term.operator, args) ?? null;
        this.lastRuns.set(term, { args, value });
        return value;
      }
      case "choice": {
        const subject = this.valueOf(term.subject);
        return this.valueOf(
          term.arms.find(({ set }) => set.has(subject))?.term ??
            (subject === FAILED ? this.terms.failed : this.terms.null),
        );
      }
      case "lookup":
        if (term.table.fallible.some((column) => this.valueOf(column) === FAILED)) return FAILED;
        return this.valueOf(term.resultOf(this.hitsIn(term.table)));
    }
  }

  /** As a caller would get it, to whom a failure is null. */
  hostValueOf(term: Term): HostValue {
    const value = this.valueOf(term);
    return value === FAILED ? null : toHost(value, "auto");
  }

  /** For a rule, the subjects whose values fail it. */
  failuresIn({ subjects }: TableLogic): (rule: number) => number[] {
    const classes = subjects.map(({ classes, term }) =>
      this.valueOf(term) === FAILED ? -1 : classes.classOf(this.valueOf(term)),
    );
    const isBlank = (at: number, rule: number): boolean =>
      !subjects[at].isColumn &&
      subjects[at].cells[rule][1] - subjects[at].cells[rule][0] === subjects[at].classes.count;
    return (rule) =>
      [...classes.keys()].filter((at) => !includes(subjects[at].cells[rule], classes[at]) && !isBlank(at, rule));
  }

  /** The rules that match, or the one that decides. */
  hitsIn(table: TableLogic): number[] {
    if (table.fallible.some((column) => this.valueOf(column) === FAILED)) return [];
    const box = table.grid.dimensions.map((dimension, at) => dimension.placeOf(this.valueOf(table.subjects[at].term)));
    // Real inputs may lie outside the grid, as a fraction does in a column of integers.
    const failures = box.some((spans) => spans.length === 0) && this.failuresIn(table);
    if (failures) spend(40 * table.order.length);
    const hits = failures ? table.order.filter((rule) => failures(rule).length === 0) : table.touching(box);
    return table.results.firstDecides ? hits.slice(0, 1) : hits;
  }

  /** The inputs and answers that hold these variables. */
  example(variables: readonly Variable[]): Example {
    const inputs: Example["inputs"] = {};
    const answers: Example["inputs"] = {};
    for (const root of new Set(variables.map(rootOf))) {
      const value = this.valueOf(root);
      if (root.role !== "parameter" && value !== FAILED && !(root.unlikely && value === null))
        setEntry(root.role === "input" ? inputs : answers, root.name, toHost(value, "auto"));
    }
    return Object.keys(answers).length > 0 ? { inputs, answers } : { inputs };
  }
}
