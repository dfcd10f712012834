// Zen's values as FEEL holds them, and the form in which Zen's operators and functions are declared.
import { Context, Shape } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import { FeelFunction } from "../../feel/values/function.ts";
import { anyType } from "../../feel/values/type.ts";
import { kindBit, kindBits, type Value } from "../../feel/values/value.ts";

export const { null: NULL, boolean: BOOL, number: NUMBER, string: STRING, list: ARRAY, context: OBJECT } = kindBits;
export const { "date and time": DATE, range: INTERVAL } = kindBits;
export const SCALAR = NULL | BOOL | NUMBER | STRING;
export const JSON_VALUE = SCALAR | ARRAY | OBJECT;
export const ANY = JSON_VALUE | DATE | INTERVAL;

/** The kind of the two markers below. Zen has no functions as values, so no data can be mistaken for them. */
export const MARKER = kindBits.function;
// The analysis tells functions apart by their parameters.
const marker = (name: string): Value =>
  new FeelFunction(name, [{ parameters: [{ name, type: anyType, optional: false }] }], () => null);
/** What an error gives where Zen only passes over the rule that met it. */
export const FAILED: Value = marker("failed");
/** Stands for a field that is not set, or an item that a filter drops. */
export const ABSENT: Value = marker("absent");

export const EMPTY_OBJECT = new Context(new Shape([]), []);

const typeNames = new Map<number, string>([
  [NULL, "null"],
  [BOOL, "bool"],
  [NUMBER, "number"],
  [STRING, "string"],
  [ARRAY, "array"],
  [OBJECT, "object"],
  [INTERVAL, "interval"],
]);

export const typeName = (value: Value): string => typeNames.get(kindBit(value)) ?? "date";

export interface ZenFunction {
  /** The kinds that each argument may have. There are at most three. */
  takes: readonly number[];
  gives: number;
  /** Undefined is an error. */
  run: (...args: never[]) => Value | Fault | undefined;
  /** Whether it can fail on arguments of the right kinds. */
  mayFail?: boolean;
  /** How many of the last arguments may be left out. */
  optional?: number;
}

export const total = (takes: number[], gives: number, run: ZenFunction["run"]): ZenFunction => ({ takes, gives, run });

export function partial(takes: number[], gives: number, run: ZenFunction["run"], optional = 0): ZenFunction {
  return { takes, gives, run, mayFail: true, optional };
}

/** Names the types alone, since the values may have to be redacted. */
export function refusal(name: string, args: readonly (Value | undefined)[], hasRightKinds = false): Fault {
  const subject = /^\.?[a-z]+$/i.test(name) && name !== "in" && name !== "not" ? `${name}()` : JSON.stringify(name);
  const types = args.flatMap((arg) => (arg === undefined ? [] : typeName(arg))).join(" and ");
  return hasRightKinds
    ? new Fault("invalid-argument", `Zen's ${subject} has no result for this ${types}`)
    : new Fault(args.includes(null) ? "null-operand" : "type-mismatch", `Zen's ${subject} does not take ${types}`);
}
