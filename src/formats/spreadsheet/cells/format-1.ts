// Cells as version 0.1 exported them: FEEL, or bare text. Today's grammar reads some of each in another way.
import type { CellColumn, ReadCell } from "./column.ts";
import { quote } from "./values.ts";

/** FEEL would take these as arithmetic or as lists, but they were ranges, dates and numbers then too. */
const NOTATION = /^[^[("]*\d(?:\s*-\s*|,)\d|^[^"]*\d-\d\d?-\d|^\([\d.]+\)$|^0\d/;
const NEVER_BARE = /^\P{L}|^not ?\(|^[a-z][a-z ]*[a-z]\(.*\)|"|^null$/su;
/** How the tests and values began that 0.1 read in a column with no type. */
const TYPED =
  /^(?:true|false|wahr|falsch|vrai|faux|P[\dT]|up to|at |until|from|under|below|(?:less|more|greater) than (?!or)|before|over|above|after|between|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)/i;

/** `undefined` where the cell means what it would today. `today` is that reading, if there is one. */
export function readFormat1(text: string, column: CellColumn, today?: ReadCell): ReadCell | undefined {
  const { kind, isInput, names, valueFormat } = column;
  const takesWords = kind === "string" || kind === "any";
  const { error, uses, unknown } = names.inspect(text, isInput);
  if (!error && unknown.length === 0) {
    const hasDecimalComma = (valueFormat.decimal ?? valueFormat.presumedDecimal) === ",";
    const isText = uses.length > 0 ? takesWords && uses[0] === text : kind === "string" && !/["[({<>?*]/.test(text);
    const isNotation = uses.length === 0 && (NOTATION.test(text) || (hasDecimalComma && /\d[.,]\d/.test(text)));
    const isTruth = kind === "boolean" && /^[01]$/.test(text);
    if (!isText && !isNotation && !isTruth && text[0] !== "=" && !/^!=/.test(text)) {
      return { as: today?.as === "value" ? "value" : "formula", feel: text, kind: "any", uses };
    }
  }
  if (!takesWords || NEVER_BARE.test(text) || (kind === "any" && today?.as === "value" && TYPED.test(text)))
    return undefined;
  const items = isInput ? text.split(/[,;\n]/).map((item) => item.trim()) : [text];
  const literals = items.filter(Boolean).map((item) => (item === "null" ? item : quote(item.normalize())));
  return { as: "words", feel: literals.join(", "), kind: "string" };
}
