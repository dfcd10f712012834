// Runs a model on given inputs and given answers, and keeps FEEL's own values. It never calls an agent.

import { pack } from "../agents/pack.ts";
import type { Diagnostic } from "../diagnostics/index.ts";
import type { TimeOptions } from "../feel/effects.ts";
import type { Inputs } from "../feel/host/inputs.ts";
import { toHost } from "../feel/host/write.ts";
import { meter } from "../feel/limits.ts";
import type { Value } from "../feel/values/value.ts";
import type { Selection } from "../resolve/index.ts";
import { Consultation } from "./agents/consult.ts";
import type { Program } from "./program.ts";
import { type DecisionRun, tracerOf } from "./trace/tracer.ts";

export interface Trial {
  outputs: Record<string, Value>;
  /** The outputs that are null because they failed, or because a dialect ended the evaluation. */
  failed: string[];
  decisions: readonly DecisionRun[];
  diagnostics: Diagnostic[];
  /** What it took of its own budget. */
  steps: number;
}

/** `answers` go by the name of each agent decision. One with no answer, or null, fails by its policy. */
export function runTrial(
  program: Program,
  selection: Selection,
  inputs: Inputs,
  answers: Inputs,
  time: TimeOptions,
): Trial {
  const { model, limits } = program;
  let left = 0;
  const request = program.request({ ...selection, trace: true });
  const consultation = new Consultation({
    model,
    limits,
    request,
    inputs,
    options: { ...time, trace: true },
    // A value too large for a caller to get is refused here too.
    convert(value) {
      toHost(value);
      left = meter.steps;
      return value;
    },
    past: {
      journal: new Map(),
      reasonFor: () => "no answer was given",
      answer(question) {
        const { name } = question.box.node;
        const answer = Object.hasOwn(answers, name) ? answers[name] : null;
        if (answer === null) return false;
        question.attempts.push({ attempt: 0, answer: pack(answer), latency: 0 });
        return true;
      },
    },
  });
  consultation.finish();
  const { run, outputs } = consultation;
  const { diagnostics } = run;
  const isCut = diagnostics.some(({ code }) => code === "limit-exceeded");
  const steps = (left > 0 || isCut) && Number.isFinite(limits.steps) ? limits.steps - left : 0;
  const hasError = diagnostics.some(({ severity }) => severity === "error");
  // The check of a service's result, and a value that is too large, fail after the decision itself has its value.
  const failsLate = isCut || (request.service?.logic?.kind === "typed" && model.root.dialect.onError === "fail");
  const failed = request.outputs.flatMap(({ name, node }) =>
    hasError && outputs[name] === null && (failsLate || run.globals[node.slot] === undefined) ? name : [],
  );
  return { outputs, failed, decisions: tracerOf(run).decisions, diagnostics, steps };
}
