// Evaluates on the main thread under a budget of about a millisecond, and again on a worker if that is not enough.
// Nearly every call is spared the trip to another thread, and a runaway model stalls no other caller.
import type { AsyncOptions, CompiledModel, Evaluation } from "../engine/model.ts";
import { type Agent, type AgentReply, type Diagnostic, type Inputs, stringifyJson } from "../index.ts";
import { offerAgent } from "./agent-port.ts";
import { compile, sizeOf } from "./bundle.ts";
import type { Version } from "./registry.ts";
import type { Service } from "./service.ts";

const QUICK_STEPS = 400_000;
/** Compiling happens once for a version. This is enough for a table of 100,000 rules. */
const COMPILING_STEPS = 30_000_000;
const LARGEST_SOURCE = 2 ** 24;

export interface Question {
  inputs: Inputs;
  decision?: string | string[];
  service?: string;
  trace?: boolean;
}

/** Null for a version that is too heavy for the main thread. */
const compiled = new WeakMap<Version, CompiledModel | null>();

const hitsLimit = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ code }) => code === "limit-exceeded");

function quickModel(version: Version, { engineLimits }: Service, trace: boolean): CompiledModel | null {
  let model = compiled.get(version);
  if (model === null || (model && !trace)) return model;
  const steps = Math.min(engineLimits.steps, COMPILING_STEPS);
  try {
    model ??=
      sizeOf(version.bundle) > LARGEST_SOURCE
        ? null
        : (compile(version.bundle, { ...engineLimits, steps }) as CompiledModel);
    if (model && hitsLimit(model.diagnostics)) model = null;
    if (model) {
      // The traced plan is compiled when it is first asked for, which must not happen under the small budget.
      model.limits.steps = steps;
      model.request({ trace });
      model.limits.steps = Math.min(steps, QUICK_STEPS);
    }
  } catch {
    model = null;
  }
  compiled.set(version, model);
  return model;
}

/** So that no answer is paid for twice when an evaluation starts again. */
function remembering(agent: Agent): Agent {
  const replies = new Map<string, AgentReply>();
  return async (request) => {
    const key = stringifyJson([request.decision, request.prompt, request.inputs, request.attempt]);
    if (!replies.has(key)) replies.set(key, await agent(request));
    return replies.get(key)!;
  };
}

/** The evaluation has its record. Where inputs are redacted it has its trace too, which the record could not rebuild. */
export async function evaluate(service: Service, version: Version, question: Question): Promise<Evaluation> {
  const { redact, concurrency } = service.options;
  const agent =
    version.description.asksAgents && service.options.agent ? remembering(service.options.agent) : undefined;
  const trace = question.trace === true || redact !== undefined;
  const options: AsyncOptions = {
    decision: question.decision,
    service: question.service,
    trace,
    redact,
    record: true,
    exact: "auto",
    agent,
    concurrency,
    maxQuestions: service.limits.questions,
  };
  const model = quickModel(version, service, trace);
  if (model) {
    const quick = await model.evaluateAsync(question.inputs, options);
    const isCut = quick.trace !== undefined && JSON.stringify(quick.trace).includes('"(too large to show)"');
    if (!isCut && !hitsLimit(quick.diagnostics)) return quick;
  }

  const offer = agent && offerAgent(agent);
  const { summary, bundle } = version;
  const task = {
    bundle,
    inputs: stringifyJson(question.inputs),
    options: { ...options, agent: undefined },
    port: offer?.port,
  };
  try {
    return await service.workers.run(summary.model, "evaluate", task, offer && [offer.port]);
  } finally {
    offer?.close();
  }
}
