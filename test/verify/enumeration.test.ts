import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDate } from "../../src/feel/values/temporal-text.ts";
import { hasErrors, loadModel } from "../../src/index.ts";
import { NO_FAILURE, verifyModel } from "../../src/verify/index.ts";
import { domainOf, logics, modelOf } from "./generated.ts";

const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.RUNS ?? 40);

const literalOf = (value) =>
  Array.isArray(value)
    ? `[${value.map(literalOf)}]`
    : typeof value === "string"
      ? JSON.stringify(value)
      : (value?.toFixed?.() ?? String(value));

test("on generated models, each verdict equals enumeration", { timeout: 600_000 }, async () => {
  const counts = { true: 0, false: 0, null: 0 };
  const dialects = fc.constantFrom(undefined, undefined, "standard", "standard", "kie", "camunda", "camunda7");
  const holds = fc.asyncProperty(logics, dialects, fc.nat(), async (decisions, dialect, pick) => {
    const model = loadModel(modelOf(decisions), { dialect });
    fc.pre(!hasErrors(model.diagnostics));
    const needed = model.describe({ decision: ["A", "B"] }).inputs;
    // Camunda 7 knows a table by its output, so there "A" may be one more input.
    fc.pre(needed.every(({ name }) => name !== "A"));
    const { assume, points } = domainOf(JSON.stringify(decisions), needed);
    const runs = points.map((point) => {
      const inputs = { ...point, d: point.d && parseDate(point.d) };
      const [a, b] = ["A", "B"].map((decision) => model.evaluate(inputs, { decision, exact: true }));
      return {
        point,
        fails: hasErrors(b.diagnostics),
        anyFails: hasErrors([...a.diagnostics, ...b.diagnostics]),
        value: b.outputs.B,
      };
    });
    const chosen = runs[pick % runs.length];
    const isChosen = Object.entries(chosen.point).map(
      ([name, value]) => `${name} = ${name === "d" ? "@" : ""}${JSON.stringify(value)}`,
    );
    const seen = [...new Set(runs.map(({ value }) => literalOf(value)))];
    const isAmong = (texts) => texts.map((text) => `B = ${text}`).join(" or ") || "B = B and false";
    const rest = seen.filter((text) => text !== literalOf(chosen.value));
    const neverFails = !runs.some(({ fails }) => fails);
    const isDate = runs.some(({ value }) => /^\d{4}-/.test(value));
    const truths = [
      [NO_FAILURE, !runs.some(({ anyFails }) => anyFails)],
      [{ property: NO_FAILURE, assume: isChosen }, !chosen.anyFails],
      // An assumption leaves out the inputs on which it fails, so this shows a failure that the encoding makes up.
      ...(chosen.fails ? [] : [[{ property: "false", assume: [...isChosen, "B = null or B != null"] }, false]]),
      ...(isDate
        ? []
        : [
            [isAmong(seen), neverFails],
            [isAmong(rest), false],
          ]),
      ...(isDate || chosen.fails ? [] : [[{ property: isAmong(rest), assume: isChosen }, false]]),
    ];
    const { properties } = await verifyModel(
      model,
      truths.map(([property]) => property),
      { assume, timeout: Number(process.env.T ?? 2) },
    );
    for (const [at, verdict] of properties.entries()) {
      counts[verdict.holds]++;
      if (process.env.SHOW && verdict.holds === null)
        console.log(verdict.reason, truths[at][1], at, dialect, JSON.stringify(decisions).slice(0, 400));
      expect(verdict.reason, verdict.property).not.toBe("no allowed input meets the assumptions");
      expect(verdict.holds ?? truths[at][1], JSON.stringify(verdict)).toBe(truths[at][1]);
    }
  });
  await fc.assert(holds, { seed, numRuns, endOnFailure: true });
  if (process.env.SHOW) console.log(counts);
  expect(Math.min(counts.true, counts.false)).toBeGreaterThan(numRuns / 2);
  expect(counts.null / (counts.true + counts.false)).toBeLessThan(0.2);
});
