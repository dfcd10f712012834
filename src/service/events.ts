// The events that the service publishes. They carry ids and summaries, never inputs.

import * as z from "zod";
import type { EventRow } from "../store/tables.ts";
import { author, hash } from "./schemas.ts";

const model = z.string();
const version = { model, version: hash, number: z.int() };
const scheduled = { ...version, id: z.string(), at: z.string(), by: author };

export const eventTypes = {
  ModelDeployed: z
    .object({ ...version, errors: z.int(), by: author })
    .describe("A version was stored, or one that the model has already was sent again."),
  VersionActivated: z
    .object({ ...version, previous: hash.nullable(), rollback: z.boolean(), by: author })
    .describe("A version became the one that answers."),
  VersionStatusChanged: z
    .object({ ...version, status: z.enum(["active", "retired"]) })
    .describe("A version went live or was replaced. It is published under the correlation that deployed the version."),
  ApprovalRequested: z
    .object({ ...version, active: hash.nullable(), note: z.string(), by: author })
    .describe("An author asked for a stored version to be activated."),
  ActivationScheduled: z.object(scheduled).describe("A version was set to go live at a later time."),
  ActivationCancelled: z.object(scheduled).describe("A scheduled activation will not take place."),
  TestsChanged: z.object({ model, by: author }).describe("The tests that a model keeps were changed."),
  ShadowStarted: z.object({ model, number: z.int(), by: author }).describe("A version began to run as a shadow."),
  ShadowStopped: z.object({ model, number: z.int(), by: author }).describe("A version ceased to run as a shadow."),
  ModelRetired: z.object({ model, by: author }).describe("A model was taken out of use."),
  ModelRestored: z.object({ model, by: author }).describe("A retired model was brought back."),
  ModelDeleted: z.object({ model, by: author }).describe("A model was deleted with all its versions."),
  DecisionEvaluated: z
    .object({ model, version: hash, decisionId: z.string(), failed: z.boolean() })
    .describe("A model was evaluated on a command."),
  BatchEvaluated: z
    .object({ model, version: hash, evaluations: z.int(), failed: z.int() })
    .describe("Every row of a batch was evaluated."),
  BacktestCompleted: z
    .object({ model, version: hash, evaluations: z.int(), changed: z.int() })
    .describe("A version was run over the decision log."),
  RecordsLost: z
    .object({ model, records: z.int(), reason: z.string(), by: author })
    .describe("A client answered calls whose records are not in the log."),
  RequestRouted: z
    .object({ route: z.string(), risk: z.string().optional(), reason_code: z.string() })
    .describe("A route was picked for a request."),
  RouterChanged: z
    .object({ router: z.string(), change: z.enum(["examples", "trained", "uploaded", "deleted"]), by: author })
    .describe("A router's examples changed, or it was trained, uploaded or deleted."),
  ChartRendered: z
    .object({ status: z.string(), chartType: z.string().optional(), contentHash: z.string().optional() })
    .describe("A chart was drawn, or its request was found faulty."),
  RowsStored: z.object({ ref: z.string(), rows: z.int() }).describe("Rows were stored for later charts."),
  KeyCreated: z.object({ id: z.string(), name: z.string(), by: author }).describe("A key was made."),
  KeyRevoked: z.object({ id: z.string(), name: z.string(), by: author }).describe("A key was revoked."),
  PolicyChanged: z
    .object({ secondApprover: z.boolean(), redact: z.array(z.string()), by: author })
    .describe("The policy was changed."),
  LogPolicyChanged: z
    .object({ model, retainDays: z.number().nullable(), redact: z.array(z.string()), by: author })
    .describe("A model's retention or redaction was changed."),
  EvaluationsErased: z
    .object({ erased: z.int(), by: author })
    .describe("Evaluations were erased. It does not say which."),
  CommandFailed: z
    .object({ id: z.string(), code: z.string(), message: z.string() })
    .describe("A command that was accepted could not be carried out."),
};

export type EventType = keyof typeof eventTypes;

/** The key that sees an event as its own, and the correlation that the event carries. */
interface Owner {
  key: string;
  correlation: string | null;
}

export type ServiceEvent = {
  [Type in EventType]: {
    type: Type;
    data: z.infer<(typeof eventTypes)[Type]>;
    /** Its owner, where that is not the call in whose transaction it is stored. */
    under?: Owner;
    /** An earlier BEST command that it tells of too. BEST has it published under that correlation as well. */
    alsoUnder?: Owner;
  };
}[EventType];

export function eventRows(events: readonly ServiceEvent[], key: string, correlation: string | null): EventRow[] {
  const time = Date.now();
  return events.flatMap(({ type, data, under = { key, correlation }, alsoUnder }) => {
    const owners = alsoUnder?.correlation && alsoUnder.correlation !== under.correlation ? [under, alsoUnder] : [under];
    const row = { type, time, model: "model" in data ? data.model : null, data: JSON.stringify(data) };
    return owners.map((owner) => ({ ...row, key_id: owner.key, correlation: owner.correlation }));
  });
}
