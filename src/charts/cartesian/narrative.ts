// A plot in words and as a table: the text alternative to its picture.
import { type TextTable, typeFacts } from "../chart.ts";
import { canBeTotalled } from "../data/names.ts";
import { correlation, correlationWords, extentOf, sumOf } from "../data/numbers.ts";
import { otherColumns } from "../data/text-columns.ts";
import { extremesOf, rankFindings } from "../findings.ts";
import { counted } from "../issues.ts";
import { formatShare, MISSING } from "../style/formats.ts";
import { type Channel, isCounted } from "./channels.ts";
import { channelsOf, isPath, isStacked, type Plot, seriesOf } from "./plot.ts";

const MOST_SERIES_TOLD = 6;

const textAt = ({ values, format }: Channel, point: number) =>
  Number.isNaN(values[point]) ? MISSING : format(values[point]);

export function summaryOf(plot: Plot): string {
  const { type, layout, channels, measure, along, splits } = plot;
  const manner = { plain: "", stacked: "Stacked ", shares: "100% stacked ", grouped: "Grouped " }[layout];
  const { label } = typeFacts[type];
  const kind = plot.preset === "histogram" ? "Histogram" : manner ? manner + label.toLowerCase() : label;
  const link = type === "scatter" ? "against" : along.kind === "time" ? "over" : "by";
  const dimensions = type === "heatmap" ? `${along.title} and ${channels.y.title}` : along.title;
  const series = [...new Set(splits.map(({ title }) => title))].filter((title) => title !== along.title);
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
    `with ${measure.kind === "category" ? counted(plot.count, "point") : range}.`,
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
  const others = plot.rows ? otherColumns(plot.table, fields) : [];
  return {
    columns: [
      ...encoded.map(({ title, kind, binWidth }, at) => ({
        field: fields[at],
        label: title,
        isNumeric: kind === "number" && !binWidth,
      })),
      ...others.map(({ column }) => column),
    ],
    rows: Array.from({ length: plot.count }, (_, point) => [
      ...encoded.map((channel) => textAt(channel, point)),
      ...others.map(({ text }) => text(plot.rows![point])),
    ]),
    note: plot.thinnedFrom
      ? `the ${counted(plot.count, "point")} drawn, of ${counted(plot.thinnedFrom, "point")}`
      : undefined,
  };
}

export function findingsOf(plot: Plot): string[] {
  if (isPath(plot)) return pathFindings(plot);
  if (plot.type === "scatter") return cloudFindings(plot);
  const { measure, along, channels, splits, layout } = plot;
  const placeOf = (point: number) =>
    [
      ...new Set(
        [along, ...(plot.type === "heatmap" ? [channels.y] : splits)].map((channel) => textAt(channel, point)),
      ),
    ].join(", ");
  if (measure.kind === "category") return frequencies(measure);
  const findings = rankFindings(measure.title, measure.values, placeOf, measure.format);
  if (!isAdditive(measure)) return findings;
  if (isStacked(plot)) {
    const totals = new Map<number, number[]>();
    measure.values.forEach((value, point) => {
      if (!totals.has(along.values[point])) totals.set(along.values[point], []);
      if (!Number.isNaN(value)) totals.get(along.values[point])!.push(value);
    });
    const places = [...totals.keys()];
    const sums = [...totals.values()].map((values) => (values.length > 0 ? sumOf(values) : Number.NaN));
    const stacks = rankFindings(`total ${measure.title}`, sums, (at) => along.format(places[at]), measure.format);
    if (layout === "stacked") findings.unshift(...stacks);
    else {
      const sumAt = new Map(places.map((place, at) => [place, sums[at]]));
      const shares = measure.values.map((value, point) => value / sumAt.get(along.values[point])!);
      findings.unshift(...rankFindings("share", shares, placeOf, formatShare));
    }
  }
  return plot.count > 1 ? [...findings, `Total ${measure.title}: ${measure.format(sumOf(measure.values))}.`] : findings;
}

function isAdditive({ binding }: Channel): boolean {
  if (isCounted(binding)) return binding.aggregate === "count";
  return (binding.aggregate ?? "sum") === "sum" && canBeTotalled(binding.field) && !/[%p]$/.test(binding.format ?? "");
}

function frequencies({ title, labels, values }: Channel): string[] {
  const counts = new Float64Array(labels.length);
  for (const code of values) counts[code]++;
  const [rarest, commonest] = extremesOf(counts);
  return [
    `Most frequent ${title}: ${labels[commonest]} (${counts[commonest]}).`,
    `Least frequent ${title}: ${labels[rarest]} (${counts[rarest]}).`,
  ];
}

function pathFindings(plot: Plot): string[] {
  const { measure, along, splits } = plot;
  const seriesName = (point: number) => [...new Set(splits.map((channel) => textAt(channel, point)))].join(", ");
  const series = seriesOf(plot)
    .map((points) => points.filter((point) => !Number.isNaN(measure.values[point])))
    .filter((points) => points.length > 1);
  const directions = series.slice(0, MOST_SERIES_TOLD).map((points) => {
    const [first, last] = [points[0], points[points.length - 1]];
    const [from, to] = [measure.values[first], measure.values[last]];
    const subject = splits.length > 0 ? `${measure.title} for ${seriesName(first)}` : measure.title;
    if (from === to)
      return `${subject} ends where it starts, at ${measure.format(to)}, from ${textAt(along, first)} to ${textAt(along, last)}.`;
    const change =
      from > 0 && to >= 0 ? `, ${to > from ? "up" : "down"} ${formatShare(Math.abs(to - from) / from)}` : "";
    return `${subject} ${to > from ? "rises" : "falls"} from ${measure.format(from)} (${textAt(along, first)}) to ${measure.format(to)} (${textAt(along, last)})${change}.`;
  });
  const [lowest, highest] = extremesOf(measure.values);
  const at = (point: number) =>
    `${textAt(measure, point)} (${[textAt(along, point), seriesName(point)].filter(Boolean).join(", ")})`;
  const range =
    lowest === highest
      ? `${measure.title} is ${at(lowest)}.`
      : `${measure.title} ranges from a low of ${at(lowest)} to a high of ${at(highest)}.`;
  const untold = series.length - MOST_SERIES_TOLD;
  const alone =
    directions.length === 0 && plot.count > 1 ? ["No series has two values, so there is no trend to tell."] : [];
  return [
    ...directions,
    range,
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
  return [`${y.title} and ${x.title} show ${correlationWords(correlation(x.values, y.values))}.`, ...findings];
}
