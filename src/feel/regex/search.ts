// Runs a pattern by backtracking, in linear time: each choice is tried once at each position, and remembered.
// Back-references and look-aheads cannot use that memory; they run under the evaluation's budget alone.

import { spend } from "../limits.ts";
import { positionIn } from "../values/text.ts";
import type { Assertion } from "./parse.ts";
import { AHEAD, ASSERT, CLASS, JUMP, MATCH, MOVED, type Program, REFERENCE, SAVE, SPLIT } from "./program.ts";

const WORD = /[\p{L}\p{N}_]/u;

/** Finds the matches in one text, from left to right. */
export class Search {
  private readonly program: Program;
  private readonly text: string;
  /** One bit for each split at each position. */
  private readonly tried: number[] | Int32Array;
  private readonly registers: number[];
  private from = 0;

  constructor(program: Program, text: string) {
    this.program = program;
    this.text = text;
    const words = program.memoryless ? Math.ceil(((text.length + 1) * program.splits) / 32) : 0;
    spend(40 + (text.length >> 2) + 4 * words);
    // A small typed array takes longer to make than a short search takes to run.
    this.tried = words > 256 ? new Int32Array(words) : new Array<number>(words).fill(0);
    this.registers = new Array<number>(program.registers).fill(-1);
  }

  get start(): number {
    return this.registers[0];
  }

  get end(): number {
    return this.registers[1];
  }

  /** Whether the group took part in the match. */
  hasGroup(index: number): boolean {
    return this.registers[2 * index] >= 0;
  }

  group(index: number): string {
    const start = this.registers[2 * index];
    return start < 0 ? "" : this.text.slice(start, this.registers[2 * index + 1]);
  }

  /** Moves to the next match, and says whether there is one. */
  find(): boolean {
    const { program, text, registers } = this;
    if (program.literal !== undefined) {
      registers[0] = positionIn(text, program.literal, this.from);
      registers[1] = this.from = registers[0] + program.literal.length;
      return registers[0] >= 0;
    }
    spend(registers.length);
    registers.fill(-1);
    this.forget(this.from);
    const first = program.instructions[1];
    const last = first.assertion === "start" ? 0 : text.length;
    for (let at = this.from; at <= last; at += this.widthAt(at)) {
      if (first.set && (at === text.length || !first.set.has(text.codePointAt(at)!))) continue;
      if (!this.matchFrom(0, at, program.memoryless)) continue;
      this.from = this.end > at ? this.end : at + this.widthAt(at);
      return true;
    }
    return false;
  }

  private widthAt(at: number): number {
    return at < this.text.length && this.text.codePointAt(at)! > 0xffff ? 2 : 1;
  }

  /** The choices at the end of the last match led to it, so they are no known failures. */
  private forget(at: number): void {
    const { splits } = this.program;
    if (at === 0 || at > this.text.length || this.tried.length === 0) return;
    for (let bit = at * splits; bit < (at + 1) * splits; bit++) this.tried[bit >>> 5] &= ~(1 << bit);
  }

  private matchFrom(startCounter: number, startAt: number, remember: boolean): boolean {
    const { text, tried, registers } = this;
    const { instructions, splits } = this.program;
    // Pairs: an instruction and a position to try, or a register (complemented) and the value to give it back.
    const stack: number[] = [];
    let counter = startCounter;
    let at = startAt;
    for (;;) {
      spend(3);
      const instruction = instructions[counter++];
      switch (instruction.op) {
        case CLASS: {
          const code = at < text.length ? text.codePointAt(at)! : -1;
          if (code < 0 || !instruction.set!.has(code)) break;
          at += code > 0xffff ? 2 : 1;
          continue;
        }
        case SPLIT: {
          if (remember) {
            const bit = at * splits + instruction.split;
            if (tried[bit >>> 5] & (1 << bit)) break;
            tried[bit >>> 5] |= 1 << bit;
          }
          spend(8);
          stack.push(instruction.second, at);
          counter = instruction.first;
          continue;
        }
        case JUMP:
          counter = instruction.first;
          continue;
        case SAVE:
          spend(8);
          stack.push(~instruction.first, registers[instruction.first]);
          registers[instruction.first] = at;
          continue;
        case MOVED:
          if (registers[instruction.first] === at) break;
          continue;
        case ASSERT:
          if (!holds(instruction.assertion!, text, at)) break;
          continue;
        case REFERENCE: {
          const wanted = this.group(instruction.first);
          const found = text.slice(at, at + wanted.length);
          spend(8 + (wanted.length >> 1));
          if (this.program.ignoreCase ? found.toLowerCase() !== wanted.toLowerCase() : found !== wanted) break;
          at += wanted.length;
          continue;
        }
        case AHEAD:
          spend(8 * registers.length);
          for (let index = 0; index < registers.length; index++) stack.push(~index, registers[index]);
          if (this.matchFrom(counter, at, false) === (instruction.second === 1)) break;
          counter = instruction.first;
          continue;
        case MATCH:
          return true;
      }
      do {
        if (stack.length === 0) return false;
        at = stack.pop()!;
        counter = stack.pop()!;
        if (counter < 0) registers[~counter] = at;
      } while (counter < 0);
    }
  }
}

function holds(assertion: Assertion, text: string, at: number): boolean {
  switch (assertion) {
    case "start":
      return at === 0;
    case "end":
      return at === text.length;
    case "line start":
      return at === 0 || (text[at - 1] === "\n" && at < text.length);
    case "line end":
      return text[at] === "\n" || (at === text.length && text[at - 1] !== "\n");
    default:
      spend(10);
      return (WORD.test(text[at - 1] ?? "") !== WORD.test(text[at] ?? "")) === (assertion === "boundary");
  }
}
