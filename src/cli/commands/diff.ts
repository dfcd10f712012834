// `ruling diff`: says what a change of a model does to its answers, by proof and on real data.

import { type Command, InvalidArgumentError, Option } from "commander";
import type { BacktestSummary } from "../../batch/backtest.ts";
import { formatDiagnostic, RulingError } from "../../diagnostics/index.ts";
import { tableNamedAfterFile } from "../../formats/spreadsheet/origin.ts";
import type { Model } from "../../index.ts";
import { loadModelFile } from "../../node.ts";
import type { ReadOptions } from "../../rows/source.ts";
import { type AgentFlags, addAgentOptions, agentOptions } from "../agent-options.ts";
import { ALL, type AnalysisFlags, addBudgetOption } from "../analysis-options.ts";
import { checkChartPath, writeChartFile } from "../chart-file.ts";
import { repeated, wholeNumber } from "../flag-values.ts";
import { addInputOptions, type InputFlags, readInputs, timeOptions } from "../input-options.ts";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printJson } from "../output.ts";
import { withPositions } from "../positions.ts";
import { rowProgress } from "../progress.ts";
import { addMatchOptions, addRowOptions, type MatchFlags } from "../row-options.ts";

interface Flags extends ModelFlags, AnalysisFlags, InputFlags, MatchFlags, AgentFlags, ReadOptions {
  decision?: string[];
  markdown?: boolean;
  rows?: string;
  records?: string[];
  samples?: number;
  chart?: string;
  maxCalls?: number;
  maxChange?: number;
}

function percent(text: string): number {
  if (!/^\d+(?:\.\d+)?%?$/.test(text)) throw new InvalidArgumentError("It must be a percentage, such as 10 or 2.5%.");
  return Number.parseFloat(text);
}

export function define(command: Command): void {
  command
    .description("show the inputs whose answers a change alters, or prove that there are none")
    .argument("<old>", "the model as it was")
    .argument("<new>", "the model as it will be")
    .option("-d, --decision <name>", "compare this decision, not the final ones; repeat for more", repeated)
    .option("--all", "list every change, not the first few of each decision")
    .addOption(new Option("--markdown", "print Markdown, for a pull request").conflicts("json"))
    .option("--json", "print { equivalent, changes, upstream, unproved, backtest? } as JSON")
    .option("--rows <file>", "also run both models on a CSV, XLSX or JSON Lines file, and count the changes")
    .addOption(
      new Option("--records <files...>", "the same on recorded evaluations, with their agents' answers").conflicts([
        "rows",
        "decision",
      ]),
    )
    .option("--max-change <percent>", "exit with 1 only where a row's answer moves by more than this", percent)
    .option("--samples <number>", "how many changed rows to show (default: 10)", wholeNumber)
    .option("--chart <file>", "draw the flow from old answers to new to this .svg or .png file")
    .option("--max-calls <number>", "let --agent answer the rows' questions, in at most this many calls", wholeNumber);
  addModelOptions(addAgentOptions(addRowOptions(addMatchOptions(addInputOptions(addBudgetOption(command))))))
    .addHelpText(
      "after",
      examples(
        "ruling diff examples/change/before.csv examples/change/after.csv",
        "ruling diff examples/change/before.csv examples/change/after.csv --rows examples/change/applications.csv --markdown",
      ),
    )
    .action(run);
}

async function backtest(models: [Model, Model], flags: Flags): Promise<BacktestSummary> {
  const { backtestRecords, backtestRows } = await import("../../batch/backtest.ts");
  const agents = await agentOptions(flags, {
    hasAgents: !!flags.maxCalls && models.some(({ hasAgents }) => hasAgents),
  });
  const progress = rowProgress();
  const options = { ...flags, agent: undefined, ...agents, ...timeOptions(flags), onProgress: progress.show };
  const running = flags.records
    ? backtestRecords(models, flags.records, options)
    : backtestRows(models, flags.rows!, {
        ...options,
        columns: flags.column,
        types: flags.type,
        inputs: await readInputs(flags),
      });
  return running.finally(progress.clear);
}

