// Operations that read models and their versions.

import * as z from "zod";
import type { DialectName } from "../../index.ts";
import {
  everActive,
  listVersions,
  type ModelState,
  readSpreadsheetFile,
  type Scheduled,
  type VersionSummary,
} from "../../store/models.ts";
import { readShadow } from "../../store/shadows.ts";
import { holds } from "../access/grants.ts";
import { mayUse } from "../access/keyring.ts";
import { CALLERS, OWNERS } from "../access/permissions.ts";
import type { Pin } from "../models/bundle.ts";
import { pinsOf, type Version, type VersionName } from "../models/registry.ts";
import { recordDue } from "../models/schedule.ts";
import {
  anyObject,
  author,
  diagnostics,
  hash,
  isoTime,
  modelId,
  pageSize,
  time,
  values,
  versionName,
} from "../schemas.ts";
import type { Service } from "../service.ts";
import { type Call, query } from "./operation.ts";

export const versionInfo = z.object({
  version: hash,
  number: z.int().describe("Counts the model's versions from 1."),
  name: z.string().describe("The name that the model gives itself."),
  format: z.enum(["dmn", "vdj", "jdm", "dmn.md", "csv", "xlsx"]),
  errors: z.int().describe("Errors found at load that keep the version from being activated."),
  deployedAt: time,
  deployedBy: author,
});

export const pin = z.object({
  key: z.string().describe("Its key in the library's `imports` option."),
  model: z.string(),
  number: z.int(),
  version: hash,
});

export function showVersion(summary: VersionSummary): z.infer<typeof versionInfo> {
  const { hash: version, number, name, format, errors, time, key_id, key_name } = summary;
  return {
    version,
    number,
    name,
    format,
    errors,
    deployedAt: isoTime(time),
    deployedBy: { id: key_id, name: key_name },
  };
}

export const showPin = ({ key, model, number, version }: Pin): Pin => ({ key, model, number, version });

/** The named version; else the active one; else the latest. */
export async function anyVersion(
  { model, version }: { model: string; version?: VersionName },
  { service: { models }, key }: Call,
): Promise<Version> {
  if (version !== undefined) return models.version(model, version, key);
  const { active, latest } = await models.model(model, key);
  return models.numbered(model, (active ?? latest).number);
}

export const someVersion = {
  model: modelId,
  version: versionName
    .optional()
    .describe("A version's number or hash. By default the active one, or else the latest."),
};

/** The model as the database has it now. An activation whose time has come is in its history, unless writes fail. */
export async function currentModel(id: string, { service, key }: Call): Promise<ModelState> {
  await service.models.refresh();
  await recordDue(service).catch((error) => service.report(error));
  return service.models.model(id, key);
}

export const scheduledInfo = z.object({
  id: z.string(),
  version: hash,
  number: z.int(),
  at: time,
  note: z.string().nullable(),
  by: author,
});

export function showScheduled({ id, version, at, note, by }: Scheduled): z.infer<typeof scheduledInfo> {
  return { id, version: version.hash, number: version.number, at: isoTime(at), note, by };
}

export const waitingOf = ({ scheduled }: ModelState): z.infer<typeof scheduledInfo>[] =>
  scheduled.filter(({ at }) => at > Date.now()).map(showScheduled);

const outdated = z.boolean().describe("Whether the imported model has since made another version active.");

/** A pin to a draft that is newer than the active version is ahead of it, and not out of date. */
async function isOutdated({ models }: Service, { model, number }: Pin): Promise<boolean> {
  const active = models.models.get(model)?.active;
  if (!active || active.number === number) return false;
  return active.number > number || !(await models.isDraft(await models.numbered(model, number)));
}

export const numberCursor = z
  .string()
  .regex(/^\d{1,9}$/, "expected an earlier nextCursor")
  .optional()
  .describe("An earlier nextCursor.");

const limit = pageSize.describe("Entries in a page. By default, all come in one.");
const nextCursor = z.string().optional().describe("Absent on the last page.");
const modelPages = { limit, after: modelId.optional().describe("An earlier nextCursor.") };

/** The models come in the order of their ids. */
function pageOf(models: ModelState[], { limit = models.length, after = "" }: { limit?: number; after?: string }) {
  const rest = models.filter(({ id }) => id > after);
  return { page: rest.slice(0, limit), nextCursor: rest.length > limit ? rest[limit - 1].id : undefined };
}

const retiredAt = time.optional().describe("Present while the model is retired.");
const retiredAtOf = ({ retired }: ModelState): string | undefined => (retired === null ? undefined : isoTime(retired));

