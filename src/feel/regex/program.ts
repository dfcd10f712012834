// Compiles a pattern to the instructions of a small backtracking machine.
import { spend } from "../limits.ts";
import { type Assertion, type Flavour, type Pattern, PatternError, PatternParser } from "./parse.ts";

export const CLASS = 0;
/** Try `first`; where that fails, `second`. */
export const SPLIT = 1;
export const JUMP = 2;
/** Note the position in register `first`. */
export const SAVE = 3;
/** Fail unless the position has moved since register `first` was noted. */
export const MOVED = 4;
export const ASSERT = 5;
export const REFERENCE = 6;
/** Look ahead with the instructions that follow, then go on at `first`. `second` is 1 where it must not match. */
export const AHEAD = 7;
export const MATCH = 8;

const MAX_PROGRAM = 20_000;

/** Tests one code point. JavaScript's own engine knows Unicode, and a single class cannot backtrack. */
export class CharacterClass {
  private readonly source: string;
  private readonly flags: string;
  private native: RegExp | undefined;
  /** For ASCII: 1 in, 2 out, 0 not yet asked. */
  private readonly ascii = new Uint8Array(128);

  constructor(source: string, ignoreCase: boolean) {
    this.source = source;
    this.flags = ignoreCase ? "iv" : "v";
  }

  has(code: number): boolean {
    if (code >= 128) return this.ask(code);
    this.ascii[code] ||= this.ask(code) ? 1 : 2;
    return this.ascii[code] === 1;
  }

  private ask(code: number): boolean {
    spend(this.native ? 10 : 5000);
    this.native ??= new RegExp(this.source, this.flags);
    return this.native.test(String.fromCodePoint(code));
  }
}

export interface Instruction {
  op: number;
  first: number;
  second: number;
  /** A split's number among the splits. */
  split: number;
  set: CharacterClass | undefined;
  assertion: Assertion | undefined;
}

export interface Program {
  instructions: Instruction[];
  groups: number;
  registers: number;
  splits: number;
  /** Whether a state that failed once must fail again, which holds unless the pattern has back-references. */
  memoryless: boolean;
  ignoreCase: boolean;
  /** The one string that the pattern matches, if it is that simple. */
  literal: string | undefined;
  /** Whether it matches the empty string, once that was asked. */
  matchesNothing: boolean | undefined;
}

/** Throws a `PatternError` that says what is wrong. */
export function compileProgram(text: string, givenFlags: string, flavour: Flavour): Program {
  const [inline = "", inlineFlags = ""] = givenFlags.includes("q") ? [] : (/^\(\?([smix]+)\)/.exec(text) ?? []);
  const flags = givenFlags + inlineFlags;
  const ignoreCase = flags.includes("i");
  const parser = new PatternParser(text.slice(inline.length), flags, flavour);
  const root = parser.parse();
  const instructions: Instruction[] = [];
  const sets = new Map<string, CharacterClass>();
  let registers = 2 * (parser.groups + 1);
  let splits = 0;

  function put(op: number, first = 0, second = 0): Instruction {
    if (instructions.length >= MAX_PROGRAM) throw new PatternError(`it passes the limit of ${MAX_PROGRAM} parts`);
    instructions.push({ op, first, second, split: op === SPLIT ? splits++ : 0, set: undefined, assertion: undefined });
    return instructions.at(-1)!;
  }

  function emit(pattern: Pattern): void {
    spend(50);
    switch (pattern.kind) {
      case "class":
        if (!sets.has(pattern.source))
          sets.set(pattern.source, new CharacterClass(pattern.source, ignoreCase && !pattern.keepsCase));
        put(CLASS).set = sets.get(pattern.source);
        return;
      case "sequence":
        pattern.parts.forEach(emit);
        return;
      case "choice": {
        const exits = pattern.parts.slice(0, -1).map((part) => {
          const split = put(SPLIT, instructions.length + 1);
          emit(part);
          split.second = instructions.length + 1;
          return put(JUMP);
        });
        emit(pattern.parts.at(-1)!);
        for (const exit of exits) exit.first = instructions.length;
        return;
      }
      case "group":
        put(SAVE, 2 * pattern.index);
        emit(pattern.body);
        put(SAVE, 2 * pattern.index + 1);
        return;
      case "ahead": {
        const ahead = put(AHEAD, 0, Number(pattern.negated));
        emit(pattern.body);
        put(MATCH);
        ahead.first = instructions.length;
        return;
      }
      case "reference":
        put(REFERENCE, pattern.index);
        return;
      case "assertion":
        put(ASSERT).assertion = pattern.assertion;
        return;
      case "repeat":
        emitRepeat(pattern);
    }
  }

  function emitRepeat({ body, least, most, greedy }: Pattern & { kind: "repeat" }): void {
    for (let count = 0; count < least; count++) emit(body);
    const endless = most === Number.POSITIVE_INFINITY;
    const choices: [Instruction, number][] = [];
    for (let count = least; count < (endless ? least + 1 : most); count++) {
      const start = instructions.length;
      choices.push([put(SPLIT), start + 1]);
      // A body that can match nothing would otherwise repeat for ever.
      const guard = endless && body.kind !== "class" ? put(SAVE, registers++) : undefined;
      emit(body);
      if (guard) put(MOVED, guard.first);
      if (endless) put(JUMP, start);
    }
    for (const [split, enter] of choices) {
      [split.first, split.second] = greedy ? [enter, instructions.length] : [instructions.length, enter];
    }
  }

  emit({ kind: "group", body: root, index: 0 });
  put(MATCH);
  const chars =
    root.kind === "sequence" && !ignoreCase ? root.parts.map((part) => part.kind === "class" && part.literal) : [];
  const literal = chars.length > 0 && chars.every(Boolean) ? chars.join("") : undefined;
  return {
    instructions,
    groups: parser.groups,
    registers,
    splits,
    memoryless: !parser.hasReferences,
    ignoreCase,
    literal,
    matchesNothing: undefined,
  };
}
