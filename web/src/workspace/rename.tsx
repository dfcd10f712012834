// Renames a part of the draft together with every use of it.
import { useLayoutEffect, useRef } from "react";
import { type RenameTarget, renameElement } from "ruling/analysis";
import type { Definitions } from "ruling/formats";
import { useLocation } from "wouter";
import { CommitField, type CommitProps } from "../forms/controls.tsx";
import { useDraft } from "./draft.tsx";
import { useLoaded } from "./loaded.tsx";
import { usePlaces } from "./places.ts";
import { type Renamed, renameOf } from "./renames.ts";

/**
 * Gives a function that makes the renamed model, for the draft's `rename`. It starts from the draft unless it is given another model,
 * and throws a `RulingError` where the new name would change what the model means.
 */
export function useRenamed(): (target: RenameTarget, to: string, model?: Definitions) => Renamed {
  const { definitions } = useDraft().draft;
  const { dialect, imports } = useLoaded().options;
  return (target, to, model = definitions) => ({
    definitions: renameElement(model, target, to.trim(), { dialect, imports }),
    rename: renameOf(model, target, to.trim()),
  });
}

/** A field that renames its target on Enter or when it is left, as one undo step. */
export function NameField({ target, ...props }: Omit<CommitProps, "value" | "commit"> & { target: RenameTarget }) {
  const { rename } = useDraft();
  const renamed = useRenamed();
  const name = [target.field ?? target.name].flat().at(-1)!;
  return <CommitField size="sm" {...props} value={name} commit={(text) => rename(renamed(target, text))} />;
}

/** Where a format has no ids, a name stands in for one. So the address follows the open part through a rename or its undo. */
export function useFollowRenames(): void {
  const { view, open, owners, element } = usePlaces();
  const [location, navigate] = useLocation();
  const last = useRef<{ location: string; at: number; count: number }>(undefined);
  useLayoutEffect(() => {
    const was = last.current;
    last.current = open && { location, at: owners.indexOf(open), count: owners.length };
    if (view === "logic" && !open && was?.location === location && was.count === owners.length)
      navigate(element(owners[was.at].id), { replace: true });
  });
}
