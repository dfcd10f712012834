// Decision tables under every hit policy. A large table is first cut into groups of rules that give the same results.
import { compareRanks, OTHER_CLASS, type Spans } from "../../engine/index.ts";
import { spend } from "../../feel/limits.ts";
import { Fault } from "../../feel/values/fault.ts";
import { Ranking } from "../../feel/values/ranking.ts";
import { ANY_KIND, kindBits, type Value } from "../../feel/values/value.ts";
import type { Aggregation } from "../../model/index.ts";
import { type Expr, type InputColumn, rankingOf, type Table, type UnaryTests } from "../../resolve/index.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import { Lookup } from "./cells.ts";
import { equality, sameness } from "./comparisons.ts";
import { type Encoding, type Event, failureOf, type Outcome } from "./encoding.ts";
import { aggregate, hasItems } from "./lists.ts";
import { apply } from "./operation.ts";
import {
  choose,
  constant,
  contextOf,
  either,
  type Item,
  is,
  kindsOf,
  listOf,
  NULL,
  type Symbolic,
  where,
} from "./symbolic.ts";
import { checked } from "./types.ts";

/** Encodes the formulas in a table. */
export interface Formulas {
  value(expr: Expr): Symbolic;
  cell(tests: UnaryTests, value: Symbolic): Symbolic;
}

const MAX_UNGROUPED_RULES = 48;
/** Of the rules that grouping lists for all classes together, and of those that it encodes again in further groups. */
const MAX_LISTED_RULES = 1_000_000;
const MAX_REPEATED_RULES = 50_000;
const BROKEN_POLICY = new Fault("hit-policy", "the rules that match break the hit policy");
const UNTESTABLE = new Fault("type-mismatch", "no test of the column can be compared with its value");

function cached<Key, Item>(known: Map<Key, Item>, key: Key, make: () => Item): Item {
  if (!known.has(key)) known.set(key, make());
  return known.get(key)!;
}

const isRanked = ({ hitPolicy }: Table): boolean => hitPolicy === "PRIORITY" || hitPolicy === "OUTPUT ORDER";

export function isEncoded(table: Table): boolean {
  const { quirks, outputs, aggregation } = table;
  if (quirks && (isRanked(table) || (aggregation && outputs.length > 1))) return false;
  return !isRanked(table) || outputs.every((column) => column.formulas.size === 0 || rankingOf(column).length === 0);
}

export class TableEncoder {
  private readonly encoding: Encoding;
  private readonly table: Table;
  private readonly formulas: Formulas;
  private readonly values: readonly Symbolic[];
  private readonly lookups: readonly Lookup[];
  /** Where the rules are looked at, since no column has an error. */
  private readonly isRun: Term;
  private readonly event: Event | undefined;
  private readonly cells = new Map<string, Term>();
  private readonly outcomes = new Map<unknown, Outcome>();

  constructor(encoding: Encoding, table: Table, formulas: Formulas) {
    this.encoding = encoding;
    this.table = table;
    this.formulas = formulas;
    // What a dialect tolerates in a table's total, it does not tolerate in its columns.
    encoding.at = { ...table, aggregation: undefined };
    const columns = encoding.capture(() => {
      const values = table.inputs.map(({ value, check }) => checked(encoding, formulas.value(value), check, true));
      return { values, lookups: table.inputs.map((column, at) => this.lookUp(column, values[at])) };
    });
    encoding.at = table;
    encoding.raise(columns);
    this.values = columns.value.values;
    this.lookups = columns.value.lookups;
    this.isRun = encoding.dialect.onError === "fail" ? t.not(failureOf(columns)) : t.TRUE;
    const { event } = encoding;
    this.event = event && "table" in event && event.table === table ? event : undefined;
  }

