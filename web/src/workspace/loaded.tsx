// The engine's reading of the draft.
import { useDebouncedValue } from "@mantine/hooks";
import { createContext, type ReactNode, use, useMemo } from "react";
import { type LoadOptions, loadModel, type Model } from "ruling";
import "ruling/zen";
import { PAUSE_MILLISECONDS, useDraft } from "./draft.tsx";

interface LoadedDraft {
  /** A large model follows the draft a moment later. */
  model: Model;
  /** With these, the model is loaded as the service loads it. */
  options: LoadOptions;
}

/** What an evaluation may take on the page's own thread: a few frames. One that needs more moves to a worker. */
const limits = { steps: 5_000_000 };

const LoadedContext = createContext<LoadedDraft>(null as never);
export const useLoaded = (): LoadedDraft => use(LoadedContext);

/** Whether the model is that of the draft as it stands. */
export function useIsCurrent(): boolean {
  const { definitions, isUnread, fault } = useDraft().draft;
  return useLoaded().model.definitions === definitions && !isUnread && !fault;
}

export function LoadedProvider({ children }: { children: ReactNode }) {
  const { stored, draft } = useDraft();
  const [settled] = useDebouncedValue(draft, PAUSE_MILLISECONDS);
  // An edit of the text was debounced before it was read, so it needs no second delay.
  const { definitions, diagnostics } = draft.isLarge && draft.text === undefined ? settled : draft;
  const pins = stored.imports.map(({ model, number }) => `${model} ${number}`).join();
  const loaded = useMemo(() => {
    const imports = Object.fromEntries(stored.imports.flatMap(({ key, source }) => (source ? [[key, source]] : [])));
    const options = { dialect: stored.dialect, imports, diagnostics };
    return { model: loadModel(definitions, { ...options, limits }), options };
  }, [definitions, diagnostics, stored.dialect, pins]);
  return <LoadedContext value={loaded}>{children}</LoadedContext>;
}
