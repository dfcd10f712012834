// The dialog that keeps the form's inputs as a test, with the answer that they must give.
import { Button, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { stringifyJson } from "ruling";
import { jsonSchemas } from "ruling/analysis";
import { freshName } from "../forms/names.ts";
import { Cancel, Dialog } from "../shell/dialog.tsx";
import { notify } from "../shell/notices.tsx";
import { Note } from "../shell/states.tsx";
import { quoted } from "../shell/words.ts";
import { Form } from "../trial/form.tsx";
import { MistakeCount, NO_REFUSALS } from "../trial/mistakes.ts";
import { useTrial } from "../trial/trial.tsx";
import { briefFields } from "../values/brief.ts";
import { useDraft } from "../workspace/draft.tsx";
import { useIsCurrent } from "../workspace/loaded.tsx";
import { suiteQuery, useSuiteChange } from "./queries.ts";

/** The dialog starts from the answer, so it waits until that is the draft's own. */
export default function SaveTest({ onClose }: { onClose(): void }) {
  const { isStale, long } = useTrial();
  return useIsCurrent() && !isStale && !long?.isRunning && <TestDialog onClose={onClose} />;
}

function TestDialog({ onClose }: { onClose(): void }) {
  const { id } = useDraft();
  const { model, inputs, outputs, diagnostics, answers, timeZone, isLogged } = useTrial();
  const schema = useMemo(() => jsonSchemas(model).outputs, [model]);
  const suite = useQuery(suiteQuery(id));
  const names = suite.data?.cases.map((each) => each.name) ?? [];
  const [typed, setTyped] = useState<string>();
  const [expected, setExpected] = useState(outputs);
  const [mistakes, setMistakes] = useState(0);
  const name = typed ?? freshName("Test", names);
  const isToday = stringifyJson(expected) === stringifyJson(outputs);
  const errors = isToday
    ? [...new Set(diagnostics.filter(({ severity }) => severity === "error").map(({ code }) => code))]
    : [];
  const change = useSuiteChange(id);
  function save() {
    const kept = {
      ...{ name: name.trim(), inputs, expect: expected },
      // The test keeps today's date, so that it does not start to fail as time passes.
      ...{ now: new Date().toISOString(), timeZone },
      ...(errors.length > 0 && { errors }),
      ...(Object.keys(answers).length > 0 && { agent: answers }),
    };
    change.mutate(
      { cases: [kept] },
      {
        onSuccess() {
          notify(`Saved the test ${quoted(kept.name)}.`);
          onClose();
        },
      },
    );
  }
  const buttons = (
    <>
      <Cancel onClick={onClose} />
      <Button type="submit" loading={change.isPending} disabled={!suite.data || !name.trim() || mistakes > 0}>
        {names.includes(name.trim()) ? "Replace the test" : "Save the test"}
      </Button>
    </>
  );
  return (
    <Dialog
      title="Save as a test"
      size={480}
      onClose={onClose}
      onSubmit={save}
      error={suite.error ?? change.error}
      buttons={buttons}
    >
      <TextInput
        label="Name"
        data-autofocus
        maxLength={200}
        value={name}
        onFocus={({ target }) => target.select()}
        onChange={(event) => setTyped(event.target.value)}
      />
      <p className="soft">With {briefFields(inputs) || "no inputs"}</p>
      <section aria-label="The answer must be">
        <h3>The answer must be</h3>
        <MistakeCount value={setMistakes}>
          <Form inputs={expected} schema={schema} refusals={NO_REFUSALS} onChange={setExpected} />
        </MistakeCount>
      </section>
      {errors.length > 0 && <Note tone="warn">These inputs meet an error, so the test will expect that error.</Note>}
      {isLogged && <Note tone="warn">These inputs came from a real call. Erasing the log does not erase a test.</Note>}
      <p className="soft">From now on, a version that answers otherwise cannot go live.</p>
    </Dialog>
  );
}
