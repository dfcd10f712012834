// The text that a cell, a heading or a setting shows once its Markdown is rendered.
import { withoutComments } from "./blocks.ts";

const entities: Record<string, string> = {
  lt: "<",
  gt: ">",
  amp: "&",
  quot: '"',
  nbsp: " ",
  le: "≤",
  ge: "≥",
  ne: "≠",
  vert: "|",
  apos: "'",
  ndash: "–",
  mdash: "—",
  euro: "€",
  pound: "£",
};
const MARKUP = /("(?:[^"\\]|\\.)*"|`[^`]*`)|\\([!-/:-@[-`{-~])|&(\w+);|&#(\d{1,5}|x[\da-fA-F]{1,4});|<br ?\/?>/g;

const EMPHASISED = /^(?:(\*{1,3})(?!\s)([^*]*[^\s*\\])\1|(_{1,3})(?!\s)([^_]*[^\s_\\])\3)$/;
/** Emphasis or a strike through a part of a cell, a tag, or an entity. */
const OTHER_MARKUP =
  /(?<![\p{L}\p{N}])(\*\*|~~|__?)[\p{L}\p{N}][^*~_]*(?<!\s)\1(?![\p{L}\p{N}])|<\/[a-z]+>|&(\w{2,});/gu;

/** The first piece of Markdown that the page renders and that `plainText` leaves as it is written. */
export function unreadMarkup(source: string): string | undefined {
  if (!/[*_~&]|<\//.test(source) || codeIn(source) !== undefined) return undefined;
  const unquoted = source.replace(MARKUP, (whole, _, __, entity) => (entity ? whole : " "));
  for (const [piece, , entity] of plainText(unquoted.trim()).matchAll(OTHER_MARKUP))
    if (!entity || !Object.hasOwn(entities, entity)) return piece;
  return undefined;
}

/** The content of a text that is one code span. */
export function codeIn(text: string): string | undefined {
  const fence = /^`+/.exec(text)?.[0];
  if (!fence || text.length <= 2 * fence.length || !text.endsWith(fence)) return undefined;
  const content = text.slice(fence.length, -fence.length);
  if (content.endsWith("`") || content.match(/`+/g)?.includes(fence)) return undefined;
  return /^ \s*\S.* $/s.test(content) ? content.slice(1, -1) : content;
}

/** Text in quotes or backticks keeps its backslashes, which FEEL needs. */
export function plainText(source: string): string {
  if (!/[`\\*_&^]|<[!b]/.test(source)) return source;
  const code = codeIn(source);
  if (code !== undefined) return code;
  const footnote = /(?<=.)\[\^[\w-]{1,50}\]$/.exec(source);
  if (footnote) return plainText(source.slice(0, footnote.index).trim());
  const text = withoutComments(source).trim();
  const emphasised = EMPHASISED.exec(text);
  if (emphasised) return plainText(emphasised[2] ?? emphasised[4]);
  const items = /^[`*_].*,/.test(text) ? splitOutside(text, ",") : [];
  if (items.length > 1 && items.every((item) => EMPHASISED.test(item) || codeIn(item) !== undefined))
    return items.map(plainText).join(", ");
  return text.replace(MARKUP, (whole, quoted, escaped, entity, number) => {
    if (entity) return Object.hasOwn(entities, entity) ? entities[entity] : whole;
    return quoted ?? escaped ?? (number ? String.fromCharCode(Number(`0${number}`)) : "\n");
  });
}

/** A cell as it would be written outside a table, where a pipe needs no backslash. */
export const unpiped = (cell: string): string => (cell.includes("|") ? cell.replaceAll("\\|", "|") : cell);

/** Splits at each separator that stands outside backticks and parentheses. */
export function splitOutside(text: string, separator: string): string[] {
  const parts = [""];
  let [depth, isCode] = [0, false];
  for (const character of text) {
    if (character === "`") isCode = !isCode;
    else if (!isCode) depth += character === "(" ? 1 : character === ")" && depth > 0 ? -1 : 0;
    if (character === separator && depth === 0 && !isCode) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim());
}

/** The names in `a, b, c`. */
export const namesIn = (text: string): string[] =>
  /^(?:none)?$/i.test(text) ? [] : splitOutside(text, ",").map(plainText);

/** The steps of `Customer.address.country`. A name in backticks may hold dots. */
export const pathIn = (text: string): string[] => splitOutside(text, ".").map(plainText);
