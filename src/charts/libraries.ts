// Loads the chart libraries from their single-file builds. These start several times as fast as their modules, and are
// apart from any copy that the host uses, so that our font metrics and maps never reach the host's charts.

import { dirname } from "node:path";
import { Script } from "node:vm";
import { vendoredPath } from "./vendored.ts";

const { closeSync, mkdirSync, openSync, readFileSync, renameSync, statSync, writeFileSync } =
  process.getBuiltinModule("node:fs");

const builds = {
  vega: "vega/build/vega.min.js",
  "vega-lite": "vega-lite/build/vega-lite.min.js",
  echarts: "echarts/dist/echarts.min.js",
} as const;

/** `needs` is the library that this one requires, if any. */
export function loadLibrary<Library>(name: keyof typeof builds, needs?: object): Library {
  const filename = vendoredPath(builds[name]);
  const source = `(function (exports, module, require, setTimeout) {${readFileSync(filename, "utf8")}\n})`;
  // Node 20 keeps no compiled code by itself. It goes beside the library, where whoever can change it can change the library.
  const { size, mtimeMs } = statSync(filename);
  const version = `${size}-${Math.floor(mtimeMs)}-${process.arch}-${process.versions.v8}`;
  const cache = vendoredPath(`.cache/ruling/${name}-${version}`);
  const cachedData = orNothing(() => readFileSync(cache));
  const script = new Script(source, { filename, cachedData });
  // V8 rejects code that was compiled under other flags. By the time of saving, the first chart is drawn,
  // and the functions that it ran are compiled too.
  if (!cachedData || script.cachedDataRejected) setImmediate(() => orNothing(() => save(script, cache)));
  const module = { exports: {} };
  // A still picture needs no timers, and those that ECharts sets would keep each chart in memory until they fire.
  script.runInThisContext()(
    module.exports,
    module,
    () => needs,
    () => 0,
  );
  return module.exports as Library;
}

function save(script: Script, cache: string): void {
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
