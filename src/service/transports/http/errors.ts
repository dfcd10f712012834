// Gives every failure of a request the service's one shape of error, those that Node and Fastify find too.
import { maxHeaderSize, STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import type { FastifyError, FastifyReply, FastifyRequest, HTTPMethods } from "fastify";
import { ServiceError, tooLarge } from "../../errors.ts";
import type { Service } from "../../service.ts";
import { JSON_TYPE, sendJson } from "./body.ts";

export const REQUEST_SECONDS = 120;

const METHODS: HTTPMethods[] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

/** Sends a refusal with the headers that its status calls for, whatever the shape of its body. */
export function sendRefusal(reply: FastifyReply, status: number, body: object, type?: string): void {
  if (status === 429 || status === 503) reply.header("retry-after", "1");
  // Fastify would close the connection, and a client that is still sending would see a broken pipe in place of the refusal.
  if ((status === 413 || status === 503) && reply.hasHeader("connection")) reply.removeHeader("connection");
  sendJson(reply.code(status).header("cache-control", "no-store"), body, type);
}

export function sendError(reply: FastifyReply, error: ServiceError, status = error.status): void {
  if (status === 401 && !reply.hasHeader("www-authenticate")) reply.header("www-authenticate", "Bearer");
  if (status === 405) reply.header("allow", (error.details!.allowed as string[]).join(", "));
  sendRefusal(reply, status, { error: error.body });
}

export function failureOf(cause: unknown, request: FastifyRequest, service: Service): ServiceError {
  if (cause instanceof ServiceError) return service.report(cause);
  const { code, statusCode = 500 } = cause as FastifyError;
  if (code === "FST_ERR_CTP_BODY_TOO_LARGE") return tooLarge(request.routeOptions.bodyLimit);
  if (statusCode === 415)
    return new ServiceError("UNSUPPORTED_MEDIA_TYPE", "the Content-Type is not valid; send application/json");
  if (statusCode < 500) return new ServiceError("INVALID_REQUEST", "the request's body could not be read to its end");
  return service.report(cause);
}

export function noRoute({ server, method, url }: FastifyRequest): ServiceError {
  const path = url.split("?")[0].slice(0, 200);
  const allowed = METHODS.filter((each) => server.findRoute({ method: each, url }));
  return allowed.length > 0
    ? new ServiceError("METHOD_NOT_ALLOWED", `${path} takes ${allowed.join(", ")}, not ${method}`, { allowed })
    : new ServiceError("NOT_FOUND", `there is no route ${method} ${path}`);
}

function unreadable(code: string | undefined): ServiceError {
  if (code === "ERR_HTTP_REQUEST_TIMEOUT") {
    const message = `the request did not arrive in time: a minute for its headers, and ${REQUEST_SECONDS} seconds for all`;
    return new ServiceError("REQUEST_TIMEOUT", message, { limit: REQUEST_SECONDS });
  }
  if (code !== "HPE_HEADER_OVERFLOW")
    return new ServiceError("INVALID_REQUEST", "this is not valid HTTP; a URL's spaces and accents need %-escapes");
  const message = `the URL and the headers are past the limit of ${maxHeaderSize.toLocaleString("en")} bytes`;
  return new ServiceError("HEADERS_TOO_LARGE", message, { limit: maxHeaderSize });
}

/** For what Node could not read as a request, so that there is only a socket to answer on. */
export function refuseConnection({ code }: NodeJS.ErrnoException, socket: Socket): void {
  const { status, body } = unreadable(code);
  const text = JSON.stringify({ error: body });
  const headers = `content-type: ${JSON_TYPE}\r\ncontent-length: ${text.length}\r\nconnection: close`;
  if (socket.writable) socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${text}`);
  socket.destroy();
}