  private lookUp({ cells, formulas, isLoose, check }: InputColumn, value: Symbolic): Lookup {
    const { encoding } = this;
    const lookup = new Lookup(encoding, cells, value);
    if (formulas.size > 0 || isLoose || lookup.classes.axes.length === 0) return lookup;
    const isUntestable = lookup.isIn([OTHER_CLASS, OTHER_CLASS + 1]);
    encoding.report(UNTESTABLE, isUntestable);
    if (encoding.event?.kind === "misfit" && encoding.event.isAt(check, this.table))
      encoding.raise({ watched: isUntestable });
    return lookup;
  }

  private watch(kind: Event["kind"], when: Term): void {
    if (this.event?.kind === kind) this.encoding.happens(t.and(this.isRun, when));
  }

  /** The result among all rules, and whether it would be another without one of them. */
  private resultWatching(rule: number, rules: readonly number[]): Symbolic {
    const { encoding } = this;
    const whole = encoding.capture(() => this.resultAmong(rules, -1));
    const without = encoding.capture(() => this.resultAmong(rules.toSpliced(rule, 1), -1));
    encoding.raise(whole);
    const differs = t.or(failureOf(whole), failureOf(without), t.not(sameness(encoding, whole.value, without.value)));
    const matches = encoding.capture(() => this.matches(rule, -1, t.TRUE)).value;
    this.watch("needed", t.and(matches, differs));
    return whole.value;
  }

  result(): Symbolic {
    const { encoding, table } = this;
    const rules = [...table.source.rules.keys()];
    if (this.event && "rule" in this.event) return this.resultWatching(this.event.rule, rules);
    if (rules.length <= MAX_UNGROUPED_RULES || table.inputs.length === 0) return this.resultAmong(rules, -1);
    const counts = this.lookups.map(({ classes }) => classes.count);
    const column = counts.indexOf(Math.max(...counts));
    const groups = this.groupsBy(column);
    if (!groups) return this.resultAmong(rules, -1);
    return choose(
      groups.map((group) => {
        const when = this.lookups[column].isIn(group.spans);
        return [when, encoding.under(when, () => this.resultAmong(group.rules, column))];
      }),
    );
  }

  /**
   * The classes of one column, grouped where the rules that they leave differ in that column alone. Undefined where the
   * rules overlap so much that grouping would be more work than it saves.
   */
  private groupsBy(column: number): { spans: Spans; rules: number[] }[] | undefined {
    const { inputs, outputs, quirks, hitPolicy } = this.table;
    const { cells, cellOfRule, formulas } = inputs[column];
    const { classes } = this.lookups[column];
    const spansOfCell = cells.map((cell) => classes.spansOf(cell));
    const left = Array.from({ length: classes.count }, (): number[] => []);
    const others = [...inputs.filter((_, at) => at !== column), ...outputs];
    const shapes = new Map<string, number>();
    // Under FIRST, no later rule counts in a class that a rule with no other condition has taken.
    const isTaken = new Uint8Array(classes.count);
    let listed = 0;
    for (const [rule, cell] of cellOfRule.entries()) {
      const takes =
        hitPolicy === "FIRST" &&
        inputs.every(({ cells, formulas, cellOfRule: own }, at) => {
          return !formulas.has(own[rule]) && (at === column || cells[own[rule]].tests.length === 0);
        });
      const spans = spansOfCell[cell];
      for (let at = 0; at < spans.length; at += 2) {
        spend(spans[at + 1] - spans[at]);
        for (let each = spans[at]; each < spans[at + 1]; each++) {
          if (isTaken[each]) continue;
          if (++listed > MAX_LISTED_RULES) return undefined;
          left[each].push(rule);
          isTaken[each] = Number(takes);
        }
      }
    }
    const shapeOfRule = Array.from(cellOfRule, (cell, rule) => {
      const isOwn = formulas.has(cell) || quirks?.reshape?.(rule) || quirks?.ignores?.(rule);
      return cached(
        shapes,
        isOwn ? `#${rule}` : String(others.map((other) => other.cellOfRule[rule])),
        () => shapes.size,
      );
    });
    const groups = new Map<string, { spans: Spans; rules: number[] }>();
    for (const [at, rules] of left.entries()) {
      const { spans } = cached(groups, String(rules.map((rule) => shapeOfRule[rule])), () => ({ spans: [], rules }));
      if (spans.at(-1) === at) spans[spans.length - 1]++;
      else spans.push(at, at + 1);
    }
    const encoded = [...groups.values()].reduce((sum, { rules }) => sum + rules.length, 0);
    return encoded > cellOfRule.length + MAX_REPEATED_RULES ? undefined : [...groups.values()];
  }

