// The eight methods of Verdict's Twirp service.
import { isRecord } from "../../../feel/host/json.ts";
import { setEntry } from "../../../feel/host/write.ts";
import { type Diagnostic, stringifyJson } from "../../../index.ts";
import type { DecisionOutline, Definition, Outline } from "../../definitions/outline.ts";
import { type ErrorCode, ServiceError } from "../../errors.ts";
import { checkVersion } from "../../operations/analysis.ts";
import { explainDecision, findDefinition, listDefinitions } from "../../operations/definitions.ts";
import { deployResources } from "../../operations/deploy-resources.ts";
import { evaluateDecision } from "../../operations/evaluate.ts";
import { getDecision } from "../../operations/log.ts";
import type { Operation } from "../../operations/operation.ts";
import type { EngineApi, EngineRoute } from "../engines/api.ts";
import type { Exchange } from "../engines/exchange.ts";
import { firstError, messageOf } from "../engines/failure.ts";
import { diagnosticOf, outputNameOf, sliceOf, tableReport, traceOf } from "./documents.ts";
import { type Message, method } from "./twirp.ts";

function required<Field extends string>(request: Record<Field, string>, argument: Field): string {
  if (request[argument] !== "") return request[argument];
  throw new ServiceError("INVALID_DATA", `${argument} is required`, { meta: { argument } });
}

async function find(request: Message<"AnalyzeRequest">, exchange: Exchange): Promise<Definition> {
  const wanted = { by: "id", name: required(request, "model_id"), ownVersion: request.version || undefined };
  return (await exchange.perform(findDefinition, wanted)).definition;
}

const diagnosticsOf = (outline: Outline, diagnostics: readonly Diagnostic[]): Message<"Diagnostic">[] =>
  diagnostics.map((each) => {
    const { severity, detail, ...rest } = diagnosticOf(outline, each);
    return { ...rest, severity: `SEVERITY_${severity.toUpperCase()}`, detail_json: stringifyJson(detail) };
  });

const idsOf = (elements: readonly { id: string }[]): string[] => elements.map(({ id }) => id);

const modelOf = ({
  outline,
  version: hash,
  diagnostics = [],
}: Definition & { diagnostics?: Diagnostic[] }): Message<"Model"> => ({
  id: outline.id,
  name: outline.name,
  version: outline.version ?? "",
  hash,
  decision_ids: idsOf(outline.decisions),
  service_ids: idsOf(outline.services),
  top_level_decision_ids: idsOf(outline.decisions.filter(({ isFinal }) => isFinal)).sort(),
  diagnostics: diagnosticsOf(outline, diagnostics),
});

const loadModel = method("LoadModelRequest", "LoadModelResponse", async (request, exchange) => {
  if (request.path && !request.source)
    throw new ServiceError("FORBIDDEN", "Ruling reads no file that a caller names; send the model itself as source");
  const source = required(request, "source");
  const resources = [{ name: /^\s*</.test(source) ? "source.dmn" : "source.vdj", source }];
  const { definitions } = await exchange.deploy({ resources, by: "id" });
  return { model: modelOf(definitions[0]) };
});

const listModels = method("ListModelsRequest", "ListModelsResponse", async (_, exchange) => ({
  models: (await exchange.definitions({})).map(modelOf),
}));

function outputsOf({ decisions }: Outline, outputs: Record<string, unknown>): object {
  const named: Record<string, unknown> = {};
  for (const name in outputs) {
    const decision = decisions.find((each) => each.name === name) ?? decisions.find(({ id }) => id === name);
    const key = decision ? outputNameOf(decision) : name;
    // Two decisions may have one name for their outputs, and neither answer is to be lost.
    setEntry(named, Object.hasOwn(named, key) ? name : key, outputs[name]);
  }
  return named;
}

