// A sunburst: a ring for each level, with a label wherever one fits.
import type { Chart, Context, Size } from "../chart.ts";
import { frameOf, sceneChart } from "../echarts/frame.ts";
import { labelStyle } from "../echarts/labels.ts";
import type { Legend } from "../echarts/legends.ts";
import { type Shape, tenths, textShape } from "../echarts/shapes.ts";
import type { Spec } from "../output.ts";
import type { Style } from "../style/brands.ts";
import { inkOn } from "../style/colors.ts";
import { brief } from "../style/formats.ts";
import { LINE_HEIGHT, labelRuler } from "../style/frame.ts";
import { isCut, type Ruler, shorten, widest, wrap } from "../style/text.ts";
import { colorBranches, type Tree, type TreeNode, treeContent } from "./tree.ts";

/** Angles run clockwise from the top, in radians. */
interface Sector {
  start: number;
  span: number;
  inner: number;
  outer: number;
}

export function sunburst(tree: Tree, context: Context): Chart {
  const { style } = context;
  const { roots, total } = tree;
  const { colorOf, legends: key } = colorBranches(tree, context);
  const heightOf = (nodes: TreeNode[]): number =>
    nodes.reduce((most, { children }) => Math.max(most, 1 + heightOf(children)), 0);
  const levels = heightOf(roots);
  const ruler = labelRuler(style);

  /** A trial layout stops at the branches. It only shows whether their names fit in their sectors, or need a legend. */
  function sceneWith(size: Size, legends: Legend[], isTrial = false) {
    const { frame, area } = frameOf(context, size, legends);
    const radius = Math.min(area.width, area.height) / 2;
    // A single root is the disc in the middle; several leave a hole there.
    const rings = roots.length === 1 ? levels - 1 : levels;
    const hub = rings === 0 ? radius : radius * (rings === 1 ? 0.38 : 0.24);
    const edges = Array.from({ length: rings + 1 }, (_, ring) => tenths(hub + ((radius - hub) * ring) / (rings || 1)));
    if (roots.length === 1) edges.unshift(0);
    const labels: Shape[] = [];
    const middle = tenths(area.y + area.height / 2);
    let namesAllBranches = true;
    const itemsOf = (nodes: TreeNode[], level: number, from: number, inherited: string): Spec[] => {
      let start = from;
      return nodes.map((node) => {
        const sector = {
          start,
          span: (2 * Math.PI * node.value) / total,
          inner: edges[level],
          outer: edges[level + 1],
        };
        start += sector.span;
        const color = colorOf.get(node) ?? inherited;
        const label = fitLabel(node, sector, ruler);
        if (colorOf.has(node) && (!label || isCut(label.lines))) namesAllBranches = false;
        if (label) labels.push(labelShape(label, sector, [size.width / 2, middle], inkOn(color), style));
        const children = itemsOf(isTrial && colorOf.has(node) ? [] : node.children, level + 1, sector.start, color);
        return {
          name: node.name,
          value: node.value,
          text: label?.lines.join("\n"),
          itemStyle: { color, borderWidth: sector.span * sector.outer < 4 ? 0.25 : undefined },
          label: label ? { color: inkOn(color), rotate: label.rotate } : { show: false },
          children: children.length > 0 ? children : undefined,
        };
      });
    };
    const series = {
      type: "sunburst",
      center: ["50%", middle],
      radius: [edges[0], edges[levels]],
      levels: [{}, ...edges.slice(1).map((outer, level) => ({ radius: [edges[level], outer] }))],
      data: itemsOf(roots, 0, 0, style.land),
      sort: null,
      nodeClick: false,
      itemStyle: { borderColor: style.background, borderWidth: 1.5 },
      label: labelStyle(style),
    };
    return { frame, series: [series], labels, namesAllBranches };
  }

  return sceneChart(treeContent("sunburst", tree), context, (size) =>
    sceneWith(size, sceneWith(size, [], true).namesAllBranches ? [] : key),
  );
}

const rotations = [0, "tangential", "radial"] as const;

/** Horizontal text is tried before rotated text, and a name with its value before the name alone or truncated. */
function fitLabel({ name, value }: TreeNode, sector: Sector, ruler: Ruler) {
  if (sector.span * sector.outer < LINE_HEIGHT) return undefined;
  const whole = [shorten(name, 400, ruler)];
  const hasRoom = Math.min(sector.span * sector.outer, sector.outer - sector.inner) > 2 * LINE_HEIGHT - 2;
  const broken = (hasRoom ? [0.62, 0.42] : [])
    .map((share, at) =>
      wrap(name, Math.max(ruler(whole[0]) * share, widest(whole[0].split(" "), ruler)), at + 2, ruler),
    )
    .filter((lines) => !isCut(lines));
  const cut = [shorten(name, sector.outer - sector.inner - 10, ruler)];
  const names = [whole, ...broken];
  for (const choices of [names.map((lines) => [...lines, brief(value)]), names, cut[0].length >= 6 ? [cut] : []]) {
    for (const rotate of rotations) {
      const lines = choices.find((each) =>
        fits(widest(each, ruler) + 2, each.length * LINE_HEIGHT - 2, rotate, sector),
      );
      if (lines) return { lines, rotate };
    }
  }
  return undefined;
}

function labelShape(
  { lines, rotate }: NonNullable<ReturnType<typeof fitLabel>>,
  { start, span, inner, outer }: Sector,
  [x, y]: number[],
  fill: string,
  style: Style,
): Shape {
  const angle = start + span / 2;
  const distance = inner === 0 ? 0 : (inner + outer) / 2;
  // Anticlockwise, and within a quarter turn of level, so that no text is upside down.
  const turn = rotate === 0 ? 0 : rotate === "radial" ? Math.PI / 2 - angle : -angle;
  const shape = textShape(lines.join("\n"), x + distance * Math.sin(angle), y - distance * Math.cos(angle), style, {
    fill,
    align: "center",
  });
  return { ...shape, rotation: turn - Math.PI * Math.round(turn / Math.PI) };
}

function fits(
  width: number,
  height: number,
  rotate: (typeof rotations)[number],
  { start, span, inner, outer }: Sector,
): boolean {
  if (inner === 0) return rotate === 0 && Math.hypot(width, height) / 2 < outer;
  if (Math.min(width, height) > Math.min(span * outer, outer - inner)) return false;
  // The sector is turned so that its middle points along the x axis.
  const turn = rotate === "radial" ? 0 : rotate === "tangential" ? Math.PI / 2 : Math.PI / 2 - (start + span / 2);
  const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  for (const across of [-0.5, -0.25, 0, 0.25, 0.5]) {
    for (const down of [-0.5, 0, 0.5]) {
      const x = (inner + outer) / 2 + across * width * cos - down * height * sin;
      const y = across * width * sin + down * height * cos;
      const distance = Math.sqrt(x * x + y * y);
      if (distance < inner + 1 || distance > outer - 1 || Math.abs(Math.atan2(y, x)) > span / 2) return false;
    }
  }
  return true;
}
