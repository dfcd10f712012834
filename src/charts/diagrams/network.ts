// A force graph: nodes coloured by group and sized by value, at positions that are the same every time.
import { counted } from "../../diagnostics/index.ts";
import { type Chart, type Context, checkSizeSpread } from "../chart.ts";
import { extentOf } from "../data/numbers.ts";
import { labelOf } from "../data/table.ts";
import { columnsOf, numberText, withOtherFields } from "../data/text-columns.ts";
import { type ChartContent, frameOf, sceneChart } from "../echarts/frame.ts";
import { LABEL_DISTANCE, labelSpots } from "../echarts/labels.ts";
import type { Legend } from "../echarts/legends.ts";
import { tenths } from "../echarts/shapes.ts";
import { extremesOf, rankFindings } from "../findings.ts";
import type { ChartRequest } from "../request.ts";
import { mix } from "../style/colors.ts";
import { formatNumber } from "../style/formats.ts";
import { LINE_HEIGHT, labelRuler, MARGIN } from "../style/frame.ts";
import { shortenAll, widest } from "../style/text.ts";
import { forceLayout } from "./force-layout.ts";
import { amountOf, groupsOf, indexNodes, type Link, nodeId, readLinks } from "./nodes.ts";

type Network = NonNullable<ChartRequest["network"]>;

export function network(given: Network, context: Context): Chart {
  const { style } = context;
  const { nodes } = given;
  const index = indexNodes(
    nodes.map(({ id }) => id),
    (at) => `/network/nodes/${at}/id`,
    context,
  );
  const values = nodes.map(({ value }, at) => amountOf(value, `/network/nodes/${at}/value`, context.request));
  const links = readLinks(given.links, index, "/network/links", context);
  const names = nodes.map(({ id }) => labelOf(id));
  const groups = groupsOf(nodes, "/network/nodes", context);
  const extent = extentOf(values);
  const isSized = extent[1] > 0;
  if (nodes.length > 1) checkSizeSpread(context, "value", extent, "/network/nodes");
  const [, heaviest] = extentOf(links.map(({ value }) => value));
  const positions = forceLayout(nodes.length, links);
  const ruler = labelRuler(style);

  // A label goes to the side that the node's links leave most free.
  const pulls = nodes.map(() => ({ right: 0, left: 0.01, top: 0.02, bottom: 0.03 }));
  for (const { source, target } of links) {
    for (const [from, to] of [
      [source, target],
      [target, source],
    ]) {
      const [dx, dy] = [positions[to][0] - positions[from][0], positions[to][1] - positions[from][1]];
      const length = Math.hypot(dx, dy) || 1;
      pulls[from][dx > 0 ? "right" : "left"] += (dx / length) ** 4;
      pulls[from][dy > 0 ? "bottom" : "top"] += (dy / length) ** 2;
    }
  }

  return sceneChart(networkContent(given, names, groups?.names ?? [], values, links), context, (size) => {
    const largest = Math.max(
      4,
      Math.min(isSized ? 36 : 18, Math.sqrt((size.width * size.height) / nodes.length) * (isSized ? 0.4 : 0.22)),
    );
    const sizeOf = (value: number) =>
      tenths(isSized ? Math.max(Math.min(5, largest / 2), largest * Math.sqrt((value || 0) / extent[1])) : largest);
    const legends: Legend[] = groups ? [groups.legend] : [];
    if (isSized && extent[0] < extent[1])
      legends.push({ kind: "circles", title: "Value", extent, sizeOf, color: style.mutedText });
    const { frame, area } = frameOf(context, size, legends);
    const texts = shortenAll(names, Math.min(160, area.width / 4), ruler);
    const inset = [
      largest / 2 + Math.min(area.width / 6, widest(texts, ruler) + LABEL_DISTANCE + 2),
      largest / 2 + Math.min(area.height / 6, LINE_HEIGHT + LABEL_DISTANCE),
    ];
    const spots = positions.map(([x, y], at) => ({
      x: tenths(area.x + inset[0] + x * (area.width - 2 * inset[0])),
      y: tenths(area.y + inset[1] + y * Math.max(2, area.height - 2 * inset[1])),
      radius: sizeOf(values[at]) / 2,
      text: texts[at],
    }));
    const room = { ...area, x: MARGIN / 2, width: area.width + MARGIN };
    const { items, label, labels } = labelSpots(spots, room, style, (at) => pulls[at]);
    // ECharts stretches the nodes' bounding box over the series' box, and takes a flat one to be 2 wide.
    const [[left, width], [top, height]] = (["x", "y"] as const).map((axis) => {
      const [least, most] = extentOf(spots.map((spot) => spot[axis]));
      return least < most ? [least, tenths(most - least)] : [least - 1, 2];
    });
    const series = {
      type: "graph",
      layout: "none",
      left,
      top,
      width,
      height,
      data: spots.map(({ x, y }, at) => ({
        name: nodeId(nodes[at].id),
        value: Number.isNaN(values[at]) ? undefined : values[at],
        x,
        y,
        symbolSize: sizeOf(values[at]),
        itemStyle: { color: groups?.colors[at] ?? style.categorical[0] },
        ...items[at],
      })),
      links: links.map(({ source, target, value }) => ({
        source: nodeId(nodes[source].id),
        target: nodeId(nodes[target].id),
        ...(value >= 0 && {
          value,
          lineStyle: { width: tenths(Math.max(0.6, (Math.min(5, largest / 5) * value) / (heaviest || 1))) },
        }),
      })),
      itemStyle: { borderColor: style.background, borderWidth: largest > 8 ? 1 : 0 },
      lineStyle: {
        color: mix(style.background, style.text, 0.5),
        opacity: links.length > 200 ? 0.45 : 1,
        width: links.length > 200 ? 0.6 : 1.2,
      },
      label,
    };
    return { frame, series: [series], labels };
  });
}

