// Deploys several files as other engines do: each finds its model by the names within it, and all go live together.
import { hash } from "node:crypto";
import * as z from "zod";
import { formatLocation } from "../../diagnostics/index.ts";
import { type DialectName, dialectNames } from "../../dialects/index.ts";
import { deleteDeployments, insertDeployment } from "../../store/deployments.ts";
import { newId } from "../../store/ids.ts";
import { everActive } from "../../store/models.ts";
import type { DeploymentRow } from "../../store/tables.ts";
import { requireApprover } from "../access/approval.ts";
import { holds } from "../access/grants.ts";
import type { Key } from "../access/keyring.ts";
import { Directory, deploymentOf, LANE, seriesOf } from "../definitions/directory.ts";
import type { Definition, Outline } from "../definitions/outline.ts";
import { type Place, place } from "../definitions/placing.ts";
import { asServiceError, ServiceError } from "../errors.ts";
import { Gate } from "../models/gate.ts";
import { changingModels, type ModelChanges } from "../models/history.ts";
import { findVersion } from "../models/registry.ts";
import { diagnostics, label } from "../schemas.ts";
import { activateAll } from "./activation.ts";
import { definition } from "./definitions.ts";
import { type Deployed, readDeployment } from "./deploy.ts";
import { type Call, command } from "./operation.ts";

const MAX_RESOURCES = 100;

const request = z.strictObject({
  resources: z
    .array(z.strictObject({ name: label(255).describe("The file's name."), source: z.string() }))
    .min(1)
    .max(MAX_RESOURCES),
  by: z
    .enum(["decision", "id"])
    .optional()
    .describe("Whether a file is known by its decisions' ids, which is the default, or by its own id."),
  dialect: z.enum(dialectNames).optional().describe("Overrides the files' own markers."),
  tenant: label().optional().describe("Keeps its decisions apart from those of the same ids in other tenants."),
  name: label(255).optional(),
  source: label(255).optional().describe("The tool that sends it."),
});

type Request = z.infer<typeof request>;
type File = Request["resources"][number] & { outline: Outline };
type Stored = File & Place & { deployed: Deployed };

async function outlineOf({ name, source }: Request["resources"][number], dialect: DialectName | undefined, call: Call) {
  const bundle = { hash: hash("sha256", `${LANE}${dialect}\0${source}`), source, imports: [], dialect };
  try {
    return await call.service.workers.run(LANE, "outline", bundle, call);
  } catch (cause) {
    const error = asServiceError(cause, "INVALID_MODEL");
    throw error.status < 500 ? new ServiceError(error.code, `${name}: ${error.message}`, error.details) : cause;
  }
}

function requireLoadable(file: string, { errors, diagnostics }: Deployed): void {
  if (errors === 0) return;
  const found = diagnostics.filter(({ severity }) => severity === "error");
  const causes = found
    .slice(0, 10)
    .map(({ message, location }) => `${message} (${formatLocation({ ...location, file })})`);
  throw new ServiceError("INVALID_MODEL", `nothing was deployed: ${causes.join("; ")}`, { diagnostics: found });
}

/** Why the files must wait for another key, if they must. */
async function causeToWait({ db }: ModelChanges, files: readonly Stored[], key: Key): Promise<string | undefined> {
  for (const { model, deployed, supersedes } of files) {
    const lacking = [model, ...supersedes].find((each) => !holds(key, ["activate"], each));
    if (lacking !== undefined) return `activating "${lacking}" needs a key with the permission activate`;
    try {
      await requireApprover(db, key, await findVersion(db, model, deployed.number));
    } catch (error) {
      if (error instanceof ServiceError && error.code === "FORBIDDEN") return error.message;
      throw error;
    }
  }
  return undefined;
}

/**
 * A draft's row waits with it, in place of any earlier one, and is checked again when the draft is activated. A version that
 * has been live or is scheduled meets no further check, so it gets no row from a deployment that must wait.
 */
async function recordDeployment(changes: ModelChanges, row: DeploymentRow, isWaiting: boolean): Promise<void> {
  const { db } = changes;
  const { model, number } = row;
  const isDraft = !(await everActive(db, model)).has(number);
  const isScheduled = (await changes.open(model)).scheduled.some(({ version }) => version.number === number);
  if (isWaiting && (!isDraft || isScheduled)) return;
  if (isDraft) await deleteDeployments(db, model, number);
  await insertDeployment(db, row);
}

async function deploy(input: Request, call: Call) {
  const { service, key } = call;
  const { by = "decision", dialect, name = null, source = null, tenant = null } = input;
  const read: File[] = [];
  for (const each of input.resources)
    read.push({ ...each, outline: await outlineOf(each, dialect ?? service.options.dialect, call) });
  const directory = Directory.of(service);
  await directory.refresh(by);
  const gate = new Gate(call);
  const files: (File & Place & { store(changes: ModelChanges): Promise<Deployed> })[] = [];
  for (const [at, own] of place({ files: read, by, tenant }, directory, key).entries()) {
    const { name: fileName, source } = read[at];
    const expectedLatest = own.claimant ? undefined : "none";
    const upload = { model: own.model, source, fileName, dialect, expectedLatest, draft: true };
    files.push({ ...read[at], ...own, store: await readDeployment(upload, call, gate) });
  }

  return changingModels(async (changes) => {
    const { db } = changes;
    const id = newId();
    const stored: Stored[] = [];
    for (const file of files) {
      const deployed = await file.store(changes);
      requireLoadable(file.name, deployed);
      stored.push({ ...file, deployed });
    }
    const changing = stored.filter(({ deployed, supersedes }) => !deployed.active || supersedes.length > 0);
    for (const { name: file, supersedes } of changing)
      for (const model of supersedes) await gate.requireUntested(db, model, `nothing was deployed: ${file}`);
    const waiting = await causeToWait(changes, changing, key);
    const definitions: (Definition & Pick<Deployed, "diagnostics">)[] = [];
    for (const file of stored) {
      const { model, outline, claimant, deployed } = file;
      const { number, version, diagnostics } = deployed;
      const isChanging = changing.includes(file);
      const fresh = { id, name, source, resource: file.name, time: Date.now() };
      const row = { ...fresh, model, number, tenant, supersedes: JSON.stringify(file.supersedes) };
      if (isChanging) await recordDeployment(changes, row, waiting !== undefined);
      const deployment = isChanging || !claimant ? fresh : deploymentOf(claimant, claimant.summary);
      const active = deployed.active || !waiting;
      const series = seriesOf(model);
      definitions.push({ model, number, version, active, tenant, series, deployment, outline, diagnostics });
    }
    const wanted = changing.map(({ model, deployed }) => ({ model, version: deployed.number, note: input.name }));
    if (!waiting) await activateAll(changes, gate, call, wanted);
    return { id, changed: changing.length > 0 && !waiting, waiting, definitions };
  });
}

export const deployResources = command({
  name: "deploy-resources",
  description:
    "Stores several files and activates them all, or none. Each becomes a version of the model that has its decisions, and takes them over from any other. If one has errors or fails its tests, none is stored.",
  needs: ["deploy"],
  only: "rest",
  route: { method: "POST", path: "/v1/deployments" },
  large: true,
  input: request,
  output: z.object({
    id: z.string(),
    changed: z.boolean().describe("Whether anything went live."),
    waiting: z
      .string()
      .optional()
      .describe("Present where the files stay drafts until another key activates them: why."),
    definitions: z.array(definition.extend({ diagnostics })).describe("In the order of the resources."),
  }),
  produces: ["ModelDeployed", "VersionActivated", "VersionStatusChanged", "ShadowStopped"],
  run: deploy,
});