const modelInfo = z.object({
  id: z.string(),
  name: z.string(),
  active: versionInfo.nullable(),
  latest: versionInfo,
  retiredAt,
  scheduled: z.array(scheduledInfo).describe("Empty for a key that may only evaluate."),
  shadow: z.int().optional().describe("The number of the version that runs as a shadow."),
  outdatedImports: z
    .array(z.string())
    .describe("The imported models that have made another version active than the one that this model runs."),
});

async function showModel(state: ModelState, { service, key }: Call): Promise<z.infer<typeof modelInfo>> {
  const { id, active, latest } = state;
  const outdatedImports: string[] = [];
  for (const each of pinsOf(active ?? latest)) if (await isOutdated(service, each)) outdatedImports.push(each.model);
  return {
    id,
    name: (active ?? latest).name,
    active: active ? showVersion(active) : null,
    latest: showVersion(latest),
    retiredAt: retiredAtOf(state),
    scheduled: holds(key, OWNERS, id) ? waitingOf(state) : [],
    shadow: state.shadow?.number,
    outdatedImports,
  };
}

export const listModels = query({
  name: "list-models",
  description: "Lists the models that this key may use, each with its active and its latest version.",
  needs: CALLERS,
  route: { method: "GET", path: "/v1/models" },
  input: z.strictObject({
    retired: z.boolean().optional().describe("Lists the retired models, in place of those in use."),
    ...modelPages,
  }),
  output: z.object({ models: z.array(modelInfo), nextCursor }),
  async read(input, call) {
    const { models } = call.service;
    await models.refresh();
    const { page, nextCursor } = pageOf(models.visibleTo(call.key, input.retired), input);
    return { models: await Promise.all(page.map((each) => showModel(each, call))), nextCursor };
  },
});

export const listImporters = query({
  name: "list-importers",
  description:
    "Lists the models that import this one, directly or not, and tells which of them run an outdated version of it. Each is judged by its active version, or else its latest.",
  needs: OWNERS,
  route: { method: "GET", path: "/v1/models/{id}/importers", id: "model" },
  input: z.strictObject({ model: modelId, ...modelPages }),
  output: z.object({
    importers: z.array(
      z.object({
        model: z.string(),
        version: hash,
        number: z.int(),
        active: z.boolean(),
        pinned: z.object({ version: hash, number: z.int() }).describe("The version that it imports."),
        outdated,
      }),
    ),
    nextCursor,
  }),
  async read(input, call) {
    const { service, key } = call;
    await currentModel(input.model, call);
    const pinIn = (version: VersionSummary) => pinsOf(version).find(({ model }) => model === input.model);
    const all = service.models.visibleTo(key).filter(({ active, latest }) => pinIn(active ?? latest));
    const { page, nextCursor } = pageOf(all, input);
    const importers = page.map(async ({ id, active, latest }) => {
      const { hash: version, number } = active ?? latest;
      const found = pinIn(active ?? latest)!;
      const pinned = { version: found.version, number: found.number };
      return { model: id, version, number, active: !!active, pinned, outdated: await isOutdated(service, found) };
    });
    return { importers: await Promise.all(importers), nextCursor };
  },
});

const examples = new WeakMap<Version, Promise<Record<string, unknown>>>();

/** Finding an example takes many times as long as a deployment, so it waits until someone asks. It may find none. */
export function exampleOf(service: Service, version: Version): Promise<Record<string, unknown>> {
  if (!examples.has(version)) {
    const search = service.workers.run("(examples)", "example", version.bundle).catch((error) => {
      if (service.report(error).status === 503) examples.delete(version);
      return {};
    });
    examples.set(version, search);
  }
  return examples.get(version)!;
}

const element = z.object({ id: z.string(), name: z.string(), description: z.string().optional() });

