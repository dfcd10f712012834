// `ruling describe`: says in prose what a model decides, and from what.
import type { Command } from "commander";
import { loadModelFile } from "../../node.ts";
import { repeated } from "../flag-values.ts";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printJson, printLine, reportDiagnostics } from "../output.ts";
import { withPositions } from "../positions.ts";

interface Flags extends ModelFlags {
  decision?: string[];
  service?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description("say in prose what a model decides, from what, and how; it needs no inputs")
    .argument("<model>", "a model in any format")
    .option("-d, --decision <name>", "only this decision and what it needs; repeat for more", repeated)
    .option("-s, --service <name>", "only this decision service")
    .option("--json", "print { name, outputs, inputs, decisions, functions, services, imports, diagnostics } as JSON");
  addModelOptions(command).addHelpText("after", examples("ruling describe examples/loan/loan.dmn")).action(run);
}

async function run(path: string, flags: Flags): Promise<void> {
  const { describeModel, formatDescription } = await import("../../analysis/index.ts");
  const model = await loadModelFile(path, modelOptions(flags));
  const description = describeModel(model, { decision: flags.decision, service: flags.service });
  const diagnostics = await withPositions(
    model.diagnostics.filter(({ severity }) => severity === "error"),
    flags,
  );
  if (flags.json) printJson({ ...description, diagnostics });
  else printLine(formatDescription(description));
  reportDiagnostics(diagnostics, flags);
}
