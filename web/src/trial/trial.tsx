// Runs the draft on the form's inputs, in the page, after every keystroke.
import { createContext, type ReactNode, startTransition, use, useEffect, useMemo, useRef, useState } from "react";
import type { Definitions, Diagnostic, Model, Trace } from "ruling";
import { type Finding, type JsonSchema, jsonSchemas } from "ruling/analysis";
import type { Values } from "../service/replies.ts";
import type { Tone } from "../shell/states.tsx";
import { brief } from "../values/brief.ts";
import { useDraft } from "../workspace/draft.tsx";
import { useJob } from "../workspace/jobs.ts";
import { useLoaded } from "../workspace/loaded.tsx";
import { afterPause } from "../workspace/pause.ts";
import { useAsking } from "./asking.ts";
import { refitted, withExample } from "./keep-typed.ts";
import { MistakeCount, refusesInput } from "./mistakes.ts";
import { type Given, recall, remember } from "./remembered.ts";
import { ownTraces, type Run, runTrial } from "./run.ts";

export interface Trial {
  /** The page's own model. While that is held back, a worker has run a newer one. */
  model: Model;
  /** The model that ran. */
  definitions: Definitions;
  /** A worker is at a newer model, or newer inputs, than this answer is of. */
  isStale: boolean;
  inputs: Values;
  schema: JsonSchema;
  isLogged: boolean;
  /** A field holds no value, or one that the model refuses. Nothing has an answer then. */
  isMistaken: boolean;
  /** Why the model refuses the inputs. */
  refused: Diagnostic[];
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
  /** Changes when the inputs are replaced or refitted, so that the form drops what was typed. */
  generation: number;
  example: Values;
  summaryOf(decision: string): { text: string; tone: Tone };
  setInputs(inputs: Values): void;
  /** Sets these inputs, and leaves the others as they are. */
  load(inputs: Values): void;
  replace(given: Given): void;
  /** Changes as few fields as it takes to show the finding. */
  showExample(finding: Finding): void;
  ask: { start(): void; cancel(): void; isPending: boolean; hasFailed: boolean; error: Error | null };
}

const TrialContext = createContext<Trial>(null as never);
export const useTrial = (): Trial => use(TrialContext);

const FollowingContext = createContext<Trial>(null as never);
/** The trial once its answer is on the screen, for what takes longer to draw. */
export const useFollowingTrial = (): Trial => use(FollowingContext);

/** What follows a large model's trial takes some frames, so it also waits for a pause in the typing. */
function useAfterPaint<Value>(value: Value, isLarge: boolean): Value {
  const [painted, setPainted] = useState(value);
  useEffect(() => {
    const follow = () => startTransition(() => setPainted(value));
    let cancel: (() => void) | undefined;
    const frame = requestAnimationFrame(() => {
      if (isLarge) cancel = afterPause(0, follow);
      else setTimeout(follow);
    });
    return () => {
      cancelAnimationFrame(frame);
      cancel?.();
    };
  }, [value, isLarge]);
  return painted;
}

/**
 * The schema draws on every cell, which in a large model takes longer than compiling it. So while the declared inputs
 * stay the same, a worker makes it, and the form keeps the last one until then.
 */
function useInputSchema(isLarge: boolean): JsonSchema {
  const { model, isBehind } = useLoaded();
  const { inputData, itemDefinitions } = model.definitions;
  const here = useMemo(
    () => ({ model, schema: jsonSchemas(model).inputs }),
    [inputData, itemDefinitions, isLarge || model],
  );
  const job = useJob("schema", here.model === model || isBehind ? undefined : {});
  const [last, setLast] = useState({ here, schema: here.schema });
  const schema = (!job.isStale && job.result) || (last.here === here ? last.schema : here.schema);
  if (last.here !== here || last.schema !== schema) setLast({ here, schema });
  return schema;
}

const NOT_RUN: Run = { outputs: {}, diagnostics: [], trace: [], rest: [], isCutShort: false };
const isAgentNeeded = ({ code }: Diagnostic) => code === "agent-needed";
const isAgentFailure = ({ code }: Diagnostic) => ["agent-failed", "agent-null", "agent-fallback"].includes(code);

