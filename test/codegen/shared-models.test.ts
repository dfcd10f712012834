// Generated code equals the closures on the conformance suite and on models from other tools.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { readTckFile } from "../../src/formats/tests/tck.ts";
import { loadModelFile } from "../../src/node.ts";
import { hasShared, shared } from "../support.ts";
import { comparing, tally } from "./support.ts";

const odd = [null, undefined, "7", 0, -1.5, true, [], {}];

async function load(path) {
  return comparing(await loadModelFile(path, { codegen: "always" }), await loadModelFile(path, { codegen: "off" }));
}

/** The inputs as they are, then with each replaced by each odd value. */
function compareVariants({ compare }, inputs, options, counts) {
  counts.add(compare(inputs, options));
  for (const name of Object.keys(inputs)) for (const value of odd) compare({ ...inputs, [name]: value }, options);
}

describe.skipIf(!hasShared)("generated code equals the closures", () => {
  test("on the conformance suite", { timeout: 180_000 }, async () => {
    const counts = tally();
    for (const file of readdirSync(shared("tck"), { recursive: true }).filter((path) => path.endsWith(".xml"))) {
      const tests = readTckFile(readFileSync(shared("tck", file), "utf8"), file);
      const both = await load(join(shared("tck", dirname(file)), tests.model));
      const decisions = new Set(both.generated.definitions.decisions.map(({ name }) => name));
      for (const { inputs, expected, service } of tests.cases) {
        const selections = service
          ? [{ service }]
          : expected.flatMap(([decision]) => (decisions.has(decision) ? { decision } : []));
        for (const selection of selections) compareVariants(both, inputs, { ...selection, exact: "auto" }, counts);
      }
    }
    expect(counts.share()).toBeGreaterThan(0.9);
  });

  test("on the cases of real models", async () => {
    const counts = tally();
    for (const line of readFileSync(shared("real-models", "cases.jsonl"), "utf8").trim().split("\n")) {
      const { model, decision, inputs } = JSON.parse(line);
      compareVariants(await load(shared("real-models", model)), inputs, { decision }, counts);
    }
    expect(counts.share()).toBeGreaterThan(0.8);
  });
});
