// The bodies of requests and answers, and the bounds on the memory that they hold.
import type { FastifyReply, FastifyRequest } from "fastify";
import { ServiceError } from "../../errors.ts";
import { jsonOf } from "../../jobs/json-text.ts";
import { HEAP_BYTES } from "../../settings.ts";

export const JSON_TYPE = "application/json; charset=utf-8";

/** A connection whose client takes nothing for this long is closed. */
export const STALL_MILLISECONDS = 60_000;

/** A smaller body is never refused for want of room, and a smaller answer fits the socket's buffer. */
const SMALL = 2 ** 16;
/** A body takes several times its size once it is parsed, and its answer as much again. */
const ROOM = HEAP_BYTES / 16;
/** The bytes of the bodies whose requests are under way, in all the servers that share this heap. */
let held = 0;

const NOTHING = Buffer.alloc(0);

export function bytesOf({ body, headers }: FastifyRequest, { raw: response }: FastifyReply): Buffer {
  if (headers["content-encoding"] && headers["content-encoding"] !== "identity") {
    response.setHeader("accept-encoding", "identity");
    throw new ServiceError("UNSUPPORTED_MEDIA_TYPE", "send the body uncompressed, with no Content-Encoding");
  }
  const bytes = (body as Buffer | undefined) ?? NOTHING;
  if (bytes.length < SMALL || response.destroyed) return bytes;
  if (held > 0 && held + bytes.length > ROOM) {
    const limit = Math.floor(ROOM);
    const message = `the large bodies under way would pass ${limit.toLocaleString("en")} bytes; try again shortly`;
    throw new ServiceError("BUSY", message, { limit });
  }
  held += bytes.length;
  response.once("close", () => (held -= bytes.length));
  return bytes;
}

export function send(reply: FastifyReply, type: string, body: string | Buffer): void {
  if (body.length >= SMALL) reply.raw.setTimeout(STALL_MILLISECONDS);
  reply.header("content-type", type).send(body);
}

export function sendJson(reply: FastifyReply, value: unknown, type = JSON_TYPE): void {
  send(reply, type, jsonOf(value));
}
