// Exact arithmetic at the speed of doubles.
//
// A formula is computed in doubles, beside a bound on its error. That settles most roundings and comparisons at once.
// Sums and products of decimals are also whole multiples of a known power of ten, so rounding to that unit gives
// their exact value. Only what neither settles is computed again by the engine's own arithmetic.

import * as doubleDouble from "../feel/values/double-double.ts";
import type { Operation } from "../feel/values/estimate.ts";
import type { Fault } from "../feel/values/fault.ts";
import * as numbers from "../feel/values/number.ts";
import { type FeelNumber, POWERS, type Rounding, unitOf } from "../feel/values/number.ts";
import type { Comparison } from "../feel/values/range.ts";
import { kindBits } from "../feel/values/value.ts";
import { BOOLEAN, type Known } from "./known.ts";
import { areOfKind, asNumber, type Estimate, lazy, markerOf, named, type Operand } from "./operand.ts";
import { applied, isNearDouble } from "./runtime.ts";
import { literal, type Source } from "./source.ts";

/** Twice the share by which one operation on doubles may be off, so that the bound's own rounding is covered too. */
const EPSILON = 2 ** -52;
/** Added to each magnitude, to cover what a double loses as it underflows. */
const TINY = 1e-100;
/** So many doubles, multiplied, cannot leave the range of FEEL's numbers. */
export const MAX_LEAVES = 16;
/** Beyond this ratio of a magnitude to its value, too many digits may have cancelled for the bounds to hold. */
const MAX_CANCELLATION = 1e9;
const MAX_ROUNDINGS = 10_000;
/** A Decimal is read to fifteen digits. */
const DECIMAL_ROUNDINGS = 64;
export const MAX_UNIT = 1e22;
/** What the closures spend at most on an operation, and on a power or a logarithm. */
export const ARITHMETIC_STEPS = 500;
const SERIES_STEPS = 21_000;

export type Operator = Operation | "min" | "max" | "abs" | "negate";
type Exact = (a: FeelNumber, b: FeelNumber) => FeelNumber | Fault;

const exactly: Record<Operator, Exact> = {
  "+": numbers.add,
  "-": numbers.subtract,
  "*": numbers.multiply,
  "/": numbers.divide,
  "**": numbers.power,
  sqrt: (a) => numbers.transcendental("sqrt", a),
  ln: (a) => numbers.transcendental("ln", a),
  exp: (a) => numbers.transcendental("exp", a),
  min: (a, b) => (numbers.compareNumbers(b, a) < 0 ? b : a),
  max: (a, b) => (numbers.compareNumbers(b, a) > 0 ? b : a),
  abs: (a) => (numbers.compareNumbers(a, 0) < 0 ? numbers.negate(a) : a),
  negate: numbers.negate,
};

type Precise = (a: doubleDouble.DoubleDouble, b: doubleDouble.DoubleDouble) => doubleDouble.DoubleDouble;

const precisely: Partial<Record<Operator, Precise>> = {
  "+": doubleDouble.add,
  "-": doubleDouble.subtract,
  "*": doubleDouble.multiply,
  "/": doubleDouble.divide,
  "**": doubleDouble.power,
  min: (a, b) => doubleDouble.extreme(a, b, -1),
  max: (a, b) => doubleDouble.extreme(a, b, 1),
  abs: (a) => doubleDouble.extreme(a, doubleDouble.negate(a), 1),
  negate: doubleDouble.negate,
};

export const errorOf = ({ magnitude, roundings }: Estimate): string => `${magnitude} * ${(roundings + 1) * EPSILON}`;

export function leaf(source: Source, operand: Operand): Estimate {
  const { known, constant } = operand;
  const exact = asNumber(source, operand);
  if (typeof constant === "number")
    return {
      value: exact,
      magnitude: literal(Math.abs(constant) + TINY),
      roundings: 1,
      leaves: 1,
      unit: known.unit,
      exact,
      precise: source.ref(doubleDouble.ofDecimal(constant, unitOf(constant))),
    };
  return source.once(`estimate ${exact}`, () => {
    const value = known.isDouble
      ? exact
      : source.value(`typeof ${exact} === "number" ? ${exact} : ${source.ref(numbers.roughly)}(${exact})`);
    if (!known.isDouble) source.bailIf(`${value} - ${value} !== 0`);
    const found = `(${value} | 0) === ${exact} ? 1 : ${source.ref(unitOf)}(${exact})`;
    return {
      value,
      magnitude: source.value(`Math.abs(${value}) + ${TINY}`),
      roundings: known.isDouble ? 1 : DECIMAL_ROUNDINGS,
      leaves: 1,
      unit: known.unit ?? `(${found})`,
      exact,
      precise: `${source.ref(doubleDouble.ofDecimal)}(${value}, ${found})`,
    };
  });
}

export function estimateOf(source: Source, operand: Operand, room = MAX_LEAVES): Estimate {
  const { estimate, known } = operand;
  if (estimate && known.kinds & kindBits.null) source.bailIf(`${markerOf(operand)} === null`);
  return estimate && estimate.leaves <= room && estimate.roundings < MAX_ROUNDINGS ? estimate : leaf(source, operand);
}

