// Puts the categories of a channel in the order that its binding, or else the chart type, asks for.
import { ascendingOrder } from "../data/order.ts";
import { pathOf } from "./channels.ts";
import type { Channel, Plot } from "./model.ts";

/** `rowCodes` holds the channel's category for each row of the table, before aggregation. */
export function orderCategories(channel: Channel, rowCodes: Float64Array, plot: Plot): void {
  const used = new Set(channel.values);
  const keepsGaps = channel.ranked && (channel.name === "x" || channel.name === "y");
  const order = orderOf(channel, rowCodes, plot).filter((code) => keepsGaps || used.has(code));
  const positions = new Float64Array(channel.labels.length);
  order.forEach((code, position) => {
    positions[code] = position;
  });
  const labels = order.map((code) => channel.labels[code]);
  Object.assign(channel, {
    labels,
    values: channel.values.map((code) => positions[code]),
    format: (code: number) => labels[code],
  });
}

function orderOf(channel: Channel, rowCodes: Float64Array, plot: Plot): number[] {
  const { measure, type } = plot;
  const ascending = () => (channel.ranked ? channel.labels.map((_, code) => code) : ascendingOrder(channel.labels));
  let { sort } = channel.binding;
  // A sort on the measure of a bar chart can only mean the order of the bars.
  if (!sort && type === "bar" && channel === plot.along && /scending$/.test(String(measure.binding.sort))) {
    return byKeys(
      ascending(),
      keysOf(channel.values, measure.values, channel.labels.length, true),
      measure.binding.sort,
    );
  }
  sort ??= (type === "line" || type === "area") && !channel.ranked ? "none" : "ascending";
  if (sort === "none") return [...new Set(rowCodes)].filter((code) => !Number.isNaN(code));
  if (sort === "ascending") return ascending();
  if (sort === "descending") return ascending().reverse();

  const byMeasure = sort.field === measure.binding.field && measure.kind === "number" && channel !== measure;
  if (!byMeasure && sort.field === channel.binding.field)
    return sort.order === "descending" ? ascending().reverse() : ascending();
  const keys = byMeasure
    ? keysOf(channel.values, measure.values, channel.labels.length, true)
    : keysOf(rowCodes, sortValues(plot, sort.field, channel), channel.labels.length, false);
  return byKeys(ascending(), keys, sort.order);
}

/** Categories without a sort key come last, in both ascending and descending order. */
function byKeys(codes: number[], keys: Float64Array, order: unknown): number[] {
  const direction = order === "descending" ? -1 : 1;
  const last = (code: number) => Number(Number.isNaN(keys[code]));
  return codes.sort((a, b) => last(a) - last(b) || direction * (keys[a] - keys[b]) || 0);
}

function sortValues({ table }: Plot, field: string, { name }: Channel): Float64Array {
  const column = table.column(field, `${pathOf(name)}/sort/field`);
  if (column.type === "temporal") return column.instants.values;
  if (column.isMostlyNumbers) return column.numbers.values;
  const { codes, labels } = column.categories;
  const ranks = new Map(ascendingOrder(labels).map((code, rank) => [code, rank]));
  return codes.map((code) => ranks.get(code)!);
}

/** Returns each category's total. A field that is constant within each category, such as a rank, is not summed. */
function keysOf(codes: Float64Array, values: Float64Array, count: number, alwaysTotal: boolean): Float64Array {
  const [firsts, totals] = [new Float64Array(count).fill(Number.NaN), new Float64Array(count).fill(Number.NaN)];
  let varies = alwaysTotal;
  codes.forEach((code, at) => {
    if (Number.isNaN(code + values[at])) return;
    if (Number.isNaN(firsts[code])) firsts[code] = values[at];
    varies ||= firsts[code] !== values[at];
    totals[code] = (totals[code] || 0) + values[at];
  });
  return varies ? totals : firsts;
}
