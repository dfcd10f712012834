// Parses a Go template to a tree.
import { didYouMean } from "../../diagnostics/index.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { checkDepth } from "../../feel/limits.ts";
import { functions } from "./functions.ts";
import { type Span, TemplateError, type Token, tokenize } from "./tokens.ts";

/** One declaration of a variable. Each use points at the one in scope. */
export interface Variable {
  name: string;
}

export type Operand = Span &
  (
    | { kind: "constant"; value: HostValue }
    | { kind: "dot" }
    | { kind: "variable"; variable: Variable }
    | { kind: "field"; of: Operand; name: string }
    | { kind: "call"; name: string; args: Operand[] }
    | { kind: "pipeline"; pipeline: Pipeline }
  );

/** `a | f b` is held as the call `f b a`. */
export interface Pipeline {
  sets: Variable[];
  value: Operand;
}

export type Step =
  | { kind: "text"; text: string }
  | { kind: "action"; pipeline: Pipeline }
  | { kind: "if" | "with" | "range"; pipeline: Pipeline; body: Step[]; otherwise: Step[] }
  | { kind: "break" | "continue" }
  | { kind: "template"; name: Token; pipeline?: Pipeline };

export interface Template {
  steps: Step[];
  defined: ReadonlyMap<string, Step[]>;
}

/** `$`, the data that a template was called with. */
export const ROOT: Variable = { name: "$" };

const words = new Map<string, HostValue>([
  ["true", true],
  ["false", false],
  ["nil", null],
]);

class Parser {
  readonly defined = new Map<string, Step[]>();
  private readonly tokens: Token[];
  private at = 0;
  private variables = [ROOT];
  private loops = 0;
  private depth = 0;

  constructor(source: string) {
    this.tokens = tokenize(source);
  }

  private get token(): Token {
    return this.tokens[this.at];
  }

  private is(text: string, ahead = 0): boolean {
    const token = this.tokens[this.at + ahead];
    return token?.text === text && token.kind !== "text";
  }

  private accept(text: string): boolean {
    if (!this.is(text)) return false;
    this.at++;
    return true;
  }

  private expect(text: string): void {
    if (!this.accept(text)) throw new TemplateError(`expected ${text}, but found ${this.token.text}`, this.token);
  }

  whole(): Step[] {
    const steps = this.steps();
    if (this.token.kind === "end") return steps;
    throw new TemplateError(`this ${this.token.text} has no if, with or range`, this.token);
  }

  /** Up to the end of the template, or the word `end` or `else`. */
  private steps(): Step[] {
    checkDepth(++this.depth);
    const steps: Step[] = [];
    while (this.token.kind !== "end") {
      const { kind, text } = this.tokens[this.at++];
      if (kind !== "text" && (this.is("end") || this.is("else"))) break;
      const step: Step | undefined = kind === "text" ? { kind, text } : this.action();
      if (step) steps.push(step);
    }
    this.depth--;
    return steps;
  }

  private action(): Step | undefined {
    const opening = this.tokens[this.at++];
    const kind = opening.text;
    if (kind === "if" || kind === "with" || kind === "range") return this.branch(kind, opening);
    if (kind === "break" || kind === "continue") {
      if (this.loops === 0) throw new TemplateError(`${kind} stands outside any range`, opening);
      this.expect("}}");
      return { kind };
    }
    if (kind !== "define" && kind !== "block" && kind !== "template") {
      this.at--;
      return { kind: "action", pipeline: this.pipeline("}}") };
    }
    const name = this.tokens[this.at++];
    if (typeof name.value !== "string") throw new TemplateError(`${kind} needs a name in quotes`, name);
    if (kind === "define" && this.depth > 1) throw new TemplateError("define stands only at the top", opening);
    const pipeline = kind === "define" || (kind === "template" && this.is("}}")) ? undefined : this.pipeline("}}");
    if (!pipeline) this.expect("}}");
    if (kind !== "template") this.define(name, opening);
    return kind === "define" ? undefined : { kind: "template", name, pipeline };
  }

  private define(name: Token, opening: Token): void {
    const { variables, loops } = this;
    [this.variables, this.loops] = [[ROOT], 0];
    const steps = this.steps();
    this.end(opening);
    [this.variables, this.loops] = [variables, loops];
    const isBlank = (body: Step[]): boolean => body.every((step) => step.kind === "text" && !step.text.trim());
    if (isBlank(this.defined.get(name.value as string) ?? [])) this.defined.set(name.value as string, steps);
    else if (!isBlank(steps)) throw new TemplateError(`the template ${name.text} is defined twice`, name);
  }

