// Reads and writes JSON bodies, keeping every digit.
import { isUtf8 } from "node:buffer";
import type { FastifyReply, FastifyRequest } from "fastify";
import { parseJson, stringifyJson } from "../../index.ts";
import { ServiceError } from "../errors.ts";

export const JSON_TYPE = "application/json; charset=utf-8";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** Looks at the bytes, so that no parser or later walk can run out of stack. */
function isDeeperThan(limit: number, bytes: Buffer): boolean {
  let depth = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === 0x5b || byte === 0x7b) {
      if (++depth > limit) return true;
    } else if (byte === 0x5d || byte === 0x7d) depth--;
  }
  return false;
}

/** Undefined for an empty body. */
export function readJson({ body }: FastifyRequest, nesting: number): unknown {
  const bytes = body as Buffer | undefined;
  if (!bytes?.length) return undefined;
  if (!isUtf8(bytes)) throw new ServiceError("INVALID_JSON", "the body is not UTF-8 text");
  if (bytes.length > nesting && isDeeperThan(nesting, bytes))
    throw new ServiceError("INVALID_JSON", `the body is nested more than ${nesting} levels deep`, { limit: nesting });
  // Windows tools write a byte-order mark.
  return parseJson(bytes.toString("utf8", bytes[0] === 0xef && bytes[1] === 0xbb ? 3 : 0));
}

export function sendJson(reply: FastifyReply, value: unknown, type = JSON_TYPE): void {
  reply.header("content-type", type).send(stringifyJson(value));
}
