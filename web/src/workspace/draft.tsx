// The model that is being edited: its unsaved state, the way back through its edits, and the engine's reading of it.
import { useDebouncedValue } from "@mantine/hooks";
import { createContext, type ReactNode, use, useMemo, useState } from "react";
import { type Diagnostic, type LoadOptions, loadModel, type Model, RulingError } from "ruling";
import { type Decision, type Definitions, readModel, writeDmn, writeVdj } from "ruling/formats";
import { formatOf } from "../models/files.ts";
import type { VersionSource } from "../service/replies.ts";

export interface Draft {
  definitions: Definitions;
  /** What the reader reported. */
  diagnostics: Diagnostic[];
  /** Present where the text came last, so that it is saved letter for letter. */
  text?: string;
  /** Why the text cannot be read. The definitions are then those of the last text that could. */
  fault?: RulingError;
  format: "dmn" | "vdj";
}

interface History {
  past: Draft[];
  draft: Draft;
  future: Draft[];
  /** Edits at one place that follow each other quickly are undone together. */
  last?: { place: string; time: number };
}

export interface Editing {
  id: string;
  stored: VersionSource;
  draft: Draft;
  isChanged: boolean;
  /** A large model follows the draft a moment later. */
  model: Model;
  loadOptions: LoadOptions;
  edit(definitions: Definitions, place?: string): void;
  type(text: string): void;
  undo?: () => void;
  redo?: () => void;
  noteSaved(version: VersionSource, draft: Draft): void;
}

const KEPT_EDITS = 100;
const BURST_MILLISECONDS = 800;
/** A source of this length takes long enough to read and compile that typing would feel it. */
const LARGE_SOURCE = 200_000;

const DraftContext = createContext<Editing>(null as never);
export const useDraft = (): Editing => use(DraftContext);

function draftOf(text: string, previous?: Draft): Draft {
  const diagnostics: Diagnostic[] = [];
  try {
    return { definitions: readModel(text, { diagnostics }), diagnostics, text, format: formatOf(text) };
  } catch (fault) {
    if (!previous || !(fault instanceof RulingError)) throw fault;
    return { ...previous, text, fault };
  }
}

const describesCells = ({ logic }: Decision): boolean =>
  logic?.kind === "decisionTable" &&
  logic.rules.some(({ whenDetails = [], thenDetails = [] }) =>
    [...whenDetails, ...thenDetails].some((cell) => cell?.description),
  );

/** VDJ stays VDJ until it gets what it has no place for: a diagram, or a description on a cell. */
export const isVdj = ({ format, definitions }: Draft): boolean =>
  format === "vdj" && !definitions.diagrams && !definitions.decisions.some(describesCells);

export function sourceOf(draft: Draft): string {
  return draft.text ?? (isVdj(draft) ? writeVdj : writeDmn)(draft.definitions);
}

export function loadOptionsOf({ dialect, imports }: VersionSource): LoadOptions {
  return {
    dialect,
    imports: Object.fromEntries(imports.flatMap(({ key, source }) => (source ? [[key, source]] : []))),
  };
}

function advance(history: History, next: Draft, place = ""): History {
  const { past, draft, last } = history;
  if (next === draft) return history;
  const time = performance.now();
  const isBurst = place !== "" && last?.place === place && time - last.time < BURST_MILLISECONDS;
  return { past: isBurst ? past : [...past.slice(-KEPT_EDITS), draft], draft: next, future: [], last: { place, time } };
}

export function DraftProvider({ id, version, children }: { id: string; version: VersionSource; children: ReactNode }) {
  const [saved, setSaved] = useState(() => ({ stored: version, draft: draftOf(version.source) }));
  const [history, setHistory] = useState<History>({ past: [], draft: saved.draft, future: [] });
  const { stored } = saved;
  const loadOptions = useMemo(() => loadOptionsOf(stored), [stored]);
  const [settled] = useDebouncedValue(history.draft, 250);
  const { definitions, diagnostics } = stored.source.length > LARGE_SOURCE ? settled : history.draft;
  const model = useMemo(
    () => loadModel(definitions, { ...loadOptions, diagnostics }),
    [definitions, diagnostics, loadOptions],
  );

  const editing = useMemo((): Editing => {
    const { past, draft, future } = history;
    const edited = (now: Draft, next: Definitions): Draft =>
      [now, saved.draft].find((each) => each.definitions === next) ?? {
        definitions: next,
        diagnostics: [],
        format: now.format,
      };
    return {
      ...{ id, stored, draft, model, loadOptions },
      isChanged: draft !== saved.draft && draft.text !== stored.source,
      edit: (next, place) => setHistory((now) => advance(now, edited(now.draft, next), place)),
      type: (text) => setHistory((now) => advance(now, draftOf(text, now.draft), "text")),
      undo: past[0] && (() => setHistory({ past: past.slice(0, -1), draft: past.at(-1)!, future: [draft, ...future] })),
      redo: future[0] && (() => setHistory({ past: [...past, draft], draft: future[0], future: future.slice(1) })),
      noteSaved(next, savedDraft) {
        setSaved({ stored: next, draft: savedDraft });
        setHistory((now) => ({ ...now, last: undefined }));
      },
    };
  }, [id, history, saved, stored, model, loadOptions]);

  return <DraftContext value={editing}>{children}</DraftContext>;
}
