// The readers and writers on every model of the conformance suite and of other tools.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readModel, writeDmn, writeVdj } from "../../src/formats/index.ts";
import { hasShared, shared } from "../support.ts";
import { sharedModels } from "./models.ts";
import { hasXmllint, moddleWarnings, vdjProblems, xsdProblems } from "./validators.ts";

const read = (path: string) => readModel(readFileSync(shared(path)));
const fitsVdj = (path: string) => {
  try {
    return Boolean(writeVdj(read(path)));
  } catch {
    return false;
  }
};

describe.skipIf(!hasShared)("shared models", () => {
  test.each(sharedModels)("%s is read whole, and written stably", (path) => {
    const diagnostics = [];
    const model = readModel(readFileSync(shared(path)), { diagnostics });
    expect(diagnostics).toEqual([]);
    expect(JSON.stringify(model)).not.toMatch(/"kind":"unknown"|"typeRef":"\w+:/);
    const before = structuredClone(model);
    const xml = writeDmn(model);
    expect(model).toEqual(before);
    expect(writeDmn(readModel(xml))).toBe(xml);
  });

  test("VDJ output fits the schema, and is the same after a trip through XML", () => {
    for (const path of sharedModels.filter(fitsVdj)) {
      const text = writeVdj(read(path));
      expect(vdjProblems(JSON.parse(text)), path).toEqual([]);
      expect(writeVdj(readModel(writeDmn(readModel(text)))), path).toBe(text);
    }
  });

  test.skipIf(!hasXmllint).each(["1.2", "1.3", "1.4", "1.5"] as const)(
    "DMN %s fits the schema (needs xmllint)",
    (version) => {
      const documents = sharedModels.map((path) => [path, writeDmn(read(path), { version })]);
      expect(xsdProblems(Object.fromEntries(documents), version)).toEqual([]);
    },
  );

  test("dmn-moddle reads DMN 1.3 output with no warning", async () => {
    const found = [];
    for (const path of sharedModels) {
      for (const warning of await moddleWarnings(writeDmn(read(path), { version: "1.3" })))
        found.push(`${path}: ${warning}`);
    }
    // A shape of an imported element is valid DMN, but dmn-moddle reads one file at a time.
    expect(found.filter((warning) => !/unresolved reference <\w+:/.test(warning)).slice(0, 10)).toEqual([]);
  });
});
