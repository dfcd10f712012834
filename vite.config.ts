// Builds dist/: the entries in package.json, the worker threads and the command as ES modules, then the command's start.
import { existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { defineConfig, type EnvironmentOptions, type Plugin } from "vite";
import manifest from "./package.json" with { type: "json" };
import { vendor } from "./scripts/vendor.ts";

const entries = Object.values(manifest.exports)
  .filter((target) => typeof target === "object")
  .map((target) => [basename(target.default, ".js"), target.types.replace(/^.\/dist\/types(.*)\.d\.ts$/, "src$1.ts")]);

const workers = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".worker.ts"))
  .map((path) => [basename(path, ".ts"), `src/${path}`]);

// Loose, these libraries take several times as long to import as Node takes to start.
const engineLibraries = ["decimal.js", "saxes", "xmlchars", "zod"];
const chartLibraries = [/^d3-/, "internmap", "topojson-client"];

const modules: EnvironmentOptions = {
  consumer: "server",
  resolve: { noExternal: [...engineLibraries, ...chartLibraries] },
  build: {
    target: "node20",
    license: { fileName: "THIRD-PARTY-LICENSES.md" },
    rolldownOptions: {
      input: Object.fromEntries(
        [...entries, ...workers, ["cli", "src/cli/main.ts"]].filter(([, source]) => existsSync(source)),
      ),
      output: {
        // Chunks lie beside the entries, so that any module finds ../assets and the workers from its own URL.
        entryFileNames: "[name].js",
        chunkFileNames: "[name]-[hash].js",
        // V8 treats a `const` of the same module as a constant, which the engine's closures gain from.
        topLevelVar: false,
        codeSplitting: {
          groups: [
            // Charts need the calendar, and must not load the engine for it.
            { name: "diagnostics", test: /[\\/]src[\\/](?:diagnostics[\\/]|feel[\\/]values[\\/]calendar)/ },
            { name: "engine", test: /[\\/]src[\\/](?:feel|model|engine|dialects|agents)[\\/]/ },
            {
              name: "charts",
              test: /[\\/]src[\\/]charts[\\/](?!maps|diagrams|from-)/,
              includeDependenciesRecursively: false,
            },
          ],
        },
      },
    },
  },
};

/** See src/cli/bin.ts. */
const start: EnvironmentOptions = {
  consumer: "server",
  // The part of zip.js that reads workbooks cannot be required.
  resolve: { noExternal: [...engineLibraries, "commander", "@zip.js/zip.js"] },
  build: {
    target: "node20",
    emptyOutDir: false,
    minify: true,
    license: { fileName: "THIRD-PARTY-LICENSES.command.md" },
    rolldownOptions: {
      input: { quick: "src/cli/quick.ts" },
      preserveEntrySignatures: "allow-extension",
      output: {
        format: "cjs",
        entryFileNames: "[name].cjs",
        chunkFileNames: "[name]-[hash].cjs",
        dynamicImportInCjs: false,
      },
    },
  },
};

const bin: EnvironmentOptions = {
  consumer: "server",
  build: {
    target: "node20",
    emptyOutDir: false,
    rolldownOptions: { input: "src/cli/bin.ts", output: { format: "cjs", entryFileNames: "ruling.cjs" } },
  },
};

/** Commander loads child_process for subcommands that are programs of their own. Ruling has none. */
const withoutChildProcess: Plugin = {
  name: "without-child-process",
  transform: {
    filter: { id: /commander[\\/]lib/ },
    handler: (code) => code.replace("require('node:child_process')", "{}"),
  },
};

const environments = { modules, start, bin };

export default defineConfig({
  environments,
  plugins: [vendor, withoutChildProcess],
  builder: {
    async buildApp(builder) {
      for (const name of Object.keys(environments)) await builder.build(builder.environments[name]);
    },
  },
});
