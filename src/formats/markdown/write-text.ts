// Writes names, cells, settings and prose so that Markdown shows them as they are, and the reader takes them back.
import { alignedTable } from "./align.ts";

const longestRun = (text: string) => Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length));

export function codeSpan(text: string): string {
  const fence = "`".repeat(longestRun(text) + 1);
  const pad = /^[ `]|[ `]$/.test(text) && text.trim() ? " " : "";
  return fence + pad + text + pad + fence;
}

export function codeBlock(language: string, text: string): string {
  const fence = "`".repeat(Math.max(3, longestRun(text) + 1));
  return `${fence}${language}\n${text}\n${fence}`;
}

/** What Markdown would take for emphasis, a link, HTML or an escape goes in backticks. */
export function inlineText(text: string): string {
  const line = text.replace(/(?<!\s)\s*[\r\n]\s*/g, " ");
  return /[`\\~]|\*\S|\S\*|(?<![\p{L}\d])_|&#?\w+;|<[a-z/!?]|\]\(|^\s|\s$/iu.test(line) ? codeSpan(line) : line;
}

const PLAIN_NAME = /^(?!none$)[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}_ '/%?+-]*[\p{L}\p{N}\p{M}%?+])?$/iu;

/** A name that stays one name in a path, a list or a heading. */
export const nameText = (name: string): string => (PLAIN_NAME.test(name) ? name : codeSpan(name));

export const namesText = (names: readonly string[]): string => names.map(nameText).join(", ") || "none";

export function tableText(rows: readonly (readonly string[])[]): string {
  return alignedTable(rows.map((row) => row.map((cell) => cell.replaceAll("|", "\\|")))).join("\n");
}

/** A table with the columns that some row fills, and the first `kept` in any case. */
export function recordsText(records: readonly Record<string, string | undefined>[], kept = 2): string | undefined {
  if (records.length === 0) return undefined;
  const columns = Object.keys(records[0]).filter((name, at) => at < kept || records.some((record) => record[name]));
  return tableText([columns, ...records.map((record) => columns.map((name) => record[name] ?? ""))]);
}

export type SettingLines = Record<string, string | undefined | false>;

/** Several settings are a list, since Markdown would join their lines into one paragraph. */
export function settingsText(settings: SettingLines): string | undefined {
  const lines = Object.entries(settings).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return lines.length > 1 ? lines.map((line) => `- ${line}`).join("\n") : lines[0];
}

/** Prose that could be taken for a heading, a table, code or a setting is written as a quotation. */
export function proseText(...paragraphs: (string | undefined)[]): string | undefined {
  const text = paragraphs
    .filter((each) => each?.trim())
    .join("\n\n")
    .trim()
    .replaceAll("<!--", "&lt;!--");
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const isRisky = (line: string) =>
    line[0] !== ">" && /^(?:#|```|~~~|[=-]+$)|\||:|hit.?policy/i.test(line.replace(/:\/\//g, ""));
  return (lines.some(isRisky) ? lines.map((line) => `> ${line}`.trimEnd()) : lines).join("\n") || undefined;
}
