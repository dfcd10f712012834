// Zen's dialect is a sixth of the engine's size, so it is in no bundle and no start that does not need it.
import { RulingError } from "../diagnostics/index.ts";
import type { Dialect } from "./dialect.ts";

/** The engine is also compiled without Node's types. */
interface NodeGlobals {
  process: { getBuiltinModule(id: string): { createRequire(url: string): (id: string) => unknown } };
}

let makeZen: (() => Dialect) | undefined;

export function supplyZen(make: () => Dialect): void {
  makeZen = make;
}

export function zenDialect(): Dialect {
  try {
    // Node can load an ES module at once. The built entry lies beside this file's chunk.
    const { process } = globalThis as unknown as NodeGlobals;
    if (!makeZen)
      process.getBuiltinModule("node:module").createRequire((import.meta as { url: string }).url)("./zen.js");
    return makeZen!();
  } catch {
    const hint = 'in a browser or a bundle, add: import "ruling/zen"';
    throw new RulingError(
      "usage",
      "the model is a GoRules graph, and the part of Ruling that runs it is not loaded",
      {},
      hint,
    );
  }
}
