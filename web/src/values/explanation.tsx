// A trace as steps: what each decision came to, and by which rules.
import { Anchor } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { AgentTrace, DecisionTrace, Diagnostic, TableTrace, Trace } from "ruling";
import type { Explained } from "../service/replies.ts";
import { Note } from "../shell/states.tsx";
import { count, counted, inWords, sentence } from "../shell/words.ts";
import { brief } from "./brief.ts";

const SHOWN = { steps: 100, tables: 5, rules: 5, problems: 5, reads: 8 };

const AGGREGATIONS = { SUM: "sum", MIN: "minimum", MAX: "maximum", COUNT: "count" };

type PassedOver = NonNullable<Explained["passedOver"]>[number];

/** The first items, and a button that shows more of them. */
function Some({ first, noun, children }: { first: number; noun: string; children: ReactNode[] }) {
  const [most, setMost] = useState(first);
  const rest = children.length - most;
  return (
    <>
      {...children.slice(0, most)}
      {rest > 0 && (
        <Anchor component="button" type="button" fz="inherit" onClick={() => setMost(most + SHOWN.steps)}>
          And {counted(rest, `more ${noun}`)}
        </Anchor>
      )}
    </>
  );
}

/** The answer comes first, and what it rests on after it. With `passedOver`, it is told in full. */
export function Explanation(props: {
  trace: Trace;
  nameOf?: (step: DecisionTrace) => ReactNode;
  passedOver?: PassedOver[];
}) {
  const { trace, nameOf, passedOver } = props;
  const steps = trace.toReversed().slice(0, SHOWN.steps);
  const missesOf = (step: DecisionTrace, table: number) =>
    passedOver?.find((each) => trace[each.step] === step && each.table === table);
  return (
    <ol className="steps">
      {...steps.map((step) => (
        <li>
          <div className="step-head">
            <b>{nameOf?.(step) ?? step.decision}</b>
            <span className="value">{brief(step.result)}</span>
          </div>
          <Some first={SHOWN.tables} noun="table">
            {step.tables.map((table, at) =>
              tableStep(table, passedOver ? SHOWN.steps : SHOWN.rules, missesOf(step, at)),
            )}
          </Some>
          <Some first={SHOWN.tables} noun="question">
            {(step.agents ?? []).map(agentStep)}
          </Some>
          {step.notAsked?.map(({ decision, reason }) => (
            <p key={decision}>
              The agent of {decision} was not asked: {reason}.
            </p>
          ))}
          {step.tables.length === 0 && !step.agents && readsOf(step)}
        </li>
      ))}
      {trace.length > steps.length && <li className="soft">And {counted(trace.length - steps.length, "more step")}</li>}
    </ol>
  );
}

function readsOf({ reads }: DecisionTrace): ReactNode {
  const names = Object.keys(reads);
  const rest = names.length - SHOWN.reads;
  return (
    names.length > 0 && (
      <p>
        From {names.slice(0, SHOWN.reads).join(", ")}
        {rest > 0 && ` and ${count(rest)} more`}
      </p>
    )
  );
}

const isAnything = (cell: string): boolean => cell === "" || cell === "-";

function tableStep(table: TableTrace, firstRules: number, misses?: PassedOver): ReactNode {
  const { location, inputs, rules, usedDefault, aggregation, result } = table;
  const place = location.knowledgeModel ?? location.entry;
  const read = inputs.flatMap(({ column, value }) => (value === undefined ? [] : `${column} is ${brief(value)}`));
  return (
    <>
      {rules.length === 0 && (
        <p>
          No rule {place && `of ${place} `}matches{read.length > 0 && ` where ${read.join(", ")}`}
          {usedDefault && ", so the default applies"}.
        </p>
      )}
      {aggregation && rules.length > 0 && (
        <p>
          The {AGGREGATIONS[aggregation]} over {counted(rules.length, "rule")} is{" "}
          <span className="value">{brief(result)}</span>.
        </p>
      )}
      <Some first={firstRules} noun="rule">
        {rules.map(({ rule, when, then, annotations }) => (
          <div key={rule}>
            <p>
              <span className="fired">Rule {count(rule)}</span> {place && `of ${place} `}
              {rules.length > 1 && (
                <>
                  gives <code>{then.join(", ")}</code>
                  {annotations.length > 0 && " · "}
                </>
              )}
              {annotations.join(" · ")}
            </p>
            {when.every(isAnything) && <p className="condition">It has no condition, so it matches any call.</p>}
            {...when.map(
              (cell, at) =>
                !isAnything(cell) && (
                  <p className="condition">
                    {inputs[at].column} <span className="value">{brief(inputs[at].value)}</span> meets{" "}
                    <code>{cell}</code>
                  </p>
                ),
            )}
          </div>
        ))}
      </Some>
      {misses && missesStep(table, misses)}
    </>
  );
}

