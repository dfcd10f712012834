// `ruling feel`: evaluates one expression, or each line typed at a prompt.

import type { Command } from "commander";
import { formatValue } from "../../engine/trace/explain.ts";
import { evaluateFeel, type Inputs } from "../../index.ts";
import { addInputOptions, type InputFlags, readInputs, timeOptions } from "../input-options.ts";
import { addLanguageOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printable, printJson, printLine, reportDiagnostics } from "../output.ts";

interface Flags extends ModelFlags, InputFlags {
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description("evaluate a FEEL expression, or open a prompt")
    .argument("[expression]", "without one, each line of standard input is evaluated");
  addLanguageOptions(addInputOptions(command))
    .option("--json", "print { value, diagnostics } as JSON")
    // An expression may start with a minus sign.
    .allowUnknownOption()
    .addHelpText("after", examples(`ruling feel 'decimal(price * 1.19, 2)' --input '{"price": 9.99}'`))
    .action(run);
}

async function run(expression: string | undefined, flags: Flags, command: Command): Promise<void> {
  if (expression !== undefined && /^--[a-z]/.test(expression)) command.error(`error: unknown option '${expression}'`);
  const inputs = await readInputs(flags);
  if (expression !== undefined) return answer(expression, inputs, flags);

  const { createInterface } = await import("node:readline");
  const { isTTY } = process.stdin;
  const lines = createInterface({ input: process.stdin, output: isTTY ? process.stderr : undefined, prompt: "feel> " });
  if (isTTY) console.error("Type an expression. Ctrl+D leaves.");
  lines.prompt();
  for await (const line of lines) {
    if (line.trim()) answer(line, inputs, flags);
    if (isTTY) lines.prompt();
  }
  if (isTTY) process.exitCode = 0;
}

function answer(expression: string, inputs: Inputs, flags: Flags): void {
  const result = evaluateFeel(expression, inputs, { ...modelOptions(flags), ...timeOptions(flags), exact: "auto" });
  if (flags.json) printJson(result);
  else printLine(formatValue(printable(result.value)));
  reportDiagnostics(result.diagnostics, flags);
}
