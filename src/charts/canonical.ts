// JSON with keys sorted at every depth and no whitespace, and its hash: the identity of a spec.

// Importing a built-in module loads all of its lazy parts too, which takes as long as drawing a chart.
const { createHash } = process.getBuiltinModule("node:crypto");

const ready = new WeakMap<object, { text?: string; shared?: object }>();

/** Marks bulk data whose keys were put in sorted order, so that the native serializer can write it. */
export function inKeyOrder<Value extends object>(value: Value): Value {
  ready.set(value, {});
  return value;
}

export function canonicalJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  const bulk = ready.get(value);
  if (bulk) {
    bulk.text ??= JSON.stringify(value);
    return bulk.text;
  }
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  let members = "";
  for (const key of Object.keys(value).sort()) {
    const member = (value as Record<string, unknown>)[key];
    if (member !== undefined) members += `${members && ","}${JSON.stringify(key)}:${canonicalJson(member)}`;
  }
  return `{${members}}`;
}

/** Counts the characters in all of a value's strings, repeats included. This is a lower bound on its JSON's length. */
export function textLength(value: unknown): number {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? value.length : 0;
  let length = ready.get(value)?.text?.length ?? 0;
  if (length > 0) return length;
  const add = (member: unknown) => (length += typeof member === "string" ? member.length : textLength(member));
  if (Array.isArray(value)) value.forEach(add);
  else for (const key in value) add((value as Record<string, unknown>)[key]);
  return length;
}

/** Copies a spec for the caller, so that changing it cannot affect a later chart. Bulk data is not copied. */
export function copyForCaller(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return typeof value === "number" ? value + 0 : value;
  if (ready.has(value)) return ready.get(value)!.shared ?? value;
  if (Array.isArray(value)) return value.map((item) => copyForCaller(item) ?? null);
  const copy: Record<string, unknown> = {};
  for (const key in value) {
    const member = (value as Record<string, unknown>)[key];
    if (member !== undefined) copy[key] = copyForCaller(member);
  }
  return copy;
}

/** Makes one frozen copy of bulk data, which all the charts that return it can share safely. */
export function freezeShared(value: object): void {
  ready.get(value)!.shared = JSON.parse(canonicalJson(value), (_, member) => Object.freeze(member));
}

export function sha256(content: string): string {
  return createHash("sha256").update(content).digest("hex");
}
