// The patterns of several panels or layers, and what holds for every pattern.
import { execFileSync } from "node:child_process";
import * as echarts from "echarts";
import * as vega from "vega";
import { compile } from "vega-lite";
import { describe, expect, test } from "vitest";
import { patterns, requests } from "../../scripts/gallery-requests.js";
import { restoreEChartsFormats } from "../../src/charts/index.ts";
import { cartesianTypes, patternTypes } from "../../src/charts/request.ts";
import { root } from "../support.ts";
import {
  boxOf,
  draw,
  elementsOf,
  expectProportional,
  labelFaults,
  pointsOf,
  refusal,
  rowsOf,
  times,
} from "./support.ts";

const of = (id: string, request: object) => ({ pattern: `pattern:viz:${id}`, ...request });
const all = [
  ...Object.keys(patternTypes).map((id) => [id, of(id, patterns[id])]),
  ...cartesianTypes.map((chartType) => [chartType, { chartType, ...requests[chartType] }]),
];
const body = (svg: string) => svg.slice(svg.indexOf("<rect")).replace(/(id="|url\(#)[^")]+/g, "$1");

/** A view of a Vega-Lite spec, in libraries that Ruling has not touched. Any complaint of theirs fails the test. */
async function viewOf(spec: object) {
  const complaints: unknown[] = [];
  const logger = vega.logger(vega.Warn, undefined, (_method, _level, words) => void complaints.push(...words));
  const view = new vega.View(vega.parse(compile(structuredClone(spec) as never, { logger }).spec), {
    renderer: "none",
    logger,
  });
  const marks = async () => elementsOf(await view.toSVG()).filter(({ role, tag }) => role === "mark" && tag === "path");
  const first = await marks();
  // A brush listens to the window, and there is none here.
  expect(complaints.filter((words) => !String(words).endsWith("event source: window"))).toEqual([]);
  return { view, marks, first };
}

