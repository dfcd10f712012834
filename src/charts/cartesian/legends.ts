// Lays a plot's legends out in rows under the title.
import type { Size } from "../chart.ts";
import { extentOf } from "../data/numbers.ts";
import type { Style } from "../style/brands.ts";
import { briefFormat } from "../style/formats.ts";
import { LEGEND, LINE_HEIGHT, layoutLegend, legendTitle, MARGIN, sampleValues } from "../style/frame.ts";
import { safeLabel } from "../style/text.ts";
import { type Channel, channelsOf, type Plot } from "./model.ts";
import { isDiverging } from "./plot.ts";
import { colorDomain, diameterOf, sizeDomain } from "./scales.ts";
import { hasLegend } from "./spec.ts";

export const RAMP_THICKNESS = 10;
export const DASH_LENGTH = 24;

export interface LegendLayout {
  title: string;
  /** From the top of the picture. */
  top: number;
  values: (string | number)[];
  labels: string[];
  /** The text of a last entry that counts the entries which do not fit. */
  more?: string;
  columns: number;
  /** For symbols, the number of entries drawn, including `more`. For a colour ramp, its length in pixels. */
  extent: number;
}

/** Whether colour and shape show the same categories, and so share a legend. */
export function sharesLegend({ channels: { color, shape } }: Plot): boolean {
  return (
    color?.kind === "category" &&
    color.binding.field === shape?.binding.field &&
    String(color.labels) === String(shape.labels)
  );
}

export function legendChannels(plot: Plot): Channel[] {
  return channelsOf(plot).filter(
    (channel) => hasLegend(channel, plot) && !(channel.name === "shape" && sharesLegend(plot)),
  );
}

export const showsDashes = ({ name }: Channel, plot: Plot) =>
  plot.type === "line" && (name === "shape" || sharesLegend(plot));

export function layoutLegends(plot: Plot, size: Size, top: number, style: Style) {
  const channels = legendChannels(plot);
  const legends: Record<string, LegendLayout> = {};
  let bottom = top;
  for (const channel of channels) {
    const { height, ...legend } = layoutOne(channel, plot, { ...size, height: size.height / channels.length }, style);
    legends[channel.name] = { ...legend, top: bottom };
    bottom += height + LEGEND.below;
  }
  return { legends, bottom };
}

function layoutOne(
  channel: Channel,
  plot: Plot,
  size: Size,
  style: Style,
): Omit<LegendLayout, "top"> & { height: number } {
  if (channel.kind === "category") {
    const swatch = showsDashes(channel, plot) ? DASH_LENGTH + 2 : undefined;
    const { title, labels, more, columnWidths, rows } = layoutLegend(
      channel.title,
      channel.labels,
      { ...size, swatch },
      style,
    );
    const extent = labels.length + (more ? 1 : 0);
    return {
      title,
      values: channel.labels.slice(0, labels.length).map(safeLabel),
      labels,
      more,
      columns: columnWidths.length,
      extent,
      height: rows * LEGEND.rowHeight,
    };
  }
  const { title, titleWidth } = legendTitle(channel.title, size.width, style);
  const room = size.width - 2 * MARGIN - titleWidth;
  const format = briefFormat(channel.binding);
  if (channel.name === "color") {
    const [least, most] = colorDomain(channel);
    const values = isDiverging(channel) ? [least, 0, most] : [least, most];
    const height = RAMP_THICKNESS + LINE_HEIGHT + 4;
    return { title, values, labels: values.map(format), columns: 1, extent: Math.min(LEGEND.ramp, room), height };
  }
  const values = sampleValues(extentOf(channel.values)).slice(-Math.max(1, Math.floor(room / 100)));
  const largest = diameterOf(values[values.length - 1], channel, sizeDomain(channel));
  return {
    title,
    values,
    labels: values.map(format),
    columns: values.length,
    extent: values.length,
    height: Math.max(LEGEND.rowHeight, Math.ceil(largest) + 2),
  };
}
