// A plot in words and as a table: the text alternative to its picture.
import { counted } from "../../diagnostics/index.ts";
import { chartTypeInfo, type TextTable } from "../chart.ts";
import { correlation, correlationWords, extentOf, withoutNoise } from "../data/numbers.ts";
import { withOtherFields } from "../data/text-columns.ts";
import { extremesOf, frequencyFindings, rankFindings, totalFinding } from "../findings.ts";
import { formatShare, isPercentFormat, MISSING } from "../style/formats.ts";
import { type Channel, channelsOf, isPath, isStacked, type Plot, totalsAlong } from "./model.ts";
import { seriesOf } from "./plot.ts";
import { type Domain, positionIn } from "./scales.ts";

const MAX_SERIES_DESCRIBED = 6;

const textAt = ({ values, format }: Channel, point: number) =>
  Number.isNaN(values[point]) ? MISSING : format(values[point]);

/** Names a point by its values on some channels, of which two may show the same field. */
export function namer(channels: Channel[]): (point: number) => string {
  const keyOf = ({ binding }: Channel) => `${binding.timeUnit} ${binding.field}`;
  const distinct = [...new Map(channels.map((channel) => [keyOf(channel), channel])).values()];
  return (point) => distinct.map((channel) => textAt(channel, point)).join(", ");
}

