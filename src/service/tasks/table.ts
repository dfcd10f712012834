// Makes a chart request of a table that is given as text.
import { Readable } from "node:stream";
import { mapEntries } from "../../agents/pack.ts";
import { cellText, foldName, readRecords } from "../../batch/rows.ts";
import { requestFromRows } from "../../charts/from-rows.ts";
import { type ChartIssue, Refusal } from "../../charts/issues.ts";
import type { ChartRequest, ChartType } from "../../charts/request.ts";
import { RulingError } from "../../diagnostics/index.ts";

interface Choices {
  table: string;
  type?: ChartType;
  x?: string;
  y?: string;
  color?: string;
}

/** With either the request, or the reasons why the rows cannot make that type of chart. */
interface Reading {
  columns: string[];
  rows: number;
  request?: ChartRequest;
  errors?: ChartIssue[];
}

export async function table({ table: text, type, ...channels }: Choices): Promise<Reading> {
  const { columns, records } = await readRecords(Readable.from([Buffer.from(text)]), { infer: true });
  if (records.length === 0) throw new RulingError("usage", "the table has no rows", {}, "give a header and a row");
  const rows = records.map((record) =>
    mapEntries(record, (cell) => (cell && typeof cell === "object" ? cellText(cell) : cell)),
  );
  const bindings = mapEntries(channels, (name) => ({
    field: columns.find((each) => each === name) ?? columns.find((each) => foldName(each) === foldName(name)) ?? name,
  }));
  try {
    return { columns, rows: rows.length, request: await requestFromRows(rows, { type, bindings }) };
  } catch (error) {
    if (error instanceof Refusal) return { columns, rows: rows.length, errors: error.issues };
    throw error;
  }
}
