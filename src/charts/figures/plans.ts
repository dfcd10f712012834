// What each pattern asks of a request, and the bindings that it finds for itself where the request leaves them out.
import { pathOf } from "../cartesian/channels.ts";
import { foldMeasures, foldToPanels } from "../cartesian/fold.ts";
import type { Plan } from "../cartesian/model.ts";
import type { Context } from "../chart.ts";
import { namesLowerBound, namesUpperBound } from "../data/names.ts";
import { unlikeUnits } from "../data/units.ts";
import { quote, refuse } from "../issues.ts";
import type { Bindings, ChannelName, PatternId } from "../request.ts";
import { correlationPlan } from "./correlation.ts";

type Option = ChannelName | "measures" | "selection" | "projectedFrom";

/** What a pattern reads besides x and y. */
const reads = {
  waterfall: ["color", "y2"],
  "sparkline-grid": ["color", "detail", "facet", "measures"],
  "facet-small-multiples-line": ["color", "detail", "facet", "measures"],
  "facet-target-band": ["color", "detail", "facet", "lower", "upper"],
  "target-band-line": ["color", "facet", "lower", "upper"],
  "layered-line-area": ["color", "measures"],
  "stacked-area-projection": ["color", "projectedFrom"],
  "focus-context-line": ["color", "detail", "selection"],
  "detail-overview-bar": ["color", "selection"],
  "drilldown-stacked-bar": ["color", "detail", "facet", "selection"],
} satisfies Partial<Record<PatternId, Option[]>>;

export type FigurePattern = keyof typeof reads;

export const isFigurePattern = (preset?: string): preset is FigurePattern => preset !== undefined && preset in reads;

const facetable: (PatternId | undefined)[] = [
  undefined,
  "simple-bar",
  "grouped-bar",
  "stacked-bar",
  "simple-line",
  "multi-series-line",
  "stacked-area",
];

function optionsOf({ type, preset, bindings }: Plan): Option[] {
  if (isFigurePattern(preset)) return reads[preset];
  if (preset === "correlation-matrix") return ["color", "measures"];
  const hasFacets = bindings.facet && facetable.includes(preset) && type !== "scatter" && type !== "heatmap";
  return hasFacets ? ["color", "facet"] : ["color", "size", "shape", "detail"];
}

function withoutIgnored(plan: Plan, { request, warn }: Context): Bindings {
  const { encodings, selection, projectedFrom } = request;
  const wanted: string[] = ["x", "y", ...optionsOf(plan)];
  const bindings = { ...plan.bindings };
  for (const [name, given] of Object.entries({ ...encodings, ...bindings, selection, projectedFrom })) {
    if (given === undefined || wanted.includes(name)) continue;
    const path = name === "selection" || name === "projectedFrom" ? `/${name}` : `/encodings/${name}`;
    warn("OPTION_IGNORED", `a ${plan.preset ?? plan.type} chart takes no ${name}`, path);
    delete bindings[name as ChannelName];
  }
  return bindings;
}