  /** A formula is encoded once, unless each rule may get another value from it. Its errors count where `when` holds. */
  private formula(key: unknown, when: Term, encode: () => Symbolic): Symbolic {
    if (when === t.FALSE) return NULL;
    const { impureCalls } = this.encoding;
    const outcome = this.outcomes.get(key) ?? this.encoding.capture(encode);
    if (this.encoding.impureCalls === impureCalls) this.outcomes.set(key, outcome);
    this.encoding.raise(outcome, when);
    return outcome.value;
  }

  /** The constant cells of the column `settled` are known to pass. The other cells are tested only where `isTried`. */
  private matches(rule: number, settled: number, isTried: Term): Term {
    const { inputs } = this.table;
    const passed = inputs.map(({ cells, cellOfRule }, column) => {
      const cell = cellOfRule[rule];
      if (column === settled) return t.TRUE;
      return cached(this.cells, `${column} ${cell}`, () => this.lookups[column].passes(cells[cell]));
    });
    let match = t.all(passed);
    for (const [column, { formulas, cellOfRule }] of inputs.entries()) {
      const tests = formulas.get(cellOfRule[rule]);
      const encode = (): Symbolic => this.formulas.cell(tests!, this.values[column]);
      if (tests) match = t.and(match, is(this.formula(tests, t.and(isTried, match), encode), true));
    }
    return match;
  }

  private rowOf(values: readonly Symbolic[]): Symbolic {
    const { outputs } = this.table;
    return outputs.length === 1 ? values[0] : contextOf(outputs.map(({ name }, at) => [name, values[at]]));
  }

  private outputOf(rule: number, column: number, when: Term): Symbolic {
    const { cells, cellOfRule, formulas } = this.table.outputs[column];
    const expr = formulas.get(cellOfRule[rule]);
    return expr ? this.formula(expr, when, () => this.formulas.value(expr)) : constant(cells[cellOfRule[rule]]!);
  }

  private quirk(run: (value: Value) => Value | Fault, value: Symbolic): Symbolic {
    return apply(this.encoding, { name: "a quirk of the dialect", key: run, kinds: ANY_KIND, run }, [value]);
  }

  private resultOf(rule: number, when: Term): Symbolic {
    const { outputs, quirks } = this.table;
    const reshape = quirks?.reshape?.(rule);
    return this.formula(reshape ? rule : String(outputs.map(({ cellOfRule }) => cellOfRule[rule])), when, () => {
      const row = this.rowOf(outputs.map((_, column) => this.outputOf(rule, column, t.TRUE)));
      return reshape ? this.quirk(reshape, row) : row;
    });
  }

  private resultWithNoHit(): Symbolic {
    const { outputs, noHit, quirks } = this.table;
    const standard = outputs.some(({ defaultValue }) => defaultValue)
      ? this.rowOf(outputs.map(({ defaultValue }) => (defaultValue ? this.formulas.value(defaultValue) : NULL)))
      : constant(noHit);
    return quirks ? this.quirk(quirks.onNoHit, standard) : standard;
  }

  private ranked(hits: readonly Hit[]): Hit[] {
    const { outputs } = this.table;
    const rankings = outputs.map((column) => new Ranking(rankingOf(column)));
    const rankOf = (rule: number): number[] =>
      outputs.map(({ cells, cellOfRule }, at) => rankings[at].placeOf(cells[cellOfRule[rule]] ?? null));
    return hits.toSorted((a, b) => compareRanks(rankOf(a.rule), rankOf(b.rule)));
  }

