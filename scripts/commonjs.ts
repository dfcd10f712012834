// A part of the build: the entries again as CommonJS, for loaders that cannot require an ES module, such as Jest's.
import type { EnvironmentOptions, Plugin } from "vite";

const REQUIRE_BESIDE = /process\s*\.getBuiltinModule\("node:module"\)\s*\.createRequire\([^;]*?"(\.\/\w+)\.js",?\s*\)/;

/** Node's own `require` would load a second engine beside the one that such a loader holds. */
export const ownRequire: Plugin = {
  name: "own-require",
  enforce: "pre",
  applyToEnvironment: ({ name }) => name === "commonjs",
  transform: {
    filter: { id: /src[\\/]dialects[\\/]on-demand\.ts$/ },
    handler(code) {
      if (!REQUIRE_BESIDE.test(code)) this.error("the call that loads a dialect on demand was not found");
      return code.replace(REQUIRE_BESIDE, 'require("$1.cjs")');
    },
  },
  resolveId: { filter: { id: /^\.\/\w+\.cjs$/ }, handler: (id) => ({ id, external: true }) },
};

/** The files lie beside the ES modules, and share their worker threads, assets and vendored files. */
export function commonjs(resolve: EnvironmentOptions["resolve"], entries: string[][]): EnvironmentOptions {
  return {
    consumer: "server",
    resolve,
    build: {
      target: "node20",
      emptyOutDir: false,
      minify: true,
      rolldownOptions: {
        input: Object.fromEntries(entries),
        preserveEntrySignatures: "strict",
        output: {
          format: "cjs",
          entryFileNames: "[name].cjs",
          chunkFileNames: "[name]-[hash].cjs",
          // Jest refuses `import()` unless Node runs with an experimental flag.
          dynamicImportInCjs: false,
        },
      },
    },
  };
}
