// Resolves a chart's bindings to channels: what each one shows, on what kind of scale, with a value for every row.
import { tickStep } from "d3-array";
import type { Context } from "../chart.ts";
import { intervals, isRegular, periodFor, type TimeUnit, unitOf } from "../data/dates.ts";
import { namesIdentifier, namesMeasure, namesYear } from "../data/names.ts";
import { extentOf, present, withoutNoise } from "../data/numbers.ts";
import type { Column, Table } from "../data/table.ts";
import { quote, refuse } from "../issues.ts";
import {
  type Binding,
  type Bindings,
  type CartesianType,
  type ChannelName,
  type ChartRequest,
  channelNames,
  type FieldType,
  type PatternId,
} from "../request.ts";
import {
  type Format,
  isNumberFormat,
  MISSING,
  numberFormat,
  readable,
  timeFormat,
  timeSpecifiers,
} from "../style/formats.ts";

/** What to draw, whichever mode decided it. */
export interface Plan {
  type: CartesianType;
  preset?: PatternId;
  bindings: Bindings;
  table: Table;
}

/** The presets that a chart type and encodings cannot express. */
const ownPresets: (PatternId | undefined)[] = [
  "grouped-bar",
  "stacked-100-bar",
  "diverging-bar",
  "histogram",
  "running-total-area",
];

export function modeOf({ type, preset }: Plan): Pick<ChartRequest, "chartType" | "pattern"> {
  const isPattern = ownPresets.includes(preset);
  return { chartType: isPattern ? undefined : type, pattern: isPattern ? `pattern:viz:${preset!}` : undefined };
}

export interface Channel {
  name: ChannelName;
  binding: Binding;
  title: string;
  kind: "number" | "time" | "category";
  /** One for each row and, once plotted, for each point. A category is the position of its label. NaN is no value. */
  values: Float64Array;
  labels: string[];
  /** Whether the categories stand for numbers or dates, and so have their order already. */
  ranked?: boolean;
  format: Format;
  unit?: TimeUnit;
  /** The width of a histogram's bins, whose lower bounds are the values. */
  binWidth?: number;
}

export type Channels = Partial<Record<ChannelName, Channel>> & Record<"x" | "y", Channel>;

const unused: Record<CartesianType, ChannelName[]> = {
  bar: ["size", "shape"],
  line: ["size"],
  area: ["size", "shape"],
  scatter: [],
  heatmap: ["size", "shape", "detail"],
};

const MOST_CELLS_A_SIDE = 60;

export const isCounted = ({ aggregate }: Binding) => aggregate === "count" || aggregate === "distinct";
export const pathOf = (name: ChannelName) => `/encodings/${name}`;

/** The channels, and the name of the one that carries the measure. */
export function resolveChannels(plan: Plan, context: Context): { channels: Channels; measure: ChannelName } {
  const { type, table } = plan;
  const bindings = withCounts(plan);
  for (const name of ["x", "y"] as const) {
    if (bindings[name]) continue;
    refuse(
      "INVALID_REQUEST",
      `a ${type} chart needs encodings.${name}`,
      pathOf(name),
      `name the field to show on ${name}`,
    );
  }
  const bound = channelNames.filter((name) => bindings[name]);
  const columns = Object.fromEntries(bound.map((name) => [name, table.column(bindings[name]!.field, pathOf(name))]));
  checkCurrencies(bindings);
  const measure = type === "heatmap" ? "color" : type === "scatter" ? "y" : measureAxis(type, bindings, columns);
  const channels: Partial<Channels> = {};
  for (const name of bound) {
    const [binding, column] = [bindings[name]!, columns[name]];
    const fieldType = typeOf(name, binding, column, type, name === measure);
    if (unused[type].includes(name) || (name === "size" && fieldType !== "quantitative")) {
      context.warn("OPTION_IGNORED", `a ${type} chart does not show ${quote(binding.field)} by ${name}`, pathOf(name));
      continue;
    }
    const channel = read(name, { ...binding, type: fieldType }, column, context.warn);
    channels[name] = shaped(channel, plan, name === measure);
    checkOptions(channels[name], context);
  }
  return { channels: channels as Channels, measure };
}