  private resultAmong(rules: readonly number[], settled: number): Symbolic {
    const { table } = this;
    const { hitPolicy, quirks } = table;
    const hits: Hit[] = [];
    let isOpen = t.TRUE;
    for (const rule of rules) {
      const isTried = hitPolicy === "FIRST" ? isOpen : t.TRUE;
      const match = this.matches(rule, settled, isTried);
      const when = t.and(isTried, match);
      if (when !== t.FALSE && !quirks?.ignores?.(rule)) hits.push({ rule, when });
      isOpen = t.and(isOpen, t.not(match));
    }
    const isMissed = t.not(t.any(hits.map(({ when }) => when)));
    const watchedRule = this.event && "rule" in this.event ? this.event.rule : undefined;
    this.watch("gap", isMissed);
    this.watch("overlap", t.FALSE);
    this.watch("hit", hits.find(({ rule }) => rule === watchedRule)?.when ?? t.FALSE);
    const missed = this.formula("no hit", isMissed, () => this.resultWithNoHit());
    return hits.length === 0
      ? missed
      : either(isMissed, missed, this.resultOfHits(isRanked(table) ? this.ranked(hits) : hits));
  }

  /** The dialects count rules as the standard does, and differ from it only in refusing a total that is no number. */
  private total(aggregation: Aggregation, items: readonly Item[]): Symbolic {
    const total = aggregate(this.encoding, aggregation, items);
    if (this.table.quirks?.onHits)
      this.encoding.mayFail(
        "a total that is no number",
        t.and(
          hasItems(items),
          where(total, (form) => kindsOf(form) !== kindBits.number),
        ),
      );
    return total;
  }

  /** It means nothing where no rule matches. */
  private resultOfHits(hits: readonly Hit[]): Symbolic {
    const { encoding, table } = this;
    const { hitPolicy, aggregation, outputs } = table;
    if (aggregation && outputs.length > 1) {
      const totalOf = (column: number): Symbolic =>
        aggregate(
          encoding,
          aggregation,
          hits.map(({ rule, when }) => ({ when, value: this.outputOf(rule, column, when) })),
        );
      const totals = outputs.map((_, column) => totalOf(column));
      // Where a dialect tolerates a sum that is no number, the whole result is null, and not only that entry.
      const isNull = aggregation === "SUM" ? t.any(totals.map((total) => is(total, null))) : t.FALSE;
      return either(isNull, NULL, this.rowOf(totals));
    }
    // The dialects count rules without evaluating their outputs.
    const isUnread = aggregation === "COUNT" && table.quirks?.onHits;
    const items: Item[] = hits.map(({ rule, when }) => ({ when, value: isUnread ? NULL : this.resultOf(rule, when) }));
    if (aggregation) return this.total(aggregation, items);
    if (hitPolicy === "COLLECT" || hitPolicy.endsWith("ORDER")) return listOf(items);
    if (hitPolicy === "FIRST") return choose(items.map(({ when, value }) => [when, value]));

    let isTaken = t.FALSE;
    const repeats: Item[] = [];
    const first = choose(
      items.map(({ when, value }) => {
        const isFirst = t.and(when, t.not(isTaken));
        repeats.push({ when: t.and(when, isTaken), value });
        isTaken = t.or(isTaken, when);
        return [isFirst, value];
      }),
    );
    if (hitPolicy === "PRIORITY") return first;
    const clashes = ({ when, value }: Item): Term =>
      hitPolicy === "ANY" ? t.and(when, t.not(is(equality(encoding, value, first), true))) : when;
    const isBroken = t.any(repeats.map(clashes));
    encoding.report(BROKEN_POLICY, isBroken);
    this.watch("overlap", isBroken);
    return first;
  }
}

interface Hit {
  readonly rule: number;
  readonly when: Term;
}
