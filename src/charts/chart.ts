// The interface between the renderer and the chart types: the context that they get and the chart that they return.
import type { Warn } from "./issues.ts";
import type { ChartLimits } from "./limits.ts";
import type { DataTable, FieldProfile, Spec, Suggestion } from "./output.ts";
import type { ChartRequest, ChartType } from "./request.ts";
import type { Style } from "./style/brands.ts";

export interface Context {
  request: ChartRequest;
  style: Style;
  limits: ChartLimits;
  warn: Warn;
}

export interface Size {
  width: number;
  height: number;
}

export interface Picture extends Size {
  /** What goes inside the root element. */
  markup: string;
}

export interface Chart {
  type: ChartType;
  rowCount: number;
  fields: string[];
  /** The resolved parts of the request, which override the given ones in `normalizedSpec`. */
  resolved: Partial<ChartRequest>;
  /** One sentence that names the type and what it shows. */
  summary: string;
  suggested?: { suggestion: Suggestion; lowConfidence: boolean; profiles: FieldProfile[] };
  /** The primary payload, which does not depend on the size. */
  spec(): Spec;
  /** The two other specs of a Vega-Lite type. */
  echartsSpec?(): Spec;
  vegaSpec?(size: Partial<Size>): Spec;
  table(): TextTable;
  findings(): string[];
  draw(size: Partial<Size>): Promise<Picture>;
}

export interface TextTable {
  columns: DataTable["columns"];
  rows: string[][];
  /** What a reader must know about the rows, for the caption. */
  note?: string;
}

export const chartTypeInfo: Record<ChartType, { label: string; mark: string }> = {
  bar: { label: "Bar chart", mark: "MarkBar" },
  line: { label: "Line chart", mark: "MarkLine" },
  area: { label: "Area chart", mark: "MarkArea" },
  scatter: { label: "Scatter plot", mark: "MarkPoint" },
  heatmap: { label: "Heatmap", mark: "MarkRect" },
  treemap: { label: "Treemap", mark: "MarkTreemap" },
  sunburst: { label: "Sunburst chart", mark: "MarkSunburst" },
  sankey: { label: "Sankey diagram", mark: "MarkSankey" },
  force_graph: { label: "Force graph", mark: "MarkGraph" },
  chord: { label: "Chord diagram", mark: "MarkChord" },
  choropleth: { label: "Choropleth map", mark: "MarkChoropleth" },
  bubble_map: { label: "Bubble map", mark: "MarkBubble" },
  flow_map: { label: "Flow map", mark: "MarkFlow" },
};

export function nameOf(request: ChartRequest, type: ChartType): string {
  return request.name?.trim() || chartTypeInfo[type].label;
}

/** The title to paint, if the picture is to carry one. */
export function paintedTitle(request: ChartRequest, type: ChartType): string | undefined {
  return request.output?.titlePlacement === "figure" ? undefined : nameOf(request, type);
}

const MIN_DESCRIPTION_LENGTH = 25;

export function descriptionOf({ description, a11yEquivalence }: ChartRequest, summary: string): string {
  if (!description?.trim()) return summary;
  if (description.trim().length >= MIN_DESCRIPTION_LENGTH || a11yEquivalence === false) return description;
  return `${description.trim().replace(/[^.!?]$/, "$&.")} ${summary}`;
}

/** Sizes that hardly differ tell a reader nothing (accessibility rule 8). */
export function checkSizeSpread({ warn }: Context, field: string, [least, most]: readonly number[], path: string) {
  if (least <= 0 || most >= 1.5 * least || !Number.isFinite(least)) return;
  const message = `${JSON.stringify(field)} runs only from ${least} to ${most}, so the sizes are hard to tell apart`;
  warn("A11Y_8", message, path, "show this field by position or colour");
}
