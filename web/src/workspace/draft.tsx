// The model that is being edited: its unsaved state, and the way back through its edits.

import { createContext, type ReactNode, use, useEffect, useMemo, useState } from "react";
import type { Definitions } from "ruling/formats";
import { importedSources } from "../models/content.ts";
import type { VersionSource } from "../service/replies.ts";
import { type Backup, useBackup } from "./backup.ts";
import { PAUSE_MILLISECONDS } from "./pause.ts";
import type { Renamed } from "./renames.ts";
import { type Draft, draftOf, withDefinitions, withText } from "./source.ts";

interface History {
  past: Draft[];
  draft: Draft;
  future: Draft[];
  /** Edits at one place that follow each other quickly are undone together. */
  last?: { place: string; time: number };
}

type Change = (definitions: Definitions) => Definitions;

interface Editing {
  id: string;
  stored: VersionSource;
  draft: Draft;
  /** The state that is stored. */
  saved: Draft;
  isChanged: boolean;
  /**
   * Replaces the model, as one undo step. Edits that name the same `place` and follow each other quickly, as a field's
   * keystrokes do, are one step together.
   */
  edit(next: Definitions | Change, place?: string): void;
  /** Replaces the model with a renamed one, as one undo step. The tests follow when it is saved. */
  rename(renamed: Renamed): void;
  /** Changes the model further, within the step of the edit that was just made. */
  amend(change: Change): void;
  type(text: string): void;
  undo?: () => void;
  redo?: () => void;
  acceptDropped(): void;
  noteSaved(version: VersionSource, draft: Draft): void;
}

const KEPT_EDITS = 100;
const BURST_MILLISECONDS = 800;

const DraftContext = createContext<Editing>(null as never);
export const useDraft = (): Editing => use(DraftContext);

function advance(history: History, next: Draft, place = ""): History {
  const { past, draft, last } = history;
  if (next === draft) return history;
  const time = performance.now();
  const isBurst = place !== "" && last?.place === place && time - last.time < BURST_MILLISECONDS;
  return { past: isBurst ? past : [...past.slice(-KEPT_EDITS), draft], draft: next, future: [], last: { place, time } };
}

interface Props {
  id: string;
  version: VersionSource;
  /** Unsaved work to start with. */
  backup?: Backup | null;
  children: ReactNode;
}

export function DraftProvider({ id, version, backup, children }: Props) {
  const [saved, setSaved] = useState(() => ({
    stored: version,
    draft: draftOf(version.source, undefined, importedSources(version)),
  }));
  const [history, setHistory] = useState((): History => {
    const restored = backup && { ...draftOf(backup.text, saved.draft), renames: backup.renames };
    return { past: restored ? [saved.draft] : [], draft: restored ?? saved.draft, future: [] };
  });

  useEffect(() => {
    const { draft } = history;
    if (!draft.isUnread) return;
    const timer = setTimeout(() => {
      const read = draftOf(draft.text!, draft);
      setHistory((now) => (now.draft === draft ? { ...now, draft: read } : now));
    }, PAUSE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [history]);

  const editing = useMemo((): Editing => {
    const { past, draft, future } = history;
    const { stored } = saved;
    const edited = (now: Draft, next: Definitions): Draft =>
      [now, saved.draft].find((each) => each.definitions === next && !each.isUnread) ?? withDefinitions(now, next);
    return {
      ...{ id, stored, draft },
      saved: saved.draft,
      isChanged: draft !== saved.draft && draft.text !== (saved.draft.text ?? stored.source),
      edit: (next, place) =>
        setHistory((now) =>
          advance(now, edited(now.draft, typeof next === "function" ? next(now.draft.definitions) : next), place),
        ),
      rename: ({ definitions, rename }) =>
        setHistory((now) =>
          definitions === now.draft.definitions
            ? now
            : advance(now, { ...withDefinitions(now.draft, definitions), renames: [...now.draft.renames, rename] }),
        ),
      amend: (change) => setHistory((now) => ({ ...now, draft: edited(now.draft, change(now.draft.definitions)) })),
      type: (text) => setHistory((now) => advance(now, withText(now.draft, text), "text")),
      undo: past[0] && (() => setHistory({ past: past.slice(0, -1), draft: past.at(-1)!, future: [draft, ...future] })),
      redo: future[0] && (() => setHistory({ past: [...past, draft], draft: future[0], future: future.slice(1) })),
      acceptDropped: () => setHistory((now) => ({ ...now, draft: { ...now.draft, dropped: undefined } })),
      noteSaved(next, savedDraft) {
        setSaved({ stored: next, draft: savedDraft });
        setHistory((now) => ({ ...now, last: undefined }));
      },
    };
  }, [id, history, saved]);

  useBackup(id, saved.stored, saved.draft, editing.isChanged ? history.draft : undefined);

  return <DraftContext value={editing}>{children}</DraftContext>;
}
