// Runs the draft on the form's inputs, in the page, after every keystroke.
import { useMutation } from "@tanstack/react-query";
import { createContext, type ReactNode, startTransition, use, useCallback, useEffect, useMemo, useState } from "react";
import type { Diagnostic, Model, Trace } from "ruling";
import { call, path } from "../service/client.ts";
import type { Values } from "../service/replies.ts";
import type { Tone } from "../shell/states.tsx";
import { brief } from "../values/brief.ts";
import { useDraft } from "../workspace/draft.tsx";
import { useJob } from "../workspace/jobs.ts";
import { useLoaded } from "../workspace/loaded.tsx";
import { rememberedInputs } from "./remembered.ts";
import { ownTraces, type Run, runTrial } from "./run.ts";

export interface Trial {
  /** The model that ran. */
  model: Model;
  inputs: Values;
  /** The service's zone, which `now()` and `today()` follow. */
  timeZone?: string;
  outputs: Values;
  diagnostics: Diagnostic[];
  /** What the answer rests on. */
  trace: Trace;
  /** With the decisions that the answer did not need. */
  everything: Trace;
  /** What the agents answered, by decision. */
  answers: Values;
  /** Whether the answer waits for an agent. */
  needsAgent: boolean;
  /** The run is too long for the page's own thread. While a worker is at it, there is no answer. */
  long?: { isRunning: boolean; error?: Error };
  /** Changes when all inputs are replaced, so that the form drops what was typed. */
  generation: number;
  example: Values;
  summaryOf(decision: string): { text: string; tone: Tone };
  setInputs(inputs: Values): void;
  load(inputs: Values): void;
  ask: { start(): void; isPending: boolean; error: Error | null };
}

const TrialContext = createContext<Trial>(null as never);
export const useTrial = (): Trial => use(TrialContext);

const FollowingContext = createContext<Trial>(null as never);
/** The trial once its answer is on the screen, for what takes longer to draw. */
export const useFollowingTrial = (): Trial => use(FollowingContext);

function useAfterPaint<Value>(value: Value): Value {
  const [painted, setPainted] = useState(value);
  useEffect(() => {
    const frame = requestAnimationFrame(() => setTimeout(() => startTransition(() => setPainted(value))));
    return () => cancelAnimationFrame(frame);
  }, [value]);
  return painted;
}

const NOT_RUN: Run = { outputs: {}, diagnostics: [], trace: [], rest: [], isCutShort: false };
const isAgentNeeded = ({ code }: Diagnostic) => code === "agent-needed";

export function TrialProvider({
  example,
  timeZone,
  children,
}: {
  example: Values;
  timeZone?: string;
  children: ReactNode;
}) {
  const { id, stored } = useDraft();
  const { model } = useLoaded();
  const [{ inputs, generation }, setState] = useState({ inputs: rememberedInputs.get(id) ?? example, generation: 0 });
  const change = useCallback(
    (next: Values, step: number) => {
      rememberedInputs.set(id, next);
      setState((now) => ({ inputs: next, generation: now.generation + step }));
    },
    [id],
  );
  const setInputs = useCallback((next: Values) => change(next, 0), [change]);
  const load = useCallback((next: Values) => change(next, 1), [change]);

  const { mutate, data, variables, isPending, error } = useMutation({
    mutationFn: (asked: { inputs: Values; model: Model }) =>
      call<"evaluate-decision">(path`/models/${id}/evaluate`, {
        body: { inputs: asked.inputs, version: stored.version, trace: true, trial: true },
        exact: true,
      }),
  });
  const isAsked = variables?.inputs === inputs && variables.model === model;
  const answered = isAsked ? data : undefined;

  const quick = useMemo(() => runTrial(model, inputs, timeZone, answered), [model, inputs, timeZone, answered]);
  const isLong = quick.isCutShort && !answered;
  const job = useJob("trial", isLong ? { inputs, timeZone } : undefined);
  const isRunning = isLong && job.isStale;
  const run = isRunning ? NOT_RUN : isLong ? (job.result ?? NOT_RUN) : quick;

  const trial = useMemo((): Trial => {
    const { outputs, trace } = run;
    const everything = [...trace, ...run.rest];
    const [known, all] = [trace, everything].map((each) => ownTraces(model, each));
    const diagnostics = run.diagnostics.filter((each) => !isAgentNeeded(each));
    const needsAgent = diagnostics.length < run.diagnostics.length;
    const failed = new Set(
      diagnostics.flatMap(({ severity, location }) => (severity === "error" ? location.decision : [])),
    );
    const names = new Map(model.definitions.decisions.map((each) => [each.id, each.name]));
    return {
      ...{ model, inputs, outputs, diagnostics, trace, everything, needsAgent, generation, example, setInputs, load },
      timeZone,
      answers: Object.fromEntries(
        everything.flatMap(({ decision, agents }) => (agents ? [[decision, agents[0].result]] : [])),
      ),
      long: isLong ? { isRunning, error: isRunning ? undefined : job.error } : undefined,
      summaryOf(decision) {
        const found = all.get(decision);
        if (failed.has(found?.decision ?? names.get(decision))) return { text: "error", tone: "bad" };
        if (!found && needsAgent) return { text: "waits for the agent", tone: "warn" };
        if (!found) return { text: run === NOT_RUN || !names.has(decision) ? "…" : "not run", tone: "plain" };
        return { text: brief(found.result), tone: known.has(decision) && found.result !== null ? "accent" : "plain" };
      },
      ask: { start: () => mutate({ inputs, model }), isPending, error: isAsked ? error : null },
    };
  }, [
    model,
    inputs,
    timeZone,
    generation,
    example,
    run,
    isLong,
    isRunning,
    job.error,
    isAsked,
    isPending,
    error,
    mutate,
    setInputs,
    load,
  ]);

  return (
    <TrialContext value={trial}>
      <FollowingContext value={useAfterPaint(trial)}>{children}</FollowingContext>
    </TrialContext>
  );
}
