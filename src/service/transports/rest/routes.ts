// The REST transport: a route for each operation that declares one.

import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import Negotiator from "negotiator";
import { isRecord } from "../../../feel/host/json.ts";
import { ServiceError } from "../../errors.ts";
import { admit, fromQueryString, propertiesOf, refuseField } from "../../operations/admit.ts";
import { catalogue } from "../../operations/catalogue.ts";
import { pngOf } from "../../operations/charts.ts";
import { resultOf, start } from "../../operations/commit.ts";
import { bodyLimitOf, isCommand, type Operation } from "../../operations/operation.ts";
import type { Service } from "../../service.ts";
import type { HttpOptions } from "../http/app.ts";
import { bytesOf, sendFile, sendJson } from "../http/body.ts";
import { callOf } from "../http/call.ts";
import { basePathOf, originOf } from "../http/headers.ts";
import { readJson } from "../read-json.ts";
import { IdempotentCalls } from "./idempotency.ts";
import { openApi } from "./openapi.ts";
import { typedModels } from "./typed-models.ts";
import { uploadedFields } from "./upload.ts";

/** If it were ignored, "?version=2" would get the answer of another version. */
function refuseQuery({ url, query }: FastifyRequest): void {
  const [name] = url.includes("?") ? Object.keys(query as object) : [];
  if (name === undefined) return;
  const message = `this route takes no query parameters; put ${JSON.stringify(name)} in the JSON body`;
  throw new ServiceError("INVALID_PARAMETER", message, { parameter: name });
}

/** If it were ignored, the note on a retirement would be lost. Where the path holds every field, nothing can be. */
function refuseBody({ input }: Operation, request: FastifyRequest, reply: FastifyReply): void {
  const hasQuery = Object.keys(propertiesOf(input)).length > Object.keys(request.params as object).length;
  if (hasQuery && !/^(?:\{\s*\}|null)?$/.test(bytesOf(request, reply).toString().trim()))
    throw new ServiceError("INVALID_REQUEST", "this route takes no body; put its fields in the query string");
}

/** Adds the path's fields. They may stand in the body or the query as well, but not with another value. */
function withPath(fields: unknown, request: FastifyRequest, operation: Operation): unknown {
  if (!isRecord(fields)) return fields;
  const params = request.params as Record<string, string>;
  for (const param in params) {
    const name = param === "id" ? operation.route!.id! : param;
    const given = fields[name] ?? params[param];
    if ((typeof given === "number" ? String(given) : given) !== params[param])
      refuseField(operation, name, `differs from the path's ${JSON.stringify(params[param])}; leave it out`);
    fields[name] = params[param];
  }
  return fields;
}

async function answer(
  service: Service,
  operation: Operation,
  request: FastifyRequest,
  reply: FastifyReply,
  options: HttpOptions,
  idempotent: IdempotentCalls,
): Promise<void> {
  const { key, headers } = request;
  const route = operation.route!;
  let fields: unknown;
  if (route.method === "POST") {
    refuseQuery(request);
    const bytes = bytesOf(request, reply);
    fields = bytes.length > 0 ? await readJson(bytes, service.limits) : {};
  } else {
    if (route.method === "DELETE") refuseBody(operation, request, reply);
    const text = route.text && (await uploadedFields(request, reply, service.limits));
    fields = { ...fromQueryString(operation.input, request.query), ...text };
  }
  const input = admit(operation, key, withPath(fields, request, operation));
  const form =
    operation.picture && new Negotiator(request).mediaType(["application/json", "image/png", "image/svg+xml"]);
  const image = form === "application/json" ? undefined : form;
  const call = callOf(service, request, reply);
  call.wantsPicture = image !== undefined;
  const retryKey = headers["idempotency-key"] as string | undefined;
  const isKeyed = retryKey !== undefined && isCommand(operation);
  const outcome = await (isKeyed ? idempotent.start(retryKey, operation, input, call) : start(operation, input, call));
  if ("isReplay" in outcome) reply.header("idempotent-replayed", "true");
  if ("job" in outcome && /\brespond-async\b/i.test(String(headers.prefer))) {
    const location = `${basePathOf(options)}/v1/jobs/${outcome.job}`;
    reply.code(202).headers({ location, "preference-applied": "respond-async" });
    return sendJson(reply, { job: outcome.job });
  }
  // A job with an idempotency key goes on without its caller, whose retry will want the result.
  const result = await resultOf(outcome, operation, isKeyed ? { service, key } : call);

  if (operation.download) {
    const { type, name, content } = operation.download(result);
    reply.header("content-disposition", `attachment; filename*=UTF-8''${encodeURIComponent(name)}`);
    sendFile(reply, type, content);
  } else if (image) {
    const chart = operation.picture!(result);
    if (chart?.status !== "ok") return sendJson(reply.code(422), result);
    const picture = image === "image/png" ? Buffer.from(await pngOf(call, chart), "base64") : chart.svg!;
    sendFile(reply, image, picture);
  } else sendJson(operation.created?.(result) ? reply.code(201) : reply, result);
}

export function addRest(app: FastifyInstance, service: Service, options: HttpOptions): void {
  const idempotent = new IdempotentCalls(service.database.reader);
  for (const operation of catalogue) {
    if (!operation.route) continue;
    app.route({
      method: operation.route.method,
      url: operation.route.path.replace(/\{(\w+)\}/g, ":$1"),
      bodyLimit: bodyLimitOf(operation, service.limits),
      config: { operation },
      handler(request, reply) {
        answer(service, operation, request, reply, options, idempotent).catch((error) => reply.send(error));
      },
    });
  }
  app.get("/v1/openapi.json", async (request, reply) => {
    sendJson(reply, openApi(originOf(request, options), await typedModels(service, request.key)));
    return reply;
  });
}
