// Builds dist/: the entries in package.json, the worker threads and the command as ES modules, then the entries as
// CommonJS, and the command's start.
import { existsSync, readdirSync } from "node:fs";
import { resolve as absolute, basename, dirname } from "node:path";
import { defineConfig, type EnvironmentOptions, esmExternalRequirePlugin, type Plugin } from "vite";
import manifest from "./package.json" with { type: "json" };
import { commonjs, ownRequire } from "./scripts/commonjs.ts";
import { vendor } from "./scripts/vendor.ts";

const entries = Object.values(manifest.exports)
  .filter((target) => typeof target === "object")
  .map((target) => [
    basename(target.default, ".js"),
    target.types.default.replace(/^.\/dist\/types(.*)\.d\.ts$/, "src$1.ts"),
  ]);

const workers = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".worker.ts"))
  .map((path) => [basename(path, ".ts"), `src/${path}`]);

const others = Object.entries({ cli: "src/cli/main.ts", "router.embedded": "src/router/embedded.ts" });

// In node_modules, these libraries take several times as long to import as Node takes to start, or far more room than
// their code needs. They are devDependencies, except zod: the public types name it, and `ai` needs it as a peer. None of
// its objects reach a caller.
const bundled = [
  "@dagrejs/dagre",
  "@zip.js/zip.js",
  "commander",
  "jsonc-parser",
  "lru-cache",
  "papaparse",
  // For the engine, whose bundle for browsers the other would make 5 kB larger.
  "quick-lru",
  "string-width",
  "strip-ansi",
  "ansi-regex",
  "get-east-asian-width",
  "saxes",
  "xmlchars",
  "yaml",
  "zod",
  /^d3-/,
  "internmap",
  "topojson-client",
];

// The engine also runs in browsers, so a library's build for Node alone must not be chosen.
const resolve = { noExternal: bundled, conditions: ["module", "browser"], mainFields: ["browser", "module"] };

/**
 * What `loadModel` imports that browsers do without. In dist/ each is an entry of its own, so that
 * the field `browser` of package.json can swap it for the lighter one.
 */
const swaps = [
  { name: "read-model", importer: "src/index.ts", full: "src/formats/read.ts", light: "src/formats/read-standard.ts" },
  { name: "codegen", importer: "src/codegen/index.ts", full: "src/codegen/generate.ts", light: "src/codegen/none.ts" },
];

const swapped = swaps.flatMap(({ name, full, light }) => [
  [name, full],
  [`${name}.browser`, light],
]);

const swapping: Plugin = {
  name: "swapping",
  enforce: "pre",
  resolveId(id, from = "") {
    const swap = swaps.find(
      ({ importer, full }) => absolute(from) === absolute(importer) && absolute(dirname(from), id) === absolute(full),
    );
    if (!swap) return undefined;
    // The command loads Markdown's reader by itself when it needs it, but its batches need the generator.
    if (this.environment.name === "start")
      return this.resolve(absolute(swap.name === "codegen" ? swap.full : swap.light));
    return { id: `./${swap.name}.${this.environment.name === "commonjs" ? "cjs" : "js"}`, external: true };
  },
};

const modules: EnvironmentOptions = {
  consumer: "server",
  resolve,
  build: {
    target: "node20",
    sourcemap: true,
    license: { fileName: "THIRD-PARTY-LICENSES.md" },
    rolldownOptions: {
      input: Object.fromEntries(
        [...entries, ...swapped, ...workers, ...others].filter(([, source]) => existsSync(source)),
      ),
      // Commander requires Node's modules. The bundler's shim for `require` would put `node:module` into every entry,
      // so those calls become imports, and the neutral platform leaves the shim out.
      plugins: [esmExternalRequirePlugin({ external: [/^node:/] })],
      platform: "neutral",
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
            {
              name: "engine",
              test: /[\\/]src[\\/](?:feel|model|resolve|engine|dialects|agents)[\\/](?!(?:zen|rename)[\\/])/,
            },
            // Under Node, `loadModel` imports these three. Each file more would add a millisecond to a program's start.
            {
              name: "readers",
              test: /[\\/]src[\\/](?:load|formats[\\/](?:namespaces|read-standard|shape|source|supplied|xml|xml-writer|dmn[\\/](?:cursor|read[\w-]*|upgrade)|jdm[\\/]read|markdown[\\/]diagnostics|vdj[\\/](?:fields|markers|read[\w-]*)))\.ts/,
              includeDependenciesRecursively: false,
            },
            {
              name: "cells",
              test: /[\\/]src[\\/]rows[\\/](?:cell|header|values[\\/](?!cell-reader)\w+)\.ts/,
              includeDependenciesRecursively: false,
            },
            {
              name: "markdown",
              test: /[\\/]src[\\/]formats[\\/](?:read\.ts|markdown[\\/](?!write|meaning|align|diagnostics)|spreadsheet[\\/](?:cells[\\/](?!write)|layouts[\\/](?:axes|cross|dmn)|(?:cell-readings|layout|names|parts|read-table|roles|settings|vocabulary)\.ts))/,
              includeDependenciesRecursively: false,
            },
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
  resolve,
  build: {
    target: "node20",
    emptyOutDir: false,
    minify: true,
    sourcemap: true,
    license: { fileName: "THIRD-PARTY-LICENSES.command.md" },
    rolldownOptions: {
      input: { quick: "src/cli/quick.ts" },
      preserveEntrySignatures: "allow-extension",
      output: {
        format: "cjs",
        entryFileNames: "[name].cjs",
        chunkFileNames: "[name]-[hash].cjs",
        dynamicImportInCjs: false,
        // One other character would make Node decode the whole bundle, and hold it at two bytes a character.
        charset: "ascii",
        topLevelVar: false,
        // The maps of the ES modules hold the same sources.
        sourcemapExcludeSources: true,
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

const environments = { modules, commonjs: commonjs(resolve, [...entries, ...swapped]), start, bin };

export default defineConfig({
  environments,
  plugins: [swapping, ownRequire, vendor],
  builder: {
    async buildApp(builder) {
      for (const name of Object.keys(environments)) await builder.build(builder.environments[name]);
    },
  },
});
