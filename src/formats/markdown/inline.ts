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
  vert: "|",
};
const MARKUP = /("(?:[^"\\]|\\.)*"|`[^`]*`)|\\([!-/:-@[-`{-~])|&(\w+);|&#(\d{1,5});|<br ?\/?>/g;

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
  const emphasised = /^(\*\*|__|\*|_)(?![\s*_])([^*_]*[^\s*_\\])\1$/.exec(text);
  if (emphasised) return plainText(emphasised[2]);
  return text.replace(MARKUP, (whole, quoted, escaped, entity, number) => {
    if (entity) return Object.hasOwn(entities, entity) ? entities[entity] : whole;
    return quoted ?? escaped ?? (number ? String.fromCharCode(number) : "\n");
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
