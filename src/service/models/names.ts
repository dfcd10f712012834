// The names that a file gives its model. The workbench uses these too, so nothing here needs Node.
import { tableNamedAfterFile } from "../../formats/spreadsheet/origin.ts";
import type { Definitions } from "../../model/index.ts";

export function idOfName(name: string): string {
  const id = name
    .normalize()
    .replace(/[^\p{L}\p{M}\p{N}_.-]+/gu, "-")
    .replace(/^[^\p{L}\p{N}_]+|(?<!-)-+$/gu, "");
  return [...id].slice(0, 100).join("");
}

export const idOfFile = (path: string): string =>
  idOfName(path.replace(/^.*[\\/]/s, "").replace(/(?<=.)\.(?:dmn\.md|[^.]*)$/i, "")) || "model";

/**
 * Callers read a table's answer under its name, so one that is only named after its file keeps the name that it had in the
 * earlier version. That is the name of the one earlier decision which the new version would otherwise lack.
 */
export function inheritedTableName(next: Definitions, earlier: readonly { name: string }[]): string | undefined {
  const own = tableNamedAfterFile(next);
  if (own === undefined || earlier.some(({ name }) => name === own)) return undefined;
  const lost = earlier.filter(({ name }) => !next.decisions.some((each) => each.name === name));
  return lost.length === 1 ? lost[0].name : undefined;
}
