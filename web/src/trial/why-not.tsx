// Asks why a decision did not give another answer, and offers the nearest inputs that would.
import { Button, Group, TextInput } from "@mantine/core";
import { useMemo, useState } from "react";
import { evaluateFeel, type HostValue, stringifyJson } from "ruling";
import type { Miss, WhyNot as Reasons } from "ruling/analysis";
import type { Values } from "../service/replies.ts";
import { ErrorNote, Loading } from "../shell/states.tsx";
import { counted, sentence } from "../shell/words.ts";
import { brief, isStructure } from "../values/brief.ts";
import { useDraft } from "../workspace/draft.tsx";
import { useJob } from "../workspace/jobs.ts";
import { tableOf } from "../workspace/logic.ts";
import { type Owner, usePlaces } from "../workspace/places.ts";
import { read } from "./fields.ts";
import { type Trial, useFollowingTrial } from "./trial.tsx";

const MAX_CHOICES = 4;
/** Where a table has more answers than this, none is offered, since any choice would be arbitrary. */
const FEW_ANSWERS = 12;

/** The constants in the output column that has the fewest of them. */
function choicesOf(owner: Owner): HostValue[] {
  const { outputs = [], rules = [], aggregation } = tableOf(owner) ?? {};
  const columns = outputs.map(({ name = "" }, at) => {
    const cells = [...new Set(rules.map(({ then }) => then[at].trim()))];
    return { name, cells: cells.filter((cell) => /^(?:"[^"]*"|-?[\d.]+|true|false)$/.test(cell)) };
  });
  const [column] = columns
    .filter(({ cells }) => cells.length > 0)
    .sort((a, b) => +(a.cells.length < 2) - +(b.cells.length < 2) || a.cells.length - b.cells.length);
  if (!column || aggregation || column.cells.length > FEW_ANSWERS) return [];
  const values = column.cells.slice(0, MAX_CHOICES + 1).map((cell) => evaluateFeel(cell, {}, { exact: true }).value);
  return outputs.length > 1 ? values.map((value) => ({ [column.name]: value })) : values;
}

function gives(result: HostValue | undefined, choice: HostValue): boolean {
  if (Array.isArray(result)) return result.some((item) => gives(item, choice));
  if (!isStructure(choice)) return stringifyJson(result ?? null) === stringifyJson(choice);
  return isStructure(result) && Object.entries(choice).every(([name, value]) => gives(result[name], value));
}

/** It is about the open decision or, where none is, the last table that ran. */
export function WhyNot() {
  const trial = useFollowingTrial();
  const { decisions } = useDraft().draft.definitions;
  const { open } = usePlaces();
  const byId = useMemo(() => new Map(decisions.map((each) => [each.id, each])), [decisions]);
  const ran = trial.trace.flatMap(({ id }) => byId.get(id) ?? []);
  const subject = decisions.find((each) => each === open) ?? ran.findLast(tableOf) ?? ran.at(-1);
  const isAnswered = subject && !trial.needsAgent && trial.summaryOf(subject.id).tone !== "bad";
  return isAnswered && <Question key={subject.id} subject={subject} trial={trial} />;
}

function Question({ subject, trial }: { subject: Owner; trial: Trial }) {
  const [picked, setPicked] = useState<HostValue>();
  const [typed, setTyped] = useState("");
  const result = trial.everything.find(({ id }) => id === subject.id)?.result;
  const constants = useMemo(() => choicesOf(subject), [subject]);
  const choices = (typeof result === "boolean" ? [!result] : constants)
    .filter((each) => !gives(result, each))
    .slice(0, MAX_CHOICES);
  const wanted = picked ?? read(typed.trim(), "any").value;
  const isPicked = (choice: HostValue) => stringifyJson(choice) === stringifyJson(picked ?? null);
  return (
    <section aria-label="Why not">
      <h3 className="clipped">Why is {subject.name} not…</h3>
      <Group gap={5}>
        {choices.map((choice) => (
          <Button
            key={stringifyJson(choice)}
            variant={isPicked(choice) ? "filled" : "default"}
            aria-pressed={isPicked(choice)}
            px={10}
            maw="100%"
            onClick={() => {
              setPicked(isPicked(choice) ? undefined : choice);
              setTyped("");
            }}
          >
            {brief(choice)}
          </Button>
        ))}
        <TextInput
          size="xs"
          flex="1 1 80px"
          aria-label="Another answer"
          placeholder={choices.length > 0 ? "other" : "an answer that you expected"}
          value={typed}
          onChange={(event) => {
            setPicked(undefined);
            setTyped(event.target.value);
          }}
        />
      </Group>
      {wanted !== undefined && <Reply decision={subject.id} value={wanted} trial={trial} />}
    </section>
  );
}

function Reply({
  decision,
  value,
  trial: { inputs, answers, timeZone, load },
}: {
  decision: string;
  value: HostValue;
  trial: Trial;
}) {
  const { result, error, isStale } = useJob("whyNot", { decision, value, inputs, answers, timeZone });
  return (
    <div className="why-not" aria-live="polite" aria-busy={isStale}>
      {result ? (
        <Reasoning {...result} load={load} />
      ) : error ? (
        <ErrorNote error={error} />
      ) : (
        <Loading>Searching</Loading>
      )}
    </div>
  );
}

function Reasoning({
  decision,
  wanted,
  reached,
  rules,
  omitted,
  suggestion,
  hint,
  load,
}: Reasons & Pick<Trial, "load">) {
  if (reached) return <p>It is {brief(wanted)} now.</p>;
  return (
    <>
      <Misses misses={rules} own={decision} />
      {omitted > 0 && <p className="soft">And {counted(omitted, "rule")} further off.</p>}
      {reached === false && (
        <p>
          No input makes it {brief(wanted)}. {hint && sentence(hint)}
        </p>
      )}
      {reached === null && !suggestion && <p>No change of the inputs was found that gives it.</p>}
      {suggestion && (
        <div className="row">
          <p style={{ flex: 1 }}>
            It would be with <b>{suggestion.changes.map(({ input, to }) => `${input} = ${brief(to)}`).join(", ")}</b>.
          </p>
          <Button variant="default" size="compact-xs" h={24} onClick={() => load(suggestion.inputs as Values)}>
            Try it
          </Button>
        </div>
      )}
    </>
  );
}

function Misses({ misses, own }: { misses: Miss[]; own?: string }) {
  const lines = misses.flatMap(({ decision, rule, failed, beatenBy }) => {
    const who = rule === undefined ? "That" : `Rule ${rule}${decision === own ? "" : ` of ${decision}`}`;
    const needs = failed.map(({ name, value, needs: test, upstream }) => (
      <li key={`${who} ${name} ${test}`}>
        {who} needs {name} <code>{test}</code>, and it is{" "}
        <span className="failed">{value === null ? "missing" : brief(value)}</span>.
        {upstream && <Misses misses={upstream} />}
      </li>
    ));
    const beaten = beatenBy && (
      <li key={who}>
        {who} matches, but rule {beatenBy.join(", ")} prevails.
      </li>
    );
    return [...needs, beaten];
  });
  return misses.length > 0 && <ul>{...lines}</ul>;
}
