// Watches model files, and tells when they have been saved whole.
import { watch } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { RulingError } from "../../../diagnostics/index.ts";
import { isSpreadsheetPath, isWorkbook } from "../../../rows/file-types.ts";

/** An editor saves in several steps, so a reload waits this long after the last change. */
const SETTLE_MILLISECONDS = 100;
/** CSV has no mark at its end, so the first half of a table reads as a table. It must be left alone for this long. */
const CSV_SETTLE_MILLISECONDS = 2000;

/** Folders are watched, since editors replace a file when they save it. Gives the function that stops. */
export function watchFolders(
  files: readonly string[],
  onChange: (settleMilliseconds: number) => void,
  onError: (folder: string, error: Error) => void,
): () => void {
  const paths = new Set(files.map((file) => resolve(file)));
  const watchers = [...new Set([...paths].map(dirname))].map((folder) =>
    watch(folder, (_event, name) => {
      // The database may lie in the same folder, and changes with every evaluation.
      if (!name || /\.(?:dmn|vdj)$/i.test(name) || paths.has(join(folder, name))) onChange(SETTLE_MILLISECONDS);
    }).on("error", (error) => onError(folder, error)),
  );
  return () => {
    for (const watcher of watchers) watcher.close();
  };
}

interface Saved {
  text: string;
  modified: number;
}

/** Whether the text has lost its last line, or a part of it. Removing other lines leaves the last in place. */
function looksCutOff(text: string, whole: string): boolean {
  const [lines, before] = [text, whole].map((each) => each.trimEnd().split(/\r\n?|\n/));
  if (lines.at(-1) === before.at(-1)) return false;
  const endsMidLine = !/[\r\n]$/.test(text) && (/[\r\n]$/.test(whole) || before.at(-1)!.startsWith(lines.at(-1)!));
  return endsMidLine || lines.length < before.length;
}

/** Tells a CSV file that is still being written, or whose writer has died, from one that is whole. */
export class CsvGuard {
  /** By path, the text that was last taken, and what was last refused. */
  private readonly taken = new Map<string, string>();
  private readonly refused = new Map<string, Saved>();
  private readonly firstSeen = new Map<string, Saved & { since: number }>();

  async remember(file: string): Promise<void> {
    const saved = await this.read(file);
    if (saved) this.taken.set(file, saved.text);
  }

  /**
   * Calls `deploy` if the file is whole, and throws if it looks cut off. Gives the milliseconds for which it must still be
   * left alone, or 0.
   */
  async admit(file: string, deploy: () => Promise<void>): Promise<number> {
    const saved = await this.read(file);
    const whole = this.taken.get(file);
    if (!saved || whole === undefined) return deploy().then(() => 0);
    // Reading an unchanged table again could meet a write that has just begun.
    if (saved.text === whole) return 0;
    const seen = this.firstSeen.get(file);
    const since = seen?.modified === saved.modified && seen.text === saved.text ? seen.since : performance.now();
    this.firstSeen.set(file, { ...saved, since });
    const left = since + CSV_SETTLE_MILLISECONDS - performance.now();
    if (left > 0) return left;
    const refused = this.refused.get(file);
    const isSavedAgain = refused?.text === saved.text && refused.modified !== saved.modified;
    if (!isSavedAgain && looksCutOff(saved.text, whole)) {
      this.refused.set(file, saved);
      throw new RulingError(
        "file-error",
        "the file has lost its end, so it may be half written",
        { file },
        "if it is whole, save it once more",
      );
    }
    await deploy();
    this.taken.set(file, saved.text);
    this.refused.delete(file);
    return 0;
  }

  private async read(file: string): Promise<Saved | undefined> {
    if (!isSpreadsheetPath(file)) return undefined;
    const [bytes, status] = await Promise.all([readFile(file), stat(file)]).catch(() => []);
    // Latin-1 keeps every byte, and only lines are compared.
    return bytes && !isWorkbook(bytes) ? { text: bytes.toString("latin1"), modified: status.mtimeMs } : undefined;
  }
}
