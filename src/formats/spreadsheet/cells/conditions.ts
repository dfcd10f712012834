// The grammar of an input cell whose values have a type: a test, a list of tests, or the negation of either.
import { Ambiguity } from "../../../rows/values/format.ts";
import { calendarTest } from "./calendar-names.ts";
import { DOWNWARD, readRange, UPWARD, wholeDay } from "./ranges.ts";
import { readValue, TwoReadings, type Typed, type TypedColumn } from "./values.ts";

const MAX_TEST_LENGTH = 200;
const NEGATION =
  /^(?:not ?\((.+)\)|(?:!=|<>|≠|!(?=\p{L}))(.+)|(?:is )?not (?:in (?![([{])(.+,.+)|(in\b ?[([{].+|(?:one|any) of .+))|(?:is not|isn['’]t|(?:is )?not equal to|none of|neither|(?:(?:all|any|anything|everything) )?(?:except(?: for)?|excluding|other than)|(?:all|any|anything|everything) but):? (.+))$/isu;
const MEMBERSHIP =
  /^(?:(?:is )?(?:one of|any of|either):? |(?:is )?in ?(?=[([{])|is (?!not )|equals |equal to |exactly |==?(?![<>]))\s*/i;
const NO_VALUE = /^(?:\((?:blank|empty)\)|is (?:blank|empty|missing|null))$/i;
const ANY_VALUE = /^(?:is )?(?:not |non-?)(?:blank|empty|missing|null)$/i;
/** In a column of yes and no. */
export const YES_AND_NO = /^(?:both|either|y(?:es)? ?\/ ?no?)$/i;
const SEPARATORS = [new RegExp(`,? n?or (?!(?:${UPWARD}|${DOWNWARD})(?:$|,)|equal)|,\\s+|[;\\n]|\\|\\|?`, "i"), /,/];

/** What a plain negation applies to: `not(…)`, `<> …`, `not in (…)`, `all except …`. A bare "not" may be text. */
export function negated(text: string): string | undefined {
  return NEGATION.exec(text)?.slice(1).find(Boolean)?.trim();
}

/** The list in `in (…)`, `one of …` or `(…, …)`. */
export function members(text: string): string {
  const rest = text.replace(MEMBERSHIP, "");
  const inner = /^(?:\((.*)\)|\[(.*)\]|\{(.*)\})$/s.exec(rest)?.slice(1).find(Boolean);
  return inner && !inner.includes("..") && (rest !== text || inner.includes(",")) ? inner.trim() : rest;
}

/** The test for a phrase such as "is empty" or "not blank". Text is also empty where it has no characters. */
export function emptinessTest(text: string, isText: boolean): string | undefined {
  const none = isText && !/null$/i.test(text) ? 'null, ""' : "null";
  if (NO_VALUE.test(text) || (!isText && /^(?:blank|empty|missing|null)$/i.test(text))) return none;
  return ANY_VALUE.test(text) ? `not(${none})` : undefined;
}

/** `undefined` where the cell is something else, such as bare text or a formula. */
export function readTests(typed: string, column: TypedColumn): Typed | undefined {
  const { kind } = column;
  const emptiness = kind === "any" ? undefined : emptinessTest(typed, kind === "string");
  if (emptiness) return { feel: emptiness, kind: "any" };
  if (kind === "boolean" && YES_AND_NO.test(typed)) return { feel: "true, false", kind };
  const text = withoutSubject(typed, column.header);
  const tests = /^not ?\(/i.test(text) ? undefined : readList(text, column);
  if (tests) return tests;
  const inner = negated(text) ?? /^(?:not|outside(?: of)?) (.+)/is.exec(text)?.[1];
  const opposite = inner === undefined ? undefined : readList(inner, column);
  return opposite && { ...opposite, feel: `not(${opposite.feel})` };
}

/** Under the header Age, `Age > 18` is `> 18`, and `18 < Age < 65` is `18 < x < 65`. */
function withoutSubject(text: string, header?: string): string {
  if (!/[<>=≤≥≠]/.test(text) || /["']/.test(text) || !/[\p{L}?]/u.test(text)) return text;
  const parts = text.split(/([<>=≤≥≠!]+| and | or )/);
  const named = parts.map((part) => (header && part.trim() === header ? part.replace(header, "?") : part)).join("");
  return named.replace(/(?<=^|\band |\bor |& )[x?]\s*(?=[<>=≤≥≠]|!=)/gi, "");
}

function readList(text: string, column: TypedColumn): Typed | undefined {
  const isPrefixed = MEMBERSHIP.test(text);
  const whole = isPrefixed || isNumberList(text, column) ? undefined : readTest(text, column);
  // A list in square brackets is FEEL as it stands.
  if (whole || (text[0] === "[" && !text.includes("..") && !/\d\s*[-–]/.test(text))) return whole;
  const list = members(text);
  const only = list === text || isNumberList(list, column) ? undefined : readTest(list, column);
  if (only) return only;
  for (const separator of SEPARATORS) {
    const items = list.split(separator);
    const tests = items.length > 1 ? items.map((item) => readTest(item.trim(), column)) : [undefined];
    if (!tests.every((test) => test !== undefined)) continue;
    if (tests.length === 2 && !column.isAllowedValues && !column.evidence) refuseEverything(text, tests);
    const first = tests.find((test) => test.kind !== "any") ?? tests[0];
    const feel = tests.map((test) => test.feel).join(", ");
    return { feel, kind: first.kind, ordered: tests.some((test) => test.ordered) };
  }
  return undefined;
}

const tidied = (text: string) =>
  text
    .replace(/[＜＞＝]/g, (sign) => sign.normalize("NFKC"))
    .replace(/\s+/g, " ")
    .replace(/([<>]) =/g, "$1=")
    .replace(/,? \(?inclusive\)?$/i, "");

/** A comma means "or", so `> 10, < 20` would hold for every number. */
function refuseEverything(text: string, tests: Typed[]): void {
  const [low, high] = [">", "<"].map((sign) => tests.find(({ feel }) => feel[0] === sign)?.feel);
  const [from, to] = [low, high].map((feel) => feel?.slice(2).trim());
  if (!from || !to || !(tests[0].kind === "number" ? Number(from) < Number(to) : from < to)) return;
  throw new TwoReadings(text, ["both conditions", `${low} and ${high}`], ["either, which always holds", "-"]);
}

/** Digits with commas and no spaces, such as 1,5 or 100,200, may be one number or FEEL's list of several. */
function isNumberList(text: string, { kind, valueFormat }: TypedColumn): boolean {
  if (!/^\d+(?:,\d+)+$/.test(text) || (kind !== "number" && kind !== "any")) return false;
  // 1,05 is a number, but 10115,01067 may be two postcodes.
  if (/^0\d|,0\d/.test(text) && !/^[1-9]\d{3,},0\d{3,}$/.test(text)) return false;
  const isGrouped = /^[1-9]\d{0,2}(?:,\d{3})+$/.test(text);
  const isPair = text.indexOf(",") === text.lastIndexOf(",");
  if (isPair && valueFormat.decimal === ",") return false;
  if (!isGrouped && (!isPair || valueFormat.decimal === ".") && !/,0\d/.test(text)) return true;
  const ways = `write ${text.replaceAll(",", isGrouped ? "" : ".")} or ${text.replaceAll(",", ", ")}`;
  throw new Ambiguity("decimal", `"${text}" could be one number or a list: ${ways}`);
}

function readTest(text: string, column: TypedColumn): Typed | undefined {
  const { kind } = column;
  const value = /^[<>≤≥[\]]/.test(text) ? undefined : readValue(text.replace(/^==?(?![<>])/, ""), column);
  if (value) return value.day ? wholeDay(value) : value;
  if (text.length > MAX_TEST_LENGTH || kind === "string" || kind === "boolean") return undefined;
  const onCalendar = kind.startsWith("date") ? calendarTest(text) : undefined;
  if (onCalendar) return { feel: onCalendar, kind };
  return kind === "time" || /[\d"]/.test(text) ? readRange(tidied(text), column) : undefined;
}
