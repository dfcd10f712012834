// A chord diagram: flows between nodes on a ring, each ribbon in the colour of its source.
import type { Chart, Context } from "../chart.ts";
import { sumOf } from "../data/numbers.ts";
import { brief, frameOf, sceneChart } from "../echarts/frame.ts";
import { type Box, labelStyle, overlaps, tenths } from "../echarts/labels.ts";
import { type Shape, textShape } from "../echarts/shapes.ts";
import { categoryColors } from "../style/brands.ts";
import { LINE_HEIGHT, labelRuler } from "../style/frame.ts";
import { shorten, widest } from "../style/text.ts";
import { type FlowGraph, flowFacts, linkItems } from "./flows.ts";
import { nodeId } from "./nodes.ts";

const DISTANCE = 6;

export function chord(graph: FlowGraph, context: Context): Chart {
  const { style, warn } = context;
  const { nodes } = graph;
  const colors = categoryColors(style.categorical, nodes.length, warn, "/chord/nodes");
  const amounts = nodes.map(({ value, incoming, outgoing }) => Math.max(value, sumOf([incoming, outgoing])));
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

  return sceneChart(flowFacts(graph), context, (size) => {
    const { base, area } = frameOf("chord", context, size, []);
    const isRoomy = count <= 12;
    const tall = area.height / 2 - (isRoomy ? 2 * LINE_HEIGHT - 6 : LINE_HEIGHT) - DISTANCE;
    const wide =
      area.width / 2 -
      DISTANCE -
      Math.min(
        area.width * 0.22,
        widest(
          nodes.map(({ name }) => name),
          ruler,
        ),
      );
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
      links: linkItems(graph),
      itemStyle: { borderRadius: 0 },
      lineStyle: { color: "source", opacity: style.theme === "light" ? 0.5 : 0.65 },
      label: { ...labelStyle(style), distance: DISTANCE },
    };
    return { option: { ...base, series: [series] }, labeller: () => labels };
  });
}
