// Gives diagnostics and findings the line and the column at which they stand in a model's file.
import type { Diagnostic } from "../diagnostics/index.ts";
import { readBytes } from "../disk/files.ts";
import { resolveLimits } from "../feel/limits.ts";
import type { ModelFlags } from "./model-options.ts";

/** Each file is read a second time, so callers gather what they have and call this once. `data` is no model. */
export async function withPositions<Item extends Pick<Diagnostic, "location" | "message">>(
  items: readonly Item[],
  { modelEncoding: encoding, limit: limits }: ModelFlags = {},
  data?: string,
): Promise<Item[]> {
  const files = new Set(
    items.flatMap(({ location: { file, character, sheet } }) => (character || sheet ? [] : (file ?? []))),
  );
  files.delete(data!);
  let found = [...items];
  for (const file of files) {
    const bytes = await readBytes(file, resolveLimits(limits)).catch(() => undefined);
    if (bytes) found = (await import("../formats/locate.ts")).locate(found, bytes, { file, encoding, limits });
  }
  return found;
}
