// The REST API of Camunda 7, which Operaton and CIB seven share, as far as it concerns decisions.
import type { Definition } from "../../definitions/outline.ts";
import { type ErrorCode, ServiceError } from "../../errors.ts";
import { JsonText } from "../../jobs/json-text.ts";
import { exportDmn, findDefinition, listDefinitions } from "../../operations/definitions.ts";
import { deployResources } from "../../operations/deploy-resources.ts";
import { evaluateDecision } from "../../operations/evaluate.ts";
import type { EngineApi, EngineRoute } from "../engines/api.ts";
import type { Exchange } from "../engines/exchange.ts";
import { camundaFailure, messageOf } from "../engines/failure.ts";
import {
  decisionRecord,
  decisionRecords,
  deploymentRecord,
  deploymentRecords,
  hasRequirements,
  idOf,
  pageOf,
  parseId,
  queryOf,
  requirementsRecord,
} from "./listing.ts";
import { inputsOf, rowsOf } from "./variables.ts";

/** The release whose API this is. The Modeler asks for it before it deploys. */
const VERSION = "7.24.0";

async function find(exchange: Exchange) {
  const { id, key, tenant } = exchange.params;
  const wanted = id === undefined ? { by: "decision", name: key, tenant } : { by: "decision", ...parseId(id) };
  const { definition, decision } = await exchange.perform(findDefinition, wanted);
  return { definition, decision: definition.outline.decisions[decision!] };
}

async function evaluate(exchange: Exchange): Promise<void> {
  const inputs = await inputsOf((await exchange.object()).variables, exchange);
  const { definition, decision } = await find(exchange);
  const answer = await exchange.evaluate(definition, { inputs, decision: decision.selector, trace: true });
  const failure = camundaFailure(answer, decision.id);
  if (failure) {
    const message = `Cannot evaluate decision ${idOf(definition, decision.id)}: ${messageOf(failure)}`;
    return exchange.json({ type: "RestException", message, code: null }, 500);
  }
  exchange.json(new JsonText(rowsOf(decision, Object.values(answer.outputs)[0], answer.trace!.at(-1))));
}

async function describe(exchange: Exchange): Promise<void> {
  const { definition, decision } = await find(exchange);
  exchange.json(decisionRecord(definition, decision));
}

async function xml(exchange: Exchange): Promise<void> {
  const { definition, decision } = await find(exchange);
  const { xml: dmnXml } = await exchange.perform(exportDmn, { model: definition.model, version: definition.number });
  exchange.json({ id: idOf(definition, decision.id), dmnXml });
}

const byId = (records: { id: string }[]) =>
  records.length > 0 ? Object.fromEntries(records.map((each) => [each.id, each])) : null;

const LABELS = ["deployment-name", "deployment-source", "tenant-id"];
const FILTERS = ["enable-duplicate-filtering", "deploy-changed-only"];
const ACTIVATION_TIME = "deployment-activation-time";

async function deploy(exchange: Exchange): Promise<void> {
  const { fields, resources } = await exchange.deployment([...LABELS, ...FILTERS, ACTIVATION_TIME]);
  if (fields.get(ACTIVATION_TIME)) {
    const message = `Ruling does not take ${ACTIVATION_TIME}; activate a version at a time through its own API`;
    throw new ServiceError("INVALID_DATA", message);
  }
  const [name, source, tenant] = LABELS.map((field) => fields.get(field) || undefined);
  const request = { resources, dialect: "camunda7", name, source, tenant };
  const { changed, definitions, id } = await exchange.deploy(request);
  const isFiltered = FILTERS.some((field) => /^true$/i.test(fields.get(field) ?? ""));
  const shown: Definition[] = changed || !isFiltered ? definitions : [];
  // A deployment that stored nothing stands for the earlier one, as a duplicate does in Camunda.
  const record = deploymentRecord(definitions.find(({ deployment }) => deployment.id === id) ?? definitions[0]);
  const href = `${exchange.origin}/engine-rest/deployment/${encodeURIComponent(record.id)}`;
  exchange.json({
    ...record,
    links: [{ method: "GET", href, rel: "self" }],
    deployedProcessDefinitions: null,
    deployedCaseDefinitions: null,
    deployedDecisionDefinitions: byId(
      shown.flatMap((definition) => definition.outline.decisions.map((each) => decisionRecord(definition, each))),
    ),
    deployedDecisionRequirementsDefinitions: byId(shown.filter(hasRequirements).map(requirementsRecord)),
  });
}

/** A route that lists, and the one that counts. */
function listing(
  path: string,
  records: typeof decisionRecords | typeof deploymentRecords,
  show = (record: Record<string, unknown>): object => record,
): EngineRoute[] {
  async function list(exchange: Exchange): Promise<void> {
    const query = queryOf(exchange);
    // The Modeler tests its connection by asking for none.
    const all: Record<string, unknown>[] = query.maxResults === "0" ? [] : await records(exchange, query);
    exchange.json(pageOf(all, query).map(show));
  }
  const count = async (exchange: Exchange) =>
    exchange.json({ count: (await records(exchange, queryOf(exchange))).length });
  return [
    { method: "GET", path, operation: listDefinitions, answer: list },
    { method: "GET", path: `${path}/count`, operation: listDefinitions, answer: count },
  ];
}

async function describeDeployment(exchange: Exchange): Promise<void> {
  const { id } = exchange.params;
  const [record] = await deploymentRecords(exchange, { id });
  if (!record)
    throw new ServiceError("DEFINITION_NOT_FOUND", `there is no deployment with the id ${JSON.stringify(id)}`);
  exchange.json(record);
}

const ofEngine: EngineRoute[] = [
  ...[":id", "key/:key", "key/:key/tenant-id/:tenant"].flatMap((which): EngineRoute[] => [
    { method: "POST", path: `/decision-definition/${which}/evaluate`, operation: evaluateDecision, answer: evaluate },
    { method: "GET", path: `/decision-definition/${which}`, operation: findDefinition, answer: describe },
    { method: "GET", path: `/decision-definition/${which}/xml`, operation: exportDmn, answer: xml },
  ]),
  ...listing("/decision-definition", decisionRecords, ({ deploymentTime: _, ...record }) => record),
  ...listing("/deployment", deploymentRecords),
  { method: "GET", path: "/deployment/:id", operation: listDefinitions, answer: describeDeployment },
  { method: "POST", path: "/deployment/create", operation: deployResources, answer: deploy },
  {
    method: "GET",
    path: "/version",
    operation: listDefinitions,
    answer: (exchange) => exchange.json({ version: VERSION }),
  },
];

const exceptions: Partial<Record<ErrorCode, string>> = {
  NOT_FOUND: "NotFoundException",
  METHOD_NOT_ALLOWED: "NotAllowedException",
  FORBIDDEN: "AuthorizationException",
  INVALID_MODEL: "ParseException",
  DEFINITION_NOT_FOUND: "RestException",
};

export const camunda7: EngineApi = {
  prefix: "/engine-rest",
  routes: [
    ...ofEngine,
    ...ofEngine.map((route) => ({ ...route, path: `/engine/default${route.path}` })),
    {
      method: "GET",
      path: "/engine",
      operation: listDefinitions,
      answer: (exchange) => exchange.json([{ name: "default" }]),
    },
  ],
  refusal({ code, status, message }) {
    const type = exceptions[code] ?? (status < 500 ? "InvalidRequestException" : "RestException");
    return { status, body: { type, message, code: null } };
  },
};
