// Hierarchies, flows, networks and maps: as many marks as the data asks for, of the sizes that it asks for.
import { createRequire } from "node:module";
import { describe, expect, test } from "vitest";
import {
  boxOf,
  draw,
  type Element,
  expectProportional,
  flowsOf,
  pointsOf,
  refusal,
  rowsOf,
  squares,
  times,
} from "./support.ts";

const isPainted = ({ attributes: { fill } }: Element) => fill !== "#ffffff" && fill !== "none";
const isSolid = (mark: Element) => isPainted(mark) && !mark.attributes["fill-opacity"];

/** The angle of a sector or an arc, from the ends of its outer edge. */
function angleOf(mark: Element): number {
  const [, radius, large] = /A([\d.]+) [\d.]+ 0 ([01])/.exec(mark.attributes.d)!.map(Number);
  const [[x1, y1], [x2, y2]] = pointsOf(mark);
  const angle = 2 * Math.asin(Math.min(1, Math.hypot(x2 - x1, y2 - y1) / 2 / radius));
  return large ? 2 * Math.PI - angle : angle;
}

describe("hierarchies", () => {
  const data = {
    name: "All",
    children: [
      {
        name: "A",
        children: [
          { name: "a1", value: 50 },
          { name: "a2", value: "20" },
        ],
      },
      { name: "B", value: 30, children: [{ name: "b1", value: 18 }] },
    ],
  };
  const hierarchy = { type: "nested", data };

  test("a treemap's areas follow the values, with what a parent holds beyond its children", async () => {
    const chart = await draw({ chartType: "treemap", hierarchy });
    const boxes = chart.marks.filter(isPainted).map(boxOf);
    expectProportional(
      boxes.map(({ width, height }) => width * height),
      [50, 20, 18, 12],
      0.01,
    );
    expect(chart.marks.filter(isPainted).map(({ attributes }) => attributes.fill)).toEqual([
      "#1d63a4",
      "#1d63a4",
      "#c25200",
      "#c25200",
    ]);
    const { matrix } = chart.texts.find(({ text }) => text === "a2")!;
    expect([matrix[4] - boxes[1].x, matrix[5] - boxes[1].y].map(Math.round)).toEqual([4, 4]);
    expect(chart.meta.rowCount).toBe(6);
    expect(chart.cells[1]).toEqual(["A", "All", "70", "70%"]);
  });

  test("a sunburst's angles follow the values", async () => {
    const { marks } = await draw({ chartType: "sunburst", hierarchy });
    expectProportional(
      marks
        .map(angleOf)
        .sort((a, b) => b - a)
        .slice(1),
      [70, 50, 30, 20, 18],
    );
  });

  test("a leaf is named with its branch", async () => {
    const { a11y } = await draw({ chartType: "sunburst", hierarchy });
    expect(a11y.narrative.keyFindings).toContain("Highest leaf: a1 in A (50, 50% of the total).");
  });

  const list = (...lines: unknown[][]) => ({
    chartType: "treemap",
    hierarchy: { type: "adjacency_list", data: rowsOf(["id", "parentId", "value"], ...lines) },
  });

  test("an orphan becomes a root", async () => {
    const chart = await draw(list(["a", null, 1], ["b", "nobody", 2]));
    expect([chart.codes, chart.marks.filter(isPainted).length]).toEqual([["ORPHAN_NODE"], 2]);
  });

  test.each([
    [list(["r", null, 1], ["a", "b", 1], ["b", "a", 1]), "CYCLE", "a→b→a"],
    [list(["a", null, 1], ["a", null, 1]), "INVALID_DATA", "twice"],
    [list(["a", null, -1]), "INVALID_DATA", "-1"],
    [list(["a", null, 0]), "INVALID_DATA", "nothing"],
    [list(...times(200, (at) => [at, at === 0 ? null : at - 1, 1])), "LIMIT_EXCEEDED", "100 levels"],
  ])("a broken hierarchy is refused (%#)", async (request, code, words) => {
    expect(await refusal(request)).toMatchObject({ code, message: expect.stringContaining(words) });
  });
});

