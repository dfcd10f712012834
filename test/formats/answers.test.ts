// Converting never changes an answer: the conformance suite and other tools' models, after each way round.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { chooseDialect } from "../../src/dialects/index.ts";
import { readModel, writeDmn, writeVdj } from "../../src/formats/index.ts";
import { loadModelFile } from "../../src/node.ts";
import { hasShared, ruling, scratch, shared } from "../support.ts";
import { sharedModels } from "./models.ts";

const ways = {
  "XML to XML": (model) => writeDmn(model),
  "XML to DMN 1.3": (model) => writeDmn(model, { version: "1.3" }),
  "XML to VDJ to XML": (model) => writeDmn(readModel(writeVdj(model))),
};

/** A copy of a shared folder with each model converted. One that is refused stays as it is, and is listed. */
function converted(name: string, convert: (model) => string) {
  const folder = scratch();
  cpSync(shared(name), join(folder, name), { recursive: true });
  const refused = new Map<string, string>();
  for (const path of sharedModels.filter((each) => each.startsWith(name))) {
    try {
      writeFileSync(join(folder, path), convert(readModel(readFileSync(shared(path)))));
    } catch (error) {
      if (error.code !== "conversion-refused") throw error;
      refused.set(path, error.message);
    }
  }
  return { folder, refused };
}

function statuses(folder: string): string[] {
  const { cases } = JSON.parse(ruling(["test", "tck", "--json"], { cwd: folder }).stdout);
  return cases.map(({ file, name, status }) => `${file} ${name}: ${status}`);
}

let original: string[] | undefined;

describe.skipIf(!hasShared).each(Object.entries(ways))("%s", (way, convert) => {
  test("each case of the conformance suite ends as it does on the original", () => {
    const { folder, refused } = converted("tck", convert);
    const after = statuses(folder);
    original ??= statuses(shared());
    expect(after).toEqual(original);
    for (const reason of refused.values())
      expect([way, reason]).toEqual(["XML to VDJ to XML", expect.stringMatching(/import/)]);
    const ofConverted = after.filter((line) => ![...refused.keys()].some((path) => line.startsWith(dirname(path))));
    const passed = ofConverted.filter((line) => line.endsWith("passed")).length;
    expect(passed).toBeGreaterThan(3300);
    const models = sharedModels.filter((path) => path.startsWith("tck")).length;
    console.log(
      `${way}: ${models - refused.size} models converted, whose ${passed} cases pass; ${refused.size} refused`,
    );
  }, 60_000);

  test("each model of another tool keeps its dialect, and the problems found at load", async () => {
    const { folder } = converted("real-models", convert);
    for (const path of sharedModels.filter((each) => each.startsWith("real-models"))) {
      const loaded = async (root: string) => {
        const { diagnostics } = await loadModelFile(join(root, path));
        const { name } = chooseDialect(undefined, readModel(readFileSync(join(root, path))));
        return [name, ...diagnostics.map(({ severity, code }) => `${severity} ${code}`).sort()];
      };
      expect(await loaded(folder), path).toEqual(await loaded(shared()));
    }
  }, 60_000);

  test("each case of another tool's model gives the same outputs and diagnostics", async () => {
    const { folder } = converted("real-models", convert);
    const lines = readFileSync(shared("real-models/cases.jsonl"), "utf8").trim().split("\n");
    for (const { model, decision, inputs } of lines.map((line) => JSON.parse(line))) {
      const answer = async (root: string) => {
        const { outputs, diagnostics } = (await loadModelFile(join(root, "real-models", model))).evaluate(inputs, {
          decision,
        });
        return { outputs, diagnostics: diagnostics.map(({ severity, code }) => `${severity} ${code}`) };
      };
      expect(await answer(folder), model).toEqual(await answer(shared()));
    }
  }, 60_000);
});
