// Says when a model is turned into JavaScript.
import { RulingError } from "../diagnostics/index.ts";
import type { CodeGenerator, Generated, Target } from "../engine/index.ts";
import { generate } from "./generate.ts";

export type Codegen = "auto" | "always" | "off";

/** Generating takes about as long as this many calls of the closures. */
const HOT_CALLS = 1000;

/** A fault in the generator must cost a running program only speed. Under "always", as in tests, it is thrown. */
function ifPossible(target: Target): Generated | undefined {
  try {
    return generate(target);
  } catch {
    return undefined;
  }
}

/** `chosen` goes before the environment's `RULING_CODEGEN`. Nothing is generated outside Node. */
export function codeGenerator(chosen: Codegen | undefined): CodeGenerator | undefined {
  const { process, navigator } = globalThis as Partial<typeof globalThis>;
  // Cloudflare's workers imitate `process`.
  const isNode = process?.release?.name === "node" && navigator?.userAgent !== "Cloudflare-Workers";
  const mode = chosen ?? ((isNode && process.env.RULING_CODEGEN) || "auto");
  if (mode !== "auto" && mode !== "always" && mode !== "off")
    throw new RulingError(
      "usage",
      `${chosen ? "codegen" : "RULING_CODEGEN"} cannot be ${JSON.stringify(mode)}`,
      {},
      'it is "auto", "always" or "off"',
    );
  if (!isNode || mode === "off") return undefined;
  return mode === "always" ? { generate, after: 0 } : { generate: ifPossible, after: HOT_CALLS };
}
