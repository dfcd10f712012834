// Each chart as a request, and as the spec or option that one would write for the library by hand. No library loads here.
import { seeded } from "../measure.js";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const day = (index) => new Date(Date.UTC(2024, 0, 1 + index)).toISOString().slice(0, 10);

/** `marks` matches once for each mark in either SVG. */
function cartesian(chartType, mark, types, marks, makeRows) {
  return (seed) => {
    const rows = makeRows(seeded(seed));
    const fields = Object.keys(rows[0]);
    const channels = ["x", "y", "color"].slice(0, types.length);
    const name = `Run ${seed}`;
    const encoding = Object.fromEntries(
      channels.map((channel, at) => [channel, { field: fields[at], type: types[at] }]),
    );
    const encodings = Object.fromEntries(channels.map((channel, at) => [channel, fields[at]]));
    return {
      request: { chartType, name, rows, encodings, output: { svg: true, width: 640, height: 400 } },
      spec: { title: name, width: 560, height: 320, mark, data: { values: rows }, encoding },
      marks,
    };
  };
}

const [nominal, temporal, quantitative] = ["nominal", "temporal", "quantitative"];
const walk = (random, length, label) => {
  let level = 1000;
  return times(length, (index) => {
    level += random() * 10 - 5;
    return { time: label(index), level: Math.round(level * 100) / 100 };
  });
};

export const vegaLiteCases = {
  "bar, 24 bars in 3 series": cartesian(
    "bar",
    "bar",
    [nominal, quantitative, nominal],
    /roledescription="bar"/g,
    (random) =>
      times(24, (index) => ({
        region: `Region ${index % 8}`,
        amount: Math.ceil(random() * 9000),
        channel: "ABC"[index % 3],
      })),
  ),
  "line, 1,000 points": cartesian("line", "line", [temporal, quantitative], /L[\d.]+,/g, (random) =>
    walk(random, 1000, day),
  ),
  "area, 3 series of 120": cartesian(
    "area",
    "area",
    [temporal, quantitative, nominal],
    /roledescription="area mark"/g,
    (random) =>
      times(360, (index) => ({
        day: day(index % 120),
        amount: Math.ceil(random() * 90),
        channel: "ABC"[Math.floor(index / 120)],
      })),
  ),
  "scatter, 1,000 points": cartesian(
    "scatter",
    "point",
    [quantitative, quantitative],
    /roledescription="point"/g,
    (random) => times(1000, () => ({ income: Math.ceil(random() * 90_000), score: Math.ceil(300 + random() * 500) })),
  ),
  "heatmap, 24 × 7": cartesian(
    "heatmap",
    "rect",
    [nominal, nominal, quantitative],
    /roledescription="rect mark"/g,
    (random) =>
      times(168, (index) => ({
        hour: `${index % 24}h`,
        weekday: `Day ${Math.floor(index / 24)}`,
        amount: Math.ceil(random() * 90),
      })),
  ),
};

export const largeCases = {
  "scatter, 10,000 points": cartesian(
    "scatter",
    "point",
    [quantitative, quantitative],
    /roledescription="point"/g,
    (random) => times(10_000, () => ({ income: Math.ceil(random() * 90_000), score: Math.ceil(300 + random() * 500) })),
  ),
  "line, 100,000 points": cartesian(
    "line",
    "line",
    [temporal, quantitative],
    /roledescription="line mark"/g,
    (random) => walk(random, 100_000, (index) => new Date(Date.UTC(2024, 0, 1) + index * 60_000).toISOString()),
  ),
};

function echarts(chartType, make) {
  return (seed) => {
    const { data, series, ...rest } = make(seeded(seed));
    const name = `Run ${seed}`;
    return {
      request: { chartType, name, ...data, output: { svg: true } },
      option: { animation: false, title: { text: name }, series: [series], ...rest },
      marks: /ecmeta_series_index="0" ecmeta_data_index="\d+"/g,
    };
  };
}