export const describeModel = query({
  name: "describe-model",
  description: "Gives a version's decisions, the JSON Schemas of its inputs and outputs, and an example to try.",
  needs: CALLERS,
  route: { method: "GET", path: "/v1/models/{id}", id: "model" },
  input: z.strictObject(someVersion),
  output: versionInfo.extend({
    id: z.string(),
    active: z.boolean(),
    description: z.string().optional(),
    decisions: z.array(element),
    services: z.array(element),
    outputs: z.array(z.string()).describe("The decisions that answer where none is named."),
    inputSchema: anyObject("The JSON Schema of the inputs."),
    outputSchema: anyObject("The JSON Schema of the outputs, where no decision or service is named."),
    example: values("Inputs to try."),
    timeZone: z.string().describe("The zone that now() and today() follow, where a call names none."),
    asksAgents: z.boolean().describe("Whether it has agent decisions."),
    imports: z.array(
      pin.extend({ outdated, activeNumber: z.int().optional().describe("The imported model's active version.") }),
    ),
    retiredAt,
    diagnostics,
  }),
  async read(input, call) {
    const version = await anyVersion(input, call);
    const { summary, bundle } = version;
    const { outline: _, ...description } = version.description;
    const example = await exampleOf(call.service, version);
    const { models } = call.service;
    const state = await models.model(input.model, call.key);
    const imports = bundle.imports.map(async (each) => ({
      ...showPin(each),
      outdated: await isOutdated(call.service, each),
      activeNumber: models.models.get(each.model)?.active?.number,
    }));
    return {
      id: input.model,
      ...showVersion(summary),
      active: state.active?.number === summary.number,
      ...description,
      example,
      timeZone: call.service.options.timeZone ?? "UTC",
      imports: await Promise.all(imports),
      retiredAt: retiredAtOf(state),
    };
  },
});

export const listModelVersions = query({
  name: "list-versions",
  description: "Lists a model's versions, newest first.",
  needs: CALLERS,
  route: { method: "GET", path: "/v1/models/{id}/versions", id: "model" },
  input: z.strictObject({ model: modelId, limit, after: numberCursor }),
  output: z.object({
    active: hash.nullable(),
    activeNumber: z.int().nullable(),
    latest: hash,
    retiredAt,
    shadow: z
      .object({ number: z.int(), running: z.boolean() })
      .optional()
      .describe("The version that runs as the shadow, or that last did."),
    versions: z.array(versionInfo.extend({ status: z.enum(["draft", "active", "retired"]) })),
    nextCursor,
  }),
  async read({ model, limit, after }, call) {
    const state = await currentModel(model, call);
    const { active, latest } = state;
    const { reader } = call.service.database;
    const shadow = await readShadow(reader, model);
    const rows = await listVersions(reader, model, limit && limit + 1, after === undefined ? undefined : Number(after));
    const wasActive = await everActive(reader, model);
    const versions = rows.slice(0, limit).map((each) => ({
      ...showVersion(each),
      status: each.number === active?.number ? "active" : wasActive.has(each.number) ? "retired" : "draft",
    }));
    const nextCursor = rows.length > versions.length ? String(versions.at(-1)!.number) : undefined;
    return {
      active: active?.hash ?? null,
      activeNumber: active?.number ?? null,
      latest: latest.hash,
      retiredAt: retiredAtOf(state),
      shadow: shadow && { number: shadow.version, running: shadow.stopped === null },
      versions,
      nextCursor,
    };
  },
});

export const readModelVersion = query({
  name: "read-version",
  description: "Gives a version's source, and the sources of the imports that were pinned when it was deployed.",
  needs: OWNERS,
  route: { method: "GET", path: "/v1/models/{id}/versions/{version}", id: "model" },
  input: z.strictObject(someVersion),
  output: versionInfo.extend({
    source: z.string().describe("For a spreadsheet, the DMN XML that it was read as."),
    dialect: (z.string() as z.ZodType<DialectName>)
      .optional()
      .describe("Present where the deployment overrode the model's own markers."),
    imports: z.array(
      pin.extend({ source: z.string().optional().describe("Absent if the key is not for the imported model.") }),
    ),
  }),
  async read(input, call) {
    const { summary, bundle } = await anyVersion(input, call);
    const imports = bundle.imports.map((each) => (mayUse(call.key, each.model) ? each : showPin(each)));
    return { ...showVersion(summary), source: bundle.source, dialect: bundle.dialect, imports };
  },
});

export const mediaTypes = {
  dmn: "application/xml; charset=utf-8",
  vdj: "application/json; charset=utf-8",
  jdm: "application/json; charset=utf-8",
  "dmn.md": "text/markdown; charset=utf-8",
  // A file of `serve` is kept byte for byte, in whatever encoding it has.
  csv: "text/csv",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};

export const downloadSource = query({
  name: "download-source",
  description: "Gives a version's source as a file, in the format in which it was deployed.",
  needs: OWNERS,
  only: "rest",
  route: { method: "GET", path: "/v1/models/{id}/versions/{version}/source", id: "model" },
  input: z.strictObject(someVersion),
  output: z.string(),
  async read(input, call) {
    const { summary, bundle } = await anyVersion(input, call);
    return { ...summary, content: (await readSpreadsheetFile(call.service.database.reader, summary)) ?? bundle.source };
  },
  download: ({ model, format, content }) => ({
    type: mediaTypes[format],
    name: `${model}.${format === "jdm" ? "json" : format}`,
    content,
  }),
});
