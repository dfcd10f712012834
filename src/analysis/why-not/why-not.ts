// Answers why a decision did not give a value, and looks for the least change of inputs with which it would.

import { didYouMean, RulingError } from "../../diagnostics/index.ts";
import type { CompiledModel } from "../../engine/index.ts";
import type { TimeOptions } from "../../feel/effects.ts";
import type { Inputs } from "../../feel/host/inputs.ts";
import { checkInputs } from "../../feel/host/inputs.ts";
import { isRecord } from "../../feel/host/json.ts";
import { type HostValue, setEntry, toHost } from "../../feel/host/write.ts";
import { compare } from "../../feel/values/compare.ts";
import { Decimal128, isNumber } from "../../feel/values/number.ts";
import { kindBit, type Value } from "../../feel/values/value.ts";
import type { GraphNode } from "../../resolve/index.ts";
import { entryOf } from "../answers.ts";
import { type BudgetOptions, budgeted, unmetered, withShare } from "../budget.ts";
import { assignmentOf } from "../given.ts";
import { type Given, probe } from "../probe.ts";
import type { Assignment } from "../search/assignment.ts";
import { Region } from "../search/region.ts";
import { middleOf } from "../search/repair.ts";
import { solve } from "../search/solve.ts";
import { familyKey, NOT_NULL, TRUE, ValueSet } from "../sets/value-set.ts";
import { type Condition, pathOf, type Term, type Variable, variablesIn } from "../terms/term.ts";
import { canonicalText } from "../terms/terms.ts";
import { type Translation, translate } from "../terms/translation.ts";
import { effortOf, type Miss, Misses, type Way } from "./misses.ts";
import { goalOf, isWanted, type Wanted, wantedOf } from "./wanted.ts";

export interface WhyNotOptions extends BudgetOptions, TimeOptions {
  /** A decision's name or id. It may be left out where the model has one final decision. */
  decision?: string;
  /** The wanted answer. It also counts where it is an entry of a context or an item of a list; an object names entries. */
  value?: unknown;
  /** In place of `value`: unary tests on constants that the answer is to pass, such as `< 0` or `[1..5]`. */
  tests?: string;
  /** The path of the entry that `value` or `tests` is meant for, where the decision gives a context. */
  entry?: readonly string[];
  /** What the agent decisions answered, by name. No agent is asked. */
  answers?: Inputs;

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
  /** The value, or with `isTest` the unary tests. */
  wanted: HostValue;
  isTest?: true;
  /** The entry that the tests are for. */
  entry?: string[];
  actual: HostValue;
  /** Where the decision fails on these inputs: the messages of its errors. */
  errors?: string[];
  /** True where the answer is the wanted one already, false where no input can give it, and null otherwise. */
  reached: boolean | null;
  /** The rules that would give the value, the nearest first, and how many more there are. */
  rules: Miss[];
  omitted: number;
  suggestion?: Suggestion;
  /** Further ways, in which other inputs change. Only `nearestInputs` of `ruling/verify` finds them. */
  alternatives?: Suggestion[];
  /** For a value that cannot be reached: a near one that can. */
  hint?: string;
}

const MAX_SINGLES = 30;
const MAX_TIGHTENED = 4;
const TIGHTENINGS = 12;

