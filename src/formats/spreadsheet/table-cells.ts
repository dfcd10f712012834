// Decides what each cell of a table's column is: a typed value, FEEL, or bare text. Writers ask it too, to be sure.
import { didYouMean, type Location, RulingError } from "../../diagnostics/index.ts";
import { type Cell, cellText, isErrorValue } from "../../rows/cell.ts";
import type { ScalarKind } from "../../rows/values/cell-reader.ts";
import { Ambiguity } from "../../rows/values/format.ts";
import { isCode } from "../../rows/values/numbers.ts";
import type { Names } from "./names.ts";
import { negated, quote, readTests, readValue, type Typed, type TypedColumn } from "./typed-cells.ts";

export interface CellColumn extends TypedColumn {
  isInput: boolean;
  /** The names that a formula may use. */
  names: Names;
  /** Whether a formula may also use names that only the rest of the model can tell. */
  open: boolean;
}

export interface ReadCell extends Typed {
  /** How it was read. */
  as: "blank" | "value" | "formula" | "words";
  language?: string;
  uses?: string[];
}

const ANYTHING = /^(?:|[-–—*]|any|otherwise|else|all others?)$/i;
/** A band with a unit, such as 18-25 years, over 5 kg or 10k-20k, which may be meant as numbers or as text. */
const BAND = /^(?:\d[\d.,]*\s?\p{L}*\s?(?:[-–]|to)\s?|(?:over|under|above|below|up to) )\d[\d.,]*\s?\p{L}+$/iu;
const LANGUAGE = /^(?:(feel|juel|javascript|groovy):|language\((\S+)\):)\s*(.*)$/s;
/** What only FEEL looks like: a quote or a bracket at the start, a call, or a conditional. */
const FEEL_EXPRESSION = /^(?:["[{(]|@"|if\s.*\sthen\s.*\selse\s|for\s.*\sreturn\s)|^[a-z][a-z ]*[a-z]\(.*\)/s;
const FEEL_TEST = /^[<>=≤≥\]]|(?:^|[\s(,])\?(?:$|[\s.,)<>=])/;
const ARITHMETIC = /[\p{L}\d)]\s*\*\s*[\p{L}\d(]/u;
const SETTINGS = {
  decimal: 'add a row above the header with "Decimal mark" and "point" or "comma"',
  dateOrder: 'add a row above the header with "Date order" and "dmy" or "mdy", or write dates as 2026-03-31',
  yearsFrom: "write the year with four digits",
};

/** Throws a `RulingError` at `place` where the cell cannot be read. */
export function readCell(cell: Cell | undefined, column: CellColumn, place: () => Location = () => ({})): ReadCell {
  const { kind, isInput } = column;
  const text = cellText(cell).trim();
  const bad = (message: string, hint?: string) => new RulingError("invalid-cell", message, place(), hint);
  if (isInput ? ANYTHING.test(text) : /^[-–—]?$/.test(text))
    return { as: "blank", feel: isInput ? "-" : "", kind: "any" };
  if (isErrorValue(text)) throw bad(`the cell holds the spreadsheet error ${text}`);
  const marked = LANGUAGE.exec(text);
  if (marked) {
    const language = marked[2] ?? (marked[1] === "feel" ? undefined : marked[1]);
    const uses = language || column.open ? [] : column.names.inspect(marked[3], isInput).uses;
    return { as: "formula", feel: marked[3], kind: "any", language, uses };
  }

  try {
    // A real number cell has no format to doubt.
    const own = typeof cell === "string" ? column : { kind, valueFormat: { decimal: "." as const } };
    const typed = isInput ? readTests(text, own) : readValue(text, own);
    if (typed)
      return {
        as: "value",
        feel: sameFeel(typed.feel, text) ? text : typed.feel,
        kind: typed.kind,
        ordered: typed.ordered,
      };
  } catch (error) {
    if (!(error instanceof Ambiguity)) throw error;
    throw new RulingError("ambiguous-cell", error.message, place(), SETTINGS[error.setting]);
  }

  const takesWords = kind === "string" || kind === "any";
  const words = takesWords ? readWords(text, isInput) : undefined;
  const source = text
    .replace(/^=(?!=)\s*/, "")
    .replace(/^≤/, "<=")
    .replace(/^≥/, ">=");
  const looksLikeFeel =
    FEEL_EXPRESSION.test(text) || (isInput ? FEEL_TEST.test(text) : text[0] === "=") || ARITHMETIC.test(text);
  const { error, uses, unknown } = column.names.inspect(source, isInput);
  const formula = { as: "formula" as const, feel: source, kind: "any" as const, uses };
  // One word is text where text may stand, even if an input has the same name.
  const isOneName = uses.length === 1 && uses[0] === source;
  if (!error && unknown.length === 0 && (looksLikeFeel || (uses.length > 0 && !(takesWords && isOneName)))) {
    return formula;
  }
  if (words && (!looksLikeFeel || (isInput && /^(?:not ?\(|<>|=)[^"(]*$/i.test(text)))) {
    return { as: "words", feel: words, kind: "string" };
  }
  if (!error && looksLikeFeel && column.open) return formula;

  if (!looksLikeFeel) {
    const wasRange = kind === "number" && /^\d{4}-\d\d-\d\d$/.test(text);
    const hint = wasRange
      ? "a spreadsheet turns a range such as 10-20 into a date: write 10..20"
      : 'move any unit to the header or, if the column holds text, write ": text" after its name; in an output, put text in quotes';
    throw bad(`"${text}" is not a ${kind}${isInput ? ", or a test of one" : ""}`, hint);
  }
  const asText = "if it is text, put it in quotes";
  if (error)
    throw new RulingError(
      "invalid-cell",
      error.message,
      { ...place(), text: source, start: error.start, end: error.end },
      asText,
    );
  const listed = `if it is an input, list it in a row "Other inputs" above the header; ${asText}`;
  throw bad(
    `"${unknown[0]}" is not the name of a column or a table`,
    didYouMean(unknown[0], column.names.all()) ?? listed,
  );
}

/** Bare text. In an input cell, commas, semicolons and line breaks separate the values that match. */
function readWords(text: string, isInput: boolean): string {
  if (!isInput) return quote(text.normalize());
  const inner = negated(text);
  const items = (inner ?? text.replace(/^=/, "")).split(/[,;\n]/).map((item) => item.trim().normalize());
  const quoted = (item: string) => readValue(item, { kind: "string", valueFormat: {} })?.feel ?? quote(item);
  const list = items.filter(Boolean).map(quoted).join(", ") || quote(text);
  return inner === undefined ? list : `not(${list})`;
}

/** Whether two texts of FEEL differ only in spaces beside marks, and in zeros that end a fraction. */
export function sameFeel(a: string, b: string): boolean {
  const tight = (text: string) =>
    text.trim().replace(/("(?:[^"\\]|\\.)*")|\s*([,[\]()<>=]|\.\.)\s*|(?<=\d)(?:\.0+|(\.\d*[1-9])0+)(?!\d)/g, "$1$2$3");
  return a === b || tight(a) === tight(b);
}

/** The kind of a column that states none, from the cells that are read when any kind is allowed. */
export function inferKind(cells: (Cell | undefined)[], column: CellColumn): ScalarKind {
  const counts = new Map<ScalarKind, number>();
  const words: string[] = [];
  const anyKind: CellColumn = { ...column, kind: "any" };
  const used = new Set<string>();
  let ordered = false;
  for (const cell of cells) {
    const text = cellText(cell).trim();
    let kind: ScalarKind;
    try {
      const read = readCell(cell, anyKind);
      if (read.as === "words" && !column.names.has(text)) words.push(text);
      kind = read.as === "value" ? read.kind : "any";
      for (const name of read.uses ?? []) used.add(name);
      ordered ||= read.ordered === true;
    } catch (error) {
      if (!(error instanceof RulingError)) throw error;
      kind = error.code !== "ambiguous-cell" ? "any" : error.hint === SETTINGS.decimal ? "number" : "date";
    }
    if (kind !== "any") counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  if (counts.has("date and time")) counts.delete("date");
  const [commonest, count] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? ["any" as const, 0];
  const isYesOrNo = words.length > 0 && words.every((word) => /^(?:yes|no|y|n)$/i.test(word));
  if (column.isInput && isYesOrNo && (count === 0 || commonest === "boolean")) return "boolean";
  // Beside "Price * 0.9" and no text, "Price" is that input and no word.
  const isAllFormulas =
    !column.isInput && count + words.length === 0 && cells.some((cell) => used.has(cellText(cell).trim()));
  if (isAllFormulas) return "number";
  if (words.length === 0) return counts.size > 1 && (!column.isInput || counts.has("string")) ? "any" : commonest;
  if (column.isInput && words.filter((word) => BAND.test(word)).length > words.length / 2) return "number";
  // A few words among numbers are more likely slips than text, and are reported as such.
  if (ordered || (count > words.length && !words.some(isCode))) return counts.has("string") ? "any" : commonest;
  return column.isInput || count === 0 || words.some(isCode) ? "string" : "any";
}
