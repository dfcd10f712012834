// Writes constant tests as comparisons. They are made from the classes of the engine's index, and so agree with it.
import { type Classes, NULL_CLASS, OTHER_CLASS, type Spans } from "../engine/index.ts";
import { kindBits, type Value } from "../feel/values/value.ts";
import type { ConstantCell } from "../resolve/index.ts";
import { isWithin } from "./known.ts";
import { errorOf } from "./numbers.ts";
import type { Operand } from "./operand.ts";
import { literal, type Source } from "./source.ts";

/** Past this, comparing a text with each that a column names is slower than looking it up. */
const MAX_COMPARED_TEXTS = 12;

/** The operand's value or, for a formula, its estimate wherever no bound of the classes lies within the error. */
export function standIn(source: Source, operand: Operand, { axes }: Classes): string {
  const { estimate } = operand;
  const doubles = axes.find(({ family }) => family === "number")?.doubles;
  if (!estimate || !doubles || estimate.unit !== undefined) return operand.code();
  const result = source.variable(estimate.value);
  const isClear = `${source.ref(doubles)}.isClear(${estimate.value}, ${errorOf(estimate)})`;
  source.block(`if (!${isClear})`, () => source.line(`${result} = ${operand.code()};`));
  return result;
}

/** Code for the class of a value. */
export function classOf(source: Source, value: string, { known }: Operand, classes: Classes): string {
  const name = source.ref(classes);
  const texts = classes.axes.find(({ family }) => family === "string");
  if (texts?.classes && texts.bounds.length <= MAX_COMPARED_TEXTS / 2) {
    const listed = Array.from(texts.classes, ([text, own]) => `${value} === ${literal(text as string)} ? ${own} : `);
    return `${listed.join("")}${name}.classOf(${value})`;
  }
  const [kind, method] =
    known.kinds & kindBits.string
      ? ["string", "ofString"]
      : known.kinds & kindBits.number
        ? ["number", "ofNumber"]
        : ["boolean", "ofBoolean"];
  return `typeof ${value} === "${kind}" ? ${name}.${method}(${value}) : ${name}.classOf(${value})`;
}

const has = (spans: Spans, valueClass: number): boolean =>
  spans.some((from, at) => at % 2 === 0 && from <= valueClass && valueClass < spans[at + 1]);

/** A condition for each run of classes that lies between `first` and `end`, joined. */
function anyRun(spans: Spans, first: number, end: number, condition: (from: number, to: number) => string[]): string[] {
  return spans.flatMap((start, at) => {
    const [from, to] = [Math.max(start, first), Math.min(spans[at + 1], end)];
    return at % 2 === 0 && from < to ? condition(from, to).join(" && ") : [];
  });
}

/**
 * Gives code that says whether the operand passes a cell. A value that no cell can be compared with goes to the
 * closures, which report it, unless formulas may judge it and it `mayBeOther`.
 */
export function cellTests(
  source: Source,
  operand: Operand,
  classes: Classes,
  mayBeOther: boolean,
): (cell: ConstantCell) => string {
  const { axes, count } = classes;
  const value = axes.length === 0 ? operand.code() : standIn(source, operand, classes);
  const [{ family = "", ordered = false, doubles = undefined, bounds = [], first = 0, end = 0 } = {}] = axes;
  const isPlain = axes.length === 1 && (!mayBeOther || isWithin(operand.known, kindBits[family as "number"]));
  const isNumber =
    isPlain &&
    family === "number" &&
    doubles !== undefined &&
    (operand.known.isDouble || operand.estimate !== undefined || !mayBeOther);
  const isListed = isPlain && !ordered && bounds.length <= MAX_COMPARED_TEXTS;
  let conditions: (spans: Spans) => string[];

  if (isNumber || isListed) {
    const isCertain = isWithin(operand.known, kindBits[family as "number"]) && (operand.known.isDouble || !isNumber);
    if (!isCertain) source.bailIf(`typeof ${value} !== "${family}" && ${value} !== null`);
    const mayBeNull = (operand.known.kinds & kindBits.null) !== 0;
    // NaN fails every comparison, as null must.
    const number = isNumber && mayBeNull ? source.value(`${value} === null ? NaN : ${value}`) : value;
    const bound = (index: number): string => literal(bounds[index] as Exclude<Value, object>);
    const onAxis = (spans: Spans): string[] => {
      if (isNumber)
        return anyRun(spans, first, end, (from, to) => {
          const [low, high] = [from - first, to - first];
          const above = low === 0 ? [] : [`${number} ${low % 2 === 1 ? ">=" : ">"} ${bound((low - 1) >> 1)}`];
          const below = to === end ? [] : [`${number} ${high % 2 === 1 ? "<" : "<="} ${bound((high - 1) >> 1)}`];
          return [...above, ...below, ...(above.length + below.length === 0 ? [`${value} !== null`] : [])];
        });
      const isNegated = has(spans, first);
      const others = [...bounds.keys()].filter((index) => has(spans, first + 1 + index) !== isNegated).map(bound);
      return isNegated
        ? [["null", ...others].map((each) => `${value} !== ${each}`).join(" && ")]
        : others.map((each) => `${value} === ${each}`);
    };
    conditions = (spans) => [...onAxis(spans), ...(mayBeNull && has(spans, NULL_CLASS) ? [`${value} === null`] : [])];
  } else {
    const valueClass = source.value(classOf(source, value, operand, classes));
    if (axes.length > 0 && !mayBeOther) source.bailIf(`${valueClass} === ${OTHER_CLASS}`);
    conditions = (spans) =>
      anyRun(spans, 0, count, (from, to) =>
        to === from + 1 ? [`${valueClass} === ${from}`] : [`${valueClass} >= ${from}`, `${valueClass} < ${to}`],
      );
  }
  return (cell) =>
    cell.tests.length === 0 ? "true" : `(${conditions(classes.spansOf(cell)).join(" || ") || "false"})`;
}