describe("flows and networks", () => {
  test("a sankey's nodes are as tall as what passes through them", async () => {
    const chart = await draw({
      chartType: "sankey",
      sankey: flowsOf(["in", "yes", 60], ["in", "no", 30], ["in", "yes", 10]),
    });
    expectProportional(
      chart.marks.filter(isSolid).map((mark) => boxOf(mark).height),
      [100, 70, 30],
    );
    expect(chart.marks).toHaveLength(5);
    expect([chart.codes, chart.cells[0]]).toEqual([["DUPLICATE_LINK"], ["in", "yes", "70"]]);
    expect(chart.words).toEqual(expect.arrayContaining(["in", "100", "yes", "70", "no", "30"]));
  });

  test("a sankey's labels stand beside the middle of their nodes", async () => {
    const chart = await draw({ chartType: "sankey", sankey: flowsOf(["in", "yes", 60], ["in", "no", 30]) });
    const [source, yes, no] = chart.marks.filter(isSolid).map(boxOf);
    const near = (...point: number[]) => point.map((value) => expect.closeTo(value, 0));
    expect(["in", "yes", "no"].map((name) => chart.texts.find(({ text }) => text === name)!.matrix.slice(4))).toEqual([
      near(source.x - 4, source.y + source.height / 2),
      ...[yes, no].map(({ x, y, width, height }) => near(x + width + 4, y + height / 2)),
    ]);
  });

  test("a sankey of many nodes gives each end the colour of its main source", async () => {
    const sankey = flowsOf(...times(6, (at): [string, string, number] => [`was ${at}`, `now ${at}`, 5]), [
      "was 0",
      "now 1",
      1,
    ]);
    const chart = await draw({ chartType: "sankey", sankey });
    const fills = chart.marks.filter(isSolid).map(({ attributes }) => attributes.fill);
    expect([chart.codes, new Set(fills).size, fills[3]]).toEqual([[], 6, fills[2]]);
  });

  test.each([
    [["yes", "no", "no", "yes"], false],
    [["A", "B", "B", "A"], true],
  ])("a sankey's groups %j colour its nodes (legend: %s)", async (groups, hasLegend) => {
    const { nodes, links } = flowsOf(["was yes", "now no", 1], ["was no", "now yes", 2]);
    const sankey = { nodes: nodes.map((node, at) => ({ ...node, group: groups[at] })), links };
    const chart = await draw({ chartType: "sankey", sankey });
    const [a, b, c, d] = chart.marks.filter(isSolid).map(({ attributes }) => attributes.fill);
    expect([a === d, b === c, a === b, chart.words.includes("Group")]).toEqual([true, true, false, hasLegend]);
  });

  test("a chord's link to the node itself takes its share of the arc once", async () => {
    const { marks } = await draw({
      chartType: "chord",
      chord: flowsOf(["a", "a", 20], ["a", "b", 10], ["b", "c", 15]),
    });
    expectProportional(marks.filter(isSolid).map(angleOf), [30, 25, 15]);
  });

  test.each([true, false])("a sankey that loops is refused (svg: %s)", async (svg) => {
    const error = await refusal({
      chartType: "sankey",
      sankey: flowsOf(["a", "b", 1], ["b", "a", 1], ["b", "c", 1]),
      output: { svg },
    });
    expect(error).toMatchObject({
      code: "CYCLE",
      message: expect.stringContaining("a→b→a"),
      hint: expect.stringContaining("chord"),
    });
  });

  test("a link to no node is refused", async () => {
    const sankey = { nodes: [{ name: "Review" }], links: [{ source: "Review", target: "review", value: 1 }] };
    expect(await refusal({ chartType: "sankey", sankey })).toMatchObject({
      code: "UNKNOWN_NODE",
      path: "/sankey/links/0/target",
      hint: 'did you mean "Review"?',
    });
  });

  test("a chord has a ribbon for each direction", async () => {
    const { marks } = await draw({
      chartType: "chord",
      chord: flowsOf(["a", "b", 10], ["b", "a", 30], ["b", "c", 15]),
    });
    expectProportional(marks.filter(isSolid).map(angleOf), [40, 55, 15]);
    expect(marks.filter((mark) => !isSolid(mark))).toHaveLength(3);
  });

  test("a node's other keys are data, and never style", async () => {
    const extra = { itemStyle: { color: "#123456" }, symbol: "image://x.png", owner: "Ana" };
    const chart = await draw({ chartType: "force_graph", network: { nodes: [{ id: "a", ...extra }], links: [] } });
    expect(JSON.stringify(chart.echartsSpec) + chart.svg).not.toMatch(/123456|x\.png/);
    expect(chart.cells[0]).toContain("Ana");
  });

  test("a force graph has areas by value, and lands the same way each time", async () => {
    const request = {
      chartType: "force_graph",
      network: { nodes: rowsOf(["id", "value"], ["a", 9], ["b", 4], ["c", 1]), links: [{ source: "a", target: "b" }] },
    };
    const [chart, again] = [await draw(request), await draw(request)];
    const nodes = chart.marks.filter(isPainted);
    expectProportional(
      nodes.map(({ matrix }) => matrix[0] * matrix[3]),
      [9, 4, 1],
    );
    expect(chart.marks).toHaveLength(4);
    expect(again.svgHash).toBe(chart.svgHash);
  });

  test("a force graph draws 600 nodes", async () => {
    const network = {
      nodes: times(600, (id) => ({ id })),
      links: times(599, (at) => ({ source: at + 1, target: at >> 1 })),
    };
    expect((await draw({ chartType: "force_graph", network })).marks).toHaveLength(1199);
  });
});

