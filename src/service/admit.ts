// The checks that every call passes, on every face, before its operation runs.
import type * as z from "zod";
import { didYouMean } from "../diagnostics/index.ts";
import { ServiceError, withHint } from "./errors.ts";
import { type Key, requireModel } from "./keyring.ts";
import { isAllowed, isCommand, type Operation } from "./operation.ts";
import { isObject, type JsonSchema, jsonSchemaOf } from "./shapes.ts";

export function requirePermission(operation: Operation, key: Key): void {
  if (isAllowed(operation, key)) return;
  const { name, needs } = operation;
  throw new ServiceError("FORBIDDEN", `${name} needs a key with the permission ${needs.join(" or ")}`, { needs });
}

/** The input as its schema reads it, if the key may use the model that it names. */
export function admit(operation: Operation, key: Key, raw: unknown): unknown {
  const input = validate(operation.input, raw, isCommand(operation) ? "INVALID_DATA" : "INVALID_PARAMETER");
  const { model } = input as { model?: unknown };
  if (typeof model === "string") requireModel(key, model);
  return input;
}

export function validate<Value>(
  schema: z.ZodType<Value>,
  raw: unknown,
  code: "INVALID_DATA" | "INVALID_PARAMETER" | "INVALID_ENVELOPE",
): Value {
  const { success, data, error } = schema.safeParse(raw);
  if (success) return data;
  const noun = code === "INVALID_PARAMETER" ? "parameter" : "field";
  // A misspelt name also shows as a missing one, and tells more.
  const unknown = error.issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknown) {
    const name = unknown.keys[0].slice(0, 100);
    const known = Object.keys(propertiesOf(schema));
    const hint = didYouMean(name, known) ?? (known.length > 0 ? `the ${noun}s are ${known.join(", ")}` : undefined);
    throw new ServiceError(code, withHint(`unknown ${noun} ${JSON.stringify(name)}`, hint), { [noun]: name });
  }
  const [{ path, message }] = error.issues;
  const cause = message.replace(/^Invalid \w+: /, "").replace(/^./, (first) => first.toLowerCase());
  if (path.length === 0) throw new ServiceError(code, isObject(raw) ? cause : "expected a JSON object");
  const name = path.join(".");
  const isMissing = path.length === 1 && isObject(raw) && raw[name] === undefined;
  const text = isMissing ? `the ${noun} "${name}" is missing` : `the ${noun} "${name}" is not valid: ${cause}`;
  throw new ServiceError(code, text, { [noun]: name });
}

export function propertiesOf(schema: z.ZodType): Record<string, JsonSchema> {
  return (jsonSchemaOf(schema).properties ?? {}) as Record<string, JsonSchema>;
}

/** A query string has only text. Where the schema wants a number or a boolean and the text spells one, it becomes one. */
export function fromQueryString(schema: z.ZodType, query: unknown): Record<string, unknown> {
  const properties = propertiesOf(schema);
  return Object.fromEntries(
    Object.entries(query as object).map(([name, text]) => {
      const type = Object.hasOwn(properties, name) && properties[name].type;
      if (type === "integer" && /^\d{1,15}$/.test(text)) return [name, Number(text)];
      return [name, type === "boolean" && (text === "true" || text === "false") ? text === "true" : text];
    }),
  );
}
