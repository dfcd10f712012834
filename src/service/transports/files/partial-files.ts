// Tells a model's file that is half written from one that is whole.
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { RulingError } from "../../../diagnostics/index.ts";
import { isMarkdownPath } from "../../../formats/source.ts";
import { isSpreadsheetPath, isWorkbook } from "../../../rows/file-types.ts";

/** CSV and Markdown have no mark at their end, so half a table reads as a table. They must be left alone for this long. */
const TEXT_SETTLE_MILLISECONDS = 2000;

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

/** The file has changed too recently to be taken for whole. */
export class StillChanging extends Error {}

interface FileState extends Saved {
  /** When it was first seen in this state. */
  since: number;
  /** The text that was last taken for whole, and the save that was last refused. */
  whole?: string;
  refused?: Saved;
}

/** Refuses a file that is still being written, or whose writer has died. */
export class PartialFileGuard {
  private readonly states = new Map<string, FileState>();

  /** Takes the file for whole as it is now. */
  async remember(file: string): Promise<void> {
    const saved = await this.read(file);
    if (saved) this.states.set(resolve(file), { ...saved, since: Number.NEGATIVE_INFINITY, whole: saved.text });
  }

  /** Throws unless the file is whole. It is called after the file was read, so that it also sees a write that began meanwhile. */
  async check(file: string): Promise<void> {
    const saved = await this.read(file);
    if (!saved) return;
    let state = this.states.get(resolve(file));
    if (state?.modified !== saved.modified || state.text !== saved.text) {
      state = { ...state, ...saved, since: performance.now() };
      this.states.set(resolve(file), state);
    }
    if (performance.now() - state.since < TEXT_SETTLE_MILLISECONDS) throw new StillChanging();
    const { whole, refused } = state;
    const isSavedAgain = refused?.text === saved.text && refused.modified !== saved.modified;
    if (whole !== undefined && !isSavedAgain && looksCutOff(saved.text, whole)) {
      state.refused = saved;
      throw new RulingError(
        "file-error",
        "the file has lost its end, so it may be half written",
        { file },
        "if it is whole, save it once more",
      );
    }
    Object.assign(state, { whole: saved.text, refused: undefined });
  }

  private async read(file: string): Promise<Saved | undefined> {
    if (!isSpreadsheetPath(file) && !isMarkdownPath(file)) return undefined;
    const [bytes, status] = await Promise.all([readFile(file), stat(file)]).catch(() => []);
    // Latin-1 keeps every byte, and only lines are compared.
    return bytes && !isWorkbook(bytes) ? { text: bytes.toString("latin1"), modified: status.mtimeMs } : undefined;
  }
}
