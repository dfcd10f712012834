// Gives each request a span, named and described by OpenTelemetry's conventions for HTTP servers.
import { context, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import type { FastifyInstance } from "fastify";
import { tracer } from "../../spans.ts";

/** A caller who means to revoke a key may give its secret in place of its id. */
const SECRET = /\brk_[\w-]{43}/g;

export function addTracing(app: FastifyInstance): void {
  app.addHook("onRequest", (request, { raw: response }, done) => {
    const { url: route, config } = request.routeOptions;
    // Probes and the workbench's files would crowd out the calls.
    if (route === undefined || config.public || config.duringOutage) return done();
    // An instrumentation of Node's HTTP server has made the server's span already.
    const isNested = trace.getActiveSpan() !== undefined;
    const parent = isNested ? context.active() : propagation.extract(context.active(), request.headers);
    // A sampler sees only what a span starts with. The query is left out, since a search holds a customer's values.
    const attributes = {
      "http.request.method": request.method,
      "http.route": route,
      "url.scheme": request.protocol,
      "url.path": request.url.split("?", 1)[0].replace(SECRET, "REDACTED"),
    };
    const kind = isNested ? SpanKind.INTERNAL : SpanKind.SERVER;
    const span = tracer.startSpan(`${request.method} ${route}`, { kind, attributes }, parent);
    if (!trace.isSpanContextValid(span.spanContext())) return done();
    response.once("close", () => {
      const { statusCode, headersSent } = response;
      if (headersSent) span.setAttribute("http.response.status_code", statusCode);
      const error = headersSent ? statusCode >= 500 && `${statusCode}` : "connection_closed";
      if (error) span.setAttribute("error.type", error).setStatus({ code: SpanStatusCode.ERROR });
      span.end();
    });
    context.with(trace.setSpan(parent, span), done);
  });
}
