// A value as the generator holds it. Many never need to exist as one of FEEL's values, and are made only on demand.
import type { Dialect } from "../dialects/index.ts";
import { Decimal } from "../feel/values/number.ts";
import type { FeelType } from "../feel/values/type.ts";
import { kindBits, type Value } from "../feel/values/value.ts";
import type { ExprOf, GraphNode, Local } from "../resolve/index.ts";
import { isWithin, type Known, ofValue } from "./known.ts";
import { literal, paying, type Source, Unsupported } from "./source.ts";

export type Locals = ReadonlyMap<Local, Operand>;

/** Arithmetic in doubles, with a bound on its error. See numbers.ts. */
export interface Estimate {
  readonly value: string;
  /** The exact result lies within `magnitude` × `roundings` × 2 ** -53 of the value. */
  readonly magnitude: string;
  readonly roundings: number;
  readonly leaves: number;
  /** A power of ten that makes the exact result whole, where there is one: a number, or code that finds it. */
  readonly unit: number | string | undefined;
  /** Code for the exact result, by the engine's own arithmetic. It gives undefined for a fault. */
  readonly exact: string;
  /** Code for the result in double-double arithmetic, where that has the operations. `magnitude` bounds its error too. */
  readonly precise: string | undefined;
}

/** An object or an array of the caller's, which has been checked against the type and is read where it lies. */
export interface View {
  readonly raw: string;
  readonly type: FeelType;
}

export interface Operand {
  readonly known: Known;
  /** Writes what makes it one of FEEL's values, and gives the name or literal of that. */
  code(): string;
  readonly constant?: Value;
  readonly estimate?: Estimate;
  readonly view?: View;
  /** Code that is null just where the value is, and that needs no value made. Beside an estimate, it is as near. */
  readonly marker?: string;
  /** Gives code for the value as the caller gets it, where it has no other form. */
  host?(): string;
  /** The entries of a context that is built here. */
  readonly entries?: ReadonlyMap<string, Operand>;
  /** The items of a list that is built here. */
  readonly items?: readonly Operand[];
  readonly closure?: { expr: ExprOf<"function">; locals: Locals; holder: GraphNode | Dialect };
}

export const named = (code: string, known: Known): Operand => ({ known, code: () => code });

export const mayBeNumber = ({ known }: Operand): boolean => (known.kinds & kindBits.number) !== 0;
export const isNumber = (operand: Operand): boolean => mayBeNumber(operand) && isWithin(operand.known, kindBits.number);

export function constantOperand(source: Source, value: Value): Operand {
  const code = (): string => (typeof value === "object" && value !== null ? source.ref(value) : literal(value));
  return { known: ofValue(value), code, constant: value };
}

/** An operand whose value is made when it is first asked for, in each block that asks. */
export function lazy(source: Source, known: Known, write: () => string, parts: Partial<Operand>): Operand {
  const operand: Operand = { known, code: () => source.once(operand, write), ...parts };
  return operand;
}

/** A function can be called where it is known, but is no value. */
export function closureOperand(closure: NonNullable<Operand["closure"]>): Operand {
  function code(): never {
    throw new Unsupported();
  }
  return { known: { kinds: kindBits.function, isDouble: true }, code, closure };
}

/** Code that says whether the operands are all JavaScript's own values of a kind. */
export function areOfKind(kind: "string" | "number" | "boolean", ...operands: Operand[]): string {
  const unsure = operands.filter(({ known }) => known.kinds !== kindBits[kind] || !known.isDouble);
  return unsure.map((operand) => `typeof ${operand.code()} === "${kind}"`).join(" && ") || "true";
}

/** Pays for `===` between two values that may both be long texts, as the closures do. */
export function payForEquality(source: Source, left: Operand, right: Operand): void {
  if ([left, right].every(({ known }) => known.kinds & kindBits.string && !known.isShort))
    source.line(`if (${areOfKind("string", left)}) ${paying(`${left.code()}.length >> 4`)}`);
}

/** The cheapest code that is null just where the operand is. */
export const markerOf = (operand: Operand): string => operand.view?.raw ?? operand.marker ?? operand.code();

/** The code of a value that must not be null. */
export function notNull(source: Source, operand: Operand): string {
  const code = operand.code();
  if (operand.known.kinds & kindBits.null) source.bailIf(`${code} === null`);
  return code;
}

/** The code of a value that must be a number, as a double or a Decimal. */
export function asNumber(source: Source, operand: Operand): string {
  const { kinds, isDouble } = operand.known;
  const code = operand.code();
  const isDecimal = isDouble ? "" : ` && !(${code} instanceof ${source.ref(Decimal)})`;
  if (kinds !== kindBits.number) source.bailIf(`typeof ${code} !== "number"${isDecimal}`);
  return code;
}

/** The code of a value that must be true, false or null. */
export function asCondition(source: Source, operand: Operand): string {
  const code = operand.code();
  if (operand.known.kinds & ~(kindBits.boolean | kindBits.null))
    source.bailIf(`typeof ${code} !== "boolean" && ${code} !== null`);
  return code;
}
