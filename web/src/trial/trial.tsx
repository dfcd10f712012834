// Runs the draft on the form's inputs, in the page, after every keystroke.
import { useMutation } from "@tanstack/react-query";
import { createContext, type ReactNode, startTransition, use, useCallback, useEffect, useMemo, useState } from "react";
import type { DecisionTrace, Diagnostic, Evaluation, Model, Trace } from "ruling";
import { call, path } from "../service/client.ts";
import type { Values } from "../service/replies.ts";
import type { Tone } from "../shell/states.tsx";
import { useDraft } from "../workspace/draft.tsx";
import { rememberedInputs } from "./remembered.ts";
import { brief } from "./value.tsx";

export interface Trial {
  inputs: Values;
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

const OPTIONS = { trace: true, exact: true } as const;
const isAgentNeeded = ({ code }: Diagnostic) => code === "agent-needed";

function ownTraces({ definitions }: Model, trace: Trace): Map<string, DecisionTrace> {
  const names = new Map(definitions.decisions.map(({ id, name }) => [id, name.trim()]));
  return new Map(trace.filter(({ id, decision }) => names.get(id) === decision.trim()).map((each) => [each.id, each]));
}

/** The engine computes only what the answer needs. The page shows every decision. */
function complete(model: Model, inputs: Values, { trace = [], diagnostics }: Evaluation) {
  const known = ownTraces(model, trace);
  const rest = model.definitions.decisions.map(({ id }) => id).filter((id) => !known.has(id));
  const more = rest.length > 0 ? model.evaluate(inputs, { ...OPTIONS, decision: rest }) : undefined;
  const everything = [...trace, ...(more?.trace ?? []).filter(({ id }) => !known.has(id))];
  const failed = diagnostics.filter((each) => each.severity === "error" && !isAgentNeeded(each));
  return {
    everything,
    known,
    all: ownTraces(model, everything),
    failed: new Set(failed.map(({ location }) => location.decision)),
  };
}

export function TrialProvider({ example, children }: { example: Values; children: ReactNode }) {
  const { id, model, stored } = useDraft();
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
      call<Evaluation>(path`/models/${id}/evaluate`, {
        body: { inputs: asked.inputs, version: stored.version, trace: true },
        exact: true,
      }),
  });
  const isAsked = variables?.inputs === inputs && variables.model === model;
  const answered = isAsked ? data : undefined;

  const trial = useMemo((): Trial => {
    const evaluation = answered ?? model.evaluate(inputs, OPTIONS);
    const { everything, known, all, failed } = complete(model, inputs, evaluation);
    const needsAgent = evaluation.diagnostics.some(isAgentNeeded);
    return {
      ...{ inputs, everything, needsAgent, generation, example, setInputs, load },
      outputs: evaluation.outputs,
      answers: Object.fromEntries(
        everything.flatMap(({ decision, agents }) => (agents ? [[decision, agents[0].result]] : [])),
      ),
      diagnostics: evaluation.diagnostics.filter((each) => !isAgentNeeded(each)),
      trace: evaluation.trace ?? [],
      summaryOf(decision) {
        const found = all.get(decision);
        if (!found)
          return needsAgent ? { text: "waits for the agent", tone: "warn" } : { text: "not needed", tone: "plain" };
        if (failed.has(found.decision)) return { text: "error", tone: "bad" };
        return { text: brief(found.result), tone: known.has(decision) && found.result !== null ? "accent" : "plain" };
      },
      ask: { start: () => mutate({ inputs, model }), isPending, error: isAsked ? error : null },
    };
  }, [model, inputs, generation, example, answered, isAsked, isPending, error, mutate, setInputs, load]);

  return (
    <TrialContext value={trial}>
      <FollowingContext value={useAfterPaint(trial)}>{children}</FollowingContext>
    </TrialContext>
  );
}
