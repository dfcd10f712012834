// Keeps unsaved work in the tab's storage, which the browser brings back when it restores the tab after a crash.
import { useEffect } from "react";
import type { VersionSource } from "../service/replies.ts";
import { afterPause } from "./pause.ts";
import { renamesBetween } from "./renames.ts";
import { type Draft, draftOf, sourceOf } from "./source.ts";

const BACKUP_MILLISECONDS = 1000;

const itemOf = (id: string, { version }: VersionSource): string => `ruling.draft/${id}/${version}`;
const renamesOf = (item: string): string => `${item}/renames`;

function forget(item: string): void {
  sessionStorage.removeItem(item);
  sessionStorage.removeItem(renamesOf(item));
}

/** The unsaved work on this version, if there is any. `saved` is the version as it is stored. */
export function restoreDraft(id: string, stored: VersionSource, saved: Draft): Draft | undefined {
  const item = itemOf(id, stored);
  const text = sessionStorage.getItem(item);
  if (text === null) return undefined;
  return { ...draftOf(text, saved), renames: JSON.parse(sessionStorage.getItem(renamesOf(item)) ?? "[]") };
}

/** `draft` is undefined while nothing is changed. */
export function useBackup(id: string, stored: VersionSource, saved: Draft, draft: Draft | undefined): void {
  const item = itemOf(id, stored);
  useEffect(() => {
    if (!draft) return forget(item);
    // An edit that leaves parts of the text behind is not kept until the user has agreed to it.
    if (draft.dropped?.length) return;
    let isLatest = true;
    const cancel = afterPause(BACKUP_MILLISECONDS, async () => {
      // A model that cannot be written, or is too large for the storage, must not come back in an older state.
      const text = await sourceOf(draft).catch(() => undefined);
      if (!isLatest) return;
      forget(item);
      if (text === undefined) return;
      const renames = renamesBetween(saved.renames, draft.renames);
      try {
        if (renames.length > 0) sessionStorage.setItem(renamesOf(item), JSON.stringify(renames));
        sessionStorage.setItem(item, text);
      } catch {}
    });
    return () => {
      isLatest = false;
      cancel();
    };
  }, [item, saved, draft]);
  // Within the page, the user leaves a draft only by saving or discarding it.
  useEffect(() => () => forget(item), [item]);
}
