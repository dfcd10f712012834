// Parses FEEL by precedence climbing. Text that does not parse becomes one `invalid` node.
import { asLimitError, checkDepth } from "../limits.ts";
import { Fault } from "../values/fault.ts";
import { isNumber, negate, parseNumber } from "../values/number.ts";
import type { Comparison } from "../values/range.ts";
import { parseTemporal } from "../values/temporal-text.ts";
import type { Value } from "../values/value.ts";
import { SyntaxFault } from "./scanner.ts";
import { type Arithmetic, type Entry, findNode, type Iterator, type Node, type UnaryTestsNode } from "./tree.ts";
import { TypeParser } from "./type-parser.ts";
import { type KnownNames, type NameMatch, needsTelling, Vocabulary } from "./vocabulary.ts";
import { isDigit, isNameStart, separators, wordEnd } from "./words.ts";

const OR = 1;
const AND = 2;
const COMPARISON = 3;
const SUM = 4;
const PRODUCT = 5;
const POWER = 6;
const INSTANCE = 7;
const OPERAND = 8;

const comparisons: readonly Comparison[] = ["<=", ">=", "!=", "<", ">", "="];
const loops = ["for", "some", "every"] as const;
const misspeltComparisons = ["==", "<>", "=>", "=<", "<<", ">>"];
const JOINING = "write a range such as [5..10), put commas between alternatives, or name the value: ? >= 5 and ? < 10";
const constants = new Map<string, Value>([
  ["true", true],
  ["false", false],
  ["null", null],
]);

/** Where another engine's operators bind differently from the standard's. */
export interface Grammar {
  /** `2 * 3 instance of number` asks about the product, and not about 3. */
  instanceOfTakesSums?: boolean;
  /** `5 in ? < 10` needs no parentheses around its test. */
  inTakesConditions?: boolean;
}

const STANDARD: Grammar = {};

export function parseExpression(text: string, known: KnownNames, grammar = STANDARD): Node {
  try {
    return new Parser(text, known, grammar).wholeExpression();
  } catch (error) {
    return invalidNode(error, text);
  }
}

export function parseUnaryTests(text: string, known: KnownNames, grammar = STANDARD): UnaryTestsNode {
  try {
    return new Parser(text, known, grammar).wholeUnaryTests();
  } catch (error) {
    return { negated: false, tests: [invalidNode(error, text)] };
  }
}

function invalidNode(error: unknown, text: string): Node {
  const { code, message, hint } = error instanceof SyntaxFault ? error : asLimitError(error);
  return {
    kind: "invalid",
    code,
    message,
    hint,
    ...(error instanceof SyntaxFault ? error.span : { start: 0, end: text.length }),
  };
}

const longer = (a: NameMatch | undefined, b: NameMatch | undefined): NameMatch | undefined =>
  b && b.end > (a?.end ?? 0) ? b : a;

class Parser extends TypeParser {
  /** The names that the text itself declares, and that are in scope here. */
  declare private declared: Vocabulary | undefined;
  /** What `declared` was where the innermost context, loop or function began. */
  declare private outside: Vocabulary | undefined;
  /** The keys of the contexts so far, which may follow a dot or stand in a filter. */
  declare private keys: Vocabulary | undefined;
  declare private inFilter: boolean;
  /** Set while reading the end of a range, which `[` may close. */
  declare private inRangeEnd: boolean;
  declare private readonly grammar: Grammar;

  constructor(text: string, known: KnownNames, grammar: Grammar) {
    super(text, known);
    this.grammar = grammar;
    this.declared = undefined;
    this.outside = undefined;
    this.keys = undefined;
    this.inFilter = false;
    this.inRangeEnd = false;
    this.advanceTo(0);
  }

  wholeExpression(): Node {
    const node = this.expression();
    if (!this.done) this.unexpected("an operator");
    return node;
  }

  wholeUnaryTests(): UnaryTestsNode {
    const start = this.at;
    if (this.done || (this.take("-") && this.done)) return { negated: false, tests: [] };
    this.at = start;
    if (this.takeWord("not") && this.take("(") && !this.sees(")")) {
      const tests = this.readUntil(")", () => this.expression());
      if (this.done) return { negated: true, tests };
    }
    this.at = start;
    const tests = [this.expression()];
    while (this.take(",")) tests.push(this.expression());
    if (!this.done) this.unexpected('"," or an operator');
    return { negated: false, tests };
  }

