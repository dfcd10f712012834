// Loads the chart libraries from their single-file builds. These start several times as fast as their modules, and are
// apart from any copy that the host uses, so that our maps never reach the host's charts.
import { cachedDataVersionTag } from "node:v8";
import { compileCached } from "./code-cache.ts";
import { vendoredPath } from "./vendored.ts";

const builds = {
  vega: "vega/build/vega.min.js",
  "vega-lite": "vega-lite/build/vega-lite.min.js",
  echarts: "echarts/dist/echarts.min.js",
} as const;

/** `needs` is the library that this one requires, if any. */
export function loadLibrary<Library>(name: keyof typeof builds, needs?: object): Library {
  // The service runs under other V8 flags than the command, and each would replace the other's cache.
  const cache = vendoredPath(`.cache/ruling/${name}-${cachedDataVersionTag()}`);
  const { run, save } = compileCached(vendoredPath(builds[name]), cache);
  // Saving waits until the first chart is drawn, so that the cache holds the functions that drawing needs.
  if (save) setImmediate(save);
  const module = { exports: {} };
  run(module, () => needs);
  return module.exports as Library;
}
