// Cuts a column's values into classes by its constant tests, and says which classes each cell matches.

import { familyOf } from "../../feel/values/compare.ts";
import { Range } from "../../feel/values/range.ts";
import { FeelDate } from "../../feel/values/temporal.ts";
import type { Value } from "../../feel/values/value.ts";
import type { ConstantCell } from "../../resolve/index.ts";
import { Axis } from "./axis.ts";
import type { Doubles } from "./doubles.ts";

export const NULL_CLASS = 0;
/** The values of every family that no test of the column names. */
export const OTHER_CLASS = 1;

/** Runs of classes, as pairs of a first class and one past the last, in rising order and never touching. */
export type Spans = number[];

export function holdsClass(spans: Spans, valueClass: number): boolean {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle] <= valueClass) low = middle + 1;
    else high = middle;
  }
  return low % 2 === 1;
}

const boundOf = (test: Value): Value => (test instanceof Range ? test.bound : test);

export class Classes {
  declare readonly axes: readonly Axis[];
  declare readonly count: number;
  // The usual values are placed from these, without the step through an axis.
  declare private readonly doubles: Doubles | undefined;
  declare private readonly firstNumber: number;
  declare private readonly strings: Map<Value, number> | undefined;
  declare private readonly firstString: number;
  declare private readonly ofTrue: number;
  declare private readonly ofFalse: number;
  declare private readonly dates: Axis | undefined;

  constructor(cells: readonly ConstantCell[]) {
    const families = new Map<string, { named: Value[]; hasRanges: boolean }>();
    for (const { tests } of cells) {
      for (const test of tests) {
        const bound = boundOf(test);
        if (bound === null) continue;
        const name = familyOf(bound);
        let family = families.get(name);
        if (!family) {
          family = { named: [], hasRanges: false };
          families.set(name, family);
        }
        family.named.push(bound);
        if (!(test instanceof Range) || test.operator === "!=") continue;
        family.hasRanges = true;
        if (test.operator === undefined) family.named.push(test.end!);
      }
    }
    const axes: Axis[] = [];
    for (const [name, { named, hasRanges }] of families)
      axes.push(new Axis(name, named, hasRanges, axes.at(-1)?.end ?? OTHER_CLASS + 1));
    this.axes = axes;
    this.count = axes.at(-1)?.end ?? OTHER_CLASS + 1;
    const [numbers, strings] = [this.axisOf(0), this.axisOf("")];
    this.doubles = numbers?.doubles;
    this.firstNumber = numbers?.first ?? OTHER_CLASS;
    this.strings = strings?.classes;
    this.firstString = strings?.first ?? OTHER_CLASS;
    this.dates = axes.find(({ family }) => family === "date");
    [this.ofTrue, this.ofFalse] = [true, false].map((value) => this.axisOf(value)?.classOf(value) ?? OTHER_CLASS);
  }

  private axisOf(value: Value): Axis | undefined {
    const family = familyOf(value);
    for (const axis of this.axes) if (axis.family === family) return axis;
    return undefined;
  }

  classOf(value: Value): number {
    if (typeof value === "string") return this.ofString(value);
    if (typeof value === "number") return this.ofNumber(value);
    return typeof value === "boolean" ? this.ofBoolean(value) : this.ofOther(value);
  }

  ofString(value: string): number {
    return this.strings !== undefined ? (this.strings.get(value) ?? this.firstString) : this.ofOther(value);
  }

  ofNumber(value: number): number {
    return this.doubles !== undefined ? this.firstNumber + this.doubles.rankOf(value) : this.ofOther(value);
  }

  ofBoolean(value: boolean): number {
    return value ? this.ofTrue : this.ofFalse;
  }

  private ofOther(value: Value): number {
    if (value === null) return NULL_CLASS;
    return (value instanceof FeelDate ? this.dates : this.axisOf(value))?.classOf(value) ?? OTHER_CLASS;
  }

  /** The classes whose values pass the cell. As in FEEL, `not(…)` passes where every test is false, not where one is null. */
  spansOf({ negated, tests }: ConstantCell): Spans {
    if (tests.length === 0) return [0, this.count];
    if (!negated) return tests.length === 1 ? this.passing(tests[0]) : union(tests.map((test) => this.passing(test)));
    return complement(
      union(tests.flatMap((test) => [this.passing(test), complement(this.decided(test), this.count)])),
      this.count,
    );
  }

  private passing(test: Value): Spans {
    if (!(test instanceof Range)) {
      const own = this.classOf(test);
      return [own, own + 1];
    }
    const { start, end, bound } = test;
    if (test.operator === "!=") return this.spansOf({ negated: true, tests: [bound] });
    const axis = this.axisOf(bound)!;
    const from = start === undefined ? axis.first : axis.classOf(start) + (test.startIncluded ? 0 : 1);
    const to = end === undefined ? axis.end : axis.classOf(end) + (test.endIncluded ? 1 : 0);
    return from < to ? [from, to] : [];
  }

  /** The classes for which a test is true or false, and not null. */
  private decided(test: Value): Spans {
    const bound = boundOf(test);
    if (bound === null) return [0, this.count];
    const { first, end } = this.axisOf(bound)!;
    return test instanceof Range && test.operator !== "!=" ? [first, end] : [NULL_CLASS, NULL_CLASS + 1, first, end];
  }
}

function union(all: readonly Spans[]): Spans {
  const runs: [number, number][] = [];
  for (const spans of all)
    for (let index = 0; index < spans.length; index += 2) runs.push([spans[index], spans[index + 1]]);
  const merged: Spans = [];
  for (const [from, to] of runs.sort((a, b) => a[0] - b[0])) {
    if (merged.length > 0 && from <= merged.at(-1)!) merged[merged.length - 1] = Math.max(to, merged.at(-1)!);
    else merged.push(from, to);
  }
  return merged;
}

function complement(spans: Spans, count: number): Spans {
  const edges = [0, ...spans, count];
  return edges.slice(edges[1] === 0 ? 2 : 0, edges.at(-2) === count ? -2 : undefined);
}
