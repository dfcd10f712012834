// The baseline: the chart libraries, called as their own docs show.

export async function plainVegaLite() {
  const [vega, { compile }] = await Promise.all([import("vega"), import("vega-lite")]);
  return (spec) => new vega.View(vega.parse(compile(spec).spec), { renderer: "none" }).toSVG();
}

export async function plainECharts(world) {
  const echarts = await import("echarts");
  if (world) echarts.registerMap("world", world);
  return (option) => {
    const chart = echarts.init(null, null, { renderer: "svg", ssr: true, width: 600, height: 400 });
    chart.setOption(option);
    const svg = chart.renderToSVGString();
    chart.dispose();
    return svg;
  };
}
