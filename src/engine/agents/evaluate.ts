// An evaluation that may ask an agent, and that may be recorded.

import { pack } from "../../agents/pack.ts";
import { checkInputs } from "../../feel/compile/inputs.ts";
import type { Inputs } from "../../feel/compile/run.ts";
import { setEntry, toHost } from "../../feel/host/write.ts";
import { metered } from "../../feel/limits.ts";
import type { Value } from "../../feel/values/value.ts";
import type { AsyncOptions, CompiledModel, Evaluation } from "../model.ts";
import type { Convert } from "../pass.ts";
import { Consultation, type Past } from "./consult.ts";
import { clockText, type EvaluationRecord, effectsOf, packEntries, questionRecord, RECORD_VERSION } from "./record.ts";
import { Redactor } from "./redact.ts";

type Result<Output> = Evaluation<Record<string, Output>>;

/** It gives a promise only where it has to wait, so that an evaluation which asks nothing costs no turn of the event loop. */
export function consult<Output>(
  model: CompiledModel,
  given: Inputs,
  options: AsyncOptions,
  convert: Convert<Output>,
  past?: Past,
): Result<Output> | Promise<Result<Output>> {
  options.signal?.throwIfAborted();
  if (options.record && model.knownHash === undefined)
    return model.hash().then(() => consult(model, given, options, convert, past));
  const {
    limits,
    linked: { graph },
  } = model;
  const inputs = checkInputs(given);
  const request = model.request(options);
  const packed = options.record || (options.trace && options.redact) ? metered(limits, packEntries, inputs) : undefined;
  const redactor = packed && options.redact && new Redactor(graph, options.redact, packed);
  // The record keeps every digit, whatever the caller is given.
  const exactly: unknown[] = [];
  const keeping = (value: Value): Output => {
    const output = convert(value, options.exact);
    exactly.push(options.exact || typeof value !== "object" ? output : toHost(value, "auto"));
    return output;
  };
  const consultation = new Consultation({
    graph,
    limits,
    request,
    inputs,
    options,
    convert: options.record ? keeping : convert,
    past,
  });

  function record(): EvaluationRecord {
    const { session, run, inquiry, skipped } = consultation;
    const whole: EvaluationRecord = {
      version: RECORD_VERSION,
      model: model.knownHash!,
      clock: clockText(session.date),
      inputs: packed!,
      outputs: {},
    };
    const last = exactly.length - request.outputs.length;
    for (const [index, { name }] of request.outputs.entries())
      setEntry(whole.outputs, name, pack(exactly[last + index]));
    if (options.decision !== undefined) whole.decision = options.decision;
    if (options.service !== undefined) whole.service = options.service;
    if (run.diagnostics.length > 0) whole.diagnostics = [...run.diagnostics];
    if (inquiry.needed.size > 0)
      whole.questions = Array.from(
        inquiry.needed,
        (question) => redactor?.question(question) ?? questionRecord(question),
      );
    if (skipped > 0) whole.skipped = skipped;
    if (session.journal!.size > 0) whole.effects = effectsOf(session.journal!);
    redactor?.record(whole, new Map(request.outputs.map(({ name, node }) => [name, node.name])));
    return whole;
  }

  function conclude(): Result<Output> {
    const { outputs, run } = consultation;
    const result: Result<Output> = { outputs, diagnostics: run.diagnostics };
    if (options.tally) options.tally.skipped += consultation.skipped;
    if (options.trace) result.trace = model.traceOf(run, options.exact, redactor);
    if (options.record) result.record = record();
    return result;
  }

  return consultation.finish()?.then(conclude) ?? conclude();
}
