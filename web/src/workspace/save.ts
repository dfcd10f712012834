// Saves the draft as a new version, and finds out what became of a save whose reply was lost.
import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import type { Diagnostic } from "ruling";
import type { SuiteChange } from "../../../src/service/models/suite.ts";
import { call, path, ServiceFailure } from "../service/client.ts";
import { queryClient, refreshModels, sourceQuery } from "../service/queries.ts";
import type { Version } from "../service/replies.ts";
import { notify } from "../shell/notices.tsx";
import { messageOf } from "../shell/states.tsx";
import { counted, sentence } from "../shell/words.ts";
import { useTestChange } from "../tests/following.ts";
import { useDraft } from "./draft.tsx";
import { type Draft, sourceOf } from "./source.ts";

export const isConflict = (error: unknown): error is ServiceFailure =>
  error instanceof ServiceFailure && error.refusal?.code === "VERSION_CONFLICT";

const isUnanswered = (error: unknown): boolean => error instanceof ServiceFailure && !error.refusal;

/** `latest` is the latest version as the user knew it when the work began. */
export function useSave(latest: Version) {
  const { id, stored, isChanged, noteSaved } = useDraft();
  const testChangeOf = useTestChange();
  // Work that comes from a backup may have begun before any later version was saved.
  const expected = useRef((isChanged ? stored : latest).version);
  /** The sources that were sent with no answer. The service may have stored any of them. */
  const unanswered = useRef(new Set<string>());
  const withdrawFailure = useRef<() => void>(undefined);

  async function send(source: string, tests?: SuiteChange): Promise<Version & { created: boolean }> {
    try {
      const query = { expectedLatest: expected.current, dialect: stored.dialect };
      const body = tests ? { source, tests } : source;
      return await call<"deploy-model">(path`/models/${id}`, { method: "PUT", query, body, exact: true });
    } catch (error) {
      if (isUnanswered(error)) unanswered.current.add(source);
      if (!isConflict(error) || unanswered.current.size === 0) throw error;
      const found = await call<"read-version">(path`/models/${id}/versions/${String(error.refusal!.details!.latest)}`);
      if (!unanswered.current.delete(found.source)) throw error;
      expected.current = found.version;
      return found.source === source ? { ...found, created: true } : send(source, tests);
    }
  }

  /** The tests change together with the version. Where they cannot, the work is saved all the same. */
  async function sendWithTests(draft: Draft, source: string) {
    let tests: SuiteChange | undefined;
    try {
      tests = await testChangeOf(draft);
      return { ...(await send(source, tests)), tests };
    } catch (error) {
      const isOfTests = !(error instanceof ServiceFailure) || (tests && error.refusal && !isConflict(error));
      if (!isOfTests) throw error;
      const sent = await send(source);
      notify(`The tests still have the old names. ${messageOf(error as Error)}`, "warn");
      return { ...sent, tests: undefined };
    }
  }

  const save = useMutation({
    onMutate: () => withdrawFailure.current?.(),
    async mutationFn(saved: Draft) {
      const warnings: Diagnostic[] = [];
      const { number, version, errors, created, tests } = await sendWithTests(saved, await sourceOf(saved, warnings));
      if (created) expected.current = version;
      const [next] = await Promise.all([queryClient.fetchQuery(sourceQuery(id, number)), refreshModels()]);
      noteSaved(next, saved);
      // DMN XML holds all that the page can edit, and drops only the pictures of what was removed.
      const dropped = next.format !== "dmn" && warnings.find(({ code }) => code === "conversion-dropped");
      if (dropped) notify(sentence(`saving ${dropped.message}`), "warn");
      if (tests) queryClient.invalidateQueries({ queryKey: ["tests", id] });
      const format = next.format === stored.format ? "" : ` It is stored as ${next.format.toUpperCase()}.`;
      const more = format + (tests ? " The tests now use the new names." : "");
      if (!created) notify(`The model has this already, as version ${number}.${more}`);
      else if (errors === 0) notify(`Saved version ${number}.${more}`);
      else
        withdrawFailure.current = notify(`Saved version ${number}, with ${counted(errors, "error")}.${more}`, "warn");
      return number;
    },
    onError(error) {
      if (isConflict(error)) return refreshModels();
      const outlook = isUnanswered(error) ? " The draft may not be saved. Saving again does no harm." : "";
      withdrawFailure.current = notify(messageOf(error) + outlook, "bad");
    },
  });
  /** Lets the next save go ahead on top of a version that the user has now seen. */
  const overrule = ({ version }: Version) => {
    expected.current = version;
  };
  return { save, overrule };
}
