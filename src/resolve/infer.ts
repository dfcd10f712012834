// Infers the type of an expression. Every value that it can give has that type, or is null.
import { declaredType } from "../feel/builtins/builtin.ts";
import { properties } from "../feel/values/properties.ts";
import { anyType, defineType, type FeelType, listType } from "../feel/values/type.ts";
import { ANY_KIND, kindBit, kindBits, TEMPORAL_KINDS } from "../feel/values/value.ts";
import { bottomUp, closureOf, enforcedType, isGiven } from "./graph.ts";
import type { Expr, ExprOf, GraphNode, Local, Table, TypeCheck } from "./tree.ts";

const { boolean: BOOLEAN, number: NUMBER, string: STRING, date: DATE, time: TIME, list: LIST } = kindBits;
const DATE_TIME = kindBits["date and time"];
const DAYS = kindBits["days and time duration"];
const MONTHS = kindBits["years and months duration"];
/** Below this height, following the requirements on the call stack is safe. */
const MAX_RECURSIVE_HEIGHT = 50;

/** For each operator: the kinds of its left operand, of its right operand, and of its result. */
const sums = [
  [NUMBER, NUMBER, NUMBER],
  [DAYS, DAYS, DAYS],
  [MONTHS, MONTHS, MONTHS],
  [DATE, DAYS | MONTHS, DATE],
  [DATE_TIME, DAYS | MONTHS, DATE_TIME],
  [TIME, DAYS, TIME],
];
const scalings = [
  [NUMBER, NUMBER, NUMBER],
  [DAYS, NUMBER, DAYS],
  [MONTHS, NUMBER, MONTHS],
];
const commuted = (rows: number[][]): number[][] => [...rows, ...rows.map(([a, b, result]) => [b, a, result])];
const signatures = {
  "+": [...commuted(sums), [STRING, STRING, STRING]],
  "-": [...sums, [DATE | DATE_TIME, DATE | DATE_TIME, DAYS], [TIME, TIME, DAYS]],
  "*": commuted(scalings),
  "/": [...scalings, [DAYS, DAYS, NUMBER], [MONTHS, MONTHS, NUMBER]],
  "**": [[NUMBER, NUMBER, NUMBER]],
};

const known = new WeakMap<Expr, FeelType>();
const kindTypes = new Map<number, FeelType>([[ANY_KIND, anyType]]);

function ofKinds(all: number): FeelType {
  const kinds = all === ANY_KIND ? all : all & ~kindBits.null;
  if (!kindTypes.has(kinds)) {
    const names = Object.entries(kindBits).flatMap(([name, bit]) => (bit & kinds ? name : []));
    kindTypes.set(kinds, defineType(names.join(" | ") || "null", kinds));
  }
  return kindTypes.get(kinds)!;
}

/** A type that holds the values of all. */
function union(types: readonly FeelType[]): FeelType {
  const distinct = [...new Set(types)].filter(({ kinds }) => kinds !== 0);
  return distinct.length === 1 ? distinct[0] : ofKinds(distinct.reduce((kinds, type) => kinds | type.kinds, 0));
}

const structure = (fields: { name: string; type: FeelType }[]): FeelType =>
  defineType("context", kindBits.context, { fields });

/** The one kind of a type's values, or 0. */
export function soleKind({ kinds }: FeelType): number {
  const own = kinds & ~kindBits.null;
  return own & (own - 1) ? 0 : own;
}

export function inferredType(expr: Expr): FeelType {
  if (expr.kind === "literal") return ofKinds(kindBit(expr.value));
  if (!known.has(expr)) {
    // A function that meets itself may give anything there.
    known.set(expr, anyType);
    known.set(expr, infer(expr));
  }
  return known.get(expr)!;
}

function typeOfNode(node: GraphNode): FeelType {
  if (isGiven(node)) return enforcedType(node);
  if (node.kind === "service") return ofKinds(kindBits.function);
  if (node.height > MAX_RECURSIVE_HEIGHT && !known.has(node.logic!)) {
    const inferred = node.requires.filter(({ logic }) => logic && known.has(logic));
    for (const { logic } of bottomUp(closureOf(node.requires, inferred))) if (logic) inferredType(logic);
  }
  // A service may be given any value of a decision's declared type in its place.
  return node.isServiceInput ? node.type : inferredType(node.logic!);
}

function typeOfLocal({ type, value, domain }: Local): FeelType {
  if (value) return inferredType(value);
  const list = domain && inferredType(domain);
  return type ?? (list?.kinds === LIST ? list.item : undefined) ?? anyType;
}

function checked({ type, conversion, isLenient }: TypeCheck, value: () => FeelType): FeelType {
  if (conversion ? (conversion.plain | kindBits.null) === ANY_KIND : type === anyType) return value();
  return conversion || isLenient ? anyType : type;
}