/** A histogram and a heatmap count rows unless they are given a measure. */
function withCounts({ type, preset, bindings }: Plan): Bindings {
  const count = bindings.x && ({ field: bindings.x.field, aggregate: "count", title: "Count" } as const);
  if (preset === "histogram") return { ...bindings, y: bindings.y ?? count };
  return type === "heatmap" ? { ...bindings, color: bindings.color ?? count } : bindings;
}

function measureAxis(type: CartesianType, bindings: Bindings, columns: Record<string, Column>): "x" | "y" {
  const fitness = (name: "x" | "y") => {
    const { aggregate, type: declared, timeUnit, scale, field } = bindings[name]!;
    if (aggregate) return 4;
    if (declared === "quantitative" && !timeUnit) return 3;
    if (declared || timeUnit || scale === "band" || scale === "point" || scale === "temporal") return 0;
    if (columns[name].type === "temporal") return Number(namesYear(field));
    if (!columns[name].isMostlyNumbers) return 0;
    if (namesIdentifier(field)) return 1;
    // Few distinct integers are inferred to be ordinal, yet on y they are usually counts.
    return columns[name].type === "quantitative" && (name === "y" || (type === "bar" && namesMeasure(field))) ? 3 : 2;
  };
  const [x, y] = [fitness("x"), fitness("y")];
  if (x > 0 || y > 0) return x > y ? "x" : "y";
  const message = `neither ${quote(bindings.x!.field)} nor ${quote(bindings.y!.field)} holds numbers to draw`;
  return refuse("INVALID_DATA", message, "/encodings/y", 'use a numeric field, or set "aggregate": "count"');
}

function typeOf(
  name: ChannelName,
  binding: Binding,
  column: Column,
  chart: CartesianType,
  isMeasure: boolean,
): FieldType {
  const { aggregate, scale, timeUnit, field } = binding;
  if (aggregate) return "quantitative";
  if (timeUnit) return "temporal";
  if (binding.type) return binding.type;
  if (scale === "temporal") return "temporal";
  if (scale === "band" || scale === "point") return column.type === "quantitative" ? "ordinal" : column.type;
  if (scale || (isMeasure && chart !== "scatter" && chart !== "heatmap")) return "quantitative";
  const onAxis = name === "x" || name === "y";
  const continuous = onAxis && chart !== "bar" && chart !== "heatmap";
  if (column.type === "ordinal") return continuous || isMeasure || name === "size" ? "quantitative" : "ordinal";
  if (column.type !== "nominal" || namesIdentifier(field)) return column.type;
  if (continuous && column.isMostlyDates) return "temporal";
  const wantsNumbers = isMeasure || name === "size" || (onAxis && chart === "scatter");
  // A column of blanks is read as numbers too, to be refused for having nothing to draw.
  return wantsNumbers && (column.isMostlyNumbers || column.isEmpty) ? "quantitative" : "nominal";
}

export function titleOf({ title, field, aggregate }: Binding): string {
  if (title?.trim()) return title;
  if (!aggregate || aggregate === "sum") return readable(field);
  return `${readable(field)} (${aggregate === "distinct" ? "distinct count" : aggregate})`;
}

