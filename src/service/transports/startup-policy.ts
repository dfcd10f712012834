// Adds a server's options to the policy. They never take from it, or any one replica that lacks them would end it for all.
import { setFlag } from "../../store/flags.ts";
import { needsSecondApprover } from "../access/approval.ts";
import { operator } from "../access/keyring.ts";
import { newRedactions, requireRedactionsFit, unfitting } from "../log/redaction.ts";
import { perform } from "../operations/commit.ts";
import { setPolicy } from "../operations/policy.ts";
import type { Service } from "../service.ts";
import { singleFlight } from "../single-flight.ts";

/** Gives the check to run before the server listens, when its models are there. */
export async function storeOptions(service: Service): Promise<() => Promise<void>> {
  const { database, options, signals, models } = service;
  const add = (change: object) =>
    perform(setPolicy, { ...change, addsOnly: true }, { service, key: operator("command line") });
  await setFlag(database.writer, "served", true);
  if (options.secondApprover && !(await needsSecondApprover(database.reader))) await add({ secondApprover: true });

  // A path is stored only once it fits a model, so that a slip is mended by a restart.
  let waiting = await newRedactions(service);
  const storeFitting = singleFlight(async () => {
    const unfit = await unfitting(service, waiting);
    if (unfit.size < waiting.length) await add({ redact: waiting.filter((path) => !unfit.has(path)) });
    waiting = [...unfit.keys()];
  });
  signals.on("models", () => storeFitting().catch((cause) => service.report(cause)));

  return async () => {
    await requireRedactionsFit(service, { isComplete: models.models.size > 0 });
    await storeFitting();
    if (waiting.length > 0) service.log.warn({ paths: waiting }, "no model has these inputs to redact yet");
  };
}
