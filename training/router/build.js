// Trains the shipped classifiers. Run it after any change to the requests, the word lists or the cues.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runnerImport } from "vite";
import { readRequests } from "./requests.js";

const root = join(import.meta.dirname, "../..");
const { module } = await runnerImport(join(root, "src/router/assistant/classifiers.ts"));
const requests = readRequests("requests");
const saved = module.trainAssistant(requests);
writeFileSync(join(root, "assets/router/classifiers.bin"), saved);
console.log(`Trained on ${requests.length} requests: assets/router/classifiers.bin, ${saved.length} bytes`);