  private expression(least = OR): Node {
    const { depth, at: start } = this;
    checkDepth(++this.depth);
    const node = this.chain(this.operand(), start, least);
    this.depth = depth;
    return node;
  }

  /** The operations that follow an operand. A chain such as `a + b + c` makes a tree as deep as it is long. */
  private chain(first: Node, start: number, least: number): Node {
    const { depth } = this;
    let node = first;
    for (let next = this.infix(node, start, least); next; next = this.infix(node, start, least)) {
      node = next;
      checkDepth(++this.depth);
    }
    this.depth = depth;
    return node;
  }

  /** The operation that continues `left`, if one follows that binds at least as tightly as `least`. */
  private infix(left: Node, start: number, least: number): Node | undefined {
    switch (this.peek()) {
      case 40: // (
        return this.call(left, start);
      case 46: // .
        if (this.sees("..")) return undefined;
        this.take(".");
        return { kind: "path", base: left, name: this.readName(this.matchKnown(false, true)), start, end: this.last };
      case 91: // [
        return this.inRangeEnd && this.closesRange() ? undefined : this.filter(left, start);
      case 42: // *
        return this.sees("**")
          ? this.arithmetic("**", POWER, left, start, least)
          : this.arithmetic("*", PRODUCT, left, start, least);
      case 47: // /
        return this.arithmetic("/", PRODUCT, left, start, least);
      case 43: // +
        return this.arithmetic("+", SUM, left, start, least);
      case 45: // -
        return this.arithmetic("-", SUM, left, start, least);
      case 33: // !
      case 60: // <
      case 61: // =
      case 62: {
        const operator = least <= COMPARISON ? this.comparisonOperator() : undefined;
        if (operator && left.kind === "bound" && !operator.match(/^!?=/))
          this.fail("one test follows another", { start, end: this.last }, JOINING);
        return operator && { kind: "comparison", operator, left, right: this.expression(SUM), start, end: this.last };
      }
      default:
        return isNameStart(this.peek()) ? this.keywordInfix(left, start, least) : undefined;
    }
  }

  private comparisonOperator(): Comparison | undefined {
    for (const slip of misspeltComparisons) if (this.sees(slip)) this.unexpected("a comparison");
    for (const operator of comparisons) if (this.take(operator)) return operator;
    return undefined;
  }

  private arithmetic(operator: Arithmetic, level: number, left: Node, start: number, least: number): Node | undefined {
    if (level < least) return undefined;
    this.take(operator);
    return { kind: "arithmetic", operator, left, right: this.expression(level + 1), start, end: this.last };
  }

  private keywordInfix(left: Node, start: number, least: number): Node | undefined {
    const kind = least <= OR && this.seesWord("or") ? "or" : least <= AND && this.seesWord("and") ? "and" : undefined;
    if (kind) {
      if (left.kind === "bound")
        this.fail(`tests cannot be joined by "${kind}"`, { start, end: this.at + kind.length }, JOINING);
      const operands: Node[] = [left];
      while (this.takeWord(kind)) operands.push(this.expression(kind === "or" ? AND : COMPARISON));
      return { kind, operands, start, end: this.last };
    }
    if (least <= (this.grammar.instanceOfTakesSums ? SUM : INSTANCE) && this.takeWord("instance")) {
      this.expect("of");
      return { kind: "instance of", value: left, type: this.type(), start, end: this.last };
    }
    if (least > COMPARISON) return undefined;
    if (this.takeWord("between")) {
      const low = this.expression(SUM);
      this.expect("and");
      return { kind: "between", value: left, low, high: this.expression(SUM), start, end: this.last };
    }
    return this.takeWord("in")
      ? { kind: "in", value: left, tests: this.membershipTests(), start, end: this.last }
      : undefined;
  }

  /** After `in`, a parenthesis may open a list of tests, a range, or the first operand of one test. */
  private membershipTests(): Node[] {
    const start = this.at;
    if (!this.sees("(")) {
      const test = this.expression(SUM);
      const isCondition =
        this.grammar.inTakesConditions && findNode(test, (node) => node.kind === "name" && node.name === "?");
      return [isCondition ? this.chain(test, start, COMPARISON) : test];
    }
    this.take("(");
    const node = this.enclosed();
    if (this.take(",")) return [node, ...this.readUntil(")", () => this.enclosed())];
    return [this.chain(this.closeParenthesis(node, start), start, SUM)];
  }

