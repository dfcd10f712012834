// A part of the build: copies the files that src/charts/vendored.ts lists to dist/vendor/, with their licences.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";
import lock from "../package-lock.json" with { type: "json" };
import { VENDORED } from "../src/charts/vendored.ts";

const installed: Record<string, { version?: string; license?: string; dependencies?: object }> = lock.packages;

/** A single-file build holds the code of its package's dependencies, so their licences go with it. */
function licences(): string {
  const folders = new Set(VENDORED.map((file) => `node_modules/${/^(?:@[^/]+\/)?[^/]+/.exec(file)}`));
  for (const folder of folders) {
    for (const name of Object.keys(installed[folder].dependencies ?? {})) {
      const nested = `${folder}/node_modules/${name}`;
      folders.add(nested in installed ? nested : `node_modules/${name}`);
    }
  }
  const sections = [...folders].sort().map((folder) => {
    const { version, license } = installed[folder];
    const texts = readdirSync(folder, { withFileTypes: true })
      .flatMap((entry) =>
        entry.isDirectory() && entry.name === "licenses"
          ? readdirSync(join(folder, entry.name)).map((name) => join(entry.name, name))
          : entry.name,
      )
      .filter((name) => /^(?:licen[cs]e|notice)/i.test(name))
      .map((name) => readFileSync(join(folder, name), "utf8").trim());
    return [`## ${folder.split("node_modules/").at(-1)} - ${version} (${license})`, ...texts].join("\n\n");
  });
  return `# Licenses\n\nThe files in this folder come from these packages.\n\n${sections.join("\n\n")}\n`;
}

export const vendor: Plugin = {
  name: "vendor",
  applyToEnvironment: ({ name }) => name === "modules",
  generateBundle() {
    for (const file of VENDORED) {
      this.emitFile({ type: "asset", fileName: `vendor/${file}`, source: readFileSync(join("node_modules", file)) });
    }
    this.emitFile({ type: "asset", fileName: "vendor/THIRD-PARTY-LICENSES.md", source: licences() });
  },
};
