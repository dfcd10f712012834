// Writes a file so that an existing one is replaced only by a complete one.
import { randomBytes } from "node:crypto";
import { createWriteStream, openSync, rmSync } from "node:fs";
import { access, chmod, constants, realpath, rename, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { RulingError } from "../diagnostics/index.ts";

type Piece = string | Uint8Array;
export type Content = Piece | Iterable<Piece> | AsyncIterable<Piece>;

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** The content goes to a file beside `path`, which takes its place, and its permissions, once all is on disk. */
export async function replaceFile(path: string, content: Content): Promise<void> {
  const pieces = typeof content === "string" || content instanceof Uint8Array ? [content] : content;
  const existing = await stat(path).catch(() => undefined);
  const refuse = (cause: string) => new RulingError("file-error", `cannot write ${path}: ${cause}`);
  if (existing?.isDirectory()) throw refuse("it is a folder");
  // A device or a pipe, such as /dev/stdout, is written to and never replaced.
  if (existing && !existing.isFile()) return pipeline(pieces, createWriteStream(path));

  // Renaming asks only the folder, and so would replace a file that its owner has protected.
  if (existing) await access(path, constants.W_OK).catch(() => Promise.reject(refuse("it is read-only")));
  const target = existing ? await realpath(path) : path;
  const draft = join(dirname(target), `.${basename(target).slice(0, 60)}.${randomBytes(4).toString("hex")}.part`);
  let isMade = false;
  const discard = () => isMade && rmSync(draft, { force: true });
  const interrupted = (signal: NodeJS.Signals) => {
    // A program that handles the signal itself may go on, and finish this file.
    if (process.listenerCount(signal) > 0) return;
    discard();
    process.kill(process.pid, signal);
  };
  // The listeners come first and the file is made at once, so that no signal can fall between the two.
  for (const signal of SIGNALS) process.prependOnceListener(signal, interrupted);
  process.once("exit", discard);
  try {
    const fd = openSync(draft, "wx", existing?.mode);
    isMade = true;
    await pipeline(pieces, createWriteStream(draft, { fd, flush: true, highWaterMark: 1 << 20 }));
    if (existing) await chmod(draft, existing.mode);
    await rename(draft, target);
  } catch (error) {
    const { syscall = "", code, message } = error as NodeJS.ErrnoException;
    if (!isMade)
      throw refuse(code === "ENOENT" ? "its folder does not exist" : `its folder refuses a new file (${code})`);
    throw /^(?:write|fsync|close|chmod|rename)/.test(syscall) ? refuse(message) : error;
  } finally {
    discard();
    for (const signal of SIGNALS) process.off(signal, interrupted);
    process.off("exit", discard);
  }
}
