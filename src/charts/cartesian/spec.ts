// The Vega-Lite spec of a plot: self-contained, with the data inline and nothing left for Vega-Lite to guess.
import { inKeyOrder } from "../canonical.ts";
import type { Context } from "../chart.ts";
import type { Spec } from "../output.ts";
import type { ChannelName } from "../request.ts";
import type { Style } from "../style/brands.ts";
import { numberLocale, specifierOf, timeSpecifiers } from "../style/formats.ts";
import { LABEL_SIZE, MARGIN, TITLE_SIZE } from "../style/frame.ts";
import { safeLabel } from "../style/text.ts";
import type { Channel } from "./channels.ts";
import { channelsOf, isPath, isStacked, type Plot, seriesOf } from "./plot.ts";
import { axisDomain, colorDomain, type Domain, sizeDomain } from "./scales.ts";

export type Datum = Record<string, string | number | null | string[]>;

export const LARGEST_SYMBOL = 900;
export const SYMBOLS = [
  "circle",
  "square",
  "triangle-up",
  "diamond",
  "cross",
  "triangle-down",
  "triangle-right",
  "triangle-left",
];
export const DASHES = [
  [1, 0],
  [7, 4],
  [1, 4],
  [9, 4, 1, 4],
  [14, 5],
  [4, 7],
];

/** Everything in a spec that follows from the values, apart from the rest: the shape, which can be compiled once. */
export interface Parts {
  shape: Spec;
  domains: Partial<Record<ChannelName, Domain | string[]>>;
  /** Makes the data afresh, since Vega writes into it. */
  data(): Datum[];
}

/** Vega reads dots and brackets in a field's name as a path, so an awkward name gives way to the channel's. */
function keysOf(plot: Plot): Record<string, string> {
  const keys: Record<string, string> = {};
  for (const { name, binding } of channelsOf(plot)) {
    const { field } = binding;
    const isPlain =
      /^[A-Za-z]\w{0,63}$/.test(field) && !/_(start|end)$|^(toJSON|if)$/.test(field) && !(field in Object.prototype);
    keys[name] = isPlain && !Object.values(keys).includes(field) ? field : `_${name}`;
  }
  return keys;
}

export function partsOf(plot: Plot, { style, request }: Context): Parts {
  const keys = keysOf(plot);
  const { channels, along, splits, layout } = plot;
  const domains: Parts["domains"] = {};
  const encoding: Record<string, Spec> = {};
  const columns: [string, (point: number) => Datum[string]][] = [];

  for (const channel of channelsOf(plot)) {
    const { name, kind, values } = channel;
    const labels = channel.labels.map(safeLabel);
    if (kind === "category") domains[name] = labels;
    else
      domains[name] =
        name === "color" ? colorDomain(channel) : name === "size" ? sizeDomain(channel) : axisDomain(channel, plot);
    columns.push([
      keys[name],
      kind === "category" ? (at) => labels[values[at]] : (at) => (Number.isNaN(values[at]) ? null : values[at] + 0),
    ]);
    encoding[vegaChannel(name, plot)] = { field: keys[name], ...definitionOf(channel, plot) };
  }
  if (layout === "shares") {
    // Zeros have no shares; Vega would divide by their total.
    const { values, name } = plot.measure;
    const filled = new Set(along.values.filter((_, at) => values[at] > 0));
    columns.find(([key]) => key === keys[name])![1] = (at) =>
      filled.has(along.values[at]) && values[at] >= 0 ? values[at] : null;
  }
  if (along.binWidth) {
    const { binWidth, values } = along;
    columns.push(["_binEnd", (at) => Number((values[at] + binWidth).toPrecision(15))]);
    encoding.x2 = { field: "_binEnd" };
  }
  if (splits.length > 0 && layout !== "plain") {
    const position = (at: number) => splits.reduce((sum, { labels, values }) => sum * labels.length + values[at], 0);
    columns.push(["_series", position]);
    if (layout === "grouped") encoding[`${along.name}Offset`] = { field: "_series", type: "ordinal" };
    else encoding.order = { field: "_series", type: "quantitative" };
  }
  columns.sort(([a], [b]) => (a < b ? -1 : 1));

  const currency = channelsOf(plot).find(({ binding }) => binding.currency)?.binding.currency;
  const mark = { ...markOf(plot, style), description: { expr: describeMark(plot, keys) } } as Spec;
  if (request.opacity !== undefined) mark.opacity = request.opacity;
  if (!channels.color) mark.color = plot.colors[0];
  return {
    shape: { mark, encoding, background: style.background, config: configOf(style, currency) },
    domains,
    data() {
      const data: Datum[] = [];
      for (let at = 0; at < plot.count; at++) {
        const datum: Datum = {};
        for (let column = 0; column < columns.length; column++) datum[columns[column][0]] = columns[column][1](at);
        data.push(datum);
      }
      return data;
    },
  };
}

