// The subcommands that scripts call over and over, in a bundle that bin.ts starts from compiled code.
import * as evaluate from "./commands/eval.ts";
import * as feel from "./commands/feel.ts";
import { type Loader, runProgram } from "./program.ts";
import type { quickCommands } from "./quick-commands.ts";

const commands: Record<(typeof quickCommands)[number], Loader> = {
  check: () => import("./commands/check.ts"),
  convert: () => import("./commands/convert.ts"),
  eval: () => evaluate,
  feel: () => feel,
  fmt: () => import("./commands/fmt.ts"),
  replay: () => import("./commands/replay.ts"),
  route: () => import("./commands/route.ts"),
  test: () => import("./commands/test.ts"),
  types: () => import("./commands/types.ts"),
};

void runProgram(new Map(Object.entries(commands)));
