// `ruling eval`: evaluates a model on one set of inputs.

import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, relative, resolve, sep } from "node:path";
import type { Command } from "commander";
import { type Diagnostic, didYouMean, RulingError } from "../../diagnostics/index.ts";
import { fieldsOf } from "../../engine/agents/taint.ts";
import { explain, formatValue } from "../../engine/explain.ts";
import type { Inputs, Model } from "../../index.ts";
import { loadModelFile } from "../../node.ts";
import { type AgentFlags, addAgentOptions, agentOptions } from "../agent-options.ts";
import { addInputOptions, type InputFlags, readInputs } from "../input-options.ts";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printJson, reportDiagnostics } from "../output.ts";

interface Flags extends ModelFlags, InputFlags, AgentFlags {
  record?: string;
  redact?: string[];
  decision?: string[];
  service?: string;
  explain?: boolean;
  json?: boolean;
}

const repeated = (name: string, names: string[] = []): string[] => [...names, name];

export function define(command: Command): void {
  command.description("evaluate a model").argument("<model>", "a DMN, VDJ or spreadsheet file");
  addInputOptions(command)
    .option("-d, --decision <name>", "a decision's name or id; repeat for more", repeated)
    .option("-s, --service <name>", "a decision service's name or id")
    .option("--explain", "show what each decision read, the rules that matched, and why an agent was or was not asked")
    .option("--record <file>", "write all that `ruling replay` needs to repeat the evaluation")
    .option(
      "--redact <input>",
      "keep an input or a field, such as Customer.email, out of the trace and the record; repeat for more",
      repeated,
    )
    .option("--json", "print { outputs, diagnostics, trace? } as JSON");
  addModelOptions(addAgentOptions(command))
    .addHelpText("after", examples("ruling eval examples/loan/loan.dmn --input examples/loan/applicant.json --explain"))
    .action(run);
}

async function run(path: string, flags: Flags): Promise<void> {
  checkRecordFile(path, flags);
  const model = await loadModelFile(path, modelOptions(flags));
  const { decision, service, now: clock } = flags;
  const inputs = await readInputs(flags);
  checkRedactions(model, inputs, flags);
  const { record, ...result } = await model.evaluateAsync(inputs, {
    ...(await agentOptions(flags, model)),
    record: flags.record !== undefined,
    redact: flags.redact,
    decision,
    service,
    clock,
    trace: flags.explain,
    exact: "auto",
  });
  const diagnostics = [...notRepeated(model.diagnostics, result.diagnostics), ...result.diagnostics];
  if (flags.json) printJson({ ...result, diagnostics });
  else {
    const lines = Object.entries(result.outputs).map(([name, value]) => `${name}: ${formatValue(value)}`);
    if (result.trace) console.log(`${explain(result.trace)}\n`);
    console.log(lines.join("\n"));
  }
  reportDiagnostics(diagnostics, flags);
  if (!record) return;
  const file = relative(dirname(flags.record!), path).replaceAll(sep, "/");
  await writeFile(flags.record!, `${JSON.stringify({ ...record, file, dialect: flags.dialect }, null, 2)}\n`);
}

/** Refuses, before any call is paid for, a record that would overwrite the model or the inputs, or has no folder. */
function checkRecordFile(path: string, { record, input }: Flags): void {
  if (record === undefined) return;
  if ([path, input].some((each) => each !== undefined && resolve(each) === resolve(record)))
    throw new RulingError("usage", "the record would overwrite a file that is being read", { file: record });
  if (!existsSync(dirname(record)))
    throw new RulingError("file-error", "there is no such folder", { file: dirname(record) });
}

/** A name that fits no input would leave what was meant in the open. */
function checkRedactions(model: Model, inputs: Inputs, { redact = [], decision, service }: Flags): void {
  if (redact.length === 0) return;
  const names = [...Object.keys(inputs), ...model.describe({ decision, service }).inputs.map(({ name }) => name)];
  const unknown = redact.find((path) => !names.some((name) => fieldsOf(path, name)));
  if (unknown === undefined) return;
  const hint = didYouMean(unknown.split(".")[0], names) ?? `the inputs are ${[...new Set(names)].join(", ")}`;
  throw new RulingError("usage", `there is no input ${JSON.stringify(unknown)} to redact`, {}, hint);
}

/** The problems found at load that the evaluation did not meet. They did not touch this answer, so they only warn. */
function notRepeated(atLoad: readonly Diagnostic[], met: readonly Diagnostic[]): Diagnostic[] {
  const keyOf = ({ message, location }: Diagnostic): string => JSON.stringify([message, location.text, location.rule]);
  const seen = new Set(met.map(keyOf));
  return atLoad
    .filter((each) => !seen.has(keyOf(each)))
    .map((each) => (each.severity === "error" ? { ...each, severity: "warning" } : each));
}
