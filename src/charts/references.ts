// Stores specs, pictures and rows under references, by which they can be read back until they expire.

import { quote, refuse } from "./issues.ts";

const { createHmac, randomBytes, randomUUID } = process.getBuiltinModule("node:crypto");

export type ReferenceKind = "spec" | "svg" | "rows";

export interface Handle {
  ref: string;
  createdAt: string;
  expiresAt: string;
}

export interface Referent {
  kind: ReferenceKind;
  /** An SVG as it is; a spec or rows as JSON. */
  text: string;
}

type Lookup = Referent | "expired" | undefined;

export interface ReferenceStore {
  put(kind: ReferenceKind, text: string): Handle | Promise<Handle>;
  get(ref: string): Lookup | Promise<Lookup>;
}

export interface MemoryReferenceOptions {
  /** 30 minutes by default. */
  lifetimeMs?: number;
  /** 250 by default. */
  entries?: number;
  /** 256 MiB by default. */
  bytes?: number;
}

/** Keeps referents in this thread's memory, and drops the oldest first. */
export function memoryReferences(options: MemoryReferenceOptions = {}): {
  put(kind: ReferenceKind, text: string): Handle;
  get(ref: string): Lookup;
} {
  const { lifetimeMs = 30 * 60_000, entries = 250, bytes = 256 * 2 ** 20 } = options;
  const kept = new Map<string, { kind: ReferenceKind; content: Buffer; expires: number }>();
  let held = 0;

  // A handle ends in a signature, which tells a dropped handle from a foreign one without a list that grows for ever.
  const secret = randomBytes(16);
  const signed = (id: string) => `${id}.${createHmac("sha256", secret).update(id).digest("hex").slice(0, 8)}`;

  function drop(now: number): void {
    for (const [ref, { content, expires }] of kept) {
      if (expires > now && kept.size <= entries && held <= bytes) return;
      kept.delete(ref);
      held -= content.length;
    }
  }

  return {
    put(kind, text) {
      const content = Buffer.from(text);
      if (content.length > bytes) {
        const message = `${content.length} bytes exceed the limit of ${bytes} bytes for references`;
        refuse("LIMIT_EXCEEDED", message, kind === "rows" ? "/rows" : "", "send less data, or raise the store's bytes");
      }
      const now = Date.now();
      const ref = signed(`${kind}_${randomUUID()}`);
      kept.set(ref, { kind, content, expires: now + lifetimeMs });
      held += content.length;
      drop(now);
      return { ref, createdAt: new Date(now).toISOString(), expiresAt: new Date(now + lifetimeMs).toISOString() };
    },
    get(ref) {
      drop(Date.now());
      const entry = kept.get(ref);
      if (entry) return { kind: entry.kind, text: entry.content.toString() };
      return signed(ref.split(".")[0]) === ref ? "expired" : undefined;
    },
  };
}

export const defaultReferences = memoryReferences();

export async function lookUp(store: ReferenceStore, ref: string, path: string): Promise<Referent> {
  const found = await store.get(ref);
  const hint = "store the rows or render the chart again, and use the new reference";
  if (found === "expired") refuse("REF_EXPIRED", `the reference ${quote(ref)} has expired`, path, hint);
  return found ?? refuse("REF_UNKNOWN", `the reference ${quote(ref)} was not issued here`, path, hint);
}
