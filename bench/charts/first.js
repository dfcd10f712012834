// Draws one chart in a new process: `first.js ruling|plain JSON`.
const [side, json] = process.argv.slice(2);
const { request, spec, option } = JSON.parse(json);

let svg;
if (side !== "plain") ({ svg } = await (await import("../../dist/charts.js")).renderChart(request));
else {
  const { plainECharts, plainVegaLite } = await import("./plain.js");
  svg = await (spec ? plainVegaLite() : plainECharts()).fresh({ spec, option });
}
if (!svg.startsWith("<svg")) throw new Error("no picture was drawn");
