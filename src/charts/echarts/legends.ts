// Legends as plain shapes, since ECharts' own have no title and no sizes.
import type { Size } from "../chart.ts";
import type { Style } from "../style/brands.ts";
import { brief } from "../style/formats.ts";
import { LEGEND, LINE_HEIGHT, labelRuler, layoutLegend, legendTitle, MARGIN, sampleValues } from "../style/frame.ts";
import { safeLabel } from "../style/text.ts";
import { type Shape, type TextStyle, tenths, textShape } from "./shapes.ts";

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

/** Adds a legend's shapes, and returns its height. */
export function drawLegend(legend: Legend, shapes: Shape[], top: number, size: Size, style: Style): number {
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
