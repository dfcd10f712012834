// The HTTP server under all three transports: how it starts and stops, its health and its metrics.
import type { Socket } from "node:net";
import Fastify, { type FastifyInstance, LogController } from "fastify";
import { ServiceError } from "../../errors.ts";
import type { Service } from "../../service.ts";
import type { LogLevel } from "../../settings.ts";
import { addAuthentication } from "./authentication.ts";
import { sendJson } from "./body.ts";
import { failureOf, REQUEST_SECONDS, refuseConnection, sendError } from "./errors.ts";

export interface HttpOptions {
  /** A certificate and its key, in PEM. */
  tls?: { cert: string | Buffer; key: string | Buffer };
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

const CLOSING_MILLISECONDS = 25_000;

/** Gives the function that stops listening, and resolves when the requests under way have their answers. */
export function drainer(app: FastifyInstance, { tls }: HttpOptions): () => Promise<void> {
  const sockets = new Set<Socket>();
  app.server.on(tls ? "secureConnection" : "connection", (socket: Socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });
  // Node would wait for connections that fall idle later, and for those that a browser opened ahead of need.
  function closeIdle(): void {
    app.server.closeIdleConnections();
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }
  return async () => {
    const idle = setInterval(closeIdle, 50);
    const deadline = setTimeout(() => app.server.closeAllConnections(), CLOSING_MILLISECONDS);
    await app.close();
    clearInterval(idle);
    clearTimeout(deadline);
  };
}

export function addBasics(app: FastifyInstance, service: Service, { logLevel }: HttpOptions): void {
  // Keys travel in headers alone, so no page can make a browser send one, and `curl -d` needs no Content-Type.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(["application/json", "*"], { parseAs: "buffer" }, (_request, body, done) =>
    done(null, body),
  );
  app.setErrorHandler((cause, request, reply) => sendError(reply, failureOf(cause, request, service)));
  addAuthentication(app, service);

  app.addHook("onResponse", (request, reply, done) => {
    const labels = { method: request.method, route: request.routeOptions.url ?? "", status: reply.statusCode };
    service.metrics.requests.observe(labels, reply.elapsedTime / 1000);
    if (logLevel === "debug")
      app.log.debug({ ...labels, keyId: request.key?.id, milliseconds: Math.round(reply.elapsedTime) }, "request");
    done();
  });

  app.get("/healthz", { config: { public: true } }, (_request, reply) => {
    reply.header("cache-control", "no-store");
    if (service.outage) sendError(reply, service.outage);
    else sendJson(reply, { status: "ok" });
  });

  app.get("/metrics", { config: { duringOutage: true } }, async (_request, reply) =>
    reply.header("content-type", service.metrics.contentType).send(await service.metrics.text()),
  );
}
