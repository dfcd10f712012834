// Zen's patterns are those of Rust's `regex`. Where their syntax is not Java's, it is rewritten.
import { programOf } from "../../feel/builtins/patterns.ts";
import type { Program } from "../../feel/regex/program.ts";
import type { Fault } from "../../feel/values/fault.ts";

const WORD = "\\p{L}\\p{M}\\p{Nd}_";
const namedClasses = new Map(
  Object.entries({ alpha: "A-Za-z", digit: "0-9", alnum: "A-Za-z0-9", upper: "A-Z", lower: "a-z", space: "\\s" }),
);

export function zenPattern(pattern: string): Program | Fault {
  let isInClass = false;
  const rewritten = !/\\w|\[:|\?P/i.test(pattern)
    ? pattern
    : pattern.replace(/\\.|\[:(\w+):\]|\(\?P<|[[\]]/g, (part, name?: string) => {
        if (part === "[" || part === "]") isInClass = part === "[";
        if (name) return (isInClass && namedClasses.get(name)) || part;
        if (part === "\\w") return isInClass ? WORD : `[${WORD}]`;
        return part === "\\W" && !isInClass ? `[^${WORD}]` : part === "(?P<" ? "(?<" : part;
      });
  return programOf(rewritten, "", "java");
}
