// A chord diagram: flows between nodes on a ring, each ribbon in the colour of its source.
import type { Chart, Context } from "../chart.ts";
import { sumOf } from "../data/numbers.ts";
import { frameOf, sceneChart } from "../echarts/frame.ts";
import { labelStyle, overlaps } from "../echarts/labels.ts";
import { type Box, type Shape, tenths, textShape } from "../echarts/shapes.ts";
import { categoryColors } from "../style/brands.ts";
import { brief } from "../style/formats.ts";
import { LINE_HEIGHT, labelRuler } from "../style/frame.ts";
import { shorten, widest } from "../style/text.ts";
import { type FlowGraph, flowContent, linkItems } from "./flows.ts";
import { groupsOf, nodeId } from "./nodes.ts";

const DISTANCE = 6;

export function chord(graph: FlowGraph, context: Context): Chart {
  const { style, warn } = context;
  const { nodes } = graph;
  const groups = groupsOf(graph.given.nodes, "/chord/nodes", context);
  const colors = groups?.colors ?? categoryColors(style.categorical, nodes.length, warn, "/chord/nodes");
  // Both ends of a link to the node itself lie on one stretch of its arc, yet ECharts sets two aside. An unseen link
  // of minus half the value, at the end of the list, hands the spare one back.
  const loops = new Map(
    graph.drawn.flatMap(({ source, target, value }) => (source === target ? [[source, value]] : [])),
  );
  const links = linkItems(graph);
  const refunds = links
    .filter(({ source, target }) => source === target)
    .map((link) => ({ ...link, value: -link.value / 2, lineStyle: { opacity: 0 }, tooltip: { show: false } }));
  const amounts = nodes.map(({ value, incoming, outgoing }, at) =>
    Math.max(value, sumOf([incoming, outgoing, -(loops.get(at) ?? 0)])),
  );
  const names = nodes.map(({ name }) => name);
  const count = amounts.filter((amount) => amount > 0).length;
  const padAngle = Math.min(3, 60 / count);
  // The middle of each arc, as ECharts lays them out: clockwise from the top.
  const pad = (padAngle * Math.PI) / 180;
  const unit = (2 * Math.PI - pad * count) / sumOf(amounts);
  let start = -Math.PI / 2;
  const middles = amounts.map((amount) => {
    const middle = start + (amount * unit) / 2;
    if (amount > 0) start += amount * unit + pad;
    return middle;
  });
  const ruler = labelRuler(style);

  return sceneChart(flowContent(graph), context, (size) => {
    const { frame, area } = frameOf(context, size, groups && [groups.legend]);
    const isRoomy = count <= 12;
    const tall = area.height / 2 - (isRoomy ? 2 * LINE_HEIGHT - 6 : LINE_HEIGHT) - DISTANCE;
    const wide = area.width / 2 - DISTANCE - Math.min(area.width * 0.22, widest(names, ruler));
    const radius = Math.max(10, Math.min(tall, wide));
    const middle = tenths(area.y + area.height / 2);
    const taken: Box[] = [];
    const labels: Shape[] = [];
    const texts = nodes.map(() => "");
    for (const at of nodes.map((_, index) => index).sort((a, b) => amounts[b] - amounts[a])) {
      if (amounts[at] === 0) break;
      const [dx, dy] = [Math.cos(middles[at]), Math.sin(middles[at])].map((each) => each * (radius + DISTANCE));
      const room = area.width / 2 - Math.abs(dx);
      const name = shorten(nodes[at].name, room, ruler);
      const flows = `${brief(nodes[at].outgoing)} out, ${brief(nodes[at].incoming)} in`;
      const detailed = isRoomy && ruler(flows) <= room && Math.abs(dy) + 2 * LINE_HEIGHT <= area.height / 2 + 6;
      for (const lines of detailed ? [[name, flows], [name]] : [[name]]) {
        const [width, height] = [widest(lines, ruler), lines.length * LINE_HEIGHT];
        const box = {
          x: (dx > 0 ? dx : dx - width) - 2,
          y: dy > 0 ? dy : dy - height,
          width: width + 4,
          height: height - 1,
        };
        if (taken.some((other) => overlaps(box, other))) continue;
        taken.push(box);
        texts[at] = lines.join("\n");
        labels.push(
          textShape(texts[at], size.width / 2 + dx, middle + box.y + height / 2, style, {
            align: dx > 0 ? "left" : "right",
          }),
        );
        break;
      }
    }
    const series = {
      type: "chord",
      center: ["50%", middle],
      radius: [tenths(radius * 0.91), tenths(radius)],
      padAngle,
      data: amounts.map((value, at) => ({
        name: nodeId(graph.given.nodes[at].name),
        value,
        text: texts[at],
        itemStyle: { color: colors[at] },
        label: texts[at] ? undefined : { show: false },
      })),
      links: [...links, ...refunds],
      itemStyle: { borderRadius: 0 },
      lineStyle: { color: "source", opacity: style.theme === "light" ? 0.5 : 0.65 },
      label: { ...labelStyle(style), distance: DISTANCE },
    };
    return { frame, series: [series], labels };
  });
}
