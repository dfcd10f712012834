// The grammar of an input cell of bare text. What looks like a condition is read as one, or refused with both readings.
import { namesInRange } from "./calendar-names.ts";
import { emptinessTest, members, negated } from "./conditions.ts";
import { comparedWith, DOWNWARD, UPWARD } from "./ranges.ts";
import type { CellColumn } from "./read-cell.ts";
import { quote, readQuoted, TwoReadings } from "./values.ts";

/** Common values that start with the word of an operator. */
const SET_PHRASES =
  /^(?:not (?:applicable|available)|in (?:progress|review|stock|transit|store|person|use|arrears|force|service))$/i;
const PART = /^(?:(does not|doesn't|not) )?(start|begin|end|contain)(?:s|n?ing)?(?: with)?(?:\s*\((.+)\)|:? (.+))$/is;
const PART_FUNCTIONS: Record<string, string> = { s: "starts with", b: "starts with", e: "ends with", c: "contains" };
const CODE = /^[A-Z][A-Z\d]{1,4}$/;
const RANKED = new RegExp(` (?:or|and|&) (?:${UPWARD}|${DOWNWARD}|better|worse)$`, "i");
/** A band with a unit, such as 18-25 years, 65+ kg or 10k-20k, and numbers that any language's word joins. */
const BAND =
  /^(?:between |from )?\p{Sc}?\d[\d.,]*\s?[\p{L}°²³%]*\s?(?:[-–—~]| to | and )\s?\p{Sc}?\d[\d.,]*\s?[\p{L}°][\p{L}/²³ ]*$|^\d[\d.,]*\s?\p{L}*\+(?: \p{L}+)?$|^(?:\p{L}+ )?\d[\d.,:/-]* (?:to|and|bis|à|a|tot|et|und) \d|^(?:ab|bis|über|unter) \d/iu;
/** Signs and words that no plain value holds, each with a way to write the condition. */
const OPERATORS: [RegExp, string][] = [
  [/[<>≤≥≠=]|&&|^[!~^]/, 'a comparison in FEEL, such as >= "B"'],
  [
    /\.\.(?!\.?$)|^\p{L} ?(?:[-–]| to ) ?\p{L}$|^(\p{L}+-?)\d+ ?(?:[-–]| to ) ?\1\d+$|^between .+ and /iu,
    'the values with commas, or a range such as ["A".."F"]',
  ],
  [
    /\*|\?(?!$)|\d\?$|^\d{2,}x{2,}$|^%|\p{L}%$|^(?:not )?(?:like|matches) \S*[^\p{L}\s]/iu,
    'a pattern such as matches(?, "^10.{3}$")',
  ],
  [
    / (?:except|excluding|but not|and not|unless|oder|ou) |^(?:nicht|außer|sauf|niet|excepto) /i,
    "the values with commas, or not(…)",
  ],
  [
    /^(?:[01]\d|2[0-4])[.h]?[0-5]\d ?[-–] ?0\d[.h]?[0-5]\d$|^0\d[.h][0-5]\d ?[-–] ?\d\d[.h]\d\d$/,
    "times as 22:00-06:00",
  ],
];

/** The FEEL for a cell of bare text. Throws `TwoReadings`. */
export function readWords(text: string, column: CellColumn): string {
  if (column.isAllowedValues) return itemsOf(text).map(literal).join(", ");
  if (column.neighbours?.isDeclared(text)) return literal(text);
  const whole = emptinessTest(text, true);
  if (whole) return whole;
  const part = PART.exec(text);
  const isPart = part && (/^c/i.test(part[2]) ? !/ing\b/i.test(text) || /^not /i.test(text) : / with\b/i.test(text));
  if (isPart) {
    const operands = itemsOf(part[3] ?? part[4]).flatMap((item) => (readQuoted(item) ? item : item.split(/ or /i)));
    const tests = operands.map((item) => `${PART_FUNCTIONS[part[2][0].toLowerCase()]}(?, ${literal(item)})`).join(", ");
    return part[1] ? `not(${tests})` : tests;
  }
  const inner = negated(text) ?? bareNegation(text, column);
  const list = members(inner ?? text);
  const items = itemsOf(/^neither /i.test(text) ? list.replace(/,? nor /gi, ", ") : list);
  const tests = items.flatMap((item) => readItem(item, items.length > 1 || list !== text, column)).join(", ");
  return inner === undefined ? tests || quote(text) : `not(${tests})`;
}

/** Commas, semicolons, bars and line breaks separate values, except within quotes or brackets. */
function itemsOf(list: string): string[] {
  const items = list.match(
    /(?:(?<![^\s,;|])(?:"(?:[^"\\]|\\.){0,500}"|“[^”]{0,500}”|'[^']{0,500}'(?![^\s,;|]))|\([^()]{0,500}\)|[^,;|\n])+/g,
  );
  return (items ?? []).map((item) => item.trim().normalize()).filter(Boolean);
}

function literal(item: string): string {
  return item === "null" ? item : (readQuoted(item) ?? quote(item.normalize()));
}

function twoReadings(item: string, meaning: string, written: string): TwoReadings {
  return new TwoReadings(item, [meaning, written], ["that text", quote(item)]);
}

/** "not gold" negates where the column shows that gold is a value, and the whole could be no third one. */
function bareNegation(text: string, { neighbours }: CellColumn): string | undefined {
  const rest = /^not (.+)/is.exec(text)?.[1];
  const [first] = itemsOf(text);
  if (!rest || SET_PHRASES.test(first) || neighbours?.isDeclared(first)) return undefined;
  const isShown = neighbours?.isValue(rest) && neighbours.holdOnly(rest, text);
  if (isShown || itemsOf(rest).every((item) => readQuoted(item) || neighbours?.isDeclared(item))) return rest;
  const asText = itemsOf(text).map(literal).join(", ");
  throw new TwoReadings(text, [`anything but ${rest}`, `not(${rest})`], ["text", asText]);
}

function readItem(typed: string, isInList: boolean, column: CellColumn): string[] {
  const { neighbours } = column;
  const item = isInList ? typed.replace(/^or /, "") : typed;
  if (readQuoted(item) || /^[\p{L}\p{N}_]{1,4}$/u.test(item) || neighbours?.isDeclared(item)) return [literal(item)];
  if (SET_PHRASES.test(item)) return [literal(item)];
  const names = namesInRange(item);
  if (names) return names.map(quote);

  const [, before, stem, after] = /^(\*?)([^*?<>=]+)(\*?)$/.exec(item) ?? [];
  if ((before || after) && stem.trim() === stem && !/ or /i.test(stem)) {
    const test = `${before && after ? "contains" : after ? "starts with" : "ends with"}(?, ${quote(stem)})`;
    // A* is a grade, and 5* a hotel.
    if (stem.length === 1 && !before) throw twoReadings(item, `all that starts with ${stem}`, `starts with ${stem}`);
    return [test];
  }
  if (RANKED.test(item) && !/\d/.test(item)) throw twoReadings(item, "a range", "the values with commas");
  const choices = item.split(/ or /i).map((choice) => choice.trim());
  if (choices.length > 1 && !RANKED.test(item)) {
    const isPlain = (choice: string) => readQuoted(choice) || CODE.test(choice) || /^[\p{Ll}\d_*-]+$|^.$/u.test(choice);
    const isList = isInList || choices.every(isPlain) || choices.some((choice) => neighbours?.isValue(choice));
    if (!isList) throw twoReadings(item, "a list", choices.join(", "));
    return choices.flatMap((choice) => readItem(choice, false, column));
  }
  refuseCondition(item, isInList, column);
  return [literal(item)];
}

function refuseCondition(item: string, isInList: boolean, column: CellColumn): void {
  const isValue = (text: string) => column.neighbours?.isValue(text) === true;
  if (/^not /i.test(item)) throw twoReadings(item, "a negation", "not(…) around the whole cell");
  for (const [pattern, written] of OPERATORS) if (pattern.test(item)) throw twoReadings(item, "a condition", written);
  const member = /^in (.+)/i.exec(item)?.[1];
  if (member && (isInList || CODE.test(member) || isValue(member))) throw twoReadings(item, "a list", "in (…)");

  const parts = item.replace(/^and /, "& ").split(/ and |\s*\/\s*|(?:^| )[&+] /i);
  const isList = parts.every((part) => CODE.test(part) || readQuoted(part)) || parts.every(isValue);
  if (
    parts.length > 1 &&
    (isList || (isInList && parts[0] === "") || (isInList && /^\S+ and \S+$/.test(item) && /^\P{Lu}+$/u.test(item)))
  ) {
    throw twoReadings(item, "a list", parts.filter(Boolean).join(", "));
  }
  const ends = item.split(/ to | [-–] /i);
  if (ends.length === 2 && ends.every(isValue)) throw twoReadings(item, "a range", "the values with commas");

  const [, from, to] = /^(\d{4,}) ?[-–] ?(\d{4,})$/.exec(item) ?? [];
  if (from?.length === to?.length && from < to && (from[0] === "0" || /zip|post|plz/i.test(column.header ?? ""))) {
    throw twoReadings(item, "a range of codes", `["${from}".."${to}"]`);
  }
  const operand = comparedWith(item) ?? "";
  if (column.names.has(operand))
    throw twoReadings(item, `a comparison with ${operand}`, "a sign such as >= before the name");
  // A column that is typed as text may hold the names of bands.
  if (!column.isTypeStated && isBand(item)) {
    throw twoReadings(item, "a test of a number", "the number alone, with its unit in the header,");
  }
}

export function isBand(text: string): boolean {
  return text.length < 100 && (BAND.test(text) || /^\p{Sc}?-?\d/u.test(comparedWith(text) ?? ""));
}
