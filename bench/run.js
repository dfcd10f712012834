// Runs the suites named as arguments, or all of them, each in a process of its own so that none warms another.
// `--quick` takes fewer rounds, `--verbose` prints every row, and `--write` stores the results in docs/performance.md.
// `--features` has the workbench's suite time each feature too.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const folder = join(import.meta.dirname, "suites");
const suites = readdirSync(folder).map((file) => file.replace(/\.js$/, ""));
const options = Object.fromEntries(
  ["quick", "write", "verbose", "features"].map((name) => [name, { type: "boolean" }]),
);
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const flags = Object.keys(values).map((name) => `--${name}`);

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model}`);
for (const suite of positionals.length > 0 ? positionals : suites) {
  if (!suites.includes(suite)) throw new Error(`No suite "${suite}". The suites are ${suites.join(", ")}.`);
  const args = ["--expose-gc", join(folder, `${suite}.js`), ...flags];
  if (spawnSync(process.execPath, args, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
