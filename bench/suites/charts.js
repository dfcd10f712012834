// Charts: `renderChart` to SVG beside plain calls of the same libraries, warm and cold, and its memory.
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { feature } from "topojson-client";
import { renderChart } from "../../dist/charts.js";
import { patterns } from "../../scripts/gallery-requests.js";
import { echartsCases, largeCases, vegaLiteCases } from "../charts/cases.js";
import { plainECharts, plainVegaLite } from "../charts/plain.js";
import { checked, geometricMean, printTable, quick, ratio, runNode } from "../measure.js";
import { column, report, show, span } from "../report.js";

const atlas = createRequire(import.meta.url)("world-atlas/countries-110m.json");
const world = feature(atlas, atlas.objects.countries);
world.features = world.features.filter(({ properties }) => properties.name !== "Antarctica");
const [vegaLite, echarts] = [plainVegaLite(), plainECharts(world)];
const CALLS = quick ? 30 : 100;
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

/**
 * Median milliseconds of each side. They take turns, every call gets data of its own, and making it is not timed.
 * As many calls come first untimed, since V8 is still compiling either library during its first hundred.
 */
async function compare(name, make, calls) {
  const times = { ruling: [], fresh: [], reused: [] };
  async function timed(side, draw) {
    const start = performance.now();
    const result = await draw();
    times[side].push(performance.now() - start);
    return result;
  }
  for (let seed = 1; seed <= calls * 2; seed++) {
    const { request, marks } = make(seed);
    const output = await timed("ruling", () => renderChart(request));
    if (output.status !== "ok") throw new Error(output.errors[0].message);
    if (name.includes("100,000") !== output.warnings.some(({ code }) => code === "DOWNSAMPLED"))
      throw new Error(`${name}: thinning`);
    for (const way of ["fresh", "reused"]) {
      const theirs = make(seed);
      const svg = await timed(way, () => (theirs.spec ? vegaLite : echarts)[way](theirs, name));
      const counts = [output.svg, svg].map((each) => each.match(marks)?.length);
      if (!counts[0] || counts[0] !== counts[1]) throw new Error(`${name}, ${way}: ${counts.join(" marks against ")}`);
      if (!svg.includes(`>${request.name}<`)) throw new Error(`${name}, ${way}: another title`);
    }
  }
  const [ruling, fresh, reused] = Object.values(times).map((each) => median(each.slice(-calls)));
  return { ruling, fresh, reused, plain: Math.min(fresh, reused) };
}

async function compareAll(cases, calls) {
  const results = [];
  for (const [chart, make] of Object.entries(cases)) results.push({ chart, ...(await compare(chart, make, calls)) });
  return results;
}

const row = ({ chart, ruling, fresh, reused }) => ({
  chart,
  "Ruling, ms": ruling,
  "from scratch, ms": fresh,
  "reused, ms": reused,
});
const faster = (result, atLeast) => ({ ...row(result), faster: ratio(result.plain / result.ruling, { atLeast }) });

const five = await compareAll(vegaLiteCases, CALLS);
const [cloud, line] = await compareAll(largeCases, quick ? 1 : 5);
const meanLead = (side, target) => ratio(geometricMean(five.map((result) => result[side] / result.ruling)), target);
const mean = meanLead("plain", { atLeast: 2 });
printTable("Vega-Lite types, warm", [
  ...five.map((result) => faster(result)),
  {
    chart: "geometric mean of the five",
    faster: mean,
  },
  faster(cloud),
  faster(line, 10),
]);

