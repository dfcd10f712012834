// What kind of field each input gets, and how typed text becomes a value.
import { Decimal, type HostValue, parseJson, stringifyJson } from "ruling";
import type { JsonSchema } from "ruling/analysis";
import { toHost } from "../../../src/feel/host/write.ts";
import { Fault } from "../../../src/feel/values/fault.ts";
import { parseNumber } from "../../../src/feel/values/number.ts";
import { Evidence } from "../../../src/rows/values/format.ts";
import { readNumber } from "../../../src/rows/values/numbers.ts";

export type Kind = "choice" | "number" | "date" | "text" | "structure" | "list" | "any";

/** The one type that a schema allows beside null. With several, the field takes anything. */
export function resolve(schema: JsonSchema, root: JsonSchema): JsonSchema {
  if (schema.$ref) return root.$defs![schema.$ref.replace("#/$defs/", "")];
  const options = schema.anyOf?.filter(({ type }) => type !== "null").map((each) => resolve(each, root));
  if (!options) return schema;
  if (options.length === 1) return options[0];
  return options.every(({ type }) => type === options[0].type) ? { type: options[0].type } : {};
}

export function kindOf(schema: JsonSchema): Kind {
  const type = [schema.type].flat().find((each) => each !== "null");
  if (schema.enum || type === "boolean") return "choice";
  if (type === "number" || type === "integer") return "number";
  if (type === "string") return schema.format === "date" ? "date" : "text";
  if (type === "object" && schema.properties) return "structure";
  return type === "array" && schema.items ? "list" : "any";
}

export const choicesOf = (schema: JsonSchema): HostValue[] =>
  schema.enum?.filter((each) => each !== null) ?? [true, false];

export function placeholderOf(schema: JsonSchema): string {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, description = "", type } = schema;
  const bounds = Object.entries({ "≥": minimum, ">": exclusiveMinimum, "≤": maximum, "<": exclusiveMaximum });
  const range = bounds.flatMap(([sign, bound]) => (bound === undefined ? [] : `${sign} ${bound}`)).join(" and ");
  const sample = /such as "([^"]+)"\.$/.exec(description)?.[1];
  return range || sample || ([type].flat().includes("array") ? '[1, "two"]' : "");
}

/** Whether a field of the kind can show the value as it is. Any other value is shown as JSON. */
export function fits(value: HostValue | undefined, kind: Kind): boolean {
  if (value === undefined || value === null) return true;
  if (kind === "number") return typeof value === "number" || value instanceof Decimal;
  if (typeof value !== "string") return false;
  if (kind === "date") return new Date(value).toJSON() === `${value}T00:00:00.000Z`;
  // A field drops line breaks, and an empty one stands for null.
  return /^[^\r\n]+$/.test(value) && (kind === "text" || (kind === "any" && read(value, kind).value === value));
}

export function textOf(value: HostValue | undefined, kind: Kind): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" && fits(value, kind) ? value : stringifyJson(value);
}

interface Reading {
  value?: HostValue;
  error?: string;
  /** The text is only the start of a value, as a minus sign is. */
  isPartial?: boolean;
  /** The number in plain digits, where it was typed with groups, a currency or a percent sign. */
  plain?: string;
}

/** The page writes numbers with a decimal point, so a comma that could be a decimal mark is never guessed at. */
function readTypedNumber(text: string): Reading {
  if (/^[+-]?\.?$/.test(text)) return { isPartial: text !== "" };
  const evidence = new Evidence();
  const digits = readNumber(text, { presumedDecimal: "." }, evidence);
  if (digits === undefined) return { error: "This is not a number." };
  if (typeof digits !== "string" || evidence.decimals.has(",")) {
    const readings = ([".", ","] as const).map((decimal) => readNumber(text, { decimal }));
    return { error: `Write ${readings.filter((each) => typeof each === "string").join(" or ")}.` };
  }
  const value = parseNumber(digits);
  if (value instanceof Fault) return { error: "This number is out of range." };
  return { value: toHost(value, true), plain: /[^\d.+-]/.test(text) ? digits : undefined };
}

export function read(text: string, kind: Kind): Reading {
  if (text === "") return {};
  if (kind === "number") return readTypedNumber(text.trim());
  if (kind !== "any") return { value: text };
  try {
    return { value: parseJson(text) as HostValue };
  } catch {
    return /^\s*[[{"]/.test(text) ? { error: "This is not valid JSON." } : { value: text };
  }
}
