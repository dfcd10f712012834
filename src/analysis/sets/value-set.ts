// Sets of FEEL values: intervals within each family that has an order, and all or nothing of the others.

import { spend } from "../../feel/limits.ts";
import { compare, familyOf } from "../../feel/values/compare.ts";
import { toLiteral } from "../../feel/values/print.ts";
import { Range } from "../../feel/values/range.ts";
import { ANY_KIND, type Kind, kindBit, kindBits, type Value } from "../../feel/values/value.ts";

/**
 * Stands in for a value where a computation has failed, or where an input is absent. It is known by its identity, and
 * no test, type or complement holds it.
 */
export const FAILED: Value = Range.of("=", "failed");

/** A place just before or just after a value. */
export interface Cut {
  value: Value;
  after: boolean;
}

/** The values of one family. Membership is `start` below the first cut, and flips at each. */
export interface Line {
  start: boolean;
  cuts: readonly Cut[];
}

/** An absent end is open to infinity. */
export interface Interval {
  from?: Cut;
  to?: Cut;
}

const FULL: Line = { start: true, cuts: [] };
const BLANK: Line = { start: false, cuts: [] };

/** The families with one member. */
export const singles: ReadonlyMap<string, Value> = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

/** Times in a zone whose offset varies form a family for each zone. This stands for those that a set does not name. */
export const ANY_ZONE = "time in *";
const isInZone = (family: string): boolean => family.startsWith("time in ") && family !== ANY_ZONE;

export const familyKey = (value: Value): string =>
  value === null || typeof value === "boolean" ? String(value) : familyOf(value);

export const hasOrder = (value: Value): boolean => kindBit(value) > kindBits.boolean && kindBit(value) < kindBits.list;

export function familiesOf(kinds: number): string[] {
  return (Object.keys(kindBits) as Kind[]).flatMap((kind) => {
    if (!(kinds & kindBits[kind])) return [];
    if (kind === "boolean") return ["true", "false"];
    if (kind === "time") return [kind, "time with a zone", ANY_ZONE];
    return kind === "date and time" ? [kind, `${kind} with a zone`] : [kind];
  });
}

export function kindOfFamily(family: string): number {
  if (family === "true" || family === "false") return kindBits.boolean;
  return kindBits[family.replace(/ with a zone$| in .*/, "") as Kind];
}

const order = (a: Cut, b: Cut): number => compare(a.value, b.value) || +a.after - +b.after;

/** Whether the result holds a value, by whether each of two sets does. */
type Keep = (inA: boolean, inB: boolean) => boolean;

function mergeLines(a: Line, b: Line, keep: Keep): Line {
  let [inA, inB] = [a.start, b.start];
  const start = keep(inA, inB);
  if (b.cuts.length === 0 && !keep(false, inB) && keep(true, inB)) return a;
  if (a.cuts.length === 0 && !keep(inA, false) && keep(inA, true)) return b;
  if (a.cuts.length > 8 * b.cuts.length) return mergeFew(a, b, keep);
  if (b.cuts.length > 8 * a.cuts.length) return mergeFew(b, a, (inB, inA) => keep(inA, inB));
  spend(10 * (a.cuts.length + b.cuts.length));
  const cuts: Cut[] = [];
  let inside = start;
  for (let i = 0, j = 0; i < a.cuts.length || j < b.cuts.length; ) {
    const side = i === a.cuts.length ? 1 : j === b.cuts.length ? -1 : order(a.cuts[i], b.cuts[j]);
    const cut = side <= 0 ? a.cuts[i] : b.cuts[j];
    if (side <= 0) [inA, i] = [!inA, i + 1];
    if (side >= 0) [inB, j] = [!inB, j + 1];
    if (keep(inA, inB) === inside) continue;
    inside = !inside;
    cuts.push(cut);
  }
  return { start, cuts };
}

