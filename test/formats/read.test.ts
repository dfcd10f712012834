// The readers, on the shared models and on small documents.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readModel } from "../../src/formats/read.ts";
import { hasShared, shared } from "../support.ts";
import { sharedModels } from "./models.ts";

describe.skipIf(!hasShared)("shared models", () => {
  test.each(sharedModels)("%s is read whole", (path) => {
    const diagnostics = [];
    const model = readModel(readFileSync(shared(path)), { diagnostics });
    expect(diagnostics).toEqual([]);
    expect(JSON.stringify(model)).not.toMatch(/"kind":"unknown"|"typeRef":"\w+:/);
  });
});
