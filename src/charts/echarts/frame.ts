// The title and legends of an ECharts type. Legends are plain shapes, since ECharts' own have no title and no sizes.
import { type Chart, type Context, descriptionOf, paintedTitle, type Size } from "../chart.ts";
import type { Spec } from "../output.ts";
import type { ChartType } from "../request.ts";
import type { Style } from "../style/brands.ts";
import { briefFormat } from "../style/formats.ts";
import {
  LEGEND,
  LINE_HEIGHT,
  labelRuler,
  layoutLegend,
  layoutTitle,
  legendTitle,
  MARGIN,
  sampleValues,
  TITLE_LINE_HEIGHT,
  TITLE_SIZE,
} from "../style/frame.ts";
import { safeLabel } from "../style/text.ts";
import { drawScene, type Scene } from "./draw.ts";
import { formatData } from "./formats.ts";
import { type Box, tenths } from "./labels.ts";
import { type Shape, type TextStyle, textShape } from "./shapes.ts";

export type Legend =
  | { kind: "swatches"; title: string; labels: string[]; colors: string[] }
  | { kind: "ramp"; title: string; labels: string[]; colors: string[]; noData?: boolean }
  | {
      kind: "circles" | "strokes";
      title: string;
      extent: [number, number];
      sizeOf(value: number): number;
      color: string;
    };

const DEFAULT_SIZE: Size = { width: 600, height: 400 };

export const brief = briefFormat({});

type Facts = Omit<Chart, "spec" | "draw" | "resolved"> & Partial<Pick<Chart, "resolved">>;

/** A chart whose spec is its scene at the default size. */
export function sceneChart(facts: Facts, { request, style }: Context, sceneAt: (size: Size) => Scene): Chart {
  let usual: Scene | undefined;
  const usualScene = () => (usual ??= sceneAt(DEFAULT_SIZE));
  return {
    resolved: {},
    ...facts,
    spec: () => ({
      ...usualScene().option,
      aria: { enabled: true, label: { description: descriptionOf(request, facts.summary) } },
    }),
    async draw({ width = DEFAULT_SIZE.width, height = DEFAULT_SIZE.height }) {
      const isUsual = width === DEFAULT_SIZE.width && height === DEFAULT_SIZE.height;
      return drawScene(isUsual ? usualScene() : sceneAt({ width, height }), { width, height }, style);
    },
  };
}

/** The parts of an option that all types share, and the area that is left for the marks. */
export function frameOf(
  type: ChartType,
  { request, style }: Context,
  size: Size,
  legends: Legend[],
): { base: Spec; area: Box } {
  const { lines, bottom } = layoutTitle(paintedTitle(request, type), size.width, style);
  const graphic: Shape[] = [];
  let top = bottom;
  for (const legend of legends) {
    // Marks keep at least half of the picture.
    if (top > size.height * 0.45) break;
    top += drawLegend(legend, graphic, top, { ...size, height: size.height / legends.length }, style) + LEGEND.below;
  }
  if (legends.length > 0) top += 2;
  const textStyle = {
    color: style.text,
    fontFamily: style.font,
    fontSize: TITLE_SIZE,
    lineHeight: TITLE_LINE_HEIGHT,
    fontWeight: "bold",
  };
  return {
    base: {
      backgroundColor: style.background,
      textStyle: { fontFamily: style.font },
      title:
        lines.length > 0
          ? { text: safeLabel(lines.join("\n")), left: MARGIN, top: MARGIN - 2, padding: 0, textStyle }
          : undefined,
      graphic: graphic.length > 0 ? graphic : undefined,
      tooltip: { trigger: "item", ...formatData("value") },
    },
    area: { x: MARGIN, y: top, width: size.width - 2 * MARGIN, height: size.height - top - MARGIN },
  };
}

/** A box as its distances from the edges, so that the marks follow a container of another size. */
export function edgesOf({ x, y, width, height }: Box, size: Size) {
  return {
    left: tenths(x),
    top: tenths(y),
    right: tenths(size.width - x - width),
    bottom: tenths(size.height - y - height),
  };
}

/** Adds a legend's shapes, and tells its height. */
function drawLegend(legend: Legend, shapes: Shape[], top: number, size: Size, style: Style): number {
  const ruler = labelRuler(style);
  const rect = (
    x: number,
    y: number,
    width: number,
    height: number,
    fill: (Shape & { type: "rect" })["style"]["fill"],
  ) =>
    shapes.push({ type: "rect", shape: { x: tenths(x), y: tenths(y), width: tenths(width), height }, style: { fill } });
  const write = (text: string, x: number, y: number, more?: Partial<TextStyle>) =>
    shapes.push(textShape(safeLabel(text), x, y, style, more));
  const swatch = (fill: string, label: string, x: number, y: number) => {
    rect(x, y, LEGEND.swatch, LEGEND.swatch, fill);
    write(label, x + LEGEND.swatch + LEGEND.labelGap, y + LEGEND.swatch / 2);
  };
  const { title, titleWidth } = legendTitle(legend.title, size.width, style);
  const left = MARGIN + titleWidth;
  const right = size.width - MARGIN;

  if (legend.kind === "swatches") {
    const { labels, more, columnWidths, rows } = layoutLegend(legend.title, legend.labels, size, style);
    write(title, MARGIN, top + LEGEND.swatch / 2, { fontWeight: "bold" });
    [...labels, ...(more ? [more] : [])].forEach((label, at) => {
      const x = columnWidths.slice(0, at % columnWidths.length).reduce((sum, width) => sum + width, left);
      swatch(
        at < labels.length ? legend.colors[at] : "none",
        label,
        x,
        top + Math.floor(at / columnWidths.length) * LEGEND.rowHeight,
      );
    });
    return rows * LEGEND.rowHeight;
  }
  if (legend.kind === "ramp") {
    const { colors, labels } = legend;
    const noData = legend.noData && right - left > 180;
    const width = Math.min(LEGEND.ramp, right - left - (noData ? 80 : 0));
    const colorStops = colors.map((color, at) => ({ color, offset: at / (colors.length - 1) }));
    write(title, MARGIN, top + LEGEND.swatch / 2, { fontWeight: "bold" });
    rect(left, top, width, LEGEND.swatch, { type: "linear", x: 0, y: 0, x2: 1, y2: 0, colorStops });
    labels.forEach((label, at) => {
      const share = at / Math.max(1, labels.length - 1);
      write(label, left + width * share, top + LEGEND.swatch + 9, {
        align: share === 0 ? "left" : share === 1 ? "right" : "center",
      });
    });
    if (noData) swatch(style.land, "No data", left + width + LEGEND.columnGap, top);
    return LEGEND.swatch + LINE_HEIGHT + 3;
  }
  const values = sampleValues(legend.extent);
  const height = Math.max(LINE_HEIGHT, ...values.map(legend.sizeOf));
  const middle = tenths(top + height / 2);
  write(title, MARGIN, middle, { fontWeight: "bold" });
  let x = left;
  for (const value of values) {
    const extent = legend.sizeOf(value);
    const width = legend.kind === "circles" ? extent : 24;
    const end = x + width + LEGEND.labelGap + ruler(brief(value));
    if (end > right) break;
    if (legend.kind === "circles")
      shapes.push({
        type: "circle",
        shape: { cx: tenths(x + width / 2), cy: middle, r: extent / 2 },
        style: { fill: "none", stroke: legend.color },
      });
    else rect(x, middle - extent / 2, width, extent, legend.color);
    write(brief(value), x + width + LEGEND.labelGap, middle);
    x = end + LEGEND.columnGap;
  }
  return Math.ceil(height);
}
