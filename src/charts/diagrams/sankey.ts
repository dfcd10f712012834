// A sankey diagram: flows from left to right, with the outer columns' labels in the margins.
import type { Chart, Context } from "../chart.ts";
import type { Labeller } from "../echarts/draw.ts";
import { edgesOf, frameOf, sceneChart } from "../echarts/frame.ts";
import { haloOf, LABEL_DISTANCE, labelStyle, overlaps } from "../echarts/labels.ts";
import { type Box, type Shape, tenths, textShape } from "../echarts/shapes.ts";
import { refuse } from "../issues.ts";
import { categoryColors } from "../style/brands.ts";
import { brief } from "../style/formats.ts";
import { LINE_HEIGHT, labelRuler } from "../style/frame.ts";
import { isCut, type Ruler, shorten, widest, wrap } from "../style/text.ts";
import { type FlowGraph, flowContent, linkItems } from "./flows.ts";
import { formatLoop, groupsOf, loopFrom, nodeId } from "./nodes.ts";

export function sankey(graph: FlowGraph, context: Context): Chart {
  const { style } = context;
  depthsOf(graph, graph.links);
  const depths = depthsOf(graph, graph.drawn);
  const last = depths.reduce((most, depth) => Math.max(most, depth));
  const groups = groupsOf(graph.given.nodes, "/sankey/nodes", context);
  const colors = groups?.colors ?? colorsOf(graph, context);
  const needsLegend = groups?.names.some((group, at) => !graph.nodes[at].name.includes(group));
  const nodes = graph.nodes.map(({ name, value, incoming, outgoing }, at) => {
    const amount = Math.max(value, incoming, outgoing);
    return { name, amount, column: outgoing > 0 ? depths[at] : last, text: `${name} (${brief(amount)})` };
  });
  const counts = new Array<number>(last + 1).fill(0);
  for (const { column } of nodes) counts[column]++;
  const fullest = counts.reduce((most, count) => Math.max(most, count));
  // Only the light theme's ribbons are pale enough to read through.
  const hasHalo = style.theme !== "light";
  const ruler = labelRuler(style);

  return sceneChart(flowContent(graph), context, (size) => {
    const { frame, area } = frameOf(context, size, needsLegend ? [groups!.legend] : []);
    const [before, after] = [0, last].map((outer) => {
      const labels = nodes.filter(({ column }) => column === outer).map(({ text }) => text);
      return Math.ceil(Math.min(area.width * (last > 1 ? 0.22 : 0.3), widest(labels, ruler))) + LABEL_DISTANCE;
    });
    const box = { x: area.x + before, y: area.y + 5, width: area.width - before - after, height: area.height - 10 };
    const nodeWidth = tenths(Math.min(12, box.width / (last + 1) / 3));
    const between = (box.width - nodeWidth) / last - nodeWidth - 2;
    const nodeGap = tenths(Math.min(LINE_HEIGHT + 2, (box.height * 0.55) / fullest));
    const roomOf = (column: number) => (column === 0 ? before : column === last ? after : between) - LABEL_DISTANCE;
    const series = {
      type: "sankey",
      ...edgesOf(box, size),
      nodeWidth,
      nodeGap,
      nodeAlign: "justify",
      // Two grouped columns usually show before and after, which are easiest to compare in the same order.
      ...(groups && last === 1 && { layoutIterations: 0 }),
      draggable: false,
      data: nodes.map(({ amount, column, text }, at) => ({
        name: nodeId(graph.given.nodes[at].name),
        value: amount,
        text,
        itemStyle: { color: colors[at] },
        label: column === 0 ? { position: "left" } : undefined,
      })),
      links: linkItems(graph),
      lineStyle: { color: "source", opacity: style.theme === "light" ? 0.35 : 0.55, curveness: 0.5 },
      label: { ...labelStyle(style, { halo: hasHalo }), distance: LABEL_DISTANCE },
    };
    const labels: Labeller = (boxes) => {
      const shapes: Shape[] = [];
      const taken: Box[][] = counts.map(() => []);
      for (const at of nodes.map((_, index) => index).sort((a, b) => nodes[b].amount - nodes[a].amount)) {
        const { name, amount, column } = nodes[at];
        const { x, y, height } = boxes.get(at)!;
        const lines = fitLabel(name, brief(amount), roomOf(column), height + Math.min(nodeGap, 10), ruler);
        const label = {
          x: 0,
          y: y + (height - lines.length * LINE_HEIGHT) / 2 + 0.5,
          width: 1,
          height: lines.length * LINE_HEIGHT - 1,
        };
        if (lines.length === 0 || taken[column].some((other) => overlaps(label, other))) continue;
        taken[column].push(label);
        const [align, offset] =
          column === 0 ? (["right", -LABEL_DISTANCE] as const) : (["left", nodeWidth + LABEL_DISTANCE] as const);
        shapes.push(
          textShape(lines.join("\n"), x + offset, y + height / 2, style, {
            align,
            ...(hasHalo && column > 0 && column < last && haloOf(style)),
          }),
        );
      }
      return shapes;
    };
    return { frame, series: [series], labels };
  });
}

