// Turns a request into its response. Every chart type goes through here.
import { counted } from "../diagnostics/index.ts";
import { canonicalJson, copyForCaller, sha256, textLength } from "./canonical.ts";
import { cartesianChart } from "./cartesian/index.ts";
import { type Chart, type Context, chartTypeInfo, descriptionOf, nameOf } from "./chart.ts";
import { checkChartRequest } from "./check-request.ts";
import { Table } from "./data/table.ts";
import { type ChartIssue, errorIssue, issuesOf, quote, Refusal, refuse, type Warn } from "./issues.ts";
import { type ChartLimits, checkLimit, defaultChartLimits } from "./limits.ts";
import type { ChartOutput, ChartSuccess, DataTable, OutputEcho, Spec } from "./output.ts";
import { defaultReferences, lookUp, type ReferenceStore } from "./references.ts";
import { type ChartRequest, isRecord } from "./request.ts";
import { styleOf } from "./style/brands.ts";
import { finishSvg, reductionFor } from "./svg.ts";

export interface ChartOptions {
  limits?: Partial<ChartLimits>;
  /** Where references are kept; by default, in this thread's memory. */
  references?: ReferenceStore;
}

/** Renders a chart. A bad request gives an output with `status: "error"`; the promise never rejects. */
export async function renderChart(input: ChartRequest | unknown, options: ChartOptions = {}): Promise<ChartOutput> {
  const warnings: ChartIssue[] = [];
  let output: OutputEcho = { compact: true };
  try {
    output = echoOf(input);
    const limits = { ...defaultChartLimits, ...options.limits };
    const references = options.references ?? defaultReferences;
    const request = checkChartRequest(input, limits);
    const style = await styleOf(request.brand ?? "A", request.theme ?? "light");
    const context = { request, style, limits, warn: warner(request, warnings) };
    const chart = await build(context, references);
    return { ...(await respond(chart, context, references, output)), warnings };
  } catch (error) {
    return { status: "error", errors: issuesOf(error), warnings, output };
  }
}

function warner({ strictFields, a11yEquivalence }: ChartRequest, warnings: ChartIssue[]): Warn {
  return (code, message, path, hint) => {
    if (strictFields && (code === "ROWS_SKIPPED" || code === "JOIN_UNMATCHED")) {
      throw new Refusal([errorIssue(code, message, path, hint ?? "mend these rows, or turn strictFields off")]);
    }
    if (a11yEquivalence === false && code.startsWith("A11Y_")) return;
    warnings.push({ code, severity: "warning", message, path, ...(hint && { hint }) });
  };
}

/** Echoes the valid parts of `output`, even if the rest of the request is invalid. */
function echoOf(input: unknown): OutputEcho {
  const given = isRecord(input) && isRecord(input.output) ? input.output : {};
  const echo: OutputEcho = { compact: given.compact !== false };
  for (const flag of ["svg", "echarts", "includeNormalizedSpec", "includeA11y", "includeVegaSpec"] as const) {
    if (given[flag] === true) echo[flag] = true;
  }
  for (const side of ["width", "height"] as const) {
    const pixels = given[side];
    if (typeof pixels === "number" && Number.isInteger(pixels) && pixels >= 1) echo[side] = pixels;
  }
  return echo;
}

// The ECharts types are loaded when first asked for, and once: even a repeated import() costs a trip through the loader.
function once<Module>(load: () => Promise<Module>): () => Promise<Module> {
  let loading: Promise<Module> | undefined;
  return () => (loading ??= load());
}

const diagrams = once(() => import("./diagrams/index.ts"));
const maps = once(() => import("./maps/index.ts"));

async function build(context: Context, references: ReferenceStore): Promise<Chart> {
  const { rows, datasetRef, geo } = context.request;
  if (geo) return (await maps()).mapChart(context, geo);
  if (rows) return cartesianChart(context, new Table(rows, "/rows", context.limits, context.request));
  if (datasetRef === undefined) return (await diagrams()).diagramChart(context);
  const { kind, text } = await lookUp(references, datasetRef, "/datasetRef");
  if (kind !== "rows") {
    refuse("REF_UNKNOWN", `the reference ${quote(datasetRef)} holds no rows`, "/datasetRef", "use one from storeRows");
  }
  return cartesianChart(context, new Table(JSON.parse(text), "/datasetRef", context.limits, context.request));
}

