// `ruling test`: runs test files against their models, measures which rules they fire, and writes new ones.
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { Coverage } from "../../analysis/coverage.ts";
import type { CaseResult } from "../../analysis/run-tests.ts";
import { formatDiagnostic, formatLocation, type Location, RulingError } from "../../diagnostics/index.ts";
import type { CompiledModel } from "../../engine/model.ts";
import { type AgentFlags, addAgentOptions, agentOptions } from "../agent-options.ts";
import { share } from "../flag-values.ts";
import { addModelOptions, modelOptions } from "../model-options.ts";
import { examples, printJson } from "../output.ts";
import { withPositions } from "../positions.ts";
import type { Problem } from "../reports/problem.ts";
import { addReportOptions, type Report, type ReportFlags, runReported } from "../reports/report.ts";
import type { FoundTests } from "../test-files.ts";

interface Flags extends ReportFlags, AgentFlags {
  coverage?: boolean;
  minCoverage?: number;
  generate?: boolean;
  out?: string;
}

type Result = CaseResult & { file: string; location: Location; seconds: number };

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
      ).conflicts(["coverage", "junit", "watch", "github", "sarif"]),
    )
    .option("-o, --out <file>", "with --generate, the file to write, or - for standard output")
    .option("--json", "print the result of each case as JSON");
  addModelOptions(addAgentOptions(addReportOptions(command)))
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
  await runReported("test", paths, flags, (report) => runTests(paths, flags, report));
}

async function runTests(paths: string[], flags: Flags, report: Report): Promise<void> {
  const { findTests } = await import("../test-files.ts");
  const results: Result[] = [];
  const coverages: Coverages = new Map();
  const seen = new Set<string>();
  for (const path of paths) {
    for await (const tests of findTests(path, modelOptions(flags))) {
      // Paths may overlap, as a folder and a model in it do.
      const file = resolve(tests instanceof RulingError ? (tests.location.file ?? path) : tests.file);
      if (seen.has(file)) continue;
      seen.add(file);
      const ofFile =
        tests instanceof RulingError
          ? [unusable(tests, tests.location.file ?? path, "(the file)")]
          : await runFile(tests, flags, coverages, report);
      for (const result of ofFile) results.push(result);
      report.add(ofFile.flatMap(problemsOf));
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
  const thin = coverage.filter(({ fired, rules }) => fired / rules < (flags.minCoverage ?? 0));
  const lacking = thin.flatMap(({ tables }) =>
    tables.flatMap(({ location, missed }) =>
      missed.map(
        ({ rule }): Problem => ({
          code: "low-coverage",
          severity: "warning",
          message: "no test fires this rule",
          location: { ...location, rule },
        }),
      ),
    ),
  );
  if (flags.github || flags.sarif) report.add(await withPositions(lacking, flags));
  if (failed > 0 || thin.length > 0) report.fail();
  if (flags.junit === undefined) return;
  const [{ junitOf }, { replaceFile }] = await Promise.all([
    import("../junit.ts"),
    import("../../rows/replace-file.ts"),
  ]);
  await replaceFile(flags.junit, junitOf(results, failureLines));
}

function unusable({ diagnostic }: RulingError, file: string, name: string): Result {
  const nothing = { differences: [], missingErrors: [], seconds: 0 };
  return { file, name, status: "failed", ...nothing, diagnostics: [diagnostic], location: { file } };
}

/** A failed case is marked where it stands, and so is each error in the model that made it fail. */
function problemsOf(result: Result): Problem[] {
  const { status, name, location, diagnostics } = result;
  if (status !== "failed") return [];
  const errors = diagnostics.filter((each) => each.severity === "error" && each.location.file !== undefined);
  // A file that cannot be used fails each of its cases for the same cause.
  if (location.line === undefined && errors.length > 0 && result.differences.length === 0) return errors;
  const message = `the case ${JSON.stringify(name)} failed`;
  return [{ code: "test-failed", severity: "error", message, location, details: failureLines(result) }, ...errors];
}

async function runFile(
  { file, model: path, cases, format }: FoundTests,
  flags: Flags,
  coverages: Coverages,
  report: Report,
): Promise<Result[]> {
  const { runCase } = await import("../../analysis/run-tests.ts");
  try {
    const model = (await report.load(path)) as CompiledModel;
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
      results.push({ file, ...result, location: { file, ...testCase.position }, seconds });
    }
    const diagnostics = await withPositions(
      results.flatMap((each) => each.diagnostics),
      flags,
    );
    let next = 0;
    return results.map((each) => ({ ...each, diagnostics: each.diagnostics.map(() => diagnostics[next++]) }));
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
  for (const failure of failures) {
    const lines = [
      ...failureLines(failure),
      ...(failure.location.line ? [`at ${formatLocation(failure.location)}`] : []),
    ];
    console.log(`  case ${JSON.stringify(failure.name)}\n${lines.join("\n").replace(/^/gm, "    ")}`);
  }
}
