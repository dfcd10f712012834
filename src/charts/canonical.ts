// JSON with keys sorted at every depth and no whitespace, and its hash: the identity of a spec.
import { createHash } from "node:crypto";

const ready = new WeakMap<object, string | undefined>();

/** Marks bulk data whose keys were put in sorted order, so that the native serializer can write it. */
export function inKeyOrder<Value extends object>(value: Value): Value {
  ready.set(value, undefined);
  return value;
}

export function canonicalJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (ready.has(value)) {
    const text = ready.get(value) ?? JSON.stringify(value);
    ready.set(value, text);
    return text;
  }
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  let members = "";
  for (const key of Object.keys(value).sort()) {
    const member = (value as Record<string, unknown>)[key];
    if (member !== undefined) members += `${members && ","}${JSON.stringify(key)}:${canonicalJson(member)}`;
  }
  return `{${members}}`;
}

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}