export const vegaChannel = (name: ChannelName, { type }: Plot) =>
  name === "shape" && type === "line" ? "strokeDash" : name;

/** The shape with a domain laid into each scale. */
export function withDomains({ shape, domains }: Parts, plot: Plot, domainOf: (name: ChannelName) => unknown): Spec {
  const encoding = { ...(shape.encoding as Record<string, Spec>) };
  for (const name of Object.keys(domains) as ChannelName[]) {
    const key = vegaChannel(name, plot);
    if (name !== "detail")
      encoding[key] = { ...encoding[key], scale: { ...(encoding[key].scale as Spec), domain: domainOf(name) } };
  }
  return { ...shape, encoding };
}

export function vegaLiteSpec(
  parts: Parts,
  plot: Plot,
  about: { title?: string; description: string; id?: string },
): Spec {
  const extent = ({ kind, labels }: Channel, usual: number) =>
    kind === "category" ? Math.max(usual / 2, Math.min(labels.length * 48, 2 * usual)) : usual;
  return {
    $schema: "https://vega.github.io/schema/vega-lite/v6.json",
    ...withDomains(parts, plot, (name) => parts.domains[name]),
    title: about.title,
    description: about.description,
    usermeta: { id: about.id ?? `viz:${plot.type}` },
    width: extent(plot.channels.x, 540),
    height: extent(plot.channels.y, 300),
    padding: MARGIN,
    data: { values: inKeyOrder(parts.data()) },
  };
}

/** A legend that would repeat an axis is left out. */
export function hasLegend({ name, binding, kind, title }: Channel, { along, type }: Plot): boolean {
  const repeatsAxis =
    type === "bar" &&
    kind === "category" &&
    binding.field === along.binding.field &&
    binding.timeUnit === along.binding.timeUnit &&
    title === along.title;
  return name !== "detail" && name !== "x" && name !== "y" && !repeatsAxis;
}

function definitionOf(channel: Channel, plot: Plot): Spec {
  const { name, kind, title, binding } = channel;
  const type =
    kind === "number"
      ? "quantitative"
      : kind === "time"
        ? "temporal"
        : channel.ranked && name !== "shape"
          ? "ordinal"
          : "nominal";
  if (name === "detail") return { type };
  const asShares = channel === plot.measure && plot.layout === "shares";
  const format = asShares
    ? ".0%"
    : kind === "number"
      ? specifierOf(binding)
      : kind === "time"
        ? binding.format
        : undefined;
  const scale: Spec = {};
  if (kind === "time") scale.type = "utc";
  if (kind === "number")
    Object.assign(scale, {
      type: binding.scale === "log" || binding.scale === "sqrt" ? binding.scale : "linear",
      zero: false,
      nice: false,
    });

  if (name !== "x" && name !== "y") {
    if (name === "color") Object.assign(scale, { range: plot.colors }, kind === "number" && { interpolate: "rgb" });
    else scale.range = name === "size" ? [4, LARGEST_SYMBOL] : plot.type === "line" ? DASHES : SYMBOLS;
    return { type, title, scale, legend: hasLegend(channel, plot) ? { format } : null };
  }
  const definition: Spec = { type, title, scale, axis: { format, grid: hasGrid(channel, plot) } };
  if (kind === "category")
    Object.assign(scale, plot.type === "bar" ? barPadding(plot) : plot.type === "heatmap" ? {} : { padding: 0.5 });
  else if (binding.sort === "descending" && !(plot.type === "bar" && channel === plot.measure)) scale.reverse = true;
  if (channel.binWidth) definition.bin = "binned";
  if (channel === plot.measure && plot.type !== "scatter")
    definition.stack = asShares ? "normalize" : isStacked(plot) ? "zero" : null;
  return definition;
}

