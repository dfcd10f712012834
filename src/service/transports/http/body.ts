// The bodies of requests and answers, and the bounds on the memory that they hold.
import { Readable } from "node:stream";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { ServiceError, tooLarge } from "../../errors.ts";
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
/** Bodies that are still arriving lie outside the heap and take only their own size, so they get more room. */
const ARRIVING_ROOM = HEAP_BYTES / 4;
let arriving = 0;

const NOTHING = Buffer.alloc(0);

function noRoom(room: number): ServiceError {
  const limit = Math.floor(room);
  const message = `the large bodies under way would pass ${limit.toLocaleString("en")} bytes; try again shortly`;
  return new ServiceError("BUSY", message, { limit });
}

async function* counted(body: Readable, limit: number): AsyncGenerator<Buffer> {
  let size = 0;
  try {
    for await (const chunk of body.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      arriving += chunk.length;
      // At its own limit Fastify would stop listening, and a later error would have no handler.
      if (size > limit) throw tooLarge(limit);
      if (size >= SMALL && arriving > size && arriving > ARRIVING_ROOM) throw noRoom(ARRIVING_ROOM);
      yield chunk;
    }
  } finally {
    arriving -= size;
    // The rest is read and dropped, so that the caller can finish sending and then read the refusal.
    body.resume();
  }
}

/** Bytes are counted as they come, since a chunked body states no length, and a stated length takes no memory. */
export function limitArrivingBodies(app: FastifyInstance): void {
  app.addHook("preParsing", (request, _reply, body, done) => {
    const { "transfer-encoding": chunked, "content-length": length } = request.headers;
    const mayBeLarge = chunked !== undefined || Number(length) >= SMALL;
    done(null, mayBeLarge ? Readable.from(counted(body, request.routeOptions.bodyLimit), { objectMode: false }) : body);
  });
}

export function bytesOf({ body, headers }: FastifyRequest, { raw: response }: FastifyReply): Buffer {
  if (headers["content-encoding"] && headers["content-encoding"] !== "identity") {
    response.setHeader("accept-encoding", "identity");
    throw new ServiceError("UNSUPPORTED_MEDIA_TYPE", "send the body uncompressed, with no Content-Encoding");
  }
  const bytes = (body as Buffer | undefined) ?? NOTHING;
  if (bytes.length < SMALL || response.destroyed) return bytes;
  if (held > 0 && held + bytes.length > ROOM) throw noRoom(ROOM);
  held += bytes.length;
  response.once("close", () => (held -= bytes.length));
  return bytes;
}

export function send(reply: FastifyReply, type: string, body: string | Buffer): void {
  if (body.length >= SMALL) reply.raw.setTimeout(STALL_MILLISECONDS);
  reply.header("content-type", type).send(body);
}

/** Whatever a user put into the file, no browser runs it as a page of this origin. */
export function sendFile(reply: FastifyReply, type: string, content: string | Buffer): void {
  send(reply.headers({ "x-content-type-options": "nosniff", "content-security-policy": "sandbox" }), type, content);
}

export function sendJson(reply: FastifyReply, value: unknown, type = JSON_TYPE): void {
  send(reply, type, jsonOf(value));
}
