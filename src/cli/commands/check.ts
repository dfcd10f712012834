// `ruling check`: finds a model's faults without running it on data.
import type { Command } from "commander";
import type { CheckResult } from "../../analysis/index.ts";
import { ALL, type AnalysisFlags, addBudgetOption } from "../analysis-options.ts";
import { formatCellReadings } from "../cell-readings.ts";
import { addModelOptions } from "../model-options.ts";
import { examples } from "../output.ts";
import { withPositions } from "../positions.ts";
import { examineModels, type Outcome, PATHS } from "../reports/each-model.ts";
import { addReportOptions, type Report, type ReportFlags } from "../reports/report.ts";

type Flags = ReportFlags & AnalysisFlags & { cells?: boolean };

export function define(command: Command): void {
  command
    .description("find gaps, overlaps, useless rules and other faults, each with an input that shows it")
    .argument("<paths...>", PATHS)
    .option("--all", "list every finding, not the first few of each kind")
    .option("--cells", "first show each cell of a spreadsheet or of Markdown beside the FEEL that it was read as")
    .option("--strict", "exit with 1 also where something is not proved")
    .option("--json", "print { findings, notes, unproved, proved } as JSON, or { models, skipped } for several");
  addModelOptions(addBudgetOption(addReportOptions(command)))
    .addHelpText("after", examples("ruling check examples/loan/loan.dmn", "ruling check examples/delivery --watch"))
    .action((paths: string[], flags: Flags) =>
      examineModels("check", paths, flags, (file, report) => check(file, flags, report)),
    );
}

async function placed(result: CheckResult, flags: Flags): Promise<CheckResult> {
  const lists = (["findings", "notes", "unproved", "accepted"] as const).filter((list) => result[list]);
  const all = await withPositions(
    lists.flatMap((list) => [...result[list]!]),
    flags,
  );
  return { ...result, ...Object.fromEntries(lists.map((list) => [list, all.splice(0, result[list]!.length)])) };
}

async function check(file: string, flags: Flags, report: Report): Promise<Outcome> {
  const { checkModel, formatCheck } = await import("../../analysis/index.ts");
  const { detailsOf } = await import("../../analysis/check/report.ts");
  const most = flags.all ? ALL : undefined;
  const cells = flags.cells ? [] : undefined;
  const model = await report.load(file, { cells });
  let checked = checkModel(model, { budget: flags.budget, maxFindings: most });
  if (!checked.proved) checked = await (await import("../../verify/check.ts")).completeCheck(model, checked, flags);
  const result = await placed(checked, flags);
  const text = formatCheck(result, { most: most && Number.POSITIVE_INFINITY });
  return {
    passed: result.findings.length === 0 && (result.proved || !flags.strict),
    json: { ...result, cells },
    text: cells ? `${formatCellReadings(cells)}\n${text}` : text,
    problems: [
      ...[...result.findings, ...result.notes].map((finding) => {
        const { kind: code, severity, message, location, hint } = finding;
        return { code, severity, message, location, hint, details: detailsOf(finding) };
      }),
      ...result.unproved.map(
        ({ message, location }) =>
          ({ code: "not-proved", severity: flags.strict ? "error" : "note", message, location }) as const,
      ),
    ],
  };
}
