// Proofs by the solver: what owners ask of ten realistic models, and a change of a large tariff.
import assert from "node:assert/strict";
import { loadModel } from "../../dist/index.js";
import { loadModelFile } from "../../dist/node.js";
import { verifyModel } from "../../dist/verify.js";
import { checked, printTable } from "../measure.js";
import { column, report, show, span } from "../report.js";
import { tariffs } from "../verify/postcodes.js";
import { properties } from "../verify/properties.js";

async function timed(model, property, truth, options) {
  const start = performance.now();
  const [{ holds }] = (await verifyModel(model, [property], options)).properties;
  assert.equal(holds ?? truth, truth, property);
  return { isSettled: holds !== null, seconds: (performance.now() - start) / 1000 };
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

const all = [];
const rows = [];
for (const [name, questions] of Object.entries(properties)) {
  const model = await loadModelFile(new URL(`../verify/models/${name}.dmn.md`, import.meta.url));
  const runs = [];
  for (const [property, truth] of questions) runs.push(await timed(model, property, truth));
  const seconds = column(runs, "seconds");
  all.push(...runs);
  rows.push({
    model: name,
    properties: runs.length,
    true: questions.filter(([, truth]) => truth).length,
    settled: runs.filter(({ isSettled }) => isSettled).length,
    "median, s": median(seconds),
    "slowest, s": Math.max(...seconds),
  });
}
printTable("Properties; the first one's time includes loading the solver", rows);

const changes = [];
for (const [tariff, options] of [
  ["40 factors", {}],
  ["40 factors, postcodes as numbers", { isText: false }],
  ["40 factors, one postcode raised too far", { raised: 4321 }],
  ["200 factors", { levels: 200 }],
]) {
  const { old, next } = tariffs(options);
  const truth = options.raised === undefined;
  const against = loadModel(old);
  const { isSettled, seconds } = await timed(loadModel(next), "Premium <= 1.1 * old.Premium", truth, {
    against,
    timeout: 60,
  });
  changes.push({ tariff, settled: isSettled, seconds: checked(seconds, { atMost: isSettled ? 10 : 0, unit: " s" }) });
}
printTable("A rise of at most 10%, over 8,000 postcodes", changes);

const share = checked((100 * all.filter(({ isSettled }) => isSettled).length) / all.length, { atLeast: 90, unit: "%" });
const middle = checked(median(column(all, "seconds")), { atMost: 1, unit: " s" });
report([
  ["Properties of ten", `${show(share)} of ${all.length}`, share],
  ["The median time of those", show(middle), middle],
  ["A bounded change of a tariff", span(column(changes, "seconds")), column(changes, "seconds")],
]);
