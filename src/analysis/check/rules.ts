// Finds the rules that can never decide, and those whose removal would change no answer.
import { counted, cut, oneLine } from "../../diagnostics/index.ts";
import type { Spans } from "../../engine/index.ts";
import { spend } from "../../feel/limits.ts";
import { compare } from "../../feel/values/compare.ts";
import { kindBits } from "../../feel/values/value.ts";
import { withShare } from "../budget.ts";
import { groupBy } from "../groups.ts";
import { rulesInWords } from "../phrases.ts";
import { explore } from "../search/explore.ts";
import type { Box } from "../search/grid.ts";
import { valuesIn } from "../sets/classes.ts";
import { COVERS, relation } from "../sets/spans.ts";
import { testsFor } from "../sets/tests.ts";
import { EVERYTHING, NOT_NULL, nameOfKind, TRUE } from "../sets/value-set.ts";
import { differing } from "../terms/operators.ts";
import type { Condition, Term } from "../terms/term.ts";
import type { Draft, Shown, TableCheck } from "./table-check.ts";

type Answer = "yes" | "no" | "unknown";

const MAX_UNSETTLED = 3;
const MAX_TRIMMED = 24;
const SHOWN_CHARACTERS = 120;

export class RuleCheck {
  private readonly check: TableCheck;
  /** The runs of the table through which examples are found. */
  private readonly calls: readonly TableCheck[];
  private readonly isFree: boolean;
  /** The rules that are reported. What one of them would give cannot make another redundant. */
  private readonly dropped = new Set<number>();
  /** The rules that give each result. */
  private alike: Map<Term, number[]> | undefined;
  private readonly drafts: [Draft, string?][] = [];

  constructor(check: TableCheck, calls: readonly TableCheck[]) {
    this.check = check;
    this.calls = calls;
    this.isFree = check.isFree;
  }

  run(kinds: ReadonlySet<string>): void {
    const { check } = this;
    const { order, grid, subjects } = check.table;
    const empty = grid.dimensions.findIndex(
      ({ domain }, at) => !domain.meets(NOT_NULL) && subjects[at].term.kind === "lookup" && subjects[at].isColumn,
    );
    if (empty >= 0) return;
    if (check.find([], () => ({})) === "impossible") {
      const message = "the table never runs: no input leads to it with values that fit its columns";
      if (kinds.has("unreachable")) check.add({ kind: "unreachable", severity: "warning", message, rules: [] });
      return;
    }
    const open: Record<"budget" | "beyond-proof", number[]> = { budget: [], "beyond-proof": [] };
    const earlier = new Int32Array(Math.ceil(order.length / 32)).fill(-1);
    // From the last, so that of two equal rules the later one is reported.
    for (let place = order.length - 1; place >= 0; place--) {
      const share = Math.min(0.5, 20 / (place + 1));
      const rule = order[place];
      earlier[rule >> 5] &= ~(1 << rule);
      const isSettled = withShare(
        share,
        () => this.isPlainlyNeeded(rule, earlier) || this.judge(rule, kinds.has("redundant")),
      );
      if (!isSettled) open[isSettled === undefined ? "budget" : "beyond-proof"].push(order[place] + 1);
    }
    for (const [draft, column] of this.drafts.sort(([a], [b]) => a.rules[0] - b.rules[0]))
      if (kinds.has(draft.kind === "redundant" ? "redundant" : "unreachable")) check.add(draft, column);
    for (const [reason, rules] of Object.entries(open) as ["budget" | "beyond-proof", number[]][]) {
      if (rules.length === 0) continue;
      const subject = rules.length > 12 ? counted(rules.length, "rule") : rulesInWords(rules.sort((a, b) => a - b));
      const cause = reason === "budget" ? "the budget ran out before an input was found" : "no input was found";
      check.leaveOpen(
        "unreachable",
        reason,
        `${cause} that needs ${subject}`,
        rules.sort((a, b) => a - b),
      );
    }
  }

  /**
   * Whether some input lies in the box and is first matched by none of the rules, or by one that `accepts` takes.
   * That gives the conditions under which it does.
   */
  private exists(
    box: Box,
    rules: readonly number[],
    accepts: (rule: number | undefined) => Condition[] | undefined,
  ): Answer {
    const { check, isFree } = this;
    const { table } = check;
    let unsettled = 0;
    const takesNone = accepts(undefined) !== undefined;
    let isFound = false;
    explore(table.cells, box, rules, {
      first: true,
      skips: (live, covered) => (covered || !takesNone) && !live.some((rule) => accepts(rule)),
      visit(part, [rule]) {
        const conditions = accepts(rule)!;
        const found =
          isFree && conditions.length === 0 ? {} : check.find([...table.conditionsOf(part), ...conditions], () => ({}));
        isFound = typeof found === "object";
        return isFound || (found === "unknown" && ++unsettled >= MAX_UNSETTLED);
      },
    });
    return isFound ? "yes" : unsettled > 0 ? "unknown" : "no";
  }

