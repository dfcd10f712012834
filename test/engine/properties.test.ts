import fc from "fast-check";
import { expect, test } from "vitest";
import { checkModel, jsonSchemas, type RenameTarget, renameElement } from "../../src/analysis/index.ts";
import { readModel } from "../../src/formats/index.ts";
import { explain, loadModel, stringifyJson } from "../../src/index.ts";
import { gaps, inputs, sketches, written } from "./generated-models.ts";
import { codes } from "./models.ts";

const agent = async ({ prompt }) => ({ value: `I was asked: ${prompt}` });
const clock = () => new Date(0);
const redact = ["Customer.email"];

test("comments and spacing change no answer, finding, type or redaction", async () => {
  async function observed(source) {
    const model = loadModel(source);
    const result = await model.evaluateAsync(inputs, { agent, clock, redact, record: true, trace: true });
    const { findings } = checkModel(model);
    return {
      loading: model.diagnostics,
      answer: [result.outputs, codes(result)],
      findings: findings.map(({ code, location, rules }) => [code, location.decision, location.input, rules]),
      types: jsonSchemas(model),
      record: [result.record.inputs, result.record.outputs, result.record.questions?.map(({ prompt }) => prompt)],
      trace: result.trace.map(({ reads, result, tables }) => [reads, result, tables.map((table) => table.inputs)]),
    };
  }
  await fc.assert(
    fc.asyncProperty(sketches, gaps, async (sketch, between) => {
      const plain = await observed(written(sketch));
      expect(plain.loading).toEqual([]);
      expect(await observed(written(sketch, between))).toEqual(plain);
    }),
    { seed: 14, numRuns: 10 },
  );
});

test("a redacted value appears nowhere", async () => {
  const functions = { "upper case": (text) => text?.toUpperCase() ?? null };
  await fc.assert(
    fc.asyncProperty(sketches, gaps, fc.boolean(), fc.boolean(), async (sketch, between, isImpure, isBroken) => {
      const model = loadModel(written(sketch, between), isImpure ? { functions } : {});
      const given = isBroken ? { ...inputs, Customer: { ...inputs.Customer, age: "old" }, Limit: "none" } : inputs;
      const { record, trace } = await model.evaluateAsync(given, { agent, redact, record: true, trace: true });
      expect(record.redacted).toEqual(redact);
      expect(stringifyJson([record, trace]) + explain(trace)).not.toMatch(/quux|example/i);
    }),
    { seed: 14, numRuns: 80 },
  );
});

const targets: RenameTarget[] = [
  ...Object.keys(inputs).map((name) => ({ kind: "input", name }) as const),
  ...["email", "age", "city"].map((field) => ({ kind: "input", name: "Customer", field }) as const),
  ...["Number", "Both", "Rules", "Answer"].map((name) => ({ kind: "decision", name }) as const),
  { kind: "decision", name: "Both", field: "text" },
  { kind: "knowledgeModel", name: "older" },
  { kind: "type", name: "tCustomer" },
];

const withKey = (object: object, from: string, to: string) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key === from ? to : key, value]));

test("a rename changes no answer and no other text, and can be undone", async () => {
  const names = fc.constantFrom("Zq", "Zq of year", "Zq_2", "Žq");
  await fc.assert(
    fc.asyncProperty(sketches, gaps, fc.constantFrom(...targets), names, async (sketch, between, target, name) => {
      const { kind, field } = target;
      // A prompt reads the city after a dot, where only one word may stand.
      const to = field === "city" ? name.replaceAll(" ", "") : name;
      const from = String(field ?? target.name);
      const before = readModel(written(sketch, between));
      // Nothing is known of an untyped field that is never read.
      fc.pre(sketch.isTyped || field !== "email" || Object.values(sketch.texts).flat().includes("email"));
      const after = renameElement(before, target, to);
      const given =
        kind !== "input"
          ? inputs
          : field
            ? { ...inputs, Customer: withKey(inputs.Customer, from, to) }
            : withKey(inputs, from, to);
      const [old, now] = [
        await loadModel(before).evaluateAsync(inputs, { agent }),
        await loadModel(after).evaluateAsync(given, { agent }),
      ];
      expect([now.outputs, codes(now)]).toEqual([old.outputs, codes(old)]);
      expect(JSON.stringify(after).replaceAll(to, from)).toBe(JSON.stringify(before));
      expect(renameElement(after, field ? { ...target, field: to } : { kind, name: to }, from)).toEqual(before);
    }),
    { seed: 14, numRuns: 50 },
  );
});

test.each(["getter", "host function"])("a %s may evaluate the model that it serves", (way) => {
  const source = {
    vdj: "1.0",
    id: "tiers",
    decisions: [
      {
        name: "Tier",
        logic: {
          kind: "decisionTable",
          hit_policy: "FIRST",
          inputs: [{ expression: "Spend" }, { expression: way === "getter" ? "Years" : "years of(Spend)" }],
          outputs: [{}],
          rules: [
            { when: [">= 1000", ">= 2"], then: ['"GOLD"'] },
            { when: ["-", "-"], then: ['"BASIC"'] },
          ],
        },
      },
    ],
  };
  const inner: unknown[] = [];
  function years(spend) {
    if (spend > 0) inner.push(model.evaluate({ Spend: 0, Years: 0 }).outputs.Tier);
    return 5;
  }
  const model = loadModel(source, { functions: { "years of": years } });
  const given = Object.defineProperty({ Spend: 5000 }, "Years", { get: () => years(5000), enumerable: true });
  expect(model.evaluate(given)).toEqual({ outputs: { Tier: "GOLD" }, diagnostics: [] });
  expect(new Set(inner)).toEqual(new Set(["BASIC"]));
});
