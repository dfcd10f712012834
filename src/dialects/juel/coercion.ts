// How JUEL turns an operand into what an operator needs. Where it cannot, Java throws, and so the evaluation ends.
import { FatalFault, type Fault } from "../../feel/values/fault.ts";
import { type FeelNumber, isNumber } from "../../feel/values/number.ts";
import { describe, toText } from "../../feel/values/print.ts";
import type { Value } from "../../feel/values/value.ts";
import { numberOf } from "../java-types.ts";

export function unfit(value: Value, wanted: string): Fault {
  return new FatalFault("conversion-failed", `JUEL cannot use ${describe(value)} as ${wanted}`);
}

export function asNumber(value: Value): FeelNumber | Fault {
  return value === null || value === "" ? 0 : (numberOf(value) ?? unfit(value, "a number"));
}

export function asBoolean(value: Value): boolean | Fault {
  if (typeof value === "boolean" || value === null) return value ?? false;
  return typeof value === "string" ? /^true$/i.test(value) : unfit(value, "true or false");
}

/** Java prints dates, lists and maps in ways that depend on the server, so these are refused. */
export function asString(value: Value): string | Fault {
  if (value === null) return "";
  return typeof value !== "object" || isNumber(value) ? toText(value) : unfit(value, "a string");
}
