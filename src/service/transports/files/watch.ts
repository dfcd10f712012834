// Tells when model files may have changed.
import { type FSWatcher, unwatchFile, watch, watchFile } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { mayHoldModel } from "../../../disk/find-models.ts";

const POLL_MILLISECONDS = 1000;

/**
 * The system's notices for a folder come at once, also when an editor replaces a file. But there are none for a link's
 * target, for a folder that has replaced the watched one, or on many shared disks, so each path is polled as well.
 * Kubernetes, for one, updates a mounted ConfigMap by turning a link.
 */
export class FileWatcher {
  private readonly paths = new Set<string>();
  private readonly folders = new Map<string, FSWatcher | undefined>();
  private readonly onChange: () => void;

  constructor(onChange: () => void) {
    this.onChange = onChange;
  }

  /** Adds files, and with them the models beside them. */
  addFiles(files: readonly string[]): void {
    for (const file of files.map((each) => resolve(each))) {
      const folder = dirname(file);
      if (!this.folders.has(folder)) this.folders.set(folder, this.listenTo(folder));
      for (const path of [file, folder]) {
        if (!this.paths.has(path)) watchFile(path, { interval: POLL_MILLISECONDS }, this.onChange);
        this.paths.add(path);
      }
    }
  }

  close(): void {
    for (const watcher of this.folders.values()) watcher?.close();
    for (const path of this.paths) unwatchFile(path, this.onChange);
  }

  /** Where the folder is gone, or the system has no notices left to give, polling alone remains. */
  private listenTo(folder: string): FSWatcher | undefined {
    try {
      return watch(folder, (_event, name) => {
        // The database may lie in the same folder, and changes with every evaluation.
        if (!name || mayHoldModel(name) || this.paths.has(join(folder, name))) this.onChange();
      }).on("error", () => {});
    } catch {
      return undefined;
    }
  }
}
