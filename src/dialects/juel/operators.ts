// JUEL's operators. Unlike FEEL's, they convert their operands: `"5" == 5` is true, and `null + 1` is 1.

import type { Builtin } from "../../feel/builtins/builtin.ts";
import { spendOnString } from "../../feel/limits.ts";
import { compare, equal } from "../../feel/values/compare.ts";
import { Context } from "../../feel/values/context.ts";
import { FatalFault, Fault } from "../../feel/values/fault.ts";
import * as numbers from "../../feel/values/number.ts";
import { describe } from "../../feel/values/print.ts";
import { isList, kindBits, type List, type Value } from "../../feel/values/value.ts";
import { remainder } from "../standard-functions.ts";
import { operation } from "../syntax.ts";
import { asBoolean, asNumber, asString, unfit } from "./coercion.ts";
import { callMethod, isStringMethod } from "./methods.ts";

type Outcome = Value | Fault;

const likeEachOther: Builtin["expects"] = ([left, right]) => [right.kind, left.kind];

function withBoth<Operand>(
  coerce: (value: Value) => Operand | Fault,
  a: Value,
  b: Value,
  use: (a: Operand, b: Operand) => Outcome,
): Outcome {
  const [left, right] = [coerce(a), coerce(b)];
  return left instanceof Fault ? left : right instanceof Fault ? right : use(left, right);
}

/** The coercion that JUEL gives both sides of a comparison. */
function coercionOf(a: Value, b: Value): (value: Value) => Outcome {
  if (numbers.isNumber(a) || numbers.isNumber(b)) return asNumber;
  if (typeof a === "boolean" || typeof b === "boolean") return asBoolean;
  return typeof a === "string" || typeof b === "string" ? asString : (value) => value;
}

function equality(name: string, wanted: boolean): Builtin {
  return operation(
    name,
    (a: Value, b: Value) => {
      if (a === null || b === null) return (a === b) === wanted;
      return withBoth(coercionOf(a, b), a, b, (left, right) => (equal(left, right) === true) === wanted);
    },
    likeEachOther,
  );
}

function ordering(name: string, holds: (order: number) => boolean): Builtin {
  return operation(
    name,
    (a: Value, b: Value) => {
      if (a === null || b === null) return a === b && holds(0);
      return withBoth(coercionOf(a, b), a, b, (left, right) => {
        const order = compare(left, right);
        return Number.isNaN(order) ? unfit(a, `something to compare with ${describe(b)}`) : holds(order);
      });
    },
    likeEachOther,
  );
}

function arithmetic(name: string, run: (a: numbers.FeelNumber, b: numbers.FeelNumber) => Outcome): Builtin {
  return operation(
    name,
    (a: Value, b: Value) => {
      const result = a === null && b === null ? 0 : withBoth(asNumber, a, b, run);
      // A null would count as zero in the next operator.
      return result instanceof Fault ? new FatalFault(result.code, result.message) : result;
    },
    () => [kindBits.number, kindBits.number],
  );
}

/** Lists count from zero. */
function member(holder: Value, key: Value): Outcome {
  if (holder === null || key === null) return null;
  if (holder instanceof Context) return (typeof key === "string" ? holder.get(key) : null) ?? null;
  if (!isList(holder)) return unfit(holder, "a list or a map");
  const position = asNumber(key);
  return position instanceof Fault ? position : (holder[numbers.truncate(position)] ?? null);
}

function join(parts: List): Outcome {
  const texts = parts.map(asString);
  const fault = texts.find((text) => text instanceof Fault);
  if (fault) return fault;
  spendOnString((texts as string[]).reduce((length, text) => length + text.length, 0));
  return texts.join("");
}

export function juelOperators(): Builtin[] {
  return [
    equality("==", true),
    equality("!=", false),
    ordering("<", (order) => order < 0),
    ordering("<=", (order) => order <= 0),
    ordering(">", (order) => order > 0),
    ordering(">=", (order) => order >= 0),
    arithmetic("+", numbers.add),
    arithmetic("-", numbers.subtract),
    arithmetic("*", numbers.multiply),
    arithmetic("/", numbers.divide),
    arithmetic("%", remainder),
    operation("boolean", asBoolean, () => [kindBits.boolean]),
    operation(
      "!",
      (value: Value) => {
        const truth = asBoolean(value);
        return truth instanceof Fault ? truth : !truth;
      },
      () => [kindBits.boolean],
    ),
    operation("empty", (value: Value) => {
      const items = value instanceof Context ? value.values : value;
      return items === null || items === "" || (isList(items) && items.length === 0);
    }),
    operation("[]", member),
    operation("join", join),
    operation("method", callMethod, ([, name]) => [isStringMethod(String(name.value)) ? kindBits.string : 0]),
    // It reads the column's value only so that the cell counts as a condition.
    operation("holds", (_column: Value, outcome: Value) => outcome === true),
  ];
}