function unitFrom(a: Estimate["unit"], b: Estimate["unit"], how: "*" | "max"): Estimate["unit"] {
  if (a === undefined || b === undefined) return undefined;
  if (typeof a === "number" && typeof b === "number") return how === "*" ? a * b : Math.max(a, b);
  return a === 1 ? b : b === 1 ? a : how === "*" ? `(${a} * ${b})` : `Math.max(${a}, ${b})`;
}

/** The unit that dividing by a constant adds, where its reciprocal is a short decimal, as for 100 or 8. */
function unitOfReciprocal({ constant }: Operand): number | undefined {
  const reciprocal = typeof constant === "number" ? numbers.divide(1, constant) : undefined;
  return (typeof reciprocal === "number" && unitOf(reciprocal)) || undefined;
}

/** An operation on one or two operands that must be numbers. */
export function arithmetic(source: Source, operator: Operator, left: Operand, right = left): Operand {
  const b = estimateOf(source, right, MAX_LEAVES - 1);
  const a = right === left && b.leaves * 2 <= MAX_LEAVES ? b : estimateOf(source, left, MAX_LEAVES - b.leaves);
  const [x, y, mx, my] = [a.value, b.value, a.magnitude, b.magnitude];
  const value = source.value(
    {
      "+": `${x} + ${y}`,
      "-": `${x} - ${y}`,
      "*": `${x} * ${y}`,
      "/": `${x} / ${y}`,
      "**": `Math.pow(${x}, ${y})`,
      sqrt: `Math.sqrt(${x})`,
      ln: `Math.log(${x})`,
      exp: `Math.exp(${x})`,
      min: `Math.min(${x}, ${y})`,
      max: `Math.max(${x}, ${y})`,
      abs: `Math.abs(${x})`,
      negate: `0 - ${x}`,
    }[operator],
  );
  /** A bound that holds only while `ratio` is positive and small. Otherwise it is NaN, which settles nothing. */
  function bounded(ratio: string, magnitude: (ratio: string) => string): Pick<Estimate, "magnitude" | "roundings"> {
    const name = source.value(ratio);
    return {
      magnitude: source.value(`${name} > 0 && ${name} < ${MAX_CANCELLATION} ? ${magnitude(name)} + ${TINY} : NaN`),
      roundings: 2 * (a.roundings + b.roundings) + 4,
    };
  }
  function bound(): Pick<Estimate, "magnitude" | "roundings"> & Partial<Estimate> {
    switch (operator) {
      case "+":
      case "-":
      case "min":
      case "max":
        return {
          magnitude: source.value(`${mx} + ${my}`),
          roundings: Math.max(a.roundings, b.roundings) + 1,
          unit: unitFrom(a.unit, b.unit, "max"),
        };
      case "abs":
      case "negate":
        return { magnitude: mx, roundings: a.roundings, unit: a.unit };
      case "*":
        return {
          magnitude: source.value(`${mx} * ${my} + ${TINY}`),
          roundings: a.roundings + b.roundings + 1,
          unit: unitFrom(a.unit, b.unit, "*"),
        };
      case "/":
        return {
          ...bounded(`${my} / Math.abs(${y})`, (ratio) => `${mx} * ${ratio} / Math.abs(${y})`),
          unit: unitFrom(a.unit, unitOfReciprocal(right), "*"),
        };
      // The logarithm of x is smaller in size than x + 1 / x.
      case "**":
        return bounded(`(1 + ${my}) * (${mx} / ${x} + ${x} + 1 / ${x})`, (ratio) => `${value} * ${ratio}`);
      case "sqrt":
        return bounded(`${mx} / ${x}`, (ratio) => `${value} * ${ratio}`);
      case "ln":
        return bounded(`${mx} / ${x}`, (ratio) => `Math.abs(${value}) + ${ratio}`);
      case "exp":
        return bounded(`1 + ${mx}`, (ratio) => `${value} * ${ratio}`);
    }
  }
  const isBinary = ["+", "-", "*", "/", "**", "min", "max"].includes(operator);
  const computed = `${source.ref(applied)}(${source.ref(exactly[operator])}, ${a.exact}, ${isBinary ? b.exact : 0})`;
  // Several results may rest on this one, which is then computed only once.
  const exact = `(${source.variable("undefined")} ??= ${computed})`;
  const isSeries = ["**", "sqrt", "ln", "exp"].includes(operator);
  const precise = precisely[operator];
  const estimate: Estimate = {
    value,
    leaves: isBinary ? a.leaves + b.leaves : a.leaves,
    unit: undefined,
    exact,
    precise:
      precise && a.precise && b.precise && `${source.ref(precise)}(${a.precise}${isBinary ? `, ${b.precise}` : ""})`,
    ...bound(),
  };
  source.steps += isSeries ? SERIES_STEPS : ARITHMETIC_STEPS;
  source.isMetered ||= isSeries;
  // A fault counts even if nothing reads the result. An estimate with an ordinary size shows that there is none.
  // A result past the range of doubles goes to the closures too, since one more product could leave FEEL's range.
  if (isSeries || operator === "/") {
    const isOrdinary = `${estimate.magnitude} < 1e100${isSeries ? ` && Math.abs(${value}) > 1e-100` : ""}`;
    source.bailIf(`!(${isOrdinary}) && !${source.ref(isNearDouble)}(${exact})`);
  }
  const { unit } = estimate;
  const known: Known = {
    kinds: kindBits.number,
    isDouble: false,
    unit: typeof unit === "number" && unit <= MAX_UNIT ? unit : undefined,
  };
  return lazy(source, known, () => exactValue(source, estimate), { estimate });
}

