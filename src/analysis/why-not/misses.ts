// Says which conditions kept a term from a value, and follows each to the inputs behind it.

import { oneLine } from "../../diagnostics/index.ts";
import { type HostValue, setEntry, toHost } from "../../feel/host/write.ts";
import { isNumber } from "../../feel/values/number.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Assignment } from "../search/assignment.ts";
import { valuesIn } from "../sets/classes.ts";
import { distanceBetween, nearestTo } from "../sets/samples.ts";
import { testsFor } from "../sets/tests.ts";
import { FAILED, NOT_NULL, type ValueSet } from "../sets/value-set.ts";
import { type Choice, type Condition, type Lookup, type Term, variablesIn } from "../terms/term.ts";
import type { Terms } from "../terms/terms.ts";

export interface FailedCondition {
  /** The column, or what a condition tests. */
  name: string;
  value: HostValue;
  /** Set where the value is null because of an error. */
  hasFailed?: true;
  /** The tests that the value would have to pass. */
  needs: string;
  /** Where the value is decided upstream: the nearest ways to one that passes. */
  upstream?: Miss[];
  /** Where the value is computed: the inputs that it is computed from. */
  from?: Record<string, HostValue>;
}

/** One way to the wanted value, and what stands in it. */
export interface Miss {
  /** The decision or knowledge model, and the rule from 1. Both are absent for the branch of an `if`. */
  decision?: string;
  rule?: number;
  failed: FailedCondition[];
  /** For a rule that matched: the rules that went before it, or that it clashed with. */
  beatenBy?: number[];
}

/** A miss, with what would have to hold for it to succeed, and how far off that is. */
export interface Way {
  miss: Miss;
  conditions: Condition[];
  cost: number;
}

const UPSTREAM_WAYS = 2;
const MAX_DEPTH = 8;

/** From 0 to 1: how much a value must change. */
export function effortOf(from: Value, to: Value | undefined): number {
  const distance = to === undefined ? Number.POSITIVE_INFINITY : distanceBetween(from, to);
  const scale = isNumber(from) ? Math.abs(Number(from)) + 1 : 365;
  return Number.isFinite(distance) ? distance / (distance + scale) : 1;
}

export class Misses {
  private readonly terms: Terms;
  private readonly values: Assignment;

  constructor(terms: Terms, values: Assignment) {
    this.terms = terms;
    this.values = values;
  }

  /** The ways for a term to come into a set, the nearest first, and how many there are. */
  waysTo(term: Term, wanted: ValueSet, most: number, depth = 0): { ways: Way[]; count: number } {
    if (depth > MAX_DEPTH) return { ways: [], count: 0 };
    if (term.kind === "lookup") return this.throughTable(term, wanted, most, depth);
    const ways = term.kind === "choice" ? this.throughChoice(term, wanted, most, depth) : [];
    return { ways: ways.sort((a, b) => a.cost - b.cost).slice(0, most), count: ways.length };
  }

  private mayMeet(term: Term, wanted: ValueSet): boolean {
    return term.kind === "constant" ? wanted.has(term.value) : this.terms.possible(term).meets(wanted);
  }

  private failure(
    [term, set]: Condition,
    name: string,
    needs: string,
    depth: number,
  ): { failed: FailedCondition; cost: number } {
    const failed: FailedCondition = { name, value: this.values.hostValueOf(term), needs };
    if (this.values.valueOf(term) === FAILED) failed.hasFailed = true;
    const { ways } = this.waysTo(term, set, UPSTREAM_WAYS, depth + 1);
    if (ways.length > 0) return { failed: { ...failed, upstream: ways.map(({ miss }) => miss) }, cost: ways[0].cost };
    if (term.kind !== "variable") {
      failed.from = {};
      for (const variable of variablesIn([term]).filter(({ fields }) => fields.size === 0))
        setEntry(failed.from, variable.label!, toHost(this.values.valueOf(variable), "auto"));
    }
    return { failed, cost: this.costOf([term, set]) };
  }

  /** Each condition counts one, and a little more the further off it is. */
  private costOf([term, set]: Condition): number {
    const value = this.values.valueOf(term);
    return 1 + effortOf(value, nearestTo(value, set.and(NOT_NULL), term.whole)) / 2;
  }

