// The body of a deployment: the model's file as it is, a form with the files that it imports, or the fields as JSON.
import { MIMEType } from "node:util";
import type { FastifyReply, FastifyRequest } from "fastify";
import { asServiceError, ServiceError } from "../../errors.ts";
import { uploadText } from "../../models/upload-text.ts";
import type { ServiceLimits } from "../../settings.ts";
import { bytesOf } from "../http/body.ts";
import { charsetOf } from "../http/headers.ts";
import { readJson } from "../read-json.ts";

/** No model in JSON starts with one of these keys. */
const FIELDS = /^\uFEFF?\s*\{\s*"(?:source|imports|fileName|model|dialect|expectedLatest|draft|tests)"\s*:/;

function sourceOf(bytes: Buffer, encoding: string | undefined, file?: string): string {
  try {
    return uploadText(bytes, { encoding, file });
  } catch (error) {
    const { message, details } = asServiceError(error);
    throw new ServiceError("INVALID_MODEL", `${message}, or name its charset in the Content-Type`, details);
  }
}

const refuse = (message: string) => new ServiceError("INVALID_REQUEST", message);

/** A deployment has at most 100 files and a few fields. Node makes a heavy object of each part, so more are not parsed. */
const MAX_PARTS = 1000;

function requireFewParts(bytes: Buffer, type: string): void {
  let boundary: string | null = null;
  try {
    boundary = new MIMEType(type).params.get("boundary");
  } catch {
    // A type that cannot be read has no boundary either.
  }
  if (!boundary) throw refuse("the body must be a multipart form, with its boundary named in the Content-Type");
  const delimiter = Buffer.from(`\n--${boundary}`, "latin1");
  let parts = 0;
  for (let at = bytes.indexOf(delimiter); at >= 0; at = bytes.indexOf(delimiter, at + 1))
    if (++parts > MAX_PARTS)
      throw new ServiceError("PAYLOAD_TOO_LARGE", `the form has more than ${MAX_PARTS} parts`, { limit: MAX_PARTS });
}

/** The parts of a multipart form, in their order. `file` is the name of a part that is a file. */
export async function formParts(bytes: Buffer, type: string): Promise<{ name: string; file?: string; text: string }[]> {
  requireFewParts(bytes, type);
  const form = await new Response(bytes as Uint8Array<ArrayBuffer>, { headers: { "content-type": type } })
    .formData()
    .catch(() => Promise.reject(refuse("the body is no multipart form with the boundary that its Content-Type names")));
  return Promise.all(
    Array.from(form, async ([name, part]) => {
      if (typeof part === "string") return { name, text: part };
      const charset = /;\s*charset="?([\w.:-]+)/.exec(part.type)?.[1];
      return { name, file: part.name, text: sourceOf(Buffer.from(await part.arrayBuffer()), charset, part.name) };
    }),
  );
}

async function formFields(bytes: Buffer, type: string): Promise<Record<string, unknown>> {
  const fields = new Map<string, unknown>();
  const imports = new Map<string, string>();
  for (const { name, file, text } of await formParts(bytes, type)) {
    if (name === "imports" && !file) throw refuse('each part named "imports" must be a file with a name');
    const [holder, key] = name === "imports" ? [imports, file!] : [fields, name];
    if (holder.has(key))
      throw refuse(
        `the form has ${JSON.stringify(key)} twice; send the model as "source", and each file that it imports as "imports"`,
      );
    holder.set(key, text);
    if (name === "source" && file) fields.set("fileName", file);
  }
  return { ...Object.fromEntries(fields), ...(imports.size > 0 && { imports: Object.fromEntries(imports) }) };
}

export async function uploadedFields(
  request: FastifyRequest,
  reply: FastifyReply,
  limits: ServiceLimits,
): Promise<object> {
  const bytes = bytesOf(request, reply);
  const type = request.headers["content-type"] ?? "";
  if (/^multipart\/form-data\b/i.test(type)) return formFields(bytes, type);
  if (FIELDS.test(bytes.toString("utf8", 0, 200))) return (await readJson(bytes, limits)) as object;
  return { source: sourceOf(bytes, charsetOf(request)) };
}
