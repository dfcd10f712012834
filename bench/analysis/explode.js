// Checks or compares a table that no proof can finish, and prints what that took. It runs in a process of its own.
import { checkModel, diffModels } from "../../dist/analysis.js";
import { scattered, sourceOf } from "./tables.js";

// Many rules lie over each input, and with one output for all, only going through every region shows that none is missed.
const rules = scattered(10_000, 12, { tested: 8, width: 0.75, oneSided: true }).map(({ box }) => ({ box, output: 1 }));
const source = sourceOf(rules, "FIRST");
const start = performance.now();
const { unproved } =
  process.argv[2] === "check" ? checkModel(source) : diffModels(source, sourceOf(rules.toReversed(), "ANY"));
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ seconds, megabytes: process.resourceUsage().maxRSS / 1024, unproved }));
