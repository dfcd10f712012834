// The flags that `check` and `diff` share.
import type { Command } from "commander";
import { positiveNumber } from "./flag-values.ts";
import { addTimeoutOption } from "./solver-options.ts";

export interface AnalysisFlags {
  budget?: number;
  timeout?: number;
  all?: boolean;
  strict?: boolean;
  json?: boolean;
}

export function addBudgetOption(command: Command): Command {
  command.option(
    "--budget <steps>",
    "the steps that proofs may take (default: 1e9, a few seconds)",
    positiveNumber("a number of steps, such as 1e10"),
  );
  return addTimeoutOption(command);
}

/** With `--all`, lists are cut only by the budget, and this keeps them within memory. */
export const ALL = 10_000;
