// The schemas that several operations share.

import * as z from "zod";
import { isRecord } from "../feel/host/json.ts";
import { isZone } from "../feel/values/zones.ts";
import { type Diagnostic, type HostValue, stringifyJson } from "../index.ts";
import { PERMISSIONS } from "./access/permissions.ts";

export type JsonSchema = Record<string, unknown>;

/** Any object, passed on as it is. `z.record` would copy it, and leave out a key named `__proto__`. */
export function anyObject<Value = Record<string, unknown>>(
  description: string,
  schema: JsonSchema = {},
): z.ZodType<Value> {
  return z
    .unknown()
    .refine(isRecord, { error: "expected an object", abort: true })
    .meta({ type: "object", ...schema, description }) as z.ZodType<Value>;
}

/** Values of the engine, by name. */
export const values = anyObject<Record<string, HostValue>>;

/** One line of text that either database stores as it is. */
export const label = (longest = 200) =>
  z
    .string()
    .min(1)
    .max(longest)
    .refine((text) => !/\p{Cc}/u.test(text) && text.isWellFormed(), "expected no control characters");

const MODEL_ID = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,99}$/u;

export const modelId = z
  .string()
  .refine((id) => MODEL_ID.test(id), 'expected up to 100 letters, digits, "_", "-" and ".", such as "loan-approval"')
  .describe("The model's id.");

const VERSION = "expected a version's number, or at least 7 digits of its hash";

export const versionName = z
  .union([z.string().regex(/^(?:\d{1,6}|[0-9a-f]{7,64})$/, VERSION), z.int().min(1).max(999_999)], VERSION)
  .describe("A version's number, or its hash (the first 7 digits will do).");

/** A version that must be the current one, or "none" where there must be none. */
export const expectedVersion = z.union([versionName, z.literal("none")], `${VERSION}, or "none"`);

const expectedTime =
  (orElse: string) =>
  ({ input }: { input?: unknown }): string =>
    typeof input === "string" && /T[\d:.]+ \d\d:\d\d$/.test(input)
      ? 'in a URL, the "+" of an offset must be written as %2B'
      : `expected a time such as 2026-03-31T09:00:00Z${orElse}`;

/** RFC 3339 allows its letters in lower case. */
export const instant = z
  .string()
  .toUpperCase()
  .check(z.iso.datetime({ offset: true, error: expectedTime("") }));

const dayOrInstant = z.union([instant, z.iso.date()], { error: expectedTime(", or a date") });

export const period = {
  from: dayOrInstant.optional().describe("The earliest time, or the first day in UTC."),
  to: dayOrInstant.optional().describe("The latest time, or the last day in UTC."),
};

export const timeZone = label(100).refine(isZone, 'expected an IANA time zone, such as "Europe/Berlin"');
export const pageSize = z.int().min(1).max(1000).optional().describe("Entries in a page; 50 by default.");
export const permission = z.enum(PERMISSIONS);
export const hash = z.string().describe("The hash that names the version.");
export const time = z.string().describe("A time in UTC.");
export const author = z.object({ id: z.string(), name: z.string() }).describe("The key that did it.");

export const diagnostics = z.array(
  z.object({
    code: z.string(),
    severity: z.enum(["error", "warning", "note"]),
    message: z.string(),
    location: anyObject("The decision, rule, column or input, as far as they apply."),
    hint: z.string().optional(),
  }),
) as unknown as z.ZodType<Diagnostic[]>;

export const failure = z.object({
  code: z.string(),
  message: z.string(),
  details: anyObject("Details for programs.").optional(),
});

export const status = z.enum(["pending", "succeeded", "failed"]);

export const isoTime = (milliseconds: number): string => new Date(milliseconds).toISOString();

const converted = new WeakMap<z.ZodType, JsonSchema>();

export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  if (!converted.has(schema)) {
    const { $schema: _, ...rest } = z.toJSONSchema(schema, {
      io: "input",
      // The format says as much, and the pattern of a date takes 300 characters of a language model's context.
      override: ({ jsonSchema }) => void (jsonSchema.format?.startsWith("date") && delete jsonSchema.pattern),
    });
    converted.set(schema, rest);
  }
  return converted.get(schema)!;
}

/** A schema's references start at its own root, which within another document lies at `pointer`. */
export function movedTo(pointer: string, schema: JsonSchema): JsonSchema {
  return JSON.parse(stringifyJson(schema).replaceAll('"$ref":"#', `"$ref":"${pointer}`));
}
