// What a request's headers say of its address and its body.
import type { FastifyRequest } from "fastify";
import { ServiceError } from "../../errors.ts";

/** The address at which the caller reaches this service, with no slash at its end. */
export function originOf(request: FastifyRequest, { publicUrl }: { publicUrl?: string }): string {
  if (publicUrl) return publicUrl.replace(/\/+$/, "");
  const url = URL.parse(`${request.protocol}://${request.host}`);
  if (url && /^https?:$/.test(url.protocol)) return url.origin;
  throw new ServiceError("INVALID_REQUEST", "the Host header, or a forwarded host or protocol, is not valid");
}

/** The path under which a proxy serves the service, or nothing. */
export const basePathOf = ({ publicUrl }: { publicUrl?: string }): string =>
  publicUrl ? new URL(publicUrl).pathname.replace(/\/+$/, "") : "";

export function charsetOf({ headers }: FastifyRequest): string | undefined {
  const charset = /;\s*charset="?([^\s";]{1,50})/i.exec(headers["content-type"] ?? "")?.[1];
  try {
    return charset && new TextDecoder(charset).encoding;
  } catch {
    throw new ServiceError("UNSUPPORTED_MEDIA_TYPE", `the charset ${JSON.stringify(charset)} is unknown; send UTF-8`);
  }
}
