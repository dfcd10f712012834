// GoRules' graphs and expressions, whole and damaged: each is refused with a code, or evaluates, traced and as DMN alike.
import { expect } from "vitest";
import { expressionNode, graphOf } from "../../bench/graphs/corpus.js";
import { randomExpression, randomExpressionGraph, randomGraph, sampleInput } from "../../bench/graphs/vary.js";
import { readModel, writeDmn } from "../../src/formats/index.ts";
import { explain, loadModel } from "../../src/index.ts";
import "../../src/zen.ts";
import { assertReadable, below, damaged, fuzz, pick, unlessRefused } from "./fuzz.ts";

const random = () => below(2 ** 30) / 2 ** 30;
const clock = () => new Date(0);

async function check(source: string) {
  const model = await unlessRefused(() => loadModel(source), source);
  if (!model) return undefined;
  const { outputs, diagnostics } = model.evaluate(sampleInput, { clock });
  const traced = model.evaluate(sampleInput, { clock, trace: true });
  assertReadable([...model.diagnostics, ...diagnostics], source);
  expect(Object.keys(outputs)).toEqual(["result"]);
  expect(traced.outputs).toEqual(outputs);
  expect(JSON.stringify(outputs)).not.toContain("function(");
  explain(traced.trace);
  return outputs;
}

/** Replaces one value somewhere in the JSON. */
function mutated(json) {
  if (typeof json !== "object" || json === null || below(12) === 0)
    return typeof json === "string" && below(4) > 0
      ? damaged(json)
      : pick([null, undefined, 1, "", "result", "i", [], {}]);
  const key = pick(Object.keys(json));
  return Object.assign(Array.isArray(json) ? [...json] : { ...json }, { [key]: mutated(json[key]) });
}

fuzz(
  "Zen's expressions",
  1000,
  () => JSON.stringify(graphOf([expressionNode("a", { y: damaged(randomExpression(random, 3)) })], "ia")),
  check,
);

fuzz(
  "damaged graphs",
  800,
  () => JSON.stringify(mutated(pick([randomGraph, randomExpressionGraph])(random))) ?? "",
  check,
);

fuzz(
  "graphs as DMN",
  300,
  () => JSON.stringify(pick([randomGraph, randomExpressionGraph])(random)),
  async (source) => {
    expect(await check(writeDmn(readModel(source)))).toEqual(await check(source));
  },
);
