// `ruling test`: runs test files against their models.
import type { Command } from "commander";
import type { CaseResult } from "../../analysis/run-tests.ts";
import { formatDiagnostic, RulingError } from "../../diagnostics/index.ts";
import type { CompiledModel } from "../../engine/model.ts";
import { loadModelFile } from "../../node.ts";
import { type AgentFlags, addAgentOptions, agentOptions } from "../agent-options.ts";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printJson } from "../output.ts";
import type { FoundTests } from "../test-files.ts";

interface Flags extends ModelFlags, AgentFlags {
  json?: boolean;
}

type Result = CaseResult & { file: string };

export function define(command: Command): void {
  command
    .description("run test files: Ruling's own YAML or JSON, or the XML of the DMN conformance suite")
    .argument("<paths...>", "test files, folders to search at any depth, or models whose test files lie beside them")
    .option("--json", "print the result of each case as JSON");
  addModelOptions(addAgentOptions(command)).addHelpText("after", examples("ruling test examples")).action(run);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const { findTests } = await import("../test-files.ts");
  const results: Result[] = [];
  for (const path of paths) {
    for await (const tests of findTests(path)) {
      const ofFile =
        tests instanceof RulingError
          ? [unusable(tests, tests.location.file ?? path, "(the file)")]
          : await runFile(tests, flags);
      for (const result of ofFile) results.push(result);
      if (!flags.json) printFile(ofFile);
    }
  }
  const [passed, failed, skipped] = ["passed", "failed", "skipped"].map(
    (status) => results.filter((each) => each.status === status).length,
  );
  if (flags.json) printJson({ passed, failed, skipped, cases: results });
  else console.log(`${passed} passed, ${failed} failed, ${skipped} skipped`);
  if (failed > 0) process.exitCode = 1;
}

function unusable({ diagnostic }: RulingError, file: string, name: string): Result {
  return { file, name, status: "failed", differences: [], missingErrors: [], diagnostics: [diagnostic] };
}

async function runFile({ file, model: path, cases, format }: FoundTests, flags: Flags): Promise<Result[]> {
  const { runCase } = await import("../../analysis/run-tests.ts");
  try {
    const model = (await loadModelFile(path, modelOptions(flags))) as CompiledModel;
    const agents = await agentOptions(flags, model);
    const results: Result[] = [];
    for (const testCase of cases) results.push({ file, ...(await runCase(model, testCase, format, agents)) });
    return results;
  } catch (error) {
    if (!(error instanceof RulingError) || error.code === "usage") throw error;
    return cases.map(({ name }) => unusable(error, file, name));
  }
}

function printFile(results: Result[]): void {
  const failures = results.filter(({ status }) => status === "failed");
  const skipped = results.filter(({ status }) => status === "skipped").length;
  const count = `${results.length} case${results.length === 1 ? "" : "s"}${skipped > 0 ? `, ${skipped} skipped for calling Java` : ""}`;
  if (results.length > 0) console.log(`${failures.length > 0 ? "FAIL" : "ok  "} ${results[0].file} (${count})`);
  for (const { name, differences, missingErrors, diagnostics } of failures) {
    const lines = [
      ...differences.flatMap(({ decision, expected, actual }) => [
        decision,
        `  expected  ${expected}`,
        `  actual    ${actual}`,
      ]),
      ...missingErrors.map((code) => `expected the error ${code}, which was not reported`),
      ...diagnostics.map(formatDiagnostic),
    ];
    console.log(`  case ${JSON.stringify(name)}\n${lines.join("\n").replace(/^/gm, "    ")}`);
  }
}
