// Draws charts. What their references point at is handed back, to be stored where every replica can read it.
import { putRows, type ReferenceStore, type Referent, renderChart, renderPng } from "../../../charts/index.ts";
import type { ChartOutput } from "../../../charts/output.ts";
import { newId } from "../../../store/ids.ts";
import type { HandleRow } from "../../../store/tables.ts";
import { REFERENCE_MILLISECONDS } from "../../settings.ts";

export type NewHandle = Omit<HandleRow, "key_id">;

function collector(dataset?: Referent | "expired"): { references: ReferenceStore; handles: NewHandle[] } {
  const handles: NewHandle[] = [];
  const now = Date.now();
  const expires = now + REFERENCE_MILLISECONDS;
  const references: ReferenceStore = {
    get: () => dataset,
    put(kind, text) {
      const ref = `${kind}_${newId()}`;
      handles.push({ ref, kind, text, size: Buffer.byteLength(text), expires });
      return { ref, createdAt: new Date(now).toISOString(), expiresAt: new Date(expires).toISOString() };
    },
  };
  return { references, handles };
}

export interface Drawn {
  output: ChartOutput;
  handles: NewHandle[];
}

export async function draw(request: object, dataset?: Referent | "expired"): Promise<Drawn> {
  const { references, handles } = collector(dataset);
  return { output: await renderChart(request as never, { references }), handles };
}

/** Requests come as JSON, whose numbers are read as doubles: a chart has no use for more digits. */
export const chart = (task: { request: string; dataset?: Referent | "expired" }) =>
  draw(JSON.parse(task.request), task.dataset);

export async function rows(json: string) {
  const { references, handles } = collector();
  return { output: await putRows(JSON.parse(json), { references }), handles };
}

/** Gives the PNG in base 64. */
export async function png(svg: string): Promise<string> {
  return Buffer.from(await renderPng(svg)).toString("base64");
}
