// What a table's columns let through: their types, their listed values, and whether null is among those.
import type { Conversion, TableQuirks } from "../dialects/index.ts";
import { quote } from "../feel/values/print.ts";
import { Range } from "../feel/values/range.ts";
import { anyType, type Constraint, constrained, defineType, type FeelType } from "../feel/values/type.ts";
import { kindBit, kindBits, type Value } from "../feel/values/value.ts";
import type { DecisionTable } from "../model/index.ts";
import { agentDecisionsIn } from "../model/walk.ts";
import { columnName } from "./cells.ts";
import type { ItemTypes } from "./item-types.ts";
import type { Scope } from "./scope.ts";
import {
  allParts,
  type Expr,
  type InputColumn,
  isNull,
  type Parameter,
  type TypeCheck,
  valuesOfTests,
} from "./tree.ts";
import { typeCheck } from "./type-checks.ts";

export interface TableTypes {
  table: DecisionTable;
  /** The declared type of the table's result. */
  result: FeelType;
  scope: Scope;
  types: ItemTypes;
}

export interface OutputChecks {
  check: TypeCheck;
  ofDefault: TypeCheck;
}

type Cells = Pick<InputColumn, "value" | "cells" | "formulas">;

const boundOf = (test: Value): Value => (test instanceof Range ? test.bound : test);

/** The constraint of a type that puts values in an order. */
export const rankingIn = ({ constraints }: FeelType): Constraint | undefined =>
  constraints.findLast(({ values, negated }) => values && !negated);

export function inputCheck(
  { table, types }: TableTypes,
  column: number,
  scope: Scope,
  cells: Cells,
  conversion: Conversion | undefined,
): TypeCheck {
  const { expression, values } = table.inputs[column];
  const [type, listed] = [types.named(expression.typeRef, scope), types.constraint(values, scope)];
  const check = typeCheck(
    constrained(type, listed),
    `the column ${quote(columnName(table, column))}`,
    scope,
    conversion,
  );
  const { enforcesColumnValues, columnsTakeNull } = scope.environment.unit.dialect;
  if (enforcesColumnValues) return valuesAlone(check);
  const takesNull = !listed || conversion || columnsTakeNull || listed.allows(null) || expectsNull(cells);
  return takesNull ? check : { ...check, refusesNull: true };
}

/** Whether the model says in another way than by the column's values that it may be null. */
function expectsNull({ value, cells, formulas }: Cells): boolean {
  return (
    declarationOf(value)?.optional === true ||
    allParts(value).some(mayFailToNull) ||
    cells.some(({ tests }) => tests.some((test) => boundOf(test) === null)) ||
    [...formulas.values()].flatMap(valuesOfTests).some((test) => allParts(test).some(isNull))
  );
}

/** Whether it reads a decision whose agent gives null where it fails. */
const mayFailToNull = (expr: Expr): boolean =>
  expr.kind === "node" &&
  expr.node.kind === "decision" &&
  agentDecisionsIn(expr.node.element.logic).some(({ policy }) => policy?.onFailure === "null");

/** What an input, a parameter or a field of one is declared as. */
function declarationOf(expr: Expr): Partial<Parameter> | undefined {
  if (expr.kind === "node") return { type: expr.node.type, optional: expr.node.element.variable?.optional };
  if (expr.kind !== "path") return expr.kind === "local" ? expr.local : undefined;
  const holder = declarationOf(expr.base);
  return holder?.optional ? holder : holder?.type?.fields?.find(({ name }) => name === expr.name);
}

export function outputChecks(
  { table, result, scope: outer, types }: TableTypes,
  quirks: TableQuirks | undefined,
): OutputChecks[] {
  const { hitPolicy, outputs, inputs } = table;
  const { enforcesColumnValues } = outer.environment.unit.dialect;
  const checks = outputs.map(({ typeRef, values }, column) => {
    const name = columnName(table, inputs.length + column);
    const scope = outer.inner({ column: name });
    const inherits = enforcesColumnValues && !typeRef && outputs.length === 1 && result.kinds !== kindBits.list;
    const own = inherits && result.constraints.length > 0 ? result : itemType(table, types.named(typeRef, scope));
    const subject = name === "output" ? "the output" : `the output ${quote(name)}`;
    return typeCheck(constrained(own, types.constraint(values, scope)), subject, scope, quirks?.outputs[column]);
  });
  if (enforcesColumnValues) return checks.map((check) => ({ check: valuesAlone(check), ofDefault: check }));
  const isRanked = hitPolicy === "PRIORITY" || hitPolicy === "OUTPUT ORDER";
  const ranksByResult = isRanked && !quirks && !checks.some(({ type }) => rankingIn(type));
  const row = hitPolicy === "OUTPUT ORDER" ? (result.item ?? result) : result;
  return checks.map((own, column) => {
    const part = outputs.length === 1 ? row : row.fields?.find(({ name }) => name === outputs[column].name)?.type;
    const check = ranksByResult && part ? { ...own, type: constrained(own.type, rankingIn(part)) } : own;
    return { check, ofDefault: check };
  });
}

/** For an engine that checks no type, but holds a column to its own values, or else to those of its type. */
function valuesAlone(check: TypeCheck): TypeCheck {
  const { name, kinds, constraints } = check.type;
  const listed = constraints.at(-1);
  if (!listed) return check;
  const isBorneOut = !listed.negated && listed.values?.every((test) => test === null || kindBit(boundOf(test)) & kinds);
  const type = constrained(isBorneOut ? defineType(name, kinds) : anyType, listed);
  return { ...check, type, isLenient: false, refusesNull: !listed.allows(null) };
}

/** Tools give the one output of a table that collects the type of the whole list, or that of an item. */
function itemType({ hitPolicy, outputs }: DecisionTable, type: FeelType): FeelType {
  const collects = hitPolicy === "COLLECT" || hitPolicy?.endsWith("ORDER");
  return collects && outputs.length === 1 && type.kinds === kindBits.list ? (type.item ?? anyType) : type;
}