const amount = (random) => Math.ceil(20 + random() * 500);
const tree = (random) => ({
  name: "All",
  children: times(6, (branch) => ({
    name: `Group ${branch}`,
    children: times(6, (leaf) => ({ name: `Item ${leaf}`, value: amount(random) })),
  })),
});
const flows = (random) => ({
  nodes: times(10, (index) => ({ name: `Stage ${index}` })),
  links: times(25, (index) => ({
    source: `Stage ${index % 5}`,
    target: `Stage ${5 + Math.floor(index / 5)}`,
    value: amount(random),
  })),
});
const place = (random) => [Math.round(random() * 240 - 120), Math.round(random() * 100 - 40)];
const label = { show: true };

/** `countries` are names in the world map, which the plain side registers once as "world". */
export const echartsCases = (countries) => ({
  treemap: echarts("treemap", (random) => {
    const root = tree(random);
    return {
      data: { hierarchy: { type: "nested", data: root } },
      series: { type: "treemap", data: [root], breadcrumb: { show: false } },
    };
  }),
  sunburst: echarts("sunburst", (random) => {
    const root = tree(random);
    return { data: { hierarchy: { type: "nested", data: root } }, series: { type: "sunburst", data: [root] } };
  }),
  sankey: echarts("sankey", (random) => {
    const sankey = flows(random);
    return { data: { sankey }, series: { type: "sankey", ...sankey } };
  }),
  chord: echarts("chord", (random) => {
    const chord = flows(random);
    return { data: { chord }, series: { type: "chord", data: chord.nodes, links: chord.links } };
  }),
  force_graph: echarts("force_graph", (random) => {
    const nodes = times(40, (index) => ({ id: `n${index}` }));
    const links = times(39, (index) => ({ source: `n${index + 1}`, target: `n${Math.floor(random() * (index + 1))}` }));
    const data = nodes.map(({ id }) => ({ name: id }));
    return {
      data: { network: { nodes, links } },
      series: { type: "graph", layout: "force", force: { layoutAnimation: false }, data, links, label },
    };
  }),
  choropleth: echarts("choropleth", (random) => {
    const rows = countries.map((name) => ({ name, value: amount(random) }));
    const geo = { map: "world", rows, valueField: "value", join: { dataKey: "name", featureProperty: "name" } };
    return { data: { geo }, series: { type: "map", map: "world", data: rows }, visualMap: { min: 0, max: 520 } };
  }),
  bubble_map: echarts("bubble_map", (random) => {
    const values = times(40, () => [...place(random), amount(random)]);
    const geo = {
      rows: values.map(([lon, lat, n]) => ({ lon, lat, n })),
      longitudeField: "lon",
      latitudeField: "lat",
      sizeField: "n",
    };
    const data = values.map((value) => ({ value, symbolSize: Math.sqrt(value[2]) }));
    return { data: { geo }, geo: { map: "world" }, series: { type: "scatter", coordinateSystem: "geo", data } };
  }),
  flow_map: echarts("flow_map", (random) => {
    const hubs = times(5, () => place(random));
    const routes = times(20, (index) => ({ coords: [hubs[index % 5], place(random)], value: amount(random) }));
    const rows = routes.map(({ coords: [[a, b], [c, d]], value }) => ({ a, b, c, d, value }));
    const ends = {
      originLongitudeField: "a",
      originLatitudeField: "b",
      destinationLongitudeField: "c",
      destinationLatitudeField: "d",
    };
    const data = routes.map((route) => ({ ...route, lineStyle: { width: route.value / 65 } }));
    const series = {
      type: "lines",
      coordinateSystem: "geo",
      data,
      symbol: ["none", "arrow"],
      lineStyle: { curveness: 0.3 },
    };
    return { data: { geo: { map: "world", rows, ...ends, strengthField: "value" } }, geo: { map: "world" }, series };
  }),
});