/** Open where the rule that answered, if any, says nothing of the call. */
function missesStep({ inputs, rules: hits, hitPolicy }: TableTrace, { rules, omitted }: PassedOver): ReactNode {
  const which = hits.length === 0 ? "the" : hitPolicy === "FIRST" ? "the earlier" : "the other";
  return (
    <details open={hits.every(({ when }) => when.every(isAnything))}>
      <summary>Why {which} rules did not match</summary>
      {rules.map(({ rule, cells, oneOf }) => (
        <p key={rule} className="condition">
          Rule {count(rule)}:{oneOf && " at least one of these is so:"}
          {cells.map(({ column, test }, at) => (
            <span key={column}>
              {at > 0 && ";"} {inputs[column].column}{" "}
              {"value" in inputs[column] && <span className="value">{brief(inputs[column].value)}</span>} does not meet{" "}
              <code>{test}</code>
            </span>
          ))}
        </p>
      ))}
      {omitted > 0 && <p className="condition">And {counted(omitted, "more rule")}, which came no closer</p>}
    </details>
  );
}

function rejection({ answer, problem, error }: AgentTrace["attempts"][number], at: number): ReactNode {
  const cause = problem ?? error;
  if (cause === undefined) return null;
  return (
    <p key={at} className="condition">
      Attempt {at + 1}: {answer === undefined ? "it failed" : `${brief(answer)} was rejected`}. {sentence(cause)}
    </p>
  );
}

function agentStep({ prompt, attempts, outcome, failure, fallback }: AgentTrace): ReactNode {
  const end = fallback ? `${fallback} stands in` : "the answer is null";
  return (
    <>
      <details>
        <summary>
          {outcome === "answered"
            ? `The agent answered, in ${counted(attempts.length, "attempt")}`
            : `${sentence(failure ?? "the agent failed")} So ${end}.`}
        </summary>
        <pre>{prompt}</pre>
      </details>
      {attempts.map(rejection)}
    </>
  );
}

export function Problems({ diagnostics }: { diagnostics: readonly Diagnostic[] }) {
  // Only the first few are shown, and warnings must not crowd an error out.
  const errorsFirst = diagnostics.toSorted((a, b) => +(b.severity === "error") - +(a.severity === "error"));
  const texts = new Map(
    errorsFirst.map(({ message, hint, location, severity }) => {
      const { knowledgeModel, decision, itemDefinition, entry, rule, column, input } = location;
      // The decision that happened to read a bad input first is not at fault.
      const parts =
        input === undefined
          ? [knowledgeModel ?? decision ?? itemDefinition, entry, rule && `rule ${rule}`, column]
          : [];
      const place = parts.filter(Boolean).join(", ");
      return [`${place && `${place}: `}${inWords({ message, hint })}`, severity];
    }),
  );
  return (
    <>
      {[...texts].slice(0, SHOWN.problems).map(([text, severity]) => (
        <Note key={text} tone={severity === "error" ? "bad" : severity === "warning" ? "warn" : "plain"}>
          {text}
        </Note>
      ))}
      {texts.size > SHOWN.problems && (
        <p className="soft">And {counted(texts.size - SHOWN.problems, "more problem")}</p>
      )}
    </>
  );
}
