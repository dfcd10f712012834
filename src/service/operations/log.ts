// Operations that read the decision log.
import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { unpack } from "../../agents/pack.ts";
import { hasErrors } from "../../diagnostics/index.ts";
import { Decimal, explain, type Trace } from "../../index.ts";
import { timeOf } from "../../store/ids.ts";
import { readEvaluation, type StoredEvaluation } from "../../store/log.ts";
import { searchLog } from "../../store/search.ts";
import { mayUse } from "../access/keyring.ts";
import { ServiceError } from "../errors.ts";
import {
  outcomeTerm,
  readRecord,
  type StoredRecord,
  spanOf,
  termOf,
  unpackEntries,
  visitOutcomes,
} from "../log/records.ts";
import {
  anyObject,
  diagnostics,
  hash,
  isoTime,
  label,
  modelId,
  pageSize,
  period,
  time,
  values,
  versionName,
} from "../schemas.ts";
import { trace } from "./evaluate.ts";
import { type Call, query } from "./operation.ts";

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const decisionId = label().describe("The id that the evaluation was answered with.");

const entry = z.object({
  id: z.string(),
  model: z.string(),
  version: hash,
  number: z.int().describe("The version's number."),
  time,
  key: z.string().describe("The id of the key that asked."),
  decision: z.union([z.string(), z.array(z.string())]).optional(),
  service: z.string().optional(),
  inputs: values(
    "As they were given, but for the values that are redacted, or that the version neither declares nor reads.",
  ),
  outputs: values("By the name of each decision."),
  failed: z.boolean().describe("Whether an error is among its diagnostics."),
  trial: z
    .boolean()
    .optional()
    .describe("True for a trial or a call of a draft, which backtests and charts leave out."),
  redacted: z.array(z.string()).optional().describe("The inputs that were left out."),
});

function entryOf(row: StoredEvaluation, record: StoredRecord, version: string): z.infer<typeof entry> {
  const { id, model, version: number, key_id: key } = row;
  const { decision, service, inputs, outputs, diagnostics = [], redacted } = record;
  return {
    id,
    model,
    version,
    number,
    time: isoTime(timeOf(id)),
    key,
    decision: decision as string | string[] | undefined,
    service,
    inputs: unpackEntries(inputs),
    outputs: unpackEntries(outputs),
    failed: hasErrors(diagnostics),
    trial: row.trial === null ? undefined : true,
    redacted,
  };
}

/** An evaluation of a model that the key is not for looks the same as none. */
async function findEvaluation(id: string, { service, key }: Call): Promise<StoredEvaluation> {
  const row = await readEvaluation(service.database.reader, id.toLowerCase());
  if (row && mayUse(key, row.model)) return row;
  throw new ServiceError("EVALUATION_NOT_FOUND", "the log has no evaluation with this id", { decisionId: id });
}

/** As text, and as the number that it may spell in another way: 1.50 is 1.5. */
function termsOf(outcome: string): string[] {
  const isNumber = /^-?\d+(?:\.\d+)?(?:e[+-]?\d{1,4})?$/i.test(outcome);
  return [
    ...new Set(
      [outcome, ...(isNumber ? [new (Decimal.clone({ defaults: true }))(outcome).toString()] : [])].map(outcomeTerm),
    ),
  ];
}

function hasOutcome(record: StoredRecord, { values, output }: { values: string[]; output?: string }): boolean {
  const isIn = (name: string): boolean => output === undefined || name === output || name.startsWith(`${output}.`);
  return !visitOutcomes(record, (name, outcome) => !(values.includes(outcome) && isIn(name)));
}

