// The response to a chart request.
import type { ChartIssue } from "./issues.ts";
import type { CartesianType, ChartRequest, ChartType, FieldType, PatternId, Theme } from "./request.ts";

export type Spec = Record<string, unknown>;

export interface DataTable {
  caption: string;
  columns: { field: string; label: string; isNumeric: boolean }[];
  rows: { cells: { field: string; text: string }[] }[];
}

export interface Narrative {
  summary: string;
  keyFindings: string[];
}

export interface Suggestion {
  patternId: PatternId;
  score: number;
  confidence: number;
  rationale: string[];
  alternatives: { patternId: PatternId; score: number; chartType: CartesianType }[];
}

export type Granularity = "year" | "quarter" | "month" | "day" | "time";

export interface FieldProfile {
  name: string;
  type: FieldType;
  role: "measure" | "dimension";
  cardinality: number;
  distinctRatio: number;
  geoKind: "lat" | "lon" | "region" | "none";
  min?: number;
  max?: number;
  mean?: number;
  stddev?: number;
  skew?: number;
  outlierCount?: number;
  hasNegative?: boolean;
  hasZero?: boolean;
  isInteger?: boolean;
  temporalGranularity?: Granularity;
  temporalRegular?: boolean;
}

export type OutputEcho = Omit<NonNullable<ChartRequest["output"]>, "titlePlacement"> & {
  compact: boolean;
  reason?: "echarts-primary-family";
};

export interface ChartSuccess {
  status: "ok";
  chartType: ChartType;
  mode: "explicit" | "suggest";
  /** The Vega-Lite spec of a bar, line, area, scatter or heatmap. */
  spec?: Spec;
  /** Pass it through `restoreEChartsFormats` before ECharts gets it. */
  echartsSpec?: Spec;
  vegaSpec?: Spec;
  normalizedSpec?: ChartRequest;
  contentHash: string;
  specRef: string;
  specRefCreatedAt: string;
  specRefExpiresAt: string;
  svg?: string;
  svgHash?: string;
  svgBytes?: number;
  svgRef?: string;
  render?: { engine: "vega-lite" | "echarts"; width: number; height: number; theme: Theme; brand: string };
  tokenCssRef?: string;
  a11yDescription: string;
  a11y?: { table: DataTable; narrative: Narrative };
  suggestion?: Suggestion;
  lowConfidence?: boolean;
  meta: {
    renderer: "vega-lite" | "echarts";
    mark: string;
    rowCount: number;
    fields: string[];
    inferredFields?: FieldProfile[];
  };
  output: OutputEcho;
  warnings: ChartIssue[];
}

export interface ChartFailure {
  status: "error";
  errors: ChartIssue[];
  warnings: ChartIssue[];
  output: OutputEcho;
}

export type ChartOutput = ChartSuccess | ChartFailure;
