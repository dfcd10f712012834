// What `check`, `test` and `verify` share: one run or a run at each save, and its problems as annotations or SARIF.
import { resolve } from "node:path";
import type { Command } from "commander";
import { formatDiagnostic, RulingError } from "../../diagnostics/index.ts";
import { loadModel, type Model } from "../../index.ts";
import { type FileOptions, readModelFile } from "../../node.ts";
import { type ModelFlags, modelOptions } from "../model-options.ts";
import { printJson } from "../output.ts";
import type { Problem } from "./problem.ts";
import { checkReportFile } from "./report-file.ts";

export interface ReportFlags extends ModelFlags {
  watch?: boolean;
  github?: boolean;
  sarif?: string;
  junit?: string;
  json?: boolean;
}

export function addReportOptions(command: Command): Command {
  return command
    .option("--watch", "run again each time that a file is saved")
    .option("--github", "also print each problem as an annotation for GitHub Actions")
    .option("--sarif <file>", "also write the problems as SARIF 2.1.0");
}

/** One run of a command. */
export class Report {
  /** By their JSON, since a model that several others import brings the same problems each time. */
  private readonly found = new Map<string, Problem>();
  private readonly flags: ReportFlags;
  private readonly uses: (file: string) => void;
  /** The full paths of the files that the loaded models import. */
  readonly imported = new Set<string>();
  exitCode = 0;

  constructor(flags: ReportFlags, uses: (file: string) => void = () => {}) {
    this.flags = flags;
    this.uses = uses;
  }

  get problems(): Problem[] {
    return [...this.found.values()];
  }

  async load(path: string, more?: FileOptions): Promise<Model> {
    this.uses(path);
    const options = { ...modelOptions(this.flags), ...more };
    const { definitions, ...rest } = await readModelFile(path, options);
    for (const file of Object.keys(rest.imports)) {
      this.uses(file);
      this.imported.add(resolve(file));
    }
    return loadModel(definitions, { ...options, ...rest });
  }

  add(problems: readonly Problem[]): void {
    if (this.flags.github || this.flags.sarif) for (const each of problems) this.found.set(JSON.stringify(each), each);
  }

  /** 1 says that a model has a problem, and 2 that a file could not be used. */
  fail(exitCode: 1 | 2 = 1): void {
    this.exitCode = Math.max(this.exitCode, exitCode);
  }
}

export async function runReported(
  command: string,
  paths: readonly string[],
  flags: ReportFlags,
  work: (report: Report) => Promise<void>,
): Promise<void> {
  if (flags.sarif !== undefined && !/\.(?:sarif|json)$/i.test(flags.sarif))
    throw new RulingError("usage", "the name of a SARIF file ends with .sarif or .json", { file: flags.sarif });
  if (paths.some((path) => flags.sarif !== undefined && resolve(path) === resolve(flags.sarif)))
    throw new RulingError("usage", "the SARIF file would overwrite the model", { file: flags.sarif });
  await checkReportFile("sarif", flags.sarif);
  await checkReportFile("junit", flags.junit);

  async function once(uses?: (file: string) => void): Promise<void> {
    const report = new Report(flags, uses);
    try {
      await work(report);
    } catch (error) {
      if (!(error instanceof RulingError)) throw error;
      const { diagnostic } = error;
      console.error(formatDiagnostic(diagnostic));
      if (flags.json) printJson({ diagnostics: [diagnostic] });
      report.add([diagnostic]);
      report.fail(2);
    }
    process.exitCode = report.exitCode;
    await publish(command, report, flags);
  }
  if (!flags.watch) return once();
  const outputs = [flags.sarif, flags.junit].filter((file) => file !== undefined);
  await (await import("./watch.ts")).watchRuns(paths, outputs, once);
}

async function publish(command: string, { problems, exitCode }: Report, { github, sarif }: ReportFlags): Promise<void> {
  if (github) {
    const { annotationOf } = await import("./github.ts");
    // GitHub reads both streams, and standard output may hold JSON.
    for (const problem of problems) console.error(annotationOf(problem));
  }
  if (sarif === undefined) return;
  const [{ sarifOf }, { replaceFile }] = await Promise.all([
    import("./sarif.ts"),
    import("../../rows/replace-file.ts"),
  ]);
  await replaceFile(sarif, sarifOf(command, problems, exitCode < 2));
}
