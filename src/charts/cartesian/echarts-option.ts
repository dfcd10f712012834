// A plot as an ECharts option, for a page that draws with ECharts alone.
import type { Context } from "../chart.ts";
import { formatData } from "../echarts/formats.ts";
import type { Spec } from "../output.ts";
import { timeSpecifiers } from "../style/formats.ts";
import { LABEL_SIZE, MARGIN, TITLE_SIZE } from "../style/frame.ts";
import { safeLabel } from "../style/text.ts";
import { type Channel, isStacked, type Plot, totalsAlong } from "./model.ts";
import { seriesOf } from "./plot.ts";
import { type Domain, diameterOf } from "./scales.ts";
import { type Domains, hasGrid } from "./spec.ts";

const SYMBOLS = ["circle", "rect", "triangle", "diamond", "roundRect", "pin", "arrow"];
const DASHES = ["solid", "dashed", "dotted"];

export function echartsOption(
  plot: Plot,
  domains: Domains,
  title: string | undefined,
  { style, request }: Context,
): Spec {
  const { channels, measure, splits, type } = plot;
  const { x, y, color, size, shape } = channels;
  const textStyle = { color: style.text, fontSize: LABEL_SIZE };
  const shares = plot.layout === "shares";
  const formatOf = (channel: Channel) => {
    const { binding, kind, unit = "day" } = channel;
    if (shares && channel === measure) return formatData(binding.field, { format: ".0%" });
    return formatData(
      binding.field,
      kind === "time" ? { temporal: true, format: binding.format ?? timeSpecifiers[unit] } : binding,
    );
  };
  // ECharts stacks along categories only, so the places of a stack or a histogram become categories.
  const places =
    plot.along.kind !== "category" && (isStacked(plot) || plot.along.binWidth)
      ? [...new Set(plot.along.values)].sort((a, b) => a - b)
      : undefined;
  const placeIndex = new Map(places?.map((place, at) => [place, at]));
  const axis = (channel: Channel) => {
    const labels =
      places && channel === plot.along
        ? places.map(channel.format)
        : channel.kind === "category"
          ? channel.labels
          : undefined;
    return {
      type: labels ? "category" : channel.kind === "time" ? "time" : channel.binding.scale === "log" ? "log" : "value",
      data: labels?.map(safeLabel),
      name: safeLabel(channel.title),
      nameLocation: "middle",
      nameGap: 30,
      nameTextStyle: { ...textStyle, fontWeight: "bold" },
      inverse: channel === y && labels !== undefined,
      scale: !labels && (domains[channel.name]![0] as number) > 0,
      axisLabel: { color: style.mutedText, hideOverlap: true, ...(!labels && formatOf(channel)) },
      splitLine: { show: hasGrid(channel, plot), lineStyle: { color: style.grid } },
    };
  };
  const totals = totalsAlong(plot);
  const valueAt = (channel: Channel, at: number) => {
    const value = channel.values[at];
    if (places && channel === plot.along) return placeIndex.get(value);
    return Number.isNaN(value)
      ? null
      : shares && channel === measure
        ? value / (totals.get(plot.along.values[at]) || 1)
        : value;
  };
  const dimensions = color && (color.kind !== "category" || type === "heatmap") ? [x, y, color] : [x, y];
  const series = seriesOf(plot).map((points) => ({
    type: type === "area" ? "line" : type,
    name: safeLabel(
      [...new Set(splits.map(({ format, values }) => format(values[points[0]])))].join(", ") || measure.title,
    ),
    data: Array.from(points, (at) => {
      const value = dimensions.map((channel) => valueAt(channel, at));
      return size ? { value, symbolSize: diameterOf(size.values[at], size, domains.size as Domain) } : value;
    }),
    color: plot.colors[color?.kind === "category" ? color.values[points[0]] : 0],
    stack: isStacked(plot) || (type === "bar" && plot.layout === "plain") ? "all" : undefined,
    itemStyle: { opacity: request.opacity },
    ...(type === "area" && { areaStyle: { opacity: request.opacity ?? 1 } }),
    ...(type === "line" && {
      lineStyle: { opacity: request.opacity, type: shape && DASHES[shape.values[points[0]] % DASHES.length] },
    }),
    ...(type === "scatter"
      ? { symbol: shape && SYMBOLS[shape.values[points[0]] % SYMBOLS.length] }
      : { showSymbol: points.length === 1 }),
  }));
  const below = { bottom: MARGIN / 2, left: "center", orient: "horizontal", textStyle };
  const ramp =
    color?.kind === "category"
      ? {
          type: "piecewise",
          pieces: color.labels.map((label, value) => ({ value, label: safeLabel(label), color: plot.colors[value] })),
        }
      : color && {
          min: domains.color![0],
          max: domains.color![1],
          inRange: { color: plot.colors },
          text: (domains.color as Domain).map(color.format).reverse(),
        };
  return {
    backgroundColor: style.background,
    useUTC: true,
    textStyle: { fontFamily: style.font },
    title: title && {
      text: safeLabel(title),
      left: MARGIN,
      top: MARGIN,
      padding: 0,
      textStyle: { color: style.text, fontSize: TITLE_SIZE },
    },
    grid: { top: title ? 56 : 24, right: 2 * MARGIN, bottom: color ? 88 : 60, left: 4 * MARGIN },
    legend: splits.length > 0 ? { ...below, type: "scroll" } : undefined,
    visualMap: dimensions.length > 2 ? { ...below, ...ramp, dimension: 2 } : undefined,
    tooltip: { trigger: "item", ...formatOf(measure) },
    xAxis: axis(x),
    yAxis: axis(y),
    series,
  };
}
