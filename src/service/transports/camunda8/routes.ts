// The REST API of Camunda 8's orchestration cluster, as far as it concerns decisions.
import * as z from "zod";
import { type Definition, serialOf } from "../../definitions/outline.ts";
import { type ErrorCode, ServiceError } from "../../errors.ts";
import { validate } from "../../operations/admit.ts";
import { exportDmn, findDefinition, listDefinitions } from "../../operations/definitions.ts";
import { deployResources } from "../../operations/deploy-resources.ts";
import { evaluateDecision } from "../../operations/evaluate.ts";
import { anyObject, label } from "../../schemas.ts";
import type { EngineApi } from "../engines/api.ts";
import type { Exchange } from "../engines/exchange.ts";
import { sortedBy } from "../engines/sorting.ts";
import { DEFAULT_TENANT, evaluationOf, longOf } from "./evaluation.ts";

/** The release whose API this is. Clients ask for it to test their connection. */
const VERSION = "8.8.0";

const instruction = z.strictObject({
  decisionDefinitionId: label(1000).nullish(),
  decisionDefinitionKey: z.coerce
    .string()
    .regex(/^-?\d+$/, "expected the digits of a key")
    .nullish(),
  variables: anyObject("The inputs.").nullish(),
  tenantId: z.string().nullish(),
});

const tenantOf = (id: string | null | undefined): string | undefined => (id && id !== DEFAULT_TENANT ? id : undefined);

async function evaluate(exchange: Exchange): Promise<void> {
  const body = validate(instruction, await exchange.object(), "INVALID_DATA");
  const { decisionDefinitionId: id, decisionDefinitionKey: key } = body;
  if (!id === !key)
    throw new ServiceError("INVALID_DATA", "give exactly one of decisionDefinitionId and decisionDefinitionKey");
  const wanted = { by: id ? "decision" : "serial", name: id ?? key, tenant: tenantOf(body.tenantId) };
  const { definition, decision } = await exchange.perform(findDefinition, wanted);
  // A numeric key says which version is meant, but Camunda looks for it only among those of the caller's tenant.
  if (definition.tenant !== null && definition.tenant !== wanted.tenant) {
    const message = `there is no decision with the key ${key} for the tenant ${JSON.stringify(wanted.tenant ?? DEFAULT_TENANT)}`;
    throw new ServiceError("DEFINITION_NOT_FOUND", `${message}; it was deployed for another tenant`);
  }
  const { selector } = definition.outline.decisions[decision!];
  const answer = await exchange.evaluate(definition, { inputs: body.variables ?? {}, decision: selector, trace: true });
  exchange.json(evaluationOf(definition, decision!, answer));
}

function decisionRecord(definition: Definition, at: number) {
  const { number, tenant, outline } = definition;
  return {
    decisionDefinitionId: outline.decisions[at].id,
    decisionDefinitionKey: serialOf(definition, at),
    name: outline.decisions[at].name,
    version: number,
    decisionRequirementsId: outline.id,
    decisionRequirementsKey: serialOf(definition),
    tenantId: tenant ?? DEFAULT_TENANT,
  };
}

const fullRecord = (definition: Definition, at: number) => ({
  ...decisionRecord(definition, at),
  decisionRequirementsName: definition.outline.name,
  decisionRequirementsVersion: definition.number,
});

async function deploy(exchange: Exchange): Promise<void> {
  const { fields, resources } = await exchange.deployment(["tenantId"]);
  const tenant = tenantOf(fields.get("tenantId"));
  const tenantId = tenant ?? DEFAULT_TENANT;
  const { id, definitions } = await exchange.deploy({ resources, dialect: "camunda", tenant });
  const none = {
    processDefinition: null,
    decisionDefinition: null,
    decisionRequirements: null,
    form: null,
    resource: null,
  };
  const decisions = definitions.flatMap((definition) =>
    definition.outline.decisions.map((_, at) => ({ ...none, decisionDefinition: decisionRecord(definition, at) })),
  );
  const files = definitions.map((definition, at) => ({
    ...none,
    decisionRequirements: {
      decisionRequirementsId: definition.outline.id,
      decisionRequirementsKey: serialOf(definition),
      decisionRequirementsName: definition.outline.name,
      version: definition.number,
      resourceName: resources[at].name,
      tenantId,
    },
  }));
  exchange.json({ deploymentKey: longOf(id), tenantId, deployments: [...decisions, ...files] });
}

const findByKey = (exchange: Exchange) => exchange.perform(findDefinition, { by: "serial", name: exchange.params.key });

async function describe(exchange: Exchange): Promise<void> {
  const { definition, decision } = await findByKey(exchange);
  exchange.json(fullRecord(definition, decision!));
}

async function xml(exchange: Exchange): Promise<void> {
  const { model, number } = (await findByKey(exchange)).definition;
  exchange.xml((await exchange.perform(exportDmn, { model, version: number })).xml, "text/xml");
}