function typeOfPath({ base, name }: ExprOf<"path">): FeelType {
  const holder = inferredType(base);
  if (holder.kinds === LIST) return holder.item?.fields ? listType(fieldType(holder.item, name)) : ofKinds(LIST);
  const isTemporal = (holder.kinds & ~TEMPORAL_KINDS) === 0 && properties.has(name);
  if (isTemporal) return ofKinds(name === "time offset" ? DAYS : name === "timezone" ? STRING : NUMBER);
  return holder.kinds === kindBits.context ? fieldType(holder, name) : anyType;
}

const fieldType = ({ fields }: FeelType, name: string): FeelType =>
  fields?.find((field) => field.name === name)?.type ?? anyType;

function typeOfTable({ outputs, hitPolicy, aggregation, quirks }: Table): FeelType {
  const columns = outputs.map(({ name, cells, formulas, defaultValue, check }) => {
    const constants = ofKinds(cells.reduce<number>((kinds, value) => kinds | kindBit(value ?? null), 0));
    const computed = [...formulas.values(), ...(defaultValue ? [defaultValue] : [])].map(inferredType);
    return { name, type: checked(check, () => union([constants, ...computed])) };
  });
  const hasDefaults = outputs.some(({ defaultValue }) => defaultValue);
  // Other engines leave outputs out, and give a lone default with no context around it.
  if (outputs.length > 1 && (quirks || aggregation)) return anyType;
  const row = outputs.length > 1 ? structure(columns) : columns[0].type;
  if (aggregation) return ofKinds(NUMBER | row.kinds);
  if (hitPolicy !== "COLLECT" && !hitPolicy.endsWith("ORDER")) return row;
  return hasDefaults ? ofKinds(LIST | row.kinds) : listType(row);
}

function infer(expr: Exclude<Expr, { kind: "literal" }>): FeelType {
  switch (expr.kind) {
    case "local":
      return typeOfLocal(expr.local);
    case "node":
      return typeOfNode(expr.node);
    case "given":
    case "binding":
    case "item field":
      return anyType;
    case "builtin":
      return ofKinds(kindBits.function);
    case "function":
      return defineType("function", kindBits.function, {
        signature: { parameters: expr.parameters.map(({ type }) => type), result: inferredType(expr.body) },
      });
    case "list":
      return listType(union(expr.items.map(inferredType)));
    case "record":
      return structure(expr.keys.map((name, at) => ({ name, type: inferredType(expr.items[at]) })));
    case "context": {
      const fields = expr.entries.map(({ name, value }) => ({ name, type: inferredType(value) }));
      return expr.result ? inferredType(expr.result) : structure(fields);
    }
    case "range":
    case "bound":
      return ofKinds(kindBits.range);
    case "negation":
      return ofKinds(inferredType(expr.operand).kinds & (NUMBER | DAYS | MONTHS));
    case "arithmetic": {
      const [left, right] = [inferredType(expr.left).kinds, inferredType(expr.right).kinds];
      return ofKinds(
        signatures[expr.operator].reduce(
          (kinds, [a, b, result]) => (a & left && b & right ? kinds | result : kinds),
          0,
        ),
      );
    }
    case "comparison":
    case "and":
    case "or":
    case "between":
    case "in":
    case "instance of":
    case "some":
    case "every":
      return ofKinds(BOOLEAN);
    case "if":
      return union([...expr.cases.map(({ then }) => then), expr.otherwise].map(inferredType));
    case "for":
      return listType(inferredType(expr.body));
    case "path":
      return typeOfPath(expr);
    case "filter": {
      const list = inferredType(expr.base);
      if (expr.isPredicate) return list.kinds === LIST && list.item ? listType(list.item) : ofKinds(LIST);
      const isPosition = expr.condition.kind === "literal" && kindBit(expr.condition.value) === NUMBER;
      return (isPosition && list.kinds === LIST && list.item) || anyType;
    }
    case "builtin call": {
      const [{ name, effect }] = expr.signatures;
      const isOneOfThem = (name === "min" || name === "max") && !effect && expr.args.length > 1;
      if (isOneOfThem) return ofKinds(union(expr.args.map(inferredType)).kinds);
      return union(expr.signatures.map(({ returns }) => declaredType(returns)));
    }
    case "call": {
      // A declared signature is not checked against what the function gives.
      const { callee } = expr;
      const target =
        callee.kind === "node" && callee.node.kind !== "service"
          ? callee.node.logic
          : callee.kind === "local"
            ? callee.local.value
            : undefined;
      return (target?.kind === "function" && inferredType(callee).signature?.result) || anyType;
    }
    case "typed":
      return checked(expr.check, () => inferredType(expr.value));
    case "table":
      return typeOfTable(expr);
    case "agent":
      return union([expr.types[0] ?? anyType, ...(expr.fallback ? [inferredType(expr.fallback)] : [])]);
    case "fault":
      return ofKinds(0);
  }
}
