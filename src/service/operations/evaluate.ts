// Operations that evaluate a model. Each evaluation is in the log before its answer is given.
import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { hasErrors } from "../../diagnostics/index.ts";
import type { Evaluation, Inputs } from "../../index.ts";
import { ServiceError } from "../errors.ts";
import { evaluate, type Question } from "../evaluator.ts";
import { PART } from "../log-parts.ts";
import { command, type Done, type JobContext } from "../operation.ts";
import { rowsOf } from "../records.ts";
import type { Version } from "../registry.ts";
import type { Service } from "../service.ts";
import { anyObject, diagnostics, hash, label, modelId, versionName } from "../shapes.ts";
import { pastTime } from "../workers.ts";

const LARGEST_BATCH = 100_000;
/** A part that is thought lost is run again, and calls to an agent cost money, so these get much more time. */
const AGENT_PART = { rows: 24, seconds: 180 };

const selection = {
  model: modelId,
  version: versionName.optional().describe("A version's number or hash. By default the active one."),
  decision: z
    .union([label(1000), z.array(label(1000)).min(1).max(1000)], "expected a name or a list of names")
    .optional()
    .describe("A decision's name or id, or a list of them. By default, the decisions that no other requires."),
  service: label(1000).optional().describe("A decision service's name or id."),
};

export const trace = z.array(anyObject("What one decision read, the rules that matched, and its result."));

const answer = z.object({
  id: z.string().describe("The evaluation's id in the log."),
  outputs: anyObject("By the name of each decision."),
  diagnostics,
});

interface Answer extends Pick<Evaluation, "outputs" | "diagnostics" | "trace"> {
  id: string;
  version?: string;
  decisionId?: string;
}

type Asked = Omit<Question, "inputs"> & { number: number };

async function answerOne(
  service: Service,
  version: Version,
  question: Question,
  key: string,
  isCommand: boolean,
): Promise<Done<Answer>> {
  const evaluation = await evaluate(service, version, question);
  const { row, outcomes } = rowsOf(evaluation, version.summary, key);
  const { outputs, diagnostics } = evaluation;
  const result: Answer = { id: row.id, version: version.summary.hash, outputs, diagnostics };
  if (question.trace) result.trace = evaluation.trace;
  const done: Done<Answer> = { result, evaluations: [row], outcomes };
  if (!isCommand) return done;
  result.decisionId = row.id;
  const data = { model: row.model, version: version.summary.hash, decisionId: row.id, failed: hasErrors(diagnostics) };
  return { ...done, facts: [{ type: "DecisionEvaluated", data }] };
}

const waitsForAgent = (service: Service, { description }: Version): boolean =>
  description.asksAgents && service.options.agent !== undefined;

export const evaluateDecision = command({
  name: "evaluate-decision",
  description:
    "Evaluates a model on one set of inputs. A fault in a decision gives null for it, and an error among the diagnostics.",
  needs: ["evaluate"],
  route: { method: "POST", path: "/v1/models/{id}/evaluate", id: "model" },
  input: z.strictObject({
    ...selection,
    inputs: anyObject("By name, as the model's inputSchema describes them."),
    trace: z.boolean().optional().describe("Adds what each decision read, and the rules that matched."),
  }),
  output: answer.extend({
    version: hash,
    trace: trace.optional(),
    decisionId: z.string().optional().describe("The id again, in the result of a BEST command."),
  }),
  produces: ["DecisionEvaluated"],
  async run(input, { service, key, correlation }) {
    const version = await service.models.version(input.model, input.version, key);
    const isCommand = correlation !== undefined;
    if (!isCommand || !waitsForAgent(service, version)) return answerOne(service, version, input, key.id, isCommand);
    // The command is stored before any agent is asked, so that a retry on another replica pays for no second call.
    const { model, inputs, decision, trace } = input;
    const spec: Asked = { number: version.summary.number, decision, service: input.service, trace };
    return { plan: { model, spec, parts: [inputs], seconds: AGENT_PART.seconds } };
  },
  job: {
    waits: true,
    async part(inputs: Inputs, { service, model, key, spec }: JobContext<Asked>) {
      const version = await service.models.numbered(model, spec.number);
      const { result, facts, ...rows } = await answerOne(service, version, { ...spec, inputs }, key, true);
      return { ...rows, result: { result, facts } };
    },
    finish: async ([done]: Done<Answer>[]) => done,
  },
});

