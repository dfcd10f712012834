// What all ECharts types share: a title and legends above the marks, and a spec that is their scene at the default size.
import { setImmediate } from "node:timers/promises";
import { type Chart, type Context, descriptionOf, paintedTitle, type Size } from "../chart.ts";
import { LEGEND, layoutTitle, MARGIN, TITLE_LINE_HEIGHT, TITLE_SIZE } from "../style/frame.ts";
import { safeLabel } from "../style/text.ts";
import { drawScene, type Scene } from "./draw.ts";
import { formatData } from "./formats.ts";
import { drawLegend, type Legend } from "./legends.ts";
import { type Box, type Shape, tenths, textShape } from "./shapes.ts";

const DEFAULT_SIZE: Size = { width: 600, height: 400 };

/** The parts of a chart that do not depend on its picture: its summary, table and findings. */
export type ChartContent = Pick<Chart, "rowCount" | "summary" | "table" | "findings"> &
  Partial<Pick<Chart, "resolved" | "fields">>;

export function sceneChart(content: ChartContent, { request }: Context, sceneAt: (size: Size) => Scene): Chart {
  const usual = sceneAt(DEFAULT_SIZE);
  return {
    type: request.chartType!,
    resolved: {},
    fields: [],
    ...content,
    spec: () => ({
      ...usual.frame.option,
      series: usual.series,
      geo: usual.geo,
      __registration: usual.registration,
      aria: { enabled: true, label: { description: descriptionOf(request, content.summary) } },
    }),
    async draw({ width = DEFAULT_SIZE.width, height = DEFAULT_SIZE.height }) {
      // ECharts sets a timer that holds each chart. Without a turn of the event loop, a caller's loop would keep them all.
      await setImmediate();
      const isUsual = width === DEFAULT_SIZE.width && height === DEFAULT_SIZE.height;
      return drawScene(isUsual ? usual : sceneAt({ width, height }), { width, height });
    },
  };
}

/** The title and the legends, and the area that is left for the marks. */
export function frameOf(
  { request, style }: Context,
  size: Size,
  legends: Legend[] = [],
): { frame: Scene["frame"]; area: Box } {
  const { lines, bottom } = layoutTitle(paintedTitle(request, request.chartType!), size.width, style);
  const graphic: Shape[] = [];
  let top = bottom;
  for (const legend of legends) {
    // Marks keep at least half of the picture.
    if (top > size.height * 0.45) break;
    top += drawLegend(legend, graphic, top, { ...size, height: size.height / legends.length }, style) + LEGEND.below;
  }
  if (legends.length > 0) top += 2;
  const text = safeLabel(lines.join("\n"));
  const font = { fontSize: TITLE_SIZE, lineHeight: TITLE_LINE_HEIGHT, fontWeight: "bold" } as const;
  const textStyle = { ...font, color: style.text, fontFamily: style.font };
  const option = {
    backgroundColor: style.background,
    textStyle: { fontFamily: style.font },
    title: text ? { text, left: MARGIN, top: MARGIN - 2, padding: 0, textStyle } : undefined,
    graphic: graphic.length > 0 ? graphic : undefined,
    tooltip: { trigger: "item", ...formatData("value") },
  };
  const heading = text ? [textShape(text, MARGIN, MARGIN - 2, style, { ...font, verticalAlign: "top" })] : [];
  return {
    frame: { option, shapes: [...heading, ...graphic] },
    area: { x: MARGIN, y: top, width: size.width - 2 * MARGIN, height: size.height - top - MARGIN },
  };
}

/** Expresses a box as distances from the edges, so that the marks adapt to a container of another size. */
export function edgesOf({ x, y, width, height }: Box, size: Size) {
  return {
    left: tenths(x),
    top: tenths(y),
    right: tenths(size.width - x - width),
    bottom: tenths(size.height - y - height),
  };
}
