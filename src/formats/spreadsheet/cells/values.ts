// Turns one value that is typed into a table's cell, such as "gold", 15% or 4 Mar 2026, into FEEL.
import type { ScalarKind } from "../../../rows/values/cell-reader.ts";
import { momentAs, readDuration, readMoment } from "../../../rows/values/dates.ts";
import { Ambiguity, type Evidence, readBoolean, type ValueFormat } from "../../../rows/values/format.ts";
import { isCode, readNumber } from "../../../rows/values/numbers.ts";
import type { Neighbours } from "./neighbours.ts";

export interface TypedColumn {
  /** Under "any", each cell's own look decides, and bare words are left to the caller. */
  kind: ScalarKind;
  valueFormat: ValueFormat;
  evidence?: Evidence;
  header?: string;
  neighbours?: Neighbours;
  /** Whether the cell lists the column's allowed values, and so holds no rule's condition. */
  isAllowedValues?: boolean;
}

export interface Typed {
  feel: string;
  kind: ScalarKind;
  /** Whether it compares by order, as a range does. */
  ordered?: boolean;
  /** The ISO date, where a column of dates and times names a whole day. */
  day?: string;
}

/** Thrown for a cell that can be meant in two ways. The hint says how to write each. */
export class TwoReadings {
  readonly message: string;
  readonly hint: string;
  /** The type of value that both readings have, where they share one. */
  kind?: ScalarKind;

  constructor(text: string, ...readings: [meaning: string, written: string][]) {
    this.message = `"${text}" could be ${readings.map(([meaning]) => meaning).join(", or ")}`;
    this.hint = `write ${readings[0][1]} for the first, or ${readings[1][1]} for the second`;
  }

  of(kind: ScalarKind): this {
    this.kind = kind;
    return this;
  }
}

const QUOTED = /^"(?:[^"\\\n]|\\.)*"$/;
/** Word processors and spreadsheets curl the quotes that are typed, and SQL's are single. */
const OTHER_QUOTES = /^(?:[“„«]([^“”«»]*)[”“»]|['‘]([^'‘’]*)['’])$/;
const TRUTH = /^(?:true|false|wahr|falsch|vrai|faux|[✓✔✗✘])$/i;
/** 9:00-17:30 is a range, and no time with an offset. */
const TIME_RANGE = /^\d+:\d\d(?: ?[ap]m)? ?-\d+:\d\d$/i;

export function quote(text: string): string {
  return JSON.stringify(text);
}

/** FEEL's string for text in quotes of any kind. */
export function readQuoted(text: string): string | undefined {
  if (QUOTED.test(text)) return text;
  const match = OTHER_QUOTES.exec(text);
  return match ? quote(match[1] ?? match[2]) : undefined;
}

/** Throws an `Ambiguity` where the value can be read in two ways. */
export function readValue(typed: string, column: TypedColumn): Typed | undefined {
  const { kind, valueFormat, evidence } = column;
  const text = typed.trim();
  if (text === "null") return { feel: text, kind: "any" };
  if (kind === "string" || kind === "any") {
    const feel = readQuoted(text);
    if (feel || kind === "string") return feel ? { feel, kind: "string" } : undefined;
  }
  if (kind === "boolean" || (kind === "any" && TRUTH.test(text))) {
    const truth = readBoolean(text);
    return truth === undefined ? undefined : { feel: String(truth), kind: "boolean" };
  }
  if (kind === "duration" || (kind === "any" && /^-?P[\dT]/.test(text))) {
    const duration = readDuration(text);
    return duration ? { feel: `duration("${duration}")`, kind: "duration" } : undefined;
  }
  if (kind === "number" || (kind === "any" && !isCode(text))) {
    const number = readAmount(text, column);
    if (number instanceof Ambiguity) return unsettled(number, "number", evidence);
    if (number !== undefined) return { feel: number, kind: "number" };
    if (kind === "number") return undefined;
  }
  const clock = kind === "time" ? text.replace(/^noon$/i, "12:00").replace(/^midnight$/i, "00:00") : text;
  const moment = TIME_RANGE.test(clock) ? undefined : readMoment(clock, valueFormat, evidence);
  if (moment instanceof Ambiguity) return unsettled(moment, "date", evidence);
  if (!moment) return undefined;
  const wanted = kind === "any" ? moment.kind : kind;
  const iso = momentAs(moment, wanted);
  const day = moment.kind === "date" && wanted !== "date" ? moment.iso : undefined;
  return iso ? { feel: `${wanted}("${iso}")`, kind: wanted, day } : undefined;
}

function readAmount(text: string, { valueFormat, evidence, header }: TypedColumn): string | Ambiguity | undefined {
  // In a table, 5- may be half a range.
  if (text.endsWith("-")) return undefined;
  // Under "Weight (kg)", a cell may repeat the unit. The digits of "Sales (000)" or "Age (1)" are no unit.
  const unit = header?.endsWith(")") ? header.slice(header.lastIndexOf("(") + 1, -1) : "";
  const digits = /^[^\d%]/.test(unit) && text.endsWith(unit) ? text.slice(0, -unit.length) : text;
  // Bounds are round, so 1.500 is as likely to be fifteen hundred as one and a half, whatever the file's separator.
  const isRound = /\d[.,]\d00(?!\d)/.test(digits);
  return readNumber(digits, isRound ? { decimal: valueFormat.decimal } : valueFormat, evidence);
}

/** While evidence is gathered, the rest of the cell may hold what settles this value. */
function unsettled(value: Ambiguity, kind: ScalarKind, evidence: Evidence | undefined): Typed {
  if (!evidence) throw value;
  return { feel: "null", kind };
}