  private end(opening: Token): void {
    if (this.token.kind === "end") throw new TemplateError(`this ${opening.text} has no {{end}}`, opening);
    this.expect("end");
    this.expect("}}");
  }

  private branch(kind: "if" | "with" | "range", opening: Token): Step {
    const { length } = this.variables;
    const pipeline = this.pipeline("}}", kind === "range");
    const { length: declared } = this.variables;
    this.loops += Number(kind === "range");
    const body = this.steps();
    this.loops -= Number(kind === "range");
    this.variables.length = declared;
    let otherwise: Step[] = [];
    const hasElse = this.accept("else");
    if (hasElse && kind !== "range" && this.accept(kind)) otherwise = [this.branch(kind, opening)];
    else {
      if (hasElse) {
        this.expect("}}");
        otherwise = this.steps();
      }
      this.end(opening);
    }
    this.variables.length = length;
    return { kind, pipeline, body, otherwise };
  }

  private pipeline(closing: string, isRange = false): Pipeline {
    checkDepth(++this.depth);
    const names: Token[] = [];
    let declares = false;
    if (this.token.kind === "variable" && (this.is(":=", 1) || this.is("=", 1) || (isRange && this.is(",", 1)))) {
      names.push(this.tokens[this.at++]);
      if (this.is(",") && this.tokens[this.at + 1].kind === "variable") {
        names.push(this.tokens[this.at + 1]);
        this.at += 2;
      }
      declares = !this.accept("=");
      if (declares) this.expect(":=");
    }
    let value = this.command(undefined);
    while (this.accept("|") && !this.is(closing)) value = this.command(value);
    this.expect(closing);
    const sets = names.map((name) => (declares ? { name: name.text } : this.variable(name)));
    if (declares) this.variables.push(...sets);
    this.depth--;
    return { sets, value };
  }

  private command(piped: Operand | undefined): Operand {
    const operands: Operand[] = [];
    do {
      if (operands.at(-1)?.end === this.token.start) throw new TemplateError("a space is missing here", this.token);
      operands.push(this.operand());
    } while (this.token.kind !== "mark" || this.is("("));
    const [head, ...args] = piped ? [...operands, piped] : operands;
    if (head.kind === "call") return { ...head, args, end: operands.at(-1)!.end };
    if (args.length > 0) throw new TemplateError("this is no function, so it takes no arguments", head);
    if (head.kind === "constant" && head.value === null) throw new TemplateError("nil is no command", head);
    return head;
  }

  private variable(token: Token): Variable {
    const variable = this.variables.findLast(({ name }) => name === token.text);
    if (variable) return variable;
    const hint = didYouMean(
      token.text,
      this.variables.map(({ name }) => name),
    );
    throw new TemplateError(`the variable ${token.text} is not defined`, token, hint);
  }

  private operand(): Operand {
    const { start, kind, text } = this.token;
    let operand: Operand = kind === "field" && text !== "." ? { kind: "dot", start, end: start } : this.term();
    const takesFields = text !== "." && operand.kind !== "constant";
    while (takesFields && this.token.kind === "field" && this.token.start === operand.end && !this.is(".")) {
      const field = this.tokens[this.at++];
      operand = { kind: "field", of: operand, name: field.text.slice(1), start, end: field.end };
    }
    return operand;
  }

  private term(): Operand {
    const token = this.tokens[this.at++];
    const { kind, text, start, end } = token;
    if (kind === "constant") return { kind, value: token.value!, start, end };
    if (kind === "field") return { kind: "dot", start, end };
    if (kind === "variable") return { kind, variable: this.variable(token), start, end };
    if (text === "(")
      return { kind: "pipeline", pipeline: this.pipeline(")"), start, end: this.tokens[this.at - 1].end };
    if (kind !== "word") throw new TemplateError(`a value is missing before ${text}`, token);
    if (words.has(text)) return { kind: "constant", value: words.get(text)!, start, end };
    if (functions.has(text)) return { kind: "call", name: text, args: [], start, end };
    const hint = didYouMean(text, functions.keys()) ?? `a binding is written with a dot: .${text}`;
    throw new TemplateError(`there is no function "${text}"`, token, hint);
  }
}

/** Throws a `TemplateError` where the text is no template. */
export function parseTemplate(source: string): Template {
  const parser = new Parser(source);
  return { steps: parser.whole(), defined: parser.defined };
}
