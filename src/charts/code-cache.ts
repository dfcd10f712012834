// Compiles a large script from V8's code of an earlier run, which Node 20 does not keep by itself.
import { dirname } from "node:path";
import { Script } from "node:vm";

const { closeSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } = process.getBuiltinModule("node:fs");

export interface CachedScript {
  script: Script;
  /** Set where the cache is to be written. Call it after some work: V8 keeps only the functions that have run. */
  save: (() => void) | undefined;
}

/** Put `cache` beside the script, where whoever can change it can change the script too. */
export function cachedScript(source: string, filename: string, cache: string): CachedScript {
  const cachedData = orNothing(() => readFileSync(cache));
  const script = new Script(source, { filename, cachedData });
  // V8 rejects code that was compiled under other flags.
  const isCurrent = cachedData !== undefined && !script.cachedDataRejected;
  return { script, save: isCurrent ? undefined : () => orNothing(() => write(script, cache)) };
}

function write(script: Script, cache: string): void {
  mkdirSync(dirname(cache), { recursive: true });
  const draft = `${cache}.${crypto.randomUUID()}`;
  const file = openSync(draft, "wx");
  try {
    writeFileSync(file, script.createCachedData());
  } finally {
    closeSync(file);
  }
  renameSync(draft, cache);
}

/** The cache is only a saving: a folder that cannot be read or written does without. */
function orNothing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
