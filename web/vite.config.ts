// Builds the workbench into dist/web/, from where the service serves it.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

const inProject = (path: string) => join(import.meta.dirname, "..", path);

/** Vite lists the licences of the scripts that it bundles, and not those of fonts. */
const fontLicence: Plugin = {
  name: "font-licence",
  generateBundle() {
    const source = readFileSync(inProject("node_modules/@fontsource-variable/inter/LICENSE"));
    this.emitFile({ type: "asset", fileName: "assets/font-licence.txt", source });
  },
};

/** The editor's icon font comes in five formats, of which every browser that runs the page reads the first. */
const oneFontFormat: Plugin = {
  name: "one-font-format",
  enforce: "pre",
  transform: {
    filter: { id: /dmn-font[\\/]css[\\/]dmn\.css$/ },
    handler: (css) => css.replace(/src: [^;]*;\s*src: [^;]*;/, "src: url('../font/dmn.woff2') format('woff2');"),
  },
};

/** The service sends a file's compressed twin to the browsers that take it. */
const compressed: Plugin = {
  name: "compressed",
  writeBundle({ dir }, bundle) {
    for (const file of Object.keys(bundle)
      .filter((name) => /\.(?:js|css)$/.test(name))
      .map((name) => join(dir!, name)))
      writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9 }));
  },
};

export default defineConfig({
  root: import.meta.dirname,
  base: "./",
  // The service puts a fresh value in its place for each request.
  html: { cspNonce: "{nonce}" },
  plugins: [fontLicence, oneFontFormat, compressed],
  resolve: {
    alias: [
      { find: /^ruling$/, replacement: inProject("src/index.ts") },
      { find: /^ruling\/zen$/, replacement: inProject("src/zen.ts") },
      { find: /^ruling\/(formats|analysis)$/, replacement: inProject("src/$1/index.ts") },
    ],
  },
  worker: { format: "es" },
  build: {
    outDir: inProject("dist/web"),
    emptyOutDir: true,
    // The content security policy allows no font from a data: URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1500,
    license: { fileName: "assets/licences.txt" },
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
  },
});
