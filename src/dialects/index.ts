// Chooses the dialect of a model or an expression.
import { RulingError } from "../diagnostics/index.ts";
import type { Definitions } from "../model/index.ts";
import type { Dialect, DialectName } from "./dialect.ts";
import { standard } from "./standard.ts";

export type { Binding, Conversion, Dialect, DialectName, Reading, Resolve, TableHabits } from "./dialect.ts";

/** The named dialect; with no name, the one that the model's own markers choose. */
export function chooseDialect(name: DialectName | undefined, _definitions?: Definitions): Dialect {
  if (name === undefined || name === "standard") return standard;
  throw new RulingError("usage", `there is no dialect ${JSON.stringify(name)}`);
}
