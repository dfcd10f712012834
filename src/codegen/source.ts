// The text of one generated function, and the data that it is given.
// Nothing from a model or an input is ever written as code: it is a literal made by `literal`, or data named by `ref`.
import { chained } from "./sections.ts";

/** Thrown where the generator meets something that only the closures can run. */
export class Unsupported {}

/** V8 does not optimise a longer function, which then runs slower than the closures. */
const MAX_FUNCTION_CHARACTERS = 100_000;
/** Longer code is cut into sections of about this length, each a function. */
const SECTION_CHARACTERS = 20_000;
/** This bounds the time for which generating holds up one call. */
const MAX_CHARACTERS = 1_000_000;

/**
 * What writing one part of a model is charged. A function or a context that is used twice is written twice, and may add
 * no line, so only the limit of steps ends a chain of them.
 */
export const WRITING_STEPS = 3000;

/** What one place in a list or a context is charged: the bytes that it keeps. */
export const SLOT_STEPS = 8;

/** A scalar as JavaScript. JSON's escapes are JavaScript's, so no text can end its own literal. */
export function literal(value: string | number | boolean | null): string {
  if (typeof value !== "number") return JSON.stringify(value);
  return `(${value})`;
}

/** A line that pays steps from `left`, the code's own budget. That is a variable, and so far cheaper than the meter. */
export const paying = (steps: string): string => `if ((left -= ${steps}) < 0) return;`;

/** The generated function gives undefined to hand the call to the closures. */
export class Source {
  /** Whether the code calls the engine, which may spend steps or read the clock, and so needs an evaluation around it. */
  isMetered = false;
  /** The steps that the closures would spend at most on one pass through the code written so far. */
  steps = 0;
  /** At least the levels of calls, and of lists and contexts in the result, that the code does not count as it runs. */
  depth = 0;
  /** Whether a list goes to the caller as it was built. */
  hasGivenList = false;
  characters = 0;
  /** How many loops are open. */
  loops = 0;
  private readonly lines: string[] = [];
  private readonly functions: string[] = [];
  private readonly data = new Map<unknown, string>();
  /** What the open blocks have computed, the innermost last. */
  private readonly computed: Map<unknown, unknown>[] = [new Map()];
  private names = 0;
  /** The lines at which sections start, and the characters that came before the last of them. */
  private readonly starts = [0];
  private sectioned = 0;

  /** The name under which the code sees a value or a function. */
  ref(value: unknown): string {
    if (!this.data.has(value)) this.data.set(value, this.name("d"));
    return this.data.get(value)!;
  }

  /** Calls one of the engine's functions, which may spend steps. */
  call<Args extends readonly unknown[]>(
    engine: (...args: Args) => unknown,
    ...args: { [At in keyof Args]: string }
  ): string {
    this.isMetered = true;
    return `${this.ref(engine)}(${args})`;
  }

  /** A new name: of a variable or a label, or with another prefix, of what all sections share. */
  name(prefix = "v"): string {
    return `${prefix}${this.names++}`;
  }

  line(text: string): number {
    this.characters += text.length;
    if (this.characters > MAX_CHARACTERS || this.characters - this.sectioned > MAX_FUNCTION_CHARACTERS)
      throw new Unsupported();
    return this.lines.push(text) - 1;
  }

  /** Fills in a line that was left empty until its content was known. */
  rewrite(line: number, text: string): void {
    this.lines[line] = text;
  }

  /**
   * Computes the expression here, and gives the name of its value. The name outlives its block, since the exact result
   * of a branch may be computed after it.
   */
  value(expression: string): string {
    const name = this.name();
    if (this.computed.length === 1 && this.characters - this.sectioned > SECTION_CHARACTERS) {
      this.starts.push(this.lines.length);
      this.sectioned = this.characters;
    }
    this.line(`var ${name} = ${expression};`);
    return name;
  }

  /** As `value`, unless an open block has computed it already. It must not depend on when it runs. */
  shared(expression: string): string {
    return this.once(expression, () => this.value(expression));
  }

  /** Code for an expression that a loop computes again only when `key` has changed since its last turn. */
  keptBy(key: string, expression: string): string {
    if (this.loops === 0) return expression;
    const [last, kept] = [this.name(), this.name()];
    this.line(`var ${last}, ${kept};`);
    return `(${key} === ${last} ? ${kept} : (${last} = ${key}, ${kept} = ${expression}))`;
  }

  variable(initial = "null"): string {
    return this.value(initial);
  }

  /** As `value`, for an expression that gives undefined where the closures must take over. */
  defined(expression: string): string {
    const name = this.value(expression);
    this.bailIf(`${name} === undefined`);
    return name;
  }

  bailIf(condition: string): void {
    this.once(`bail ${condition}`, () => this.line(`if (${condition}) return;`));
  }

  block<Result>(header: string, body: () => Result): Result {
    this.line(`${header} {`);
    this.computed.push(new Map());
    const result = body();
    this.computed.pop();
    this.line("}");
    return result;
  }

  /** Writes code only if no block that is still open has written it. */
  once<Result>(key: unknown, write: () => Result): Result {
    const holder = this.computed.findLast((each) => each.has(key));
    if (holder) return holder.get(key) as Result;
    const result = write();
    this.computed.at(-1)!.set(key, result);
    return result;
  }

  /** Adds a function beside the main one. */
  define(text: string): void {
    this.functions.push(text);
  }

  compile<Compiled>(parameters: string): Compiled {
    const data = Array.from(this.data.values(), (name, index) => `const ${name} = data[${index}];`);
    const { lines, starts, characters } = this;
    const main =
      characters > MAX_FUNCTION_CHARACTERS
        ? chained(
            starts.map((start, at) => lines.slice(start, starts[at + 1]).join("\n")),
            parameters,
          )
        : `return (${parameters}) => {\n${lines.join("\n")}\n};`;
    const text = ['"use strict";', ...data, ...this.functions, main].join("\n");
    return new Function("data", text)([...this.data.keys()]);
  }
}
