// Reads the smallest parts of FEEL from text: symbols, words, names, numbers and strings.

import type { DiagnosticCode } from "../../diagnostics/index.ts";
import { hintAt } from "./hints.ts";
import type { Span } from "./tree.ts";
import type { NameMatch } from "./vocabulary.ts";
import { isDigit, isNameStart, isSpace, separators, wordEnd } from "./words.ts";

/** Thrown within the parser. It is no `Error`, because a stack trace costs more than a parse. */
export class SyntaxFault {
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly span: Span;
  readonly hint: string | undefined;

  constructor(code: DiagnosticCode, message: string, span: Span, hint?: string) {
    this.code = code;
    this.message = message;
    this.span = span;
    this.hint = hint;
  }
}

const escapes: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "'": "'", "\\": "\\" };
const ESCAPE = /\\(?:u([\da-fA-F]{4})|U((?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/gs;
const NAME_SYMBOLS = "./-'’+*";

/** Always stands at the start of a token: white space and comments are skipped after each. */
export class Scanner {
  declare protected readonly text: string;
  declare protected at: number;
  /** Where the last token ended. */
  declare protected last: number;

  constructor(text: string) {
    this.text = text;
    this.at = 0;
    this.last = 0;
  }

  /** The code unit at the position, or 0 past the end. */
  protected peek(ahead = 0): number {
    return this.at + ahead < this.text.length ? this.text.charCodeAt(this.at + ahead) : 0;
  }

  protected advanceTo(end: number): void {
    this.last = end;
    this.at = end;
    for (let code = this.peek(); code === 47 || isSpace(code); code = this.peek()) {
      if (code !== 47) this.at++;
      else if (!this.skipComment()) break;
    }
  }

  private skipComment(): boolean {
    const closer = this.sees("//") ? "\n" : this.sees("/*") ? "*/" : undefined;
    if (!closer) return false;
    const end = this.text.indexOf(closer, this.at + 2);
    if (end < 0 && closer === "*/") this.fail("this comment is never closed", { start: this.at, end: this.at + 2 });
    this.at = end < 0 ? this.text.length : end + closer.length;
    return true;
  }

  protected get done(): boolean {
    return this.at >= this.text.length;
  }

  protected sees(symbol: string): boolean {
    return this.peek() === symbol.charCodeAt(0) && (symbol.length === 1 || this.text.startsWith(symbol, this.at));
  }

  protected take(symbol: string): boolean {
    if (!this.sees(symbol)) return false;
    this.advanceTo(this.at + symbol.length);
    return true;
  }

  protected seesWord(word: string): boolean {
    return this.sees(word) && wordEnd(this.text, this.at) === this.at + word.length;
  }

  protected takeWord(word: string): boolean {
    return this.seesWord(word) && this.take(word);
  }

  protected expect(token: string): void {
    if (!(isNameStart(token.charCodeAt(0)) ? this.takeWord(token) : this.take(token))) this.unexpected(`"${token}"`);
  }

  protected unexpected(wanted: string): never {
    if (this.done) this.fail(`expected ${wanted}, but the text ends`, { start: this.last, end: this.last });
    const end = Math.max(this.at + 1, wordEnd(this.text, this.at));
    const from = this.sees("=") && this.text[this.at - 1] === "=" ? this.at - 1 : this.at;
    const hint = hintAt(this.text.slice(from, from + 10));
    this.fail(
      `expected ${wanted}, but found ${JSON.stringify(this.text.slice(this.at, end))}`,
      { start: this.at, end },
      hint,
    );
  }

  protected fail(message: string, span: Span, hint?: string): never {
    throw new SyntaxFault("syntax-error", message, span, hint);
  }

  protected readDigits(): string {
    const start = this.at;
    this.skipDigits();
    if (this.peek() === 46 && isDigit(this.peek(1))) this.skipDigits(1);
    if ((this.peek() | 32) === 101) {
      const sign = this.peek(1) === 43 || this.peek(1) === 45 ? 1 : 0;
      if (isDigit(this.peek(1 + sign))) this.skipDigits(1 + sign);
    }
    const digits = this.text.slice(start, this.at);
    this.advanceTo(this.at);
    return digits;
  }

  private skipDigits(after = 0): void {
    this.at += after;
    while (isDigit(this.peek())) this.at++;
  }

  /** An unknown escape stays as it is, so that a pattern may be written `"\d"`. */
  protected readString(): string {
    const { text, at: start } = this;
    let end = start + 1;
    let escaped = false;
    for (; end < text.length && text.charCodeAt(end) !== 34; end++) {
      if (text.charCodeAt(end) !== 92) continue;
      escaped = true;
      end++;
    }
    if (end >= text.length) this.fail("this string is never closed", { start, end: text.length });
    this.advanceTo(end + 1);
    const raw = text.slice(start + 1, end);
    if (!escaped) return raw;
    return raw.replace(ESCAPE, (whole, short, long, letter) =>
      letter ? (escapes[letter] ?? whole) : String.fromCodePoint(Number.parseInt(short ?? long, 16)),
    );
  }

  /** A name in backticks; or a known name or a word, with the words that follow up to a keyword. */
  protected readName(known?: NameMatch): string {
    const { text, at: start } = this;
    if (this.sees("`")) {
      const end = text.indexOf("`", start + 1);
      if (end < 0) this.fail("this name is never closed", { start, end: text.length });
      this.advanceTo(end + 1);
      return text.slice(start + 1, end);
    }
    if (!known && !isNameStart(this.peek())) this.unexpected("a name");
    this.advanceTo(known?.end ?? wordEnd(text, start));
    let name = known?.name ?? text.slice(start, this.last);
    for (let end = wordEnd(text, this.at); end > this.at; end = wordEnd(text, this.at)) {
      const word = text.slice(this.at, end);
      if (separators.has(word) || (word === "instance" && /^\s+of\b/.test(text.slice(end, end + 40)))) break;
      name += ` ${word}`;
      this.advanceTo(end);
    }
    return name;
  }

  /** Where a name that is being declared ends. It may hold keywords and the symbols that DMN allows in names. */
  protected declaredNameEnd(): number {
    if (this.sees("`")) return this.text.indexOf("`", this.at + 1) + 1 || this.at;
    if (!isNameStart(this.peek())) return this.at;
    const { text } = this;
    let end = this.at;
    for (let index = end; index < text.length; index++) {
      if (isSpace(text.charCodeAt(index))) continue;
      if (text.startsWith("/*", index) || text.startsWith("//", index)) break;
      const next = NAME_SYMBOLS.includes(text[index]) ? index + 1 : wordEnd(text, index);
      if (next === index) break;
      end = next;
      index = end - 1;
    }
    return end;
  }

  protected readDeclaredName(): string {
    if (this.sees("`")) return this.readName();
    const [start, end] = [this.at, this.declaredNameEnd()];
    if (end === start) this.unexpected("a name");
    this.advanceTo(end);
    return this.text.slice(start, end).replace(/\s+/g, " ");
  }

  /** Whether the symbol follows the text that ends at `end`. */
  protected follows(end: number, symbol: string): boolean {
    const { at, last } = this;
    this.advanceTo(end);
    const found = this.sees(symbol);
    this.at = at;
    this.last = last;
    return found;
  }

  /** Items between commas, up to and including the closing symbol. */
  protected readUntil<Item>(closer: string, read: () => Item): Item[] {
    const items: Item[] = [];
    if (this.take(closer)) return items;
    do items.push(read());
    while (this.take(","));
    if (!this.take(closer)) this.unexpected(`"," or "${closer}"`);
    return items;
  }
}
