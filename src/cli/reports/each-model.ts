// Examines each model among some files and folders, and prints what was found.
import { resolve } from "node:path";
import { counted, formatDiagnostic, RulingError } from "../../diagnostics/index.ts";
import { type FoundModels, findModels, isFolder, noModelsIn } from "../../disk/find-models.ts";
import { printJson, printLine } from "../output.ts";
import type { Problem } from "./problem.ts";
import { type Report, type ReportFlags, runReported } from "./report.ts";

export const PATHS = "models in any format, or folders to search at any depth";

export interface Outcome {
  passed: boolean;
  json: object;
  text: string;
  problems: Problem[];
}

type Examine = (file: string, report: Report) => Promise<Outcome>;

/** One file is reported by itself. Anything else is reported model by model, however many there turn out to be. */
export function examineModels(command: string, paths: string[], flags: ReportFlags, examine: Examine): Promise<void> {
  return runReported(command, paths, flags, async (report) => {
    const recorded = async (file: string) => {
      const outcome = await examine(file, report);
      report.add(outcome.problems);
      if (!outcome.passed) report.fail();
      return outcome;
    };
    if (paths.length > 1 || (await isFolder(paths[0])))
      return examineAll(await modelsAt(paths), flags, report, recorded);
    const { json, text } = await recorded(paths[0]);
    if (flags.json) printJson(json);
    else printLine(text);
  });
}

async function modelsAt(paths: string[]): Promise<FoundModels> {
  const all: FoundModels[] = [];
  for (const path of paths) {
    const found = await findModels(path);
    if (found.models.length === 0) throw noModelsIn(path, found);
    all.push(found);
  }
  const models = new Map(all.flatMap((each) => each.models).map((file) => [resolve(file), file]));
  const skipped = new Map(all.flatMap((each) => each.skipped).map((each) => [resolve(each.file), each]));
  return {
    models: [...models.values()],
    skipped: [...skipped].flatMap(([path, each]) => (models.has(path) ? [] : each)),
  };
}

async function examineAll(
  found: FoundModels,
  flags: ReportFlags,
  report: Report,
  examine: (file: string) => Promise<Outcome>,
): Promise<void> {
  const models: { file: string; passed: boolean }[] = [];
  for (const file of found.models) {
    // One unreadable file must not hide the results of the others.
    const { passed, json, text } = await examine(file).catch((error): Omit<Outcome, "problems"> => {
      if (!(error instanceof RulingError)) throw error;
      const diagnostic = { ...error.diagnostic, location: { file, ...error.location } };
      report.add([diagnostic]);
      report.fail(2);
      return { passed: false, json: { diagnostics: [diagnostic] }, text: formatDiagnostic(diagnostic) };
    });
    models.push({ file, passed, ...(flags.json && json) });
    if (!flags.json) printLine(`${passed ? "ok  " : "FAIL"} ${file}\n${text.replace(/^(?=.)/gm, "  ")}\n`);
  }
  const skipped = found.skipped.filter(({ file }) => !report.imported.has(resolve(file)));
  if (flags.json) return printJson({ models, skipped });
  for (const { file, reason } of skipped) console.error(`skipped ${file}: ${reason}`);
  const failed = models.filter(({ passed }) => !passed).length;
  const rest = skipped.length > 0 ? `; ${counted(skipped.length, "file")} skipped` : "";
  printLine(`${counted(models.length, "model")}: ${models.length - failed} passed, ${failed} failed${rest}`);
}
