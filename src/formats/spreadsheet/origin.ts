// What a model that was read from a spreadsheet remembers of it. Asking does not load the reader.
import type { Definitions } from "../../model/index.ts";

/** The name of the table that its sheet gives no name, if there is one. Pass it as `tableName` to read a later version. */
export function tableNamedAfterFile({ decisions }: Definitions): string | undefined {
  return decisions.find(({ logic }) => logic?.kind === "decisionTable" && logic.origin?.isUnnamed)?.name;
}