  private escapes(box: Box, rules: readonly number[]): Answer {
    return this.exists(box, rules, (rule) => (rule === undefined ? [] : undefined));
  }

  /** Most rules of a large table have a spot where no earlier rule matches, nor any that gives the same. Bitsets find it. */
  private isPlainlyNeeded(rule: number, earlier: Int32Array): boolean {
    const { results, grid, hitPolicy } = this.check.table;
    const own = results.rules[rule];
    if (!this.isFree || !results.firstDecides || !results.outputs.areConstant || own === results.fallback) return false;
    const box = grid.boxOf(rule);
    if (box.some((spans) => spans.length === 0)) return false;
    if (hitPolicy === "FIRST" && this.decidesInCorner(rule, box)) return true;
    this.alike ??= groupBy(results.rules.keys(), (each) => results.rules[each]);
    const avoided = earlier.slice();
    const alike = this.alike.get(own)!;
    spend(alike.length);
    for (const other of alike) if (other !== rule) avoided[other >> 5] |= 1 << other;
    return grid.hasSpotWithout(box, avoided);
  }

  /**
   * Whether a rule is the first to match in the lowest or the highest corner of its box, and the next gives something else.
   * In a row of thresholds, such as `< 10`, `< 20` and `< 30`, each rule decides only there.
   */
  private decidesInCorner(rule: number, box: Box): boolean {
    const { results, grid } = this.check.table;
    return [(spans: Spans) => spans[0], (spans: Spans) => spans.at(-1)! - 1].some((placeIn) => {
      const corner = box.map((spans) => [placeIn(spans), placeIn(spans) + 1]);
      const [first, next] = grid.touching(corner, 0, 2);
      return first === rule && results.rules[next] !== results.rules[rule];
    });
  }

  /** Reports what is wrong with a rule, and says whether that was settled. */
  private judge(rule: number, findsRedundant: boolean): boolean {
    const { table } = this.check;
    const { results, hitPolicy } = table;
    const box = table.grid.boxOf(rule);
    const empty = box.findIndex((spans) => spans.length === 0);
    if (empty >= 0) return this.reportEmptyCell(rule, empty);
    const own = results.rules[rule];
    const isSame = (other: number): boolean => results.rules[other] === own;
    const standsFor = this.standIns(rule);
    const touching = results.firstDecides || standsFor ? table.touching(box) : [rule];
    const place = touching.indexOf(rule);
    const earlier = results.firstDecides ? touching.slice(0, place) : [];
    const rest = touching.filter(
      (other, at) =>
        other !== rule && !(at > place && this.dropped.has(other) && (isSame(other) || !results.firstDecides)),
    );
    const rivals = results.firstDecides ? rest : rest.filter((other) => standsFor?.(other));

    const before = new Set(earlier);
    const needed = !findsRedundant
      ? "no"
      : results.firstDecides
        ? this.exists(box, rivals, (other) =>
            other === undefined ? [] : before.has(other) ? undefined : this.differs(own, results.rules[other]),
          )
        : this.escapes(box, rivals);
    if (needed === "yes") return findsRedundant ? this.noteDefault(rule, touching) : true;

    // Under PRIORITY a rule of the same output hides nothing, as either gives it.
    const hiders = hitPolicy === "PRIORITY" ? earlier.filter((other) => !isSame(other)) : earlier;
    const reached = this.escapes(box, hiders);
    if (reached === "no") return this.reportUnreachable(rule, box, hiders);
    if (!findsRedundant || needed === "unknown") return !findsRedundant && reached === "yes";
    const alike = rivals.filter(
      (other) =>
        !hiders.includes(other) && (!results.firstDecides || this.differs(own, results.rules[other])?.length !== 0),
    );
    const others = this.fewest(box, alike, hiders).map((other) => other + 1);
    const message = `rule ${rule + 1} changes no answer: without it, ${rulesInWords(others)} would give the same`;
    // A rule for a missing input says that the case was thought of.
    const isForNull = table.source.rules[rule].when.some((cell) => cell.trim() === "null");
    return this.report({
      kind: "redundant",
      severity: isForNull ? "note" : "warning",
      message,
      rules: [rule + 1],
      others,
      ...this.example(box, hiders),
    });
  }

  /** Outside FIRST and PRIORITY, which rules make one that gives this needless wherever they match too. */
  private standIns(rule: number): ((other: number) => boolean) | undefined {
    const { results, hitPolicy, source } = this.check.table;
    const own = results.rules[rule];
    // Among results of one rank, the earliest wins.
    if (hitPolicy === "ANY" || (hitPolicy === "PRIORITY" && !results.firstDecides))
      return (other) => results.rules[other] === own && (hitPolicy === "ANY" || other < rule);
    const sign = hitPolicy !== "COLLECT" ? 0 : source.aggregation === "MAX" ? 1 : source.aggregation === "MIN" ? -1 : 0;
    if (sign === 0 || own.kind !== "constant") return undefined;
    return (other) => {
      const term = results.rules[other];
      return term.kind === "constant" && sign * compare(term.value, own.value) >= 0;
    };
  }

