// Coerces an agent's answer to its type: any spelling of the same value passes, and nothing is guessed.
import { RulingError } from "../diagnostics/index.ts";
import { parseJson } from "../feel/host/json.ts";
import { fromHost, readTemporal } from "../feel/host/read.ts";
import { checkDepth, spend } from "../feel/limits.ts";
import { Context } from "../feel/values/context.ts";
import { Fault } from "../feel/values/fault.ts";
import { formatNumber, isNumber, parseNumber } from "../feel/values/number.ts";
import { quote } from "../feel/values/print.ts";
import { Range } from "../feel/values/range.ts";
import { type FeelType, failedConstraint } from "../feel/values/type.ts";
import { ANY_KIND, isList, kindBit, kindBits, type Value } from "../feel/values/value.ts";

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const truths = new Map([
  ["true", true],
  ["yes", true],
  ["false", false],
  ["no", false],
]);

/** How each kind is asked for, by its mask. */
export const kindsInWords: Readonly<Record<number, string>> = {
  [kindBits.boolean]: "true or false",
  [kindBits.number]: "a number",
  [kindBits.string]: "text",
  [kindBits.date]: "a date such as 2026-03-31",
  [kindBits.time]: "a time such as 14:30:00",
  [kindBits["date and time"]]: "a date and time such as 2026-03-31T14:30:00Z",
  [kindBits["days and time duration"]]: "an ISO 8601 duration such as P2DT12H",
  [kindBits["years and months duration"]]: "an ISO 8601 duration such as P1Y6M",
  [kindBits["days and time duration"] | kindBits["years and months duration"]]: "an ISO 8601 duration such as P2D",
  [kindBits.list]: "a JSON array",
  [kindBits.context]: "a JSON object",
};

/** The values that a type allows, where it lists them one by one. */
export function enumerationOf(type: FeelType): Value[] | undefined {
  const listing = type.constraints.findLast(
    ({ values, negated }) => !negated && values?.length && !values.some((value) => value instanceof Range),
  );
  const others = type.constraints.filter((each) => each !== listing);
  return listing?.values?.filter((value) => value !== null && others.every(({ allows }) => allows(value)));
}

/** The value of JSON text, also within a Markdown fence; undefined for other text. */
export function readJsonText(text: string): unknown {
  const trimmed = text.trim();
  const isFenced = trimmed.startsWith("```") && trimmed.endsWith("```");
  try {
    return parseJson(isFenced ? trimmed.slice(3, -3).replace(/^json/i, "") : trimmed);
  } catch (error) {
    if (error instanceof RulingError) return undefined;
    throw error;
  }
}

function fromJsonText(text: string): Value | Fault {
  return fromHost(readJsonText(text), "");
}

/** The value in another spelling, if it has one of these kinds. */
function respelt(value: Value, kinds: number): Value | Fault | undefined {
  if (kinds === kindBits.string)
    return isNumber(value) ? formatNumber(value) : typeof value === "boolean" ? String(value) : undefined;
  if (typeof value !== "string") return undefined;
  const text = value.trim();
  if (kinds === kindBits.number) return NUMBER.test(text) ? parseNumber(text) : undefined;
  if (kinds === kindBits.boolean) return truths.get(text.toLowerCase());
  return kinds >= kindBits.list ? fromJsonText(text) : readTemporal(text, kinds);
}

/** The one listed value that the text spells in another letter case, with outer spaces, or as JSON. */
function listedAs(text: string, type: FeelType): Value | undefined {
  const fold = (each: string): string => each.trim().normalize().toLowerCase();
  const quoted = text.trim().startsWith('"') ? readJsonText(text) : undefined;
  const given = typeof quoted === "string" ? quoted : text.trim();
  const listed = enumerationOf(type) ?? [];
  if (listed.includes(given)) return given;
  const wanted = fold(given);
  const matches = listed.filter((each) => typeof each === "string" && fold(each) === wanted);
  return matches.length === 1 ? matches[0] : undefined;
}

/** No message quotes the answer, which may hold what is to be redacted. */
function wrong(path: string, problem: string): Fault {
  return new Fault(
    "agent-failed",
    `${path ? `${quote(path.replace(/^\./, ""))} in the answer` : "the answer"} ${problem}`,
  );
}

/** `within` holds the fields of the structures that lie around this value. */
function coerceValue(given: Value, type: FeelType, path: string, within: readonly unknown[]): Value | Fault {
  spend(20);
  checkDepth(within.length);
  const { kinds, item, fields } = type;
  // A structure that holds itself must end somewhere.
  if (given === null && path && ((kinds === ANY_KIND && type.simple) || within.includes(fields))) return null;
  if (given === null) return wrong(path, "is missing");
  let value = kindBit(given) & kinds ? given : respelt(given, kinds);
  if (value === undefined || value instanceof Fault || !(kindBit(value) & kinds))
    return wrong(path, `must be ${kindsInWords[kinds] ?? `of type ${type.name}`}`);

  if (item && isList(value)) {
    const items: Value[] = [];
    for (const each of value) {
      const part = coerceValue(each, item, `${path}[${items.length + 1}]`, within);
      if (part instanceof Fault) return part;
      items.push(part);
    }
    value = items;
  } else if (fields && value instanceof Context) {
    // Entries that the type does not name are unchecked, and so are left out.
    const entries: [string, Value][] = [];
    for (const { name, type: fieldType } of fields) {
      const [entry, place] = [value.get(name), `${path}.${name}`] as const;
      const part =
        entry === undefined ? wrong(place, "is missing") : coerceValue(entry, fieldType, place, [...within, fields]);
      if (part instanceof Fault) return part;
      entries.push([name, part]);
    }
    value = Context.from(entries);
  }

  const failed = failedConstraint(value, type);
  if (!failed) return value;
  const listed = typeof value === "string" ? listedAs(value, type) : undefined;
  return listed ?? wrong(path, `must be ${enumerationOf(type) ? "one of" : "within"} ${failed.text}`);
}

/** The answer as a value of the type, or what is wrong with it, in words for the agent. */
export function coerceAnswer(raw: unknown, type: FeelType): Value | Fault {
  const value = fromHost(raw, "the answer");
  return value instanceof Fault ? wrong("", "is not a JSON value") : coerceValue(value, type, "", []);
}
