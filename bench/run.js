// Runs the suites named as arguments, or all of them, each in a process of its own so that none warms another.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";

const folder = join(import.meta.dirname, "suites");
const suites = readdirSync(folder).map((file) => file.replace(/\.js$/, ""));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : suites;

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model}`);
for (const suite of chosen) {
  if (!suites.includes(suite)) throw new Error(`No suite "${suite}". The suites are ${suites.join(", ")}.`);
  const { status } = spawnSync(process.execPath, ["--expose-gc", join(folder, `${suite}.js`)], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
