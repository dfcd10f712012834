// Numbers as people and spreadsheets write them: 1,234.5, 1 234,5, (12), 15%, €9.90.
import { Decimal } from "decimal.js";
import { type DecimalMark, type Evidence, type Spelling, Unclear } from "./spelling.ts";

const LONGEST = 200;
/** Already as it will be given back. Three decimal places might be a group of thousands. */
const PLAIN = /^(?:0|-?[1-9]\d*)(?:\.(?!\d{3}$)\d*[1-9])?$/;
const DRESSED = /^([-+]?) ?(?:\p{Sc} ?)?([-+]?)([\d.,' ]*\d[.,]?)(?:e([-+]?\d{1,4}))? ?(%|\p{Sc})?(-?)$/iu;
// Groups have three digits, but for India's groups of two before the last.
const WITH_POINT = /^(\d*|[1-9]\d{0,2}([, '])(?:(?:\d{3}\2)*|(?:\d\d\2)+)\d{3})(?:\.(\d*))?$/;
const WITH_COMMA = /^(\d*|[1-9]\d{0,2}([. '])(?:\d{3}\2)*\d{3})(?:,(\d+))?$/;

/** The number in plain spelling with every digit, or `undefined` where the text is no number. */
export function readNumber(text: string, spelling: Spelling, evidence?: Evidence): string | Unclear | undefined {
  if (text.length > LONGEST) return undefined;
  if (PLAIN.test(text) && !text.includes(".")) return text;
  if (PLAIN.test(text) && spelling.decimal !== ",") {
    evidence?.decimals.add(".");
    return text;
  }
  if (!/\p{Nd}/u.test(text)) return undefined;
  const plain = text
    .trim()
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace(/\s/g, " ")
    .replace(/[−–]/g, "-")
    .replaceAll("’", "'");
  const bracketed = plain.startsWith("(") && plain.endsWith(")");
  const match = DRESSED.exec(bracketed ? plain.slice(1, -1) : plain);
  if (!match) return undefined;
  const [, before, between, digits, exponent = "0", unit, after] = match;
  const sign = before + between + after + (bracketed ? "-" : "");
  if (sign.length > 1) return undefined;

  const magnitude = chooseReading(digits, text.trim(), spelling, evidence);
  if (typeof magnitude !== "string") return magnitude;
  const value = new Decimal(`${sign}${magnitude}e${Number(exponent) - (unit === "%" ? 2 : 0)}`);
  return Math.abs(value.e) < LONGEST ? value.toFixed() : value.toExponential();
}

function chooseReading(digits: string, text: string, spelling: Spelling, evidence?: Evidence) {
  const [point, comma] = [WITH_POINT, WITH_COMMA].map((pattern) => {
    const match = pattern.exec(digits);
    return match ? `${match[1].replace(/\D/g, "") || "0"}${match[3] ? `.${match[3]}` : ""}` : undefined;
  });
  if (point === comma) return point;
  const readings = { ".": point, ",": comma };
  if (point !== undefined && comma !== undefined) {
    const mark = spelling.decimal ?? (digits.includes(spelling.presumedDecimal ?? "?") && spelling.presumedDecimal);
    if (mark) return readings[mark];
    return new Unclear("decimal", `"${text}" is ${point} with a decimal point, and ${comma} with a decimal comma`);
  }
  const mark: DecimalMark = point === undefined ? "," : ".";
  evidence?.decimals.add(mark);
  if ((spelling.decimal ?? mark) === mark) return readings[mark];
  const expected = spelling.decimal === "." ? "point" : "comma";
  return new Unclear("decimal", `"${text}" does not fit the decimal ${expected} that this file is read with`);
}

/** A double where it stands for the same number, else a `Decimal`. */
export function exactNumber(plain: string): number | Decimal {
  const double = Number(plain);
  if (String(double) === plain) return double;
  const decimal = new Decimal(plain);
  return decimal.eq(double) ? double : decimal;
}

/** Digits that name something and count nothing, such as the postcode 01234 or a telephone number. */
export function isCode(text: string): boolean {
  return /^\s*(?:0\d|\+\d{7}|\+\d+ )/.test(text);
}
