// What the check of a value against its declared type lets through, and what it makes of the rest.
import type { Conversion, OperandRole } from "../dialects/index.ts";
import { readTemporal } from "../feel/host/read.ts";
import { Fault, Warning } from "../feel/values/fault.ts";
import {
  anyType,
  coerce,
  explain,
  type FeelType,
  failedConstraint,
  findMismatch,
  plainKinds,
} from "../feel/values/type.ts";
import { ANY_KIND, kindBit, kindBits, type Value } from "../feel/values/value.ts";
import type { Scope } from "./scope.ts";
import type { Expr, TypeCheck } from "./tree.ts";

const KEPT = "the engine that this model is for does not check it, so the value is kept";

export function typeCheck(type: FeelType, subject: string, { environment }: Scope, conversion?: Conversion): TypeCheck {
  return { type, subject, conversion, isLenient: environment.unit.dialect.keepsMistyped === true };
}

export function typed(value: Expr, check: TypeCheck, scope: Scope): Expr {
  const passesAll = check.conversion ? check.conversion.plain === ANY_KIND : check.type === anyType;
  return passesAll ? value : { kind: "typed", value, check, ...scope.origin() };
}

const roleNames: Record<OperandRole, string> = {
  between: 'an operand of "between"',
  in: 'the right side of "in"',
  test: "the result of a test that uses ?",
  list: "the list of a loop or a filter",
  some: 'the condition of "some"',
  every: 'the condition of "every"',
  filtered: "the result of a filter",
};

/** An operand, with the conversion that the dialect makes in its place. */
export function operand(role: OperandRole, value: Expr, scope: Scope): Expr {
  const conversion = scope.environment.unit.dialect.operands?.[role];
  if (!conversion || surelyPasses(value, conversion.plain)) return value;
  const { location, start, end } = value;
  return { kind: "typed", value, check: typeCheck(anyType, roleNames[role], scope, conversion), location, start, end };
}

function surelyPasses(value: Expr, plain: number): boolean {
  if (value.kind === "literal") return (kindBit(value.value) & plain) !== 0;
  // The engine reads a loop's `partial` without copying it only where it stands bare.
  const isList = value.kind === "list" || (value.kind === "local" && value.local.name === "partial");
  return isList ? (plain & kindBits.list) !== 0 : value.kind === "range" || value.kind === "bound";
}

/** The kinds of value that pass with no conversion and no further look. */
export const passingKinds = ({ type, conversion, refusesNull }: TypeCheck): number =>
  conversion?.plain ?? (refusesNull ? 0 : plainKinds(type));

export function applyCheck(
  { type, subject, conversion, isLenient, refusesNull }: TypeCheck,
  value: Value,
): Value | Fault {
  if (value === null && refusesNull) {
    const message = explain({ value, type, path: "", constraint: failedConstraint(value, type) }, subject);
    return new Fault("not-allowed", message, "if it may be null, add null to those values");
  }
  if (conversion) return kindBit(value) & conversion.plain ? value : conversion.convert(value, subject);
  const result = coerce(value, type, subject);
  return isLenient && result instanceof Fault ? new Warning(value, result.code, result.message, KEPT) : result;
}

/** Where an input has no type of its own, its column's is the only one that can turn its text into a date. */
export function applyColumnCheck(check: TypeCheck, value: Value): Value | Fault {
  const { type, conversion } = check;
  if (conversion || value === null) return applyCheck(check, value);
  if (!findMismatch(value, type)) return value;
  const mayBeTemporal = typeof value === "string" && !(type.kinds & kindBits.string);
  return applyCheck(check, mayBeTemporal ? (readTemporal(value, type.kinds) ?? value) : value);
}

/** The type of a function's result. Tools give a function's variable either the function's type or that of its result. */
export function resultType(type: FeelType): FeelType {
  return type.signature?.result ?? (type.name === "function" ? anyType : type);
}
