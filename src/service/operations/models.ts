// Operations that read models and their versions.

import * as z from "zod";
import type { DialectName } from "../../index.ts";
import {
  everActive,
  listVersions,
  type ModelState,
  readSpreadsheetFile,
  type VersionSummary,
} from "../../store/models.ts";
import { mayUse } from "../access/keyring.ts";
import { CALLERS, OWNERS } from "../access/permissions.ts";
import type { Pin } from "../models/bundle.ts";
import type { Version, VersionName } from "../models/registry.ts";
import { anyObject, author, diagnostics, hash, isoTime, modelId, time, values, versionName } from "../schemas.ts";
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

const showModel = ({ id, active, latest }: ModelState) => ({
  id,
  name: (active ?? latest).name,
  active: active ? showVersion(active) : null,
  latest: showVersion(latest),
});

export const listModels = query({
  name: "list-models",
  description: "Lists the models that this key may use, each with its active and its latest version.",
  needs: CALLERS,
  route: { method: "GET", path: "/v1/models" },
  input: z.strictObject({}),
  output: z.object({
    models: z.array(
      z.object({ id: z.string(), name: z.string(), active: versionInfo.nullable(), latest: versionInfo }),
    ),
  }),
  async read(_, { service, key }) {
    await service.models.refresh();
    return { models: service.models.visibleTo(key).map(showModel) };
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
    imports: z.array(pin),
    diagnostics,
  }),
  async read(input, call) {
    const version = await anyVersion(input, call);
    const { summary, description, bundle } = version;
    const example = await exampleOf(call.service, version);
    const { active } = await call.service.models.model(input.model, call.key);
    return {
      id: input.model,
      ...showVersion(summary),
      active: active?.number === summary.number,
      ...description,
      example,
      timeZone: call.service.options.timeZone ?? "UTC",
      imports: bundle.imports.map(showPin),
    };
  },
});

export const listModelVersions = query({
  name: "list-versions",
  description: "Lists a model's versions, newest first.",
  needs: CALLERS,
  route: { method: "GET", path: "/v1/models/{id}/versions", id: "model" },
  input: z.strictObject({ model: modelId }),
  output: z.object({
    active: hash.nullable(),
    latest: hash,
    versions: z.array(versionInfo.extend({ status: z.enum(["draft", "active", "retired"]) })),
  }),
  async read({ model }, { service, key }) {
    await service.models.refresh();
    const { active, latest } = await service.models.model(model, key);
    const { reader } = service.database;
    const wasActive = await everActive(reader, model);
    const versions = (await listVersions(reader, model)).map((each) => ({
      ...showVersion(each),
      status: each.number === active?.number ? "active" : wasActive.has(each.number) ? "retired" : "draft",
    }));
    return { active: active?.hash ?? null, latest: latest.hash, versions };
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