// The plain side is handed the pattern's own Vega-Lite spec, so its rows are already cleaned and aggregated.
const patternCases = {};
for (const [id, given] of Object.entries(patterns)) {
  const request = { pattern: `pattern:viz:${id}`, ...given, output: { svg: true } };
  const { spec, chartType } = await renderChart(request);
  const mark = { bar: "bar", line: "line mark", area: "area mark", scatter: "point", heatmap: "rect mark" }[chartType];
  // The area under a layered chart's lines is hidden from screen readers, so its lines are counted.
  const counted = id === "layered-line-area" ? "line mark" : mark;
  patternCases[id] = (seed) => ({
    ...structuredClone({ request: { ...request, name: `Run ${seed}` }, spec: { ...spec, title: `Run ${seed}` } }),
    marks: new RegExp(`roledescription="${counted}"`, "g"),
  });
}
// Vega is warm by now, so fewer calls are enough.
const presets = await compareAll(patternCases, CALLS / 5);
const overPlainCall = presets.map(({ ruling, fresh }) => ratio(fresh / ruling, { atLeast: 1 }));
const overReused = presets.map(({ ruling, reused }) => ratio(reused / ruling));
printTable(
  "Patterns, warm",
  presets.map((result, at) => ({ ...row(result), faster: overPlainCall[at], "than a reused view": overReused[at] })),
);

const eight = await compareAll(echartsCases(world.features.map(({ properties }) => properties.name)), CALLS / 2);
const costs = eight.map(({ ruling, plain }) => ratio(ruling / plain, { atMost: 1.1 }));
printTable(
  "ECharts types, warm",
  eight.map((result, index) => ({ ...row(result), "time taken": costs[index] })),
);

const job = (name) => JSON.parse(runNode(["--expose-gc", join(import.meta.dirname, "../charts/job.js"), name]));
const coldCases = { bar: Object.values(vegaLiteCases)[0], sankey: echartsCases([]).sankey };
const codeCache = join(import.meta.dirname, "../../dist/vendor/.cache");
const cold = Object.entries(coldCases).flatMap(([chart, make]) => {
  const best = { unfilled: Infinity, ruling: Infinity, plain: Infinity };
  for (let round = 0; round < (quick ? 2 : 7); round++) {
    rmSync(codeCache, { recursive: true, force: true });
    for (const side in best) {
      const start = performance.now();
      runNode([join(import.meta.dirname, "../charts/first.js"), side, JSON.stringify(make(1))]);
      best[side] = Math.min(best[side], performance.now() - start);
    }
  }
  return [
    faster({ chart, ...best, fresh: best.plain }, 2),
    faster({
      chart: `${chart}, in the process that fills the code cache`,
      ruling: best.unfilled,
      plain: best.plain,
      fresh: best.plain,
    }),
  ];
});
printTable("From a cold start: a new process to its first SVG", cold);

const { ms, peak } = job("million");
printTable("A million rows to a bar chart", [
  { ms, "peak memory with the rows, MB": peak, "of 1 GB": ratio(peak / 1024, { atMost: 1 }) },
]);

const [bar, barUnfilled, sankey, sankeyUnfilled] = cold;
const start = (filled, unfilled) => [
  `${show(filled.faster)}; ${show(filled["Ruling, ms"])} ms. ${show(unfilled.faster)} in the process that fills the code cache`,
  filled.faster,
];
const thinned = faster(line, 10).faster;
const leads = span(five.map((result) => faster(result).faster));
const results = [
  [
    "The five Vega-Lite",
    `${show(mean)}, from ${leads}; ${span(column(five, "ruling"))} ms. ${show(meanLead("fresh"))} a view made from scratch`,
    mean,
  ],
  ["A line of", `${show(thinned)}; ${show(line.ruling)} ms`, thinned],
  ["The 24 patterns", `${span(overPlainCall)}. ${span(overReused)} a reused view`, overPlainCall],
  ["The eight ECharts", span(costs), costs],
  ["A new process, to its first bar", ...start(bar, barUnfilled)],
  ["A new process, to its first sankey", ...start(sankey, sankeyUnfilled)],
  ["A million rows", `${show(peak)} MB with the rows; ${show(ms / 1000)} s`, checked(peak, { atMost: 1024 })],
];
if (!quick) {
  const marks = job("many");
  const heaps = column(marks, "heap, MB");
  const growths = heaps.map((heap) => ratio(heap / heaps[0], { atMost: 1.1 }));
  printTable(
    "10,000 renders",
    marks.map((mark, index) => ({ ...mark, "heap growth": growths[index] })),
  );
  results.push(["The heap", `${show(heaps[0])} to ${show(heaps.at(-1))} MB`, growths]);
}
report(results);
// An ECharts instance that is kept for reuse holds the process open.
process.exit();
