// Parses Zen's expression language, and the shorter form of it that a table's input cells have.
import { asLimitError, checkDepth } from "../../feel/limits.ts";
import type { Span } from "../../feel/syntax/tree.ts";
import { Fault } from "../../feel/values/fault.ts";
import { isNumber, negate, parseNumber } from "../../feel/values/number.ts";
import { quote } from "../../feel/values/print.ts";
import type { Value } from "../../feel/values/value.ts";

/** All but literals and names apply something: an operator, a function, a method (`.add`) or a form such as `?:`. */
export type Zen = Span &
  (
    | { kind: "literal"; value: Value }
    | { kind: "name"; name: string }
    | { kind: "apply"; name: string; args: Zen[]; alias?: string }
  );

export type Applied = Zen & { kind: "apply" };

/** What Zen cannot compile. */
export class ZenError extends Fault {
  readonly span: Span;

  constructor(message: string, { start, end }: Span, hint?: string, code: Fault["code"] = "syntax-error") {
    super(code, message, hint);
    this.span = { start, end };
  }
}

const TOKEN =
  /\s*(\d[\d_]*(?:\.(?!\.)[\d_]*)?(?:[eE][+-]?\d+)?|"[^"]*"|'[^']*'|not\s+in\b|[A-Za-z_$#][\w$#]*|[=!<>]=|\?\?|\.\.|\S|$)/uy;
