// Keeps unsaved work in the tab's storage, which the browser brings back when it restores the tab after a crash.
import { useEffect } from "react";
import type { Version, VersionSource } from "../service/replies.ts";
import { afterPause } from "./pause.ts";
import { type Rename, renamesBetween } from "./renames.ts";
import type { Draft } from "./source.ts";

export interface Backup {
  text: string;
  renames: Rename[];
}

const BACKUP_MILLISECONDS = 1000;

const itemOf = (id: string, { version }: { version: string }): string => `ruling.draft/${id}/${version}`;

export const hasBackup = (id: string, version: Version): boolean =>
  sessionStorage.getItem(itemOf(id, version)) !== null;

let worker: Worker | undefined;

/** The draft's text, gzipped and in base64. The storage is small, and holds up the page while it takes a long text. */
function packed(draft: Draft): Promise<string | undefined> {
  worker ??= new Worker(new URL("./backup.worker.ts", import.meta.url), { type: "module" });
  const { port1, port2 } = new MessageChannel();
  const { text, format, imports, definitions } = draft;
  worker.postMessage(text === undefined ? { format, imports, definitions } : { text }, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
    worker!.onerror = () => {
      worker = undefined;
      resolve(undefined);
    };
  });
}

/** The unsaved work on this version, or null if there is none. */
export async function readBackup(id: string, stored: VersionSource): Promise<Backup | null> {
  const item = sessionStorage.getItem(itemOf(id, stored));
  if (item === null) return null;
  const { gzipped, renames } = JSON.parse(item);
  const bytes = Uint8Array.from(atob(gzipped), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return { text: await new Response(stream).text(), renames };
}

/** `draft` is undefined while nothing is changed. */
export function useBackup(id: string, stored: VersionSource, saved: Draft, draft: Draft | undefined): void {
  const item = itemOf(id, stored);
  useEffect(() => {
    if (!draft) return sessionStorage.removeItem(item);
    // An edit that leaves parts of the text behind is not kept until the user has agreed to it.
    if (draft.dropped?.length) return;
    let isLatest = true;
    const cancel = afterPause(BACKUP_MILLISECONDS, async () => {
      const gzipped = await packed(draft);
      if (!isLatest) return;
      // A model that cannot be written, or is too large for the storage, must not come back in an older state.
      sessionStorage.removeItem(item);
      const renames = renamesBetween(saved.renames, draft.renames);
      try {
        if (gzipped !== undefined) sessionStorage.setItem(item, JSON.stringify({ gzipped, renames }));
      } catch {}
    });
    return () => {
      isLatest = false;
      cancel();
    };
  }, [item, saved, draft]);
  // Within the page, the user leaves a draft only by saving or discarding it.
  useEffect(() => () => sessionStorage.removeItem(item), [item]);
}
