// Guards the file that `--sarif` or `--junit` names.
import { readFile, stat } from "node:fs/promises";
import { RulingError } from "../../diagnostics/index.ts";

const MARKS = { sarif: /"runs"\s*:/, junit: /<testsuites?[\s>]/ };

/**
 * Only an earlier report may be replaced. Someone who leaves out the report's name, as in `--junit *.test.yaml`, would
 * otherwise lose the first of the files that the shell puts there.
 */
export async function checkReportFile(flag: keyof typeof MARKS, file: string | undefined): Promise<void> {
  if (file === undefined) return;
  const existing = await stat(file).catch(() => undefined);
  if (!existing?.isFile() || existing.size === 0 || MARKS[flag].test(await readFile(file, "utf8"))) return;
  const hint = `put the name of the report straight after --${flag}`;
  throw new RulingError("usage", `--${flag} would overwrite a file that is no such report`, { file }, hint);
}
