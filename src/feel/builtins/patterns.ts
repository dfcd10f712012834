// Built-in functions that take a regular expression.

import QuickLRU from "quick-lru";
import { checkStringLength, spend, spendOnList, spendOnString } from "../limits.ts";
import { type Flavour, PatternError } from "../regex/parse.ts";
import { compileProgram, type Program } from "../regex/program.ts";
import { Search } from "../regex/search.ts";
import { Fault, invalid } from "../values/fault.ts";
import { toLiteral } from "../values/print.ts";
import type { Value } from "../values/value.ts";
import { type Builtin, builtin, type Declaration } from "./builtin.ts";

/** For patterns that are computed. A program grows with its pattern, so few long ones are kept. */
const [short, long] = [2000, 2].map(
  (maxSize) => new QuickLRU<string, { flags: string; flavour: Flavour; program: Program | Fault }>({ maxSize }),
);
const MAX_SHORT_LENGTH = 200;

/** The compiled pattern, or what is wrong with it. */
export function programOf(pattern: string, flags: string, flavour: Flavour): Program | Fault {
  spend(pattern.length);
  const programs = pattern.length > MAX_SHORT_LENGTH ? long : short;
  const cached = programs.get(pattern);
  if (cached?.flags === flags && cached.flavour === flavour) return cached.program;
  if (!/^[smixq]*$/.test(flags))
    return invalid(`${toLiteral(flags, 20)} holds an unknown flag`, "the flags are s, m, i, x and q");
  spend(1000 + 200 * pattern.length);
  let program: Program | Fault;
  try {
    program = compileProgram(pattern, flags, flavour);
  } catch (error) {
    if (!(error instanceof PatternError)) throw error;
    program = new Fault("invalid-pattern", `the pattern ${toLiteral(pattern, 60)} cannot be used: ${error.message}`);
  }
  programs.set(pattern, { flags, flavour, program });
  return program;
}

const EMPTY_HINT = "replace() needs a pattern that takes at least one character: write + for *";

function matchesNothing(program: Program): boolean {
  program.matchesNothing ??= new Search(program, "").find();
  return program.matchesNothing;
}

/** The replacement as text and group numbers. `$1` is a group; `\$` and `\\` stand for themselves. */
function replacementParts(replacement: string, groups: number): (string | number)[] | Fault {
  spend(8 * replacement.length);
  if (!replacement.includes("$") && !replacement.includes("\\")) return [replacement];
  const parts: (string | number)[] = [];
  for (const [whole, digits, escaped] of replacement.matchAll(/\$(\d+)|\\([$\\])|[^$\\]+|./gs)) {
    if (whole === "$" || whole === "\\") return invalid(`a ${whole} in a replacement must be written \\${whole}`);
    if (digits === undefined) parts.push(escaped ?? whole);
    else {
      let length = Math.min(digits.length, 6);
      while (length > 1 && Number(digits.slice(0, length)) > groups) length--;
      const group = Number(digits.slice(0, length));
      parts.push(group > groups ? "" : group, digits.slice(length));
    }
  }
  return parts;
}

function replace(input: string, program: Program, parts: (string | number)[]): string {
  const search = new Search(program, input);
  let [result, from] = ["", 0];
  while (search.find()) {
    result += input.slice(from, search.start);
    for (const part of parts) {
      result += typeof part === "string" ? part : search.group(part);
      checkStringLength(result.length);
    }
    spend(32 + 32 * parts.length);
    from = search.end;
  }
  spendOnString(result.length + input.length - from);
  return result + input.slice(from);
}

function split(text: string, program: Program): string[] {
  const search = new Search(program, text);
  const pieces: string[] = [];
  let from = 0;
  while (search.find()) {
    // An empty match splits between characters, and not before the first or after the last.
    if (search.start === search.end && (search.start === from || search.start === text.length)) continue;
    spend(32);
    pieces.push(text.slice(from, search.start));
    from = search.end;
  }
  spendOnList(pieces.push(text.slice(from)));
  return pieces;
}

/** The body of a built-in whose second argument is a pattern. A constant pattern is compiled once, at load. */
export function withPattern<Rest extends unknown[]>(
  flavour: Flavour,
  body: (text: string, program: Program, ...rest: Rest) => Value | Fault,
  flagsAt = Number.POSITIVE_INFINITY,
): Pick<Declaration, "run" | "prepare"> {
  return {
    run(text: string, pattern: string, ...rest: unknown[]) {
      const program = programOf(pattern, (rest[flagsAt - 2] as string | null) ?? "", flavour);
      return program instanceof Fault ? program : body(text, program, ...(rest as Rest));
    },
    prepare(constants) {
      const [pattern, flags] = [constants[1], flagsAt < constants.length ? constants[flagsAt] : ""];
      const program = typeof pattern === "string" && typeof flags === "string" && programOf(pattern, flags, flavour);
      if (!program || program instanceof Fault) return undefined;
      return (text: string, _: string, ...rest: unknown[]) => body(text, program, ...(rest as Rest));
    },
  };
}

export function patternFunctions(flavour: Flavour): Builtin[] {
  function replacing(input: string, program: Program, replacement: string, flags?: string | null): string | Fault {
    if (flavour === "xpath" && matchesNothing(program))
      return new Fault("invalid-pattern", "the pattern matches the empty string", EMPTY_HINT);
    const parts = flags?.includes("q") ? [replacement] : replacementParts(replacement, program.groups);
    return parts instanceof Fault ? parts : replace(input, program, parts);
  }
  return [
    builtin({
      name: "matches",
      parameters: { input: "string", pattern: "string", flags: "string | null?" },
      returns: "boolean",
      example: String.raw`matches("ab-1234", "^[A-Z]{2}-\d+$", "i")`,
      ...withPattern(flavour, (input, program) => new Search(program, input).find(), 2),
    }),
    builtin({
      name: "replace",
      parameters: { input: "string", pattern: "string", replacement: "string", flags: "string | null?" },
      returns: "string",
      example: String.raw`replace("Lovelace, Ada", "(\w+), (\w+)", "$2 $1")`,
      ...withPattern(flavour, replacing, 3),
    }),
    builtin({
      name: "split",
      parameters: { string: "string", delimiter: "string" },
      returns: "list<string>",
      example: 'split("a; b;c", "; ?")',
      ...withPattern(flavour, split),
    }),
  ];
}