  /** An expression inside brackets of its own. */
  private enclosed(): Node {
    const { inRangeEnd } = this;
    this.inRangeEnd = false;
    const node = this.expression();
    this.inRangeEnd = inRangeEnd;
    return node;
  }

  private filter(base: Node, start: number): Node {
    const { inFilter } = this;
    this.take("[");
    this.inFilter = true;
    const condition = this.enclosed();
    this.inFilter = inFilter;
    this.expect("]");
    return { kind: "filter", base, condition, start, end: this.last };
  }

  /** In `[1..10[`, nothing that could start a filter's condition follows the bracket. */
  private closesRange(): boolean {
    const rest = this.text.slice(this.at + 1, this.at + 80).trimStart();
    return /^(?:$|[,)\]}=!]|\.\D|instance\s+of\b)/.test(rest) || separators.has(rest.slice(0, wordEnd(rest, 0)));
  }

  private call(callee: Node, start: number): Node {
    this.take("(");
    const nameEnd = this.declaredNameEnd();
    const names: string[] | undefined = nameEnd > this.at && this.follows(nameEnd, ":") ? [] : undefined;
    const args = this.readUntil(")", () => {
      if (names) {
        names.push(this.readDeclaredName());
        this.expect(":");
      }
      return this.enclosed();
    });
    return { kind: "call", callee, args, names, start, end: this.last };
  }

  private operand(): Node {
    const start = this.at;
    const code = this.peek();
    switch (code) {
      case 34: // "
        return { kind: "literal", value: this.readString(), start, end: this.last };
      case 45: {
        this.take("-");
        const operand = this.expression(OPERAND);
        if (operand.kind !== "literal" || !isNumber(operand.value))
          return { kind: "negation", operand, start, end: this.last };
        return { kind: "literal", value: negate(operand.value), start, end: this.last };
      }
      case 40: // (
        this.take("(");
        return this.closeParenthesis(this.enclosed(), start);
      case 91: // [
        return this.listOrRange();
      case 93: // ]
        this.take("]");
        return this.range(this.enclosed(), false, start);
      case 123: // {
        this.take("{");
        return this.scoped(() => ({
          kind: "context",
          entries: this.readUntil("}", () => this.entry()),
          start,
          end: this.last,
        }));
      case 64: // @
        return this.temporal();
      case 33:
      case 60:
      case 61:
      case 62: {
        const operator = this.comparisonOperator() ?? this.unexpected("a value");
        return { kind: "bound", operator, operand: this.expression(SUM), start, end: this.last };
      }
    }
    const known = this.matchKnown(true, this.inFilter);
    if (!known && (isDigit(code) || (code === 46 && isDigit(this.peek(1))))) {
      const value = parseNumber(this.readDigits());
      if (value instanceof Fault) throw new SyntaxFault(value.code, value.message, { start, end: this.last });
      return { kind: "literal", value, start, end: this.last };
    }
    if (!known && !isNameStart(code) && !this.sees("`")) this.unexpected("a value");
    const construct = known ? undefined : this.construct(start);
    if (construct) return construct;
    const name = this.readName(known);
    if (code !== 96 && constants.has(name))
      return { kind: "literal", value: constants.get(name)!, start, end: this.last };
    return { kind: "name", name, start, end: this.last };
  }

  private matchKnown(variables: boolean, fields: boolean): NameMatch | undefined {
    const { text, at, known } = this;
    const variable = variables ? longer(this.declared?.match(text, at), known.variables.match(text, at)) : undefined;
    return fields ? longer(variable, longer(this.keys?.match(text, at), known.fields.match(text, at))) : variable;
  }

  private declare(name: string): string {
    if (!needsTelling(name)) return name;
    if (this.declared === this.outside) this.declared = new Vocabulary(this.outside);
    this.declared!.add(name);
    return name;
  }

  /** Reads an expression whose declared names end with it. */
  private scoped(read: () => Node): Node {
    const { declared, outside } = this;
    this.outside = declared;
    const node = read();
    this.declared = declared;
    this.outside = outside;
    return node;
  }

  private closeParenthesis(inner: Node, start: number): Node {
    if (this.sees("..")) return this.range(inner, false, start);
    this.expect(")");
    return inner;
  }

  private listOrRange(): Node {
    const start = this.at;
    this.take("[");
    if (this.take("]")) return { kind: "list", items: [], start, end: this.last };
    const items = [this.enclosed()];
    if (this.sees("..")) return this.range(items[0], true, start);
    while (this.take(",")) items.push(this.enclosed());
    if (!this.take("]")) this.unexpected('"," or "]"');
    return { kind: "list", items, start, end: this.last };
  }

  private range(from: Node, fromIncluded: boolean, start: number): Node {
    const { inRangeEnd } = this;
    this.expect("..");
    this.inRangeEnd = true;
    const to = this.expression(SUM);
    this.inRangeEnd = inRangeEnd;
    const toIncluded = this.take("]");
    if (!toIncluded && !this.take(")") && !this.take("[")) this.unexpected('"]" or ")"');
    return { kind: "range", from, to, fromIncluded, toIncluded, start, end: this.last };
  }

  private entry(): Entry {
    const start = this.at;
    const key = this.sees('"') ? this.readString() : this.readDeclaredName();
    const end = this.last;
    this.expect(":");
    if (needsTelling(key)) {
      this.keys ??= new Vocabulary();
      this.keys.add(key);
    }
    // Only a function sees its own key: the value of {"a + b": a + b} is a sum.
    if (this.seesWord("function")) this.declare(key);
    const value = this.enclosed();
    return { key: this.declare(key), value, start, end };
  }

  private temporal(): Node {
    const start = this.at;
    this.take("@");
    if (!this.sees('"')) this.unexpected("a string");
    const text = this.readString();
    const value = parseTemporal(text);
    if (value) return { kind: "literal", value, start, end: this.last };
    const message = `${JSON.stringify(text)} is not a date, a time or a duration`;
    return { kind: "invalid", code: "invalid-argument", message, start, end: this.last };
  }

  /** An expression that opens with a keyword. */
  private construct(start: number): Node | undefined {
    if (this.seesWord("if")) return this.conditional();
    for (const kind of loops) if (this.takeWord(kind)) return this.scoped(() => this.loop(kind, start));
    const isFunction = this.seesWord("function") && this.follows(start + "function".length, "(");
    return isFunction ? this.scoped(() => this.definition(start)) : undefined;
  }

  private loop(kind: (typeof loops)[number], start: number): Node {
    const iterators = [this.iterator()];
    while (this.take(",")) iterators.push(this.iterator());
    this.expect(kind === "for" ? "return" : "satisfies");
    return { kind, iterators, body: this.expression(), start, end: this.last };
  }

  private definition(start: number): Node {
    this.take("function");
    this.take("(");
    const parameters = this.readUntil(")", () => ({
      name: this.declare(this.readDeclaredName()),
      type: this.take(":") ? this.type() : undefined,
    }));
    const external =
      this.seesWord("external") && this.follows(this.at + "external".length, "{") && this.take("external");
    return { kind: "function", parameters, external, body: this.expression(), start, end: this.last };
  }

  private conditional(): Node {
    const cases: { condition: Node; then: Node }[] = [];
    const start = this.at;
    do {
      this.take("if");
      const condition = this.expression();
      this.expect("then");
      cases.push({ condition, then: this.expression() });
      this.expect("else");
    } while (this.seesWord("if") && !this.matchKnown(true, this.inFilter));
    return { kind: "if", cases, else: this.expression(), start, end: this.last };
  }

  private iterator(): Iterator {
    checkDepth(++this.depth);
    const head = this.text.slice(this.at, this.declaredNameEnd());
    const length = this.sees("`") ? -1 : head.search(/\sin(?![\p{L}\d_?])/u);
    const known =
      length < 0 ? undefined : { name: head.slice(0, length).trim().replace(/\s+/g, " "), end: this.at + length };
    const name = this.readName(known);
    this.expect("in");
    const domain = this.expression();
    const to = this.take("..") ? this.expression() : undefined;
    return { name: this.declare(name), domain, to };
  }
}
