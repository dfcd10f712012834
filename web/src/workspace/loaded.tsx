// The engine's reading of the draft.
import { createContext, type ReactNode, use, useEffect, useMemo, useRef, useState } from "react";
import { type LoadOptions, loadModel, type Model } from "ruling";
import "ruling/zen";
import { useQueries } from "@tanstack/react-query";
import type { Definitions, Import } from "ruling/formats";
import type { CompiledModel } from "../../../src/engine/index.ts";
import { importsModel } from "../../../src/model/imports.ts";
import { idOfFile } from "../../../src/service/models/names.ts";
import { modelsQuery, queryClient, sourceQuery } from "../service/queries.ts";
import type { VersionSource } from "../service/replies.ts";
import { useDraft } from "./draft.tsx";
import { afterPause, PAUSE_MILLISECONDS } from "./pause.ts";

interface LoadedDraft {
  /** The draft's, which for a large model they follow after a pause in the typing. Workers are given these. */
  definitions: Definitions;
  /** It is of those definitions, unless it is held back. */
  model: Model;
  /** Whether the model is held back, so that whatever must follow the draft has to ask a worker. */
  isBehind: boolean;
  /** Compiling a large model takes several frames. So the page's own thread does not, while keys may come in a grid. */
  holdBack(isHeld: boolean): void;
  /** With these, the model is loaded as the service loads it. */
  options: LoadOptions;
  /** The models that it imports, by the names that it gives them. */
  libraries: ReadonlyMap<string, Definitions>;
}

/** What an evaluation may take on the page's own thread: a few frames. One that needs more moves to a worker. */
const limits = { steps: 5_000_000 };

const LoadedContext = createContext<LoadedDraft>(null as never);
export const useLoaded = (): LoadedDraft => use(LoadedContext);

/** Whether the loaded definitions are those of the draft as it stands. */
export function useIsCurrent(): boolean {
  const { definitions, isUnread, fault } = useDraft().draft;
  return useLoaded().definitions === definitions && !isUnread && !fault;
}

export const keyOfImport = ({ locationUri, namespace, name }: Import): string => locationUri || namespace || name;

/** What saving would pin for an import that the stored version lacks: the model's active version, with its own imports. */
async function futurePins(key: string): Promise<VersionSource["imports"]> {
  const found = (await queryClient.fetchQuery(modelsQuery)).find(({ id }) => id === idOfFile(key));
  if (!found) return [];
  const { source, number, version, imports } = await queryClient.fetchQuery(
    sourceQuery(found.id, (found.active ?? found.latest).number),
  );
  return [{ key, model: found.id, number, version, source }, ...imports];
}

export function LoadedProvider({ children }: { children: ReactNode }) {
  const { stored, draft } = useDraft();
  const [settled, settle] = useState(draft);
  useEffect(() => afterPause(PAUSE_MILLISECONDS, () => settle(draft)), [draft]);
  // An edit of the text was debounced before it was read, so it needs no second delay.
  const { definitions, diagnostics } = draft.isLarge && draft.text === undefined ? settled : draft;
  const unpinned = definitions.imports
    .filter(importsModel)
    .map(keyOfImport)
    .filter((key) => !stored.imports.some((pin) => pin.key === key));
  const future = useQueries({
    queries: unpinned.map((key) => ({ queryKey: ["pins", key], queryFn: () => futurePins(key) })),
  });
  const all = [...future.flatMap(({ data = [] }) => data), ...stored.imports];
  const pins = all.map(({ model, number }) => `${model} ${number}`).join();
  const options = useMemo(() => {
    const imports = Object.fromEntries(all.flatMap(({ key, source }) => (source ? [[key, source]] : [])));
    return { dialect: stored.dialect, imports, diagnostics };
  }, [diagnostics, stored.dialect, pins]);

  const [isHeld, holdBack] = useState(false);
  const last = useRef({ definitions, options, pins });
  // No edit in a grid changes these, but an undo or a save can, and the form and the answer must follow.
  const isSameFrame = last.current.definitions.inputData === definitions.inputData && last.current.pins === pins;
  if (!isHeld || !draft.isLarge || !isSameFrame) last.current = { definitions, options, pins };
  const own = last.current;
  const compiled = useMemo(() => {
    const model = loadModel(own.definitions, { ...own.options, limits });
    const direct = (model as CompiledModel).resolved.units.filter(({ path }) => path.length === 1);
    return { model, libraries: new Map(direct.map((unit) => [unit.path[0], unit.definitions])) };
  }, [own.definitions, own.options]);
  const isBehind = own.definitions !== definitions;
  const loaded = useMemo(
    () => ({ ...compiled, definitions, options, isBehind, holdBack }),
    [compiled, definitions, options, isBehind],
  );
  return <LoadedContext value={loaded}>{children}</LoadedContext>;
}
