// Builds dist/: one bundle for each entry in package.json, the command, and each worker thread.
import { existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { defineConfig } from "vite";
import manifest from "./package.json" with { type: "json" };

const entries = Object.values(manifest.exports)
  .filter((target) => typeof target === "object")
  .map((target) => [basename(target.default, ".js"), target.types.replace(/^.\/dist\/types(.*)\.d\.ts$/, "src$1.ts")]);

const workers = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".worker.ts"))
  .map((path) => [basename(path, ".ts"), `src/${path}`]);

const engineLibraries = ["decimal.js", "saxes", "xmlchars", "lossless-json", "zod"];
const chartLibraries = [
  /^vega/,
  /^d3-/,
  "internmap",
  "delaunator",
  "robust-predicates",
  "topojson-client",
  "json-stringify-pretty-compact",
];

export default defineConfig({
  // Loose, these libraries take several times as long to import as Node takes to start.
  ssr: { noExternal: [...engineLibraries, ...chartLibraries] },
  build: {
    ssr: true,
    target: "node20",
    license: { fileName: "THIRD-PARTY-LICENSES.md" },
    rolldownOptions: {
      // Vega tries to import it, and does without.
      external: ["canvas"],
      input: Object.fromEntries(
        [...entries, ...workers, ["cli", "src/cli/main.ts"]].filter(([, source]) => existsSync(source)),
      ),
      // Chunks lie beside the entries, so that any module finds ../assets and the workers from its own URL.
      output: { topLevelVar: false, entryFileNames: "[name].js", chunkFileNames: "[name]-[hash].js" },
    },
  },
});