describe.each(all)("%s", (_, request) => {
  test("draws the same in stock Vega, and from its normalized request", async () => {
    const output = { includeVegaSpec: true, includeNormalizedSpec: true, echarts: true };
    const chart = await draw({ ...request, output });
    expect([chart.codes, labelFaults(chart)]).toEqual([[], []]);
    expect(body(await new vega.View(vega.parse(chart.vegaSpec), { renderer: "none" }).toSVG())).toBe(body(chart.svg));
    expect((await draw(chart.normalizedSpec)).marks.map(({ attributes }) => attributes.d)).toEqual(
      chart.marks.map(({ attributes }) => attributes.d),
    );
    expect([chart.meta.rowCount, chart.cells.length]).toEqual(times(2, () => chart.spec.data.values.length));
    expect(chart.a11y.narrative.keyFindings.length).toBeGreaterThan(1);
    const { first } = await viewOf(chart.spec);
    expect(first.length).toBeGreaterThan(0);
    expect(JSON.stringify(first)).not.toMatch(/NaN|undefined/);
    const other = echarts.init(null, null, { renderer: "svg", ssr: true, width: 600, height: 400 });
    other.setOption({ ...restoreEChartsFormats(chart.echartsSpec), animation: false });
    expect(other.renderToSVGString()).toMatch(/ecmeta_series_index|<path d="M[^"]*L[^"]*L/);
    other.dispose();
  });
});

test.each(all.slice(13, 24))("the labels of a small %s stay apart", async (_, request) => {
  expect(labelFaults(await draw({ ...request, theme: "dark", output: { width: 320, height: 240 } }))).toEqual([]);
});

test("every pattern gives the same bytes in another process and time zone", async () => {
  const script = `import { renderChart } from "./dist/charts.js"; import { readFileSync } from "node:fs";
    for (const request of JSON.parse(readFileSync(0, "utf8")).reverse()) console.log((await renderChart(request)).svgHash);`;
  const asked = all.map(([, request]) => ({ ...request, output: { svg: true } }));
  const options = { cwd: root, input: JSON.stringify(asked), env: { ...process.env, TZ: "America/Los_Angeles" } };
  const theirs = String(execFileSync(process.execPath, ["--input-type=module", "-e", script], options));
  const ours = await Promise.all(asked.map(async (request) => (await draw(request)).svgHash));
  expect(theirs.trim().split("\n").reverse()).toEqual(ours);
}, 120_000);

describe("a waterfall", () => {
  const steps = (...lines: unknown[][]) =>
    of("waterfall", { rows: rowsOf(["step", "v"], ...lines), encodings: { x: "step", y: "v" } });

  test("keeps the order of its rows, tells totals from changes, and closes", async () => {
    const chart = await draw(
      steps(["Sales", 100], ["Goods", -40], ["Gross profit", 60], ["Net interest", 5], ["Rent", -90]),
    );
    expect(chart.cells).toEqual([
      ["Sales", "100", "Increase", "0", "100"],
      ["Goods", "-40", "Decrease", "100", "60"],
      ["Gross profit", "60", "Total", "0", "60"],
      ["Net interest", "5", "Increase", "60", "65"],
      ["Rent", "-90", "Decrease", "65", "-25"],
      ["Total", "-25", "Total", "0", "-25"],
    ]);
    const boxes = chart.marks.map(boxOf).sort((a, b) => a.x - b.x);
    expectProportional(
      boxes.map(({ height }) => height),
      [100, 40, 60, 5, 90, 25],
    );
    expect(boxes[1].y).toBeCloseTo(boxes[0].y, 1);
  });

  test("may be given by its starts and ends", async () => {
    const rows = rowsOf(
      ["step", "from", "to"],
      ["Opening", 0, 10],
      ["In", 10, 16],
      ["Out", 16, 13],
      ["Closing", 0, 13],
    );
    const given = await draw(of("waterfall", { rows, encodings: { x: "step", y: "from", y2: "to" } }));
    expect(given.cells).toEqual((await draw(steps(["Opening", 10], ["In", 6], ["Out", -3], ["Closing", 13]))).cells);
  });

  test("refuses a total that its steps do not give", async () => {
    const { message } = await refusal(steps(["Opening", 10], ["Costs", 3], ["Closing", 7]));
    expect(message).toBe('"Closing" is 7, but the steps before it add up to 13');
  });
});

test("a correlation matrix is worked out from measures, or drawn as given", async () => {
  const rows = rowsOf(["a", "b", "c"], [1, 8, 1], [2, 6, 3], [3, 4, 2], [4, 2, 4]);
  const computed = await draw(of("correlation-matrix", { rows }));
  expect(computed.cells.map((cells) => cells[2]).join(" ")).toBe("1.00 -1.00 0.80 -1.00 1.00 -0.80 0.80 -0.80 1.00");
  const pairs = rowsOf(["p", "q", "r"], ["a", "b", 0.3], ["a", "c", -0.1]);
  const given = await draw(of("correlation-matrix", { rows: pairs, encodings: { x: "p", y: "q", color: "r" } }));
  expect([given.spec.encoding.color.scale.domain, given.a11y.narrative.keyFindings[0]]).toEqual([
    [-1, 1],
    "a and b show a weak positive correlation (r = 0.30).",
  ]);
});

const weekly = rowsOf(
  ["week", "team", "v", "low", "high", "site"],
  ...times(12, (at) => [`W0${1 + (at % 6)}`, at < 6 ? "A" : "B", at < 6 ? at + 1 : 100 * (at - 5), 2, 5, "pq"[at % 2]]),
);
const plain = { rows: weekly, encodings: { x: "week", y: "v", color: "team" } };

test.each(all.slice(13, 24).filter(([id]) => id !== "correlation-matrix" && id !== "waterfall"))(
  "a %s needs only x, y and color",
  async (id) => {
    const chart = await draw(of(id, plain));
    expect([chart.codes, chart.cells.length, labelFaults(chart)]).toEqual([[], 12, []]);
    await viewOf(chart.spec);
  },
);

test("small multiples share a scale, and sparklines do not", async () => {
  const heights = async (id: string) =>
    (await draw(of(id, plain))).marks
      .filter(({ attributes }) => attributes["aria-roledescription"] === "line mark")
      .map((line) => boxOf(line).height);
  expectProportional(await heights("facet-small-multiples-line"), [5, 500]);
  expectProportional(await heights("sparkline-grid"), [1, 1]);
});

test.each([
  [{}, "Off target: 2 of 6 points, 1 above and 1 below."],
  [{ upper: 3 }, "Off target: 3 of 6 points, 3 above and 0 below."],
  [{ lower: "low" }, "Off target: 1 of 6 points, 0 above and 1 below."],
  [{ lower: 0, upper: 6 }, "None of the 6 points is off target."],
])("a band of %j counts what lies outside it", async (bounds, finding) => {
  const chart = await draw(
    of("target-band-line", { rows: weekly.slice(0, 6), encodings: { x: "week", y: "v", ...bounds } }),
  );
  expect(chart.a11y.narrative.keyFindings[0]).toBe(finding);
  expect((await viewOf(chart.spec)).first).toHaveLength(chart.marks.length);
});

test("a target that rows repeat is not added up with them", async () => {
  const chart = await draw(of("target-band-line", { rows: weekly, encodings: { x: "week", y: "v" } }));
  expect(chart.cells[0]).toEqual(["W01", "101", "2", "5"]);
});

test("a projection is marked in the picture and in the table", async () => {
  const chart = await draw(of("stacked-area-projection", { ...plain, projectedFrom: "W05" }));
  expect(chart.words).toContain("Projected");
  expect(chart.cells.slice(3, 5).map((cells) => cells.at(-1))).toEqual(["Actual", "Projected"]);
  expect(chart.a11y.narrative.keyFindings[0]).toBe("The total is projected to go from 404 (W04) to 606 (W06).");
  await viewOf(chart.spec);
});

describe("a selection", () => {
  test("of a short stretch of a long line has all its points", async () => {
    const rows = times(12_000, (at) => ({ at, v: at % 7 }));
    const chart = await draw(of("focus-context-line", { rows, encodings: { x: "at", y: "v" }, selection: [500, 504] }));
    expect([chart.codes, pointsOf(chart.marks[0]).length]).toEqual([[], 5]);
  });

  test.each([
    ["detail-overview-bar", {}, "Team: B", 6],
    ["detail-overview-bar", { selection: "A" }, "Team: A", 6],
    ["drilldown-stacked-bar", {}, "Week: W06", 2],
    ["drilldown-stacked-bar", { selection: "W02", encodings: { ...plain.encodings, detail: "site" } }, "Week: W02", 2],
  ])("of a %s with %j is drawn, and lives in the spec", async (id, more, title, bars) => {
    const chart = await draw(of(id, { ...plain, ...more }));
    expect([chart.wordsIn("panel-title"), chart.marks.length]).toEqual([["Overview", title], 12 + bars]);
    const { view, marks, first } = await viewOf(chart.spec);
    expect(first).toHaveLength(12 + bars);
    const [selected] = view.data("selection_store");
    view.data("selection_store", [
      { unit: "", fields: selected.fields, values: [id.startsWith("detail") ? "A" : "W01"] },
    ]);
    const labels = (await marks()).slice(12).map(({ attributes }) => attributes["aria-label"]);
    expect(labels).toEqual(
      times(bars, () => expect.stringContaining(id.startsWith("detail") ? "Team: A" : "Week: W01")),
    );
  });

  test.each([
    [plain, ["W02", "W04"], "W02 to W04", [1, 3]],
    [
      patterns["focus-context-line"],
      ["2026-03-01", "2026-03-31"],
      "2 Mar 2026 to 30 Mar 2026",
      [Date.UTC(2026, 2, 2), Date.UTC(2026, 2, 30)],
    ],
  ])("of a stretch sets the focus (%#)", async (request, selection, title, domain) => {
    const chart = await draw(of("focus-context-line", { ...request, selection }));
    expect(chart.wordsIn("panel-title")).toEqual([title, "Overview"]);
    expect((await viewOf(chart.spec)).view.scale("concat_0_x").domain().map(Number)).toEqual(domain);
  });
});

test.each([
  ["sparkline-grid", { encodings: { x: "week", y: "v" } }, "/encodings/facet", "needs encodings.facet"],
  [
    "sparkline-grid",
    { encodings: { x: "week", y: "v", color: "teams" } },
    "/encodings/color",
    'no row has the field "teams"',
  ],
  ["waterfall", { encodings: { x: "v", y: "team" } }, "/encodings/y", 'needs numbers on y, and "team" holds "A"'],
  ["waterfall", {}, "/encodings/color", 'the step "W01" has several colours'],
  ["target-band-line", { rows: [{ week: "a", team: "b", v: 1 }] }, "/encodings/lower", "needs encodings.lower"],
  [
    "target-band-line",
    { encodings: { x: "week", y: "v", lower: 5, upper: 2 } },
    "/encodings/lower",
    "above its upper bound",
  ],
  ["layered-line-area", { rows: weekly.slice(0, 6) }, "/encodings/color", "no line to lay over the area"],
  [
    "layered-line-area",
    { rows: [{ m: 1, revenue: 5, rate: "4%" }], encodings: { x: "m", y: "revenue", measures: ["rate"] } },
    "/encodings/measures",
    "unlike units",
  ],
  ["stacked-area-projection", { projectedFrom: "W01" }, "/projectedFrom", "leaves nothing before it"],
  ["focus-context-line", { selection: ["W02", "W02"] }, "/selection", "fewer than two points"],
  ["detail-overview-bar", { selection: "C" }, "/selection", '"team" has no value "C"'],
  ["correlation-matrix", { encodings: { x: "week", y: "team", color: "v" } }, "/encodings/color", "is no correlation"],
  ["correlation-matrix", { rows: [{ a: 1, b: "x" }], encodings: {} }, "/rows", "two or more fields of numbers"],
  [
    "sparkline-grid",
    { rows: times(201, (team) => ({ week: "a", v: 1, team: `t${team}` })) },
    "/encodings/facet",
    "limit of 200 panels",
  ],
])("a %s refuses what it cannot draw (%#)", async (id, more, path, words) => {
  expect(await refusal(of(id, { ...plain, ...more }))).toMatchObject({ path, message: expect.stringContaining(words) });
});

test("a count needs no field", async () => {
  const chart = await draw({ chartType: "bar", rows: weekly, encodings: { x: "team", y: { aggregate: "count" } } });
  expect(chart.cells).toEqual([
    ["A", "6"],
    ["B", "6"],
  ]);
  const { path } = await refusal({ chartType: "bar", rows: weekly, encodings: { x: "team", y: { aggregate: "sum" } } });
  expect(path).toBe("/encodings/y/field");
});

test.each([
  [{ revenue: [10, 30], margin: ["10%", "30%"] }, ["Revenue", "Margin (%) (average)"], ["40", "20"]],
  [{ revenue: [10, 30], orders: [10, 30] }, ["Revenue", "Orders"], ["40", "40"]],
  [{ "mass (kg)": [1, 3], "length (m)": [2, 4] }, ["mass (kg)", "length (m)"], ["4", "6"]],
  [{ revenue: [10, 30], cost: [5, 15] }, [], ["40", "20"]],
])("the measures %j share an axis only if they share a unit", async (measures, panels, firsts) => {
  const rows = times(4, (at) => ({
    month: `2026-0${1 + (at >> 1)}`,
    ...Object.fromEntries(Object.entries(measures).map(([name, values]) => [name, values[at % 2]])),
  }));
  const chart = await draw({ rows });
  expect([chart.wordsIn("panel-title"), [chart.cells[0][1], chart.cells[2][1]]]).toEqual([panels, firsts]);
});

test("a hierarchy takes percentages only as the shares of one whole", async () => {
  const treeOf = (...values: string[]) => ({
    chartType: "treemap",
    hierarchy: { type: "nested", data: { name: "All", children: values.map((value, name) => ({ name, value })) } },
  });
  expect((await draw(treeOf("40%", "60%"))).codes).toEqual([]);
  expect((await refusal(treeOf("40%", "90%"))).message).toContain("no shares of one whole");
});

test.each([1e-200, 1, 1e200])("a correlation does not depend on a unit of %d", async (unit) => {
  const rows = [1, 2, 4].map((amount) => ({ mass: amount * unit, length: -3 * amount }));
  const { a11yDescription } = await draw({ pattern: "pattern:viz:correlation-matrix", rows });
  expect(a11yDescription).toContain("from -1.00 to -1.00");
});

test.each(["layered-line-area", "facet-small-multiples-line"])(
  "a %s shows percentages in a percent format",
  async (id) => {
    const rows = [
      { month: "2026-01", won: "61%", lost: "20%" },
      { month: "2026-02", won: "66%", lost: "18%" },
    ];
    const encodings = { x: "month", y: { field: "won", format: ".0%" }, measures: ["lost"] };
    const { a11yDescription } = await draw({ pattern: `pattern:viz:${id}`, rows, encodings });
    expect(a11yDescription).toContain("from 18% to 66%");
  },
);
