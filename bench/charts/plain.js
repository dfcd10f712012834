// The baselines: the chart libraries' production bundles, which load and run faster than their many source modules.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { runInThisContext } from "node:vm";

const require = createRequire(import.meta.url);

/** These bundles are scripts that set a global, and their packages do not export them. */
function loadScript(name) {
  runInThisContext(readFileSync(new URL(`${name}.min.js`, import.meta.resolve(name)), "utf8"));
}

/** Draws a spec either from scratch, or by putting its title and rows into the view of the first spec of its `kind`. */
export function plainVegaLite() {
  loadScript("vega");
  loadScript("vega-lite");
  const { vega, vegaLite } = globalThis;
  const viewOf = (spec) => new vega.View(vega.parse(vegaLite.compile(spec).spec), { renderer: "none" });
  const views = new Map();
  const open = {
    params: [{ name: "heading", value: "" }],
    title: { text: { expr: "heading" } },
    data: { name: "rows" },
  };
  return {
    fresh: ({ spec }) => viewOf(spec).toSVG(),
    reused({ spec }, kind) {
      if (!views.has(kind)) views.set(kind, viewOf({ ...spec, ...open }));
      return views.get(kind).signal("heading", spec.title).data("rows", spec.data.values).resize().toSVG();
    },
  };
}

/** Draws an option either on a new instance, or on the one that drew the last option of its `kind`. */
export function plainECharts(world) {
  const echarts = require("echarts/dist/echarts.min.js");
  if (world) echarts.registerMap("world", world);
  const create = () => echarts.init(null, null, { renderer: "svg", ssr: true, width: 600, height: 400 });
  const charts = new Map();
  return {
    fresh({ option }) {
      const chart = create();
      chart.setOption(option);
      const svg = chart.renderToSVGString();
      chart.dispose();
      return svg;
    },
    reused({ option }, kind) {
      if (!charts.has(kind)) charts.set(kind, create());
      charts.get(kind).setOption(option, { notMerge: true });
      return charts.get(kind).renderToSVGString();
    },
  };
}
