// Gives diagnostics and findings the line and the column at which they stand in a Markdown model.
import type { Diagnostic } from "../diagnostics/index.ts";
import { isMarkdownPath } from "../formats/source.ts";
import { readBytes } from "../node.ts";
import type { ModelFlags } from "./model-options.ts";

export async function withPositions<Item extends Pick<Diagnostic, "location" | "message">>(
  items: Item[],
  { modelEncoding: encoding }: ModelFlags,
): Promise<Item[]> {
  const files = new Set(
    items.flatMap(({ location: { file, line } }) => (file && !line && isMarkdownPath(file) ? file : [])),
  );
  let found = items;
  for (const file of files)
    found = (await import("../formats/locate.ts")).locate(found, await readBytes(file), { file, encoding });
  return found;
}
