// Runs a command again each time that one of its files is saved.
import { type FSWatcher, watch } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isListed } from "../../disk/files.ts";
import { isFolder, mayHoldModel, TEST_ENDING } from "../../disk/find-models.ts";

/** An editor saves in several steps, so a run waits until nothing has changed for this long. */
const SETTLE_MILLISECONDS = 100;

async function foldersIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const inner = entries.filter((entry) => entry.isDirectory() && isListed(entry.name));
  return [folder, ...(await Promise.all(inner.map(({ name }) => foldersIn(join(folder, name))))).flat()];
}

/**
 * `run` calls its argument with each file before it reads it. Changes to `outputs` start nothing. Folders are watched,
 * since editors replace a file when they save it. Node's recursive watch is not used: it would walk `node_modules`.
 */
export async function watchRuns(
  paths: readonly string[],
  outputs: readonly string[],
  run: (uses: (file: string) => void) => Promise<void>,
): Promise<never> {
  const ignored = new Set(outputs.map((file) => resolve(file)));
  const used = new Set<string>();
  let watchers = new Map<string, FSWatcher>();
  let changes = 0;
  let wake = () => {};

  function add(folder: string, isWhole = false): void {
    if (watchers.has(folder)) return;
    const notice = async (_event: string, name: string | null) => {
      const path = join(folder, name ?? "");
      const isKnown = used.has(path) || watchers.has(path) || mayHoldModel(path) || TEST_ENDING.test(path);
      if (ignored.has(path) || !(isKnown || (isWhole && isListed(name!) && (await isFolder(path))))) return;
      changes++;
      wake();
    };
    try {
      watchers.set(
        folder,
        watch(folder, notice).on("error", () => {}),
      );
    } catch (error) {
      // The run itself reports a path that is missing.
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    }
  }
  function uses(file: string): void {
    used.add(resolve(file));
    add(dirname(resolve(file)));
  }

  // The timer keeps the process alive while no folder is left to watch.
  const alive = setInterval(() => {}, 2 ** 30);
  try {
    for (;;) {
      // A folder that was removed and made again needs a new watcher, and the old ones cover the time in between.
      const old = watchers;
      watchers = new Map();
      for (const path of paths)
        if (await isFolder(path)) for (const each of await foldersIn(resolve(path))) add(each, true);
      for (const file of [...paths, ...used]) if (!(await isFolder(file))) uses(file);
      for (const watcher of old.values()) watcher.close();
      let seen = changes;
      await run(uses);
      console.error("\nWatching for changes. Press Ctrl+C to stop.");
      if (seen === changes) await new Promise<void>((done) => (wake = done));
      do {
        seen = changes;
        await sleep(SETTLE_MILLISECONDS);
      } while (seen !== changes);
      if (process.stdout.isTTY) console.clear();
    }
  } finally {
    clearInterval(alive);
    for (const watcher of watchers.values()) watcher.close();
  }
}
