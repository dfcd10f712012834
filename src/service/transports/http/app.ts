// The HTTP server under all the transports: how it is set up, and what every request passes through.
import { setImmediate as nextTurn } from "node:timers/promises";
import Fastify, { type FastifyInstance, LogController } from "fastify";
import type { People } from "../../access/people.ts";
import { ServiceError } from "../../errors.ts";
import type { Service } from "../../service.ts";
import type { LogLevel } from "../../settings.ts";
import { addAuthentication } from "./authentication.ts";
import { callOf } from "./call.ts";
import { addCors, type CorsOptions } from "./cors.ts";
import { failureOf, REQUEST_SECONDS, refuseConnection, sendError } from "./errors.ts";
import { addTracing } from "./tracing.ts";

/** A certificate and its key, in PEM. */
export interface Certificate {
  cert: string | Buffer;
  key: string | Buffer;
}

export interface HttpOptions extends CorsOptions {
  tls?: Certificate;
  /** A proxy in front provides TLS. Its X-Forwarded headers are believed. */
  behindProxy?: boolean;
  /** The address that callers use, where it is not the one that their requests name. */
  publicUrl?: string;
  /** Logs go to standard error, one JSON object a line. "debug" adds a line for each request. The default is "info". */
  logLevel?: LogLevel;
}

export function createApp({ tls, behindProxy, logLevel = "info" }: HttpOptions): FastifyInstance {
  return Fastify({
    ...(tls && { https: tls }),
    logger: {
      level: logLevel,
      stream: process.stderr,
      base: undefined,
      timestamp: () => `,"time":"${new Date().toISOString()}"`,
      formatters: { level: (level) => ({ level }) },
    },
    // Fastify's own lines hold the query string.
    logController: new LogController({ disableRequestLogging: true }),
    childLoggerFactory: (logger) => logger,
    trustProxy: behindProxy ? (_address: string, hop: number) => hop === 0 : false,
    requestTimeout: 1000 * REQUEST_SECONDS,
    clientErrorHandler: refuseConnection,
    return503OnClosing: false,
    routerOptions: { maxParamLength: 1200, ignoreTrailingSlash: true },
    frameworkErrors: (_error, _request, reply) =>
      sendError(
        reply,
        new ServiceError("INVALID_REQUEST", "the URL is not valid: an escape is broken, or a part too long"),
      ),
  }) as unknown as FastifyInstance;
}

let turn: Promise<void> | undefined;

/**
 * The requests that one turn of the event loop has read wait here, and then pass through each stage together. A stage's code
 * is thus still in the processor's caches when the next request needs it, which saves more than the wait costs.
 */
function endOfTurn(): Promise<void> {
  turn ??= nextTurn().then(() => {
    turn = undefined;
  });
  return turn;
}

export function addBasics(
  app: FastifyInstance,
  service: Service,
  options: HttpOptions,
  people: People | undefined,
): void {
  const { logLevel } = options;
  // No other site can make a browser send a key, or the header that a session needs, so `curl -d` needs no Content-Type.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(["application/json", "*"], { parseAs: "buffer" }, (_request, body, done) => {
    void endOfTurn().then(() => done(null, body));
  });
  app.setErrorHandler((cause, request, reply) => sendError(reply, failureOf(cause, request, service)));
  addTracing(app);
  addCors(app, options);
  addAuthentication(app, service, people);

  app.addHook("onResponse", (request, reply, done) => {
    const labels = { method: request.method, route: request.routeOptions.url ?? "", status: reply.statusCode };
    service.metrics.requests.observe(labels, reply.elapsedTime / 1000);
    if (logLevel === "debug") {
      const { key, traceparent, requestId } = callOf(service, request, reply);
      const milliseconds = Math.round(reply.elapsedTime);
      app.log.debug({ ...labels, keyId: key?.id, requestId, traceparent, milliseconds }, "request");
    }
    done();
  });
}
