// Models from other tools with the answers that their own tests state, and faults reported against other engines.
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { evaluateFeel } from "../../src/index.ts";
import { loadModelFile } from "../../src/node.ts";
import { hasShared, shared } from "../support.ts";

const lines = (...path: string[]) =>
  hasShared
    ? readFileSync(shared(...path), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    : [];
const files = hasShared
  ? readdirSync(shared("real-models"), { recursive: true, encoding: "utf8" }).filter((path) =>
      /\.(dmn|vdj)$/.test(path),
    )
  : [];
const errors = (diagnostics) => diagnostics.filter(({ severity }) => severity === "error");

/** The models that hold something which cannot run, and what each error must name. */
const faults = {
  "camunda-modeler/complex.dmn": /two outputs are named/,
  "dmn-js-examples/dmn-compatibility/resources/diagram11.dmn": /javascript/,
  "flowable/contains_ANY.dmn": /collection:containsAny/,
  "kogito-examples/KiePMMLRegression.dmn": /PMML/,
  "signavio/Example credit decision.dmn": /multi-instance|notContainsAny|zip/,
  "signavio/Simple MID.dmn": /multi-instance/,
  "trisotech/v1_3/Recommended Loan Products.dmn": /Java/,
};

describe.skipIf(!hasShared)("real models", () => {
  test.each(files)("%s opens with no false alarm", async (file) => {
    const { diagnostics } = await loadModelFile(shared("real-models", file));
    const fault = faults[file.replaceAll("\\", "/")];
    expect(errors(diagnostics).length > 0).toBe(fault !== undefined);
    for (const { message } of errors(diagnostics)) expect(message).toMatch(fault);
    const lesser = diagnostics.filter(({ severity }) => severity !== "error");
    expect(lesser.filter(({ code }) => code !== "ambiguous-dialect" && code !== "missing-logic")).toEqual([]);
  });

  test.each(lines("real-models", "cases.jsonl"))(
    "$model, $decision, case %#",
    async ({ model, decision, inputs, expected, note }) => {
      const loaded = await loadModelFile(shared("real-models", model));
      const needsAgent = note?.includes("agent");
      const agent = () => Promise.reject(new Error("no answer"));
      const { outputs, diagnostics } = needsAgent
        ? await loaded.evaluateAsync(inputs, { decision, agent })
        : loaded.evaluate(inputs, { decision });
      if (model in faults) {
        expect(Object.values(outputs)).toEqual([null]);
        expect(errors(diagnostics)[0].message).toMatch(faults[model]);
      } else {
        expect(Object.values(outputs)).toEqual([expected]);
        if (!needsAgent) expect(errors(diagnostics)).toEqual([]);
      }
    },
  );

  test.each(lines("feel-reports.jsonl"))("$id: $kind", ({ expression, context, expected, dialect }) => {
    for (const each of dialect ? [dialect] : ["standard", "camunda"]) {
      const { value, diagnostics } = evaluateFeel(expression, context, { dialect: each, exact: true });
      expect(value).toEqual(evaluateFeel(expected, {}, { exact: true }).value);
      expect(errors(diagnostics).length > 0).toBe(expected === "null");
    }
  });
});
