// The subcommands that scripts call over and over, in a bundle that bin.ts starts from compiled code.
import * as evaluate from "./commands/eval.ts";
import * as feel from "./commands/feel.ts";
import { type Loader, runProgram } from "./program.ts";
import type { quickCommands } from "./quick-commands.ts";

const commands: Record<(typeof quickCommands)[number], Loader> = {
  batch: () => import("./commands/batch.ts"),
  chart: () => import("./commands/chart.ts"),
  check: () => import("./commands/check.ts"),
  convert: () => import("./commands/convert.ts"),
  deploy: () => import("./commands/deploy.ts"),
  describe: () => import("./commands/describe.ts"),
  diff: () => import("./commands/diff.ts"),
  eval: () => evaluate,
  feel: () => feel,
  fmt: () => import("./commands/fmt.ts"),
  init: () => import("./commands/init.ts"),
  log: () => import("./commands/log.ts"),
  pull: () => import("./commands/pull.ts"),
  replay: () => import("./commands/replay.ts"),
  route: () => import("./commands/route.ts"),
  schema: () => import("./commands/schema.ts"),
  test: () => import("./commands/test.ts"),
  types: () => import("./commands/types.ts"),
  verify: () => import("./commands/verify.ts"),
};

void runProgram(new Map(Object.entries(commands)));