const field = z.enum([
  "decisionDefinitionId",
  "decisionDefinitionKey",
  "name",
  "version",
  "decisionRequirementsId",
  "decisionRequirementsKey",
  "decisionRequirementsName",
  "decisionRequirementsVersion",
  "tenantId",
]);

const searchQuery = z.strictObject({
  filter: z
    .partialRecord(
      z.enum([...field.options, "isLatestVersion"]),
      z.union([z.string(), z.int(), z.boolean()]).nullable(),
    )
    .nullish(),
  sort: z
    .array(
      z.object({
        field,
        order: z
          .string()
          .toUpperCase()
          .pipe(z.enum(["ASC", "DESC"]))
          .nullish(),
      }),
    )
    .nullish(),
  page: z
    .strictObject({
      from: z.int().min(0).nullish(),
      limit: z.int().min(0).max(10_000).nullish(),
      after: z.base64().nullish(),
      before: z.base64().nullish(),
    })
    .nullish(),
});

async function search(exchange: Exchange): Promise<void> {
  const { filter, sort, page } = validate(searchQuery, await exchange.object(), "INVALID_DATA");
  const { isLatestVersion: isLatest, ...equal } = filter ?? {};
  const definitions = await exchange.definitions({
    decision: String(equal.decisionDefinitionId ?? "") || undefined,
    history: !isLatest,
  });
  const records = definitions
    .flatMap((definition) =>
      definition.outline.decisions.flatMap(({ id }, at) =>
        isLatest && definition.superseded.includes(id) ? [] : fullRecord(definition, at),
      ),
    )
    .filter((record) => field.options.every((name) => String(equal[name] ?? record[name]) === String(record[name])));
  // A cursor is the position of its item.
  const [after, before] = [page?.after, page?.before].map((cursor) => (cursor ? Number(atob(cursor)) : undefined));
  if (![after ?? 0, before ?? 0].every((at) => Number.isInteger(at) && at >= 0))
    throw new ServiceError("INVALID_DATA", "the cursor is not from an earlier page");
  const limit = page?.limit ?? 100;
  const from =
    after === undefined ? (before === undefined ? (page?.from ?? 0) : Math.max(0, before - limit)) : after + 1;
  const criteria = (sort ?? []).map(({ field: name, order }): [string, boolean] => [name, order === "DESC"]);
  const items = sortedBy(records, criteria).slice(from, before ?? from + limit);
  const [startCursor, endCursor] = [from, from + items.length - 1].map((at) =>
    items.length > 0 ? btoa(String(at)) : null,
  );
  exchange.json({ items, page: { totalItems: records.length, hasMoreTotalItems: false, startCursor, endCursor } });
}

function topology(exchange: Exchange): void {
  const { hostname: host, port, protocol } = new URL(exchange.origin);
  const partitions = [{ partitionId: 1, role: "leader", health: "healthy" }];
  const broker = {
    nodeId: 0,
    host,
    port: Number(port) || (protocol === "https:" ? 443 : 80),
    partitions,
    version: VERSION,
  };
  const sizes = { clusterSize: 1, partitionsCount: 1, replicationFactor: 1 };
  exchange.json({ brokers: [broker], ...sizes, gatewayVersion: VERSION, lastCompletedChangeId: "-1" });
}

const titles: Record<number, string | undefined> = {
  401: "Unauthorized",
  403: "FORBIDDEN",
  404: "NOT_FOUND",
  409: "INVALID_STATE",
  429: "RESOURCE_EXHAUSTED",
  500: "INTERNAL_ERROR",
  503: "UNAVAILABLE",
};

/** Camunda's clients slow down and try again on these. */
const BACKPRESSURE: readonly ErrorCode[] = ["RATE_LIMITED", "BUSY"];

export const camunda8: EngineApi = {
  prefix: "/v2",
  routes: [
    { method: "POST", path: "/decision-definitions/evaluation", operation: evaluateDecision, answer: evaluate },
    { method: "POST", path: "/decision-definitions/search", operation: listDefinitions, answer: search },
    { method: "GET", path: "/decision-definitions/:key", operation: findDefinition, answer: describe },
    { method: "GET", path: "/decision-definitions/:key/xml", operation: exportDmn, answer: xml },
    { method: "POST", path: "/deployments", operation: deployResources, answer: deploy },
    { method: "GET", path: "/topology", operation: listDefinitions, answer: topology },
  ],
  refusal({ code, status, message: detail }, { url }) {
    const title = titles[BACKPRESSURE.includes(code) ? 429 : status] ?? "INVALID_ARGUMENT";
    const body = { type: "about:blank", title, status, detail, instance: url.split("?")[0] };
    return { status, body, type: "application/problem+json" };
  },
};
