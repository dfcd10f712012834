// Decides what each cell of a table is: a typed value, FEEL, or bare text. Writers ask it too, to be sure.
import { type Location, RulingError } from "../../../diagnostics/index.ts";
import { type Cell, cellText, foldName, isErrorValue, spreadsheetError } from "../../../rows/cell.ts";
import { Ambiguity } from "../../../rows/values/format.ts";
import type { CellColumn, ReadCell } from "./column.ts";
import { readTests } from "./conditions.ts";
import { readFormat1 } from "./format-1.ts";
import { BadCell, readFormula } from "./formulas.ts";
import { quote, readValue, TwoReadings, type Typed } from "./values.ts";
import { readWords } from "./words.ts";

export const ANYTHING = /^(?:|[-–—*]|any|otherwise|else|all others?)$/i;
const ANYTHING_IN_WORDS =
  /^(?:(?:any|every)thing(?: else)?|(?:any|every)(?:one|body|where) else|catch[- ]?all|no matter|any (?:other|value)|all (?:else|values)|(?:don['’]t|do not) care|--+|[(<](?:any|all)[)>])$/i;
/** Among numbers and dates these can only mean anything, but among text they are also common values. */
export const CATCH_ALL = /^(?:all|others?|default|rest)$/i;
/** Text that is a value more often than not, with the way to write what else it may mean. */
const AMBIGUOUS_TEXTS: [RegExp, string][] = [
  [CATCH_ALL, "- to match any value"],
  [/^(?:either|both|whatever|remaining|the rest|irrelevant|fallback|unlisted|row)$/i, "- to match any value"],
  [/^(?:(?:any|every)(?:one|body|where)|elsewhere|worldwide|alle|andere|sonstige|autres)$/i, "- to match any value"],
  [/^(?:[Nn]on[- ]|[Oo]utside (?:the )?)[A-Z]{2,4}$/, "not(…) around the values that should not match"],
  [/^\p{Ll}{3,}\+$/u, "each value that should match, with commas"],
  [/^(?:blank|empty|null)$/i, "(blank) to match no value"],
  [/^\p{Ll}+ (?:and|&|\+) \p{Ll}+$/u, "a comma between values that should each match"],
];
const DITTO = /^(?:ditto|(?:same )?as above|see above|[〃″↑]|-"-)$/i;
const LANGUAGE = /^(?:(feel|juel|javascript|groovy):|language\((\S+)\):)\s*(.*)$/s;
const SETTINGS = {
  decimal: 'add a row above the header with "Decimal mark" and "point" or "comma"',
  dateOrder: 'add a row above the header with "Date order" and "dmy" or "mdy", or write dates as 2026-03-31',
  yearsFrom: "write the year with four digits",
};

/** Throws a `RulingError` at `place` where the cell cannot be read. */
export function readCell(cell: Cell | undefined, column: CellColumn, place: () => Location = () => ({})): ReadCell {
  const read = tryCell(cell, column);
  if (read instanceof Ambiguity) throw new RulingError("ambiguous-cell", read.message, place(), SETTINGS[read.setting]);
  if (read instanceof TwoReadings) throw new RulingError("ambiguous-cell", read.message, place(), read.hint);
  if (read instanceof BadCell)
    throw new RulingError("invalid-cell", read.message, { ...place(), ...read.span }, read.hint);
  return read;
}

/** The cell's reading, or why it has none. */
export function tryCell(cell: Cell | undefined, column: CellColumn): ReadCell | Ambiguity | TwoReadings | BadCell {
  const { isInput } = column;
  const text = cellText(cell).trim();
  if (isInput ? ANYTHING.test(text) && !isDeclaredWord(text, column) : /^[-–—]?$/.test(text)) return blank(column);
  if (isErrorValue(text)) {
    const { message, hint } = spreadsheetError(text);
    return new BadCell(message, hint);
  }
  const marked = LANGUAGE.exec(text);
  if (marked) {
    const language = marked[2] ?? (marked[1] === "feel" ? undefined : marked[1]);
    const uses = language || column.open ? [] : column.names.inspect(marked[3], isInput).uses;
    return { as: "formula", feel: marked[3], kind: "any", language, uses };
  }

  let read: ReturnType<typeof tryCell>;
  try {
    // A cell that is stored as a number has a decimal point, whatever the text around it has. Its format may show it
    // as a percentage, so the other cells tell nothing about it.
    read = readText(
      text,
      typeof cell === "string" ? column : { ...column, valueFormat: { decimal: "." }, neighbours: undefined },
    );
  } catch (error) {
    if (!(error instanceof Ambiguity || error instanceof TwoReadings || error instanceof BadCell)) throw error;
    read = error;
  }
  const today = "as" in read ? read : undefined;
  const exported = column.isFormat1 && typeof cell === "string" ? readFormat1(text, column, today) : undefined;
  if (!exported || (today && sameFeel(today.feel, exported.feel))) return read;
  const message = `"${text}" is read as ${exported.as === "words" ? "text" : "plain FEEL"}, as Ruling 0.1 exported it`;
  const hint = 'to read the table by today\'s grammar, add a row above "Role" with "Ruling format" and 2';
  return { ...exported, warning: { message, hint } };
}

/** A word such as "any" is a value where the column is known to take it. Version 0.1 made no such exception. */
const isDeclaredWord = (text: string, { isAllowedValues, isFormat1, neighbours }: CellColumn): boolean =>
  /^\p{L}/u.test(text) && !isAllowedValues && !isFormat1 && neighbours?.isDeclared(text) === true;

const blank = ({ isInput }: CellColumn): ReadCell => ({ as: "blank", feel: isInput ? "-" : "", kind: "any" });

function readText(text: string, column: CellColumn): ReadCell {
  const { kind, isInput } = column;
  const takesWords = kind === "string" || kind === "any";
  const mayCatchAll = isInput && !column.isAllowedValues && !column.neighbours?.isDeclared(text);
  if (mayCatchAll && (matchesAnything(text, column) || (!takesWords && CATCH_ALL.test(text)))) return blank(column);
  const typed = isInput ? readTests(text, column) : readValue(text, column);
  if (typed?.kind === "number" && !column.evidence) refuseBarePercentage(text, typed, column);
  if (typed)
    return {
      as: "value",
      feel: sameFeel(typed.feel, text) ? text : typed.feel,
      kind: typed.kind,
      ordered: typed.ordered,
    };

  if (DITTO.test(text) && !column.isAllowedValues && !column.neighbours?.isDeclared(text))
    throw new TwoReadings(text, ["the cell above", "that cell again"], ["that text", quote(text)]);
  const formula = readFormula(text, column);
  if (formula) return formula;
  if (!takesWords) {
    const wasRange = kind === "number" && /^\d{4}-\d\d-\d\d$/.test(text);
    const hint = wasRange
      ? "a spreadsheet turns a range such as 10-20 into a date: write 10..20"
      : 'move any unit to the header or, if the column holds text, write ": text" after its name; in an output, put text in quotes';
    throw new BadCell(`"${text}" is not a ${kind}${isInput ? ", or a test of one" : ""}`, hint);
  }
  if (!isInput) return { as: "words", feel: quote(text.normalize()), kind: "string" };
  if (mayCatchAll && /^all$/i.test(text)) throw new TwoReadings(text, ["any value", "-"], ["that text", quote(text)]);
  const feel = readWords(text, column);
  // "Other countries" under Country is in the same doubt as "other".
  const gist = matchesAnything(text.replace(/^(?:other|remaining) /i, "all "), column) ? "other" : text;
  const written =
    mayCatchAll && feel === quote(text) ? AMBIGUOUS_TEXTS.find(([pattern]) => pattern.test(gist))?.[1] : undefined;
  if (!written) return { as: "words", feel, kind: "string" };
  const warning = {
    message: `"${text}" is read as that text`,
    hint: `write ${written}, or ${feel} with its quotes for the text`,
  };
  return { as: "words", feel, kind: "string", warning };
}

/** Among percentages, 10 is likelier to lack its sign than to mean 1000%. */
function refuseBarePercentage(text: string, { feel }: Typed, { neighbours, isAllowedValues }: CellColumn): void {
  if (isAllowedValues || /[%\p{Sc}]/u.test(text) || !neighbours?.arePercentages()) return;
  const large = feel.match(/\d+(?:\.\d+)?/g)?.find((number) => Number(number) > 1);
  if (large)
    throw new TwoReadings(text, ["a percentage, as other cells are", `${large}%`], ["a plain number", `feel: ${feel}`]);
}

/** Also "any country" and "all other countries", under the header Country. */
function matchesAnything(text: string, { header = "" }: CellColumn): boolean {
  const noun = /^(?:any|all|every) (?:other )?(.+)/i.exec(text)?.[1];
  const singular = (word: string) => foldName(word).replace(/(?:ies|y|e?s|e)$/, "");
  return ANYTHING_IN_WORDS.test(text) || (noun !== undefined && singular(noun) === singular(header));
}

/** Whether two texts of FEEL differ only in spaces beside marks, and in zeros that end a fraction. */
export function sameFeel(a: string, b: string): boolean {
  const tight = (text: string) =>
    text
      .trim()
      .replace(
        /((?<!\\)"(?:[^"\\]|\\.)*")|(?:(?<!\s)\s+)?([,[\]()<>=]|\.\.)\s*|(?<=\d)(?:\.0+|(\.\d*[1-9])0+)(?!\d)/g,
        "$1$2$3",
      );
  return a === b || tight(a) === tight(b);
}
