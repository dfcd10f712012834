// Where the tests and the benchmarks find data that is not in the repository. CONTRIBUTING.md says what goes there.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

const named = process.env.RULING_TEST_DATA;
const folder = resolve(import.meta.dirname, "..", named || "../shared");
// With a misspelt folder, every test that needs it would be skipped, and the run would pass.
if (named && !existsSync(folder)) throw new Error(`RULING_TEST_DATA names ${folder}, which does not exist`);

export const shared = (...path) => join(folder, ...path);

/** Whether the folder holds all of these parts. */
export const hasData = (...parts) => parts.every((part) => existsSync(shared(part)));

/** Whether the folder is complete, with the parts that no public repository holds. */
export const hasShared = hasData(
  "tck",
  "real-models",
  "contracts",
  "faults",
  "charts",
  "router",
  "zen",
  "feel-reports.jsonl",
);
