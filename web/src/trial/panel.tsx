// The panel that tries the draft: the form, the answer and its reasons.
import { ActionIcon, SegmentedControl } from "@mantine/core";
import { RotateCcw, Sparkles } from "lucide-react";
import { useState } from "react";

import { Link } from "wouter";
import { Action, ErrorNote } from "../shell/states.tsx";
import { useDraft } from "../workspace/draft.tsx";
import { usePlaces } from "../workspace/places.ts";
import { Explanation, Problems } from "./explanation.tsx";
import { Form, JsonForm } from "./form.tsx";
import { useFollowingTrial, useTrial } from "./trial.tsx";
import { Value } from "./value.tsx";
import { WhyNot } from "./why-not.tsx";

const FEW_OUTPUTS = 2;

export function TrialPanel() {
  const { load, example } = useFollowingTrial();
  const [mode, setMode] = useState("Form");

  return (
    <aside className="trial" aria-label="Try it">
      <header>
        <h2>Try it</h2>
        <ActionIcon aria-label="Go back to the example" title="Go back to the example" onClick={() => load(example)}>
          <RotateCcw size={14} />
        </ActionIcon>
        <SegmentedControl size="xs" aria-label="Inputs as" data={["Form", "JSON"]} value={mode} onChange={setMode} />
      </header>
      <div className="trial-inputs">
        <Inputs As={mode === "Form" ? Form : JsonForm} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what can take the focus */}
      <div className="trial-result" tabIndex={0}>
        <Answer />
        <WhyNot />
        <Reasons />
      </div>
    </aside>
  );
}

function Inputs({ As }: { As: typeof Form }) {
  const { inputs, setInputs, generation } = useTrial();
  return <As key={generation} inputs={inputs} onChange={setInputs} />;
}

function Answer() {
  const { outputs, diagnostics, needsAgent, ask } = useTrial();
  const { isChanged } = useDraft();
  const answers = Object.entries(outputs);
  return (
    <>
      <section className="answer" aria-label="Answer" aria-live="polite">
        {answers.length > FEW_OUTPUTS && <Value value={outputs} />}
        {answers.length <= FEW_OUTPUTS &&
          answers.map(([name, value]) => (
            <div key={name}>
              {" "}
              <h3>{name}</h3>
              {needsAgent && value === null ? (
                <span className="soft">Waits for the agent</span>
              ) : (
                <Value value={value} />
              )}
            </div>
          ))}
        {answers.length === 0 && <span className="soft">The model has no decision.</span>}
        {needsAgent && (
          <Action
            needs="evaluate"
            unless={isChanged && "The service asks the agent, so save the draft first."}
            leftSection={<Sparkles size={14} />}
            loading={ask.isPending}
            onClick={ask.start}
          >
            Ask the agent
          </Action>
        )}
      </section>
      <ErrorNote error={ask.error} />
      <Problems diagnostics={diagnostics} />
    </>
  );
}

function Reasons() {
  const { trace } = useFollowingTrial();
  const { owners, element } = usePlaces();
  if (trace.length === 0) return null;
  return (
    <section>
      <h3>Why</h3>
      <Explanation
        trace={trace}
        nameOf={({ id, decision }) =>
          owners.some((each) => each.id === id) ? <Link href={element(id)}>{decision}</Link> : decision
        }
      />
    </section>
  );
}
