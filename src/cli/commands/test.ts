// `ruling test`: runs test files against their models, measures which rules they fire, and writes new ones.
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { Coverage } from "../../analysis/coverage.ts";
import type { CaseResult } from "../../analysis/run-tests.ts";
import { formatDiagnostic, RulingError } from "../../diagnostics/index.ts";
import type { CompiledModel } from "../../engine/model.ts";
import { loadModelFile } from "../../node.ts";
import { type AgentFlags, addAgentOptions, agentOptions } from "../agent-options.ts";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printJson } from "../output.ts";
import { withPositions } from "../positions.ts";
import { share } from "../row-options.ts";
import type { FoundTests } from "../test-files.ts";

interface Flags extends ModelFlags, AgentFlags {
  coverage?: boolean;
  minCoverage?: number;
  junit?: string;
  generate?: boolean;
  out?: string;
  json?: boolean;
}

type Result = CaseResult & { file: string; seconds: number };

/** By the full path of each model. */
type Coverages = Map<string, { model: string; coverage: Coverage }>;

export function define(command: Command): void {
  command
    .description(
      "run a Markdown model's examples, Ruling's YAML or JSON test files, or the DMN conformance suite's XML",
    )
    .argument("<paths...>", "test files, folders to search at any depth, or models whose test files lie beside them")
    .option("--coverage", "list the rules that no case made fire")
    .addOption(
      new Option("--min-coverage <share>", "exit with 1 below this share of a model's rules fired")
        .argParser(share)
        .implies({ coverage: true }),
    )
    .option("--junit <file>", "also write the results as JUnit XML")
    .addOption(
      new Option(
        "--generate",
        "write a test file for each model given: every rule, and both sides of each bound",
      ).conflicts(["coverage", "junit"]),
    )
    .option("-o, --out <file>", "with --generate, the file to write, or - for standard output")
    .option("--json", "print the result of each case as JSON");
  addModelOptions(addAgentOptions(command))
    .addHelpText(
      "after",
      examples("ruling test examples --coverage", "ruling test --generate examples/loan/loan.dmn --out -"),
    )
    .action(run);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  if (flags.out !== undefined && !(flags.generate && paths.length === 1))
    throw new RulingError("usage", "--out needs --generate and one model");
  if (flags.generate) {
    const { writeTests } = await import("../generate-tests.ts");
    for (const path of paths) await writeTests(path, flags);
    return;
  }
  const { findTests } = await import("../test-files.ts");
  const results: Result[] = [];
  const coverages: Coverages = new Map();
  for (const path of paths) {
    for await (const tests of findTests(path, modelOptions(flags))) {
      const ofFile =
        tests instanceof RulingError
          ? [unusable(tests, tests.location.file ?? path, "(the file)")]
          : await runFile(tests, flags, coverages);
      for (const result of ofFile) results.push(result);
      if (!flags.json) printFile(ofFile);
    }
  }
  const [passed, failed, skipped] = ["passed", "failed", "skipped"].map(
    (status) => results.filter((each) => each.status === status).length,
  );
  const coverage = [...coverages.values()].map((each) => ({ model: each.model, ...each.coverage.result() }));
  if (flags.json)
    printJson({
      passed,
      failed,
      skipped,
      cases: results.map(({ seconds: _, ...result }) => result),
      ...(flags.coverage && { coverage }),
    });
  else {
    for (const each of coverage)
      console.log((await import("../../analysis/coverage.ts")).formatCoverage(each.model, each));
    console.log(`${passed} passed, ${failed} failed, ${skipped} skipped`);
  }
  if (failed > 0 || coverage.some(({ fired, rules }) => fired / rules < (flags.minCoverage ?? 0))) process.exitCode = 1;
  if (flags.junit === undefined) return;
  const [{ junitOf }, { replaceFile }] = await Promise.all([
    import("../junit.ts"),
    import("../../rows/replace-file.ts"),
  ]);
  await replaceFile(flags.junit, junitOf(results, failureLines));
}

function unusable({ diagnostic }: RulingError, file: string, name: string): Result {
  return { file, name, status: "failed", differences: [], missingErrors: [], diagnostics: [diagnostic], seconds: 0 };
}

async function runFile(
  { file, model: path, cases, format }: FoundTests,
  flags: Flags,
  coverages: Coverages,
): Promise<Result[]> {
  const { runCase } = await import("../../analysis/run-tests.ts");
  try {
    const model = (await loadModelFile(path, modelOptions(flags))) as CompiledModel;
    const agents = await agentOptions(flags, model);
    if (flags.coverage && !coverages.has(resolve(path))) {
      const { Coverage } = await import("../../analysis/coverage.ts");
      coverages.set(resolve(path), { model: path, coverage: new Coverage(model) });
    }
    const coverage = coverages.get(resolve(path))?.coverage;
    const results: Result[] = [];
    for (const testCase of cases) {
      const start = performance.now();
      const result = await runCase(model, testCase, format, agents, coverage);
      const seconds = (performance.now() - start) / 1000;
      results.push({ file, ...result, diagnostics: await withPositions(result.diagnostics, flags), seconds });
    }
    return results;
  } catch (error) {
    if (!(error instanceof RulingError) || error.code === "usage") throw error;
    return cases.map(({ name }) => unusable(error, file, name));
  }
}

function failureLines({ differences, missingErrors, diagnostics }: CaseResult): string[] {
  return [
    ...differences.flatMap(({ decision, expected, actual }) => [
      decision,
      `  expected  ${expected}`,
      `  actual    ${actual}`,
    ]),
    ...missingErrors.map((code) => `expected the error ${code}, which was not reported`),
    ...diagnostics.map(formatDiagnostic),
  ];
}

function printFile(results: Result[]): void {
  const failures = results.filter(({ status }) => status === "failed");
  const skipped = results.filter(({ status }) => status === "skipped").length;
  const count = `${results.length} case${results.length === 1 ? "" : "s"}${skipped > 0 ? `, ${skipped} skipped for calling Java` : ""}`;
  if (results.length > 0) console.log(`${failures.length > 0 ? "FAIL" : "ok  "} ${results[0].file} (${count})`);
  for (const failure of failures)
    console.log(`  case ${JSON.stringify(failure.name)}\n${failureLines(failure).join("\n").replace(/^/gm, "    ")}`);
}
