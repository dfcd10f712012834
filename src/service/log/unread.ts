// Keeps out of the log the values of the keys that a model neither declares nor reads. Their names stay.
import { type Json, type JsonObject, mapEntries, pack, tagOf, unpack } from "../../agents/pack.ts";
import { type CompiledModel, REDACTED } from "../../engine/index.ts";
import { KnownKeys, NOT_LOGGED } from "../../engine/records/known-keys.ts";
import type { Evaluation, HostValue } from "../../index.ts";

export { NOT_LOGGED };

/** Whether `test` holds for some key in a packed value. Its second argument is undefined for a key that is not known. */
function someKey(value: Json, keys: KnownKeys, test: (value: Json, keys: KnownKeys | undefined) => boolean): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => someKey(item, keys, test));
  const tag = tagOf(value);
  if (tag && tag !== "$object") return false;
  const entries = (tag ? value[tag] : value) as JsonObject;
  for (const key in entries) {
    const inner = keys.at(key);
    if (test(entries[key], inner) || (inner && someKey(entries[key], inner, test))) return true;
  }
  return false;
}

function withoutUnread(value: Json, keys: KnownKeys): Json {
  if (keys.isAll || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withoutUnread(item, keys));
  const tag = tagOf(value);
  if (tag && tag !== "$object") return value;
  const entries = mapEntries((tag ? value[tag] : value) as JsonObject, (entry, key) => {
    const inner = keys.at(key);
    return inner ? withoutUnread(entry, inner) : entry === REDACTED ? entry : NOT_LOGGED;
  });
  return tag ? { [tag]: entries } : entries;
}

/** Changes the evaluation's record and trace in place. */
export function dropUnread({ resolved }: CompiledModel, { record, trace = [] }: Evaluation): void {
  const keys = KnownKeys.of(resolved);
  if (!record || !someKey(record.inputs, keys, (_, inner) => !inner)) return;
  record.inputs = withoutUnread(record.inputs, keys) as JsonObject;
  // A message may quote a whole structure.
  record.diagnostics &&= record.diagnostics.map((each) => ({ ...each, message: each.message.replace(/\{.*/s, "{…}") }));
  // Many decisions read the same large input, which is cleaned once.
  const last = new Map<string, { value: HostValue; cleaned: HostValue }>();
  for (const step of trace) {
    step.reads = mapEntries(step.reads, (value, name) => {
      const inner = keys.at(name);
      if (!inner) return value;
      if (last.get(name)?.value !== value)
        last.set(name, { value, cleaned: unpack(withoutUnread(pack(value), inner)) as HostValue });
      return last.get(name)!.cleaned;
    });
  }
}

/** Whether the model declares or reads a value that these logged inputs lack. */
export const needsUnlogged = ({ resolved }: CompiledModel, inputs: JsonObject): boolean =>
  someKey(inputs, KnownKeys.of(resolved), (value, inner) => inner !== undefined && value === NOT_LOGGED);
