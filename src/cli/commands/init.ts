// `ruling init`: starts a project with a small working model and a CI job. It never replaces a file.
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { Command } from "commander";
import { RulingError } from "../../diagnostics/index.ts";
import { isFolder } from "../../disk/find-models.ts";
import { examples, printJson, printLine } from "../output.ts";
import { STARTER_MODEL, starterFiles, WORKFLOW } from "../starter.ts";

export function define(command: Command): void {
  command
    .description("start a project: a small model with its examples and properties, and a CI job")
    .argument("[folder]", "where to write; it is made if need be", ".")
    .option("--json", "print { written, kept } as JSON")
    .addHelpText("after", examples("ruling init", "ruling init rules"))
    .action(run);
}

/** The nearest folder that holds an entry of this name, from `folder` up to `top`. */
function holderOf(name: string, folder: string, top?: string): string | undefined {
  if (existsSync(join(folder, name))) return folder;
  return folder === top || dirname(folder) === folder ? undefined : holderOf(name, dirname(folder), top);
}

/** A path that no command takes for a flag. */
const way = (from: string, to: string): string => relative(from, to).replaceAll(sep, "/").replace(/^-/, "./-") || ".";

async function run(folder: string, { json }: { json?: boolean }): Promise<void> {
  if (existsSync(folder) && !(await isFolder(folder)))
    throw new RulingError("file-error", "this is a file, not a folder", { file: folder });
  const full = resolve(folder);
  const repository = holderOf(".git", full);
  const installed = holderOf("package.json", full, repository);
  const project = installed ?? full;
  const root = repository ?? project;
  const files = await starterFiles({
    project: way(root, project),
    models: way(project, full),
    back: way(full, project),
  });

  const written: string[] = [];
  const kept: string[] = [];
  for (const [name, text] of Object.entries(files)) {
    const file = join(folder, name);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { flag: "wx" }).then(
      () => written.push(file),
      (error) => (error.code === "EEXIST" ? kept.push(file) : Promise.reject(error)),
    );
  }
  if (json) return printJson({ written, kept });

  const [path, model] = [folder, join(folder, STARTER_MODEL)].map((each) => (/\s/.test(each) ? `"${each}"` : each));
  const lines = [
    ...written.map((file) => `wrote ${file}`),
    ...kept.map((file) => `kept ${file}, which was there already`),
    "",
    "Try:",
    `  ruling describe ${model}`,
    `  ruling eval ${model} --input '{"Destination": "abroad", "Weight": 3, "Order Value": 20}' --explain`,
    `  ruling test ${path} --watch`,
    "",
    `The CI job runs the Ruling that package.json lists, so install it ${installed ? `in ${project}` : "in the new folder"} with npm.`,
    ...(root === full
      ? []
      : [`GitHub reads jobs only at a repository's root, so move the job to ${join(root, WORKFLOW)}.`]),
  ];
  printLine(lines.join("\n"));
}