export const listDecisions = query({
  name: "list-decisions",
  description: "Searches the decision log by model, time and outcome, newest first.",
  needs: ["read-log"],
  route: { method: "GET", path: "/v1/evaluations" },
  input: z
    .strictObject({
      model: modelId.optional().describe("By default, every model that the key is for."),
      ...period,
      outcome: z
        .string()
        .max(10_000)
        .optional()
        .describe("A value among the outputs, in any letter case: approved, 42, true or null."),
      decision: label(1000)
        .optional()
        .describe("Where to look for the outcome: a decision's name, or a field such as Offer.rate."),
      limit: pageSize,
      after: z.string().regex(UUID, "expected an earlier nextCursor").optional().describe("An earlier nextCursor."),
    })
    .refine(
      ({ outcome, decision }) => decision === undefined || outcome !== undefined,
      "give an outcome with the decision",
    ),
  output: z.object({
    evaluations: z.array(entry),
    nextCursor: z.string().optional().describe("Absent on the last page."),
  }),
  async read({ model, outcome, decision, limit = 50, after, ...times }, { service, key }) {
    if (model !== undefined) await service.models.model(model, key);
    const { reader } = service.database;
    const { from, before } = spanOf(times);
    const wanted =
      outcome === undefined ? undefined : { values: termsOf(outcome), output: decision && termOf(decision) };
    const models = model === undefined ? (key.models ?? undefined) : [model];
    const evaluations: z.infer<typeof entry>[] = [];
    let cursor = after;
    // A page on which nothing matched is passed over, for as long as the caller can be kept waiting.
    for (const deadline = Date.now() + 1000; ; await nextTurn()) {
      const { rows, more } = await searchLog(reader, {
        models,
        from,
        before: [before, cursor].sort()[0],
        outcome: wanted,
        limit,
      });
      for (const row of rows) {
        const record = readRecord(row.record);
        if (!wanted || hasOutcome(record, wanted)) evaluations.push(entryOf(row, record, row.hash));
      }
      cursor = more ? rows.at(-1)!.id : undefined;
      if (evaluations.length > 0 || !cursor || Date.now() > deadline) return { evaluations, nextCursor: cursor };
    }
  },
});

const differences = z.array(
  anyObject("An output that is not as recorded, or a question that the record does not hold."),
);

export const getDecision = query({
  name: "get-decision",
  description:
    "Gives a past evaluation: its inputs, its outputs, and the rules that fired. The trace is rebuilt from the record, and no agent is asked.",
  needs: ["read-log"],
  route: { method: "GET", path: "/v1/evaluations/{id}", id: "decisionId" },
  input: z.strictObject({
    decisionId,
    trace: z.boolean().optional().describe("False leaves out the trace and the explanation."),
  }),
  output: entry.extend({
    diagnostics,
    trace: trace.optional(),
    explanation: z.string().optional().describe("The trace in words."),
    differences: differences
      .optional()
      .describe("Present only if the rebuilt trace does not end in the recorded outputs."),
    record: anyObject("What `ruling replay` takes: the clock, impure calls, and each prompt and answer."),
  }),
  async read(input, call) {
    const row = await findEvaluation(input.decisionId, call);
    const { summary, bundle } = await call.service.models.numbered(row.model, row.version);
    const { trace: kept, ...record } = readRecord(row.record);
    const result = { ...entryOf(row, record, summary.hash), diagnostics: record.diagnostics ?? [], record };
    if (input.trace === false) return result;
    const { trace = [], differences } = kept
      ? { trace: unpack(kept) as Trace, differences: [] }
      : await call.service.workers.run(row.model, "replay", { bundle, record: row.record }, call);
    return { ...result, trace, explanation: explain(trace), ...(differences.length > 0 && { differences }) };
  },
});

export const replayDecision = query({
  name: "replay-decision",
  description:
    "Runs a past evaluation again, on its own version or another, and says what differs. It uses the recorded clock and agent answers, and logs nothing.",
  needs: ["read-log"],
  route: { method: "GET", path: "/v1/evaluations/{id}/replay", id: "decisionId" },
  input: z.strictObject({
    decisionId,
    version: versionName.optional().describe("A version's number or hash. By default the one that answered."),
  }),
  output: z.object({
    version: hash,
    same: z.boolean().describe("Whether every output is as recorded."),
    outputs: values("By the name of each decision."),
    diagnostics,
    trace,
    differences,
    unanswered: z.int().describe("Questions for an agent that the record could not answer."),
    redacted: z
      .array(z.string())
      .optional()
      .describe("Inputs that the log lacks, so that the replay ran without them."),
  }),
  async read(input, call) {
    const { models, workers } = call.service;
    const { model, version, record } = await findEvaluation(input.decisionId, call);
    const { bundle, summary } = await models.version(model, input.version ?? version, call.key);
    const result = await workers.run(
      model,
      "replay",
      { bundle, record, isOtherVersion: summary.number !== version },
      call,
    );
    const same = !result.differences.some(({ kind }) => kind === "output");
    return { version: bundle.hash, same, ...result, redacted: readRecord(record).redacted };
  },
});