/** The plan with all the bindings that its pattern needs, and with none that it cannot show. */
export function completePlan(given: Plan, context: Context): Plan {
  const plan = { ...given, bindings: withoutIgnored(given, context) };
  const { preset, bindings } = plan;
  if (preset === "correlation-matrix") return correlationPlan(plan, context);
  if (!isFigurePattern(preset) && !bindings.facet) return plan;
  const name = preset ?? `${plan.type} chart with facets`;
  const need = (channel: ChannelName, hint: string) =>
    bindings[channel] ?? refuse("INVALID_REQUEST", `a ${name} needs encodings.${channel}`, pathOf(channel), hint);
  for (const [channel, { field }] of Object.entries(bindings)) plan.table.column(field, pathOf(channel as ChannelName));
  const x = need("x", "name the field to show on x");
  const { measures } = context.request.encodings ?? {};
  if (measures && optionsOf(plan).includes("measures")) foldInto(plan, measures, context);
  const y = need("y", "name the field that holds the values");
  const column = plan.table.column(y.field);
  if (!y.aggregate && !column.isMostlyNumbers && !column.isEmpty) {
    const message = `a ${name} needs numbers on y, and ${quote(y.field)} holds ${quote(column.first)}`;
    refuse("INVALID_DATA", message, pathOf("y"), 'put the measure on y, or set "aggregate": "count"');
  }
  bindings.y = { ...y, type: "quantitative", timeUnit: undefined };

  const hasPanels = preset === "sparkline-grid" || preset?.startsWith("facet-");
  const stand = bindings.detail ? "detail" : hasPanels ? "color" : undefined;
  if (!bindings.facet && stand && bindings[stand] && optionsOf(plan).includes("facet")) {
    const { range, ...facet } = bindings[stand];
    bindings.facet = facet;
    if (!range) delete bindings[stand];
  }
  if (hasPanels) need("facet", "name the field that gives each panel its rows, as facet or as color");
  if (preset === "sparkline-grid") bindings.facet = { ...bindings.facet!, independent: true };
  if (preset === "layered-line-area")
    need("color", "name the field of the series, or list the lines' fields in encodings.measures");
  if (preset === "detail-overview-bar" || preset === "drilldown-stacked-bar")
    need("color", "name the field that splits each bar");
  if (preset === "waterfall" && plan.table.column(x.field).type === "nominal") bindings.x = { sort: "none", ...x };
  if (preset === "target-band-line" || preset === "facet-target-band") findBounds(plan, context);
  for (const channel of ["color", "facet"] as const) {
    const binding = bindings[channel];
    if (binding?.aggregate)
      refuse(
        "INVALID_REQUEST",
        `a ${name} splits by ${channel}, so that takes no aggregate`,
        `${pathOf(channel)}/aggregate`,
        "remove it",
      );
    if (binding && (binding.type ?? plan.table.column(binding.field).type) === "quantitative")
      bindings[channel] = { ...binding, type: "ordinal" };
  }
  return plan;
}

/** Makes a series or a panel of each measure. */
function foldInto(plan: Plan, measures: string[], context: Context): void {
  const { table, bindings, preset } = plan;
  const { y, ...others } = bindings;
  const fields = [...new Set([y?.field ?? [], measures].flat())];
  const columns = fields.map((field) => table.column(field, "/encodings/measures"));
  const channel = preset === "layered-line-area" ? "color" : "facet";
  if (bindings[channel])
    refuse("INVALID_REQUEST", `measures and ${channel} cannot be used together`, pathOf(channel), "keep one of them");
  const unlike = unlikeUnits(columns, false);
  if (unlike && channel === "color") {
    const message = `${unlike.map(({ field }) => quote(field)).join(" and ")} have unlike units, and cannot share an axis`;
    refuse(
      "INVALID_DATA",
      message,
      "/encodings/measures",
      "use pattern:viz:facet-small-multiples-line, which gives each its own",
    );
  }
  const kept = Object.values(others).map(({ field }) => field);
  const isApart = channel === "facet" && (preset === "sparkline-grid" || unlikeUnits(columns));
  const folded = isApart
    ? foldToPanels(table, fields, kept, context, y?.format)
    : foldMeasures(table, fields, kept, undefined, context, { format: y?.format });
  plan.table = folded.table;
  bindings[channel] = folded.series;
  bindings.y = { ...folded.value, ...y, field: folded.value.field };
}

/** Where the request gives no bound, a field that is named as one is taken. */
function findBounds({ table, bindings, preset }: Plan, { request }: Context): void {
  if (request.encodings?.lower !== undefined || request.encodings?.upper !== undefined) return;
  const bound = Object.values(bindings).map(({ field }) => field);
  for (const [name, isNamed] of [
    ["lower", namesLowerBound],
    ["upper", namesUpperBound],
  ] as const) {
    const fields = table.fields.filter(
      (field) => isNamed(field) && !bound.includes(field) && table.column(field).isMostlyNumbers,
    );
    if (fields.length > 1)
      refuse("INVALID_REQUEST", `${fields.map(quote).join(" or ")} may be the ${name} bound`, pathOf(name), "name one");
    if (fields.length === 1) bindings[name] = { field: fields[0] };
  }
  if (!bindings.lower && !bindings.upper)
    refuse(
      "INVALID_REQUEST",
      `a ${preset} needs encodings.lower, encodings.upper or both`,
      pathOf("lower"),
      "give each bound as a field or as a number",
    );
}