/** If there are more nodes than colours, a node with no outgoing link takes the colour of its largest source. */
function colorsOf({ nodes, drawn }: FlowGraph, { style, warn }: Context): string[] {
  const owners = nodes
    .map((_, at) => at)
    .filter((at) => nodes.length <= style.categorical.length || nodes[at].outgoing > 0);
  const palette = categoryColors(style.categorical, owners.length, warn, "/sankey/nodes");
  const colors = new Map(owners.map((node, at) => [node, palette[at]]));
  for (const { source, target } of drawn.toSorted((a, b) => b.value - a.value)) {
    if (!colors.has(target)) colors.set(target, colors.get(source)!);
  }
  return nodes.map((_, at) => colors.get(at) ?? style.mutedText);
}

function fitLabel(name: string, amount: string, width: number, height: number, ruler: Ruler): string[] {
  if (width < 16) return [];
  const room = Math.min(4, Math.floor(height / LINE_HEIGHT));
  if (room > 1 && ruler(amount) <= width) {
    const lines = wrap(name, width, room - 1, ruler);
    return isCut(lines) && room === 2 && !isCut(wrap(name, width, 2, ruler))
      ? wrap(name, width, 2, ruler)
      : [...lines, amount];
  }
  const line = shorten(name, width, ruler);
  return [ruler(`${line} (${amount})`) <= width ? `${line} (${amount})` : line];
}

/** Each node's longest distance from a source. Refuses links that loop. */
function depthsOf({ nodes }: FlowGraph, links: FlowGraph["links"]): number[] {
  const depths = nodes.map(() => 0);
  const waiting = nodes.map(() => 0);
  const outgoing = nodes.map(() => [] as FlowGraph["links"]);
  for (const link of links) {
    waiting[link.target]++;
    outgoing[link.source].push(link);
  }
  const ready = nodes.map((_, at) => at).filter((at) => waiting[at] === 0);
  for (const node of ready) {
    for (const { target } of outgoing[node]) {
      depths[target] = Math.max(depths[target], depths[node] + 1);
      if (--waiting[target] === 0) ready.push(target);
    }
  }
  if (ready.length === nodes.length) return depths;
  // Every node that is left has a link from another such node, so walking backwards must come round.
  const into = new Map(links.filter(({ source }) => waiting[source] > 0).map((link) => [link.target, link]));
  const ring = loopFrom(
    waiting.findIndex((count) => count > 0),
    (node) => into.get(node)!.source,
  )
    .reverse()
    .slice(1);
  const first = ring.indexOf(ring.reduce((least, node) => Math.min(least, node)));
  const loop = [...ring.slice(first), ...ring.slice(0, first + 1)];
  const message = `the links form a loop: ${formatLoop(loop.map((node) => nodes[node].name))}`;
  return refuse(
    "CYCLE",
    message,
    `/sankey/links/${into.get(loop[0])!.at}`,
    'a sankey flows one way; remove a link, or use "chord", which allows cycles',
  );
}
