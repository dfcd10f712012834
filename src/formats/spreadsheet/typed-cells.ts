// Turns what people type into a table's cell, such as gold, 10-20, ≥ 5 or 15%, into FEEL.

import type { ScalarKind } from "../../rows/values/cell-reader.ts";
import { momentAs, readDuration, readMoment } from "../../rows/values/dates.ts";
import { Ambiguity, type Evidence, readBoolean, type ValueFormat } from "../../rows/values/format.ts";
import { isCode, readNumber } from "../../rows/values/numbers.ts";

export interface TypedColumn {
  /** Under "any", each cell's own look decides, and bare words are left to the caller. */
  kind: ScalarKind;
  valueFormat: ValueFormat;
  evidence?: Evidence;
}

export interface Typed {
  feel: string;
  kind: ScalarKind;
  /** Whether it compares by order, as a range does. */
  ordered?: boolean;
}

const MAX_TEST_LENGTH = 200;
const QUOTED = /^"(?:[^"\\\n]|\\.)*"$/;
/** Word processors and spreadsheets curl the quotes that are typed. */
const CURLED = /^[“„«]([^“”«»]*)[”“»]$/;
const OPERATORS: [RegExp, string][] = [
  [/^(?:<=|=<|≤|up to |at most |until )(.+)|(.+) (?:or|and|&) (?:less|fewer|under|below|earlier)$/i, "<="],
  [/^(?:>=|=>|≥|at least |from )(.+)|(.+?)(?:\+| plus| (?:or|and|&) (?:more|over|above|up|later))$/i, ">="],
  [/^(?:<|under |below |less than |before )(.+)/i, "<"],
  [/^(?:>|over |above |more than |greater than |after )(.+)/i, ">"],
];

export function quote(text: string): string {
  return JSON.stringify(text);
}

/** One value. It throws `Ambiguity` where the value can be read in two ways. */
export function readValue(typed: string, { kind, valueFormat, evidence }: TypedColumn): Typed | undefined {
  const text = typed.trim();
  if (text === "null") return { feel: text, kind: "any" };
  if (kind === "string" || kind === "any") {
    if (QUOTED.test(text)) return { feel: text, kind: "string" };
    const curled = CURLED.exec(text);
    if (curled) return { feel: quote(curled[1]), kind: "string" };
    if (kind === "string") return undefined;
  }
  if (kind === "boolean" || (kind === "any" && /^(?:true|false|wahr|falsch|vrai|faux)$/i.test(text))) {
    const truth = readBoolean(text);
    return truth === undefined ? undefined : { feel: String(truth), kind: "boolean" };
  }
  if (kind === "duration" || (kind === "any" && /^-?P[\dT]/.test(text))) {
    const duration = readDuration(text);
    return duration ? { feel: `duration("${duration}")`, kind: "duration" } : undefined;
  }
  if (kind === "number" || (kind === "any" && !isCode(text))) {
    // In a table, 5- may be half a range.
    const number = text.endsWith("-") ? undefined : readNumber(text, valueFormat, evidence);
    if (number instanceof Ambiguity) return unsettled(number, "number", evidence);
    if (number !== undefined || kind === "number")
      return number === undefined ? undefined : { feel: number, kind: "number" };
  }
  // 9:00-17:30 is a range, not a time with an offset.
  const moment = /^\d+:\d\d ?-\d+:\d\d$/.test(text) ? undefined : readMoment(text, valueFormat, evidence);
  if (moment instanceof Ambiguity) return unsettled(moment, "date", evidence);
  const wanted = kind === "any" ? moment?.kind : kind;
  const iso = moment && momentAs(moment, wanted!);
  return iso ? { feel: `${wanted}("${iso}")`, kind: wanted! } : undefined;
}

/** While evidence is gathered, the rest of the cell may hold what settles this value. */
function unsettled(value: Ambiguity, kind: ScalarKind, evidence: Evidence | undefined): Typed {
  if (!evidence) throw value;
  return { feel: "null", kind };
}

/** The unary tests of an input cell: a value, a comparison, a range, or a list of these. */
export function readTests(text: string, column: TypedColumn): Typed | undefined {
  const inner = negated(text);
  if (inner !== undefined) {
    const tests = readList(inner, column);
    return tests && { ...tests, feel: `not(${tests.feel})` };
  }
  return readList(text, column);
}

/** What follows `not(`, `!=`, `<>` or `≠`. */
export function negated(text: string): string | undefined {
  const match = /^(?:not ?\((.+)\)|(?:!=|<>|≠)(.+))$/is.exec(text);
  return (match?.[1] ?? match?.[2])?.trim();
}

