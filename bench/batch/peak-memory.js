// Loaded before a program, prints its peak resident memory in megabytes, all threads included, as its last line.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

if (isMainThread) process.on("exit", () => writeSync(1, `${process.resourceUsage().maxRSS / 1024}\n`));
