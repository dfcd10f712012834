// GoRules' own graphs beside the real Zen: equal answers on varied inputs, and the time of one evaluation.
// `--verbose` prints a row for each graph.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { loadModel } from "../../dist/index.js";
import { differences, offerNodes } from "../graphs/agreement.js";
import { folder, sharedGraphs } from "../graphs/corpus.js";
import { randomExpressionGraph, randomGraph, sampleInput, variations } from "../graphs/vary.js";
import { fastestOf, geometricMean, printTable, quick, race, ratio, seeded } from "../measure.js";
import { column, report, show } from "../report.js";
import { compileZen, zenWays } from "../tables/zen.js";

if (!existsSync(folder)) {
  console.log("The suite `graphs` needs GoRules' graphs, and is skipped; see CONTRIBUTING.md.");
  process.exit();
}

const INPUTS = 512;
/** Enough for the model to be turned into JavaScript, and for V8 to optimise that. */
const WARM_UP_CALLS = 20_000;
const random = seeded(1);
// A graph that reads the clock must find the same second in both engines.
const differing = async (graph, inputs, model) =>
  differences(graph, column(await differences(graph, inputs, model), "input"), model);

const rows = [];
for (const { name, graph, tests } of sharedGraphs()) {
  const usual = [...column(tests, "input"), ...variations({ graph, tests }, INPUTS, random, false)];
  const odd = variations({ graph, tests }, quick ? 100 : 500, random, true);
  assert.deepEqual(await differing(graph, [...usual, ...odd]), [], name);

  const model = loadModel(JSON.stringify(graph));
  // Zen is slow to report an error, so only the inputs that have an answer are timed.
  const answered = usual.filter((input) => model.evaluate(input).outputs.result !== null);
  const inputs = Array.from({ length: INPUTS }, (_, index) => answered[index % answered.length]);
  for (let call = 0; call < WARM_UP_CALLS; call++) model.evaluate(inputs[call % INPUTS]);
  offerNodes(graph);
  const ways = zenWays(compileZen(graph), inputs);
  const times = await race(
    { ruling: (call) => model.evaluate(inputs[call % INPUTS]), ...ways },
    { rounds: 6, milliseconds: 20 },
  );
  // By now the model is hot, and may run as generated code.
  assert.deepEqual(await differing(graph, inputs, model), [], name);
  const fastest = fastestOf(times, Object.keys(ways));
  rows.push({
    graph: name,
    "Ruling, µs": times.ruling,
    "Zen, µs": fastest.time / INPUTS,
    "its fastest way": fastest.name,
    "to Zen": ratio(fastest.time / INPUTS / times.ruling, { atLeast: 4 }),
  });
}
rows.sort((a, b) => a["to Zen"] - b["to Zen"]);
const isVerbose = process.argv.includes("--verbose");
printTable(
  isVerbose ? "One evaluation of a graph" : "The five graphs with the least lead",
  isVerbose ? rows : rows.slice(0, 5),
);

const generated = [];
for (const [kind, make] of [
  ["expressions and cells", randomExpressionGraph],
  ["graphs", randomGraph],
]) {
  const count = quick ? 1000 : 5000;
  let differ = 0;
  for (let index = 0; index < count; index++) differ += (await differences(make(random), [sampleInput])).length;
  generated.push({ generated: kind, count: count.toLocaleString("en"), "with another answer than Zen's": differ });
}
printTable("Generated models (docs/gorules.md lists the known differences)", generated);

const mean = (name) => geometricMean(column(rows, name));
const overall = ratio(mean("to Zen"), { atLeast: 20 });
const [least] = column(rows, "to Zen");
report([
  ["Zen's own graphs", `${show(overall)}; ${show(mean("Ruling, µs"))} µs against ${show(mean("Zen, µs"))}`, overall],
  ["The graph among them", show(least), least],
]);
