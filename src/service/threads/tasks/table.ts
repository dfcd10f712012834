// Draws a table that is given as text.
import { Readable } from "node:stream";
import { mapEntries } from "../../../agents/pack.ts";
import { readChartRows } from "../../../charts/from-file.ts";
import { requestFromRows } from "../../../charts/from-rows.ts";
import { Refusal } from "../../../charts/issues.ts";
import type { ChartType } from "../../../charts/request.ts";
import { type Drawn, draw } from "./charts.ts";

interface Choices {
  table: string;
  type?: ChartType;
  x?: string;
  y?: string;
  color?: string;
  /** The rest of the request. */
  look: object;
}

export async function table({ table: text, type, look, ...channels }: Choices) {
  const { columns, rows, fieldFor, notes } = await readChartRows(Readable.from([Buffer.from(text)]));
  const bindings = mapEntries(channels, (name) => ({ field: fieldFor(name) }));
  let drawn: Drawn;
  try {
    drawn = await draw({ ...(await requestFromRows(rows, { type, bindings })), ...look });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    drawn = { output: { status: "error", errors: error.issues, warnings: [], output: { compact: true } }, handles: [] };
  }
  return { columns, rows: rows.length, notes, drawn };
}