async function run(oldPath: string, newPath: string, flags: Flags, command: Command): Promise<void> {
  const hasData = flags.rows !== undefined || flags.records !== undefined;
  const needsData = (["chart", "samples", "maxCalls", "maxChange", "input"] as const).find(
    (name) => flags[name] !== undefined,
  );
  if (needsData && !hasData)
    throw new RulingError("usage", `--${needsData.replace("C", "-c")} needs data`, {}, "add --rows FILE");
  if (command.getOptionValueSource("agent") === "cli" && flags.agent !== "none" && flags.maxCalls === undefined)
    throw new RulingError("usage", "an agent is only asked under a cap", {}, "add --max-calls NUMBER");
  if (flags.maxCalls && !flags.agent) throw new RulingError("usage", "--max-calls needs --agent");
  if (flags.chart) checkChartPath(flags.chart);

  const { backtestChart, diffModels, formatBacktest, formatDiff, outputsBeyond } = await import(
    "../../analysis/index.ts"
  );
  const old = await loadModelFile(oldPath, modelOptions(flags));
  // A table that nothing names takes its file's name, and the two files' names seldom agree.
  const { decisions } = old.definitions;
  const tableName = tableNamedAfterFile(old.definitions) ?? (decisions.length === 1 ? decisions[0].name : undefined);
  const models: [Model, Model] = [old, await loadModelFile(newPath, { ...modelOptions(flags), tableName })];
  const faults = await withPositions(
    models.flatMap(({ diagnostics }) => diagnostics.filter(({ severity }) => severity === "error")),
    flags,
  );
  const counts = hasData ? await backtest(models, flags) : undefined;
  const most = flags.all ? ALL : undefined;
  let result = diffModels(...models, { decision: flags.decision, budget: flags.budget, maxChanges: most });
  if (result.unproved.length > 0)
    result = await (await import("../../verify/diff.ts")).completeDiff(...models, result, flags);
  const beyond =
    flags.maxChange === undefined
      ? undefined
      : outputsBeyond(counts!, flags.maxChange).map(({ path }) => path.join("."));
  // A changed row is an example that was run through both models.
  if (counts?.changed && result.equivalent === null) result.equivalent = false;

  if (flags.json) printJson({ ...result, backtest: counts, beyond, ...(faults.length > 0 && { diagnostics: faults }) });
  else {
    for (const each of [...faults, ...(counts?.diagnostics ?? [])]) console.error(formatDiagnostic(each));
    const options = { markdown: flags.markdown, most };
    console.log([formatDiff(result, options), ...(counts ? [formatBacktest(counts, options)] : [])].join("\n\n"));
    const { before = 0, after = 0 } = counts?.errors ?? {};
    if (before + after > 0) console.error(`rows with errors: ${before} before, ${after} after`);
    if (beyond?.length) console.error(`changed by more than ${flags.maxChange}%: ${beyond.join(", ")}`);
    if (beyond && counts!.compared === 0) console.error("no row was compared, so the threshold was not checked");
    if (counts?.agentCalls) console.error(`calls to the agent: ${counts.agentCalls}`);
  }
  // Under a threshold, changes are expected. A row that was not compared may have moved by any amount.
  const isFlagged = beyond
    ? beyond.length > 0 || counts!.startedFailing > 0 || counts!.unanswered > 0 || counts!.compared === 0
    : result.equivalent !== true || counts?.changed;
  if (isFlagged || faults.length > 0 || counts?.unreadable) process.exitCode = 1;
  if (!flags.chart) return;
  const chart = backtestChart(counts!);
  if (chart) await writeChartFile(chart, flags.chart);
  else console.error("no row was compared, so no chart was drawn");
}
