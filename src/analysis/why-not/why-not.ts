// Answers why a decision did not give a value, and looks for the least change of inputs with which it would.

import { didYouMean, RulingError } from "../../diagnostics/index.ts";
import type { CompiledModel } from "../../engine/index.ts";
import type { Clock } from "../../feel/effects.ts";
import type { Inputs } from "../../feel/host/inputs.ts";
import { checkInputs } from "../../feel/host/inputs.ts";
import { isRecord } from "../../feel/host/json.ts";
import { fromHost } from "../../feel/host/read.ts";
import { type HostValue, setEntry, toHost } from "../../feel/host/write.ts";
import { compare } from "../../feel/values/compare.ts";
import { Fault } from "../../feel/values/fault.ts";
import { Decimal128, isNumber } from "../../feel/values/number.ts";
import { parseTemporal } from "../../feel/values/temporal-text.ts";
import { kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import type { GraphNode } from "../../resolve/index.ts";
import { entryOf, sameAnswer } from "../answers.ts";
import { type BudgetOptions, budgeted, unmetered, withShare } from "../budget.ts";
import { assignmentOf } from "../given.ts";
import { type Given, probe } from "../probe.ts";
import type { Assignment } from "../search/assignment.ts";
import { Region } from "../search/region.ts";
import { solve } from "../search/solve.ts";
import { familyKey, hasOrder, NOT_NULL, TRUE, ValueSet } from "../sets/value-set.ts";
import { BOOLEANS } from "../terms/operators.ts";
import { type Condition, pathOf, type Term, type Variable, variablesIn } from "../terms/term.ts";
import { spellingOf, type Terms } from "../terms/terms.ts";
import { type Translation, translate } from "../terms/translation.ts";
import { effortOf, type Miss, Misses, type Way } from "./misses.ts";

export interface WhyNotOptions extends BudgetOptions {
  /** A decision's name or id. It may be left out where the model has one final decision. */
  decision?: string;
  /** The wanted answer. It also counts where it is an entry of a context or an item of a list; an object names entries. */
  value: unknown;
  /** What the agent decisions answered, by name. No agent is asked. */
  answers?: Inputs;
  clock?: Clock;
  /** The most rules to explain; 5 by default. */
  maxRules?: number;
}

export interface Suggestion {
  changes: { input: string; from: HostValue; to: HostValue }[];
  /** All inputs with the changes made, and what the decision gave when it was run on them. */
  inputs: Record<string, unknown>;
  result: HostValue;
}

export interface WhyNot {
  decision: string;
  wanted: HostValue;
  actual: HostValue;
  /** True where the answer is the wanted one already, false where no input can give it, and null otherwise. */
  reached: boolean | null;
  /** The rules that would give the value, the nearest first, and how many more there are. */
  rules: Miss[];
  omitted: number;
  suggestion?: Suggestion;
  /** For a value that cannot be reached: a near one that can. */
  hint?: string;
}

const MAX_SINGLES = 30;
const MAX_TIGHTENED = 4;
const TIGHTENINGS = 12;
const HOLDERS = ValueSet.ofKinds(kindBits.list | kindBits.context);

function isWanted(answer: HostValue, wanted: HostValue): boolean {
  if (sameAnswer(answer, wanted)) return true;
  if (Array.isArray(answer)) return !Array.isArray(wanted) && answer.some((item) => isWanted(item, wanted));
  if (!isRecord(answer)) return typeof answer === "string" && typeof wanted !== "object" && answer === String(wanted);
  if (isRecord(wanted))
    return Object.entries(wanted).every(([key, value]) => Object.hasOwn(answer, key) && isWanted(answer[key], value));
  return wanted !== null && Object.values(answer).some((entry) => isWanted(entry, wanted));
}

/** A term that is true where another has the wanted value. */
function goalOf(terms: Terms, term: Term, wanted: HostValue): Term {
  const value = fromHost(wanted, "") as Value;
  const key = `wanted ${spellingOf(value)}`;
  const [yes, no] = [terms.constant(true), terms.constant(false)];
  return terms.map(term, key, (leaf) => {
    const keys = leaf.kind === "operation" ? leaf.operator.keys : undefined;
    if (leaf.kind === "operation" && keys && wanted !== null) {
      if (!isRecord(wanted))
        return leaf.args.reduceRight<Term>(
          (rest, entry) => terms.guarded([[goalOf(terms, entry, wanted), TRUE]], yes, rest),
          no,
        );
      const goals = Object.entries(wanted).map(([name, each]) =>
        keys.includes(name) ? goalOf(terms, leaf.args[keys.indexOf(name)], each) : no,
      );
      return terms.guarded(
        goals.map((goal) => [goal, TRUE]),
        yes,
        no,
      );
    }
    const apply = ([each]: readonly Value[]): boolean => isWanted(toHost(each, "auto"), wanted);
    const among = terms.operation({ key, pure: true, apply, range: () => BOOLEANS }, [leaf]);
    if (leaf.kind === "constant" || (typeof value === "object" && value !== null && !hasOrder(value))) return among;
    const temporal = typeof value === "string" ? parseTemporal(value) : undefined;
    const same = ValueSet.of([value, temporal ?? value, typeof wanted === "object" ? value : String(wanted)]);
    return terms.choice(
      leaf,
      [
        { set: same, term: yes },
        { set: HOLDERS, term: among },
      ],
      no,
    );
  });
}

function withChange(holder: unknown, [name, ...rest]: string[], value: HostValue): Record<string, unknown> {
  const copy = { ...(isRecord(holder) ? holder : {}) } as Record<string, unknown>;
  setEntry(copy, name, rest.length === 0 ? value : withChange(entryOf(copy, name), rest, value));
  return copy;
}

interface Found {
  suggestion: Suggestion;
  values: Map<Variable, Value>;
  cost: number;
}

class Suggester {
  private readonly translation: Translation;
  private readonly node: GraphNode;
  private readonly given: Given;
  private readonly now: Assignment;
  private readonly goal: Term;
  private readonly wanted: HostValue;
  private readonly variables: Variable[];

  constructor(translation: Translation, node: GraphNode, given: Given, now: Assignment, goal: Term, wanted: HostValue) {
    this.translation = translation;
    this.node = node;
    this.given = given;
    this.now = now;
    this.goal = goal;
    this.wanted = wanted;
    this.variables = unmetered(() => variablesIn([goal])).filter(({ fields }) => fields.size === 0);
  }

  /** The changes, if a real run with them gives the wanted value. */
  private confirm(values: Map<Variable, Value>): Found | undefined {
    const { model, terms } = this.translation;
    const changes = [...values].map(([variable, to]) => ({
      input: variable.label!,
      from: toHost(this.now.valueOf(variable), "auto"),
      to: toHost(to, "auto"),
    }));
    const inputs = [...values.keys()].reduce((all, variable, at) => withChange(all, pathOf(variable), changes[at].to), {
      ...this.given.inputs,
    });
    const result = toHost(probe(model, this.node, { ...this.given, inputs }, terms.now).value, "auto");
    const cost = [...values].reduce((sum, [variable, to]) => sum + 1 + effortOf(this.now.valueOf(variable), to) / 2, 0);
    return isWanted(result, this.wanted) ? { suggestion: { changes, inputs, result }, values, cost } : undefined;
  }

  /** Changes only the `free` variables, keeps each of its kind, and never takes an input away. */
  private attempt(free: readonly Variable[], conditions: readonly Condition[]): Found | undefined {
    const { now } = this;
    const bounds = this.variables.map((variable): Condition => {
      const value = now.valueOf(variable);
      if (!free.includes(variable) || variable.role !== "input") return [variable, ValueSet.of([value])];
      const kinds = value === null ? variable.likely : kindBit(value);
      const allowed = variable.allowed?.and(NOT_NULL) ?? NOT_NULL;
      return [variable, (kinds ? allowed.and(ValueSet.ofKinds(kinds)) : allowed).or(ValueSet.of([value]))];
    });
    const found = solve(new Region(this.translation.terms), [...bounds, ...conditions, [this.goal, TRUE]], {
      near: (variable) => (variable.fields.size > 0 && now.own(variable) === null ? undefined : now.own(variable)),
      accept: (assignment) => {
        const moved = this.variables.filter(
          (each) => each.role === "input" && spellingOf(assignment.valueOf(each)) !== spellingOf(now.valueOf(each)),
        );
        return this.confirm(new Map(moved.map((variable) => [variable, assignment.valueOf(variable)])));
      },
    });
    return typeof found === "object" ? found : undefined;
  }

  /** Undoes the changes that are not needed. */
  private fewest(start: Found): Found {
    let best = start;
    for (const variable of start.values.keys())
      best =
        (best.values.size > 1 && this.confirm(new Map([...best.values].filter(([each]) => each !== variable)))) || best;
    return best;
  }

  /** Brings each change as near as plain figures allow. */
  private tightened(start: Found): Found {
    let best = start;
    for (const variable of start.values.keys()) {
      const from = this.now.valueOf(variable);
      for (let round = 0; round < TIGHTENINGS; round++) {
        const to = best.values.get(variable) ?? from;
        if (typeof from === "string" || !(Math.abs(compare(from, to)) > 0)) break;
        const [low, high] = [from, to].sort(compare);
        const nearer = ValueSet.ofInterval(familyKey(from), {
          from: { value: low, after: true },
          to: { value: high, after: false },
        });
        const others = [...best.values].flatMap(([each, value]): Condition[] =>
          each === variable ? [] : [[each, ValueSet.of([value])]],
        );
        const next = this.attempt([...best.values.keys()], [[variable, nearer], ...others]);
        const places = (value: Value | undefined): number =>
          isNumber(value) ? new Decimal128(value).decimalPlaces() : 0;
        if (
          !next ||
          (nearer.has(next.values.get(variable) ?? from) &&
            places(next.values.get(variable)) > Math.max(places(from), places(to)) &&
            !this.isBound(variable, next))
        )
          break;
        best = next;
      }
    }
    return best;
  }

  /** Whether a new value is one that the model itself names. */
  private isBound(variable: Variable, { values }: Found): boolean {
    const value = values.get(variable)!;
    const named = this.translation.tables.flatMap(({ table }) =>
      table.subjects.flatMap(({ term, classes }) => (term === variable ? classes.axes : [])),
    );
    return named.some(({ bounds }) => bounds.some((bound) => compare(bound, value) === 0));
  }

  best(ways: readonly Way[]): Suggestion | undefined {
    const found: Found[] = [];
    const tryWith = (free: readonly Variable[], conditions: readonly Condition[]): void => {
      const first = withShare(0.2, () => this.attempt(free, conditions));
      const few = first && unmetered(() => this.fewest(first));
      if (few) found.push((few.values.size <= MAX_TIGHTENED && withShare(0.2, () => this.tightened(few))) || few);
    };
    for (const variable of this.variables.slice(0, MAX_SINGLES)) tryWith([variable], []);
    if (found.length === 0)
      for (const conditions of [...ways.map((way) => way.conditions), []]) tryWith(this.variables, conditions);
    return found.sort((a, b) => a.cost - b.cost)[0]?.suggestion;
  }
}

export function explainMiss(model: CompiledModel, inputs: Inputs, options: WhyNotOptions): WhyNot {
  const { outputs } = model.program.request({ decision: options.decision });
  if (outputs.length !== 1)
    throw new RulingError(
      "usage",
      "say which decision is meant",
      {},
      `the final ones are ${outputs.map(({ name }) => JSON.stringify(name)).join(", ")}`,
    );
  const value = fromHost(options.value, "the wanted value");
  if (value instanceof Fault) throw new RulingError("usage", value.message);
  const [{ node, name: decision }] = outputs;
  const wanted = toHost(value, "auto");
  const time = options.clock?.() ?? new Date();
  const given = { inputs: checkInputs(inputs), answers: options.answers };
  const actual = toHost(probe(model, node, given, time).value, "auto");
  const result: WhyNot = { decision, wanted, actual, reached: true, rules: [], omitted: 0 };
  if (isWanted(actual, wanted)) return result;

  const translation = translate(model, time);
  const { terms } = translation;
  const now = assignmentOf(translation, given);
  const term = translation.termOf(node);
  const goal = unmetered(() => goalOf(terms, term, wanted));
  return budgeted(options, () => {
    const { ways = [], count = 0 } =
      withShare(0.5, () => new Misses(terms, now).waysTo(goal, TRUE, options.maxRules ?? 5)) ?? {};
    const suggestion = new Suggester(translation, node, given, now, goal, wanted).best(ways);
    const isImpossible =
      !suggestion &&
      // A dialect that ends the evaluation gives null, whatever the logic says.
      !(wanted === null && node.unit.dialect.quirksOf) &&
      withShare(1, () => solve(new Region(terms), [[goal, TRUE]], { accept: () => ({}) })) === "impossible";
    const texts =
      isImpossible && typeof wanted === "string" ? unmetered(() => terms.possible(term).points()) : undefined;
    const hint =
      texts &&
      didYouMean(
        wanted as string,
        texts.filter((each) => typeof each === "string"),
      );
    return {
      ...result,
      reached: isImpossible ? false : null,
      rules: ways.map(({ miss }) => miss),
      omitted: count - ways.length,
      ...(suggestion && { suggestion }),
      ...(hint && { hint }),
    };
  });
}