async function evaluate(
  request: Message<"EvaluateRequest">,
  exchange: Exchange,
  { decision, service }: { decision?: string; service?: string },
): Promise<Message<"EvaluateResponse">> {
  const inputs = (request.inputs_json.trim() ? await exchange.parse(request.inputs_json, "inputs_json") : null) ?? {};
  if (!isRecord(inputs))
    throw new ServiceError("INVALID_DATA", "inputs_json must be a JSON object", { meta: { argument: "inputs_json" } });
  const definition = await find(request, exchange);
  const { outline } = definition;
  const selector = decision && (outline.decisions.find(({ id }) => id === decision)?.selector ?? decision);
  const start = performance.now();
  const answer = await exchange.evaluate(definition, {
    inputs,
    decision: selector,
    service,
    trace: request.include_trace,
  });
  const nanoseconds = Math.round(1e6 * (performance.now() - start));
  const { id, trace, diagnostics } = answer;
  const error = firstError(answer);
  if (error) {
    const meta = { trace_id: id, diagnostics: stringifyJson(diagnostics.map((each) => diagnosticOf(outline, each))) };
    throw new ServiceError("INVALID_DATA", messageOf(error), { meta, twirp: "failed_precondition" });
  }
  const outputs = outputsOf(outline, answer.outputs);
  const entry = decision ?? service ?? outline.id;
  return {
    outputs_json: stringifyJson(outputs),
    trace_id: id,
    trace_json: trace
      ? stringifyJson(traceOf(definition, { id, entry, outputs, trace, diagnostics, nanoseconds }))
      : "",
    diagnostics: diagnosticsOf(outline, diagnostics),
    duration_ns: String(nanoseconds),
  };
}

const getTrace = method("GetTraceRequest", "GetTraceResponse", async (request, exchange) => {
  const logged = await exchange.perform(getDecision, { decisionId: required(request, "trace_id") });
  const { id, model, number, decision, service, trace = [], diagnostics } = logged;
  const { definition } = await exchange.perform(findDefinition, { by: "path", name: model, model, number });
  const entry = String(decision ?? service ?? definition.outline.id);
  const outputs = outputsOf(definition.outline, logged.outputs);
  return { trace_json: stringifyJson(traceOf(definition, { id, entry, outputs, trace, diagnostics, nanoseconds: 0 })) };
});

const explained = ({ model, number }: Definition, decision: string, exchange: Exchange) =>
  exchange.perform(explainDecision, { model, version: number, decision });

const checked = ({ model, number }: Definition, exchange: Exchange) =>
  exchange.perform(checkVersion, { model, version: number });

const analyze = method("AnalyzeRequest", "AnalyzeResponse", async (request, exchange) => {
  const definition = await find(request, exchange);
  const { outline } = definition;
  const check = await checked(definition, exchange);
  const found = [...check.findings, ...check.notes];
  const Tables: object[] = [];
  for (const decision of outline.decisions.filter(({ table }) => table)) {
    const namesRules = found.some((each) => each.decision === decision.name && each.rules.length > 0);
    const logic = namesRules ? (await explained(definition, decision.selector, exchange)).decision.logic : undefined;
    Tables.push(tableReport(decision, check, logic?.kind === "decisionTable" ? logic.rules : undefined));
  }
  const diagnostics = [
    ...found.map(({ kind: code, severity, message, location, hint }) => ({ code, severity, message, location, hint })),
    ...check.unproved.map(
      ({ message, location }): Diagnostic => ({ code: "not-proved", severity: "note", message, location }),
    ),
  ];
  const Diagnostics = diagnostics.map((each) => diagnosticOf(outline, each));
  return {
    report_json: stringifyJson({ ModelID: outline.id, Tables, Diagnostics }),
    diagnostics: diagnosticsOf(outline, diagnostics),
  };
});