describe("maps", () => {
  const join = { dataKey: "place", featureProperty: "name" };
  const choropleth = (geometry: object, ...lines: unknown[][]) => ({
    chartType: "choropleth",
    geo: { ...geometry, join, valueField: "n", rows: rowsOf(["place", "n"], ...lines) },
  });
  const geojson = squares("A", "B", "C");
  const fills = ({ marks }: Awaited<ReturnType<typeof draw>>) => marks.map(({ attributes }) => attributes.fill);

  test("rows join regions loosely, are summed, and are missed aloud", async () => {
    const request = choropleth({ geojson }, [" a ", "1,200"], ["B", 5], ["b", 7], ["Z", 1]);
    const chart = await draw(request);
    expect(chart.cells).toEqual([
      ["A", "1,200"],
      ["B", "12"],
      ["C", "No data"],
    ]);
    expect(chart.codes).toEqual(["JOIN_UNMATCHED", "JOIN_DUPLICATE"]);
    expect(fills(chart)).toEqual(["#1b0f45", "#5a9f98", "#e8e9e9"]);
    expect(await refusal({ ...request, strictFields: true })).toMatchObject({ code: "JOIN_UNMATCHED" });
  });

  test.each([
    ["linear", 7],
    ["diverging", 7],
    ["quantize", 2],
    ["quantile", 5],
    ["threshold", 2],
    ["ordinal", 7],
  ])("a %s scale gives skewed values %d colours", async (colorScale, count) => {
    const names = [..."ABCDEFG"];
    const chart = await draw(
      choropleth(
        { geojson: squares(...names), colorScale },
        ...[1, 3, 5, 7, 9, 11, 100].map((value, at) => [names[at], value]),
      ),
    );
    expect(new Set(fills(chart)).size).toBe(count);
  });

  test("values may be the features' own", async () => {
    expect(
      (await draw({ chartType: "choropleth", geo: { geojson, valueField: "rank" } })).cells.map((cells) => cells[1]),
    ).toEqual(["1", "2", "3"]);
  });

  test.each([
    [
      "world",
      [
        "USA",
        "united kingdom",
        "Côte d’Ivoire",
        "DEU",
        "Singapore",
        "DR Congo",
        "Congo",
        "Czech Republic",
        "Türkiye",
        "North Macedonia",
      ],
      177,
    ],
    ["us-states", ["Texas", "ny", "District of Columbia", "Hawaii"], 51],
  ])("the %s map knows its regions by name and code", async (map, names, regions) => {
    const chart = await draw(choropleth({ map }, ...names.map((name, at) => [name, at])));
    expect([chart.warnings, chart.marks.length]).toEqual([[], regions]);
    expect(chart.cells.filter((cells) => cells[1] !== "No data")).toHaveLength(names.length);
  });

  test("a topology is cut at the antimeridian, so that no border streaks across the map", async () => {
    const topojson = createRequire(import.meta.url)("world-atlas/countries-110m.json");
    const { echartsSpec } = await draw(choropleth({ topojson, topoObjectName: "countries" }, ["Fiji", 1]));
    const { features } = (
      echartsSpec.__registration as { geoJson: { features: { geometry: { coordinates: number[][][][] } }[] } }
    ).geoJson;
    for (const [ring] of features[0].geometry.coordinates)
      expect(new Set(ring.map(([x]) => Math.sign(x))).size).toBe(1);
    expect(await refusal(choropleth({ topojson }, ["Fiji", 1]))).toMatchObject({ path: "/geo/topoObjectName" });
  });

  const bubbles = (...lines: unknown[][]) => ({
    chartType: "bubble_map",
    geo: { rows: rowsOf(["lon", "lat", "n"], ...lines), longitudeField: "lon", latitudeField: "lat", sizeField: "n" },
  });

  test("bubbles need no geometry, and have areas by value", async () => {
    const chart = await draw(bubbles([-100, 40, 90], [0, 0, 40], [100, -20, 10], [null, 0, 5]));
    expectProportional(
      chart.marks.map(({ matrix }) => matrix[0] * matrix[3]),
      [90, 40, 10],
    );
    const [west, middle, east] = chart.marks.map(({ matrix }) => matrix.slice(4));
    expect([west[0] < middle[0], middle[0] < east[0], west[1] < middle[1], middle[1] < east[1]]).toEqual([
      true,
      true,
      true,
      true,
    ]);
    expect(chart.elements.filter(({ tag }) => tag === "path").length).toBeGreaterThan(170);
    expect(chart.codes).toEqual(["ROWS_SKIPPED"]);
  });

  test.each([
    ["in one town", [-0.15, 51.5], [-0.05, 51.52]],
    ["across the antimeridian", [178.4, -18.1], [-171.8, -13.8]],
  ])("places %s get a close-up", async (_, west, east) => {
    const [from, to] = (await draw(bubbles([...west, 2], [...east, 1]))).marks.map(({ matrix }) => matrix[4]);
    expect(to - from).toBeGreaterThan(40);
  });

  test("bubbles are named by the field that tells them apart", async () => {
    const { chartType, geo } = bubbles([0, 0, 2], [9, 9, 1]);
    const rows = geo.rows.map((row, at) => ({ id: at, country: "Peru", town: ["Lima", "Cusco"][at], ...row }));
    expect((await draw({ chartType, geo: { ...geo, rows } })).words).toEqual(expect.arrayContaining(["Lima", "Cusco"]));
  });

  test("a bubble lies on its place in the geometry", async () => {
    const { geo, chartType } = bubbles([1.5, 0.5, 1]);
    const chart = await draw({ chartType, geo: { ...geo, geojson } });
    const { x, y, width, height } = boxOf(chart.elements.filter(({ tag }) => tag === "path")[1]);
    expect(chart.marks[0].matrix.slice(4)).toEqual([
      expect.closeTo(x + width / 2, 0),
      expect.closeTo(y + height / 2, 0),
    ]);
  });

  test("routes have widths by value, and are straight without curvature", async () => {
    const geo = {
      geojson,
      rows: rowsOf(["a", "b", "c", "d", "n"], [0, 0, 1, 1, 40], [0, 0, 3, 1, 10]),
      originLongitudeField: "a",
      originLatitudeField: "b",
      destinationLongitudeField: "c",
      destinationLatitudeField: "d",
      strengthField: "n",
    };
    for (const [curvature, command] of [
      [undefined, "Q"],
      [0, "L"],
    ] as const) {
      const routes = (await draw({ chartType: "flow_map", geo: { ...geo, curvature } })).marks.filter(
        ({ attributes }) => attributes.fill === "none",
      );
      expectProportional(
        routes.map(({ attributes }) => Number(attributes["stroke-width"])),
        [40, 10],
      );
      expect(routes[0].attributes.d).toContain(command);
    }
  });

  test.each([
    [bubbles([10, 95, 1]), "INVALID_DATA", "/geo/rows/0/lat"],
    [bubbles([10, 5, -1]), "INVALID_DATA", "/geo/rows/0/n"],
    [choropleth({}, ["A", 1]), "INVALID_REQUEST", "/geo"],
    [choropleth({ geojson }, ["Z", 1]), "INVALID_DATA", "/geo/join/dataKey"],
    [
      choropleth(
        {
          geojson: {
            type: "FeatureCollection",
            features: [
              {
                geometry: {
                  type: "Polygon",
                  coordinates: [
                    [
                      [0, 0],
                      [900, 0],
                      [0, 1],
                    ],
                  ],
                },
              },
            ],
          },
        },
        ["A", 1],
      ),
      "INVALID_DATA",
      "/geo/geojson/features/0/geometry",
    ],
  ])("a broken map is refused (%#)", async (request, code, path) => {
    expect(await refusal(request)).toMatchObject({ code, path });
  });
});
