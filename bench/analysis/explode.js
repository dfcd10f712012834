// Checks and compares tables that no proof can finish, and prints what that took. It runs in a process of its own.
import { checkModel, diffModels } from "../../dist/analysis.js";
import { scattered, sourceOf } from "./tables.js";

const rules = scattered(10_000, 12, { tested: 6, width: 0.6 });
const start = performance.now();
// With one output for all, a rule can only be shown needless, or a new order harmless, by going through every region.
const same = rules.map(({ box }) => ({ box, output: 1 }));
const { unproved } =
  process.argv[2] === "check"
    ? checkModel(sourceOf(rules, "FIRST"))
    : diffModels(sourceOf(same, "FIRST"), sourceOf(same.toReversed(), "ANY"));
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ seconds, megabytes: process.resourceUsage().maxRSS / 1024, unproved }));
