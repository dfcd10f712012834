// The fields that a chart does not show, as further columns of its data table.
import type { TextTable } from "../chart.ts";
import type { Row } from "../request.ts";
import { formatNumber, MISSING, readable } from "../style/formats.ts";
import { namesIdentifier, namesReference, namesYear } from "./names.ts";
import { numberOf } from "./numbers.ts";
import { isBlank, labelOf } from "./table.ts";

const MAX_COLUMNS = 50;
const MAX_CELLS = 500_000;

/** `items` has the source of each row of the table. Their keys that are neither `known` nor columns yet are added. */
export function withOtherFields(table: TextTable, items: readonly Row[], known: readonly string[] = []): TextTable {
  const isScalar = (value: unknown) => typeof value !== "object" || value === null || value instanceof Date;
  const taken = new Set([...known, ...table.columns.map(({ field }) => field)]);
  const others = new Set<string>();
  for (const item of items) for (const key in item) if (!taken.has(key) && isScalar(item[key])) others.add(key);
  const added = [...others].slice(0, Math.min(MAX_COLUMNS, MAX_CELLS / items.length)).map((field) => {
    const cells = items.map((item) => (Object.hasOwn(item, field) && isScalar(item[field]) ? item[field] : null));
    const isCode = namesIdentifier(field) || namesReference(field) || (namesYear(field) && cells.every(isYear));
    const isNumeric =
      !isCode && !cells.every(isBlank) && cells.every((cell) => isBlank(cell) || !Number.isNaN(numberOf(cell)));
    const text = (cell: unknown) =>
      isNumeric && isBlank(cell)
        ? MISSING
        : isNumeric && Number.isFinite(cell)
          ? formatNumber(cell as number)
          : labelOf(cell);
    return { column: { field, label: readable(field), isNumeric }, texts: cells.map(text) };
  });
  return {
    ...table,
    columns: [...table.columns, ...added.map(({ column }) => column)],
    rows: table.rows.map((row, at) => [...row, ...added.map(({ texts }) => texts[at])]),
  };
}

const isYear = (cell: unknown) => isBlank(cell) || /^(19|2[01])\d\d$/.test(String(cell));

export const numberText = (value: number) => (Number.isNaN(value) ? MISSING : formatNumber(value));

/** Columns from their fields, each with whether it is numeric. */
export const columnsOf = (fields: Record<string, boolean>): TextTable["columns"] =>
  Object.entries(fields).map(([field, isNumeric]) => ({ field, label: readable(field), isNumeric }));