async function answerMany(rows: Inputs[], { service, model, key, spec }: JobContext<Asked>): Promise<Done<Answer[]>> {
  const version = await service.models.numbered(model, spec.number);
  const done = { result: [] as Answer[], evaluations: [], outcomes: [] } as Required<
    Omit<Done<Answer[]>, "facts" | "handles">
  >;
  const waits = waitsForAgent(service, version);
  const deadline = performance.now() + 1000 * service.limits.seconds;
  let next = 0;
  let pauseAt = 0;
  async function work(): Promise<void> {
    while (next < rows.length) {
      const index = next++;
      const evaluation = await evaluate(service, version, {
        decision: spec.decision,
        service: spec.service,
        inputs: rows[index],
      });
      const { row, outcomes } = rowsOf(evaluation, version.summary, key);
      done.result[index] = { id: row.id, outputs: evaluation.outputs, diagnostics: evaluation.diagnostics };
      done.evaluations.push(row);
      done.outcomes.push(...outcomes);
      if (performance.now() < pauseAt) continue;
      if (!waits && performance.now() > deadline) throw pastTime(service.limits.seconds);
      if (service.isClosed) throw new ServiceError("BUSY", "the service is stopping; try again");
      // Single calls are served in between.
      await nextTurn();
      pauseAt = performance.now() + 2;
    }
  }
  await Promise.all(Array.from({ length: waits ? (service.options.concurrency ?? 8) : 1 }, work));
  return done;
}

async function joinAnswers(parts: Answer[][], { service, model, spec }: JobContext<Asked>): Promise<Done<object>> {
  const { hash: version } = (await service.models.numbered(model, spec.number)).summary;
  const results = parts.flat();
  const failed = results.filter((each) => hasErrors(each.diagnostics)).length;
  const data = { model, version, evaluations: results.length, failed };
  return { result: { version, failed, results }, facts: [{ type: "BatchEvaluated", data }] };
}

export const evaluateBatch = command({
  name: "evaluate-batch",
  description: "Evaluates one version of a model on many sets of inputs. A large batch is shared among the replicas.",
  needs: ["evaluate"],
  route: { method: "POST", path: "/v1/models/{id}/batch", id: "model" },
  large: true,
  input: z.strictObject({ ...selection, inputs: z.array(anyObject("One set of inputs.")).max(LARGEST_BATCH) }),
  output: z.object({
    version: hash,
    failed: z.int().describe("The rows with an error among their diagnostics."),
    results: z.array(answer).describe("In the order of the inputs."),
  }),
  produces: ["BatchEvaluated"],
  async run({ model, version: name, inputs, ...asked }, { service, key }) {
    const version = await service.models.version(model, name, key);
    const spec: Asked = { ...asked, number: version.summary.number };
    const { rows, seconds } = waitsForAgent(service, version) ? AGENT_PART : PART;
    if (inputs.length > (rows === PART.rows ? rows : 0)) {
      const parts = Array.from({ length: Math.ceil(inputs.length / rows) }, (_, part) =>
        inputs.slice(part * rows, (part + 1) * rows),
      );
      return { plan: { model, spec, parts, seconds } };
    }
    const context = { service, model, key: key.id, spec };
    const done = await answerMany(inputs, context);
    return { ...done, ...(await joinAnswers([done.result], context)) };
  },
  job: { part: answerMany, finish: joinAnswers },
});