  private differs(a: Term, b: Term): Condition[] | undefined {
    if (a === b) return undefined;
    return a.kind === "constant" && b.kind === "constant"
      ? []
      : [[this.check.checking.translation.terms.operation(differing, [a, b]), TRUE]];
  }

  /** A rule that spells out the default is a matter of taste. */
  private noteDefault(rule: number, touching: readonly number[]): true {
    const { table } = this.check;
    const { results } = table;
    if (!table.picksOne || results.fallback !== results.rules[rule]) return true;
    const box = table.grid.boxOf(rule);
    const later = results.firstDecides ? touching.slice(touching.indexOf(rule) + 1) : table.touching(box);
    if (later.some((other) => results.rules[other] !== results.fallback)) return true;
    const message = `rule ${rule + 1} gives what the default output would give`;
    this.drafts.push([{ kind: "redundant", severity: "note", message, rules: [rule + 1], ...this.example(box, []) }]);
    return true;
  }

  private report(draft: Draft, column?: string): true {
    this.dropped.add(draft.rules[0] - 1);
    this.drafts.push([draft, column]);
    return true;
  }

  /** Some of the rules that together cover a box, none of which can be spared. Those `beside` them count too. */
  private fewest(box: Box, rules: readonly number[], beside: readonly number[] = []): number[] {
    const { cells } = this.check.table;
    const alone = rules.find((rule) => box.every((spans, at) => relation(cells[at][rule], spans) === COVERS));
    if (alone !== undefined) return [alone];
    let kept = rules.slice();
    for (const rule of rules.length <= MAX_TRIMMED ? rules.toReversed() : []) {
      const fewer = kept.filter((other) => other !== rule);
      if (this.escapes(box, [...beside, ...fewer]) === "no") kept = fewer;
    }
    return kept;
  }

  /** Inputs in the box that none of the rules matches. */
  private example(box: Box, avoided: readonly number[]): Shown {
    const { check } = this;
    let shown: Shown | undefined;
    let attempts = 0;
    const show = (part: Box): boolean => {
      const sets = check.table.grid.dimensions.map((dimension, at) => dimension.valuesAt(part[at]));
      for (const each of this.calls) {
        if (each.table.subjects.length !== sets.length) continue;
        const found = each.show(
          sets.map((set, at) => [each.table.subjects[at].term, set]),
          () => true,
        );
        if (typeof found === "object") shown = found;
        if (shown) return true;
      }
      return ++attempts >= 20;
    };
    explore(check.table.cells, box, avoided, { first: true, skips: (_, covered) => covered, visit: show });
    return shown ?? {};
  }

  private reportUnreachable(rule: number, box: Box, hiders: readonly number[]): true {
    const rules = [rule + 1];
    if (hiders.length === 0 || this.escapes(box, []) === "no") {
      const message = `rule ${rule + 1} can never match: no input meets all of its conditions`;
      return this.report({ kind: "unreachable", severity: "warning", message, rules });
    }
    const others = this.fewest(box, hiders).map((other) => other + 1);
    const cause =
      this.check.table.hitPolicy === "FIRST" ? ["comes first", "come first"] : ["ranks higher", "rank higher"];
    const message = `rule ${rule + 1} never decides: wherever it matches, ${rulesInWords(others)} ${others.length === 1 ? cause[0] : `${cause[1]} between them`}`;
    return this.report({ kind: "unreachable", severity: "warning", message, rules, others, ...this.example(box, []) });
  }

  private reportEmptyCell(rule: number, dimension: number): true {
    const { table } = this.check;
    const { classes, cells, column, name, term, declared } = table.subjects[dimension];
    const { domain, whole } = table.grid.dimensions[dimension];
    const values = this.check.checking.translation.terms.possible(term).and(declared).and(NOT_NULL);
    const passing = valuesIn(classes, cells[rule]);
    const text = oneLine(table.source.rules[rule].when[column].trim());
    const lead = `rule ${rule + 1} can never match: `;
    const rules = [rule + 1];
    const [tested, given] = [passing.kinds & ~kindBits.null, values.kinds];
    if (tested && given && !(tested & given) && !(tested & (tested - 1)) && !(given & (given - 1))) {
      const message = `${lead}${text} tests a ${nameOfKind(tested)}, but ${name} is a ${nameOfKind(given)}`;
      return this.report({ kind: "type-mismatch", severity: "warning", message, rules }, name);
    }
    const range = testsFor(values, EVERYTHING, whole);
    const cause =
      passing.meets(domain) || passing.isEmpty || values.isEmpty
        ? `no value of ${name} passes ${text}`
        : `it asks for ${text}, but ${name} can only be ${cut(range, SHOWN_CHARACTERS)}`;
    return this.report({ kind: "unreachable", severity: "warning", message: lead + cause, rules }, name);
  }
}
