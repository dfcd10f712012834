// The five chart types that ECharts draws from nodes: hierarchies, flows and networks.
import type { Chart, Context } from "../chart.ts";
import { chord } from "./chord.ts";
import { readFlows } from "./flows.ts";
import { network } from "./network.ts";
import { sankey } from "./sankey.ts";
import { sunburst } from "./sunburst.ts";
import { readTree } from "./tree.ts";
import { treemap } from "./treemap.ts";

export function diagramChart(context: Context): Chart {
  const { request } = context;
  if (request.hierarchy)
    return (request.chartType === "treemap" ? treemap : sunburst)(readTree(request.hierarchy, context), context);
  if (request.sankey) return sankey(readFlows("sankey", request.sankey, context), context);
  if (request.chord) return chord(readFlows("chord", request.chord, context), context);
  return network(request.network!, context);
}
