// The flag of the commands that ask the solver.
import type { Command } from "commander";
import { positiveNumber } from "./flag-values.ts";

export function addTimeoutOption(command: Command, scope = "for what the proof leaves open"): Command {
  return command.option(
    "--timeout <seconds>",
    `the time that the solver may take ${scope} (default: 10)`,
    positiveNumber("a number of seconds, such as 60"),
  );
}
