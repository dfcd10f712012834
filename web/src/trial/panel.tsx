// The panel that tries the draft: the form, the answer and its reasons.
import { ActionIcon, Button, SegmentedControl } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { FlaskConical, History, RotateCcw, Sparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { call } from "../service/client.ts";
import { useMay } from "../service/queries.ts";
import { notify } from "../shell/notices.tsx";
import { Action } from "../shell/permissions.tsx";
import { ErrorNote, Loading, messageOf, Note } from "../shell/states.tsx";
import { SaveAsTest } from "../tests/save-button.tsx";
import { Explanation, Problems } from "../values/explanation.tsx";
import { useDraft } from "../workspace/draft.tsx";
import { useIsCurrent } from "../workspace/loaded.tsx";
import { usePlaces } from "../workspace/places.ts";
import { AnswerBox } from "./answer.tsx";
import { Form } from "./form.tsx";
import { JsonForm } from "./json-form.tsx";
import { refusalsIn } from "./mistakes.ts";
import { useFollowingTrial, useTrial } from "./trial.tsx";
import { WhyNot } from "./why-not.tsx";

/** A usable call is sought among this many of the newest. */
const RECENT_CALLS = 20;

export function TrialPanel() {
  const { replace, example, isLogged } = useFollowingTrial();
  const [mode, setMode] = useState("Form");
  return (
    <aside className="trial" aria-label="Try it">
      <header>
        <h2>Try it</h2>
        {useMay("read-log") && <RecentCall />}
        <ActionIcon
          aria-label="Go back to the example"
          title="Go back to the example"
          onClick={() => replace({ inputs: example })}
        >
          <RotateCcw size={14} />
        </ActionIcon>
        <SegmentedControl size="xs" aria-label="Inputs as" data={["Form", "JSON"]} value={mode} onChange={setMode} />
      </header>
      <div className="trial-inputs">
        {isLogged && <Note tone="plain">These inputs came from a real call in the log.</Note>}
        <Inputs As={mode === "Form" ? Form : JsonForm} />
      </div>
      <Result isJson={mode === "JSON"}>
        <WhyNot />
        <Reasons />
      </Result>
    </aside>
  );
}

function RecentCall() {
  const { id } = useDraft();
  const { replace } = useFollowingTrial();
  const { mutate, isPending } = useMutation({
    mutationFn: () =>
      call<"list-decisions">("/evaluations", { query: { model: id, limit: RECENT_CALLS }, exact: true }),
    onSuccess({ evaluations }) {
      const found = evaluations.find(({ failed, trial, redacted }) => !failed && !trial && !redacted);
      if (found) replace({ inputs: found.inputs, isLogged: true });
      else notify("The log has no recent call of this model with all its inputs.", "warn");
    },
    onError: (error) => notify(messageOf(error), "bad"),
  });
  return (
    <ActionIcon aria-label="Load a recent call" title="Load a recent call" loading={isPending} onClick={() => mutate()}>
      <History size={14} />
    </ActionIcon>
  );
}

function Inputs({ As }: { As: typeof Form }) {
  const { inputs, setInputs, generation, schema, refused } = useTrial();
  return <As key={generation} inputs={inputs} schema={schema} refusals={refusalsIn(refused)} onChange={setInputs} />;
}

function Result({ isJson, children }: { isJson: boolean; children: ReactNode }) {
  const { isMistaken, refused, isStale } = useTrial();
  const isCurrent = useIsCurrent() && !isStale;
  const obstacle = useDraft().draft.fault
    ? "There is no answer while the text cannot be read."
    : isMistaken && `There is no answer until the ${isJson ? "inputs are" : "marked input is"} mended.`;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what can take the focus
    <div className="trial-result" tabIndex={0} aria-busy={!isCurrent && !obstacle}>
      {obstacle ? <Note tone="warn">{obstacle}</Note> : <Answer />}
      {isJson && <Problems diagnostics={refused} />}
      <div hidden={!!obstacle}>{children}</div>
    </div>
  );
}

function Answer() {
  const { outputs, diagnostics, needsAgent, ask, long } = useTrial();
  const { isChanged } = useDraft();
  if (long?.isRunning) return <Loading>Working it out</Loading>;
  if (long?.error) return <ErrorNote error={long.error} />;
  return (
    <>
      <AnswerBox outputs={outputs} needsAgent={needsAgent}>
        {(needsAgent || ask.hasFailed) && (
          <div className="row">
            <Action
              flex={1}
              needs="evaluate"
              unless={isChanged && "The service asks the agent, so save the draft first."}
              leftSection={<Sparkles size={14} />}
              loading={ask.isPending}
              onClick={ask.start}
            >
              {ask.hasFailed ? "Ask again" : "Ask the agent"}
            </Action>
            {ask.isPending && (
              <Button variant="default" onClick={ask.cancel}>
                Cancel
              </Button>
            )}
          </div>
        )}
      </AnswerBox>
      <SaveAsTest className="save-test" variant="subtle" size="compact-xs" leftSection={<FlaskConical size={13} />}>
        Save as a test
      </SaveAsTest>
      <ErrorNote error={ask.error} />
      <Problems diagnostics={diagnostics} />
    </>
  );
}

function Reasons() {
  const { trace } = useFollowingTrial();
  const { owners, element } = usePlaces();
  const ids = new Set(owners.map(({ id }) => id));
  if (trace.length === 0) return null;
  return (
    <section>
      <h3>Why</h3>
      <Explanation
        trace={trace}
        nameOf={({ id, decision }) => (ids.has(id) ? <Link href={element(id)}>{decision}</Link> : decision)}
      />
    </section>
  );
}
