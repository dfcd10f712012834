// Writes a file so that an existing one is replaced only by a complete one.
import { randomBytes } from "node:crypto";
import { createWriteStream, rmSync } from "node:fs";
import { access, chmod, constants, open, realpath, rename, stat } from "node:fs/promises";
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
  const file = await open(draft, "wx", existing?.mode).catch(({ code }: NodeJS.ErrnoException) => {
    throw refuse(code === "ENOENT" ? "its folder does not exist" : `its folder refuses a new file (${code})`);
  });
  const discard = () => rmSync(draft, { force: true });
  const interrupted = (signal: NodeJS.Signals) => {
    // A program that handles the signal itself may go on, and finish this file.
    if (process.listenerCount(signal) > 0) return;
    discard();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.prependOnceListener(signal, interrupted);
  process.once("exit", discard);
  try {
    await pipeline(pieces, file.createWriteStream({ flush: true, highWaterMark: 1 << 20 } as object));
    if (existing) await chmod(draft, existing.mode);
    await rename(draft, target);
  } catch (error) {
    const { syscall = "", message } = error as NodeJS.ErrnoException;
    throw /^(?:write|fsync|close|chmod|rename)/.test(syscall) ? refuse(message) : error;
  } finally {
    await file.close();
    discard();
    for (const signal of SIGNALS) process.off(signal, interrupted);
    process.off("exit", discard);
  }
}
