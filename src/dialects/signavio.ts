// Signavio: its spellings of common functions, and the logic that it keeps in extensions.
import { type Builtin, builtin, extendLibrary, type Library } from "../feel/builtins/builtin.ts";
import { standardLibrary } from "../feel/builtins/library.ts";
import { readTemporal } from "../feel/host/read.ts";
import { Fault } from "../feel/values/fault.ts";
import { kindBits } from "../feel/values/value.ts";
import type { Decision } from "../model/index.ts";
import type { Dialect } from "./dialect.ts";
import { standard } from "./standard.ts";

const spellings = {
  startsWith: "starts with",
  endsWith: "ends with",
  len: "string length",
  upper: "upper case",
  lower: "lower case",
};

/** Signavio writes an offset with no colon. */
function withShortOffsets(name: "time" | "date and time"): Builtin[] {
  const [fromText, ...others] = standardLibrary.get(name)!;
  const run: Builtin["run"] = (from) =>
    (typeof from === "string" && readTemporal(from, kindBits[name])) || fromText.run(from);
  return [{ ...fromText, run }, ...others];
}

/** These have the standard's names and other meanings: `remove` takes an item and no position, and `mode` gives one value. */
function refused(name: string): Builtin {
  const fault = new Fault(
    "unsupported-logic",
    `Ruling does not run Signavio's ${name}(), which differs from the standard's`,
  );
  return builtin({ name, parameters: { arguments: "list" }, spread: "always", returns: "Any", run: () => fault });
}

function withNamedLogic(decision: Decision): Decision {
  if (!decision.extensions?.some(({ name }) => name === "MultiInstanceDecisionLogic")) return decision;
  return { ...decision, logic: { kind: "unknown", detail: "it is a multi-instance decision of Signavio" } };
}

let library: Library | undefined;

export function signavio(): Dialect {
  library ??= extendLibrary(standardLibrary, [
    ...Object.entries(spellings).map(([name, known]) => ({ ...standardLibrary.get(known)![0], name })),
    ...withShortOffsets("time"),
    ...withShortOffsets("date and time"),
    refused("remove"),
    refused("mode"),
  ]);
  return {
    ...standard,
    name: "signavio",
    library,
    transform: (definitions) => ({ ...definitions, decisions: definitions.decisions.map(withNamedLogic) }),
  };
}