function read(name: ChannelName, binding: Binding, column: Column, warn: Context["warn"]): Channel {
  const base = { name, binding, title: titleOf(binding), labels: [] };
  const path = pathOf(name);
  if (binding.type === "temporal") {
    column.reportSkipped(column.instants, "date", path, warn);
    const values = binding.timeUnit ? truncated(column.instants.values, binding.timeUnit) : column.instants.values;
    const unit = binding.timeUnit ?? spokenUnit(column);
    return { ...base, kind: "time", values, unit, format: timeFormat(binding.format ?? timeSpecifiers[unit]) };
  }

  if (binding.type !== "quantitative") {
    const formatted = binding.format !== undefined || binding.currency !== undefined;
    if (formatted && (column.type === "temporal" || column.isMostlyNumbers)) {
      const type = column.type === "temporal" ? "temporal" : "quantitative";
      return { ...categorised(read(name, { ...binding, type }, column, warn)), binding };
    }
    const { codes, labels } = column.categories;
    return { ...base, kind: "category", values: codes, labels, format: (code) => labels[code] };
  }
  if (binding.format !== undefined && !isNumberFormat(binding.format)) {
    const hint = 'give a d3-format specifier such as ",d", ".1%" or "$,.2f"';
    refuse("INVALID_REQUEST", `${quote(binding.format)} is no number format`, `${path}/format`, hint);
  }
  const number = { ...base, kind: "number", format: numberFormat(binding) } as const;
  if (binding.aggregate === "count") return { ...number, values: new Float64Array(column.table.rows.length) };
  if (binding.aggregate === "distinct") {
    const { codes, labels } = column.categories;
    const missing = labels.indexOf(MISSING);
    return { ...number, values: codes.map((code) => (code === missing ? Number.NaN : code)) };
  }
  column.reportSkipped(column.numbers, "number", path, warn);
  return { ...number, values: column.numbers.values };
}

/** Dates are named no more coarsely than they were spelt, unless a run of them shows that they mean months or years. */
function spokenUnit(column: Column): TimeUnit {
  const { values } = column.instants;
  const unit = unitOf(values);
  const first = values.findIndex((value) => !Number.isNaN(value));
  const spelling = column.at(first) instanceof Date ? "1-1-1" : String(column.at(first));
  if (/q/i.test(spelling)) return unit === "year" ? "quarter" : unit;
  const isCoarse = unit === "year" || unit === "quarter" || unit === "month";
  if (isCoarse && !/^\d+$/.test(spelling) && values.every((value) => value === values[first] || Number.isNaN(value))) {
    return spelling.split(/\W+/).length > 2 ? "day" : "month";
  }
  return unit === "quarter" ? "month" : unit;
}

function truncated(instants: Float64Array, unit: TimeUnit): Float64Array {
  const interval = intervals[unit];
  let [start, end] = [0, 0];
  return instants.map((instant) => {
    if (!(instant >= start && instant < end)) {
      const floor = interval.floor(new Date(instant));
      [start, end] = [+floor, +interval.offset(floor)];
    }
    return start;
  });
}

/** Bins a channel, or makes categories of its values, where its place in the chart asks for that. */
function shaped(channel: Channel, { type, preset }: Plan, isMeasure: boolean): Channel {
  const { name, kind, binding } = channel;
  if (kind === "category" || binding.aggregate || (isMeasure && type !== "scatter" && kind === "number"))
    return channel;
  const onAxis = name === "x" || name === "y";
  if (preset === "histogram" && name === "x")
    return kind === "number" ? binned(channel) : categorised(byPeriod(channel), true);
  if (type === "heatmap" && onAxis && kind === "number" && new Set(channel.values).size > MOST_CELLS_A_SIDE) {
    if (!present(channel.values).every(Number.isInteger)) return categorised(binned(channel));
  }
  const discrete = onAxis
    ? type === "bar" || type === "heatmap" || binding.scale === "band" || binding.scale === "point"
    : name === "shape" ||
      name === "detail" ||
      (name === "color" && (kind === "time" || type === "line" || type === "area"));
  return discrete ? categorised(channel, onAxis) : channel;
}

