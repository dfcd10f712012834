// Writes the functions that reduce a list to one value, as loops. A list that is made for them alone is never built.
// For an empty list all but `count` bring a diagnostic, and so go to the closures.
import { extreme } from "../feel/builtins/aggregates.ts";
import { add } from "../feel/values/number.ts";
import { kindBits } from "../feel/values/value.ts";
import { NOTHING, WHOLE } from "./known.ts";
import type { Stream } from "./loops.ts";
import { ARITHMETIC_STEPS, arithmetic, estimateOf, MAX_UNIT } from "./numbers.ts";
import { asNumber, named, type Operand } from "./operand.ts";
import { applied, settled } from "./runtime.ts";
import { literal, type Source } from "./source.ts";

function count(source: Source, items: Stream): Operand {
  const total = source.variable("0");
  items.each(() => source.line(`${total}++;`));
  return named(total, WHOLE);
}

/**
 * The estimates are added for as long as their sum can be rounded to the exact one, as a formula's can. From the first
 * item that allows no more of that, the engine's own arithmetic goes on.
 */
function sumAndCount(source: Source, items: Stream): [Operand, Operand] {
  const [total, size, turns] = [source.variable("0"), source.variable("0"), source.variable("0")];
  const [unit, exact] = [source.variable("1"), source.variable()];
  const soFar = `Math.round(${total} * ${unit}) / ${unit} + 0`;
  let knownUnit: number | undefined;
  items.each((item) => {
    const { value, magnitude, roundings, unit: own = "NaN" } = estimateOf(source, item);
    const finer = source.value(`Math.max(${unit}, ${own})`);
    const isExact = `(${size} += ${magnitude}) * ${finer} * (++${turns} + ${roundings + 1}) < 1e15 && ${finer} <= ${MAX_UNIT}`;
    source.line(`if (${isExact} && ${exact} === null) { ${total} += ${value}; ${unit} = ${finer}; }`);
    source.block("else", () => {
      const next = asNumber(source, item);
      const sum = `${source.ref(applied)}(${source.ref(add)}, ${exact} ?? ${soFar}, ${next})`;
      source.line(`${exact} = ${source.defined(`${turns} === 1 ? ${next} : ${sum}`)};`);
    });
    source.steps += ARITHMETIC_STEPS;
    knownUnit = item.known.unit;
  });
  source.bailIf(`${turns} === 0`);
  const result = source.value(`${exact} ?? ${soFar}`);
  return [named(result, { kinds: kindBits.number, isDouble: false, unit: knownUnit }), named(turns, WHOLE)];
}

function best(source: Source, items: Stream, name: "min" | "max"): Operand {
  const sign = name === "max" ? 1 : -1;
  const found = source.variable();
  let known = NOTHING;
  items.each((item) => {
    const next = item.code();
    const pair = `[${found} ?? ${next}, ${next}]`;
    const general = `${source.ref(settled)}(${source.call(extreme, literal(name), pair, `${sign}`)})`;
    const areDoubles = `typeof ${next} === "number" && typeof (${found} ??= ${next}) === "number"`;
    const better = source.defined(`${areDoubles} ? Math.${name}(${found}, ${next}) : ${general}`);
    source.line(`${found} = ${better};`);
    known = item.known;
  });
  source.bailIf(`${found} === null`);
  return named(found, known);
}

export const aggregates = new Map<string, (source: Source, items: Stream) => Operand>([
  ["count", count],
  ["sum", (source, items) => sumAndCount(source, items)[0]],
  ["mean", (source, items) => arithmetic(source, "/", ...sumAndCount(source, items))],
  ["min", (source, items) => best(source, items, "min")],
  ["max", (source, items) => best(source, items, "max")],
]);
