// Folds several measures into one, with a field that tells them apart, so that each becomes a series.
import type { Context } from "../chart.ts";
import { Table } from "../data/table.ts";
import type { Binding } from "../request.ts";
import { readable } from "../style/formats.ts";

/**
 * The `kept` fields are copied unchanged. The categories of `split` become part of each series' name. `format` is the
 * one in which the values will be shown.
 */
export function foldMeasures(
  table: Table,
  measures: string[],
  kept: string[],
  split: string | undefined,
  { warn }: Context,
  { isApart = false, format }: { isApart?: boolean; format?: string } = {},
): { table: Table; series: Binding; value: Binding } {
  const unusedName = (name: string): string => (kept.includes(name) ? unusedName(`${name}_`) : name);
  const areAmounts = isApart || measures.every((measure) => table.column(measure).canBeTotalled);
  // The name decides whether repeated rows are summed or averaged.
  const [series, value] = [unusedName("measure"), unusedName(areAmounts ? "value" : "average_value")];
  const columns = kept.map((field) => table.column(field));
  const parts = split === undefined ? undefined : table.column(split).categories;
  const isMarked = (measure: string) => isApart && table.column(measure).isPercent && !measure.includes("%");
  const names = measures.map((measure) => readable(measure) + (isMarked(measure) ? " (%)" : ""));
  const blank: Record<string, unknown> = Object.fromEntries([...kept, series, value].map((field) => [field, null]));
  const rows = measures.flatMap((measure, at) => {
    const column = table.column(measure);
    column.reportSkipped(column.numbers, "number", table.path, warn);
    const labels = parts?.labels.map((label) => `${label}: ${names[at]}`);
    return Array.from(column.numbersFor(format), (amount, row) => {
      const folded = { ...blank };
      for (const each of columns) folded[each.field] = each.at(row);
      folded[series] = labels?.[parts!.codes[row]] ?? names[at];
      folded[value] = Number.isNaN(amount) ? null : amount;
      return folded;
    });
  });
  const folded = new Table(rows, table.path, table.limits, table.format);
  folded.column(value).isReported = true;
  const title = names.length <= 3 ? names.join(", ") : "Value";
  // The folded values are bare numbers, so only the title can say that they are percentages.
  const needsUnit = !title.includes("%") && measures.every((measure) => table.column(measure).isPercent);
  return {
    table: folded,
    series: {
      field: series,
      type: "nominal",
      sort: "none",
      title: parts ? `${readable(split!)} and measure` : "Measure",
    },
    value: { field: value, type: "quantitative", title: needsUnit ? `${title} (%)` : title },
  };
}

/** Folds measures of unlike units, so that each becomes a panel with a scale of its own. */
export function foldToPanels(table: Table, measures: string[], kept: string[], context: Context, format?: string) {
  const {
    table: folded,
    series,
    value,
  } = foldMeasures(table, measures, kept, undefined, context, { isApart: true, format });
  return { table: folded, series: { ...series, independent: true }, value: { ...value, title: "Value" } };
}
