// `ruling check`: finds a model's faults without running it on data.
import type { Command } from "commander";
import { loadModelFile } from "../../node.ts";
import { ALL, type AnalysisFlags, addBudgetOption } from "../analysis-options.ts";
import { formatCellReadings } from "../cell-readings.ts";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printJson } from "../output.ts";
import { withPositions } from "../positions.ts";

export function define(command: Command): void {
  command
    .description("find gaps, overlaps, useless rules and other faults, each with an input that shows it")
    .argument("<model>", "a DMN, Markdown, VDJ or spreadsheet file")
    .option("--all", "list every finding, not the first few of each kind")
    .option("--cells", "first show each cell of a spreadsheet or of Markdown beside the FEEL that it was read as")
    .option("--strict", "exit with 1 also where something is not proved")
    .option("--json", "print { findings, notes, unproved, proved } as JSON");
  addModelOptions(addBudgetOption(command))
    .addHelpText("after", examples("ruling check examples/loan/loan.dmn"))
    .action(run);
}

async function run(path: string, flags: ModelFlags & AnalysisFlags & { cells?: boolean }): Promise<void> {
  const { checkModel, formatCheck } = await import("../../analysis/index.ts");
  const most = flags.all ? ALL : undefined;
  const cells = flags.cells ? [] : undefined;
  const result = checkModel(await loadModelFile(path, { ...modelOptions(flags), cells }), {
    budget: flags.budget,
    maxFindings: most,
  });
  for (const list of ["findings", "notes", "unproved"] as const)
    result[list] = await withPositions(result[list] as never[], flags);
  if (cells && !flags.json) console.log(formatCellReadings(cells));
  if (flags.json) printJson({ ...result, cells });
  else console.log(formatCheck(result, { most: most && Number.POSITIVE_INFINITY }));
  if (result.findings.length > 0 || (flags.strict && !result.proved)) process.exitCode = 1;
}
