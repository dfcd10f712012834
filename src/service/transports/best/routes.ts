// The BEST transport: the manifest at the root, and commands, queries, events and workflows under /best.
import { hash } from "node:crypto";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { type ErrorCode, ServiceError } from "../../errors.ts";
import { eventTypes } from "../../events.ts";
import { admit, fromQueryString, requirePermission } from "../../operations/admit.ts";
import { perform } from "../../operations/commit.ts";
import { jsonSchemaOf } from "../../schemas.ts";
import type { Service } from "../../service.ts";
import type { HttpOptions } from "../http/app.ts";
import { bytesOf, JSON_TYPE, sendJson } from "../http/body.ts";
import { callOf } from "../http/call.ts";
import { failureOf, sendError } from "../http/errors.ts";
import { originOf } from "../http/headers.ts";
import { Inbox } from "./commands.ts";
import {
  commands,
  DIALECT,
  entriesOf,
  kebabCase,
  manifestFor,
  queries,
  recipeDocument,
  SCHEMA_VERSION,
  schemaDocument,
} from "./documents.ts";
import { eventPage } from "./events.ts";
import { recipesFor } from "./recipes.ts";
import { Streams } from "./streams.ts";

const SCHEMA_TYPE = "application/schema+json";
const COMMAND_TYPE = /^application\/(?:cloudevents\+)?json\s*(?:;|$)/i;

/** In BEST, 404 and 409 speak of the protocol's own things. A call that the present state refuses is a 400. */
const OF_PROTOCOL: ErrorCode[] = ["NOT_FOUND", "SCHEMA_NOT_FOUND", "WORKFLOW_NOT_FOUND", "COMMAND_ID_CONFLICT"];
const statusOf = ({ code, status }: ServiceError): number =>
  [404, 409, 410, 422].includes(status) && !OF_PROTOCOL.includes(code) ? 400 : status;

function named<Entry extends { name: string }>(entries: readonly Entry[], { params }: FastifyRequest): Entry {
  const { schema, version = SCHEMA_VERSION } = params as { schema: string; version?: string };
  const entry = entries.find(({ name }) => name === schema);
  if (entry && version === SCHEMA_VERSION) return entry;
  const message = entry
    ? `${schema} has only version ${SCHEMA_VERSION}`
    : `nothing here is named ${JSON.stringify(schema)}`;
  throw new ServiceError("SCHEMA_NOT_FOUND", message);
}

function sendManifest(request: FastifyRequest, reply: FastifyReply, options: HttpOptions): void {
  const body = JSON.stringify(manifestFor(originOf(request, options)));
  const etag = `"${hash("sha256", body, "base64url")}"`;
  reply.headers({ etag, "cache-control": "public, max-age=300" });
  if (options.behindProxy && !options.publicUrl) reply.header("vary", "X-Forwarded-Host, X-Forwarded-Proto");
  const known = request.headers["if-none-match"];
  if (known === "*" || known?.includes(etag)) reply.code(304).send();
  else reply.header("content-type", JSON_TYPE).send(body);
}

export function addBest(root: FastifyInstance, service: Service, options: HttpOptions): void {
  const inbox = new Inbox(service);
  const streams = new Streams(service);
  const events = Object.entries(eventTypes).map(([type, schema]) => ({ name: kebabCase(type), type, schema }));
  const endpoint = (request: FastifyRequest): string => `${originOf(request, options)}/best`;

  root.get("/.well-known/best", { config: { public: true } }, (request, reply) =>
    sendManifest(request, reply, options),
  );
  root.addHook("preClose", async () => streams.close());

  async function routes(app: FastifyInstance): Promise<void> {
    function get(path: string, read: (request: FastifyRequest, reply: FastifyReply) => unknown, type?: string): void {
      app.get(path, async (request, reply) => {
        sendJson(reply, await read(request, reply), type);
        return reply;
      });
    }

    app.setErrorHandler((cause, request, reply) => {
      const error = failureOf(cause, request, service);
      sendError(reply, error, statusOf(error));
    });

    for (const [kind, operations] of [
      ["commands", commands],
      ["queries", queries],
    ] as const) {
      get(`/${kind}`, (request) => ({ [kind]: entriesOf(operations, request.key, endpoint(request)) }));
      get(
        `/${kind}/:schema/:version`,
        (request) => schemaDocument(named(operations, request), request.key),
        SCHEMA_TYPE,
      );
    }

    app.post(
      "/commands",
      {
        bodyLimit: service.limits.largeBody,
        onRequest({ headers }, _reply, done) {
          if (COMMAND_TYPE.test(headers["content-type"] ?? "")) return done();
          done(new ServiceError("UNSUPPORTED_MEDIA_TYPE", "send application/cloudevents+json or application/json"));
        },
      },
      (request, reply) => {
        inbox.accept(callOf(service, request, reply), bytesOf(request, reply)).then(
          (accepted) => sendJson(reply.code(service.database.durable ? 201 : 202), accepted),
          (error) => reply.send(error),
        );
      },
    );

    get("/queries/:schema", (request, reply) => {
      const { key, query } = request;
      const operation = named(queries, request);
      requirePermission(operation, key);
      return perform(
        operation,
        admit(operation, key, fromQueryString(operation.input, query)),
        callOf(service, request, reply),
      );
    });

    get("/events", (request) => eventPage(service, request.key, request.query, endpoint(request)));
    app.get("/events/stream", { exposeHeadRoute: false }, (request, reply) =>
      streams.open(request, reply, endpoint(request)),
    );
    get(
      "/events/:schema/:version",
      (request) => {
        const { type, schema } = named(events, request);
        return { $schema: DIALECT, title: type, ...jsonSchemaOf(schema) };
      },
      SCHEMA_TYPE,
    );

    get("/workflows", ({ key }) => ({
      workflows: recipesFor(key).map(({ id, name, description }) => ({ id, name, description })),
    }));
    get("/workflows/:id", (request) => {
      const recipe = recipesFor(request.key).find(({ id }) => id === (request.params as { id: string }).id);
      if (!recipe)
        throw new ServiceError("WORKFLOW_NOT_FOUND", "this key has no such workflow; the index lists those it has");
      return recipeDocument(recipe, endpoint(request));
    });
  }
  root.register(routes, { prefix: "/best" });
}
