// Tells FEEL from text in a cell, and refuses what is nearly FEEL.
import { didYouMean, type Location } from "../../../diagnostics/index.ts";
import type { Inspection } from "../names.ts";
import type { CellColumn, ReadCell } from "./column.ts";
import { quote, TwoReadings } from "./values.ts";

/** Thrown for a cell that has no reading. */
export class BadCell {
  readonly message: string;
  readonly hint: string | undefined;
  readonly span: Location | undefined;

  constructor(message: string, hint?: string, span?: Location) {
    this.message = message;
    this.hint = hint;
    this.span = span;
  }
}

/** What only FEEL looks like: a quote or a bracket at the start, a call, or a conditional. */
const EXPRESSION = /^(?:["[{(]|@"|if\s.*\sthen\s.*\selse\s|for\s.*\sreturn\s)|^[a-z][a-z ]*[a-z]\(.*\)/s;
const TEST = /^[<>=≤≥\]]|(?:^|[\s(,])\?(?:$|[\s.,)<>=])/;
const PRODUCT = /[\p{L}\d)]\s*\*\s*[\p{L}\d(]/u;
/** Conditions on bare text that start as FEEL does. */
const ON_WORDS =
  /^(?:not ?\(|in\(|<>|=)[^(]*(?:\([^(]*)?$|^[[({][^.,]*,[^.]*[\])}]$|^"[^"]*"\s*(?:[,;|]|or )|^\((?:blank|empty)\)$|^(?:starts with|ends with|contains)\([^?]*$/i;
/** Other tools leave out the first argument of these, which is the input. */
const WITHOUT_INPUT =
  /\b(starts with|ends with|contains|matches)\((?=\s*"(?:[^"\\]|\\.)*"\s*\))|\b(odd|even)\((?=\))|\b(list contains)\((?=[^,]*\))/g;
/** Longer text is prose. */
const MAX_NEAR_FORMULA_LENGTH = 200;
const AS_TEXT = "if it is text, put it in quotes";
const CODE = /^[\p{L}\p{N}_]+(?:[-/.][\p{L}\p{N}_]+)+$/u;

/** `undefined` where the cell is no formula, and may be bare text. */
export function readFormula(text: string, column: CellColumn): ReadCell | undefined {
  const { kind, isInput, names } = column;
  const takesWords = kind === "string" || kind === "any";
  const source = asFeel(text, isInput);
  const looksLikeFeel = EXPRESSION.test(text) || (isInput ? TEST.test(text) : text[0] === "=") || PRODUCT.test(text);
  const found = names.inspect(source, isInput);
  const { error, uses, unknown } = found;
  if (!error && unknown.length === 0 && (looksLikeFeel || uses.length > 0)) {
    // One word is text where text may stand, even if an input has the same name.
    if (takesWords && !looksLikeFeel && (uses[0] === source || isCode(text, uses[0], column))) return undefined;
    if (isInput && /^"[^"]*"\s+(?:or|and) /.test(text)) return undefined;
    return { as: "formula", feel: isInput ? asTest(source, found, column) : source, kind: "any", uses };
  }
  if (takesWords && !isInput && !looksLikeFeel && !column.isTypeStated) refuseNearFormula(text, found, column);
  if (!looksLikeFeel || (takesWords && isInput && ON_WORDS.test(text) && !/(?:^|[\s(,])\?/.test(text)))
    return undefined;
  if (!error && column.open) return { as: "formula", feel: source, kind: "any", uses };

  if (error) throw new BadCell(error.message, AS_TEXT, { text: source, start: error.start, end: error.end });
  throw unknownName(unknown[0], column);
}

function unknownName(name: string, { names }: CellColumn): BadCell {
  const listed = `if it is an input, list it in a row "Other inputs" above the header; ${AS_TEXT}`;
  return new BadCell(`"${name}" is not the name of a column or a table`, didYouMean(name, names.all()) ?? listed);
}

function asFeel(text: string, isInput: boolean): string {
  const source = text
    .replace(/^=(?!=)\s*/, "")
    .replace(/^≤/, "<=")
    .replace(/^≥/, ">=");
  if (!isInput || !source.includes("(")) return source;
  return source.replace(WITHOUT_INPUT, (call, _, hasNoOther) => `${call}${hasNoOther ? "?" : "?, "}`);
}

/** SKU-1001 is a code beside a column SKU of text, and Price-5 is arithmetic. */
function isCode(text: string, name: string, { kind, isInput, header, textInputs, names }: CellColumn): boolean {
  if (!CODE.test(text) || (text.includes(".") && !/\.\d/.test(text))) return false;
  if (name === header || textInputs?.has(name) || (isInput && kind === "string")) return true;
  if (!isInput) return false;
  const spaced = text.replace(/[-/]/g, " $& ");
  throw new TwoReadings(text, [`arithmetic on ${names.escape(name)}`, spaced], ["that text", quote(text)]);
}

/** FEEL compares an input with a cell's value, so a condition that does not use `?` would never match. */
function asTest(source: string, { isCondition, uses }: Inspection, { kind, header = "", names }: CellColumn): string {
  if (kind === "string" && /^[<>]=?\s*-?[\d.]+$/.test(source)) {
    throw new BadCell(`"${source}" compares numbers, and the column holds text`, AS_TEXT);
  }
  if (source === "?") throw new TwoReadings(source, ["any value", "-"], ["that text", quote(source)]);
  if (!isCondition || kind === "boolean") return source;
  if (uses.includes(header)) return names.replace(source, header, "?");
  const hint =
    'move it to a column of its own or, to compare this input, write "?" for it; before other FEEL, put "feel:"';
  throw new BadCell(`"${source}" is a condition that does not test this column`, hint);
}

/** An output such as `Price - Discount` with a name that is unknown, or `Weight x 2`, would be given as text. */
function refuseNearFormula(text: string, { error, uses, unknown }: Inspection, column: CellColumn): void {
  if (text.length > MAX_NEAR_FORMULA_LENGTH) return;
  const isNumeric = (name: string) => column.names.has(name.trim()) && !column.textInputs?.has(name.trim());
  const isSum = !error && /\s[-+/]\s/.test(text) && (uses.some(isNumeric) || /^\p{L}+ [+/] [\d.]+$/u.test(text));
  const factors = text.split(/\s[x÷]\s|\s*×\s*|% of /);
  if (isSum && unknown.length > 0) throw unknownName(unknown[0], column);
  const addsShare = isNumeric(/^(.+?)\s*[-+]\s*[\d.,]+ ?%$/.exec(text)?.[1] ?? "");
  const isExcel = /^(?:IF|MIN|MAX|SUM|ROUND|ABS)\(.*\)$|^I[Ff] .* (?:THEN|[Tt]hen) .* (?:ELSE|[Ee]lse) /.test(text);
  if ((factors.length > 1 && factors.some(isNumeric)) || addsShare || isExcel) {
    throw new TwoReadings(text, ["a formula", "FEEL, such as max(Weight * 2, 5),"], ["that text", quote(text)]);
  }
}