export function summaryOf(plot: Plot, name?: string): string {
  const { type, layout, channels, measure, along, splits } = plot;
  const manner = { plain: "", stacked: "Stacked ", shares: "100% stacked ", grouped: "Grouped " }[layout];
  const { label } = chartTypeInfo[type];
  const kind = name ?? (plot.preset === "histogram" ? "Histogram" : manner ? manner + label.toLowerCase() : label);
  const { facet } = channels;
  const link = type === "scatter" ? "against" : along.kind === "time" ? "over" : "by";
  const dimensions = type === "heatmap" ? `${along.title} and ${channels.y.title}` : along.title;
  const series = [...new Set(splits.flatMap((split) => (split === facet ? [] : split.title)))].filter(
    (title) => title !== along.title,
  );
  const [least, most] = extentOf(measure.values);
  const range =
    least === most
      ? `the value ${measure.format(least)}`
      : `values from ${measure.format(least)} to ${measure.format(most)}`;
  return [
    `${kind} of ${measure.title} ${link} ${dimensions}`,
    series.length > 0 && `split by ${series.join(" and ")}`,
    channels.size && `sized by ${channels.size.title}`,
    channels.color?.kind === "number" && channels.color !== measure && `coloured by ${channels.color.title}`,
    facet && `in ${counted(facet.labels.length, "panel")} by ${facet.title}`,
    // A range across panels of unlike units would mean nothing.
    facet?.binding.independent
      ? "each on its own scale."
      : `with ${measure.kind === "category" ? counted(plot.count, "point") : range}.`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function tableOf(plot: Plot): TextTable {
  const encoded = channelsOf(plot).filter(
    (channel, at, all) =>
      all.findIndex((other) => other.binding.field === channel.binding.field && other.title === channel.title) === at,
  );
  const fields = encoded.map(({ binding }, at) => {
    const isRepeat = encoded.slice(0, at).some((other) => other.binding.field === binding.field);
    return isRepeat ? `${binding.aggregate ?? binding.timeUnit ?? encoded[at].name}(${binding.field})` : binding.field;
  });
  const { count, thinnedFrom, rows, table } = plot;
  const isCombined = !rows && count < table.rows.length;
  const drawn = {
    columns: encoded.map(({ title, kind, binWidth }, at) => ({
      field: fields[at],
      label: title,
      isNumeric: kind === "number" && !binWidth,
    })),
    rows: Array.from({ length: count }, (_, point) => encoded.map((channel) => textAt(channel, point))),
    note: thinnedFrom
      ? `the ${counted(count, "point")} drawn, of ${counted(thinnedFrom, "point")}`
      : isCombined
        ? `${counted(count, "row")}, combined from ${counted(table.rows.length, "row")}`
        : undefined,
  };
  return rows
    ? withOtherFields(
        drawn,
        Array.from(rows, (row) => table.rows[row]),
      )
    : drawn;
}

export function findingsOf(plot: Plot): string[] {
  if (isPath(plot)) return pathFindings(plot);
  if (plot.type === "scatter") return cloudFindings(plot);
  const { measure, along, channels, splits, layout } = plot;
  const placeOf = namer([along, ...(plot.type === "heatmap" ? [channels.y] : splits)]);
  if (measure.kind === "category") return frequencies(measure);
  const findings = rankFindings(measure.title, measure.values, placeOf, measure.format);
  if (layout === "shares") {
    const totals = totalsAlong(plot);
    const shares = measure.values.map((value, point) => value / totals.get(along.values[point])!);
    findings.unshift(...rankFindings("share", shares, placeOf, formatShare));
  }
  if (!isAdditive(measure)) return findings;
  if (layout === "stacked" && !channels.facet) findings.unshift(...stackFindings(plot));
  return [...findings, ...totalFinding(measure.title, measure.values, measure.format)];
}

const isAdditive = ({ isAdditive, binding }: Channel) => isAdditive && !isPercentFormat(binding.format);

function stackFindings(plot: Plot): string[] {
  const { measure, along } = plot;
  const totals = totalsAlong(plot);
  const [places, sums] = [[...totals.keys()], [...totals.values()].map(withoutNoise)];
  return rankFindings(`total ${measure.title}`, sums, (at) => along.format(places[at]), measure.format);
}

const frequencies = ({ title, labels, values }: Channel) =>
  frequencyFindings(
    title,
    Array.from(values, (code) => labels[code]),
  );

const trendsOf = (plot: Plot) =>
  seriesOf(plot)
    .map((points) => points.filter((point) => !Number.isNaN(plot.measure.values[point])))
    .filter((points) => points.length > 1);

/** Where each of the first few series starts and ends. */
export function directionsOf(plot: Plot, series = trendsOf(plot)): string[] {
  const { measure, along, splits } = plot;
  const seriesName = namer(splits);
  return series.slice(0, MAX_SERIES_DESCRIBED).map((points) => {
    const [first, last] = [points[0], points[points.length - 1]];
    const [from, to] = [measure.values[first], measure.values[last]];
    const subject = splits.length > 0 ? `${measure.title} for ${seriesName(first)}` : measure.title;
    if (from === to)
      return `${subject} ends where it starts, at ${measure.format(to)}, from ${textAt(along, first)} to ${textAt(along, last)}.`;
    const change =
      from > 0 && to >= 0 && to < 1e6 * from
        ? `, ${to > from ? "up" : "down"} ${formatShare(Math.abs(to - from) / from)}`
        : "";
    return `${subject} ${to > from ? "rises" : "falls"} from ${measure.format(from)} (${textAt(along, first)}) to ${measure.format(to)} (${textAt(along, last)})${change}.`;
  });
}

function pathFindings(plot: Plot): string[] {
  const { measure, along, splits } = plot;
  const seriesName = namer(splits);
  const series = trendsOf(plot);
  const directions = directionsOf(plot, series);
  const [lowest, highest] = extremesOf(measure.values);
  const at = (point: number) =>
    `${textAt(measure, point)} (${[textAt(along, point), seriesName(point)].filter(Boolean).join(", ")})`;
  const range =
    lowest === highest
      ? `${measure.title} is ${at(lowest)}.`
      : `${measure.title} ranges from a low of ${at(lowest)} to a high of ${at(highest)}.`;
  const untold = series.length - MAX_SERIES_DESCRIBED;
  const alone =
    directions.length === 0 && plot.table.rows.length > 1
      ? ["No series has two values, so there is no trend to tell."]
      : [];
  return [
    ...directions,
    range,
    ...(isStacked(plot) && isAdditive(measure) && !plot.channels.facet ? stackFindings(plot) : []),
    ...alone,
    ...(untold > 0 ? [`The table holds ${counted(untold, "more series", "more series")}.`] : []),
  ];
}

function cloudFindings({ channels: { x, y, size }, thinnedFrom }: Plot): string[] {
  const findings = [y, x, size].flatMap((channel) => {
    if (!channel || channel.kind === "category") return channel ? frequencies(channel).slice(0, 1) : [];
    const [least, most] = extentOf(channel.values).map(channel.format);
    return least === most ? `${channel.title} is ${least}.` : `${channel.title} ranges from ${least} to ${most}.`;
  });
  // Thinning keeps the sparse points and drops the dense ones, which would bias a correlation.
  if (x.kind === "category" || y.kind === "category" || x.values.length < 3 || thinnedFrom) return findings;
  // On a log scale the reader sees the logarithms, so the correlation is computed on those.
  const [xs, ys] = [x, y].map((channel) => channel.values.map(positionIn(extentOf(channel.values) as Domain, channel)));
  return [`${y.title} and ${x.title} show ${correlationWords(correlation(xs, ys))}.`, ...findings];
}