/** One or two upright bars get wide margins, so that they stay bars rather than slabs. */
export function barPadding({ along, layout }: Plot) {
  const isFew = along.name === "x" && along.labels.length < 3 && layout !== "grouped";
  return { paddingInner: 0.25, paddingOuter: isFew ? 1.2 / along.labels.length : 0.2 };
}

export function hasGrid(channel: Channel, { type, measure }: Plot): boolean {
  return type === "scatter" || (type !== "heatmap" && channel === measure);
}

function markOf(plot: Plot, style: Style): Spec {
  const orient = plot.measure.name === "x" ? "horizontal" : "vertical";
  const gaps = { invalid: "break-paths-show-domains" };
  const outline = (strokeWidth: number) => ({ stroke: style.background, strokeWidth });
  const roomy = plot.along.labels.length <= 60 && plot.channels.y.labels.length <= 60;
  switch (plot.type) {
    case "bar":
      return {
        type: "bar",
        orient,
        ...(isStacked(plot) && roomy && outline(0.75)),
        ...(plot.along.binWidth && { binSpacing: 1 }),
      };
    case "line": {
      const strokeWidth = (plot.count > 1500 ? 1 : 2.25) + (style.theme === "hc" ? 0.5 : 0);
      return { type: "line", orient, strokeWidth, strokeCap: "round", strokeJoin: "round", ...gaps };
    }
    case "area":
      return {
        type: "area",
        orient,
        ...gaps,
        ...(plot.layout === "plain" && seriesOf(plot).length > 1 && { opacity: 0.6 }),
      };
    case "scatter": {
      const [size, opacity] =
        plot.count > 2000 ? [12, 0.55] : plot.count > 200 ? [30, 0.75] : [80, plot.channels.size ? 0.85 : 1];
      return { type: "point", filled: true, size, opacity, ...(plot.count <= 200 && outline(0.75)) };
    }
    case "heatmap":
      return { type: "rect", ...(roomy && outline(1.5)) };
  }
}

/** The expression for a mark's accessible label. Vega-Lite's own would splice titles and formats into code unescaped. */
function describeMark(plot: Plot, keys: Record<string, string>): string {
  // A path has one label, which names its series.
  const told = isPath(plot) ? plot.splits : channelsOf(plot);
  const parts = told.map(({ name, kind, title, binding, unit = "day" }, index) => {
    const value = `datum.${keys[name]}`;
    const text =
      kind === "category"
        ? value
        : kind === "time"
          ? `utcFormat(${value}, ${literal(binding.format ?? timeSpecifiers[unit])})`
          : specifierOf(binding)
            ? `format(${value}, ${literal(specifierOf(binding)!)})`
            : value;
    return `${literal(`${index > 0 ? "; " : ""}${title}: `)} + ${text}`;
  });
  return parts.join(" + ") || literal(plot.measure.title);
}

const literal = (text: string) => JSON.stringify(text.replace(/[\u2028\u2029]/g, " "));

function configOf(style: Style, currency?: string): Spec {
  const guide = {
    labelColor: style.mutedText,
    labelFontSize: LABEL_SIZE,
    titleColor: style.text,
    titleFontSize: LABEL_SIZE,
  };
  return {
    font: style.font,
    locale: { number: numberLocale(currency) },
    view: { stroke: null },
    title: { anchor: "start", color: style.text, fontSize: TITLE_SIZE, fontWeight: "bold" },
    axis: { ...guide, gridColor: style.grid, domainColor: style.mutedText, tickColor: style.mutedText },
    legend: { ...guide, orient: "top" },
  };
}
