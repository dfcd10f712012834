// `ruling batch`: evaluates a model on every row of a file.

import { type Command, Option } from "commander";
import type { BatchSummary, ReadOptions, RowFormat } from "../../batch/index.ts";
import { counted, formatDiagnostic, grouped, RulingError } from "../../diagnostics/index.ts";
import { type AgentFlags, addAgentOptions, agentFrom } from "../agent-options.ts";
import { checkChartPath, writeChartFile } from "../chart-file.ts";
import { repeated, wholeNumber } from "../flag-values.ts";
import { addInputOptions, type InputFlags, readInputs, timeOptions } from "../input-options.ts";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printJson } from "../output.ts";
import { withPositions } from "../positions.ts";
import { rowProgress } from "../progress.ts";
import { addMatchOptions, addRowOptions, type MatchFlags } from "../row-options.ts";

interface Flags extends ModelFlags, AgentFlags, InputFlags, MatchFlags, ReadOptions {
  out?: string;
  format?: RowFormat;
  decision?: string[];
  service?: string;
  threads?: number;
  chart?: string;
  maxCalls?: number;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description("evaluate a model on every row of a CSV, XLSX or JSON Lines file")
    .argument("<model>", "a DMN, Markdown, VDJ, JDM or spreadsheet file")
    .argument("<rows>", "the file of rows, or - for standard input")
    .option(
      "-o, --out <file>",
      "write to this .csv, .tsv, .xlsx, .jsonl or .json file; without it, or with -, to standard output",
    )
    .addOption(new Option("--format <format>", "the format of the output").choices(["csv", "xlsx", "jsonl", "json"]))
    .option("-d, --decision <name>", "a decision's name or id; repeat for more", repeated)
    .option("-s, --service <name>", "a decision service's name or id")
    .option("--chart <file>", "draw the outcomes to this .svg or .png file, and the rule hits to FILE-rules beside it")
    .option("--threads <number>", "how many threads work on the rows; by default up to 4, where that pays", wholeNumber)
    .option("--json", "with --out, print { rows, failed, diagnostics }; without, write the rows as JSON Lines");
  addModelOptions(addRowOptions(addMatchOptions(addInputOptions(command))));
  addAgentOptions(command)
    .option(
      "--max-calls <number>",
      "the most calls to the agent; later questions fail by their own policy",
      wholeNumber,
    )
    .addHelpText(
      "after",
      examples(
        "ruling batch examples/shipping/shipping.csv examples/shipping/orders.csv",
        'ruling batch loan.dmn applications.xlsx --column "Applicant.Age=age_years" --out decided.xlsx',
      ),
    )
    .action(run);
}

async function run(model: string, rows: string, flags: Flags): Promise<void> {
  const { runBatch } = await import("../../batch/index.ts");
  const out = flags.out === "-" ? undefined : flags.out;
  const format = flags.format ?? (flags.json && !out ? "jsonl" : undefined);
  if (rows === "-" && flags.input === "-")
    throw new RulingError("usage", "the rows and --input cannot both be standard input");
  if (format === "xlsx" && !out && process.stdout.isTTY) throw new RulingError("usage", "a workbook needs --out");

  if (flags.chart) checkChartPath(flags.chart);

  const start = performance.now();
  // Rows that go to the same terminal are their own sign of progress.
  const progress = rowProgress(out !== undefined || !process.stdout.isTTY);
  const { counts, ...summary } = await runBatch(model, rows, out ?? process.stdout, {
    ...flags,
    format,
    model: modelOptions(flags),
    columns: flags.column,
    types: flags.type,
    inputs: await readInputs(flags),
    ...timeOptions(flags),
    agent: undefined,
    makeAgent: () => agentFrom(flags),
    concurrency: flags.agentConcurrency,
    counts: flags.chart !== undefined,
    onProgress: progress.show,
  }).finally(progress.clear);

  summary.diagnostics = await withPositions(summary.diagnostics, flags, rows);
  if (flags.json && out) printJson(summary);
  else printSummary(summary, (performance.now() - start) / 1000, out);
  if (summary.failed > 0) process.exitCode = 1;
  if (!flags.chart || summary.rows === 0) return;

  const { outcomeChart, ruleChart } = await import("../../batch/charts.ts");
  await writeChartFile(outcomeChart(summary, counts!), flags.chart);
  const rules = ruleChart(counts!);
  if (rules) await writeChartFile(rules, flags.chart.replace(/\.\w+$/, "-rules$&"));
}

function printSummary(
  { rows, failed, diagnostics, agent }: BatchSummary,
  seconds: number,
  out: string | undefined,
): void {
  for (const { count = 1, ...each } of diagnostics) {
    console.error(formatDiagnostic(each) + (count > 1 ? `\n  and ${counted(count - 1, "more row")} like it` : ""));
  }
  if (agent) {
    const [skipped, reused] = [agent.skipped, agent.reused].map(grouped);
    const parts = [
      `${counted(agent.calls, "call")} made`,
      `${counted(agent.avoided, "call")} avoided (${skipped} not needed, ${reused} repeated)`,
      agent.unanswered > 0 && `${counted(agent.unanswered, "question")} not asked`,
      agent.inputTokens + agent.outputTokens > 0 && counted(agent.inputTokens + agent.outputTokens, "token"),
    ];
    console.error(`agent: ${parts.filter(Boolean).join(", ")}`);
  }
  const written = out ? `, written to ${out}` : "";
  console.error(`${counted(rows, "row")}, ${grouped(failed)} failed, in ${seconds.toFixed(2)} s${written}`);
}
