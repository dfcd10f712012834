// The REST face: a route for each operation that declares one.
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { sourceText } from "../../formats/source.ts";
import { admit, fromQueryString } from "../admit.ts";
import { catalogue } from "../catalogue.ts";
import { start } from "../commit.ts";
import { asServiceError, ServiceError } from "../errors.ts";
import type { Operation, Route } from "../operation.ts";
import { pngOf } from "../operations/charts.ts";
import type { Service } from "../service.ts";
import { isObject } from "../shapes.ts";
import { type HttpOptions, originOf } from "./app.ts";
import { readJson, sendJson } from "./body.ts";
import { openApi } from "./openapi.ts";

function textOf({ body }: FastifyRequest): string {
  try {
    return sourceText((body as Buffer | undefined) ?? "");
  } catch (error) {
    throw asServiceError(error, "INVALID_MODEL");
  }
}

function inputOf(request: FastifyRequest, operation: Operation, route: Route, nesting: number): unknown {
  let fields: unknown;
  if (route.method === "POST") {
    // Passed over in silence, "?version=2" would get the answer of another version.
    const [stray] = request.url.includes("?") ? Object.keys(request.query as object) : [];
    if (stray !== undefined) {
      const message = `this route takes no query parameters; put ${JSON.stringify(stray)} in the JSON body`;
      throw new ServiceError("INVALID_PARAMETER", message, { parameter: stray });
    }
    fields = readJson(request, nesting) ?? {};
  } else fields = fromQueryString(operation.input, request.query);
  if (!isObject(fields)) return fields;
  const params = request.params as Record<string, string>;
  for (const name in params) fields[name === "id" ? route.id! : name] = params[name];
  if (route.text) fields[route.text] = textOf(request);
  return fields;
}

async function answer(
  service: Service,
  operation: Operation,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<void> {
  const { key, headers } = request;
  const input = admit(operation, key, inputOf(request, operation, operation.route!, service.limits.nesting));
  const image = operation.picture && /^image\/(?:png|svg\+xml)/.exec(headers.accept ?? "")?.[0];
  const outcome = await start(operation, input, { service, key, wantsPicture: image !== undefined });
  if ("job" in outcome && /\brespond-async\b/.test(String(headers.prefer))) {
    reply.code(202).header("location", `/v1/jobs/${outcome.job}`).header("preference-applied", "respond-async");
    return sendJson(reply, { job: outcome.job });
  }
  const result = "job" in outcome ? await service.jobs.result(outcome.job) : outcome.result;

  if (operation.download) {
    const { type, name, text } = operation.download(result);
    asFile(reply, `${type}; charset=utf-8`)
      .header("content-disposition", `attachment; filename*=UTF-8''${encodeURIComponent(name)}`)
      .send(text);
  } else if (image) {
    const chart = operation.picture!(result);
    if (chart?.status !== "ok") return sendJson(reply.code(422), result);
    asFile(reply, image).send(image === "image/png" ? Buffer.from(await pngOf(service, chart), "base64") : chart.svg);
  } else sendJson(operation.created?.(result) ? reply.code(201) : reply, result);
}

/** Whatever a user put into the file, no browser runs it as a page of this origin. */
function asFile(reply: FastifyReply, type: string): FastifyReply {
  return reply.headers({
    "content-type": type,
    "x-content-type-options": "nosniff",
    "content-security-policy": "sandbox",
  });
}

export function addRest(app: FastifyInstance, service: Service, options: HttpOptions): void {
  for (const operation of catalogue) {
    if (!operation.route) continue;
    app.route({
      method: operation.route.method,
      url: operation.route.path.replace(/\{(\w+)\}/g, ":$1"),
      bodyLimit: operation.large ? service.limits.largeBody : service.limits.body,
      config: { operation },
      handler(request, reply) {
        answer(service, operation, request, reply).catch((error) => reply.send(error));
      },
    });
  }
  app.get("/v1/openapi.json", (request, reply) => {
    sendJson(reply, openApi(originOf(request, options)));
  });
}
