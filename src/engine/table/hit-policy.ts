// Turns the rules that match into a table's result, by its hit policy.
import { listed } from "../../diagnostics/index.ts";
import { asNumbers, extreme, sum } from "../../feel/builtins/aggregates.ts";
import { spendOnList } from "../../feel/limits.ts";
import { equal } from "../../feel/values/compare.ts";
import { Context } from "../../feel/values/context.ts";
import { FatalFault, Fault } from "../../feel/values/fault.ts";
import { toLiteral } from "../../feel/values/print.ts";
import type { List, Value } from "../../feel/values/value.ts";
import type { Aggregation } from "../../model/index.ts";
import type { Table } from "../../resolve/index.ts";
import { compareRanks, type Results } from "./results.ts";

const NAMED_RULES = 10;

/** Computes the results that a hit policy needs, in some state such as a run. */
export interface RuleResults<State> {
  of(state: State, rule: number): Value;
  /** Set where the table has default outputs. */
  fallback: ((state: State) => Value) | undefined;
}

/** `hits` are the rules that match, in order. Under FIRST there is at most one. */
export type HitPolicy = <State>(hits: readonly number[], outputs: RuleResults<State>, state: State) => Value | Fault;

const aggregators: Record<Aggregation, (values: List) => Value | Fault> = {
  COUNT: (values) => values.length,
  MIN: (values) => extreme("the aggregation MIN", values, -1),
  MAX: (values) => extreme("the aggregation MAX", values, 1),
  SUM: (values) => {
    const numbers = asNumbers("the aggregation SUM", values);
    return numbers instanceof Fault ? numbers : sum(numbers);
  },
};

function rulesNamed(hits: readonly number[]): string {
  const numbers = hits.map((rule) => rule + 1);
  return `rules ${listed(numbers, NAMED_RULES)}`;
}

function all<State>(hits: readonly number[], outputs: RuleResults<State>, state: State): Value[] {
  spendOnList(hits.length);
  const results = new Array<Value>(hits.length);
  for (let index = 0; index < hits.length; index++) results[index] = outputs.of(state, hits[index]);
  return results;
}

export function hitPolicyOf(table: Table, results: Results): HitPolicy {
  const { noHit, quirks } = table;
  const onHits = onHitsOf(table, results);
  const onNoHit = <State>({ fallback }: RuleResults<State>, state: State): Value =>
    fallback ? fallback(state) : noHit;
  if (!quirks)
    return (hits, outputs, state) => (hits.length === 0 ? onNoHit(outputs, state) : onHits(hits, outputs, state));
  return (matched, outputs, state) => {
    const hits = quirks.ignores ? matched.filter((rule) => !quirks.ignores!(rule)) : matched;
    if (hits.length === 0) return quirks.onNoHit(onNoHit(outputs, state));
    const result = quirks.onHits
      ? quirks.onHits(hits.length, () => onHits(hits, outputs, state))
      : onHits(hits, outputs, state);
    return result instanceof Fault ? new FatalFault(result.code, result.message, result.hint) : result;
  };
}

function onHitsOf({ hitPolicy, aggregation, source }: Table, results: Results): HitPolicy {
  const ranked = <State>(hits: readonly number[], outputs: RuleResults<State>, state: State) =>
    all(hits, outputs, state).map((result, index) => ({ result, rank: results.rankOf(hits[index], result) }));

  switch (hitPolicy) {
    case "FIRST":
    case "UNIQUE": {
      const hint = source.origin
        ? 'to take the first rule that matches, put "Hit policy" and "First" in a row above the header'
        : "narrow the rules, or choose the hit policy FIRST";
      return (hits, outputs, state) =>
        hits.length === 1
          ? outputs.of(state, hits[0])
          : new Fault("hit-policy", `${rulesNamed(hits)} match, but the hit policy UNIQUE allows one`, hint);
    }
    case "ANY":
      return (hits, outputs, state) => {
        const values = all(hits, outputs, state);
        const odd = values.findIndex((result) => !equal(result, values[0]));
        if (odd < 0) return values[0];
        const both = `${toLiteral(values[0], 60)} and ${toLiteral(values[odd], 60)}`;
        return new Fault(
          "hit-policy",
          `${rulesNamed([hits[0], hits[odd]])} match and give ${both}, but the hit policy ANY needs one result`,
        );
      };
    case "PRIORITY":
      return (hits, outputs, state) =>
        hits.length === 1
          ? outputs.of(state, hits[0])
          : ranked(hits, outputs, state).reduce((best, next) => (compareRanks(next.rank, best.rank) < 0 ? next : best))
              .result;
    case "OUTPUT ORDER":
      return (hits, outputs, state) =>
        ranked(hits, outputs, state)
          .sort((a, b) => compareRanks(a.rank, b.rank))
          .map(({ result }) => result);
    case "RULE ORDER":
      return all;
    case "COLLECT": {
      if (!aggregation) return all;
      const aggregate = aggregators[aggregation];
      const { shape } = results;
      if (!shape) return (hits, outputs, state) => aggregate(all(hits, outputs, state));
      return (hits, outputs, state) => {
        const rows = all(hits, outputs, state) as Context[];
        const totals = shape.keys.map((_, column) => aggregate(rows.map(({ values }) => values[column])));
        return totals.find((total) => total instanceof Fault) ?? new Context(shape, totals as Value[]);
      };
    }
  }
}
