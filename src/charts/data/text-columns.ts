// The fields that a chart does not show, as further columns of its data table.
import type { DataTable } from "../output.ts";
import { formatNumber, MISSING, readable } from "../style/formats.ts";
import { type Column, isBlank, labelOf, type Table } from "./table.ts";

export interface TextColumn {
  column: DataTable["columns"][number];
  text(row: number): string;
}

export function textColumn(
  column: Column,
  isNumeric = column.type === "quantitative" || column.type === "ordinal",
): TextColumn {
  const text = (row: number) => {
    const value = isNumeric ? column.numbers.values[row] : Number.NaN;
    if (!Number.isNaN(value)) return formatNumber(value);
    return isNumeric && isBlank(column.at(row)) ? MISSING : labelOf(column.at(row));
  };
  return { column: { field: column.field, label: readable(column.field), isNumeric }, text };
}

export function otherColumns(table: Table, shown: readonly (string | undefined)[]): TextColumn[] {
  return table.fields.filter((field) => !shown.includes(field)).map((field) => textColumn(table.column(field)));
}
