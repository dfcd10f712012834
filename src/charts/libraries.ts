// Loads the chart libraries from their single-file builds. These start several times as fast as their modules, and are
// apart from any copy that the host uses, so that our font metrics and maps never reach the host's charts.

import { cachedScript } from "./code-cache.ts";
import { vendoredPath } from "./vendored.ts";

const { readFileSync, statSync } = process.getBuiltinModule("node:fs");

const builds = {
  vega: "vega/build/vega.min.js",
  "vega-lite": "vega-lite/build/vega-lite.min.js",
  echarts: "echarts/dist/echarts.min.js",
} as const;

/** `needs` is the library that this one requires, if any. */
export function loadLibrary<Library>(name: keyof typeof builds, needs?: object): Library {
  const filename = vendoredPath(builds[name]);
  const source = `(function (exports, module, require, setTimeout) {${readFileSync(filename, "utf8")}\n})`;
  const { size, mtimeMs } = statSync(filename);
  const version = `${size}-${Math.floor(mtimeMs)}-${process.arch}-${process.versions.v8}`;
  const cache = vendoredPath(`.cache/ruling/${name}-${version}`);
  const { script, save } = cachedScript(source, filename, cache);
  // By then the first chart is drawn.
  if (save) setImmediate(save);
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
