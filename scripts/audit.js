// Asks the registry for the known vulnerabilities of all that users get: the dependencies, and the libraries inside dist/.
// It exits with 0 for none, with 1 for some, and with 2 where there was no audit.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

function notAudited(reason) {
  console.error(`NOT AUDITED: ${reason}`);
  process.exit(2);
}

const { packages } = readJson("package-lock.json");
const { components } = readJson("dist/bundled.cdx.json");
const bundled = new Set(components.map(({ name, version }) => `${name}@${version}`));
const idOf = (folder) => `${packages[folder].name ?? folder.split("node_modules/").at(-1)}@${packages[folder].version}`;
const installed = Object.keys(packages).filter(Boolean);
const shipped = new Set(installed.filter((folder) => !packages[folder].dev || bundled.has(idOf(folder))));

// npm audits what the lock file lists, so a library that is missing there would pass unseen.
const unlisted = [...bundled].filter((id) => !installed.some((folder) => idOf(folder) === id));
if (unlisted.length > 0) {
  console.error(`dist/ holds libraries that package-lock.json does not list: ${unlisted.join(", ")}`);
  process.exit(1);
}

const { stdout, stderr } = spawnSync("npm audit --json --package-lock-only --include=dev --offline=false", {
  shell: true,
  encoding: "utf8",
  maxBuffer: 1 << 26,
});
const report = stdout.startsWith("{") ? JSON.parse(stdout) : { message: stderr.trim() };
if (!report.vulnerabilities)
  notAudited(`the registry's audit endpoint gave no report: ${report.message || stderr.trim()}`);

// An entry whose `via` holds only names is listed for a dependency of its own, which has its own entry.
const findings = Object.values(report.vulnerabilities).flatMap(({ nodes, via }) => {
  const ids = [...new Set(nodes.filter((folder) => shipped.has(folder)).map(idOf))];
  const advisories = ids.length > 0 ? via.filter((each) => typeof each === "object") : [];
  return advisories.map(
    ({ severity, title, range, url }) => `${ids.join(", ")}: ${severity} in ${range}: ${title} ${url}`,
  );
});
for (const finding of findings) console.error(finding);
console.log(`audited ${shipped.size} packages, ${bundled.size} of them bundled; advisories: ${findings.length}`);
process.exitCode = findings.length > 0 ? 1 : 0;
