// The checks that every call passes, on every transport, before its operation runs.

import * as z from "zod";
import { didYouMean } from "../../diagnostics/index.ts";
import { isRecord } from "../../feel/host/json.ts";
import { narrow } from "../access/grants.ts";
import { type Key, requireModel } from "../access/keyring.ts";
import { ServiceError, tooLarge, withHint } from "../errors.ts";
import { type JsonSchema, jsonSchemaOf } from "../schemas.ts";
import type { ServiceLimits } from "../settings.ts";
import { bodyLimitOf, isAllowed, isCommand, type Operation } from "./operation.ts";

type Code = "INVALID_DATA" | "INVALID_PARAMETER" | "INVALID_ENVELOPE";

const codeOf = (operation: Operation): Code => (isCommand(operation) ? "INVALID_DATA" : "INVALID_PARAMETER");
const nounOf = (code: Code): string => (code === "INVALID_PARAMETER" ? "parameter" : "field");

/** Without this, zod keeps an issue for each of a million wrong items, which takes seconds and may exhaust the heap. */
const FIRST_ISSUE: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

export function requirePermission(operation: Operation, key: Key): void {
  if (isAllowed(operation, key)) return;
  const { name, needs } = operation;
  const holder = key.grants ? "a group" : "a key";
  throw new ServiceError("FORBIDDEN", `${name} needs ${holder} with the permission ${needs.join(" or ")}`, { needs });
}

/** Checks the body's size on the transports that learn the operation only by reading the body. */
export function requireSize(operation: Operation, bytes: number, limits: ServiceLimits): void {
  const limit = bodyLimitOf(operation, limits);
  if (bytes > limit) throw tooLarge(limit);
}

/** The input as its schema reads it, if the key may use the model that it names. */
export function admit(operation: Operation, key: Key, raw: unknown): unknown {
  const input = validate(operation.input, raw, codeOf(operation));
  const { model } = input as { model?: unknown };
  if (typeof model === "string") requireModel(narrow(key, operation.needs), model);
  return input;
}

const badField = (code: Code, name: string, cause: string): ServiceError =>
  new ServiceError(code, `the ${nounOf(code)} ${JSON.stringify(name)} ${cause}`, { [nounOf(code)]: name });

export function refuseField(operation: Operation, name: string, cause: string): never {
  throw badField(codeOf(operation), name, cause);
}

const compiled = new WeakMap<z.ZodType, z.ZodType>();

export function validate<Value>(schema: z.ZodType<Value>, raw: unknown, code: Code): Value {
  if (!compiled.has(schema)) compiled.set(schema, z.compile(schema));
  const result = (compiled.get(schema) as typeof schema).safeParse(raw, FIRST_ISSUE);
  if (result.success) return result.data;
  if (!isRecord(raw)) throw new ServiceError(code, "expected a JSON object");
  // A misspelt name also shows as a missing one, and tells more.
  const known = Object.keys(propertiesOf(schema));
  const isClosed = jsonSchemaOf(schema).additionalProperties === false;
  const unknown = isClosed ? Object.keys(raw).find((name) => !known.includes(name)) : undefined;
  if (unknown !== undefined) {
    const [name, noun] = [unknown.slice(0, 100), nounOf(code)];
    const hint = didYouMean(name, known) ?? (known.length > 0 ? `the ${noun}s are ${known.join(", ")}` : undefined);
    throw new ServiceError(code, withHint(`unknown ${noun} ${JSON.stringify(name)}`, hint), { [noun]: name });
  }
  const [{ path, message }] = result.error.issues;
  const cause = message
    .slice(0, 500)
    .replace(/^Invalid \w+: /, "")
    .replace(/^./, (first) => first.toLowerCase());
  if (path.length === 0) throw new ServiceError(code, cause);
  const name = path.join(".");
  throw badField(code, name, path.length === 1 && raw[name] === undefined ? "is missing" : `is not valid: ${cause}`);
}

export function propertiesOf(schema: z.ZodType): Record<string, JsonSchema> {
  return (jsonSchemaOf(schema).properties ?? {}) as Record<string, JsonSchema>;
}

/**
 * A query string has only text. Where the schema wants a number or a boolean and the text spells one, it becomes one.
 * A list is its parameter, given once or repeated.
 */
export function fromQueryString(schema: z.ZodType, query: unknown): Record<string, unknown> {
  const properties = propertiesOf(schema);
  return Object.fromEntries(
    Object.entries(query as object).map(([name, text]) => {
      const type = Object.hasOwn(properties, name) && properties[name].type;
      if (type === "integer" && /^\d{1,15}$/.test(text)) return [name, Number(text)];
      if (type === "number" && /^\d{1,15}(?:\.\d+)?$/.test(text)) return [name, Number(text)];
      if (type === "array") return [name, [text].flat()];
      return [name, type === "boolean" && (text === "true" || text === "false") ? text === "true" : text];
    }),
  );
}
