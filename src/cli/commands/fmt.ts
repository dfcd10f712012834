// `ruling fmt`: aligns the tables of Markdown models.
import { stat } from "node:fs/promises";
import type { Command } from "commander";
import { type Diagnostic, RulingError } from "../../diagnostics/index.ts";
import { filesIn, readBytes } from "../../disk/files.ts";
import { formatMarkdown } from "../../formats/markdown/align.ts";
import { isMarkdownPath } from "../../formats/source.ts";
import { replaceFile } from "../../rows/replace-file.ts";
import { textDecoder } from "../../rows/text.ts";
import { examples, printJson, printLine, reportDiagnostics } from "../output.ts";

interface Flags {
  check?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description("align the tables of Markdown models, and change nothing else")
    .argument("<paths...>", "Markdown models, or folders to search for *.dmn.md at any depth")
    .option("--check", "write nothing, and exit with 1 if a file would change")
    .option("--json", "print { changed, diagnostics } as JSON")
    .addHelpText("after", examples("ruling fmt prices.dmn.md", "ruling fmt --check ."))
    .action(run);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const files = new Set((await Promise.all(paths.map(modelsAt))).flat());
  const changed: string[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const file of files) {
    try {
      if (await format(file, flags)) changed.push(file);
    } catch (error) {
      // One unreadable file must not keep the others from being formatted.
      if (!(error instanceof RulingError)) throw error;
      diagnostics.push(error.diagnostic);
    }
  }
  if (flags.json) printJson({ changed, diagnostics });
  else for (const file of changed) printLine(`${flags.check ? "not formatted:" : "formatted"} ${file}`);
  reportDiagnostics(diagnostics, flags);
  if (diagnostics.length > 0) process.exitCode = 2;
  else if (flags.check && changed.length > 0) process.exitCode = 1;
}

/** Whether the file needed a change. */
async function format(file: string, { check }: Flags): Promise<boolean> {
  const bytes = await readBytes(file);
  const text = textDecoder({ file })(bytes);
  const formatted = formatMarkdown(text, { file });
  if (formatted === text) return false;
  // Decoding drops a byte-order mark.
  const mark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? "\uFEFF" : "";
  if (!check) await replaceFile(file, mark + formatted);
  return true;
}

async function modelsAt(path: string): Promise<string[]> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new RulingError("file-error", "there is no such file or folder", { file: path });
  if (!found.isDirectory()) {
    if (isMarkdownPath(path)) return [path];
    throw new RulingError(
      "usage",
      "only Markdown models are formatted",
      { file: path },
      "their names end with .dmn.md",
    );
  }
  const files = (await filesIn(path, true)).filter((file) => /\.dmn\.md$/i.test(file));
  if (files.length === 0) throw new RulingError("usage", "the folder holds no *.dmn.md file", { file: path });
  return files;
}
