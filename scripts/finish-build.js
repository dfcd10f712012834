// The last step of the build: makes the types serve both module systems, and lists the libraries that dist/ holds.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { bundledLibraries, writeBillOfMaterials } from "./bundled.js";

// An ES module can import the types of a CommonJS one, and not the other way round. So the types stand once, as
// CommonJS, and each entry has a line that exports them again.
writeFileSync("dist/types/package.json", '{ "type": "commonjs" }\n');
for (const { types } of Object.values(manifest.exports)) {
  if (types) writeFileSync(types.import, `export * from "./${basename(types.default, ".d.ts")}.js";\n`);
}

writeBillOfMaterials("dist", manifest, bundledLibraries("dist"));

// This entry is data, which its source map would hold a second time.
const embedded = manifest.exports["./router"].module;
rmSync(`${embedded}.map`, { force: true });
writeFileSync(embedded, readFileSync(embedded, "utf8").replace(/^\/\/# sourceMappingURL=.*/m, ""));