async function respond(chart: Chart, context: Context, references: ReferenceStore, output: OutputEcho) {
  const { request, style, limits, warn } = context;
  const engine = chart.vegaSpec ? "vega-lite" : "echarts";
  const name = nameOf(request, chart.type);
  const description = descriptionOf(request, chart.summary);
  const spec = chart.spec();
  checkLimit(limits, "bytes", textLength(spec), "");
  const payload = canonicalJson(spec);
  checkLimit(limits, "bytes", Buffer.byteLength(payload), "");
  const contentHash = sha256(payload);
  const reduction = reductionFor(output);
  const room = (pixels?: number) => pixels && Math.min(Math.round(pixels / reduction), defaultChartLimits.pixels);
  const layoutSize = { width: room(output.width), height: room(output.height) };

  const extras: Partial<ChartSuccess> = { [engine === "echarts" ? "echartsSpec" : "spec"]: copyForCaller(spec) };
  if (output.svg) {
    const picture = await chart.draw(layoutSize);
    const scale = output.width ? output.width / picture.width : (output.height ?? picture.height) / picture.height;
    const width = output.width ?? Math.ceil(picture.width * scale);
    const height = output.height ?? Math.ceil(picture.height * scale);
    const prefix = `c${sha256(`${contentHash}${name}${description}`).slice(0, 12)}-${width}x${height}`;
    const svg = finishSvg(picture, { name, description, prefix, width, height });
    const svgBytes = Buffer.byteLength(svg);
    checkLimit(limits, "bytes", svgBytes, "/output/svg");
    const render = { engine, width, height, theme: style.theme, brand: style.brand } as const;
    Object.assign(extras, { svg, svgHash: sha256(svg), svgBytes, render });
  }
  if (output.echarts && chart.echartsSpec) extras.echartsSpec = copyForCaller(chart.echartsSpec()) as Spec;
  if (output.includeVegaSpec && chart.vegaSpec) extras.vegaSpec = chart.vegaSpec(layoutSize);
  else if (output.includeVegaSpec) {
    warn("OPTION_IGNORED", `a ${chart.type} is drawn by ECharts and has no Vega spec`, "/output/includeVegaSpec");
  }
  if (output.includeNormalizedSpec) extras.normalizedSpec = normalized(chart, context, description);
  if (output.includeA11y) {
    extras.a11y = {
      table: dataTable(chart, name, limits),
      narrative: { summary: chart.summary, keyFindings: chart.findings() },
    };
  }
  if (output.compact) extras.tokenCssRef = style.tokenCssRef;
  const { profiles, ...suggested } = chart.suggested ?? {};

  const handle = await references.put("spec", payload);
  if (extras.svg) extras.svgRef = (await references.put("svg", extras.svg)).ref;
  return {
    status: "ok",
    chartType: chart.type,
    mode: chart.suggested ? "suggest" : "explicit",
    a11yDescription: description,
    ...suggested,
    ...extras,
    contentHash,
    specRef: handle.ref,
    specRefCreatedAt: handle.createdAt,
    specRefExpiresAt: handle.expiresAt,
    meta: {
      renderer: engine,
      mark: chartTypeInfo[chart.type].mark,
      rowCount: chart.rowCount,
      fields: chart.fields,
      ...(profiles && { inferredFields: profiles }),
    },
    output: engine === "echarts" ? { ...output, echarts: true, reason: "echarts-primary-family" } : output,
  } satisfies Omit<ChartSuccess, "warnings">;
}

function normalized(chart: Chart, { request, style }: Context, description: string): ChartRequest {
  const whole: ChartRequest = {
    strictFields: false,
    a11yEquivalence: true,
    ...request,
    ...chart.resolved,
    id: request.id ?? `viz:${chart.type}`,
    name: nameOf(request, chart.type),
    description,
    theme: style.theme,
    brand: style.brand,
    output: { svg: false, compact: true, titlePlacement: "chart", ...request.output },
  };
  return Object.fromEntries(Object.entries(whole).filter(([, value]) => value !== undefined));
}

function dataTable(chart: Chart, name: string, limits: ChartLimits): DataTable {
  const { columns, rows, note } = chart.table();
  const fieldNames = rows.length * textLength(columns.map(({ field }) => field));
  checkLimit(limits, "bytes", textLength(rows) + fieldNames, "/output/includeA11y");
  return {
    caption: `${name}: ${note ?? counted(rows.length, "row")}`,
    columns,
    rows: rows.map((texts) => ({ cells: texts.map((text, index) => ({ field: columns[index].field, text })) })),
  };
}
