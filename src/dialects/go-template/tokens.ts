// Splits a Go template into text and the tokens of its actions.
import { Fault } from "../../feel/values/fault.ts";
import { type FeelNumber, parseNumber } from "../../feel/values/number.ts";

export interface Span {
  start: number;
  end: number;
}

/** A problem in a template, at load or while it is rendered. */
export class TemplateError {
  readonly message: string;
  readonly span: Span | undefined;
  readonly hint: string | undefined;

  constructor(message: string, span?: Span, hint?: string) {
    this.message = message;
    this.span = span && { start: span.start, end: span.end };
    this.hint = hint;
  }
}

export interface Token extends Span {
  /** Punctuation is a `mark`; so are `{{` and `}}`. */
  kind: "text" | "mark" | "word" | "field" | "variable" | "constant" | "end";
  text: string;
  value?: string | FeelNumber;
}

const SPACE = /[ \t\r\n]*/y;
const COMMENT = /\{\{(-[ \t\r\n])?\/\*/y;
const patterns: [Token["kind"], RegExp][] = [
  ["mark", /:=|[=|(),]/y],
  ["constant", /"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)+'|[+-]?\.?\d(?:[eEpP][+-]|[\w.])*/y],
  ["field", /\.[\p{L}\p{Nd}_]*/uy],
  ["variable", /\$[\p{L}\p{Nd}_]*/uy],
  ["word", /[\p{L}_][\p{L}\p{Nd}_]*/uy],
];

function matchAt(pattern: RegExp, source: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(source)?.[0];
}

const isSpace = (character: string | undefined): boolean => character !== undefined && " \t\r\n".includes(character);

export const escapes: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
};

function unquote(literal: string, span: Span): string {
  const body = literal.slice(1, -1);
  if (literal[0] === "`") return body.replaceAll("\r", "");
  return body.replace(
    /(?:\\x[\da-fA-F]{2}|\\[0-3][0-7]{2})+|\\u[\da-fA-F]{4}|\\U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|\\./gu,
    (each) => {
      if (each.length > 3 && /u/i.test(each[1])) return String.fromCodePoint(Number.parseInt(each.slice(2), 16));
      if (each.length > 3) {
        const bytes = each
          .split("\\")
          .slice(1)
          .map((byte) => Number(byte[0] === "x" ? `0${byte}` : `0o${byte}`));
        return literal[0] === "'" ? String.fromCharCode(...bytes) : new TextDecoder().decode(Uint8Array.from(bytes));
      }
      if (each[1] === literal[0] || Object.hasOwn(escapes, each[1])) return escapes[each[1]] ?? each[1];
      throw new TemplateError(`${each} is no escape`, span);
    },
  );
}

function constantOf(literal: string, span: Span): string | FeelNumber {
  if (/^["`]/.test(literal)) return unquote(literal, span);
  if (literal[0] === "'") {
    const characters = [...unquote(literal, span)];
    if (characters.length === 1) return characters[0].codePointAt(0)!;
    throw new TemplateError("single quotes hold one character", span, "write text in double quotes");
  }
  const sign = literal[0] === "-" ? "-" : "";
  const digits = literal
    .replace(/^[+-]/, "")
    .replace(/(?<=[\da-fxo])_(?=[\da-f])/gi, "")
    .replace(/^0(?=\d+$)/, "0o");
  const decimal = /^0(?:x[\da-f]+|o[0-7]+|b[01]+)$/i.test(digits) ? String(BigInt(digits)) : digits;
  const number = /^(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(decimal) ? parseNumber(sign + decimal) : undefined;
  if (number === undefined || number instanceof Fault) throw new TemplateError(`${literal} is no number`, span);
  return number;
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let at = 0;
  const take = (kind: Token["kind"], text: string): void => {
    const span = { start: at, end: at + text.length };
    tokens.push({ kind, text, ...span, value: kind === "constant" ? constantOf(text, span) : undefined });
    at = span.end;
  };
  const skipSpace = (): void => {
    at += matchAt(SPACE, source, at)!.length;
  };
  /** Passes `}}`, or ` -}}` and the space after it. */
  const close = (): boolean => {
    const trims = isSpace(source[at]) && source.startsWith("-}}", at + 1);
    if (!trims && !source.startsWith("}}", at)) return false;
    at += trims ? 4 : 2;
    if (trims) skipSpace();
    return true;
  };

  function action(opening: Span): void {
    for (let start = at; !close(); start = at) {
      if (isSpace(source[at])) at++;
      else {
        const [kind, pattern] = patterns.find(([, each]) => matchAt(each, source, start)) ?? [];
        if (kind) take(kind, matchAt(pattern!, source, at)!);
        else if (at >= source.length) throw new TemplateError("this {{ is never closed", opening);
        else {
          const problem = /["'`]/.test(source[at]) ? "this quote is never closed" : `unexpected ${source[at]}`;
          throw new TemplateError(problem, { start, end: start + 1 });
        }
      }
    }
    tokens.push({ kind: "mark", text: "}}", start: opening.start, end: at });
  }

  while (at < source.length) {
    const found = source.indexOf("{{", at);
    const open = found < 0 ? source.length : found;
    const trims = source[open + 2] === "-" && isSpace(source[open + 3]);
    let end = open;
    while (trims && end > at && isSpace(source[end - 1])) end--;
    if (end > at) take("text", source.slice(at, end));
    at = open;
    if (found < 0) break;
    const opening = { start: open, end: open + 2 };
    const comment = matchAt(COMMENT, source, at);
    if (comment) {
      at = source.indexOf("*/", at + comment.length) + 2;
      if (at < 2 || !close()) throw new TemplateError("this comment must end with */}}", opening);
    } else {
      take("mark", "{{");
      if (trims) at++;
      action(opening);
    }
  }
  at = source.length;
  take("end", "");
  return tokens;
}
