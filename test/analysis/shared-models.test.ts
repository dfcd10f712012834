// Runs every part of the analysis over the conformance suite's models and those from other tools.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { beforeAll, describe, expect, test } from "vitest";
import { scriptedAgent } from "../../src/agents/scripted.ts";
import {
  checkModel,
  diffModels,
  exampleInputs,
  generateTests,
  jsonSchemas,
  typeScriptTypes,
} from "../../src/analysis/index.ts";
import { loadModel, type Model } from "../../src/index.ts";
import { allBoxes } from "../../src/model/walk.ts";
import { loadModelFile, readModelFile } from "../../src/node.ts";
import { hasShared, root, scratch, shared } from "../support.ts";

const SLOW = 300_000;
const tablesIn = ({ decisions, knowledgeModels }) =>
  [...decisions, ...knowledgeModels]
    .flatMap(({ logic }) => allBoxes(logic))
    .filter((box) => box.kind === "decisionTable");

describe.skipIf(!hasShared)("the shared models", () => {
  const models = new Map<string, Model>();
  const withTables = () => [...models].filter(([, model]) => tablesIn(model.definitions).length > 0);
  beforeAll(async () => {
    for (const folder of ["tck", "real-models"])
      for (const file of readdirSync(shared(folder), { recursive: true }) as string[])
        if (/\.(?:dmn|vdj)$/.test(file)) models.set(shared(folder, file), await loadModelFile(shared(folder, file)));
  }, SLOW);

  test("the gap in the shipping table is one region", () => {
    const { findings } = checkModel(models.get(shared("real-models/verdict/shipping_gap.vdj"))!);
    expect(findings).toMatchObject([{ kind: "gap", when: ["(10..50]", "-"], example: { Order: { weight_kg: 11 } } }]);
  });

  test("each is checked, and the example of each gap and overlap shows it", { timeout: SLOW }, () => {
    let shown = 0;
    for (const [file, model] of models) {
      for (const { kind, example, decision, through = decision, answers } of checkModel(model).findings) {
        if ((kind !== "gap" && kind !== "overlap") || !example || answers) continue;
        const { trace, diagnostics } = model.evaluate(example, { decision: through, trace: true });
        const hasGap = trace!.some(({ tables }) => tables.some(({ rules }) => rules.length === 0));
        expect(kind === "gap" ? hasGap : diagnostics.some(({ code }) => code === "hit-policy"), file).toBe(true);
        shown++;
      }
    }
    expect(shown).toBeGreaterThan(20);
  });

  test("each equals itself, and no loss of a rule that changes a generated test is called harmless", {
    timeout: SLOW,
  }, async () => {
    let caught = 0;
    for (const [file, model] of withTables()) {
      expect(diffModels(model, await loadModelFile(file)).equivalent, file).toBe(true);
      const { definitions, ...rest } = await readModelFile(file);
      tablesIn(definitions).at(-1)!.rules.shift();
      const edited = loadModel(definitions, rest);
      const { equivalent, decisions } = diffModels(model, edited, { budget: 3e7 });
      const { cases, now = "2026-01-01" } = generateTests(model, { budget: 3e7 });
      for (const { inputs, agent = {}, expect: expected } of cases) {
        const options = { agent: scriptedAgent(agent), clock: () => new Date(now), exact: "auto" as const };
        expect(
          (await model.evaluateAsync(inputs, { ...options, decision: Object.keys(expected) })).outputs,
          file,
        ).toEqual(expected);
        const [before, after] = await Promise.all(
          [model, edited].map((each) => each.evaluateAsync(inputs, { ...options, decision: decisions })),
        );
        if (JSON.stringify(before.outputs) === JSON.stringify(after.outputs)) continue;
        expect(equivalent, file).not.toBe(true);
        caught++;
      }
    }
    expect(caught).toBeGreaterThan(100);
  });

  test("their schemas accept an example and its answers", { timeout: SLOW }, () => {
    const ajv = addFormats(new Ajv({ allowUnionTypes: true, validateSchema: false }));
    for (const [file, model] of withTables()) {
      const schemas = jsonSchemas(model);
      const inputs = exampleInputs(model);
      expect(ajv.validate(schemas.inputs, inputs), `${file}: ${ajv.errorsText()}`).toBe(true);
      expect(ajv.validate(schemas.outputs, model.evaluate(inputs).outputs), `${file}: ${ajv.errorsText()}`).toBe(true);
    }
  });

  test("their types compile", { timeout: SLOW }, () => {
    const files = Object.fromEntries(
      [...models.values()].map((model, at) => [`model${at}.ts`, typeScriptTypes(model)]),
    );
    const folder = scratch({
      ...files,
      "tsconfig.json": '{ "compilerOptions": { "strict": true, "noEmit": true, "types": [] } }',
    });
    const { stdout, status } = spawnSync(
      process.execPath,
      [join(root, "node_modules/typescript/bin/tsc"), "-p", folder],
      { encoding: "utf8" },
    );
    expect([stdout, status]).toEqual(["", 0]);
  });
});
