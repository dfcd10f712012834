// The libraries whose code or data lies inside dist/. npm takes them for tools of development, so users' audits miss them.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Each part of the build writes the licences of what it took in. The CommonJS entries take no more than the modules. */
const LICENCE_FILES = [
  "THIRD-PARTY-LICENSES.md",
  "THIRD-PARTY-LICENSES.command.md",
  "vendor/THIRD-PARTY-LICENSES.md",
  "web/assets/licences.txt",
];
const HEADING = /^## (\S+) - (\d\S*)(?: \((.*)\))?$/m;

/** Each has its `name`, `version` and `license`, and the `notice` that must go with its code. */
export function bundledLibraries(dist, files = LICENCE_FILES) {
  const libraries = new Map();
  for (const file of files) {
    for (const notice of readFileSync(join(dist, file), "utf8")
      .split(/^(?=## \S+ - \d)/m)
      .slice(1)) {
      const [, name, version, license] = HEADING.exec(notice);
      libraries.set(`${name}@${version}`, { name, version, license, notice: notice.trim() });
    }
  }
  return [...libraries.keys()].sort().map((key) => libraries.get(key));
}

/** Writes the list in CycloneDX's format, which scanners of vulnerabilities read. */
export function writeBillOfMaterials(dist, manifest, libraries) {
  const componentOf = ({ name, version, license }) => ({
    type: "library",
    name,
    version,
    purl: `pkg:npm/${name.replace("@", "%40")}@${version}`,
    ...(license && { licenses: [{ license: { name: license } }] }),
  });
  const bill = {
    bomFormat: "CycloneDX",
    specVersion: "1.5",
    version: 1,
    metadata: { component: componentOf(manifest) },
    components: libraries.map(componentOf),
  };
  writeFileSync(join(dist, "bundled.cdx.json"), `${JSON.stringify(bill, null, 2)}\n`);
}
