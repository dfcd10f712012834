// Folds several measures into one, with a field that tells them apart, so that each becomes a series.
import type { Context } from "../chart.ts";
import { canBeTotalled } from "../data/names.ts";
import { Table } from "../data/table.ts";
import { checkLimit } from "../limits.ts";
import type { Binding } from "../request.ts";
import { readable } from "../style/formats.ts";

/** The `kept` fields come along as they are. The categories of `split` become part of each series' name. */
export function foldMeasures(
  table: Table,
  measures: string[],
  kept: string[],
  split: string | undefined,
  { limits, warn }: Context,
): { table: Table; series: Binding; value: Binding } {
  checkLimit(limits, "rows", table.rows.length * measures.length, table.path);
  const unusedName = (name: string): string => (kept.includes(name) ? unusedName(`${name}_`) : name);
  // The name decides whether repeated rows are summed or averaged.
  const [series, value] = [
    unusedName("measure"),
    unusedName(measures.every(canBeTotalled) ? "value" : "average_value"),
  ];
  const columns = kept.map((field) => table.column(field));
  const parts = split === undefined ? undefined : table.column(split).categories;
  const names = measures.map(readable);
  const rows = measures.flatMap((measure, at) => {
    const column = table.column(measure);
    column.reportSkipped(column.numbers, "number", table.path, warn);
    const labels = parts?.labels.map((label) => `${label}: ${names[at]}`);
    return Array.from(column.numbers.values, (amount, row) => {
      const folded = Object.fromEntries(columns.map((each) => [each.field, each.at(row)]));
      folded[series] = labels?.[parts!.codes[row]] ?? names[at];
      folded[value] = Number.isNaN(amount) ? null : amount;
      return folded;
    });
  });
  const folded = new Table(rows, table.path, limits);
  folded.column(value).isReported = true;
  return {
    table: folded,
    series: {
      field: series,
      type: "nominal",
      sort: "none",
      title: parts ? `${readable(split!)} and measure` : "Measure",
    },
    value: { field: value, type: "quantitative", title: names.length <= 3 ? names.join(", ") : "Value" },
  };
}
