// Translates between sets of values and the classes that the engine cuts a column into.

import type { Axis } from "../../engine/index.ts";
import { Classes, NULL_CLASS, OTHER_CLASS, type Spans } from "../../engine/index.ts";
import { Range } from "../../feel/values/range.ts";
import type { FeelType } from "../../feel/values/type.ts";
import { kindBits, type Value } from "../../feel/values/value.ts";
import type { ConstantCell } from "../../resolve/index.ts";
import { usualOf } from "./samples.ts";
import { includes, intersect, joined, runsOf, without } from "./spans.ts";
import { type Cut, familiesOf, hasOrder, isPoint, NULL, singles, ValueSet } from "./value-set.ts";

export const familiesOfAxis = ({ family }: Axis): string[] => (family === "boolean" ? ["true", "false"] : [family]);

/** The values of the families that no test names. */
const unnamed = ({ axes }: Classes): ValueSet => ValueSet.ofFamilies(["null", ...axes.flatMap(familiesOfAxis)]).not();

function valuesOnAxis(axis: Axis, spans: Spans): ValueSet {
  const { family, first, end, bounds } = axis;
  if (family === "boolean") return ValueSet.of([true, false].filter((value) => includes(spans, axis.classOf(value))));
  if (!axis.ordered) {
    const named = (runs: Spans): ValueSet =>
      ValueSet.of(runsOf(runs).flatMap(([from, to]) => bounds.slice(from - first - 1, to - first - 1)));
    return spans[0] === first ? ValueSet.ofFamilies([family]).minus(named(without([first, end], spans))) : named(spans);
  }
  const cutAt = (edge: number): Cut => ({ value: bounds[(edge - first - 1) >> 1], after: (edge - first) % 2 === 0 });
  const cuts = spans.filter((edge) => edge > first && edge < end).map(cutAt);
  return new ValueSet(new Map([[family, { start: spans[0] === first, cuts }]]));
}

/** The values in some classes. */
export function valuesIn(classes: Classes, spans: Spans): ValueSet {
  const parts: ValueSet[] = [];
  for (const axis of classes.axes) {
    const own = intersect(spans, [axis.first, axis.end]);
    if (own.length > 0) parts.push(valuesOnAxis(axis, own));
  }
  if (spans[0] === NULL_CLASS) parts.push(NULL);
  if (includes(spans, OTHER_CLASS)) parts.push(unnamed(classes));
  return ValueSet.union(parts);
}

function runsOnAxis(axis: Axis, set: ValueSet): [number, number][] {
  const { family, first, end, bounds } = axis;
  const classesOf = (values: readonly Value[]): [number, number][] =>
    values.map((value) => [axis.classOf(value), axis.classOf(value) + 1]);
  if (family === "boolean") return classesOf([true, false].filter((value) => set.has(value)));
  const intervals = set.intervals(family);
  if (!axis.ordered) {
    if (intervals.every(isPoint)) return classesOf(intervals.map(({ from }) => from!.value));
    if (set.line(family).cuts.length === 0) return [[first, end]];
    return [[first, first + 1], ...classesOf(bounds.filter((value) => set.has(value)))];
  }
  const edgeAt = ({ value, after }: Cut, isEnd: boolean): number => {
    const own = axis.classOf(value);
    return own + Number((own - first) % 2 === 1 ? after : isEnd);
  };
  return intervals.map(({ from, to }) => [from ? edgeAt(from, false) : first, to ? edgeAt(to, true) : end]);
}

/** The classes that hold a value of the set. */
export function classesMeeting(classes: Classes, set: ValueSet): Spans {
  const runs = classes.axes.flatMap((axis) => runsOnAxis(axis, set));
  const named = classes.axes.flatMap(familiesOfAxis);
  if (set.has(null)) runs.push([NULL_CLASS, NULL_CLASS + 1]);
  if (set.rest || [...set.lines.keys()].some((family) => family !== "null" && !named.includes(family)))
    runs.push([OTHER_CLASS, OTHER_CLASS + 1]);
  return joined(runs);
}

/** Classes that none of the sets cuts through. */
export function classesFor(sets: Iterable<ValueSet>): Classes {
  const tests: Value[] = [];
  for (const { lines } of sets) {
    for (const [family, { cuts }] of lines) {
      const usual = usualOf(family) ?? null;
      if (singles.has(family)) tests.push(usual);
      else if (cuts.length === 0 && hasOrder(usual)) tests.push(Range.of("<", usual));
      for (const { value } of cuts) tests.push(Range.of("<", value));
    }
  }
  return new Classes([{ negated: false, tests }]);
}

/** The values that pass constant tests, as the engine's index has it. */
export function passing(cell: ConstantCell): ValueSet {
  const classes = new Classes([cell]);
  return valuesIn(classes, classes.spansOf(cell));
}

const setsOfTypes = new WeakMap<FeelType, ValueSet>();

/** Whether `valuesOfType` holds just the values that conform. */
export function isPlainType({ item, fields, signature, constraints, kinds }: FeelType): boolean {
  return !item && !fields && !signature && constraints.every(({ values }) => values && kinds !== kindBits.list);
}

/** The values that may conform to a type, null among them. */
export function valuesOfType(type: FeelType): ValueSet {
  let set = setsOfTypes.get(type);
  if (set) return set;
  set = ValueSet.ofKinds(type.kinds);
  for (const { values, negated } of type.kinds === kindBits.list ? [] : type.constraints)
    if (values) set = set.and(passing({ negated, tests: values }));
  if (!set.has(null)) set = set.or(ValueSet.ofFamilies(familiesOf(kindBits.null)));
  setsOfTypes.set(type, set);
  return set;
}

/** As `valuesOfType`, and the lists that may pass too, since allowed values on a list are those of its items. */
export const admittedBy = (type: FeelType): ValueSet =>
  type.kinds & kindBits.list ? valuesOfType(type).or(ValueSet.ofKinds(kindBits.list)) : valuesOfType(type);