function binned(channel: Channel): Channel {
  const sorted = present(channel.values);
  const [least, most] = extentOf(sorted);
  const bins = Math.min(30, Math.max(5, Math.ceil(2 * Math.cbrt(sorted.length))));
  const whole = sorted.every(Number.isInteger);
  // A bin is never so narrow that a double cannot tell its bounds apart.
  const span = Math.max(most - least || bins, Math.abs(most) * 1e-9);
  const binWidth = Math.max(whole ? 1 : 0, tickStep(0, span, bins));
  const indices = channel.values.map((value) => Math.floor(value / binWidth + 1e-9));
  const bounds = new Map([...new Set(indices)].map((index) => [index, withoutNoise(index * binWidth)]));
  const format: Format = (start) =>
    whole && binWidth === 1
      ? channel.format(start)
      : `${channel.format(start)} to ${channel.format(withoutNoise(start + binWidth))}`;
  return { ...channel, values: indices.map((index) => bounds.get(index)!), binWidth, format };
}

/** The bins of a histogram of dates: the finest calendar unit that gives few enough bars. */
function byPeriod(channel: Channel): Channel {
  if (channel.binding.timeUnit) return channel;
  const [first, last] = extentOf(channel.values);
  const unit = periodFor(last - first, 45, channel.unit);
  const format = timeFormat(channel.binding.format ?? timeSpecifiers[unit]);
  return { ...channel, values: truncated(channel.values, unit), unit, format };
}

/** Numbers or dates as categories, in ascending order. On an axis, a period without rows keeps its place. */
function categorised(channel: Channel, keepGaps = false): Channel {
  let ranks = [...present(Float64Array.from(new Set(channel.values))).sort()];
  const { unit, binding, binWidth } = channel;
  if (unit && keepGaps && ranks.length > 1 && (binding.timeUnit || !isRegular(ranks, unit))) {
    const periods = [ranks[0]];
    const room = Math.max(3 * ranks.length, binding.timeUnit ? 48 : 0);
    while (periods.length <= room && periods.at(-1)! < ranks.at(-1)!)
      periods.push(+intervals[unit].offset(new Date(periods.at(-1)!)));
    if (periods.length <= room) ranks = periods;
  }
  // A coarse format may give two values one label. They then share a category, as they would to a reader.
  const codeOfLabel = new Map<string, number>();
  const codeOfRank = new Map<number, number>();
  const plain = channel.kind === "number" && !binWidth && binding.format === undefined && !binding.currency;
  for (const rank of ranks) {
    const label = plain && Math.abs(rank) < 10_000 ? String(rank) : channel.format(rank);
    if (!codeOfLabel.has(label)) codeOfLabel.set(label, codeOfLabel.size);
    codeOfRank.set(rank, codeOfLabel.get(label)!);
  }
  const labels = [...codeOfLabel.keys()];
  const values = channel.values.map((value) => codeOfRank.get(value) ?? Number.NaN);
  return {
    ...channel,
    kind: "category",
    values,
    labels,
    ranked: true,
    binWidth: undefined,
    format: (code) => labels[code],
  };
}

function checkCurrencies(bindings: Bindings): void {
  const [first, ...others] = channelNames.filter((name) => bindings[name]?.currency);
  const other = others.find((name) => bindings[name]!.currency !== bindings[first]!.currency);
  if (!other) return;
  const message = `the chart names two currencies, ${bindings[first]!.currency} and ${bindings[other]!.currency}`;
  refuse("INVALID_REQUEST", message, `${pathOf(other)}/currency`, "use one currency in a chart");
}

function checkOptions({ name, binding, kind }: Channel, { warn }: Context): void {
  const ignore = (option: string, reason: string) =>
    warn(
      "OPTION_IGNORED",
      `the ${option} of ${quote(binding.field)} is ignored: ${reason}`,
      `${pathOf(name)}/${option}`,
    );
  if (binding.range && kind !== "category") ignore("range", "its colours form a continuous ramp");
  if (kind !== "number" && /^(log|sqrt|diverging)$/.test(binding.scale ?? ""))
    ignore("scale", "it is not drawn as numbers");
}
