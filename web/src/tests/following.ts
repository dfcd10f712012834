// Asks what a draft's renames change in the model's tests.
import type { SuiteChange } from "../../../src/service/models/suite.ts";
import { useDraft } from "../workspace/draft.tsx";
import { renamesBetween } from "../workspace/renames.ts";
import type { Draft } from "../workspace/source.ts";
import { readSuite } from "./queries.ts";

/** Gives a function from a draft to the change that makes the tests follow its renames, if they need any. */
export function useTestChange(): (draft: Draft) => Promise<SuiteChange | undefined> {
  const { id, stored, saved } = useDraft();
  return async (draft) => {
    const renames = renamesBetween(saved.renames, draft.renames);
    if (renames.length === 0) return undefined;
    const [{ changeAfter }, suite] = await Promise.all([import("./renamed.ts"), readSuite(id)]);
    const imports = Object.fromEntries(stored.imports.flatMap(({ key, source }) => (source ? [[key, source]] : [])));
    return changeAfter(renames, saved.definitions, suite, { dialect: stored.dialect, imports });
  };
}
