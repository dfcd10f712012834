// Reads the nodes and weighted links of a sankey or a chord diagram, and builds their summary and data table.
import { counted } from "../../diagnostics/index.ts";
import { type Context, chartTypeInfo } from "../chart.ts";
import { withoutNoise } from "../data/numbers.ts";
import { labelOf } from "../data/table.ts";
import { columnsOf, numberText, withOtherFields } from "../data/text-columns.ts";
import type { ChartContent } from "../echarts/frame.ts";
import { extremesOf, rankFindings } from "../findings.ts";
import { quote, refuseEmpty } from "../issues.ts";
import type { Flows } from "../request.ts";
import { formatNumber } from "../style/formats.ts";
import { amountOf, indexNodes, type Link, nodeId, readLinks } from "./nodes.ts";

export interface FlowGraph {
  type: "sankey" | "chord";
  given: Flows;
  nodes: { name: string; value: number; incoming: number; outgoing: number }[];
  links: Link[];
  /** The links whose value is above zero. */
  drawn: Link[];
}

export function readFlows(type: FlowGraph["type"], given: Flows, context: Context): FlowGraph {
  const index = indexNodes(
    given.nodes.map(({ name }) => name),
    (at) => `/${type}/nodes/${at}/name`,
    context,
  );
  const nodes = given.nodes.map(({ name, value }, at) => ({
    name: labelOf(name),
    value: amountOf(value, `/${type}/nodes/${at}/value`, context.request) || 0,
    incoming: 0,
    outgoing: 0,
  }));
  const links = readLinks(given.links, index, `/${type}/links`, context);
  const drawn = links.filter(({ value }) => value > 0);
  if (drawn.length === 0) refuseEmpty("no link has a value above 0", `/${type}/links`, "give each link a value");
  const blank = links.filter(({ value }) => Number.isNaN(value));
  if (blank.length > 0) {
    const { source, target, at } = blank[0];
    const message = `${counted(blank.length, "link")} without a value left out, such as ${quote(nodes[source].name)} to ${quote(nodes[target].name)}`;
    context.warn("ROWS_SKIPPED", message, `/${type}/links/${at}/value`);
  }
  for (const { source, target, value } of drawn) {
    nodes[source].outgoing = withoutNoise(nodes[source].outgoing + value);
    nodes[target].incoming = withoutNoise(nodes[target].incoming + value);
  }
  return { type, given, nodes, links, drawn };
}

/** Converts the links to ECharts data items. */
export function linkItems({ drawn, given }: FlowGraph) {
  const idOf = (node: number) => nodeId(given.nodes[node].name);
  return drawn.map(({ source, target, value }) => ({ source: idOf(source), target: idOf(target), value }));
}

export function flowContent({ type, given, nodes, links, drawn }: FlowGraph): ChartContent {
  const routeOf = ({ source, target }: Link) => `${nodes[source].name} to ${nodes[target].name}`;
  const values = drawn.map(({ value }) => value);
  const largest = drawn[extremesOf(values)[1]];
  const busiest = (noun: string, side: "incoming" | "outgoing") =>
    rankFindings(
      noun,
      nodes.map((node) => node[side]),
      (at) => nodes[at].name,
    )[0];
  return {
    rowCount: nodes.length,
    summary: `${chartTypeInfo[type].label} of ${counted(drawn.length, "flow")} between ${counted(nodes.length, "node")}; the largest is ${routeOf(largest)} (${formatNumber(largest.value)}).`,
    table: () =>
      withOtherFields(
        {
          columns: columnsOf({ source: false, target: false, value: true }),
          rows: links.map(({ source, target, value }) => [nodes[source].name, nodes[target].name, numberText(value)]),
        },
        links.map(({ at }) => given.links[at]),
      ),
    findings: () => [
      ...rankFindings("flow", values, (at) => routeOf(drawn[at])),
      busiest("outflow", "outgoing"),
      busiest("inflow", "incoming"),
    ],
  };
}
