// Operations that read the decision log.
import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { unpack } from "../../agents/pack.ts";
import { hasErrors } from "../../diagnostics/index.ts";
import { explain, type Trace } from "../../index.ts";
import { timeOf } from "../../store/ids.ts";
import { readEvaluation, type StoredEvaluation } from "../../store/log.ts";
import { mayUse } from "../access/keyring.ts";
import { ServiceError } from "../errors.ts";
import { hasLostTrace, readRecord, type StoredRecord, unpackEntries } from "../log/records.ts";
import { type Found, LogSearch, searchWith, UUID } from "../log/search.ts";
import { mayReadImports } from "../models/imports.ts";
import { anyObject, diagnostics, hash, isoTime, label, pageSize, time, values, versionName } from "../schemas.ts";
import type { PassedOver } from "../threads/tasks/passed-over.ts";
import { trace } from "./evaluate.ts";
import { type Call, query } from "./operation.ts";

const decisionId = label().describe("The id that the evaluation was answered with.");

const entry = z.object({
  id: z.string(),
  model: z.string(),
  version: hash,
  number: z.int().describe("The version's number."),
  time,
  key: z.string().describe("The id of the key that asked."),
  reference: z.string().optional().describe("The caller's own key for the record."),
  traceparent: z.string().optional().describe("The call's W3C trace context."),
  requestId: z.string().optional(),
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
  const { decision, service, inputs, outputs, diagnostics = [], redacted, reference, traceparent, requestId } = record;
  return {
    id,
    model,
    version,
    number,
    time: isoTime(timeOf(id)),
    key,
    reference,
    traceparent,
    requestId,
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
export async function findEvaluation(id: string, { service, key }: Call): Promise<StoredEvaluation> {
  const row = await readEvaluation(service.database.reader, id.toLowerCase());
  if (row && mayUse(key, row.model)) return row;
  throw new ServiceError("EVALUATION_NOT_FOUND", "the log has no evaluation with this id", { decisionId: id });
}

const listed = ({ row, record }: Found) => entryOf(row, record, row.hash);

export const listDecisions = query({
  name: "list-decisions",
  description:
    "Searches the decision log by reference, input, outcome, model, version, key, failure and time, newest first.",
  needs: ["read-log"],
  route: { method: "GET", path: "/v1/evaluations" },
  input: searchWith({
    count: z
      .boolean()
      .optional()
      .describe("Also counts the matches on all pages, which takes longer the more there are."),
    limit: pageSize,
    after: z.string().regex(UUID, "expected an earlier nextCursor").optional().describe("An earlier nextCursor."),
  }),
  output: z.object({
    evaluations: z.array(entry),
    count: z.int().optional().describe("The matches on all pages, if that was asked for."),
    nextCursor: z.string().optional().describe("Absent on the last page."),
  }),
  async read({ limit = 50, after, count: wantsCount, ...fields }, call) {
    const search = await LogSearch.of(fields, call);
    const count = wantsCount ? await search.count() : undefined;
    let cursor = after;
    // A page on which nothing matched is passed over, for as long as the caller can be kept waiting.
    for (const deadline = Date.now() + 1000; ; await nextTurn()) {
      const { found, next } = await search.page(limit, cursor);
      cursor = next;
      if (found.length > 0 || !cursor || Date.now() > deadline)
        return { evaluations: found.map(listed), count, nextCursor: cursor };
    }
  },
});

/** A page of an export ends with the read that passes this many characters. */
const MAX_PAGE_SIZE = 8 * 2 ** 20;

export const exportDecisions = query({
  name: "export-decisions",
  description:
    "Reads the decision log in the order of arrival, for a warehouse. Going on from a cursor gives each evaluation once, also one that arrives late.",
  needs: ["read-log"],
  route: { method: "GET", path: "/v1/evaluations/export" },
  input: searchWith({
    limit: pageSize.describe("Entries in a page; 1,000 by default."),
    after: z
      .string()
      .regex(/^p\d{1,15}$/, "expected the cursor of an earlier export")
      .optional()
      .describe("An earlier cursor."),
  }),
  output: z.object({
    evaluations: z.array(entry.extend({ diagnostics })),
    cursor: z.string().describe("Where to go on from, now or on any later day."),
    more: z.boolean().describe("False once the end of the log is reached."),
  }),
  async read({ limit = 1000, after = "p0", ...fields }, call) {
    const search = await LogSearch.of(fields, call);
    const [start, end] = [Number(after.slice(1)), await call.service.indexer.whole()];
    if (start > end) {
      const message =
        "the cursor lies beyond the end of this log, so it is from another database or from after a backup; export from the start";
      throw new ServiceError("INVALID_PARAMETER", message, { parameter: "after" });
    }
    const evaluations: object[] = [];
    let size = 0;
    for await (const { hits } of search.all(end, { start })) {
      while (hits.length > 0) {
        if (evaluations.length === limit || size > MAX_PAGE_SIZE)
          return { evaluations, cursor: `p${hits[0].position}`, more: true };
        const { found, covered } = await search.read(
          hits.slice(0, limit - evaluations.length).map(({ id }) => id),
          "asc",
        );
        for (const each of found) {
          evaluations.push({ ...listed(each), diagnostics: each.record.diagnostics ?? [] });
          size += each.row.record.length;
        }
        hits.splice(0, covered);
      }
    }
    return { evaluations, cursor: `p${end}`, more: false };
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
    passedOver: z.boolean().optional().describe("Adds why the other rules did not match."),
  }),
  output: entry.extend({
    diagnostics,
    trace: trace.optional(),
    explanation: z.string().optional().describe("The trace in words."),
    passedOver: z
      .array(
        anyObject<PassedOver>(
          "For a table of the trace, up to 50 rules that did not match, with the cells that failed.",
        ),
      )
      .optional(),
    differences: differences
      .optional()
      .describe("Present only if the rebuilt trace does not end in the recorded outputs."),
    record: anyObject("What `ruling replay` takes: the clock, impure calls, and each prompt and answer."),
  }),
  async read(input, call) {
    const row = await findEvaluation(input.decisionId, call);
    const version = await call.service.models.numbered(row.model, row.version);
    const stored = readRecord(row.record);
    const { trace: kept, reference, traceparent, requestId, ...record } = stored;
    const result = { ...entryOf(row, stored, version.summary.hash), diagnostics: record.diagnostics ?? [], record };
    if (input.trace === false || hasLostTrace(stored)) return result;
    const task = {
      bundle: call.service.evaluator.bundleOf(version),
      record: row.record,
      explains: input.passedOver,
      withImports: mayReadImports(call.key, version.bundle),
    };
    const replayed =
      !kept || task.explains ? await call.service.workers.run(row.model, "replay", task, call) : undefined;
    const { trace = [], differences } = kept ? { trace: unpack(kept) as Trace, differences: [] } : replayed!;
    return {
      ...result,
      trace,
      passedOver: replayed?.passedOver,
      explanation: explain(trace),
      ...(differences.length > 0 && { differences }),
    };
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
    const { models, workers, evaluator } = call.service;
    const { model, version, record } = await findEvaluation(input.decisionId, call);
    const chosen = await models.version(model, input.version ?? version, call.key);
    const result = await workers.run(
      model,
      "replay",
      { bundle: evaluator.bundleOf(chosen), record, isOtherVersion: chosen.summary.number !== version },
      call,
    );
    const same = !result.differences.some(({ kind }) => kind === "output");
    return { version: chosen.summary.hash, same, ...result, redacted: readRecord(record).redacted };
  },
});