export function TrialProvider({
  example,
  timeZone,
  children,
}: {
  example: Values;
  timeZone?: string;
  children: ReactNode;
}) {
  const { id, stored, draft } = useDraft();
  const { model, definitions: newest, isBehind } = useLoaded();
  const schema = useInputSchema(draft.isLarge);
  const [form, setForm] = useState(() => {
    const { inputs = example, isLogged, isPartial } = recall(id) ?? {};
    return { inputs: isPartial ? { ...example, ...inputs } : inputs, isLogged, schema, generation: 0 };
  });
  const { isLogged = false, generation } = form;
  const inputs = useMemo(
    () => (form.schema === schema ? form.inputs : refitted(form.inputs, form.schema, schema)),
    [form, schema],
  );
  if (form.schema !== schema)
    setForm({ ...form, inputs, schema, generation: inputs === form.inputs ? generation : generation + 1 });
  useEffect(() => {
    // A form that nobody has touched follows the example of whichever version is opened.
    if (inputs !== example || recall(id)) remember(id, { inputs, isLogged });
  }, [id, inputs, isLogged, example]);

  const latest = useRef({ model, inputs, isBehind });
  latest.current = { model, inputs, isBehind };
  const [actions] = useState((): Pick<Trial, "setInputs" | "load" | "replace" | "showExample"> => {
    const put = (given: Given) => setForm((now) => ({ ...now, ...given, generation: now.generation + 1 }));
    return {
      setInputs: (next) => setForm((now) => ({ ...now, inputs: next })),
      load: (some) => put({ inputs: { ...latest.current.inputs, ...some } }),
      replace: (given) => put({ isLogged: false, ...given }),
      showExample(finding) {
        const { model, inputs, isBehind } = latest.current;
        put({ inputs: isBehind ? { ...inputs, ...finding.example } : withExample(model, inputs, finding) });
      },
    };
  });
  const [mistakes, setMistakes] = useState(0);
  const asking = useAsking(id, inputs, newest, { version: stored.version, trial: true });
  const { start, cancel, isPending, error, answer: answered } = asking;

  const quick = useMemo(() => runTrial(model, inputs, timeZone, answered), [model, inputs, timeZone, answered]);
  const isLong = quick.isCutShort && !answered;
  const job = useJob("trial", isLong || isBehind ? { inputs, timeZone } : undefined);
  const isRunning = isLong && job.isStale;
  const isStale = isBehind && job.isStale;
  // The last answer stays on the screen until the worker has the next.
  const shown = useRef({ run: quick, definitions: newest });
  if (isRunning || !isStale)
    shown.current = {
      run: isRunning ? NOT_RUN : isLong || isBehind ? (job.result ?? NOT_RUN) : quick,
      definitions: newest,
    };
  const { run: whole, definitions } = shown.current;
  const isMistaken = mistakes > 0 || whole.diagnostics.some(refusesInput);
  const run = isMistaken ? NOT_RUN : whole;

  const trial = useMemo((): Trial => {
    const { outputs, trace } = run;
    const everything = [...trace, ...run.rest];
    const [known, all] = [trace, everything].map((each) => ownTraces(model, each));
    const needsAgent = run.diagnostics.some(isAgentNeeded);
    // What rests on an open question has not failed. Any other cause has a diagnostic of its own.
    const diagnostics = run.diagnostics.filter(
      (each) => !isAgentNeeded(each) && !(needsAgent && each.code === "failed-requirement"),
    );
    const failed = new Set(
      diagnostics.flatMap(({ severity, location }) =>
        severity === "error" && location.input === undefined ? location.decision : [],
      ),
    );
    const names = new Map(model.definitions.decisions.map((each) => [each.id, each.name]));
    return {
      ...{ model, inputs, outputs, diagnostics, trace, everything, needsAgent, generation, example },
      ...{ ...actions, definitions, isStale, timeZone, schema, isLogged, isMistaken },
      refused: whole.diagnostics.filter(refusesInput),
      answers: Object.fromEntries(
        everything.flatMap(({ decision, agents }) => (agents ? [[decision, agents[0].result]] : [])),
      ),
      long: isLong || (isBehind && job.error) ? { isRunning, error: isRunning ? undefined : job.error } : undefined,
      summaryOf(decision) {
        if (isMistaken) return { text: "–", tone: "plain" };
        const found = all.get(decision);
        if (failed.has(found?.decision ?? names.get(decision))) return { text: "error", tone: "bad" };
        if (!found && needsAgent) return { text: "waits for the agent", tone: "warn" };
        if (!found) return { text: run === NOT_RUN || !names.has(decision) ? "…" : "not run", tone: "plain" };
        return { text: brief(found.result), tone: known.has(decision) && found.result !== null ? "accent" : "plain" };
      },
      ask: { start, cancel, isPending, error, hasFailed: error !== null || diagnostics.some(isAgentFailure) },
    };
  }, [
    model,
    definitions,
    isStale,
    inputs,
    isLogged,
    schema,
    timeZone,
    generation,
    example,
    actions,
    run,
    whole,
    isMistaken,
    isLong,
    isRunning,
    isBehind,
    job.error,
    start,
    cancel,
    isPending,
    error,
  ]);

  return (
    <TrialContext value={trial}>
      <FollowingContext value={useAfterPaint(trial, draft.isLarge)}>
        <MistakeCount value={setMistakes}>{children}</MistakeCount>
      </FollowingContext>
    </TrialContext>
  );
}