function exactValue(source: Source, { value, magnitude, roundings, unit: found, exact }: Estimate): string {
  if (found === undefined) return source.defined(exact);
  const unit = source.value(`${found}`);
  const isExact = `${magnitude} * ${unit} < ${1e15 / (roundings + 1)} && ${unit} <= ${MAX_UNIT}`;
  return source.defined(`${isExact} ? Math.round(${value} * ${unit}) / ${unit} + 0 : ${exact}`);
}

/** Code for the double that is nearest to the exact result. It gives undefined where only that result can tell. */
export function nearestDouble(source: Source, { precise, magnitude, roundings }: Estimate): string {
  const error = `${magnitude} * ${(roundings + 1) * doubleDouble.PRECISION}`;
  return precise === undefined ? "undefined" : `${source.ref(doubleDouble.nearest)}(${precise}, ${error})`;
}

/** `scale` is a whole number from 0 to 15. */
export function rounded(source: Source, operand: Operand, scale: number, rounding: Rounding): Operand {
  const estimate = estimateOf(source, operand);
  const { value, magnitude, roundings } = estimate;
  const unit = POWERS[scale];
  const size = source.value(`Math.abs(${value}) * ${unit}`);
  const kept = source.value(`Math.floor(${size})`);
  const fraction = source.value(`${size} - ${kept}`);
  const isHalf = rounding.startsWith("half");
  // How far it is to where the rounding changes. Wherever that is near, these subtractions are exact.
  const distance = isHalf ? `Math.abs(${fraction} - 0.5)` : `Math.min(${fraction}, 1 - ${fraction})`;
  const away =
    { up: "true", down: "false", ceiling: `${value} > 0`, floor: `${value} < 0` }[rounding as string] ??
    `${fraction} > 0.5`;
  const result = source.variable("0");
  function setDigits(code: string): void {
    const digits = source.value(code);
    source.line(`${result} = (${value} < 0 ? 0 - ${digits} : ${digits}) / ${unit};`);
  }
  source.steps += ARITHMETIC_STEPS;
  source.block(`if (${distance} > ${errorOf(estimate)} * ${2 * unit})`, () => setDigits(`${kept} + +(${away})`));
  // A result that is a whole number of units, and this near to where the rounding changes, lies exactly there.
  const isCoarse = `${magnitude} * Math.max(${estimate.unit}, ${unit}) < ${1e14 / (roundings + 1)}`;
  if (estimate.unit !== undefined)
    source.block(`else if (${isCoarse})`, () => {
      const away = `${source.ref(numbers.roundsAway)}(${literal(rounding)}, ${value} < 0, ${kept}, 0)`;
      setDigits(isHalf ? `${kept} + +${away}` : `Math.round(${size})`);
    });
  source.block("else", () => {
    const exact = source.value(
      `${source.ref(numbers.round)}(${asNumber(source, operand)}, ${scale}, ${literal(rounding)})`,
    );
    source.bailIf(`typeof ${exact} !== "number"`);
    source.line(`${result} = ${exact};`);
  });
  return named(result, { kinds: kindBits.number, isDouble: true, unit });
}

export const comparisons: Record<Comparison, string> = {
  "<": "<",
  "<=": "<=",
  ">": ">",
  ">=": ">=",
  "=": "===",
  "!=": "!==",
};

/** Compares two operands that must be numbers. */
export function compared(source: Source, operator: Comparison, left: Operand, right: Operand): Operand {
  const sign = comparisons[operator];
  const exact = (): string => {
    const [a, b] = [asNumber(source, left), asNumber(source, right)];
    if (left.known.isDouble && right.known.isDouble) return `${a} ${sign} ${b}`;
    const onDecimals = `${source.ref(numbers.compareNumbers)}(${a}, ${b}) ${sign} 0`;
    return `${areOfKind("number", left, right)} ? ${a} ${sign} ${b} : ${onDecimals}`;
  };
  if (!left.estimate && !right.estimate) return named(source.value(exact()), BOOLEAN);
  const [a, b] = [estimateOf(source, left), estimateOf(source, right)];
  const result = source.variable(`${a.value} ${sign} ${b.value}`);
  source.block(`if (!(Math.abs(${a.value} - ${b.value}) > ${errorOf(a)} + ${errorOf(b)}))`, () =>
    source.line(`${result} = ${exact()};`),
  );
  return named(result, BOOLEAN);
}
