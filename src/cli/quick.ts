// The two subcommands that scripts call over and over, in one bundle that bin.ts starts from compiled code.
import { define as defineEval } from "./commands/eval.ts";
import { define as defineFeel } from "./commands/feel.ts";
import { runProgram } from "./program.ts";

void runProgram(
  new Map([
    ["eval", () => defineEval],
    ["feel", () => defineFeel],
  ]),
);