const TEMPLATE_TEXT = /(.*?)(`|\$\{|$)/sy;
const constants = new Map(Object.entries({ true: true, false: false, null: null }));
const COMPARISON = 3;
const NOT = 5;
const SIGN = 9;
/** From the loosest to the tightest. Zen binds `??` tighter than `^`, and `not` between sums and products. */
const levels = ["", "or", "and", "==,!=,<,>,<=,>=,in,not in", "+,-", "", "*,/,%", "^", "??"];
const precedence = new Map(levels.flatMap((names, level) => (names ? names.split(",") : []).map((n) => [n, level])));
const hints: Record<string, string> = { "&": 'write "and"', "|": 'write "or"', "=": 'compare with "=="' };

/** The functions whose second argument runs once for each item. */
export const LOOPS = /^(?:all|some|none|one|count|filter|map|flatMap)$/;
/** In a cell, these stand as conditions of their own, and these as lists to be in. Anything else is compared with `$`. */
const CONDITIONS =
  /^(?:[=!<>]=|[<>]|(?:not )?in|and|or|\?\?|contains|(?:starts|ends)With|matches|isNumeric|all|some|none|one|\.is.*)$/;
const COLLECTIONS = /^(?:\[,\]|\[:\]|.\.\..|flatten|merge|extract|filter|map|flatMap|split|keys|values)$/;

function roleInCell(node: Zen): "bool" | "in" | "==" {
  if (node.kind !== "apply") return "==";
  const { name, args } = node;
  if (name === "not" || name === "negate") return roleInCell(args[0]);
  if (name !== "?:" && !/^[-+*/%^]$/.test(name))
    return CONDITIONS.test(name) ? "bool" : COLLECTIONS.test(name) ? "in" : "==";
  const [first, second] = args.slice(-2).map(roleInCell);
  return first === second ? first : "==";
}

/** A cell becomes a whole condition on `$`. Throws a `ZenError`. */
export function parseZen(text: string, isCell = false): Zen {
  try {
    return new Parser(text, isCell).whole();
  } catch (error) {
    if (error instanceof ZenError) throw error;
    const { message, hint, code } = asLimitError(error);
    throw new ZenError(message, { start: 0, end: text.length }, hint, code);
  }
}

class Parser {
  private readonly text: string;
  /** Whether `and` and `or` end an operand, as they do in a cell outside any loop. */
  private isCell: boolean;
  private token = "";
  private start = 0;
  private end = 0;
  /** Where the token before this one ended. */
  private last = 0;
  private depth = 0;

  constructor(text: string, isCell: boolean) {
    this.text = text;
    this.isCell = isCell;
    this.advance();
  }

  whole(): Zen {
    const node = this.isCell ? this.cell() : this.statements();
    if (this.token) throw this.unexpected("the end");
    return node;
  }

  private advance(): string {
    const { token } = this;
    this.last = TOKEN.lastIndex = this.end;
    const found = TOKEN.exec(this.text)![1];
    this.end = TOKEN.lastIndex;
    this.start = this.end - found.length;
    this.token = /^not\s/.test(found) ? "not in" : found;
    return token;
  }

  private accept(token: string): boolean {
    return this.token === token && this.advance() === token;
  }

  private expect(token: string): void {
    if (!this.accept(token)) throw this.unexpected(quote(token));
  }

  private unexpected(wanted: string): ZenError {
    const { token, start, end } = this;
    const message = `expected ${wanted}, but found ${token ? quote(token) : "the end"}`;
    return new ZenError(message, { start, end }, Object.hasOwn(hints, token) ? hints[token] : undefined);
  }

  private applied(name: string, args: Zen[], start: number): Applied {
    return { kind: "apply", name, args, start, end: this.last };
  }

  private literal(value: Value, start: number): Zen {
    return { kind: "literal", value, start, end: this.last };
  }

  /** Zen joins a cell's parts from left to right, with no precedence. */
  private cell(): Zen {
    let node = this.test();
    for (let count = 0; /^(?:,|and|or)$/.test(this.token); ) {
      const name = this.advance() === "and" ? "and" : "or";
      if (node.kind === "apply" && node.name === name) {
        node.args.push(this.test());
        node.end = this.last;
      } else {
        checkDepth(count++);
        node = this.applied(name, [node, this.test()], node.start);
      }
    }
    return node;
  }

  private test(): Zen {
    const { start } = this;
    const subject: Zen = { kind: "name", name: "$", start, end: start };
    if (precedence.get(this.token) === COMPARISON) return this.applied(this.advance(), [subject, this.binary()], start);
    const node = this.binary();
    const role = roleInCell(node);
    return this.applied(role, role === "bool" ? [node] : [subject, node], start);
  }

  /** An expression, or assignments such as `a = 1; b.c = 2` as pairs of arguments, and then perhaps their result. */
  private statements(): Zen {
    const args = [this.binary()];
    if (this.token !== "=") return args[0];
    while (this.accept("=")) {
      args.push(this.binary());
      if (!this.accept(";") || !this.token) break;
      args.push(this.binary());
    }
    return this.applied("=", args, args[0].start);
  }

  private binary(least = 0): Zen {
    const { start, depth } = this;
    checkDepth(this.depth++);
    let node = this.unary();
    for (let level = precedence.get(this.token); level && level >= least; level = precedence.get(this.token)) {
      if (this.isCell && level < COMPARISON) break;
      const name = this.advance();
      const right = this.binary(name === "^" ? level : level + 1);
      if (level < COMPARISON && node.kind === "apply" && node.name === name) {
        node.args.push(right);
        node.end = this.last;
      } else {
        checkDepth(this.depth++);
        node = this.applied(name, [node, right], start);
      }
    }
    if (least === 0 && this.accept("?")) {
      const then = this.binary();
      this.expect(":");
      node = this.applied("?:", [node, then, this.binary()], start);
    }
    this.depth = depth;
    return node;
  }

  private unary(): Zen {
    const { start, token } = this;
    if (this.accept("not") || this.accept("!")) return this.applied("not", [this.binary(NOT)], start);
    if (this.accept("+")) return this.binary(SIGN);
    if (this.accept("-")) {
      const operand = this.binary(SIGN);
      const isPlain = operand.kind === "literal" && isNumber(operand.value);
      return isPlain ? this.literal(negate(operand.value as number), start) : this.applied("negate", [operand], start);
    }
    return this.constant() ?? (token === "`" ? this.template() : this.members(this.primary(), start));
  }

  private constant(): Zen | undefined {
    const { start, end, token } = this;
    const isString = token.length > 1 && /^["']/.test(token);
    const value = /^\d/.test(token)
      ? parseNumber(token.replaceAll("_", ""))
      : isString
        ? token.slice(1, -1)
        : constants.get(token);
    if (value instanceof Fault) throw new ZenError(value.message, { start, end });
    if (value === undefined) return undefined;
    this.advance();
    return this.literal(value, start);
  }

  private name(): string {
    if (!/^[A-Za-z_$#]/.test(this.token)) throw this.unexpected("a name");
    return this.advance();
  }

  private members(base: Zen, start: number): Zen {
    for (let node = base; ; checkDepth(this.depth++)) {
      if (this.accept(".")) {
        const name = this.name();
        node = this.accept("(")
          ? this.applied(`.${name}`, this.items([node], ")", false), start)
          : this.applied("[]", [node, this.literal(name, this.last - name.length)], start);
      } else if (this.accept("[")) {
        const args = [node, this.token === ":" ? this.literal(0, this.last) : this.binary()];
        const isSlice = this.accept(":");
        if (isSlice && this.token !== "]") args.push(this.binary());
        this.expect("]");
        node = this.applied(isSlice ? "[:]" : "[]", args, start);
      } else return node;
    }
  }

  /** Adds items up to the closing bracket. `isAfterItem` says that a comma comes first. */
  private items(items: Zen[], close: string, isAfterItem: boolean): Zen[] {
    for (let needsComma = isAfterItem; !this.accept(close); needsComma = true) {
      if (needsComma && !this.accept(",")) throw this.unexpected(`"," or ${quote(close)}`);
      if (this.token !== close) items.push(this.binary());
    }
    return items;
  }

  private primary(): Zen {
    const { start, token } = this;
    if (this.accept("{")) return this.object(start);
    if (this.accept("(") || this.accept("[") || this.accept("]")) {
      if (token === "[" && this.accept("]")) return this.applied("[,]", [], start);
      const first = this.binary();
      if (this.accept("..")) {
        const args = [first, this.binary()];
        if (!/^[\])[]$/.test(this.token)) throw this.unexpected('"]" or ")"');
        return this.applied(`${token === "[" ? "[" : "("}..${this.advance() === "]" ? "]" : ")"}`, args, start);
      }
      if (token === "[") return this.applied("[,]", this.items([first], "]", true), start);
      this.expect(token === "(" ? ")" : "..");
      return first;
    }
    if (!/^[A-Za-z_$#]/.test(token) || precedence.has(token)) throw this.unexpected("a value");
    const name = this.advance();
    if (!this.accept("(")) return { kind: "name", name, start, end: this.last };
    if (!LOOPS.test(name)) return this.applied(name, this.items([], ")", false), start);
    const { isCell } = this;
    const list = this.binary();
    const alias = this.accept("as") ? this.name() : undefined;
    this.expect(",");
    this.isCell = false;
    const body = this.binary();
    this.isCell = isCell;
    this.expect(")");
    return { ...this.applied(name, [list, body], start), alias };
  }

  /** The arguments are keys and values in turn. */
  private object(start: number): Zen {
    const args: Zen[] = [];
    while (!this.accept("}")) {
      if (args.length > 0) this.expect(",");
      const at = this.start;
      if (this.accept("[")) {
        args.push(this.binary());
        this.expect("]");
      } else args.push(this.constant() ?? this.literal(this.name(), at));
      this.expect(":");
      args.push(this.binary());
    }
    return this.applied("{}", args, start);
  }

  private template(): Zen {
    const { start } = this;
    const args: Zen[] = [];
    for (;;) {
      TEMPLATE_TEXT.lastIndex = this.end;
      const [, text, stop] = TEMPLATE_TEXT.exec(this.text)!;
      this.end = TEMPLATE_TEXT.lastIndex;
      this.advance();
      if (!stop) throw this.unexpected('"`"');
      if (text) args.push(this.literal(text, start));
      if (stop === "`") return this.applied("``", args, start);
      args.push(this.binary());
      if (this.token !== "}") throw this.unexpected('"}"');
    }
  }
}