function networkContent(
  { nodes }: Network,
  names: string[],
  groups: string[],
  values: number[],
  links: Link[],
): ChartContent {
  const degrees = names.map(() => 0);
  for (const { source, target } of links) for (const end of new Set([source, target])) degrees[end]++;
  const hub = extremesOf(degrees)[1];
  const hasValues = values.some((value) => value >= 0);
  const grouping = groups.length > 0 ? ` in ${counted(new Set(groups).size, "group")}` : "";
  const centre =
    links.length > 0
      ? `; the most connected is ${names[hub]} (${counted(degrees[hub], "link")})`
      : `, such as ${names[0]}`;
  return {
    rowCount: names.length,
    summary: `Force graph of ${counted(names.length, "node")}${grouping} and ${counted(links.length, "link")}${centre}.`,
    table() {
      const targets = names.map(() => [] as string[]);
      for (const { source, target, value } of links)
        targets[source].push(value >= 0 ? `${names[target]} (${formatNumber(value)})` : names[target]);
      const own = {
        id: false,
        ...(groups.length > 0 && { group: false }),
        ...(hasValues && { value: true }),
        links: true,
        linksTo: false,
      };
      const rows = names.map((name, at) => [
        name,
        ...groups.slice(at, at + 1),
        ...(hasValues ? [numberText(values[at])] : []),
        String(degrees[at]),
        targets[at].join(", "),
      ]);
      return withOtherFields({ columns: columnsOf(own), rows }, nodes, ["group", "value"]);
    },
    findings() {
      const alone = degrees.filter((degree) => degree === 0).length;
      return [
        links.length > 0
          ? `Most connected: ${names[hub]} (${counted(degrees[hub], "link")}).`
          : `There are no links among the ${counted(names.length, "node")}.`,
        ...rankFindings("value", values, (at) => names[at]),
        ...rankFindings(
          "link value",
          links.map(({ value }) => value),
          (at) => `${names[links[at].source]} to ${names[links[at].target]}`,
        ).slice(0, 1),
        alone > 0
          ? `Without any link: ${counted(alone, "node")}, such as ${names[degrees.indexOf(0)]}.`
          : "Every node has a link.",
      ];
    },
  };
}
