// Zen's patterns are those of Rust's `regex`. Where their syntax is not Java's, it is rewritten.
import { programOf } from "../../feel/builtins/patterns.ts";
import type { Program } from "../../feel/regex/program.ts";
import { Fault } from "../../feel/values/fault.ts";
import { quote } from "../../feel/values/print.ts";

const WORD = "\\p{L}\\p{M}\\p{Nd}_";

/** What each piece becomes, outside a class and then inside one. In Rust, `\d`, `\s` and `\w` reach beyond ASCII. */
const rewritings = new Map<string, [outside: string, inside?: string]>([
  ["\\d", ["\\p{Nd}", "\\p{Nd}"]],
  ["\\D", ["\\P{Nd}", "\\P{Nd}"]],
  ["\\s", ["[\\s\\x85\\p{Z}]", "\\s\\x85\\p{Z}"]],
  ["\\S", ["[^\\s\\x85\\p{Z}]"]],
  ["\\w", [`[${WORD}]`, WORD]],
  ["\\W", [`[^${WORD}]`]],
  ["\\<", [`\\b(?=[${WORD}])`]],
  ["\\>", [`\\b(?![${WORD}])`]],
  ["(?P<", ["(?<"]],
]);

const namedClasses = new Map(
  Object.entries({
    alpha: "A-Za-z",
    digit: "0-9",
    alnum: "A-Za-z0-9",
    upper: "A-Z",
    lower: "a-z",
    word: "\\w",
    space: "\\s",
    blank: " \\t",
    xdigit: "\\p{XDigit}",
    punct: "\\p{Punct}",
  }),
);

const PIECE = /\\([pP])(?:\{(\w+)\}|(\w))|\\.|\[:(\w+):\]|\(\?(?:P<|[=!])|--|~~|[[\]]/g;

export function zenPattern(pattern: string): Program | Fault {
  let isInClass = false;
  let refused: string | undefined;
  const rewritten = pattern.replace(PIECE, (piece, sign?: string, braced?: string, letter?: string, name?: string) => {
    if (piece === "[" || piece === "]") isInClass = piece === "[";
    // Rust has no look-ahead and no back-reference, and Java no operators in a class. Either would match in another way.
    if (isInClass ? /^(?:--|~~)$/.test(piece) : /^(?:\(\?[=!]|\\[1-9])$/.test(piece)) refused ??= piece;
    if (sign) return `\\${sign}{${braced && braced.length > 2 ? "Is" : ""}${braced ?? letter}}`;
    if (name) return (isInClass && namedClasses.get(name)) || piece;
    return rewritings.get(piece)?.[Number(isInClass)] ?? piece;
  });
  if (refused) return new Fault("invalid-pattern", `a pattern in a GoRules graph cannot hold ${quote(refused)}`);
  return programOf(rewritten, "", "java");
}