  private throughChoice({ subject, arms }: Choice, wanted: ValueSet, most: number, depth: number): Way[] {
    return arms.flatMap(({ set, term }): Way[] => {
      const values = term === subject ? set.and(wanted) : set.withoutFailure;
      if (!this.mayMeet(term, wanted) || values.isEmpty) return [];
      const isDone = term === subject || wanted.has(this.values.valueOf(term));
      const further = isDone ? [] : this.waysTo(term, wanted, most, depth).ways;
      const own: Condition = [subject, values];
      let steps: Way[] = [];
      if (!values.has(this.values.valueOf(subject))) {
        const tests = testsFor(
          values.meets(NOT_NULL) ? values.and(NOT_NULL) : values,
          this.terms.possible(subject),
          subject.whole,
        );
        const needs = tests === "-" ? "a value" : tests;
        // A term with no name is a part of the question, and only what lies behind it is of interest.
        if (subject.label === undefined) steps = this.waysTo(subject, values, most, depth + 1).ways;
        else {
          const { failed, cost } = this.failure(own, subject.label, needs, depth);
          steps = [{ miss: { failed: [failed] }, conditions: [], cost }];
        }
      }
      const ways =
        steps.length === 0 ? further : further.length === 0 ? steps : further.map((way) => joinWays(steps[0], way));
      return ways.map((way) => ({ ...way, conditions: [own, ...way.conditions] }));
    });
  }

  private throughTable(lookup: Lookup, wanted: ValueSet, most: number, depth: number): { ways: Way[]; count: number } {
    const { table } = lookup;
    const { subjects, source, location } = table;
    const failures = this.values.failuresIn(table);
    const hits = this.values.hitsIn(table);
    const conditionOf = (rule: number, at: number): Condition => [
      subjects[at].term,
      valuesIn(subjects[at].classes, subjects[at].cells[rule]),
    ];
    const candidates = table.order
      .filter(
        (rule) => this.mayMeet(lookup.resultOf([rule]), wanted) && table.cells.every((cells) => cells[rule].length > 0),
      )
      .map((rule) => ({ rule, failed: failures(rule) }))
      .sort((a, b) => a.failed.length - b.failed.length);
    const nearest = candidates
      .filter(({ failed }) => failed.length <= (candidates[most - 1] ?? candidates.at(-1)).failed.length)
      .map((each) => ({
        ...each,
        cost: each.failed.reduce((sum, at) => sum + this.costOf(conditionOf(each.rule, at)), 0),
      }))
      .sort((a, b) => a.cost - b.cost)
      .slice(0, 2 * most);
    const ways = nearest.flatMap(({ rule, failed }): Way[] => {
      const parts = failed.map((at) => {
        const { name, column, isColumn } = subjects[at];
        const needs = oneLine(source.rules[rule].when[column].trim());
        const part = this.failure(conditionOf(rule, at), name, needs, depth);
        const own = { name: subjects[column].name, value: this.values.hostValueOf(subjects[column].term) };
        return isColumn ? part : { ...part, failed: { ...part.failed, ...own } };
      });
      const miss: Miss = {
        decision: location.knowledgeModel ?? location.decision,
        rule: rule + 1,
        failed: parts.map((part) => part.failed),
      };
      const conditions = subjects.map((_, at) => conditionOf(rule, at));
      const others = hits.filter((other) => other !== rule).map((other) => other + 1);
      if (failed.length > 0) return [{ miss, conditions, cost: parts.reduce((sum, { cost }) => sum + cost, 0) }];
      if (others.length > 0 && table.picksOne) return [{ miss: { ...miss, beatenBy: others }, conditions, cost: 1 }];
      // The rule matched, so what it computes must be at fault.
      return this.waysTo(lookup.resultOf([rule]), wanted, most, depth + 1).ways;
    });
    return {
      ways: ways.sort((a, b) => a.cost - b.cost).slice(0, most),
      count: Math.max(candidates.length, ways.length),
    };
  }
}

function joinWays(first: Way, second: Way): Way {
  const [a, b] = [first.miss, second.miss];
  const miss = a.rule !== undefined && b.rule !== undefined ? a : { ...a, ...b, failed: [...a.failed, ...b.failed] };
  return { miss, conditions: [...first.conditions, ...second.conditions], cost: first.cost + second.cost };
}