function readList(text: string, column: TypedColumn): Typed | undefined {
  const whole = isNumberList(text, column) ? undefined : readTest(text, column);
  if (whole) return whole;
  for (const separator of [/,\s+|;|\sor\s(?!more|less)|\n/i, /,/]) {
    const items = text.split(separator);
    const tests = items.length > 1 ? items.map((item) => readTest(item.trim(), column)) : [undefined];
    if (!tests.every((test) => test !== undefined)) continue;
    const first = tests.find((test) => test.kind !== "any") ?? tests[0];
    const feel = tests.map((test) => test.feel).join(", ");
    return { feel, kind: first.kind, ordered: tests.some((test) => test.ordered) };
  }
  return undefined;
}

/** Digits with commas and no spaces, such as 1,5 or 100,200, may be one number or FEEL's list of several. */
function isNumberList(text: string, { kind, valueFormat }: TypedColumn): boolean {
  if (!/^\d+(?:,\d+)+$/.test(text) || /^0\d|,0\d/.test(text) || (kind !== "number" && kind !== "any")) return false;
  const isGrouped = /^[1-9]\d{0,2}(?:,\d{3})+$/.test(text);
  const isPair = text.indexOf(",") === text.lastIndexOf(",");
  if (isPair && valueFormat.decimal === ",") return false;
  if (!isGrouped && (!isPair || valueFormat.decimal === ".")) return true;
  const ways = `write ${text.replaceAll(",", isGrouped ? "" : ".")} or ${text.replaceAll(",", ", ")}`;
  throw new Ambiguity("decimal", `"${text}" could be one number or a list: ${ways}`);
}

function readTest(text: string, column: TypedColumn): Typed | undefined {
  const isBracketed = /^[[(\]].*\.\./.test(text);
  const value = isBracketed || /^[<>≤≥]/.test(text) ? undefined : readValue(text.replace(/^==?/, ""), column);
  if (value || text.length > MAX_TEST_LENGTH || column.kind === "string" || column.kind === "boolean") return value;
  return (isBracketed ? undefined : readComparison(text, column)) ?? readRange(text, column);
}

function readEnd(text: string, column: TypedColumn): Typed | undefined {
  // A range of postcodes, 01000-01999, is a range of numbers.
  const end = readValue(
    text,
    /^\s*\d+\s*$/.test(text) && column.kind === "any" ? { ...column, kind: "number" } : column,
  );
  return end && end.kind !== "boolean" && end.kind !== "any" ? end : undefined;
}

function readComparison(text: string, column: TypedColumn) {
  for (const [pattern, operator] of OPERATORS) {
    const match = pattern.exec(text);
    const end = match && readEnd(match[1] ?? match[2], column);
    if (end) return { feel: `${operator} ${end.feel}`, kind: end.kind, ordered: true, operator, end };
  }
  return undefined;
}

function readRange(text: string, column: TypedColumn): Typed | undefined {
  const range = (opening: string, low: Typed | undefined, high: Typed | undefined, closing: string) => {
    if (!low || !high || low.kind !== high.kind) return undefined;
    return { feel: `${opening}${low.feel}..${high.feel}${closing}`, kind: low.kind, ordered: true };
  };
  const bracketed = /^([[(\]])(.+?)(?:\.\.|;)(.+)([\])[])$/.exec(text);
  if (bracketed) return range(bracketed[1], readEnd(bracketed[2], column), readEnd(bracketed[3], column), bracketed[4]);
  const chained = /^(.+?)(<=|≤|<)\s*[x?]\s*(<=|≤|<)(.+)$/i.exec(text);
  if (chained) {
    const [opening, closing] = [chained[2] === "<" ? "(" : "[", chained[3] === "<" ? ")" : "]"];
    return range(opening, readEnd(chained[1], column), readEnd(chained[4], column), closing);
  }

  const ends = text.replace(/^(?:between|from) /i, "");
  const joints = /^between /i.test(text) ? / and /gi : / to | and |&&?|\.\.\.?|[-–—…]/gi;
  for (const { 0: joint, index } of ends.matchAll(joints)) {
    const [left, right] = [ends.slice(0, index).trim(), ends.slice(index + joint.length).trim()];
    const [low, high] = [readComparison(left, column), readComparison(right, column)];
    if (low?.operator[0] === "<" || high?.operator[0] === ">") continue;
    if (/and|&/i.test(joint) && !(low && high) && !/^between /i.test(text)) continue;
    // In 10-20%, the sign belongs to both ends.
    const from = low?.end ?? readEnd(right.endsWith("%") && /\d$/.test(left) ? `${left}%` : left, column);
    const to = from && (high?.end ?? readEnd(right, column));
    // 555-0100 and 2026-03 are no ranges.
    if (from?.kind === "number" && to && Number(from.feel) > Number(to.feel)) continue;
    const found = range(low?.operator === ">" ? "(" : "[", from, to, high?.operator === "<" ? ")" : "]");
    if (found) return found;
  }
  return undefined;
}
