// Resolves a chart's bindings to channels: what each one shows, on what kind of scale, with a value for every row.
import type { Context } from "../chart.ts";
import { type TimeUnit, truncated, unitOf } from "../data/dates.ts";
import { namesIdentifier, namesMeasure, namesYear } from "../data/names.ts";
import { extentOf } from "../data/numbers.ts";
import type { Column } from "../data/table.ts";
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
  EMPTY,
  isNumberFormat,
  isPercentFormat,
  MISSING,
  numberFormat,
  readable,
  timeFormat,
  timeSpecifiers,
} from "../style/formats.ts";
import { categorised, discretise } from "./discrete.ts";
import { type Channel, type Channels, isCompanion, type Plan } from "./model.ts";

/** The presets that a chart type and encodings cannot express. */
const ownPresets: (PatternId | undefined)[] = [
  "grouped-bar",
  "stacked-100-bar",
  "diverging-bar",
  "histogram",
  "running-total-area",
  "correlation-matrix",
];

export function modeOf({ type, preset }: Plan): Pick<ChartRequest, "chartType" | "pattern"> {
  const isPattern = ownPresets.includes(preset);
  return { chartType: isPattern ? undefined : type, pattern: isPattern ? `pattern:viz:${preset!}` : undefined };
}

const unused: Record<CartesianType, ChannelName[]> = {
  bar: ["size", "shape"],
  line: ["size"],
  area: ["size", "shape"],
  scatter: [],
  heatmap: ["size", "shape", "detail"],
};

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
    const fieldType = isCompanion(name) ? "quantitative" : typeOf(name, binding, column, plan, name === measure);
    // An aggregated field is a measure, so it cannot split the marks into series.
    const splits = name === "shape" || name === "detail" || (name === "color" && (type === "line" || type === "area"));
    if (
      unused[type].includes(name) ||
      (name === "size" && fieldType !== "quantitative") ||
      (splits && binding.aggregate)
    ) {
      context.warn("OPTION_IGNORED", `a ${type} chart does not show ${quote(binding.field)} by ${name}`, pathOf(name));
      continue;
    }
    const { format, currency } = isCompanion(name) ? bindings.y! : binding;
    const channel = read(
      name,
      { ...(format && { format }), ...(currency && { currency }), ...binding, type: fieldType },
      column,
      context,
    );
    channels[name] = discretise(name === measure ? channel : ungrouped(channel), plan, name === measure, context);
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
  { type: chart, preset }: Plan,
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
  const wantsNumbers = isMeasure || name === "size" || (onAxis && (chart === "scatter" || preset === "histogram"));
  // A blank column is also read as numbers, so that the error says that there is nothing to draw.
  return wantsNumbers && (column.isMostlyNumbers || column.isEmpty) ? "quantitative" : "nominal";
}

function titleOf({ title, field, aggregate }: Binding, unit?: string): string {
  if (title?.trim()) return title;
  const how = aggregate === "sum" ? undefined : aggregate === "distinct" ? "distinct count" : aggregate;
  const notes = [how, unit].filter(Boolean);
  return notes.length > 0 ? `${readable(field)} (${notes.join(", ")})` : readable(field);
}

/** Picks the aggregate for a channel whose binding names none, and notes the choice in its title. */
export function aggregateByDefault(channel: Channel): void {
  channel.binding = { ...channel.binding, aggregate: channel.isAdditive ? "sum" : "average" };
  channel.title = titleOf(channel.binding, channel.note);
}

/** Whole numbers that could all be years are written without a thousands separator. */
function ungrouped(channel: Channel): Channel {
  const { kind, binding, values, name } = channel;
  if (kind !== "number" || name !== "x" || binding.format || binding.currency || binding.aggregate) return channel;
  const [least, most] = extentOf(values);
  if (least < 1800 || most > 2200 || values.some((value) => value % 1 > 0)) return channel;
  return { ...channel, binding: { ...binding, format: "d" }, format: numberFormat({ format: "d" }) };
}

function read(name: ChannelName, binding: Binding, column: Column, context: Context): Channel {
  const { warn } = context;
  const base = { name, binding, title: titleOf(binding), labels: [] };
  const path = pathOf(name);
  if (binding.type === "temporal") {
    if (binding.format !== undefined && !/%[-_0]?[a-zA-Z]/.test(binding.format)) {
      const hint = 'give a d3-time-format specifier such as "%b %Y" or "%H:%M"';
      refuse("INVALID_REQUEST", `${quote(binding.format)} is no date format`, `${path}/format`, hint);
    }
    column.reportSkipped(column.instants, "date", path, warn);
    const values = binding.timeUnit ? truncated(column.instants.values, binding.timeUnit) : column.instants.values;
    const unit = binding.timeUnit ?? spokenUnit(column);
    const format = timeFormat(binding.format ?? timeSpecifiers[unit]);
    // Times with an offset are shown in UTC, which changes their hour and perhaps their day.
    const note = /:\d\d(\.\d+)? ?[+-](?!00:?00$)\d\d(:?\d\d)?$/.test(String(column.first)) ? "UTC" : undefined;
    return { ...base, kind: "time", values, unit, format, title: titleOf(binding, note) };
  }

  if (binding.type !== "quantitative") {
    const formatted = binding.format !== undefined || binding.currency !== undefined;
    if (formatted && (column.type === "temporal" || column.isMostlyNumbers)) {
      const type = column.type === "temporal" ? "temporal" : "quantitative";
      return { ...categorised(read(name, { ...binding, type }, column, context), context), binding };
    }
    const { codes, labels } = column.categoriesFor(path);
    return { ...base, kind: "category", values: codes, labels, format: (code) => labels[code] };
  }
  if (binding.format !== undefined && !isNumberFormat(binding.format)) {
    const hint = 'give a d3-format specifier such as ",d", ".1%" or "$,.2f"';
    refuse("INVALID_REQUEST", `${quote(binding.format)} is no number format`, `${path}/format`, hint);
  }
  const number = { ...base, kind: "number", format: numberFormat(binding) } as const;
  if (binding.aggregate === "count")
    return { ...number, values: new Float64Array(column.table.rows.length), isAdditive: true };
  if (binding.aggregate === "distinct") {
    const { codes, labels } = column.categories;
    const blanks = [MISSING, EMPTY].map((label) => labels.indexOf(label));
    return { ...number, values: codes.map((code) => (blanks.includes(code) ? Number.NaN : code)) };
  }
  column.reportSkipped(column.numbers, "number", path, warn);
  const isAdditive = (binding.aggregate ?? "sum") === "sum" && column.canBeTotalled;
  const values = column.numbersFor(binding.format);
  if (!column.isPercent || isPercentFormat(binding.format)) return { ...number, values, isAdditive };
  const note = /%|percent|pct/i.test(binding.field) ? undefined : "%";
  return { ...number, values, note, title: titleOf(binding, note) };
}

/** Labels are as precise as the dates' own format, unless the sequence shows that the dates mean months or years. */
function spokenUnit(column: Column): TimeUnit {
  const { values } = column.instants;
  const unit = unitOf(values);
  const first = values.findIndex((value) => !Number.isNaN(value));
  const example = column.at(first) instanceof Date ? "1-1-1" : String(column.at(first));
  if (/q/i.test(example)) return unit === "year" ? "quarter" : unit;
  const isCoarse = unit === "year" || unit === "quarter" || unit === "month";
  if (isCoarse && !/^\d+$/.test(example) && values.every((value) => value === values[first] || Number.isNaN(value))) {
    return example.split(/\W+/).length > 2 ? "day" : "month";
  }
  return unit === "quarter" ? "month" : unit;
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
