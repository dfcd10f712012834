// The five chart types that Vega-Lite draws from rows, in explicit, pattern, suggest and intent mode.
import { type Chart, type Context, paintedTitle, type Size } from "../chart.ts";
import type { Table } from "../data/table.ts";
import { refuse } from "../issues.ts";
import { type Bindings, type CartesianType, type ChartRequest, type PatternId, patternTypes } from "../request.ts";
import { modeOf, pathOf } from "./channels.ts";
import { draw, prepare, vegaSpecOf } from "./draw.ts";
import { echartsOption } from "./echarts-option.ts";
import { layoutOf } from "./layout.ts";
import { channelsOf, type Plan, type Plot } from "./model.ts";
import { findingsOf, summaryOf, tableOf } from "./narrative.ts";
import { plotOf } from "./plot.ts";
import { DASHES, domainsOf, SYMBOLS, vegaLiteSpec } from "./spec.ts";
import { suggest } from "./suggest.ts";

export function cartesianChart(context: Context, table: Table): Chart {
  const { request, style } = context;
  const bindings = bindingsOf(request);
  const { plan, suggested } =
    request.chartType || request.pattern
      ? { plan: namedPlan(request, bindings, table), suggested: undefined }
      : suggest(table, bindings, context);
  const plot = plotOf(plan, context);
  checkShapes(plot, context);
  const domains = domainsOf(plot);
  const summary = summaryOf(plot);
  const title = paintedTitle(request, plot.type);
  const prepared = (size: Partial<Size>) => prepare(plot, layoutOf(plot, domains, title, size, style), context);
  return {
    type: plot.type,
    rowCount: table.rows.length,
    fields: table.fields,
    resolved: resolvedRequest(plot),
    summary,
    suggested,
    spec: () => vegaLiteSpec(plot, domains, context, summary),
    echartsSpec: () => echartsOption(plot, domains, title, context),
    vegaSpec: (size) => vegaSpecOf(prepared(size)),
    draw: (size) => draw(prepared(size), context),
    table: () => tableOf(plot),
    findings: () => findingsOf(plot),
  };
}

function bindingsOf({ encodings = {} }: ChartRequest): Bindings {
  const given = Object.entries(encodings).filter(([, binding]) => binding !== undefined);
  return Object.fromEntries(
    given.map(([name, binding]) => [name, typeof binding === "string" ? { field: binding } : binding]),
  );
}

function namedPlan({ chartType, pattern }: ChartRequest, bindings: Bindings, table: Table): Plan {
  if (!pattern) return { type: chartType as CartesianType, bindings, table };
  const preset = pattern.slice("pattern:viz:".length) as PatternId;
  if (preset === "histogram" && bindings.y && !bindings.y.aggregate) bindings.y = { ...bindings.y, aggregate: "sum" };
  if (!bindings.x)
    refuse("INVALID_REQUEST", `the pattern ${preset} needs encodings.x`, pathOf("x"), "name the field to show on x");
  return { type: patternTypes[preset], preset, bindings, table };
}

function checkShapes({ channels: { shape }, type }: Plot, { warn }: Context): void {
  const { length } = type === "line" ? DASHES : SYMBOLS;
  if (!shape || shape.labels.length <= length) return;
  warn(
    "PALETTE_REUSED",
    `${shape.labels.length} categories share ${length} shapes`,
    pathOf("shape"),
    "merge the smallest categories",
  );
}

function resolvedRequest(plot: Plot): Partial<ChartRequest> {
  const bound = channelsOf(plot).filter(({ name }) => plot.bindings[name] || name === plot.measure.name);
  return {
    ...modeOf(plot),
    intent: undefined,
    datasetRef: undefined,
    rows: plot.table.rows,
    encodings: Object.fromEntries(bound.map(({ name, binding, title }) => [name, { ...binding, title }])),
  };
}
