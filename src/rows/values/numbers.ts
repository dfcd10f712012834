// Numbers as people and spreadsheets write them: 1,234.5, 1 234,5, (12), $(12), 15%, €9.90.
import { Ambiguity, type DecimalMark, type Evidence, type ValueFormat } from "./format.ts";

const MAX_LENGTH = 200;
/** Already as it will be given back. Three decimal places might be a group of thousands. */
const PLAIN = /^(?:0|-?[1-9]\d*)(?:\.(?!\d{3}$)\d*[1-9])?$/;
const DRESSED = /^([-+]?) ?(?:\p{Sc} ?)?([-+]?)([\d.,' ]*\d[.,]?)(?:e([-+]?\d{1,4}))? ?(%|\p{Sc})?(-?)$/iu;
// Groups have three digits, but for India's groups of two before the last.
const WITH_POINT = /^(\d*|[1-9]\d{0,2}([, '])(?:(?:\d{3}\2)*|(?:\d\d\2)+)\d{3})(?:\.(\d*))?$/;
const WITH_COMMA = /^(\d*|[1-9]\d{0,2}([. '])(?:\d{3}\2)*\d{3})(?:,(\d+))?$/;

/** The number in plain digits, all of them, or `undefined` where the text is no number. */
export function readNumber(text: string, format: ValueFormat, evidence?: Evidence): string | Ambiguity | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  if (PLAIN.test(text) && !text.includes(".")) return text;
  if (PLAIN.test(text) && format.decimal !== ",") {
    evidence?.decimals.add(".");
    return text;
  }
  // An accounting format writes zero as a dash.
  if (!/\p{Nd}/u.test(text)) return /^\s*(?:\p{Sc}\s*-|-\s*\p{Sc})\s*$/u.test(text) ? "0" : undefined;
  const plain = text
    .trim()
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace(/\s/g, " ")
    .replace(/[−–]/g, "-")
    .replaceAll("’", "'")
    .replace(/^(\p{Sc}) *\(/u, "($1")
    .replace(/\) ?(\p{Sc})$/u, "$1)");
  const bracketed = plain.startsWith("(") && plain.endsWith(")");
  const match = DRESSED.exec(bracketed ? plain.slice(1, -1) : plain);
  if (!match) return undefined;
  const [, before, between, digits, exponent = "0", unit, after] = match;
  const sign = before + between + after + (bracketed ? "-" : "");
  if (sign.length > 1) return undefined;

  // Money seldom has three decimal places, so nothing is presumed of 1.000 €.
  const settled = /\p{Sc}/u.test(plain) ? { decimal: format.decimal } : format;
  const magnitude = chooseReading(digits, text.trim(), settled, evidence);
  if (typeof magnitude !== "string") return magnitude;
  const digitsOnly = shifted(magnitude, Number(exponent) - (unit === "%" ? 2 : 0));
  return sign === "-" && digitsOnly !== "0" ? `-${digitsOnly}` : digitsOnly;
}

/** Moves the decimal point to the right, which multiplies by a power of ten and loses no digit. */
function shifted(magnitude: string, places: number): string {
  if (Math.abs(places) >= MAX_LENGTH) return `${magnitude}e${places}`;
  const point = magnitude.split(".")[0].length + places;
  const digits = "0".repeat(Math.max(0, 1 - point)) + magnitude.replace(".", "").padEnd(point, "0");
  const at = Math.max(1, point);
  return `${digits.slice(0, at)}.${digits.slice(at)}`.replace(/^0+(?=\d)|\.0*$|(?<!0)0+$/g, "");
}

function chooseReading(digits: string, text: string, format: ValueFormat, evidence?: Evidence) {
  const [point, comma] = [WITH_POINT, WITH_COMMA].map((pattern) => {
    const match = pattern.exec(digits);
    return match ? `${match[1].replace(/\D/g, "") || "0"}${match[3] ? `.${match[3]}` : ""}` : undefined;
  });
  if (point === comma) return point;
  const readings = { ".": point, ",": comma };
  if (point !== undefined && comma !== undefined) {
    const mark = format.decimal ?? (digits.includes(format.presumedDecimal ?? "?") && format.presumedDecimal);
    if (!format.decimal) evidence?.missing.add("decimal");
    if (mark) return readings[mark];
    return new Ambiguity("decimal", `"${text}" is ${point} with a decimal point, and ${comma} with a decimal comma`);
  }
  const mark: DecimalMark = point === undefined ? "," : ".";
  evidence?.decimals.add(mark);
  if ((format.decimal ?? mark) === mark) return readings[mark];
  const expected = format.decimal === "." ? "point" : "comma";
  return new Ambiguity("decimal", `"${text}" does not fit the decimal ${expected} that this file is read with`);
}

/** Digits that name something and count nothing, such as the postcode 01234 or a telephone number. */
export function isCode(text: string): boolean {
  return /^\s*(?:0\d|\+\d{7}|\+\d+ )/.test(text);
}

/** The position of the first cell whose currency sign differs from an earlier one, or -1. */
export function otherCurrencyAt(count: number, cellAt: (at: number) => unknown): number {
  let first: string | undefined;
  for (let at = 0; at < count; at++) {
    const cell = cellAt(at);
    const sign = typeof cell === "string" ? /\p{Sc}/u.exec(cell)?.[0] : undefined;
    first ??= sign;
    if (sign !== undefined && sign !== first) return at;
  }
  return -1;
}