export function withChange(holder: unknown, [name, ...rest]: string[], value: HostValue): Record<string, unknown> {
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
  private readonly wanted: Wanted;
  /** Whether the decision fails as it is, so that an input which is null may have been absent or refused. */
  private readonly fails: boolean;
  private readonly variables: Variable[];

  constructor(
    translation: Translation,
    node: GraphNode,
    given: Given,
    now: Assignment,
    goal: Term,
    wanted: Wanted,
    fails: boolean,
  ) {
    this.fails = fails;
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
    const { value, failed } = probe(model, this.node, { ...this.given, inputs }, terms);
    const result = toHost(value, "auto");
    const cost = [...values].reduce((sum, [variable, to]) => sum + 1 + effortOf(this.now.valueOf(variable), to) / 2, 0);
    return failed.length === 0 && isWanted(value, this.wanted)
      ? { suggestion: { changes, inputs, result }, values, cost }
      : undefined;
  }

  /** Changes only the `free` variables, keeps each of its kind, and never takes an input away. */
  private attempt(free: readonly Variable[], conditions: readonly Condition[]): Found | undefined {
    const { now } = this;
    const bounds = this.variables.map((variable): Condition => {
      const value = now.valueOf(variable);
      if (!free.includes(variable) || variable.role !== "input" || variable.unlikely)
        return [variable, ValueSet.of([value])];
      const kinds = value === null ? variable.likely : kindBit(value);
      const allowed = variable.allowed?.and(NOT_NULL) ?? NOT_NULL;
      const others = kinds ? allowed.and(ValueSet.ofKinds(kinds)) : allowed;
      return [variable, value === null && this.fails ? others : others.or(ValueSet.of([value]))];
    });
    const found = solve(new Region(this.translation.terms), [...bounds, ...conditions, [this.goal, TRUE]], {
      near: (variable) => (variable.fields.size > 0 && now.own(variable) === null ? undefined : now.own(variable)),
      accept: (assignment) => {
        const moved = this.variables.filter(
          (each) =>
            each.role === "input" && canonicalText(assignment.valueOf(each)) !== canonicalText(now.valueOf(each)),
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
      best = this.bisected(best, variable);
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

  /** Brings a number to the nearest whole one that serves, where no rule names the bound, as behind arithmetic. */
  private bisected(start: Found, variable: Variable): Found {
    let [best, failing] = [start, this.now.valueOf(variable)];
    while (isNumber(failing) && isNumber(best.values.get(variable))) {
      const [low, high] = [failing, best.values.get(variable)!].sort(compare);
      const middle = middleOf(low, high, true);
      if (middle === undefined) break;
      const found = this.confirm(new Map(best.values).set(variable, middle));
      if (found) best = found;
      else failing = middle;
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
  const [{ node, name: decision }] = outputs;
  const [wanted, shown] = wantedOf(options);
  const moment = { now: options.clock?.() ?? new Date(), timeZone: options.timeZone };
  const given = { inputs: checkInputs(inputs), answers: options.answers };
  const run = probe(model, node, given, moment);
  const fails = run.failed.length > 0;
  const errors = run.diagnostics.filter(({ severity, code }) => severity === "error" && code !== "failed-requirement");
  const result: WhyNot = {
    decision,
    wanted: shown,
    ...(options.tests !== undefined && { isTest: true, ...(options.entry?.length && { entry: [...options.entry] }) }),
    actual: toHost(run.value, "auto"),
    ...(fails && { errors: errors.map(({ message }) => message) }),
    reached: true,
    rules: [],
    omitted: 0,
  };
  if (!fails && isWanted(run.value, wanted)) return result;

  const translation = translate(model, { ...moment, isGiven: (name) => Object.hasOwn(given.inputs, name) });
  const { terms } = translation;
  const now = assignmentOf(translation, given);
  const term = translation.termOf(node);
  const goal = unmetered(() => goalOf(terms, term, wanted));
  return budgeted(options, () => {
    const { ways = [], count = 0 } =
      withShare(0.5, () => new Misses(terms, now).waysTo(goal, TRUE, options.maxRules ?? 5)) ?? {};
    const suggestion = new Suggester(translation, node, given, now, goal, wanted, fails).best(ways);
    const isImpossible =
      !suggestion &&
      !translation.mixesDialects(node) &&
      // To a caller a failure is null too, and any input that is left out may bring one.
      !(wanted instanceof ValueSet && wanted.has(null)) &&
      withShare(1, () => solve(new Region(terms), [[goal, TRUE]], { accept: () => ({}) })) === "impossible";
    const texts =
      isImpossible && typeof options.value === "string" ? unmetered(() => terms.possible(term).points()) : undefined;
    const hint =
      texts &&
      didYouMean(
        options.value as string,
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
