// The flag of the commands that ask the solver.
import { type Command, InvalidArgumentError } from "commander";

function seconds(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("It must be a number of seconds, such as 60.");
  return Number(text);
}

export function addTimeoutOption(command: Command, scope = "for what the proof leaves open"): Command {
  return command.option("--timeout <seconds>", `the time that the solver may take ${scope} (default: 10)`, seconds);
}
