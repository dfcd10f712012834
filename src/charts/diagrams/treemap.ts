// A treemap. Branches are told apart by colour and a legend, since headers would take area from their leaves.
import type { Chart, Context } from "../chart.ts";
import type { Labeller } from "../echarts/draw.ts";
import { edgesOf, frameOf, sceneChart } from "../echarts/frame.ts";
import { textShape } from "../echarts/shapes.ts";
import type { Spec } from "../output.ts";
import { inkOn } from "../style/colors.ts";
import { brief } from "../style/formats.ts";
import { LABEL_SIZE, LINE_HEIGHT, labelRuler } from "../style/frame.ts";
import { isCut, type Ruler, safeLabel, wrap } from "../style/text.ts";
import { colorBranches, remainderOf, type Tree, type TreeNode, treeContent } from "./tree.ts";

const PADDING = 4;
const WHITE = "#ffffff";

interface Cell {
  name: string;
  value: number;
  /** The parent's name, where the legend does not give it. */
  within?: string;
  ink: string;
  /** Its data index in ECharts. */
  index: number;
}

export function treemap(tree: Tree, context: Context): Chart {
  const { style } = context;
  const { isFlat, colorOf, legends } = colorBranches(tree, context);

  const cells: Cell[] = [];
  // ECharts numbers the nodes depth first, starting with a root of its own.
  let count = 1;
  const leaf = (name: string, value: number, color: string, within?: string): Spec => {
    const ink = inkOn(color);
    cells.push({ name, value, within, ink, index: count++ });
    return { name: safeLabel(name), value, label: ink === WHITE ? undefined : { color: ink } };
  };
  // A node hands its colour down to its children.
  const itemOf = (node: TreeNode, inherited: string): Spec => {
    const item = plainItemOf(node, colorOf.get(node) ?? inherited);
    return colorOf.has(node) || !node.parent ? { ...item, itemStyle: { color: colorOf.get(node) ?? inherited } } : item;
  };
  const plainItemOf = (node: TreeNode, color: string): Spec => {
    const { name, value, parent, children: shown } = node;
    const isDeep = parent && !colorOf.has(parent) && !colorOf.has(node);
    if (shown.length === 0) return leaf(name, value, color, isDeep ? parent.name : undefined);
    count++;
    const children = shown.map((child) => itemOf(child, color));
    // ECharts stretches children to fill their parent, which would overstate them.
    if (remainderOf(node) > 0) children.push(leaf(`${name} (other)`, remainderOf(node), color));
    return { name: safeLabel(name), value, children };
  };
  const data = tree.roots.map((root) => itemOf(root, style.mutedText));
  const ruler = labelRuler(style);

  return sceneChart(treeContent("treemap", tree), context, (size) => {
    const { frame, area } = frameOf(context, size, isFlat ? [] : legends);
    const series = {
      type: "treemap",
      ...edgesOf(area, size),
      data,
      roam: false,
      nodeClick: false,
      visibleMin: 0,
      squareRatio: 1,
      breadcrumb: { show: false },
      itemStyle: { borderColor: style.background, borderWidth: 0, gapWidth: tree.nodes.length > 500 ? 0.5 : 1.5 },
      label: { fontSize: LABEL_SIZE, color: WHITE, position: "insideTopLeft", padding: PADDING, distance: 0 },
    };
    const labels: Labeller = (boxes) =>
      cells.flatMap((cell) => {
        // A cell that is too small to see has no box.
        const box = boxes.get(cell.index);
        if (!box) return [];
        const text = fitLabel(cell, box.width - 2 * PADDING, box.height - 2 * PADDING + 1, ruler);
        const [x, y] = [box.x + PADDING, box.y + PADDING];
        return text ? [textShape(text, x, y, style, { fill: cell.ink, verticalAlign: "top" })] : [];
      });
    return { frame, series: [series], labels };
  });
}

/** The name comes first, then the value, then the parent. A number is never cut short. */
function fitLabel({ name, value, within }: Cell, width: number, height: number, ruler: Ruler): string {
  const room = Math.floor(height / LINE_HEIGHT);
  if (room < 1 || width < 8) return "";
  const amount = brief(value);
  const lines = wrap(name, width, Math.min(3, Math.max(1, room - 1)), ruler);
  if (isCut(lines) && lines[0].length < 6) return "";
  // Under a name that ends in a number, a bare value would read as more of the name.
  const shown = lines.length > 1 && /\d$/.test(name) ? `(${amount})` : amount;
  if (lines.length < room && ruler(shown) <= width) lines.push(shown);
  if (within && lines.length < room && ruler(`in ${within}`) <= width) lines.push(`in ${within}`);
  return lines.join("\n");
}
