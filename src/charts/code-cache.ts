// Runs a large CommonJS file from the code that V8 compiled in an earlier process, which Node 20 does not keep itself.
import { dirname } from "node:path";
import { Script } from "node:vm";

const { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } = process.getBuiltinModule("node:fs");

export interface CachedModule {
  /** Runs the file, which fills in `module.exports`. */
  run(module: { exports: object }, require: (id: string) => unknown): void;
  /** Set where the cache is missing or stale. Call it after some work: V8 keeps only the functions that have run. */
  save: (() => void) | undefined;
}

/**
 * Keep `cachePath` within the package, so that only someone who can change the package's code can change the cache.
 *
 * V8 accepts cached code for any source of the same length. So a cache file starts with the source that it was made
 * from, and is used only for the same bytes. Comparing them takes less time than loading `node:crypto` for a hash.
 */
export function compileCached(filename: string, cachePath: string): CachedModule {
  const source = readFileSync(filename);
  const file = `${cachePath}-${process.arch}-${process.versions.v8}.cache`;
  const stored = ignoringErrors(() => readFileSync(file));
  const cachedData = stored?.subarray(0, source.length).equals(source) ? stored.subarray(source.length) : undefined;
  const wrapped = `(function (module, exports, require, __filename, __dirname) {${source}\n})`;
  const script = new Script(wrapped, { filename, cachedData });
  // V8 rejects code that was compiled under other flags.
  const isCurrent = cachedData !== undefined && !script.cachedDataRejected;
  const save = () => {
    mkdirSync(dirname(file), { recursive: true });
    // Other processes may read the cache meanwhile, so it appears in one step.
    const draft = `${file}.${crypto.randomUUID()}`;
    // A read-only folder fails here, before the slow serialisation.
    writeFileSync(draft, source, { flag: "wx" });
    appendFileSync(draft, script.createCachedData());
    renameSync(draft, file);
  };
  return {
    run: (module, require) => script.runInThisContext()(module, module.exports, require, filename, dirname(filename)),
    save: isCurrent ? undefined : () => ignoringErrors(save),
  };
}

/** The cache only saves time, so a folder that cannot be read or written is no error. */
function ignoringErrors<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
