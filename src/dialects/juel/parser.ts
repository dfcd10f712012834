// Translates JUEL, the expression language of Camunda 7 and Flowable, to FEEL's syntax tree.
import { asLimitError, checkDepth } from "../../feel/limits.ts";
import { SyntaxFault } from "../../feel/syntax/scanner.ts";
import type { Node, Span } from "../../feel/syntax/tree.ts";
import { Fault } from "../../feel/values/fault.ts";
import { isNumber, negate, parseNumber } from "../../feel/values/number.ts";
import { quote } from "../../feel/values/print.ts";
import { properties } from "../../feel/values/properties.ts";
import { applied, literal } from "../syntax.ts";
import { hasMethod } from "./methods.ts";

interface Token extends Span {
  kind: "number" | "string" | "name" | "symbol" | "end";
  text: string;
}

const TOKEN =
  /\s*(?:((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)|("[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*')|([\p{L}_$][\p{L}\d_$]*)|([=!<>]=|&&|\|\||\S)|$)/suy;
const VARIABLE_LOOK_UP = /^\.resolve\(\s*(["'])([^"'\\]+)\1\s*\)\.(?:getValue\(\)|value\b)/;
const tokenKinds = ["number", "string", "name", "symbol"] as const;

/** The operators that are spelt as words. */
const words = new Map(
  Object.entries({
    or: "||",
    and: "&&",
    eq: "==",
    ne: "!=",
    lt: "<",
    gt: ">",
    le: "<=",
    ge: ">=",
    div: "/",
    mod: "%",
    not: "!",
    empty: "empty",
  }),
);
const constants = new Map(Object.entries({ true: true, false: false, null: null }));

/** The binary operators, from the loosest to the tightest. */
const levels = [["||"], ["&&"], ["==", "!="], ["<", ">", "<=", ">="], ["+", "-"], ["*", "/", "%"]];

export const isWrapped = (text: string): boolean => /^\s*[$#]\{/.test(text);

/** The `${…}` around the text is optional. `prefix` is read before the text, and takes no room in the offsets. */
export function parseJuel(text: string, prefix = ""): Node {
  try {
    const parser = new Parser(prefix + text, prefix.length);
    return isWrapped(prefix + text) ? parser.template() : parser.bare();
  } catch (error) {
    const { code, message, hint } = error instanceof SyntaxFault ? error : asLimitError(error);
    const span = error instanceof SyntaxFault ? error.span : { start: 0, end: text.length };
    return { kind: "invalid", code, message, hint, start: span.start, end: span.end };
  }
}

function unsupported(what: string, span: Span): Node {
  const message = `Ruling does not run ${what} in JUEL`;
  return { kind: "invalid", code: "unsupported-logic", message, hint: "write it in FEEL", ...span };
}

class Parser {
  private readonly text: string;
  private readonly shift: number;
  private token: Token = { kind: "end", text: "", start: 0, end: 0 };
  /** Where the token before this one ended. */
  private last = 0;
  private depth = 0;

  constructor(text: string, shift: number) {
    this.text = text;
    this.shift = shift;
  }

  bare(): Node {
    this.next();
    const node = this.expression();
    if (this.token.kind !== "end") this.unexpected("an operator");
    return node;
  }

  /** One `${…}` gives its value; several, or one with text around it, give a string. */
  template(): Node {
    const text = this.text.trimEnd();
    const parts: Node[] = [];
    const opener = /(?<!\\)[$#]\{/g;
    for (let at = text.search(/\S/); at < text.length; ) {
      opener.lastIndex = at;
      const start = opener.exec(text)?.index ?? text.length;
      if (start > at)
        parts.push(literal(text.slice(at, start).replace(/\\(?=[$#]\{)/g, ""), { start: at, end: start }));
      if (start === text.length) break;
      this.next(start + 2);
      parts.push(this.expression());
      if (!this.sees("}")) this.unexpected('"}"');
      at = this.token.end;
    }
    const whole = { start: 0, end: text.length };
    return parts.length === 1 ? parts[0] : applied("join", [{ kind: "list", items: parts, ...whole }], whole);
  }

  private next(from = this.token.end): Token {
    const taken = this.token;
    TOKEN.lastIndex = from;
    const match = TOKEN.exec(this.text)!;
    const group = match.findIndex((each, index) => index > 0 && each !== undefined);
    const text = match[group] ?? "";
    const span = { start: TOKEN.lastIndex - text.length, end: TOKEN.lastIndex };
    const word = words.get(text);
    this.token = word
      ? { kind: "symbol", text: word, ...span }
      : { kind: tokenKinds[group - 1] ?? "end", text, ...span };
    this.last = from;
    return taken;
  }

  private span(start: number, end = this.last): Span {
    return { start: Math.max(0, start - this.shift), end: Math.max(0, end - this.shift) };
  }

  private sees(symbol: string): boolean {
    return this.token.kind === "symbol" && this.token.text === symbol;
  }

  private take(symbol: string): boolean {
    return this.sees(symbol) && this.next() !== undefined;
  }

  private expect(symbol: string): void {
    if (!this.take(symbol)) this.unexpected(quote(symbol));
  }

  private unexpected(wanted: string): never {
    const { kind, start, end } = this.token;
    if (this.sees("{") && this.text[start - 1] === "$") {
      const hint = `as in Camunda, a text with placeholders must start with one: write \${'some text '}\${name}`;
      throw new SyntaxFault(
        "syntax-error",
        "a placeholder stands inside a JUEL expression",
        this.span(start - 1, end),
        hint,
      );
    }
    const found = kind === "end" ? "the text ends" : `found ${quote(this.text.slice(start, end))}`;
    throw new SyntaxFault("syntax-error", `expected ${wanted} in JUEL, but ${found}`, this.span(start, end));
  }

  private expression(): Node {
    const { depth } = this;
    const { start } = this.token;
    checkDepth(++this.depth);
    let node = this.binary(0);
    if (this.take("?")) {
      const then = this.expression();
      this.expect(":");
      node = {
        kind: "if",
        cases: [{ condition: applied("boolean", [node], node), then }],
        else: this.expression(),
        ...this.span(start),
      };
    }
    this.depth = depth;
    return node;
  }

  private binary(level: number): Node {
    if (level === levels.length) return this.unary();
    const { depth } = this;
    const { start } = this.token;
    const operands = [this.binary(level + 1)];
    while (levels[level].some((symbol) => this.sees(symbol))) {
      const operator = this.next().text;
      operands.push(this.binary(level + 1));
      if (level < 2) continue;
      checkDepth(++this.depth);
      operands.push(applied(operator, operands.splice(0), this.span(start)));
    }
    this.depth = depth;
    if (operands.length === 1) return operands[0];
    const conditions = operands.map((operand) => applied("boolean", [operand], operand));
    return { kind: level === 0 ? "or" : "and", operands: conditions, ...this.span(start) };
  }

  private unary(): Node {
    if (!this.sees("!") && !this.sees("-") && !this.sees("empty")) return this.member();
    const { text: operator, start } = this.next();
    checkDepth(++this.depth);
    const operand = this.unary();
    const span = this.span(start);
    if (operator !== "-") return applied(operator, [operand], span);
    if (operand.kind === "literal" && isNumber(operand.value)) return literal(negate(operand.value), span);
    return applied("-", [literal(0, span), operand], span);
  }

  private member(): Node {
    const { start } = this.token;
    for (let base = this.primary(); ; checkDepth(++this.depth)) {
      if (this.take("[")) {
        const key = this.expression();
        this.expect("]");
        base = applied("[]", [base, key], this.span(start));
      } else if (this.take(".")) {
        if (this.token.kind !== "name") this.unexpected("a name");
        const { text: name, start: nameStart } = this.next();
        if (this.sees("(")) base = this.method(base, name, start, nameStart);
        // FEEL has `year` and its kin on dates too, where Java's count differently.
        else if (properties.has(name)) base = applied("[]", [base, literal(name, base)], this.span(start));
        else base = { kind: "path", base, name, ...this.span(start) };
      } else return base;
    }
  }

  private method(receiver: Node, name: string, start: number, nameStart: number): Node {
    const args = this.args();
    const span = this.span(start);
    if (!hasMethod(name, args.length)) return unsupported(`the method ${name}()`, this.span(nameStart));
    return applied("method", [receiver, literal(name, span), { kind: "list", items: args, ...span }], span);
  }

  private args(): Node[] {
    const args: Node[] = [];
    this.expect("(");
    if (this.take(")")) return args;
    do args.push(this.expression());
    while (this.take(","));
    this.expect(")");
    return args;
  }

  private primary(): Node {
    if (this.take("(")) {
      const inner = this.expression();
      this.expect(")");
      return inner;
    }
    if (this.token.kind === "symbol" || this.token.kind === "end") this.unexpected("a value");
    const { kind, text, start, end } = this.next();
    const span = this.span(start);
    if (kind === "string") return literal(text.slice(1, -1).replace(/\\(["'\\])/g, "$1"), span);
    if (kind === "number") {
      const value = parseNumber(text);
      if (value instanceof Fault) throw new SyntaxFault(value.code, value.message, span);
      return literal(value, span);
    }
    if (constants.has(text)) return literal(constants.get(text)!, span);
    // Camunda 7's way to read a variable whose name JUEL cannot spell.
    const lookUp = text === "variableContext" && VARIABLE_LOOK_UP.exec(this.text.slice(end, end + 300));
    if (lookUp) {
      this.next(end + lookUp[0].length);
      return { kind: "name", name: lookUp[2], ...this.span(start) };
    }
    const qualified = this.sees(":") && /^:\w+(?=\s*\()/.exec(this.text.slice(end, end + 100))?.[0];
    if (qualified) {
      this.next(end + qualified.length);
      this.args();
      return unsupported(`the function ${text}${qualified}()`, this.span(start));
    }
    const name: Node = { kind: "name", name: text, ...span };
    return this.sees("(") ? { kind: "call", callee: name, args: this.args(), ...this.span(start) } : name;
  }
}