function indexOf({ id: model, version = "", decisions, services }: Outline): Message<"ExplainResponse"> {
  const elements = [
    ...decisions.map(({ id, name, question, isFinal }) => ({
      id,
      name,
      kind: "decision",
      question,
      top_level: isFinal || undefined,
    })),
    ...services.map(({ id, name }) => ({ id, name, kind: "decisionService" })),
  ];
  const line = ({ id, name, question, isFinal }: DecisionOutline) =>
    `  ${id}${isFinal ? " (top level)" : ""}: ${question ?? name}`;
  const lines = [
    `${model} ${version}`.trim(),
    "\nDecisions",
    ...decisions.map(line),
    ...(services.length > 0 ? ["\nDecision services"] : []),
    ...services.map(({ id, outputs }) => `  ${id}: gives ${outputs.join(", ")}`),
  ];
  return { slice_json: stringifyJson({ model, version, elements }), text: `${lines.join("\n")}\n` };
}

const explain = method("ExplainRequest", "ExplainResponse", async (request, exchange) => {
  const definition = await find(request, exchange);
  const { outline } = definition;
  if (!request.decision_id) return indexOf(outline);
  const selector = outline.decisions.find(({ id }) => id === request.decision_id)?.selector ?? request.decision_id;
  const explanation = await explained(definition, selector, exchange);
  const { id, logic } = explanation.decision;
  const own = outline.decisions.find((each) => each.id === id);
  const report =
    own && logic?.kind === "decisionTable"
      ? tableReport(own, await checked(definition, exchange), logic.rules)
      : undefined;
  return { slice_json: stringifyJson(sliceOf(outline, explanation, report)), text: explanation.text };
});

const methods: Record<string, [Operation, EngineRoute["answer"]]> = {
  LoadModel: [deployResources, loadModel],
  ListModels: [listDefinitions, listModels],
  Evaluate: [
    evaluateDecision,
    method("EvaluateRequest", "EvaluateResponse", (request, exchange) => evaluate(request, exchange, {})),
  ],
  EvaluateDecision: [
    evaluateDecision,
    method("EvaluateDecisionRequest", "EvaluateResponse", (request, exchange) =>
      evaluate(request, exchange, { decision: required(request, "decision_id") }),
    ),
  ],
  EvaluateService: [
    evaluateDecision,
    method("EvaluateServiceRequest", "EvaluateResponse", (request, exchange) =>
      evaluate(request, exchange, { service: required(request, "service_id") }),
    ),
  ],
  GetTrace: [getDecision, getTrace],
  Analyze: [checkVersion, analyze],
  Explain: [explainDecision, explain],
};

/** Twirp's codes, with the status that its specification gives each. */
const statuses = {
  malformed: 400,
  invalid_argument: 400,
  unauthenticated: 401,
  permission_denied: 403,
  bad_route: 404,
  not_found: 404,
  deadline_exceeded: 408,
  failed_precondition: 412,
  resource_exhausted: 429,
  internal: 500,
  unavailable: 503,
};

type TwirpCode = keyof typeof statuses;

const byCode: Partial<Record<ErrorCode, TwirpCode>> = {
  INVALID_REQUEST: "malformed",
  INVALID_JSON: "malformed",
  NOT_FOUND: "bad_route",
  METHOD_NOT_ALLOWED: "bad_route",
  DECISION_NOT_FOUND: "not_found",
};

const byStatus: Record<number, TwirpCode | undefined> = {
  ...Object.fromEntries(Object.entries(statuses).map(([code, status]) => [status, code])),
  409: "failed_precondition",
  422: "failed_precondition",
};

export const verdict: EngineApi = {
  prefix: "/twirp",
  routes: Object.entries(methods).map(([name, [operation, answer]]) => ({
    method: "POST",
    path: `/verdict.v1.Engine/${name}`,
    operation,
    answer,
  })),
  refusal({ code: own, status, message: msg, details = {} }, { routeOptions }) {
    const usual = (details.twirp as TwirpCode | undefined) ?? byCode[own] ?? byStatus[status] ?? "invalid_argument";
    // Verdict counts an unknown model or decision as a failure of the evaluation.
    const code =
      usual === "not_found" && routeOptions.config.operation === evaluateDecision ? "failed_precondition" : usual;
    const meta = details.meta ?? (own === "INVALID_MODEL" ? { argument: "source" } : undefined);
    return { status: statuses[code], body: { code, msg, meta } };
  },
};
