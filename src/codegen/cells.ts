// Writes constant tests as comparisons. They are made from the classes of the engine's index, and so agree with it.
import {
  type Axis,
  type Classes,
  type Doubles,
  holdsClass,
  NULL_CLASS,
  OTHER_CLASS,
  type Spans,
} from "../engine/index.ts";
import { Decimal } from "../feel/values/number.ts";
import { kindBits, type Value } from "../feel/values/value.ts";
import type { ConstantCell } from "../resolve/index.ts";
import { isWithin } from "./known.ts";
import { errorOf } from "./numbers.ts";
import type { Operand } from "./operand.ts";
import { nearby } from "./runtime.ts";
import { literal, type Source } from "./source.ts";

/** Past this, comparing a text with each that a column names is slower than looking it up. */
export const MAX_COMPARED_TEXTS = 12;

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

/** A condition for each run of classes that lies between `first` and `end`, joined. */
function anyRun(spans: Spans, first: number, end: number, condition: (from: number, to: number) => string[]): string[] {
  return spans.flatMap((start, at) => {
    const [from, to] = [Math.max(start, first), Math.min(spans[at + 1], end)];
    return at % 2 === 0 && from < to ? condition(from, to).join(" && ") : [];
  });
}

/** A double that every cell judges as it does the value, and NaN, which fails every comparison, for what is no number. */
function asDouble(source: Source, value: string, { known }: Operand, doubles: Doubles): string {
  if (known.kinds === kindBits.number && known.isDouble) return value;
  if (known.isDouble) return source.shared(`typeof ${value} === "number" ? ${value} : NaN`);
  return source.defined(
    `typeof ${value} === "number" ? ${value} : ${source.ref(nearby)}(${source.ref(doubles)}, ${value})`,
  );
}

/** Conditions, any of which means that the value lies on a column's only axis and within the spans. */
function onAxis(source: Source, value: string, operand: Operand, axis: Axis): ((spans: Spans) => string[]) | undefined {
  const { family, ordered, doubles, bounds, first, end } = axis;
  const bound = (index: number): string => literal(bounds[index] as Exclude<Value, object>);
  if (family === "number" && doubles) {
    const number = asDouble(source, value, operand, doubles);
    return (spans) =>
      anyRun(spans, first, end, (from, to) => {
        const [low, high] = [from - first, to - first];
        const above = low === 0 ? [] : [`${number} ${low % 2 === 1 ? ">=" : ">"} ${bound((low - 1) >> 1)}`];
        const below = to === end ? [] : [`${number} ${high % 2 === 1 ? "<" : "<="} ${bound((high - 1) >> 1)}`];
        return above.length + below.length === 0 ? [`${number} === ${number}`] : [...above, ...below];
      });
  }
  if (ordered || bounds.length > MAX_COMPARED_TEXTS) return undefined;
  return (spans) => {
    const isNegated = holdsClass(spans, first);
    const others = [...bounds.keys()].filter((index) => holdsClass(spans, first + 1 + index) !== isNegated).map(bound);
    if (!isNegated) return others.map((each) => `${value} === ${each}`);
    return [[`typeof ${value} === "${family}"`, ...others.map((each) => `${value} !== ${each}`)].join(" && ")];
  };
}

/**
 * Gives code that says whether the operand passes a cell. A value that no cell can be compared with goes to the
 * closures, which report it, unless it `mayBeOther`.
 */
export function cellTests(
  source: Source,
  operand: Operand,
  classes: Classes,
  mayBeOther: boolean,
): (cell: ConstantCell) => string {
  const { axes, count } = classes;
  const { known } = operand;
  const value = standIn(source, operand, classes);
  const within = axes.length === 1 ? onAxis(source, value, operand, axes[0]) : undefined;
  let conditions: (spans: Spans) => string[];
  if (within) {
    const { family } = axes[0];
    const isDecimal = family === "number" ? ` && !(${value} instanceof ${source.ref(Decimal)})` : "";
    const isOther = `typeof ${value} !== "${family}" && ${value} !== null${isDecimal}`;
    const isCertain = isWithin(known, kindBits[family as "number"]);
    if (!isCertain && !mayBeOther) source.bailIf(isOther);
    conditions = (spans) => [
      ...within(spans),
      ...(known.kinds & kindBits.null && holdsClass(spans, NULL_CLASS) ? [`${value} === null`] : []),
      ...(!isCertain && mayBeOther && holdsClass(spans, OTHER_CLASS) ? [isOther] : []),
    ];
  } else {
    const valueClass = source.value(
      axes.length === 0
        ? `${value} === null ? ${NULL_CLASS} : ${OTHER_CLASS}`
        : classOf(source, value, operand, classes),
    );
    if (axes.length > 0 && !mayBeOther) source.bailIf(`${valueClass} === ${OTHER_CLASS}`);
    conditions = (spans) =>
      anyRun(spans, 0, count, (from, to) =>
        to === from + 1 ? [`${valueClass} === ${from}`] : [`${valueClass} >= ${from}`, `${valueClass} < ${to}`],
      );
  }
  return (cell) =>
    cell.tests.length === 0 ? "true" : `(${conditions(classes.spansOf(cell)).join(" || ") || "false"})`;
}