/** How many of the cuts lie before a place. */
function countBefore(cuts: readonly Cut[], place: Cut): number {
  let low = 0;
  for (let high = cuts.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (order(cuts[middle], place) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Between two cuts of the short line, those of the long one are all kept or all passed over, with no comparison. */
function mergeFew(long: Line, short: Line, keep: Keep): Line {
  const start = keep(long.start, short.start);
  const cuts: Cut[] = [];
  let [inShort, at] = [short.start, 0];
  const inLong = (): boolean => long.start !== (at % 2 === 1);
  for (const cut of [...short.cuts, undefined]) {
    const until = cut ? countBefore(long.cuts, cut) : long.cuts.length;
    if (keep(true, inShort) !== keep(false, inShort)) while (at < until) cuts.push(long.cuts[at++]);
    at = until;
    if (!cut) break;
    const before = keep(inLong(), inShort);
    if (at < long.cuts.length && order(long.cuts[at], cut) === 0) at++;
    inShort = !inShort;
    if (keep(inLong(), inShort) !== before) cuts.push(cut);
  }
  spend(60 * short.cuts.length + 4 * cuts.length);
  return { start, cuts };
}

const both = (a: boolean, b: boolean): boolean => a && b;
const either = (a: boolean, b: boolean): boolean => a || b;
const onlyFirst = (a: boolean, b: boolean): boolean => a && !b;

export class ValueSet {
  /** The families that differ from `rest`. */
  readonly lines: ReadonlyMap<string, Line>;
  /** Whether it holds the families that `lines` does not name. */
  readonly rest: boolean;
  /** Whether it holds `FAILED`. */
  readonly mayFail: boolean;
  private text: string | undefined;
  private notNull: ValueSet | undefined;

  constructor(lines: ReadonlyMap<string, Line>, rest = false, mayFail = false) {
    this.lines = lines;
    this.rest = rest;
    this.mayFail = mayFail;
  }

  static ofFamilies(families: readonly string[]): ValueSet {
    return new ValueSet(new Map(families.map((family) => [family, FULL])));
  }

  static ofKinds(kinds: number): ValueSet {
    return kinds === ANY_KIND ? EVERYTHING : ValueSet.ofFamilies(familiesOf(kinds));
  }

  /** A list or a context stands for its whole family. */
  static of(values: readonly Value[]): ValueSet {
    spend(40 * values.length);
    const lines = new Map<string, Line>();
    const points = new Map<string, Value[]>();
    for (const value of values) {
      if (value === FAILED) continue;
      const family = familyKey(value);
      if (!hasOrder(value)) lines.set(family, FULL);
      else if (points.has(family)) points.get(family)!.push(value);
      else points.set(family, [value]);
    }
    for (const [family, members] of points) {
      const cuts: Cut[] = [];
      for (const value of members.sort(compare))
        if (cuts.length === 0 || compare(cuts.at(-1)!.value, value) !== 0)
          cuts.push({ value, after: false }, { value, after: true });
      lines.set(family, { start: false, cuts });
    }
    return new ValueSet(lines, false, values.includes(FAILED));
  }

  static ofInterval(family: string, { from, to }: Interval): ValueSet {
    if (from && to && order(from, to) >= 0) return NOTHING;
    return new ValueSet(new Map([[family, { start: !from, cuts: [from, to].filter((cut) => cut !== undefined) }]]));
  }

  /** By halves, since adding one set after another would take quadratic time. */
  static union(sets: readonly ValueSet[]): ValueSet {
    if (sets.length <= 1) return sets[0] ?? NOTHING;
    const half = sets.length >> 1;
    return ValueSet.union(sets.slice(0, half)).or(ValueSet.union(sets.slice(half)));
  }

  line(family: string): Line {
    return this.lines.get(family) ?? (isInZone(family) ? this.line(ANY_ZONE) : this.rest ? FULL : BLANK);
  }

  has(value: Value): boolean {
    if (value === FAILED) return this.mayFail;
    const { start, cuts } = this.line(familyKey(value));
    return start !== (countBefore(cuts, { value, after: true }) % 2 === 1);
  }

  hasAnyOf(family: string): boolean {
    const { start, cuts } = this.line(family);
    return start || cuts.length > 0;
  }

  private combine(other: ValueSet, keep: Keep): ValueSet {
    spend(60);
    const rest = keep(this.rest, other.rest);
    const lines = new Map<string, Line>();
    const add = (family: string): void => {
      const line = mergeLines(this.line(family), other.line(family), keep);
      const unnamed = isInZone(family) ? keep(this.line(ANY_ZONE).start, other.line(ANY_ZONE).start) : rest;
      if (line.cuts.length > 0 || line.start !== unnamed) lines.set(family, line);
    };
    for (const family of this.lines.keys()) add(family);
    for (const family of other.lines.keys()) if (!this.lines.has(family)) add(family);
    return new ValueSet(lines, rest, keep(this.mayFail, other.mayFail));
  }

  get orFailure(): ValueSet {
    return this.mayFail ? this : this === EVERYTHING ? ANY_OUTCOME : new ValueSet(this.lines, this.rest, true);
  }

  get withoutFailure(): ValueSet {
    return !this.mayFail ? this : this === ANY_OUTCOME ? EVERYTHING : new ValueSet(this.lines, this.rest);
  }

  /** Without null, and without failure. */
  get withoutNull(): ValueSet {
    this.notNull ??= this.and(NOT_NULL);
    return this.notNull;
  }

  and(other: ValueSet): ValueSet {
    if (other === ANY_OUTCOME || this === ANY_OUTCOME) return this === ANY_OUTCOME ? other : this;
    if (other === EVERYTHING || this === EVERYTHING) return (this === EVERYTHING ? other : this).withoutFailure;
    return this.combine(other, both);
  }

  or(other: ValueSet): ValueSet {
    return this.combine(other, either);
  }

  minus(other: ValueSet): ValueSet {
    return this.combine(other, onlyFirst);
  }

  not(): ValueSet {
    return EVERYTHING.minus(this);
  }

  /** An interval counts even where it holds no value, as between two days in a row. `isInhabited` knows better. */
  get isEmpty(): boolean {
    return !this.rest && this.lines.size === 0 && !this.mayFail;
  }

  meets(other: ValueSet): boolean {
    return !this.and(other).isEmpty;
  }

  isWithin(other: ValueSet): boolean {
    if (other === EVERYTHING) return !this.mayFail;
    return this === other || other === ANY_OUTCOME || this.minus(other).isEmpty;
  }

  get kinds(): number {
    return this.rest ? ANY_KIND : [...this.lines.keys()].reduce((kinds, family) => kinds | kindOfFamily(family), 0);
  }

  intervals(family: string): Interval[] {
    const { start, cuts } = this.line(family);
    const intervals: Interval[] = [];
    for (let at = start ? -1 : 0; at < cuts.length; at += 2) intervals.push({ from: cuts[at], to: cuts[at + 1] });
    return intervals;
  }

  /** Its members, where they are few. Times are left out, since two that are equal may still differ in their zone. */
  points(most = Number.POSITIVE_INFINITY): Value[] | undefined {
    if (this.rest) return undefined;
    const points: Value[] = [];
    for (const [family, { start, cuts }] of this.lines) {
      if (singles.has(family)) points.push(singles.get(family)!);
      else if (start || cuts.length > 2 * most || kindOfFamily(family) & TIME_KINDS) return undefined;
      for (let at = 0; at < cuts.length; at += 2) {
        if (!isPoint({ from: cuts[at], to: cuts[at + 1] })) return undefined;
        points.push(cuts[at].value);
      }
    }
    if (this.mayFail) points.push(FAILED);
    return points.length <= most ? points : undefined;
  }

  /** Text that equal sets share. */
  get key(): string {
    this.text ??= `${+this.rest}${+this.mayFail}${[...this.lines]
      .map(([family, { start, cuts }]) => [family, start, ...cuts.map((cut) => +cut.after + toLiteral(cut.value))])
      .sort()
      .join(";")}`;
    return this.text;
  }
}

export const isPoint = ({ from, to }: Interval): boolean => !!from && !!to && compare(from.value, to.value) === 0;

export const EVERYTHING: ValueSet = new ValueSet(new Map(), true);
export const ANY_OUTCOME: ValueSet = new ValueSet(new Map(), true, true);
export const FAILURE: ValueSet = new ValueSet(new Map(), false, true);
export const NOTHING: ValueSet = new ValueSet(new Map());
export const [TRUE, FALSE, NULL] = ["true", "false", "null"].map((family) => ValueSet.ofFamilies([family]));
export const NOT_NULL: ValueSet = new ValueSet(new Map([["null", BLANK]]), true);

export const TIME_KINDS = kindBits.time | kindBits["date and time"];
export const orNull = (kinds: number): ValueSet => ValueSet.ofKinds(kinds | kindBits.null);
export const nameOfKind = (kind: number): string => Object.entries(kindBits).find(([, bit]) => bit === kind)![0];
