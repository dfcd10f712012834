// Small files of other engines that were once misread, each as it is and after a conversion to the other format.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { writeDmn, writeVdj } from "../../src/formats/index.ts";
import { loadModel } from "../../src/index.ts";
import { loadModelFile } from "../../src/node.ts";
import { hasShared, shared } from "../support.ts";

const lines = hasShared ? readFileSync(shared("faults", "cases.jsonl"), "utf8").trim().split("\n") : [];
const cases = lines.map((line) => JSON.parse(line)).filter(({ kind }) => kind === "dialects");

describe.skipIf(!hasShared)("faults", () => {
  test.each(cases)("$file: $why", async ({ file, importRoot, inputs, decision, accept, expected }) => {
    const model = await loadModelFile(shared("faults", file), {
      importRoot: importRoot && shared("faults", importRoot),
    });
    const converted = importRoot ? [] : [writeDmn, writeVdj].map((write) => loadModel(write(model.definitions)));
    for (const each of [model, ...converted]) {
      const { outputs, diagnostics } = each.evaluate(inputs, { decision });
      expect(Object.values(outputs)).toEqual([accept === "error" ? null : expected]);
      expect(diagnostics.some(({ severity }) => severity === "error")).toBe(accept === "error");
    }
  });
});
